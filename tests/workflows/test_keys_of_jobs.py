"""How a key comes to a job's agent, which keys are grants, and how an agent starts unseen."""

import json
import textwrap

import pytest

from rooms import findings

FILE = ".github/workflows/review.yml"
JOB = "review.yml/triage"
SECOND_KEY = [("second-key", "error")]
ACTION = """\
- uses: anthropics/claude-code-action@v1
  with:
    anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
    github_token: ${{ github.token }}
    claude_args: --allowedTools Bash
"""


def secrets(*names, indent=""):
    lines = "".join(f"  {name}: ${{{{ secrets.{name} }}}}\n" for name in names)
    return textwrap.indent(f"env:\n{lines}" if names else "", indent)


def run(script, *names):
    return f"- run: |\n{textwrap.indent(script, '    ')}\n{secrets(*names, indent='  ')}"


AWS = secrets("AWS_SECRET_ACCESS_KEY")
OWN_AWS = secrets("AWS_SECRET_ACCESS_KEY", indent="  ")


def write(room, steps, job=""):
    body = f"runs-on: ubuntu-latest\npermissions: {{contents: read}}\n{job}steps:\n{steps}"
    room.write(FILE, "on: push\njobs:\n  triage:\n" + textwrap.indent(body, "    "))


def audit(room, steps, job="", denied=("aws", "npm")):
    """The job's report, with these services denied by the policy."""
    room.policy("".join(f'[[deny]]\nservice = "{service}"\n' for service in denied))
    write(room, steps, job)
    report = room.audit()
    return report._replace(findings=tuple(each for each in report.findings if JOB in each.agents))


@pytest.mark.parametrize(
    ("install", "key"),
    [
        ("curl -fsSL https://claude.ai/install.sh | bash", "ANTHROPIC_API_KEY"),
        ("curl -fsSL https://opencode.ai/install | bash", "ANTHROPIC_API_KEY"),
        ("curl https://cursor.com/install -fsS | bash", "CURSOR_API_KEY"),
        ("brew install gemini-cli", "GEMINI_API_KEY"),
        ("npm i -g @anthropic-ai/claude-code", "ANTHROPIC_API_KEY"),
    ],
)
def test_an_installed_agent_is_started_by_a_script_that_has_its_key(room, install, key):
    job_wide = secrets("AWS_SECRET_ACCESS_KEY", key)
    assert findings(audit(room, run(install) + run("./review.sh", key), AWS)) == SECOND_KEY
    assert findings(audit(room, run(install) + run("./review.sh"), job_wide)) == SECOND_KEY
    assert findings(audit(room, run(f"{install}\nmake review", key), AWS)) == SECOND_KEY
    assert findings(audit(room, run(install) + run("echo done"), job_wide)) == []


def test_a_start_that_is_shown_accounts_for_the_jobs_model_key(room):
    job_wide = secrets("AWS_SECRET_ACCESS_KEY", "ANTHROPIC_API_KEY")
    steps = run("npm i -g @anthropic-ai/claude-code") + run("bash ci.sh")
    steps += run("claude -p hi --tools Read")
    room.write("ci.sh", "make test\n")
    assert findings(audit(room, steps, job_wide)) == []
    room.write("ci.sh", "claude -p hi --dangerously-skip-permissions\n")
    assert findings(audit(room, steps, job_wide)) == SECOND_KEY


def test_a_script_in_an_actions_input_is_read_as_a_step(room):
    retry = "- uses: nick-fields/retry@v3\n  with:\n    command: "
    assert findings(audit(room, retry + "claude -p hi\n", AWS)) == SECOND_KEY
    assert findings(audit(room, retry + "claude -p hi --tools Read\n", AWS)) == []
    leaves = "echo ${{ secrets.NPM_TOKEN }} > .npmrc\n"
    assert findings(audit(room, retry + leaves + ACTION)) == SECOND_KEY
    remote = "- uses: appleboy/ssh-action@v1\n  with:\n    script: "
    assert findings(audit(room, remote + leaves + ACTION)) == []


