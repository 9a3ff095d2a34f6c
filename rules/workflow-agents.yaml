# Actions that run an agent. fields/workflow-agents.yaml says what each field means.
claude-code-action:
  uses: '*/claude-code-action'
  runtime: claude-code
  flags: &claude-flags
    settings: --settings
    allowed_tools: --allowedTools
    disallowed_tools: --disallowedTools
    mcp_config: --mcp-config
  arguments_input: claude_args
  model_inputs: &claude-keys anthropic_api_key claude_code_oauth_token
  own_token: github_token
  job_token_variable: DEFAULT_WORKFLOW_TOKEN
  drops_oidc: true
  app_writes: contents issues pull-requests
  app_unless: github_token
  app_permissions_input: additional_permissions
  app_cure: 'give the step at {} the input `github_token: ${{{{ github.token }}}}`, and the job the permissions that it needs'
  source: https://github.com/anthropics/claude-code-action/blob/main/src/github/token.ts

claude-code-base-action:
  uses: '*/claude-code-base-action */claude-code-action/base-action'
  runtime: claude-code
  flags: *claude-flags
  arguments_input: claude_args
  model_inputs: *claude-keys
  drops_oidc: true
  source: https://github.com/anthropics/claude-code-action/blob/main/base-action/src/parse-sdk-options.ts

codex-action:
  uses: '*/codex-action'
  runtime: codex
  arguments: exec
  flags: {working-directory: --cd}
  arguments_input: codex-args
  last_flags: {sandbox: [--sandbox, workspace-write]}
  model_inputs: openai-api-key
  source: https://github.com/openai/codex-action/blob/main/src/runCodexExec.ts

run-gemini-cli:
  uses: '*/run-gemini-cli'
  runtime: gemini
  arguments: --yolo
  settings_input: settings
  model_inputs: gemini_api_key google_api_key
  own_token: GITHUB_TOKEN
  signs_in_with: gcp_workload_identity_provider
  source: https://github.com/google-github-actions/run-gemini-cli/blob/main/action.yml

opencode:
  uses: '*/opencode/github'
  runtime: opencode
  arguments: run
  # The token has all of the installation's rights. These are the ones that the action uses.
  app_writes: contents issues pull-requests
  app_unless: use_github_token
  own_token: GITHUB_TOKEN
  app_cure: 'give the step at {} the input `use_github_token: true` and the variable GITHUB_TOKEN, and the job the permissions that it needs'
  source: https://github.com/anomalyco/opencode/blob/dev/github/action.yml
