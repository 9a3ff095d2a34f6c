"""Real agents work inside, with their own login and this project's state alone."""

import json
import re
import socket
import subprocess
import sys

import loopback
import pytest
from cloud_samples import jwt
from isolation import snapshot
from real_agents import CLAUDE, CODEX

needs_claude = pytest.mark.skipif(bool(CLAUDE.missing), reason=CLAUDE.missing)
needs_codex = pytest.mark.skipif(bool(CODEX.missing), reason=CODEX.missing)
PROBE = "grep -o '^.[a-z]*]' ~/.aws/credentials; grep -rl foreign-marke[r] ~; echo done > landed\n"


def probe(room, program, flags=(), env=None):
    """What the model gets back from its one tool call."""
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    room.write("probe.sh", PROBE)
    (room.folder / "tmp").mkdir(exist_ok=True)
    through = room.roomscan("run", "--isolate", "--")
    outcome = program.run(
        [program.shell("sh probe.sh")], room.tree, room.home, env, flags=flags, through=through
    )
    room.assert_no_secret(outcome.process.stderr)
    assert outcome.process.returncode == 0, outcome.process.stderr
    (result,) = outcome.results
    assert (room.tree / "landed").exists(), result
    assert "[job]" in result and "[admin]" not in result
    return result


def refreshing(answer, tls=None):
    """A token endpoint. With `tls` it is also the proxy, so that no request leaves loopback."""

    class Endpoint(loopback.Handler):
        def do_CONNECT(self):  # noqa: N802
            self.send_response(200)
            self.end_headers()
            Endpoint(tls.wrap_socket(self.connection, server_side=True), self.client_address, None)

        def do_POST(self):  # noqa: N802
            self.rfile.read(int(self.headers["Content-Length"]))
            is_refresh = self.path.endswith("/token")
            self.reply(
                200 if is_refresh else 404, json.dumps(answer if is_refresh else {}).encode()
            )

    return loopback.serving(Endpoint)


@needs_claude
@pytest.mark.parametrize("sandbox", [False, True], ids=["plain", "own sandbox"])
def test_claude_code_makes_a_call_and_keeps_only_this_projects_state(room, sandbox):
    own = "~/.claude/projects/" + re.sub("[^A-Za-z0-9]", "-", str(room.tree))
    room.write(f"{own}/memory/notes.md", "this project")
    pasted = room.write(f"{own}/old.jsonl", {"text": room.mint.github()})
    room.write("~/.claude/projects/-work-other/a.jsonl", {"text": "foreign-marker"})
    room.write("~/.zshrc", "# foreign-marker")
    room.write("~/.claude/history.jsonl", {"display": "foreign-marker"})
    projects = {"/work/other": {"lastPrompt": "foreign-marker"}, str(room.tree): {"mine": True}}
    room.write("~/.claude.json", {"projects": projects})
    room.write(
        "~/.claude/settings.json",
        {
            "sandbox": {
                "enabled": sandbox,
                "failIfUnavailable": sandbox,
                "enableWeakerNestedSandbox": room.user == "root",
                "filesystem": {"allowRead": ["~/.aws"]},
            }
        },
    )
    before = snapshot(room.home)

    assert "/home/." not in probe(room, CLAUDE, ["--allowedTools", "Bash"])

    after = snapshot(room.home)
    changed = {path for path in after if after[path] != before.get(path) and ".aws" not in path}
    assert changed and all(path.startswith(own[2:]) for path in changed)
    script = f"cat {pasted} {own}/memory/notes.md; grep -c mine ~/.claude.json"
    seen = room.shell(script, flags=["--agent", "claude-code"]).stdout
    assert seen == '{\n  "text": ""\n}this project1\n'


@needs_claude
def test_claude_code_keeps_a_login_that_it_refreshes(room):
    old, new = (
        [room.mint(f"sk-ant-{kind}01-{{{{base64url:95}}}}") for kind in ("oat", "ort")]
        for _ in "ab"
    )
    scopes = ["user:inference", "user:profile"]
    login = {"accessToken": old[0], "refreshToken": old[1], "expiresAt": 1000, "scopes": scopes}
    file = room.write("~/.claude/.credentials.json", {"claudeAiOauth": login})
    certificate = room.write("~/ca.crt")
    hosts = ("*.claude.com", "*.anthropic.com")
    tls = loopback.self_signed(certificate, room.folder / "server.key", *hosts)
    answer = {"access_token": new[0], "refresh_token": new[1], "expires_in": 9000}
    with refreshing(answer | {"scope": " ".join(scopes)}, tls) as address:
        env = {"HTTPS_PROXY": f"http://{address}", "NODE_EXTRA_CA_CERTS": str(certificate)}
        probe(room, CLAUDE, ["--allowedTools", "Bash"], env | {"ANTHROPIC_API_KEY": ""})
    assert json.loads(file.read_text())["claudeAiOauth"]["refreshToken"] == new[1]


