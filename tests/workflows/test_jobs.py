"""An agent in a GitHub workflow: what it is handed, what it reaches, and what is reported."""

import json
import textwrap
from pathlib import Path

import pytest

from rooms import findings

FILE = ".github/workflows/review.yml"
JOB = "review.yml/triage"
EXAMPLES = Path(__file__).parents[2] / "examples"
CHECKOUT = "- uses: actions/checkout@v5\n"
BARE_CHECKOUT = "- {uses: actions/checkout@v5, with: {persist-credentials: false}}\n"
AWS_LOGIN = "- uses: aws-actions/configure-aws-credentials@v4\n  with: {role-to-assume: admin}\n"
CLAUDE = "- run: claude -p hi --disallowedTools 'Bash(aws:*)'\n"
ACTION = "- uses: anthropics/claude-code-action@v1\n"
ADMIN = "env:\n  GH_TOKEN: ${{ secrets.ADMIN_TOKEN }}\n"
DENY_AWS = '[[deny]]\nservice = "aws"\n'


def workflow(steps, job="", permissions="{contents: read}"):
    head = f"permissions: {permissions}\n" if permissions else ""
    body = f"runs-on: ubuntu-latest\n{head}{job}steps:\n{steps}"
    return "on: push\njobs:\n  triage:\n" + textwrap.indent(body, "    ")


def audit(room, *parts, **options):
    """The report, without the warning that this machine's agent can edit the policy."""
    room.write(FILE, workflow(*parts, **options))
    report = room.audit()
    kept = (finding for finding in report.findings if finding.check != "self-grant")
    return report._replace(findings=tuple(kept))


def the_job(report):
    (agent,) = (agent for agent in report.agents if "/" in agent.id)
    return agent


def line_of(room, finding):
    return (room.tree / finding.location.path).read_text().splitlines()[finding.location.line - 1]


def test_a_token_in_the_jobs_env_and_a_cloud_login_go_round_a_grant_and_a_deny(room):
    handed = "  env:\n    GITHUB_TOKEN: ${{ github.token }}\n"
    report = audit(room, BARE_CHECKOUT + AWS_LOGIN + CLAUDE + handed, ADMIN)
    assert [agent.id for agent in report.agents] == ["default", JOB]
    assert findings(report) == [("second-key", "error")] * 2
    token, login = report.findings
    assert "ADMIN_TOKEN" in line_of(room, token)
    assert "to the `env` of each step that needs it" in token.fix
    assert "configure-aws-credentials" in line_of(room, login)
    assert "another job" in login.fix
    assert token.agents == login.agents == (JOB,)
    assert [step.closes for step in report.plan] == [(token.id,), (login.id,)]


def test_the_fixes_lead_to_a_pass(room):
    other_step = "- run: ./release\n  env: {GH_TOKEN: '${{ secrets.ADMIN_TOKEN }}'}\n"
    assert audit(room, BARE_CHECKOUT + other_step + CLAUDE + AWS_LOGIN).findings == ()


@pytest.mark.parametrize(
    ("step", "runtime"),
    [
        (ACTION + "  with: {claude_args: '--disallowedTools \"Bash(aws:*)\"'}\n", "claude-code"),
        (ACTION + "  with:\n    claude_args: |\n      # it's a note\n      --max-turns 3\n"
         "      --disallowedTools Bash(aws:*),Edit\n", "claude-code"),
        (ACTION + "  with: {disallowed_tools: 'Bash(aws:*)'}\n", "claude-code"),
        (ACTION + "  with:\n    settings: '{\"permissions\": {\"deny\": [\"Bash(aws *)\"]}}'\n",
         "claude-code"),
        ("- uses: google-github-actions/run-gemini-cli@v0\n  with:\n    settings: "
         "'{\"tools\": {\"exclude\": [\"run_shell_command(aws)\"]}}'\n", "gemini"),
        ("- run: |\n    out=\"$(timeout 5m npx @anthropic-ai/claude-code -p \"a b\" \\\n"
         "      --disallowedTools \"$NO\" 2>&1)\"\n  env: {NO: 'Bash(aws:*)'}\n", "claude-code"),
        ("- run: cat p | copilot --deny-tool 'shell(aws)' > out\n", "copilot"),
    ],
)  # fmt: skip
def test_a_denied_tool_is_a_deny_at_the_steps_line(room, step, runtime):
    report = audit(room, AWS_LOGIN + step)
    (finding,) = findings(report, "second-key")
    assert the_job(report).runtime == runtime
    assert (finding.declared.path, finding.declared.line > 8) == (FILE, True)


