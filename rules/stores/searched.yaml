# Files that are only searched as bytes.

# In the order in which shells read them. What they source is followed.
# PowerShell's profiles lie in Documents, which OneDrive moves and translates. Wherever that folder
# is, PowerShell puts the `Modules` beside its profiles on PSModulePath.
shell-start-up:
  paths: [~/.profile, ~/.bash_profile, ~/.bash_login, ~/.bashrc, ~/.bash_aliases, ~/.zshenv, $ZDOTDIR/.zshenv, ~/.zprofile, $ZDOTDIR/.zprofile, ~/.zshrc, $ZDOTDIR/.zshrc, ~/.zlogin, $ZDOTDIR/.zlogin, ~/.kshrc, ~/.cshrc, ~/.tcshrc, $BASH_ENV, ~/.env*, ~/.zlogout, $ZDOTDIR/.zlogout, ~/.bash_logout, '{config}/fish/conf.d/*.fish', '{data}/fish/vendor_conf.d/*.fish', '{config}/fish/config.fish', '{config}/fish/functions/*.fish', '{config}/fish/fish_variables', '{config}/powershell/*profile.ps1', ~/Documents/PowerShell/*profile.ps1, ~/Documents/WindowsPowerShell/*profile.ps1, '{onedrive}/*/PowerShell/*profile.ps1', '{onedrive}/*/WindowsPowerShell/*profile.ps1', '$PSMODULEPATH[]/../*profile.ps1']

shell-history:
  paths: [~/.*history, $HISTFILE, $ZDOTDIR/.zsh_history, '{data}/fish/fish_history', '{data}/powershell/PSReadLine/ConsoleHost_history.txt', '{appdata}/Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt']

agent-transcripts:
  paths: ['{claude-code.folder}/projects/**', '{claude-code.folder}/paste-cache/**', '{claude-code.folder}/session-env/**', '{claude-code.snapshots}/**', '{claude-code.folder}/file-history/**', '{claude-code.folder}/history.jsonl', '{codex.sessions}/**', '{codex.folder}/archived_sessions/**', '{codex.snapshots}/**', '{codex.folder}/history.jsonl', '{gemini.folder}/tmp/*/chats/**', '{copilot.folder}/session-state/**', '{opencode.data}/storage/**', '{opencode.data}/opencode*.db']

agent-context:
  paths: [~/CLAUDE.md, ~/AGENTS.md, '{claude-code.folder}/CLAUDE.md', '{claude-code.folder}/commands/**', '{claude-code.folder}/agents/**', '{claude-code.folder}/skills/**', ~/.agents/skills/**, '{codex.folder}/AGENTS.md', '{codex.folder}/instructions.md', '{codex.folder}/memories/**', '{codex.folder}/skills/**', '{gemini.folder}/GEMINI.md']

agent-keys:
  paths: [~/.aider/oauth-keys.env, '{claude-code.user_state}.*', '{claude-code.folder}/backups/*', '{gemini.dotenv}', '{codex.folder}/.env']

tool-folders:
  paths: [~/.oci/sessions/**, ~/.ansible/*, ~/.scwrc, ~/.cloudflared/*, $SOPS_AGE_SSH_PRIVATE_KEY_FILE]

solana:
  service: solana
  paths: [~/.config/solana/id.json]
