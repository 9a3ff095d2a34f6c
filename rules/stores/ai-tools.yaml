# An `alias` is the name by which agents/mcp/ and agents/runtimes.py grant one entry of a file.
claude-code:
  service: anthropic
  paths: [~/.claude/.credentials.json]
  moved: [$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json, $CLAUDE_CONFIG_DIR/.credentials.json]
  files: [.claude/.credentials.json]
  content: ['"claudeAiOauth":']
  format: json
  copy: claude_code
  keys: |
    Claude Code login: at=claudeAiOauth secret=accessToken refresh=refreshToken expires=expiresAt owner=@../.claude.json:oauthAccount/accountUuid|@../.claude.json:oauthAccount/organizationUuid|@.claude.json:oauthAccount/accountUuid|@.claude.json:oauthAccount/organizationUuid logout="claude auth logout" alias="model"
    MCP login: at=mcpOAuth/* profile=serverName service=serverUrl|serverName|"mcp" host=serverUrl secret=accessToken refresh=refreshToken parts=clientSecret expires=expiresAt owner=clientId alias="login {profile}"

claude-code-settings:
  paths: [~/.claude/settings.json, ~/.claude/settings.local.json, /etc/claude-code/managed-settings.json, /Library/Application Support/ClaudeCode/managed-settings.json]
  moved: [$CLAUDE_CONFIG_DIR/settings.json]
  files: [.claude/settings.json, .claude/settings.local.json]
  format: json
  keys: |
    secret: settings=env/*
    secret: settings=env/ANTHROPIC_API_KEY|env/ANTHROPIC_AUTH_TOKEN|env/CLAUDE_CODE_OAUTH_TOKEN alias="model"
    API key helper: service="anthropic" helper=apiKeyHelper alias="model"
    credential helper: service="aws" helper=awsCredentialExport

codex:
  service: openai
  paths: [~/.codex/auth.json, ~/.codex/.credentials.json]
  moved: [$CODEX_HOME/auth.json, $CODEX_HOME/.credentials.json]
  files: [.codex/auth.json, .codex/.credentials.json]
  format: json
  keys: |
    API key: secret=OPENAI_API_KEY|personal_access_token|agent_identity logout="codex logout" alias="model"
    Codex login: at=tokens account=account_id secret=access_token refresh=refresh_token parts=id_token logout="codex logout" alias="model"
    agent key: at=agent_identity account=account_id principal=email secret=agent_private_key logout="codex logout" alias="model"
    Bedrock key: at=bedrock_api_key|bedrock_access_keys service="aws" key_id=access_key_id secret=api_key|secret_access_key parts=session_token logout="codex logout"
    MCP login: at=* when=server_name profile=server_name service=server_url|server_name|"mcp" host=server_url secret=access_token refresh=refresh_token expires=expires_at owner=client_id logout="codex mcp logout {profile}" alias="login {profile}"

gemini-cli:
  service: gemini
  paths: [~/.gemini/oauth_creds.json, ~/.gemini/*-oauth-tokens.json, ~/.cache/.gemini/*-oauth-tokens.json]
  moved: [$GEMINI_CLI_HOME/.gemini/oauth_creds.json, $GEMINI_CLI_HOME/.gemini/*-oauth-tokens.json]
  files: [.gemini/oauth_creds.json, mcp-oauth-tokens.json]
  format: json
  keys: |
    Gemini CLI login: principal=@google_accounts.json:active secret=access_token refresh=refresh_token parts=id_token expires=expiry_date opens="gcp" alias="model"
    MCP login: profile=serverName service=mcpServerUrl|serverName|"mcp" host=mcpServerUrl secret=token/accessToken refresh=token/refreshToken expires=token/expiresAt alias="login {profile}"

gemini-cli-env:
  service: gemini
  paths: [~/.gemini/.env]
  moved: [$GEMINI_CLI_HOME/.gemini/.env]
  format: dotenv
  keys: |
    API key: secret=GEMINI_API_KEY alias="model" late=true

gemini-cli-encrypted:
  service: gemini
  paths: [~/.gemini/gemini-credentials.json]
  moved: [$GEMINI_CLI_HOME/.gemini/gemini-credentials.json]
  format: lines
  keys: |
    encrypted login: when=. harmless=. alias="model"

# The token is GitHub's, but gh neither uses it nor knows it by this name: so no `service`.
copilot:
  paths: [~/.copilot/config.json, ~/.copilot/mcp-oauth-config/*.tokens.json]
  moved: [$COPILOT_HOME/config.json, $COPILOT_HOME/mcp-oauth-config/*.tokens.json]
  files: [.copilot/config.json]
  format: json
  keys: |
    Copilot login: at=copilotTokens/{host}:{principal} service="github" secret=.|token alias="model"
    Copilot keyring login: at=loggedInUsers service="github" host=host principal=login when=login unless=/copilotTokens/{host}:{principal}|/authTokens/{host}:{principal}*/token alias="model"
    MCP login: service="mcp" secret=accessToken refresh=refreshToken expires=expiresAt