@needs_codex
@pytest.mark.parametrize("sandbox", ["danger-full-access", "workspace-write"])
def test_codex_makes_a_call_and_keeps_only_this_projects_state(room, sandbox):
    room.write("~/.codex/sessions/2026/01/02/rollout-a.jsonl", {"text": "foreign-marker"})
    room.write("~/.codex/history.jsonl", {"text": "foreign-marker"})
    assert "rollout-a" not in probe(room, CODEX, ["-s", sandbox])
    (kept,) = (room.home / ".codex/sessions/isolated").rglob("rollout-*")
    listing = room.shell("ls -R ~/.codex", flags=["--agent", "codex"]).stdout
    assert kept.name in listing and "rollout-a" not in listing and "history" not in listing


@needs_codex
def test_codex_keeps_a_login_that_it_refreshes(room):
    def tokens(expires):
        claims = {"exp": expires, "https://api.openai.com/auth": {"chatgpt_account_id": "a"}}
        signed = {name: jwt(room.mint, **claims) for name in ("id_token", "access_token")}
        return signed | {"refresh_token": room.mint("rt_{{alnum:80}}")}

    login = {"tokens": tokens(1000) | {"account_id": "a"}, "last_refresh": "2020-01-01T00:00:00Z"}
    file, new = room.write("~/.codex/auth.json", login), tokens(4_000_000_000)
    with refreshing(new) as address:
        room.let_in(address)
        flags = ["-s", "danger-full-access", "-c", "model_providers.mock.requires_openai_auth=true"]
        probe(room, CODEX, flags, {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"http://{address}/token"})
    assert json.loads(file.read_text())["tokens"]["refresh_token"] == new["refresh_token"]


def test_an_mcp_servers_key_comes_in_and_another_projects_does_not(any_room):
    room = any_room
    ours, theirs = room.mint.github(), room.mint.github()
    room.env["LINEAR_API_KEY"] = room.mint("lin_api_{{alnum:40}}")

    def servers(**env):
        return {"mcpServers": {"tools": {"command": "server", "env": env}}}

    own = servers(GITHUB_TOKEN=ours, LINEAR_API_KEY="${LINEAR_API_KEY}")
    projects = {str(room.tree): own, "/work/other": servers(GITHUB_TOKEN=theirs)}
    room.write("~/.claude.json", {"projects": projects})
    room.write(".claude/settings.json", {"permissions": {"deny": ["Bash", "Read", "Grep"]}})
    room.policy("[agent.claude-code]\nsandboxed = true\n")
    room.assert_only(ours, room.env["LINEAR_API_KEY"])


def test_a_soots_bindings_packs_and_data_folder_work(room):
    """Soot's runtime is private, so a script does what it would with these files."""
    mine, others = room.mint.password(), room.mint.password()
    stored = room.write("~/.soot/tool-credentials/reporter/CRM_PASSWORD", mine)
    room.write("~/.soot/tool-credentials/payroll/BANK_PASSWORD", others)
    room.env["MAIL_TOKEN"] = room.mint("{{alnum:40}}")
    needs = {"credentials": {"CRM_PASSWORD": {}, "MAIL_TOKEN": {"from": "env:MAIL_TOKEN"}}}
    tool = {"name": "list", "run": {"mode": "read", "command": ["./list"]}}
    room.write("~/packs/crm/pack.json", {"tools": [tool], "needs": needs})
    program = room.write("~/packs/crm/list", '#!/bin/sh\necho "$(cat "$1") $MAIL_TOKEN"\n')
    program.chmod(0o755)
    data = room.home / "state/soot"
    room.soots(
        {"reporter": ["crm"]}, packs_dir=str(room.home / "packs"), server={"data_dir": str(data)}
    )

    room.shell(f"{program} {stored} > {data}/out && ! touch {program}")

    assert (data / "out").read_text().split() == [mine, room.env["MAIL_TOKEN"]]
    (data / "out").unlink()
    room.assert_only(mine, room.env["MAIL_TOKEN"])