@pytest.mark.parametrize(
    ("script", "service"),
    [
        ('echo "$P" | docker login ghcr.io -u x --password-stdin', "github"),
        ('echo "$P" |\n  docker login -u a@b.com --password-stdin "$REGISTRY"', "github"),
        ('podman login -u x -p "$P" ${{ env.REGISTRY }}/acme', "github"),
        ('echo "$P" | docker login -u a@b.com --password-stdin', "docker"),
        ('npm config set //npm.pkg.github.com/:_authToken "$P"', "github"),
        ("git remote set-url origin https://x:${P}@github.com/a/b.git", "github"),
    ],
)
def test_a_login_opens_the_host_that_it_names(room, script, service):
    report = audit(room, run(script, "P") + ACTION, "env: {REGISTRY: ghcr.io}\n")
    assert [key.service for key in report.keys if key.profile == "P"] == [service]
    assert report.verdict == ("fail" if service == "github" else "pass")


@pytest.mark.parametrize(
    "script",
    [
        'sed -i "s/TOKEN/$NPM_TOKEN/" .npmrc',
        'sed -i "s/TOKEN/${{ secrets.NPM_TOKEN }}/" .npmrc',
        'sed "s/TOKEN/$NPM_TOKEN/" template >.npmrc',
        'T="$NPM_TOKEN"\necho "_authToken=$T" > ~/.npmrc',
        'export T=$(echo "$NPM_TOKEN" | base64)\nprintf %s "$T" | sudo tee /etc/npmrc',
        "printenv NPM_TOKEN > ~/.npmtoken",
        "env | sort > saved",
        "envsubst < .npmrc.tpl > ~/.npmrc",
        "cat > ~/.npmrc <<EOF\n_authToken=$NPM_TOKEN\nEOF",
        'base64 -d <<< "$NPM_TOKEN" > key',
        '{\n  echo a\n  echo "$NPM_TOKEN"\n} > key',
        "sudo sh -c 'echo $NPM_TOKEN > /etc/npmrc'",
        "node -e \"fs.writeFileSync('.npmrc', process.env.NPM_TOKEN)\"",
        '"NPM_TOKEN=$env:NPM_TOKEN" | Out-File -FilePath $env:GITHUB_ENV -Append',
        '$t = $env:NPM_TOKEN\nAdd-Content -Path $env:GITHUB_ENV -Value "T=$t"',
        '{\n  echo "T<<END"\n  echo "$NPM_TOKEN"\n  echo END\n} >> "$GITHUB_ENV"',
        'echo "$NPM_TOKEN" > a\ncp a b\nrm a',
        'echo "T=$NPM_TOKEN" > a\ncat a >> $GITHUB_ENV\nrm a',
        'echo "$NPM_TOKEN" > a\nnpm ci || rm a',
        'echo "$NPM_TOKEN" > a\nif [ -n "$CLEAN" ]; then\n  rm a\nfi',
        'echo "$NPM_TOKEN" > a\ndocker run image sh -c "rm -f a"',
        'echo "$NPM_TOKEN" > a\ncd sub\nrm -f a',
    ],
)
def test_a_script_leaves_a_key(room, script):
    assert findings(audit(room, run(script, "NPM_TOKEN") + ACTION)) == SECOND_KEY


@pytest.mark.parametrize(
    "script",
    [
        "npm ci > install.log 2>&1",
        'TOKEN="$NPM_TOKEN" ./install > install.log',
        'curl -H "Authorization: Bearer $NPM_TOKEN" https://acme.test | jq . > answer.json',
        'if [ -z "$NPM_TOKEN" ]; then echo "skip=true" >> $GITHUB_ENV; fi',
        'echo "HAS=${NPM_TOKEN:+yes}" >> $GITHUB_ENV',
        'echo "::add-mask::$NPM_TOKEN"; echo a=1 >> $GITHUB_ENV',
        'echo "$NPM_TOKEN" | ./publish > /dev/null 2> errors',
        'set -euo pipefail\necho "t=$NPM_TOKEN" >> $GITHUB_OUTPUT',
        "envsubst '$TITLE' < prompt.tpl > prompt",
        'echo "$NPM_TOKEN" > "$HOME/.npmrc"\nnpm ci\nrm -f ~/.npmrc',
    ],
)
def test_a_script_that_only_uses_a_key_leaves_none(room, script):
    assert findings(audit(room, run(script, "NPM_TOKEN") + ACTION)) == []