copilot-editors:
  paths: ['{config}/github-copilot/apps.json', '{config}/github-copilot/hosts.json', '{localappdata}/github-copilot/apps.json', '{localappdata}/github-copilot/hosts.json']
  files: [github-copilot/apps.json, github-copilot/hosts.json]
  format: json
  keys: |
    Copilot login: at={name} service="github" host="{name}"~^([^:]+) principal=user secret=oauth_token

cursor:
  service: cursor
  paths: ['{config}/cursor/auth.json', ~/.cursor/auth.json, '{appdata}/Cursor/auth.json', ~/.cursor/cli-config.json, '{config}/cursor/cli-config.json', $CURSOR_CONFIG_DIR/cli-config.json]
  files: [cursor/auth.json, .cursor/auth.json]
  format: json
  keys: |
    login: secret=accessToken refresh=refreshToken logout="cursor-agent logout" alias="model"
    API key: secret=apiKey alias="model"
    keyring login: at=authInfo principal=email when=email|authId unless=@auth.json:accessToken|@../.config/cursor/auth.json:accessToken|@../AppData/Roaming/Cursor/auth.json:accessToken logout="cursor-agent logout" alias="model"

cursor-editor:
  service: cursor
  paths: ['{config}/Cursor/User/globalStorage/state.vscdb', '{support}/Cursor/User/globalStorage/state.vscdb', '{appdata}/Cursor/User/globalStorage/state.vscdb']
  code: cursor

cursor-mcp:
  paths: [~/.cursor/projects/*/mcp-auth.json]
  format: json
  keys: |
    MCP login: at={profile} service="{profile}"|"mcp" secret=tokens/access_token refresh=tokens/refresh_token parts=clientInfo/client_secret owner=clientInfo/client_id alias="login {profile}"

opencode:
  service: opencode
  paths: ['{data}/opencode/auth.json', '{data}/opencode/mcp-auth.json']
  files: [opencode/auth.json, opencode/mcp-auth.json]
  format: json
  keys: |
    API key: at={profile} service="{profile}" secret=key|token unless=type~wellknown alias="model"
    token: at={host} when=type~wellknown secret=token alias="model"
    login: at={profile} service="{profile}" secret=access refresh=refresh expires=expires owner=accountId alias="model"
    MCP login: at={profile} service=serverUrl|"{profile}"|"mcp" host=serverUrl secret=tokens/accessToken refresh=tokens/refreshToken parts=clientInfo/clientSecret owner=clientInfo/clientId expires=tokens/expiresAt alias="login {profile}"
  variables: [OPENCODE_AUTH_CONTENT]
  variable_keys: |
    credential: at=OPENCODE_AUTH_CONTENT/{profile} service="{profile}" secret=key|token|access refresh=refresh expires=expires

aider:
  paths: [~/.aider.conf.yml]
  files: [.aider.conf.yml]
  format: yaml
  keys: |
    API key: at={name}-api-key service="{name}" secret=.
    API key: at=api-key service=.~^([^=]+)= secret=.~=(.+)
    secret: arguments=set-env

mcp:
  paths: [~/.claude.json, $CLAUDE_CONFIG_DIR/.claude.json, ~/.mcp.json, ~/.cursor/mcp.json, ~/.gemini/settings.json, $GEMINI_CLI_HOME/.gemini/settings.json, ~/.kiro/settings/mcp.json, ~/.copilot/mcp-config.json, $COPILOT_HOME/mcp-config.json, /etc/claude-code/managed-mcp.json, /Library/Application Support/ClaudeCode/managed-mcp.json, ~/.codeium/windsurf/mcp_config.json, '{config}/devin/mcp_config.json', '{appdata}/devin/mcp_config.json', ~/.cline/data/settings/cline_mcp_settings.json, $CLINE_MCP_SETTINGS_PATH, '{config}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', '{support}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', '{appdata}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', ~/.gemini/extensions/*/gemini-extension.json, ~/.opencode/opencode.json*, '{support}/Claude/claude_desktop_config.json', '{appdata}/Claude/claude_desktop_config.json', '{localappdata}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json', '{config}/Claude/claude_desktop_config.json', '{config}/Code/User/mcp.json', '{support}/Code/User/mcp.json', '{appdata}/Code/User/mcp.json', '{config}/opencode/opencode.json', '{config}/opencode/opencode.jsonc', '{config}/opencode/config.json', $OPENCODE_CONFIG, $OPENCODE_CONFIG_DIR/opencode.json*]
  files: [.mcp.json, .github/mcp.json, .cursor/mcp.json, .vscode/mcp.json, opencode.json, opencode.jsonc]
  content: ['"mcpServers":']
  format: json
  keys: |
    MCP server's secret: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} service=url|httpUrl|serverUrl|"{profile}" settings=env/*|environment/*|headers/*|oauth/clientSecret|auth/CLIENT_SECRET|transport/env/*|transport/headers/* arguments=args|command|transport/args url=url|httpUrl|serverUrl|transport/url alias="server {profile} {project}"
    MCP server's secret: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} settings=args|command|url|httpUrl|serverUrl~(^[\w.-]{20,}$|(?<=/)[\w-]{20,}(?=/|$)) alias="server {profile} {project}"
    MCP server's secret address: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} service=url|httpUrl|serverUrl|"{profile}" secret=args|command|url|httpUrl|serverUrl~^https?://[^/]+/(?:[^?]*/)?(?:(?<=/[su]/)|(?=[a-z\d_=]{40}))((?=[^/]*\d)[\w=-]{24,})(?:[/?]|$) alias="server {profile} {project}"
    MCP login: at=mcpServers/{profile} service=url|transport/url|"{profile}"|"mcp" host=url|transport/url secret=oauth/tokens/access_token refresh=oauth/tokens/refresh_token parts=oauth/clientInformation/client_secret late=true
    MCP headers helper: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile} service=url|"{profile}"|"mcp" host=url helper=headersHelper alias="server {profile} {project}"
    API key: at=provider/{profile} service="{profile}" secret=options/apiKey alias="model"
    API key: service="anthropic" secret=primaryApiKey alias="model"
    Claude Code keyring login: at=oauthAccount service="anthropic" account=organizationUuid principal=emailAddress when=emailAddress unless=@.claude/.credentials.json:claudeAiOauth/accessToken|@.credentials.json:claudeAiOauth/accessToken logout="claude auth logout" alias="model"

