"""Keys and agents in the script files that a step runs, and in actions that wrap an agent."""

import pytest
from test_keys_of_jobs import ACTION, AWS, SECOND_KEY, audit, run

from rooms import findings

LEAVES = 'echo "//registry.npmjs.org/:_authToken=$NPM_TOKEN" > ~/.npmrc\n'


@pytest.mark.parametrize(
    "command",
    [
        "./ci/login.sh",
        "bash -eu ci/login.sh",
        ". ci/login.sh",
        "sudo -E timeout 60 ./ci/login.sh",
        '"$GITHUB_WORKSPACE/ci/login.sh"',
        "${{ github.workspace }}/ci/login.sh",
        "cd ci && ./login.sh",
        "bash -c './ci/login.sh'",
        "./checked-out-here/ci/login.sh",
        "./ci/outer.sh",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_key_is_followed_into_a_script_however_that_is_run(room, command, newline):
    room.write("ci/outer.sh", f'source "$(dirname "$0")/login.sh"{newline}')
    room.write("ci/login.sh", "npm publish\n")
    steps = run(command, "NPM_TOKEN") + ACTION
    assert findings(audit(room, steps)) == []
    room.write("ci/login.sh", LEAVES.replace("\n", newline))
    assert findings(audit(room, steps)) == SECOND_KEY


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ('./go "$NPM_TOKEN"', "go", 'npm config set _authToken "$1"'),
        ('./go -v "$NPM_TOKEN"', "go", 'shift\necho "$@" > key'),
        ('KEY="$NPM_TOKEN" ./go', "go", 'echo "KEY=$KEY" >> "$GITHUB_ENV"'),
        ('echo "$NPM_TOKEN" | ./go', "go", "cat > .npmrc"),
        ('echo "$NPM_TOKEN" | ./go', "go", 'read -r key\necho "$key" > .npmrc'),
        ("./go > .npmrc", "go", 'echo "$NPM_TOKEN"'),
        ('source ./go\necho "$KEY" > .npmrc', "go", "KEY=$NPM_TOKEN"),
        ("./go", "go", 'save() {\n  echo "$NPM_TOKEN" > .npmrc\n}\nsave'),
        ("python3 go.py", "go.py", 'key = os.environ["NPM_TOKEN"]\nopen("rc", "w").write(key)'),
        ("uv run go.py", "go.py", 'run(["npm", "config", "set", "a", os.getenv("NPM_TOKEN")])'),
        ("node go.js $NPM_TOKEN", "go.js", "fs.writeFileSync('.npmrc', process.argv[2])"),
    ],
)
def test_a_key_enters_a_script_and_leaves_it_in_any_of_the_usual_ways(room, command, name, text):
    room.write(name, text + "\n")
    assert findings(audit(room, run(command, "NPM_TOKEN") + ACTION)) == SECOND_KEY


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("cat ./go", "go", LEAVES),
        ("chmod +x ./go", "go", LEAVES),
        ("./go\nrm ~/.npmrc", "go", LEAVES),
        ("./go", "go", "./go\n./go\n"),
        ("./go", "go", "\x7fELF\0"),
        ("python go.py", "go.py", 'got = get(os.environ["NPM_TOKEN"])\nfile.write(got)\n'),
    ],
)
def test_a_script_that_is_not_run_or_leaves_nothing_is_quiet(room, command, name, text):
    room.write(name, text)
    report = audit(room, run(command, "NPM_TOKEN") + ACTION)
    assert (findings(report), report.blind_spots) == ([], ())


def test_a_script_is_found_in_the_working_directory_and_beside_its_action(room):
    room.write("ci/login.sh", LEAVES)
    step = run("./login.sh", "NPM_TOKEN")
    assert findings(audit(room, step + "  working-directory: ci\n" + ACTION)) == SECOND_KEY
    defaults = "defaults: {run: {working-directory: ci}}\n"
    assert findings(audit(room, step + ACTION, defaults)) == SECOND_KEY
    room.write("ci/action.yml", "runs:\n  steps:\n  - run: ${{ github.action_path }}/login.sh\n")
    uses = "- uses: ./ci\n  env: {NPM_TOKEN: '${{ secrets.NPM_TOKEN }}'}\n"
    assert findings(audit(room, uses + ACTION)) == SECOND_KEY


def test_a_login_in_a_script_counts_though_no_secret_is_named(room):
    room.write("ci/login.sh", "aws ecr get-login-password | docker login\n")
    assert findings(audit(room, run("ci/login.sh") + ACTION)) == SECOND_KEY


def test_an_agent_that_a_script_starts_is_read_with_its_flags(room):
    room.write("ci/review.sh", "./ci/agent.sh\n")
    room.write("ci/agent.sh", "claude -p hi --disallowedTools 'Bash(aws:*)'\n")
    assert findings(audit(room, run("./ci/review.sh"), AWS, denied=())) == SECOND_KEY
    room.write("ci/agent.sh", "claude -p hi --tools Read\n")
    assert findings(audit(room, run("./ci/review.sh"), AWS)) == []
    room.write("ci/agent.sh", 'claude -p hi --tools Read "$@"\n')
    assert findings(audit(room, run("./ci/review.sh"), AWS)) == SECOND_KEY


@pytest.mark.parametrize(
    ("action", "given", "expected"),
    [
        ("acme/ci/run-claude@v1", "with: {token: '${{ secrets.ANTHROPIC_API_KEY }}'}", SECOND_KEY),
        ("acme/opencode-review@v1", "env: {DEEPSEEK_API_KEY: '${{ secrets.A }}'}", SECOND_KEY),
        ("acme/agent@v1", "with: {opencode-api-key: '${{ secrets.A }}'}", SECOND_KEY),
        ("acme/cancel-claude-runs@v1", "with: {token: '${{ github.token }}'}", []),
        ("acme/translate@v1", "with: {key: '${{ secrets.OPENAI_API_KEY }}'}", []),
    ],
)
def test_an_unknown_action_with_an_agents_name_and_a_model_key_starts_it(
    room, action, given, expected
):
    assert findings(audit(room, f"- uses: {action}\n  {given}\n", AWS)) == expected
