# Each runtime: how it is started, every path that it uses, and how it starts an MCP server.
# fields/runtimes.yaml says what each field means.
#
# `paths` names each path once, and the other fields and the importer use those names. A store in
# stores/ does too, as `{runtime.name}`.
#   a/b            a relative path lies in the project; `*` is a wildcard
#   {name}/b       starts with another path of this entry
#   $NAME/a|~/b    the first choice whose variable is set counts
#   /a, C:/a       a system-wide path; one that starts at `/` does not count on Windows
#   {project}      the tree's path, with dashes

claude-code:
  commands: [claude, '@anthropic-ai/claude-code']
  paths:
    project_folder: .claude
    project_settings: '{project_folder}/settings.json'
    local_settings: '{project_folder}/settings.local.json'
    project_servers: .mcp.json
    with_front_matter:
      - '{project_folder}/agents/**/*.md'
      - '{project_folder}/commands/**/*.md'
      - '{project_folder}/skills/*/SKILL.md'
    folder: $CLAUDE_CONFIG_DIR|~/.claude
    user_settings: '{folder}/settings.json'
    user_state: $CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json
    credentials: '{folder}/.credentials.json'
    login: $CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json|{credentials}
    customisations: ['{folder}/CLAUDE.md', '{folder}/agents', '{folder}/commands', '{folder}/plugins', '{folder}/rules', '{folder}/skills']
    preferences: ['{folder}/keybindings.json', '{folder}/hooks', '{folder}/output-styles']
    snapshots: '{folder}/shell-snapshots'
    session_variables: '{folder}/session-env'
    shared_temporary: /tmp/claude
    sessions: '{folder}/projects/{project}'
    system: [/etc/claude-code, /Library/Application Support/ClaudeCode, C:/Program Files/ClaudeCode]
    managed_settings: '{system}/managed-settings.json'
    managed_drop_ins: '{system}/managed-settings.d/*.json'
    managed_servers: '{system}/managed-mcp.json'
  declared_by: [project_settings, local_settings]
  suggested_by: [project_servers]
  model_files: [login, user_state, user_settings]
  model_variables: ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN
  server_logins: [credentials]
  reference: '\$\{(\w+)(?::-([^{}]*))?\}'
  room_reads: [customisations, preferences]
  room_state: sessions
  room_stubs: [user_settings]
  room_guards: [project_settings, local_settings, project_servers]
  prompt_files:
    # In the project, and in every folder above it.
    instructions: [CLAUDE.md, CLAUDE.local.md, AGENTS.md, .claude/CLAUDE.md, .claude/AGENTS.md, .claude/rules/**/*.md]
    # In `folder`, and in `system`.
    user_instructions: [CLAUDE.md, AGENTS.md, rules/**/*.md]
    managed_instructions: [CLAUDE.md, .claude/rules/**/*.md]
    # In `folder`, and in `project_folder`.
    customisations: [agents/**/*.md, commands/**/*.md, output-styles/**/*.md, skills/*/SKILL.md, agent-memory/*/MEMORY.md, agent-memory-local/*/MEMORY.md]
    # In `folder`.
    of_plugins: [plugins/cache/*/*/*/agents/**/*.md, plugins/cache/*/*/*/commands/**/*.md, plugins/cache/*/*/*/output-styles/*.md, plugins/cache/*/*/*/skills/*/SKILL.md]
    # In the project's memory folder.
    memory: ['**/*.md']