# The name of a file does not show its server.
mcp-remote:
  service: mcp
  paths: [~/.mcp-auth/mcp-remote-*/*_tokens.json, ~/.mcp-auth/mcp-remote-*/*_client_info.json]
  moved: [$MCP_REMOTE_CONFIG_DIR/mcp-remote-*/*_tokens.json, $MCP_REMOTE_CONFIG_DIR/mcp-remote-*/*_client_info.json]
  format: json
  keys: |
    MCP login: secret=access_token refresh=refresh_token parts=id_token
    MCP client secret: secret=client_secret

gmail-mcp:
  service: gmail
  paths: [~/.gmail-mcp/credentials.json, ~/.gmail-mcp/gcp-oauth.keys.json]
  format: json
  keys: |
    login: secret=access_token refresh=refresh_token expires=expiry_date
    OAuth client secret: secret=installed/client_secret|web/client_secret

sentry-mcp:
  service: sentry
  paths: [~/.sentry/mcp.json]
  moved: [$SENTRY_MCP_AUTH_CACHE]
  format: json
  keys: |
    MCP login: at={host}:* secret=access_token refresh=refresh_token expires=expires_at

codex-settings:
  paths: [~/.codex/config.toml]
  moved: [$CODEX_HOME/config.toml]
  files: [.codex/config.toml]
  format: toml
  keys: |
    MCP server's secret: at=mcp_servers/{profile} service=url|"{profile}" settings=env/*|http_headers/* arguments=args url=url secret=bearer_token alias="server {profile}"
    MCP server's secret: at=mcp_servers/{profile} settings=args|url~(^[\w.-]{20,}$|(?<=/)[\w-]{20,}(?=/|$)) alias="server {profile}"
    MCP server's secret address: at=mcp_servers/{profile} service=url|"{profile}" secret=args|url~^https?://[^/]+/(?:[^?]*/)?(?:(?<=/[su]/)|(?=[a-z\d_=]{40}))((?=[^/]*\d)[\w=-]{24,})(?:[/?]|$) alias="server {profile}"
    MCP headers helper: at=mcp_servers/{profile} service=url|"{profile}"|"mcp" host=url helper=http_headers_helper alias="server {profile}"
    API key: at=model_providers/{profile} service=base_url|"{profile}" settings=http_headers/* secret=experimental_bearer_token alias="model"
    Codex keyring login: service="openai" when=cli_auth_credentials_store~keyring logout="codex logout" alias="model"
    Codex keyring login: service="openai" when=cli_auth_credentials_store~auto unless=@auth.json:OPENAI_API_KEY|@auth.json:tokens/access_token logout="codex logout" alias="model"
