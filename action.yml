name: roomscan
description: Find the keys that an AI agent can reach and nobody granted it.
branding:
  icon: shield
  color: red

inputs:
  path:
    description: The working tree.
    default: .
  agents:
    description: Audit only these agents, one id on each line.
    default: ""
  config:
    description: The Soot entry file.
    default: ""
  policy:
    description: A policy file in place of the tree's roomscan.toml.
    default: ""
  base:
    description: A git revision. Grants that are looser than there are shown.
    default: ""
  destructive:
    description: Fail on warnings, search history, ignore excludes and pragmas (true or false).
    default: "false"
  history:
    description: Report each key in git history as a finding of its own (true or false).
    default: "false"
  no-history:
    description: Leave out git history (true or false).
    default: "false"
  home:
    description: A folder that stands in for the machine.
    default: ""
  no-home:
    description: Leave out home (true or false).
    default: "false"
  env-file:
    description: The agent's environment, in place of this step's.
    default: ""
  no-env:
    description: Leave out the environment (true or false).
    default: "false"
  sarif-file:
    description: Where to write SARIF. By default, in the runner's temporary folder.
    default: ""
  python:
    description: The Python, 3.11 or later, to install roomscan with.
    default: python3

outputs:
  sarif-file:
    description: The SARIF file. Empty if no audit took place.
    value: ${{ steps.audit.outputs.sarif-file }}
  exit-code:
    description: 0 for pass, 1 for fail, 2 for misuse, 3 for incomplete.
    value: ${{ steps.audit.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install roomscan
      id: install
      shell: bash
      env:
        ROOMSCAN_PYTHON: ${{ inputs.python }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/roomscan.XXXXXX")
        # Without -I, a venv.py in the audited checkout would be run.
        "$ROOMSCAN_PYTHON" -I -m venv "$folder/venv"
        "$folder/venv/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        # Later steps get roomscan, and keep their own python.
        mkdir "$folder/bin"
        ln -s "$folder/venv/bin/roomscan" "$folder/bin/roomscan"
        echo "$folder/bin" >> "$GITHUB_PATH"

    - name: Audit the room
      id: audit
      shell: bash
      env:
        ROOMSCAN_PATH: ${{ inputs.path }}
        ROOMSCAN_AGENTS: ${{ inputs.agents }}
        ROOMSCAN_CONFIG: ${{ inputs.config }}
        ROOMSCAN_POLICY: ${{ inputs.policy }}
        ROOMSCAN_BASE: ${{ inputs.base }}
        ROOMSCAN_DESTRUCTIVE: ${{ inputs.destructive }}
        ROOMSCAN_HISTORY: ${{ inputs.history }}
        ROOMSCAN_NO_HISTORY: ${{ inputs.no-history }}
        ROOMSCAN_HOME: ${{ inputs.home }}
        ROOMSCAN_NO_HOME: ${{ inputs.no-home }}
        ROOMSCAN_ENV_FILE: ${{ inputs.env-file }}
        ROOMSCAN_NO_ENV: ${{ inputs.no-env }}
        ROOMSCAN_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        command=(roomscan check)
        option() {
          if [[ -n $2 ]]; then command+=("--$1=$2"); fi
        }
        # Reading `destructive: yes` as false would weaken the audit in silence.
        switch() {
          case $2 in
            true) command+=("--$1") ;;
            false) ;;
            *)
              echo "::error::The input $1 must be true or false."
              echo "exit-code=2" >> "$GITHUB_OUTPUT"
              exit 2
              ;;
          esac
        }
        while read -r agent; do option agent "$agent"; done <<< "$ROOMSCAN_AGENTS"
        option config "$ROOMSCAN_CONFIG"
        option policy "$ROOMSCAN_POLICY"
        option base "$ROOMSCAN_BASE"
        option home "$ROOMSCAN_HOME"
        option env-file "$ROOMSCAN_ENV_FILE"
        switch destructive "$ROOMSCAN_DESTRUCTIVE"
        switch history "$ROOMSCAN_HISTORY"
        switch no-history "$ROOMSCAN_NO_HISTORY"
        switch no-home "$ROOMSCAN_NO_HOME"
        switch no-env "$ROOMSCAN_NO_ENV"

        sarif=${ROOMSCAN_SARIF_FILE:-$(mktemp -d "$RUNNER_TEMP/roomscan.XXXXXX")/roomscan.sarif}
        rm -f -- "$sarif"

        # The report quotes names from the room, which the runner must not take for commands.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        code=0
        "${command[@]}" -- "$ROOMSCAN_PATH" 2>&1 || code=$?
        if [[ $code != 2 ]]; then
          "${command[@]}" --format=sarif "--output=$sarif" -- "$ROOMSCAN_PATH" 2>&1 || code=$?
        fi
        echo "::$resume::"

        if [[ -f $sarif ]]; then
          printf 'sarif-file<<%s\n%s\n%s\n' "$resume" "$sarif" "$resume" >> "$GITHUB_OUTPUT"
        fi
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