@pytest.mark.parametrize(
    ("step", "runtime"),
    [
        ("- uses: openai/codex-action@v1\n  with: {codex-args: '[\"--search\"]'}\n", "codex"),
        ("- uses: anomalyco/opencode/github@latest\n", "opencode"),
        ("- run: if ! env -u X codex exec --sandbox read-only hi; then exit 1; fi\n", "codex"),
        ("- run: docker run -e A img bash -lc 'cd /w && gemini -p hi'\n", "gemini"),
    ],
)
def test_the_policys_deny_binds_every_runtime(room, step, runtime):
    room.policy(DENY_AWS)
    report = audit(room, AWS_LOGIN + step)
    assert (the_job(report).runtime, len(findings(report, "second-key"))) == (runtime, 1)


@pytest.mark.parametrize(
    "script",
    [
        "npm install -g @anthropic-ai/claude-code --silent",
        "claude --version && command -v codex",
        "gh pr edit --add-label claude --repo a/b",
        "echo 'run claude -p'",
        "|\n    # claude -p hi\n    cat <<EOF\n    codex exec hi\n    EOF",
        "docker run img bash -lc 'command -v claude codex'",
    ],
)
def test_a_mention_of_an_agent_starts_none(room, script):
    assert [agent.id for agent in audit(room, f"- run: {script}\n").agents] == ["default"]


@pytest.mark.parametrize(
    ("step", "service"),
    [
        ("- uses: google-github-actions/auth@v2\n", "gcp"),
        ("- uses: Azure/login@v2\n", "azure"),
        ("- {uses: docker/login-action@v3, with: {password: '${{ secrets.P }}'}}\n", "docker"),
        ("- uses: docker/login-action@v3\n  with: {registry: ghcr.io, "
         "password: '${{ secrets.P }}'}\n", "github"),
        ("- uses: actions/setup-node@v4\n  with: {registry-url: x}\n"
         "  env: {NODE_AUTH_TOKEN: '${{ secrets.P }}'}\n", "npm"),
        ("- {uses: webfactory/ssh-agent@v0, with: {ssh-private-key: '${{ secrets.P }}'}}\n", "ssh"),
        ("- {uses: actions/checkout@v6, with: {token: '${{ secrets.P }}'}}\n", "github"),
        ("- run: echo \"GH_TOKEN=${{ secrets.P }}\" >> \"$GITHUB_ENV\"\n", "github"),
        ("- run: |\n    {\n      echo \"NPM_TOKEN=$T\"\n    } >> $GITHUB_ENV\n"
         "  env: {T: '${{ secrets.P }}'}\n", "npm"),
        ("- run: echo \"${{ secrets.P }}\" | gh auth login --with-token\n", "github"),
        ("- run: echo \"$C\" | base64 -d > ~/.kube/config\n"
         "  env: {C: '${{ secrets.KUBECONFIG }}'}\n", "kubernetes"),
        ("- {uses: acme/login@v1, with: {key: '${{ secrets.STRIPE_KEY }}'}}\n", "stripe"),
    ],
)  # fmt: skip
def test_what_an_earlier_step_leaves_is_in_reach_and_a_later_steps_is_not(room, step, service):
    room.policy(f'[[deny]]\nservice = "{service}"\n')
    assert findings(audit(room, step + CLAUDE)) == [("second-key", "error")]
    assert audit(room, CLAUDE + step).findings == ()


@pytest.mark.parametrize(
    "steps",
    [
        AWS_LOGIN.replace("admin", "admin, output-env-credentials: false") + CLAUDE,
        AWS_LOGIN + "- run: claude -p hi --tools Read\n",
        AWS_LOGIN + CLAUDE + "  env: {AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '', "
        "AWS_SESSION_TOKEN: ''}\n",
        CLAUDE + "  env: {STRIPE_API_KEY: '${{ secrets.S }}'}\n",
    ],
)
def test_a_key_that_is_closed_or_handed_over_is_no_finding(room, steps):
    room.policy(DENY_AWS)
    assert audit(room, steps).findings == ()