def test_a_key_file_is_gone_once_a_step_is_sure_to_have_removed_it(room):
    install = run('echo "$NPM_TOKEN" > .npmrc', "NPM_TOKEN") + run("npm ci")
    (finding,) = audit(room, install + ACTION).findings
    assert "`rm` before the agent's step" in finding.fix
    remove = run("rm ./.npmrc")
    assert findings(audit(room, install + remove + ACTION)) == []
    assert findings(audit(room, install + remove + "  if: env.A\n" + ACTION)) == SECOND_KEY
    assert findings(audit(room, install + remove + ACTION + "  if: always()\n")) == SECOND_KEY
    login = run('echo "$KEY" > key\nssh-add key\nrm key', "KEY")
    assert findings(audit(room, login + ACTION, denied=["ssh"])) == SECOND_KEY


GITHUB_SCRIPT = "- uses: actions/github-script@v7\n" + secrets("NPM_TOKEN", indent="  ")
GITHUB_SCRIPT += "  id: s\n  with:\n    script: |\n      "
EXPORT_OUTPUT = run('echo "T=${{ steps.s.outputs.t }}" >> $GITHUB_ENV')
VAULT = "- uses: hashicorp/vault-action@v3\n  id: s\n  with:\n    token: ${{ secrets.VAULT }}\n"
ONE_PASSWORD = "- uses: 1password/load-secrets-action@v2\n  env:\n"
ONE_PASSWORD += (
    "    OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP }}\n    NPM_TOKEN: op://ci/npm/token\n"
)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (run('echo "t=$(printenv NPM_TOKEN)" >> $GITHUB_OUTPUT', "NPM_TOKEN") + "  id: s\n"
         + EXPORT_OUTPUT, SECOND_KEY),
        (GITHUB_SCRIPT + 'core.exportVariable("T", process.env.NPM_TOKEN)\n', SECOND_KEY),
        (GITHUB_SCRIPT + "const t = '${{ secrets.NPM_TOKEN }}'; core.setOutput('t', t)\n"
         + EXPORT_OUTPUT, SECOND_KEY),
        (GITHUB_SCRIPT + "const r = await get(process.env.NPM_TOKEN); "
         "core.exportVariable('N', r.count)\n", []),
        (VAULT + "    secrets: secret/data/ci key | AWS_SECRET_ACCESS_KEY\n", SECOND_KEY),
        (VAULT + "    secrets: |\n      ci region | AWS_REGION ;\n      ci npm_token ;\n",
         SECOND_KEY),
        (VAULT + "    secrets: ci npm_token\n    exportEnv: false\n", []),
        (VAULT + "    exportToken: true\n", [("stray-key", "warning")]),
        ("- uses: aws-actions/aws-secretsmanager-get-secrets@v2\n"
         "  with: {secret-ids: 'NPM_TOKEN, ci/publish'}\n", SECOND_KEY),
        (ONE_PASSWORD, SECOND_KEY),
        (ONE_PASSWORD + "  with: {export-env: false}\n", []),
    ],
    ids=range(11),
)  # fmt: skip
def test_outputs_code_and_vaults_bring_keys(room, steps, expected):
    assert findings(audit(room, steps + ACTION)) == expected


@pytest.mark.parametrize("option", ["-e ", "--env=", "--cpus 1 --env "])
def test_a_containers_options_set_variables(room, option):
    job = f"container:\n  image: node\n  options: {option}T=${{{{ secrets.NPM_TOKEN }}}}\n"
    assert findings(audit(room, ACTION, job)) == SECOND_KEY