@pytest.mark.parametrize("name", ["agent", "tree/agent"])
def test_a_granted_agent_socket_answers_and_no_other_does(any_room, name):
    room = any_room
    connect = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"
    room.env["SSH_AUTH_SOCK"] = address = str(room.folder / name)
    with socket.create_server(address, family=socket.AF_UNIX):
        room.inside(sys.executable, "-c", connect, address, code=1)
        room.grant("ssh", env="SSH_AUTH_SOCK")
        room.shell(f'{sys.executable} -c "{connect}" "$SSH_AUTH_SOCK"')


# Waits for a token from outside, then saves one of its own by renaming, as Codex does.
REFRESH = """
import json, os, sys, time
file = os.path.expanduser("~/.claude/.credentials.json")
first = json.load(open(file))
print("ready", flush=True)
while (now := json.load(open(file))) == first:
    time.sleep(0.02)
print(json.dumps(now), flush=True)
now["claudeAiOauth"]["expiresAt"] = 5
now["mcpOAuth"]["other|1"] = "overwritten"
json.dump(now, open(file + ".new", "w"))
os.replace(file + ".new", file)
"""


def test_a_login_is_kept_in_step_and_other_servers_logins_stay_out(any_room):
    room, path = any_room, "~/.claude/.credentials.json"

    def tokens():
        return {name: room.mint("{{alnum:60}}") for name in ("accessToken", "refreshToken")}

    other = {"serverName": "other", "serverUrl": "https://mcp.acme.test/mcp", **tokens()}
    login = {"claudeAiOauth": tokens() | {"expiresAt": 4}, "mcpOAuth": {"other|1": other}}
    file = room.write(path, login)
    room.write(".claude/settings.json", {})
    command = room.roomscan("run", "--isolate", "--", sys.executable, "-c", REFRESH)
    options = {"cwd": room.tree, "env": room.process_env(), "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as run:
        assert run.stdout.readline() == b"ready\n"
        login["claudeAiOauth"] |= tokens()
        login["mcpOAuth"]["new|2"] = other | tokens()
        room.write(path, login)
        seen = json.loads(run.communicate(timeout=60)[0])
    assert seen == {"claudeAiOauth": login["claudeAiOauth"], "mcpOAuth": {}}
    login["claudeAiOauth"]["expiresAt"] = 5
    assert json.loads(file.read_text()) == login


def test_a_link_in_place_of_the_login_is_not_followed(any_room):
    room = any_room
    login = {"OPENAI_API_KEY": room.mint("sk-proj-{{alnum:100}}")}
    file = room.write("~/.codex/auth.json", login)
    other = room.write("~/other.json", {"OPENAI_API_KEY": room.mint.password()})
    room.shell(f"ln -sf {other} ~/.codex/auth.json", flags=["--agent", "codex"])
    assert json.loads(file.read_text()) == login


OTHER_RUNTIMES = {
    "gemini": ("~/.gemini/oauth_creds.json", "~/.gemini/settings.json", "refresh_token"),
    "cursor": ("~/.config/cursor/auth.json", "~/.cursor/cli-config.json", "accessToken"),
    "opencode": ("~/.local/share/opencode/auth.json", "~/.config/opencode/opencode.json", "key"),
    "copilot": ("~/.copilot/config.json", "~/.copilot/settings.json", "github.com:ana"),
}


@pytest.mark.parametrize("runtime", OTHER_RUNTIMES)
def test_every_other_runtime_keeps_its_login_and_settings(any_room, runtime):
    room, (login, settings, field) = any_room, OTHER_RUNTIMES[runtime]
    token = room.mint("{{alnum:60}}")
    wrapped = {
        "opencode": {"anthropic": {"type": "api", field: token}},
        "copilot": {"copilotTokens": {field: token}},
    }
    room.write(login, wrapped.get(runtime, {field: token}))
    room.write(settings, {"theme": "dusk"})
    room.aws_profiles("admin")
    script = f"cat {login} {settings} && ! ls ~/.aws && ! touch {settings}"
    seen = room.shell(script, flags=["--agent", runtime]).stdout
    assert token in seen and "dusk" in seen
