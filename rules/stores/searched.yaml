# Files that are only searched as bytes.
shell-start-up:
  paths: [~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_aliases, ~/.profile, ~/.zshrc, ~/.zshenv, ~/.zprofile, ~/.zlogin, $ZDOTDIR/.zshrc, $ZDOTDIR/.zshenv, $ZDOTDIR/.zprofile, $BASH_ENV, ~/.env*, '{config}/fish/config.fish', '{config}/fish/fish_variables', '{config}/fish/conf.d/*.fish', '{config}/powershell/*profile.ps1', ~/Documents/PowerShell/*profile.ps1, ~/Documents/WindowsPowerShell/*profile.ps1]

shell-history:
  paths: [~/.*history, $HISTFILE, $ZDOTDIR/.zsh_history, '{data}/fish/fish_history', '{data}/powershell/PSReadLine/ConsoleHost_history.txt', '{appdata}/Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt']

agent-transcripts:
  paths: [~/.claude/projects/**, ~/.claude/paste-cache/**, ~/.claude/session-env/**, ~/.claude/history.jsonl, $CLAUDE_CONFIG_DIR/projects/**, $CLAUDE_CONFIG_DIR/history.jsonl, ~/.codex/sessions/**, ~/.codex/history.jsonl, $CODEX_HOME/sessions/**, $CODEX_HOME/history.jsonl, ~/.gemini/tmp/*/chats/**, '{data}/opencode/storage/**']

agent-context:
  paths: [~/CLAUDE.md, ~/AGENTS.md, ~/.claude/CLAUDE.md, ~/.claude/commands/**, ~/.claude/agents/**, ~/.claude/skills/**, ~/.agents/skills/**, ~/.codex/AGENTS.md, ~/.codex/instructions.md, ~/.codex/memories/**, ~/.codex/skills/**, ~/.gemini/GEMINI.md]

agent-keys:
  paths: [~/.aider/oauth-keys.env, ~/.claude.json.*, ~/.claude/backups/*, ~/.gemini/.env, ~/.codex/.credentials.json, '{data}/opencode/mcp-auth.json']

cursor-editor:
  paths: ['{config}/Cursor/User/globalStorage/state.vscdb', '{support}/Cursor/User/globalStorage/state.vscdb', '{appdata}/Cursor/User/globalStorage/state.vscdb']

tool-folders:
  paths: [~/.oci/sessions/**, ~/.ansible/*, ~/.scwrc, $SOPS_AGE_SSH_PRIVATE_KEY_FILE]
