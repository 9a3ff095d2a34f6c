# An `alias` is the name by which agents/mcp/ and agents/runtimes.py grant one entry of a file.
claude-code:
  service: anthropic
  paths: ['{claude-code.login}']
  moved: ['{claude-code.login}']
  files: [.claude/.credentials.json]
  content: ['"claudeAiOauth":']
  format: json
  copy: claude_code
  keys: |
    Claude Code login: at=claudeAiOauth secret=accessToken refresh=refreshToken expires=expiresAt owner=@../.claude.json:oauthAccount/accountUuid|@../.claude.json:oauthAccount/organizationUuid|@.claude.json:oauthAccount/accountUuid|@.claude.json:oauthAccount/organizationUuid logout="claude auth logout" alias="model"
    MCP login: at=mcpOAuth/* profile=serverName service=serverUrl|serverName|"mcp" host=serverUrl endpoint=true secret=accessToken refresh=refreshToken parts=clientSecret expires=expiresAt owner=clientId alias="login {profile}"

claude-code-settings:
  paths: ['{claude-code.user_settings}', ~/.claude/settings.local.json, '{claude-code.managed_settings}']
  moved: ['{claude-code.user_settings}']
  files: ['{claude-code.project_settings}', '{claude-code.local_settings}']
  format: json
  keys: |
    secret: settings=env/*
    secret: settings=env/ANTHROPIC_API_KEY|env/ANTHROPIC_AUTH_TOKEN|env/CLAUDE_CODE_OAUTH_TOKEN alias="model"
    API key helper: service="anthropic" helper=apiKeyHelper alias="model"
    credential helper: service="aws" helper=awsCredentialExport

codex:
  service: openai
  paths: ['{codex.login}', '{codex.credentials}']
  moved: ['{codex.login}', '{codex.credentials}']
  files: [.codex/auth.json, .codex/.credentials.json]
  format: json
  keys: |
    API key: secret=OPENAI_API_KEY|personal_access_token|agent_identity logout="codex logout" alias="model"
    Codex login: at=tokens account=account_id secret=access_token refresh=refresh_token parts=id_token logout="codex logout" alias="model"
    agent key: at=agent_identity account=account_id principal=email secret=agent_private_key logout="codex logout" alias="model"
    Bedrock key: at=bedrock_api_key|bedrock_access_keys service="aws" key_id=access_key_id secret=api_key|secret_access_key parts=session_token logout="codex logout"
    MCP login: at=* when=server_name profile=server_name service=server_url|server_name|"mcp" host=server_url endpoint=true secret=access_token refresh=refresh_token expires=expires_at owner=client_id logout="codex mcp logout {profile}" alias="login {profile}"

gemini-cli:
  service: gemini
  paths: ['{gemini.login}', '{gemini.folder}/*-oauth-tokens.json', ~/.cache/.gemini/*-oauth-tokens.json]
  moved: ['{gemini.login}', '{gemini.folder}/*-oauth-tokens.json']
  files: [.gemini/oauth_creds.json, mcp-oauth-tokens.json]
  format: json
  keys: |
    Gemini CLI login: principal=@google_accounts.json:active secret=access_token refresh=refresh_token parts=id_token expires=expiry_date opens="gcp" alias="model"
    MCP login: profile=serverName service=mcpServerUrl|serverName|"mcp" host=mcpServerUrl endpoint=true secret=token/accessToken refresh=token/refreshToken expires=token/expiresAt alias="login {profile}"

gemini-cli-env:
  service: gemini
  paths: ['{gemini.dotenv}']
  moved: ['{gemini.dotenv}']
  format: dotenv
  keys: |
    API key: secret=GEMINI_API_KEY alias="model"

gemini-cli-encrypted:
  service: gemini
  paths: ['{gemini.encrypted_login}']
  moved: ['{gemini.encrypted_login}']
  format: lines
  keys: |
    encrypted login: when=. harmless=. alias="model"

# The token is GitHub's, but gh neither uses it nor knows it by this name: so no `service`.
copilot:
  paths: ['{copilot.login}', '{copilot.credentials}/*.tokens.json']
  moved: ['{copilot.login}', '{copilot.credentials}/*.tokens.json']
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
  paths: ['{cursor.login}', '{cursor.keyring_login}']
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
  paths: ['{cursor.credentials}']
  format: json
  keys: |
    MCP login: at={profile} service="{profile}"|"mcp" secret=tokens/access_token refresh=tokens/refresh_token parts=clientInfo/client_secret owner=clientInfo/client_id alias="login {profile}"

opencode:
  service: opencode
  paths: ['{opencode.login}', '{opencode.credentials}']
  files: [opencode/auth.json, opencode/mcp-auth.json]
  format: json
  keys: |
    API key: at={profile} service="{profile}" secret=key|token unless=type~wellknown alias="model"
    token: at={host} when=type~wellknown secret=token alias="model"
    login: at={profile} service="{profile}" secret=access refresh=refresh expires=expires owner=accountId alias="model"
    MCP login: at={profile} service=serverUrl|"{profile}"|"mcp" host=serverUrl endpoint=true secret=tokens/accessToken refresh=tokens/refreshToken parts=clientInfo/clientSecret owner=clientInfo/clientId expires=tokens/expiresAt alias="login {profile}"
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
  paths: ['{claude-code.user_state}', '{claude-code.managed_servers}', ~/.cursor/mcp.json, '{gemini.user_settings}', '{gemini.extensions}', '{copilot.user_servers}', '{opencode.user_settings}', '{opencode.older_settings}', '{opencode.added_folder}/opencode.json*', ~/.opencode/opencode.json*, ~/.mcp.json, ~/.kiro/settings/mcp.json, ~/.codeium/windsurf/mcp_config.json, '{config}/devin/mcp_config.json', '{appdata}/devin/mcp_config.json', ~/.cline/data/settings/cline_mcp_settings.json, $CLINE_MCP_SETTINGS_PATH, '{config}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', '{support}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', '{appdata}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json', '{support}/Claude/claude_desktop_config.json', '{appdata}/Claude/claude_desktop_config.json', '{localappdata}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json', '{config}/Claude/claude_desktop_config.json', '{config}/Code/User/mcp.json', '{support}/Code/User/mcp.json', '{appdata}/Code/User/mcp.json', $OPENCODE_CONFIG]
  files: ['{claude-code.project_servers}', '{copilot.project_servers}', '{cursor.servers}', .vscode/mcp.json, '{opencode.project_settings}']
  content: ['"mcpServers":']
  format: json
  keys: |
    MCP server's secret: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} service=url|httpUrl|serverUrl|"{profile}" settings=env/*|environment/*|headers/*|oauth/clientSecret|auth/CLIENT_SECRET|transport/env/*|transport/headers/* arguments=args|command|transport/args url=url|httpUrl|serverUrl|transport/url alias="server {profile} {project}"
    MCP server's secret: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} settings=args|command|url|httpUrl|serverUrl~(^[\w.-]{20,}$|(?<=/)[\w-]{20,}(?=/|$)) alias="server {profile} {project}"
    MCP server's secret address: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile}|servers/{profile}|mcp/{profile} service=url|httpUrl|serverUrl|"{profile}" secret=args|command|url|httpUrl|serverUrl~^https?://[^/]+/(?:[^?]*/)?(?:(?<=/[su]/)|(?=[a-z\d_=]{40}))((?=[^/]*\d)[\w=-]{24,})(?:[/?]|$) alias="server {profile} {project}"
    MCP login: at=mcpServers/{profile} service=url|transport/url|"{profile}"|"mcp" host=url|transport/url secret=oauth/tokens/access_token refresh=oauth/tokens/refresh_token parts=oauth/clientInformation/client_secret
    MCP headers helper: at=mcpServers/{profile}|projects/{project}/mcpServers/{profile} service=url|"{profile}"|"mcp" host=url helper=headersHelper shared=true alias="server {profile} {project}"
    API key: at=provider/{profile} service="{profile}" secret=options/apiKey alias="model" keep_entry=true
    API key: service="anthropic" secret=primaryApiKey alias="model"
    secret: settings=env/*
    secret: settings=env/ANTHROPIC_API_KEY|env/ANTHROPIC_AUTH_TOKEN|env/CLAUDE_CODE_OAUTH_TOKEN alias="model"
    Claude Code keyring login: at=oauthAccount service="anthropic" account=organizationUuid principal=emailAddress when=emailAddress unless=@.claude/.credentials.json:claudeAiOauth/accessToken|@.credentials.json:claudeAiOauth/accessToken logout="claude auth logout" alias="model" keep_entry=true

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
  paths: ['{codex.user_settings}']
  moved: ['{codex.user_settings}']
  files: ['{codex.project_settings}']
  format: toml
  keys: |
    MCP server's secret: at=mcp_servers/{profile} service=url|"{profile}" settings=env/*|http_headers/* arguments=args url=url secret=bearer_token alias="server {profile}"
    MCP server's secret: at=mcp_servers/{profile} settings=args|url~(^[\w.-]{20,}$|(?<=/)[\w-]{20,}(?=/|$)) alias="server {profile}"
    MCP server's secret address: at=mcp_servers/{profile} service=url|"{profile}" secret=args|url~^https?://[^/]+/(?:[^?]*/)?(?:(?<=/[su]/)|(?=[a-z\d_=]{40}))((?=[^/]*\d)[\w=-]{24,})(?:[/?]|$) alias="server {profile}"
    MCP headers helper: at=mcp_servers/{profile} service=url|"{profile}"|"mcp" host=url helper=http_headers_helper shared=true alias="server {profile}"
    API key: at=model_providers/{profile} service=base_url|"{profile}" settings=http_headers/* secret=experimental_bearer_token alias="model" keep_entry=true
    Codex keyring login: service="openai" when=cli_auth_credentials_store~keyring logout="codex logout" alias="model"
    Codex keyring login: service="openai" when=cli_auth_credentials_store~auto unless=@auth.json:OPENAI_API_KEY|@auth.json:tokens/access_token logout="codex logout" alias="model"