def test_a_deny_holds_for_a_key_that_the_agents_step_names_until_the_policy_grants_it(room):
    (finding,) = audit(room, ACTION, AWS).findings
    assert "not to the agent's" in finding.fix
    assert findings(audit(room, ACTION + OWN_AWS, denied=())) == []
    by_flags = ACTION.replace("Bash", "Bash --disallowedTools 'Bash(aws:*)'")
    assert findings(audit(room, by_flags + OWN_AWS, denied=())) == SECOND_KEY
    room.write(".github/ai/action.yml", "runs:\n  steps:\n" + textwrap.indent(ACTION, "  "))
    assert findings(audit(room, "- uses: ./.github/ai\n" + OWN_AWS)) == SECOND_KEY
    (finding,) = audit(room, ACTION + OWN_AWS).findings
    assert f"Granted to {JOB} in" in room.run("grant", finding.key).stdout
    assert room.audit(agents=[JOB]).findings == ()


def test_a_denied_key_is_granted_where_the_agent_cannot_read_it_or_calls_its_model_with_it(room):
    assert findings(audit(room, run("claude -p hi --tools Read") + OWN_AWS)) == []
    bedrock = ACTION + "    use_bedrock: true\n" + OWN_AWS
    assert findings(audit(room, bedrock)) == [("exposed-grant", "warning")]


def test_another_github_token_beside_the_actions_own_is_a_second_key(room):
    beside = "  env: {GH_TOKEN: '${{ %s }}'}\n"
    (finding,) = audit(room, ACTION + beside % "secrets.ADMIN_PAT").findings
    assert (finding.check, finding.about[0].profile) == ("second-key", "ADMIN_PAT")
    assert findings(audit(room, ACTION + beside % "github.token")) == []


def test_the_actions_own_token_is_a_warning_under_its_flags_and_an_error_under_the_policy(room):
    by_flags = ACTION.replace("Bash", "Bash --disallowedTools 'Bash(gh:*)'")
    (finding,) = audit(room, by_flags).findings
    assert (finding.check, finding.severity) == ("exposed-grant", "warning")
    assert findings(audit(room, ACTION, denied=["github"])) == SECOND_KEY


@pytest.mark.parametrize("place", [f"{FILE}:7", f"{FILE}:KEY", "KEY", "$KEY", "AWS_ADMIN_KEY"])
def test_grant_finds_a_jobs_key_by_its_line_or_name(room, place):
    report = audit(room, ACTION, "env:\n  KEY: ${{ secrets.AWS_ADMIN_KEY }}\n")
    assert findings(report) == SECOND_KEY
    assert f"Granted to {JOB} in" in room.run("grant", place).stdout
    assert room.audit(agents=[JOB]).findings == ()


def test_a_cloud_login_that_nobody_granted_or_denied_is_an_error(room):
    report = audit(room, "- uses: azure/login@v2\n" + ACTION, denied=())
    assert (report.verdict, findings(report)) == ("fail", [("stray-key", "error")])


def test_the_hook_stops_the_commit_that_adds_a_second_key_and_no_later_one(room):
    audit(room, ACTION)
    room.commit()
    (finding,) = audit(room, ACTION, AWS).findings
    room.git("add", "-A")
    result = room.run("hook", "-f", "json")
    errors = [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]
    assert (result.returncode, [each["id"] for each in errors]) == (1, [finding.id])
    assert "AWS_SECRET_ACCESS_KEY" in room.run("hook").stdout
    room.commit()
    write(room, run("make") + ACTION, AWS)
    room.git("add", "-A")
    assert room.run("hook").returncode == 0


def test_the_hook_lets_an_accepted_second_key_through(room):
    audit(room, ACTION)
    room.commit()
    (finding,) = audit(room, ACTION, AWS).findings
    assert room.run("accept", finding.id, "--reason", "read-only").returncode == 0
    room.git("add", "-A")
    assert room.run("hook").returncode == 0