codex:
  commands: [codex, '@openai/codex']
  paths:
    project_folder: .codex
    project_settings: '{project_folder}/config.toml'
    rules_folder: '{project_folder}/rules/'
    rules: '{project_folder}/rules/*.rules'
    hooks: '{project_folder}/hooks.json'
    subagents: '{project_folder}/agents/*.toml'
    folder: $CODEX_HOME|~/.codex
    user_settings: '{folder}/config.toml'
    login: '{folder}/auth.json'
    credentials: '{folder}/.credentials.json'
    dotenv: '{folder}/.env'
    snapshots: '{folder}/shell_snapshots'
    customisations: ['{folder}/AGENTS.md', '{folder}/prompts', '{folder}/rules']
    sessions: '{folder}/sessions'
    isolated_sessions: '{sessions}/isolated/{project}'
    system: [/etc/codex, $PROGRAMDATA/OpenAI/Codex|C:/ProgramData/OpenAI/Codex]
    managed_settings: '{system}/managed_config.toml'
    requirements: '{system}/requirements.toml'
  declared_by: [project_settings, rules_folder]
  model_files: [login, user_settings]
  model_variables: CODEX_API_KEY
  spare_variables: OPENAI_API_KEY
  server_logins: [credentials]
  withholds: .*
  room_reads: [customisations]
  room_state: isolated_sessions
  room_state_at: sessions
  room_stubs: [user_settings]
  room_guards: [project_settings]
  prompt_files:
    # In `folder`, and in the project.
    instructions: [AGENTS.override.md, AGENTS.md]
    # In `folder`.
    customisations: [prompts/*.md, skills/**/SKILL.md]
    memory: ['memories/**/*']
    # At home, and in the project.
    skills: [.agents/skills/**/SKILL.md, .codex/skills/**/SKILL.md]
    # Beside each settings file.
    subagents: [agents/*.toml]

gemini:
  commands: [gemini, '@google/gemini-cli']
  paths:
    project_folder: .gemini
    project_settings: '{project_folder}/settings.json'
    programs: ['{project_folder}/agents/*', '{project_folder}/extensions/*']
    folder: $GEMINI_CLI_HOME/.gemini|~/.gemini
    user_settings: '{folder}/settings.json'
    trusted_folders: '{folder}/trustedFolders.json'
    user_policies: '{folder}/policies'
    extensions: '{folder}/extensions/*/gemini-extension.json'
    login: '{folder}/oauth_creds.json'
    encrypted_login: '{folder}/gemini-credentials.json'
    dotenv: '{folder}/.env'
    credentials: '{folder}/mcp-oauth-tokens.json'
    customisations: ['{folder}/GEMINI.md', '{folder}/google_accounts.json']
    system: [/etc/gemini-cli, /Library/Application Support/GeminiCli, C:/ProgramData/gemini-cli]
    system_settings: '{system}/settings.json'
    system_defaults: '{system}/system-defaults.json'
    system_policies: '{system}/policies'
  declared_by: [project_settings]
  model_files: [login, encrypted_login, dotenv]
  model_variables: GEMINI_API_KEY
  server_logins: [credentials]
  reference: '\$(?:\{(?=\w+(?::-[^{}]*)?\}))?(\w+)(?::-([^{}]*))?\}?'
  withholds: .*(TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT).*
  room_reads: [customisations, trusted_folders]
  room_guards: [project_settings]

cursor:
  commands: [cursor-agent]
  common_commands: [agent]
  paths:
    # All of these but `project_settings` count at home too.
    project_settings: .cursor/cli.json
    servers: .cursor/mcp.json
    editor_settings: .cursor/permissions.json
    sandbox: .cursor/sandbox.json
    hooks: .cursor/hooks.json
    folder: $CURSOR_CONFIG_DIR|~/.cursor
    user_settings: $CURSOR_CONFIG_DIR/cli-config.json|$XDG_CONFIG_HOME/cursor/cli-config.json|~/.cursor/cli-config.json
    login:
      - $XDG_CONFIG_HOME/cursor/auth.json|~/.config/cursor/auth.json
      - ~/.cursor/auth.json
      - $APPDATA/Cursor/auth.json|~/AppData/Roaming/Cursor/auth.json
    keyring_login: ['{folder}/cli-config.json', $XDG_CONFIG_HOME/cursor/cli-config.json|~/.config/cursor/cli-config.json]
    credentials: ~/.cursor/projects/{project}/mcp-auth.json
    installed: ~/.cursor/cli-config.json
  declared_by: [project_settings, servers, editor_settings, sandbox]
  model_files: [login, keyring_login]
  model_variables: CURSOR_API_KEY
  server_logins: [credentials]
  reference: '\$\{env:(\w+)()\}'
  room_guards: [project_settings, servers, sandbox]

opencode:
  commands: [opencode, opencode-ai]
  paths:
    project_settings: [opencode.json, opencode.jsonc]
    project_folder: .opencode
    folder_settings: ['{project_folder}/opencode.json', '{project_folder}/opencode.jsonc']
    agents: ['{project_folder}/agent/*.md', '{project_folder}/agents/*.md']
    modes: ['{project_folder}/mode/*.md', '{project_folder}/modes/*.md']
    programs: ['{project_folder}/tool/*', '{project_folder}/tools/*', '{project_folder}/plugin/*', '{project_folder}/plugins/*']
    folder: $XDG_CONFIG_HOME/opencode|~/.config/opencode
    older_settings: '{folder}/config.json'
    user_settings: ['{folder}/opencode.json', '{folder}/opencode.jsonc']
    customisations: '{folder}/AGENTS.md'
    added_folder: $OPENCODE_CONFIG_DIR
    data: $XDG_DATA_HOME/opencode|~/.local/share/opencode
    login: '{data}/auth.json'
    credentials: '{data}/mcp-auth.json'
    system: [/etc/opencode, /Library/Application Support/opencode, $PROGRAMDATA/opencode|C:/ProgramData/opencode]
  declared_by: [project_settings, folder_settings, agents]
  model_files: [login, user_settings]
  model_variables: OPENCODE_API_KEY OPENCODE_AUTH_CONTENT
  spare_variables: ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY GEMINI_API_KEY
  server_logins: [credentials]
  reference: '\{env:(\w+)()\}'
  room_reads: [customisations]
  room_guards: [project_settings, folder_settings]

copilot:
  commands: [copilot, '@github/copilot']
  paths:
    project_settings: [.github/copilot/settings.json, .github/copilot/settings.local.json]
    project_servers: .github/mcp.json
    shared_servers: .mcp.json
    programs: [.github/hooks/*, .github/extensions/*]
    folder: $COPILOT_HOME|~/.copilot
    user_settings: '{folder}/settings.json'
    user_servers: '{folder}/mcp-config.json'
    approvals: '{folder}/permissions-config.json'
    user_programs: ['{folder}/hooks/*', '{folder}/extensions/*', '{folder}/installed-plugins/*']
    login: '{folder}/config.json'
    credentials: '{folder}/mcp-oauth-config'
    system: [/etc/github-copilot, /Library/Application Support/GitHubCopilot, $PROGRAMFILES/GitHubCopilot|C:/Program Files/GitHubCopilot]
    managed_settings: '{system}/managed-settings.json'
  declared_by: [project_settings, project_servers]
  model_files: [login]
  # It can sign in with GH_TOKEN too, but that is GitHub's own key, so only a policy grants it.
  model_variables: COPILOT_GITHUB_TOKEN
  login_folder: credentials
  reference: '\$(?:\{(?=\w+(?::-[^{}]*)?\}))?(\w+)(?::-([^{}]*))?\}?'
  room_guards: [project_settings, project_servers, shared_servers]

# Soot has no `commands`: agents/soot imports it, and its entry file names its other paths.
soot:
  paths:
    folder: $SOOT_HOME|~/.soot
    data_pool: '{folder}/data-pool'
  room_writes: [data_pool]
