# Words that the reader of workflows knows. Each list is set apart by spaces.

# Programs that start an agent which is named later in their command line.
launchers: >-
  env timeout sudo doas docker podman xargs sh bash zsh script unbuffer stdbuf xvfb-run retry
  npx pnpx bunx uv uvx nix mise direnv op doppler roomscan firejail bwrap awf runuser setpriv
# Programs, beside those, that run a script file which is named later in their command line.
interpreters: source . exec nohup time dash pwsh python python3 node bun deno tsx ts-node
# Programs that install an agent.
installers: npm pnpm yarn bun brew sudo
# By runtime, the addresses of its install script, and its names in Homebrew and in setup actions.
install-marks:
  claude-code: claude.ai/install claude-code setup-claude
  codex: codex/install setup-codex
  gemini: gemini-cli setup-gemini
  cursor: cursor.com/install setup-cursor
  opencode: opencode.ai/install setup-opencode
  copilot: gh.io/copilot-install copilot-cli
# Programs, and words of the shell, that start no agent.
plain-programs: >-
  echo printf cat cd mkdir cp mv rm ln ls chmod tar unzip tee test [ [[ ] ]] } fi done esac for case
  set export exit true false sleep which command curl wget git gh jq sed grep head tail cut tr wc
  sort date base64 apt apt-get
# The inputs in which an action is given a script to run, and the actions in which that is no shell
# script for the runner.
script-inputs: command commands cmd run runcmd script inlinescript new_command_on_retry
other-scripts: 'actions/github-script *ssh*'
# Programs that use or test a key, and do not print it.
key-users: >-
  curl wget http gh glab git npm pnpm yarn docker aws az gcloud test [ [[ case chmod chown ls rm
# Programs that print every variable, if they are given no name.
variable-printers: env printenv envsubst set export declare
# Programs that write what they are given to a file that they name; that do so with `-i`; that copy
# a file; and that remove one.
file-writers: tee sponge dd out-file set-content add-content tee-object
file-editors: sed perl yq
file-copiers: cp mv ln install rsync tar zip copy-item move-item
file-removers: rm unlink remove-item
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