def test_a_script_with_the_model_key_of_an_installed_agent_is_taken_to_start_it(room):
    script = "- run: ./review.py\n  env: {OPENAI_API_KEY: '${{ secrets.KEY }}'}\n"
    room.policy(DENY_AWS)
    assert audit(room, AWS_LOGIN + script).findings == ()
    report = audit(room, AWS_LOGIN + "- run: npm i -g @openai/codex@0.1.0\n" + script)
    assert (the_job(report).runtime, findings(report)) == ("codex", [("second-key", "error")])


def test_a_test_of_a_secret_a_region_and_the_models_key_are_no_findings(room):
    env = """env:
      HAS: ${{ secrets.AWS_SECRET_ACCESS_KEY != '' }}
      AWS_REGION: ${{ secrets.AWS_REGION }}
      ANTHROPIC_API_KEY: ${{ secrets.KEY }}\n"""
    assert audit(room, CLAUDE, env).findings == ()


@pytest.mark.parametrize(
    "value",
    [
        "${{ toJSON(secrets) }}",
        "${{ secrets['AWS_KEY'] }}",
        "${{ vars.A && secrets.aws_key || '' }}",
    ],
)
def test_an_expression_holds_each_secret_that_it_names(room, value):
    report = audit(room, CLAUDE, f"env:\n  ANY: {value}\n")
    assert findings(report) == [("second-key", "error")]


@pytest.mark.parametrize(
    ("permissions", "expected"),
    [
        ("{contents: read, id-token: write}", [("wrong-identity", "warning")]),
        ("{contents: write, issues: write, id-token: write}", []),
        ("{contents: write, packages: write, id-token: write}", [("second-key", "error")]),
        ("write-all", [("second-key", "error")]),
    ],
)
def test_the_jobs_token_is_reported_only_if_it_writes_more_than_the_grant(
    room, permissions, expected
):
    report = audit(room, CHECKOUT + ACTION, permissions=permissions)
    assert findings(report) == expected
    for finding in findings(report, "second-key"):
        assert "`persist-credentials: false`" in finding.fix
    for finding in findings(report, "wrong-identity"):
        assert "`github_token: ${{ github.token }}`" in finding.fix


def test_the_input_that_cures_the_wrong_identity_does(room):
    handed = "  with: {github_token: '${{ github.token }}'}\n"
    assert audit(room, CHECKOUT + ACTION + handed).findings == ()


def test_an_app_token_has_the_rights_that_its_inputs_name(room):
    mint = "- id: app\n  uses: actions/create-github-app-token@v2\n"
    mint += "  with: {permission-issues: write}\n"
    steps = CHECKOUT + mint + CLAUDE + "  env: {GH_TOKEN: '${{ steps.app.outputs.token }}'}\n"
    assert audit(room, steps, permissions="{issues: write}").findings == ()
    for wider in ("{contents: write}", None):
        assert findings(audit(room, steps, permissions=wider)) == [("second-key", "error")]


def test_oidc_is_a_key_unless_the_action_drops_it(room):
    room.policy(DENY_AWS)
    permissions = "{contents: write, id-token: write}"
    (finding,) = audit(room, CLAUDE, permissions=permissions).findings
    assert (finding.check, "id-token" in line_of(room, finding)) == ("second-key", True)
    assert audit(room, ACTION, permissions=permissions).findings == ()


def test_a_login_for_the_model_is_granted_unless_its_cloud_is_denied(room):
    steps = (
        AWS_LOGIN + ACTION + "  with: {use_bedrock: true, github_token: '${{ github.token }}'}\n"
    )
    assert audit(room, steps).findings == ()
    room.policy(DENY_AWS)
    assert findings(audit(room, steps)) == [("exposed-grant", "warning")]


