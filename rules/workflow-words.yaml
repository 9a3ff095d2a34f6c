# Words that the reader of workflows knows. Each list is set apart by spaces.

# Programs that start an agent which is named later in their command line.
launchers: >-
  env timeout sudo doas docker podman xargs sh bash zsh script unbuffer stdbuf xvfb-run retry
  npx pnpx bunx uv uvx nix mise direnv op doppler roomscan firejail bwrap awf runuser setpriv
# Programs that install an agent.
installers: npm pnpm yarn bun brew sudo
# First arguments with which an agent's program starts no task.
housekeeping: >-
  --version -v -V --help -h version help mcp login logout auth install uninstall update upgrade
  plugin plugins extensions config doctor setup-token models features completion debug export stats
# Flags whose value is JSON, or a file that an earlier step may write.
file-flags: --settings --mcp-config
# The last words of names whose values open nothing, though they are often kept as secrets.
settings: >-
  id ids arn region location zone name user username email bucket project model host hostname port
  org organization team environment env version domain role repo repository branch channel
# The scopes of `permissions:`.
scopes: >-
  actions artifact-metadata attestations checks contents deployments discussions id-token issues
  models packages pages pull-requests repository-projects security-events statuses workflows
# Inputs and variables that make an agent call its model at a cloud, with that cloud's login.
model-clouds:
  use_bedrock: aws
  use_vertex: gcp
  use_foundry: azure
  use_vertex_ai: gcp
  CLAUDE_CODE_USE_BEDROCK: aws
  CLAUDE_CODE_USE_VERTEX: gcp
  CLAUDE_CODE_USE_FOUNDRY: azure
  GOOGLE_GENAI_USE_VERTEXAI: gcp