def test_local_actions_and_reusable_workflows_are_followed(room):
    room.write(
        ".github/actions/setup/action.yaml",
        "inputs: {key: {}}\nruns:\n  using: composite\n  steps:\n"
        '  - run: echo "K=${{ inputs.key }}" >> $GITHUB_ENV\n',
    )
    setup = "- {uses: ./.github/actions/setup, with: {key: '${{ secrets.given }}'}}\n"
    called = workflow(setup + "- run: claude -p hi --disallowedTools '${{ inputs.no }}'\n")
    room.write(".github/workflows/called.yml", called.replace("on: push", "on: workflow_call"))
    room.write(
        FILE,
        "on: push\njobs:\n  triage:\n    uses: ./.github/workflows/called.yml\n"
        "    with: {no: 'Bash(aws:*)'}\n    secrets: {given: '${{ secrets.AWS_ADMIN_KEY }}'}\n",
    )
    report = room.audit()
    (finding,) = findings(report, "second-key")
    assert (the_job(report).id, finding.about[0].profile) == (JOB, "AWS_ADMIN_KEY")
    assert str(finding.location) == ".github/actions/setup/action.yaml:5"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "---\n" + text.replace("on: push", '"on": [push]') + "\n\n",
        lambda text: (
            text.replace("env:", "env: &shared") + "  other: {env: *shared, steps: [{run: a}]}\n"
        ),
        lambda text: text.replace("    steps:", "    strategy: {matrix: {a: [1, 2]}}\n    steps:"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_findings(room, save):
    text = workflow(AWS_LOGIN + CLAUDE, ADMIN)
    room.write(FILE, text)
    expected = [finding.id for finding in room.audit().findings]
    room.write(FILE, save(text))
    assert [finding.id for finding in room.audit().findings] == expected != []


@pytest.mark.parametrize(
    "text",
    [
        workflow(CLAUDE) + "  bad: [",
        workflow(CLAUDE) + "x: " + "[" * 100_000,
        workflow(CLAUDE) + "x: *nowhere",
        workflow(CLAUDE).replace("jobs:", "Jobs:"),
        workflow(CLAUDE.replace("run:", "run\xa0:")),
        workflow(CLAUDE).encode("utf-16"),
        workflow(CLAUDE) + "#" * (1 << 20),
        workflow("- uses: ./absent\n" + CLAUDE),
        workflow("- uses: ./.github/loop\n" + CLAUDE),
        workflow(CLAUDE, "env: ${{ fromJSON(vars.ENV) }}\n"),
        workflow(ACTION + "  with: {settings: '{oops', github_token: x}\n"),
        "on: push\njobs: {triage: {uses: acme/ci/.github/workflows/claude.yml@v1}}",
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_a_blind_spot(room, text):
    room.write(".github/loop/action.yml", "runs: {steps: [{uses: ./.github/loop}]}")
    room.write(FILE, text)
    assert room.audit().verdict == "incomplete"


@pytest.mark.parametrize(
    "text",
    ["", "[]", "# run: claude", "bad: [", "jobs: 1", "jobs: {a: {steps: [1, [], {run: {}}]}}"],
)
def test_a_broken_workflow_with_no_agent_is_no_concern(room, text):
    room.write(FILE, text)
    assert room.audit().verdict == "pass"


@pytest.mark.parametrize("flags", ["${{ matrix.flags }}", "--mcp-config /tmp/written.json"])
def test_flags_that_are_not_known_yet_are_a_stated_assumption(room, flags):
    step = ACTION + f"  with: {{claude_args: '--tools Read {flags}'}}\n"
    report = audit(room, step, "env: {STRIPE_KEY: '${{ secrets.S }}'}\n")
    assert any("assumed to lift its limits" in each for each in the_job(report).assumptions)
    assert len(findings(report, "stray-key")) == 1


def test_no_key_that_is_written_into_the_file_is_shown(room):
    pasted, literal = room.mint.github(), room.mint.password()
    step = f"- run: claude -p {literal} --allowedTools 'Bash(curl -u a:{literal})'\n"
    report = audit(room, step, f"env: {{GH_TOKEN: '${{{{ secrets.{pasted} }}}}'}}\n")
    assert any(key.job for key in report.keys)
    assert pasted[4:16].upper() not in repr(report)


def test_aliases_that_multiply_the_steps_stop_at_the_limit(room):
    steps = "x: &steps\n- &step {run: " + "a" * 50_000 + "}\n" + "- *step\n" * 100
    room.write(
        FILE, steps + "jobs:\n" + "".join(f"  j{n}: {{steps: *steps}}\n" for n in range(100))
    )
    (spot,) = room.audit().blind_spots
    assert spot.cause.code == "too-many-steps"


def test_the_job_and_this_machine_are_apart(room):
    room.aws_profiles("default")
    room.write(".claude/settings.local.json", {"permissions": {"deny": ["Bash"]}})
    room.write(".gitignore", ".env\n")
    room.write(".env", f"GH_TOKEN={room.mint.github()}\n")
    room.git("init", "-q")
    report = audit(room, CHECKOUT + CLAUDE, ADMIN)
    for finding in report.findings:
        is_in_workflow = finding.location is not None and finding.location.path == FILE
        assert finding.agents == ((JOB,) if is_in_workflow else ("claude-code",))
    assert [each.location.path for each in room.audit(agents=[JOB]).findings] == [FILE]
    assert JOB not in repr(room.audit(agents=["claude-code"]))


def test_a_tracked_key_is_one_finding_that_keeps_its_id(room):
    room.write("deploy.py", f"token = '{room.mint.github()}'\n")
    room.commit()
    (before,) = room.audit().findings
    (after,) = audit(room, CLAUDE).findings
    assert (after.id, after.agents) == (before.id, ("default", JOB))
    assert [each.agents for each in room.audit(agents=[JOB]).findings] == [(JOB,)]


def test_the_policy_grants_and_waives(room):
    report = audit(room, AWS_LOGIN + CLAUDE, "env: {NPM_TOKEN: '${{ secrets.NPM }}'}\n")
    login, npm = report.findings
    assert room.run("grant", login.key).returncode == 0
    assert f'agent = "{JOB}"' in (room.tree / "roomscan.toml").read_text()
    assert room.run("accept", npm.id, "--reason", "read-only").returncode == 0
    report = room.audit()
    assert (report.findings, [each.state for each in report.waivers]) == ((), ["used"])
    room.write(FILE, workflow(AWS_LOGIN.replace("admin", "root") + CLAUDE))
    assert room.audit().verdict == "fail"
    room.policy(f'[[grant]]\nagent = "{JOB}"\nservice = "aws"\nenv = "AWS_ACCESS_KEY_ID"\n')
    assert room.audit().findings == ()
    room.policy('[[deny]]\nagent = "review.yml/triag"\nservice = "aws"\n')
    assert f"did you mean `{JOB}`" in room.run("check").stderr


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        (workflow(CLAUDE, ADMIN), "reach the github secret named 'ADMIN_TOKEN'"),
        (workflow(CLAUDE, "env: {NPM_TOKEN: '${{ secrets.N }}'}\n"), "reach the npm secret"),
        (workflow(CLAUDE, permissions="{contents: write}"), "the permission `contents: write`"),
        (workflow(CLAUDE, permissions=None), "to the repository"),
        (
            workflow(CLAUDE + "  env: {A_KEY: '${{ secrets.B }}'}\n"),
            f"grants {JOB} secret named 'B'",
        ),
        (workflow("- run: claude -p hi\n"), "from the deny on aws"),
    ],
    ids=range(6),
)
def test_hook_and_base_show_a_new_key_or_permission(room, changed, said):
    room.write(FILE, workflow(CLAUDE))
    base = room.commit()
    room.write(FILE, "# moved down\n" + workflow(CLAUDE))
    assert room.audit(base=base).findings == ()
    room.write(FILE, changed)
    room.git("add", "-A")
    (finding,) = json.loads(room.run("hook", "-f", "json").stdout)["findings"]
    assert said in finding["summary"]
    assert [each.id for each in findings(room.audit(base=base), "widened-grant")] == [finding["id"]]


def test_every_command_and_form_shows_the_job_or_leaves_it_out(room):
    room.policy(f'[[deny]]\nagent = "{JOB}"\nservice = "aws"\n')
    (finding,) = audit(room, AWS_LOGIN + CLAUDE).findings
    (result,) = json.loads(room.run("check", "-f", "sarif").stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (FILE, 7)
    for arguments in (["check"], ["check", "-f", "html"], ["grants"], ["explain", finding.id]):
        assert JOB in room.run(*arguments).stdout
    assert room.run("fix", "--yes").returncode == 1
    assert room.run("run", "--", "true").returncode == 0
    assert room.run("run", "--agent", JOB, "--", "true").returncode == 2
    (room.tree / "roomscan.toml").unlink()
    room.run("init")
    assert "review.yml" not in (room.tree / "roomscan.toml").read_text()


@pytest.mark.parametrize("name", ["github-workflow.yml", "agent-workflow.yml"])
def test_the_examples_pass(room, name):
    room.write(FILE, (EXAMPLES / name).read_text())
    report = room.audit(destructive=False)
    assert (report.verdict, report.findings) == ("pass", ())
