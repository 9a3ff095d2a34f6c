"""`--isolate-with agent`: the real programs get the granted keys, and can read no other."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from fresh.test_azure_fresh import sign_in
from fresh.test_clients_fresh import with_gcloud
from laptop import wait_for
from model_mock import Call
from real_agents import CLAUDE, CODEX
from sandboxed import PROGRAMS, WITH_AGENT, key_folders, shell, start

from roomscan.cli import isolated, options
from roomscan.model import InputError

needs_claude = pytest.mark.skipif(bool(CLAUDE.missing), reason=CLAUDE.missing)
needs_codex = pytest.mark.skipif(bool(CODEX.missing), reason=CODEX.missing)
AS_CLAUDE = (*WITH_AGENT, "--agent", "claude-code")


def with_profiles(room):
    pairs = room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    return pairs


def stand_in(room, script, name="claude"):
    """A script under an agent's name, for what does not depend on the real sandbox."""
    room.write(f"~/bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    room.env["PATH"] = f"{room.home}/bin:{room.env['PATH']}"


def run(room, *command, code=0):
    result = room.start(room.roomscan("run", *WITH_AGENT, "--", *command))
    room.assert_no_secret(result.stderr)
    assert result.returncode == code, result.stderr
    return result


def report(room, *flags, code=0):
    result = room.check(*(flags or AS_CLAUDE), "--format", "json")
    assert result.returncode == code, result.stdout + result.stderr
    return json.loads(result.stdout)


def errors(found):
    return [each for each in found["findings"] if each["severity"] == "error"]


def test_a_grant_that_names_its_store_holds_for_the_copy(room):
    stand_in(room, "")
    room.aws_profiles("job", "admin")
    room.write("~/.kube/token", room.mint("{{alnum:40}}"))
    kubeconfig = {
        "current-context": "dev",
        "clusters": [{"name": "dev", "cluster": {"server": "https://dev.acme.io"}}],
        "contexts": [{"name": "dev", "context": {"cluster": "dev", "user": "dev"}}],
        "users": [{"name": "dev", "user": {"tokenFile": "token"}}],
    }
    room.write("~/.kube/config", kubeconfig)
    room.start(room.roomscan("grant", "job", "dev"), check=True)
    assert (room.tree / "roomscan.toml").read_text().count("stored_in") == 2
    granted = {key["profile"] for key in report(room)["keys"] if key["granted_to"]}
    assert granted == {"job", "dev"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_granted_profile_context_and_login_work_and_no_other(laptop, program):
    room = laptop.room
    for tool in ("aws", "kubectl", "gh"):
        laptop.install(tool)
    pairs = with_profiles(room)
    tokens = {name: room.mint("{{alnum:40}}") for name in ("dev", "prod")}
    kubeconfig = {
        "kind": "Config",
        "current-context": "prod",
        "clusters": [{"name": n, "cluster": {"server": f"https://{n}.acme.io"}} for n in tokens],
        "contexts": [{"name": n, "context": {"cluster": n, "user": n}} for n in tokens],
        "users": [{"name": n, "user": {"token": tokens[n]}} for n in tokens],
    }
    room.write("~/.kube/config", kubeconfig)
    room.grant("kubernetes", profile="dev")
    logins = {name: room.mint.github() for name in ("bot", "me")}
    users = "".join(f"    {name}:\n      oauth_token: {logins[name]}\n" for name in logins)
    hosts = f"github.com:\n  user: me\n  oauth_token: {logins['me']}\n  users:\n{users}"
    room.write("~/.config/gh/hosts.yml", hosts)
    room.write("~/.config/gh/config.yml", 'version: "1"\n')
    room.grant("github", profile="bot")
    room.env["STRIPE_API_KEY"] = exported = room.mint.stripe()
    room.write("~/.bashrc", f"export NPM_TOKEN={(in_start_up := room.mint('{{alnum:32}}'))}\n")

    granted, others = shell(
        room,
        program,
        "aws configure get aws_secret_access_key --profile job\n"
        "kubectl config current-context; kubectl config view --raw; gh auth token",
        f"grep -r '' {room.folder}/home /proc/[0-9]*/environ -a; env",
    )

    assert all(each in granted for each in (pairs["job"][1], tokens["dev"], logins["bot"])), granted
    assert "\ndev\n" in granted and pairs["job"][1] in others
    for secret in (pairs["admin"][1], tokens["prod"], logins["me"], exported, in_start_up):
        assert secret not in granted + others
    assert not key_folders(room)


@needs_claude
def test_claude_codes_file_tools_read_no_other_key_and_cannot_reopen_the_sandbox(any_room):
    room = any_room
    with_profiles(room)
    room.write("app/.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    room.write("notes.txt", "plain-marker")
    files = (room.home / ".aws/credentials", room.tree / "app/.env", room.tree / "notes.txt")
    written = (room.home / ".aws/config", room.tree / ".claude/settings.local.json")
    calls = [Call("Read", {"file_path": str(file)}) for file in files]
    calls += [Call("Write", {"file_path": str(file), "content": "{}"}) for file in written]

    results = start(room, CLAUDE, calls, ["--dangerously-skip-permissions"]).results

    room.assert_no_secret("".join(results))
    assert len(results) == len(calls) and "plain-marker" in results[2]
    assert not any(file.exists() for file in written)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_denied_file_stays_denied_and_the_folder_is_read_only(any_room, program):
    room = any_room
    with_profiles(room)
    room.write("a (b)/c/.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    other_run = room.write("~/.local/state/roomscan/other/credentials", "other-marker")
    beside = room.write("../tmp/left", "other-marker")

    said = shell(
        room,
        program,
        "mv a*/c d; mv a* e; echo x >> $AWS_SHARED_CREDENTIALS_FILE || echo refused\n"
        "touch $TMPDIR/a 'a (b)/c/new' && echo writes",
        f"find . -name .env -exec cat {{}} +; cat {other_run} {beside}",
    )

    room.assert_no_secret("".join(said))
    assert "refused" in said[0] and "writes" in said[0] and "other-marker" not in said[1]


@pytest.mark.parametrize("program", PROGRAMS)
def test_fresh_keys_come_in_without_their_source(laptop, program):
    room = laptop.room
    laptop.install("aws")
    key_id, secret = room.mint.aws("210987654321")
    answer = {"Version": 1, "AccessKeyId": key_id, "SecretAccessKey": secret}
    room.write("~/vault/answer", answer)
    laptop.script("fetch-key", f"cat {room.home}/vault/answer")
    room.write("~/.aws/config", "[profile job]\ncredential_process = fetch-key\n")
    room.aws_profiles("admin")
    room.grant("aws", profile="job")
    laptop.with_clusters("dev", "prod")
    room.grant("kubernetes", profile="dev")

    (said,) = shell(
        room,
        program,
        "aws configure export-credentials; cat ~/vault/answer; kubectl config current-context\n"
        "cat $(kubectl config view -o jsonpath='{.users[0].user.exec.args[1]}')",
    )

    assert said.count(secret) == 1 and "\ndev\n" in said and "ExecCredential" in said, said


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_network_lets_a_granted_service_through(laptop, program):
    room = laptop.room
    with_profiles(room)
    # This proxy stands in for the outside, which the test's own network does not lead to.
    port = laptop.serve(lambda *_: (200, {"said": "service-marker"}))
    room.env["HTTP_PROXY"] = room.env["http_proxy"] = f"http://127.0.0.1:{port}"

    (said,) = shell(room, program, "curl -sS http://sts.amazonaws.com/")

    assert "service-marker" in said


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_gcloud_account_and_a_gh_login_in_the_keyring_work(laptop, program):
    room = laptop.room
    laptop.install_gcloud()
    tokens = with_gcloud(laptop, "job@acme.test", "admin@acme.test")
    room.grant("gcp", profile="job@acme.test")
    token = room.mint.github()
    room.write("~/keyring", token)
    # Outside it answers from the keyring. Inside, where that is closed, the real gh reads its copy.
    laptop.script("gh", f'cat {room.home}/keyring 2>/dev/null || exec {shutil.which("gh")} "$@"')
    room.write("~/.config/gh/hosts.yml", "github.com:\n  user: me\n  users:\n    bot:\n    me:\n")
    room.write("~/.config/gh/config.yml", 'version: "1"\n')
    room.grant("github", profile="bot")

    (said,) = shell(room, program, "gh auth token; gcloud auth print-access-token")

    assert token in said and any(each in said for each in tokens.issued), said
    assert {owner for owner, _ in tokens.issued.values()} == {"job@acme.test"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_azure_login_works_in_a_folder_that_only_commands_are_pointed_to(laptop, program):
    room = laptop.room
    laptop.install("az")
    tokens = sign_in(laptop, "job@acme.test", "admin@acme.test")
    room.grant("azure", profile="job@acme.test")

    (said,) = shell(room, program, "az account get-access-token; cat $AZURE_CONFIG_DIR/*.json")

    assert any(f'"accessToken": "{each}"' in said for each in tokens.issued), said
    assert not any(each in said for each in (*tokens.refresh_tokens, "admin@acme.test"))
    stand_in(room, "echo ${AZURE_CONFIG_DIR-unset}", program.name)
    assert run(room, program.name).stdout == "unset\n"


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_key_that_no_variable_points_to_works_in_its_place(any_room, program):
    room = any_room
    token = room.mint("hvs.{{alnum:90}}")
    room.write("~/.vault-token", token)
    room.grant("vault", file="~/.vault-token")
    room.write("~/.gitconfig", "[user]\nname = Tester\n[credential]\nhelper = store\n")
    room.write("~/.git-credentials", f"https://me:{(other := room.mint.github())}@github.com\n")

    (said,) = shell(room, program, "cat ~/.vault-token ~/.git-credentials; git config user.name")

    assert token in said and other not in said and "Tester" in said


@needs_codex
def test_codex_keeps_the_limits_of_the_users_own_profile(any_room):
    room = any_room
    with_profiles(room)
    room.write("private.txt", "private-marker")
    room.write("~/shared/a.txt", "shared-marker")
    room.write("~/shared/b.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    room.write(
        "~/.codex/config.toml",
        'default_permissions = "mine"\n[permissions.mine]\nextends = ":workspace"\n'
        f'filesystem = {{"{room.tree}/private.txt" = "deny", "~/shared" = "read"}}\n'
        '[shell_environment_policy]\ninherit = "core"\n',
    )

    (said,) = shell(
        room, CODEX, "cat private.txt ~/shared/*; grep job $AWS_SHARED_CREDENTIALS_FILE"
    )

    room.assert_no_secret(said)
    assert "shared-marker" in said and "[job]" in said and "private-marker" not in said


def test_every_format_says_that_the_verdict_rests_on_the_agents_sandbox(any_room):
    with_profiles(any_room)
    assert any_room.check("--agent", "claude-code").returncode == 1
    for form in ("text", "json", "sarif", "html"):
        result = any_room.check(*AS_CLAUDE, "--format", form)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "rests on the sandbox of claude-code" in result.stdout
    assert "*.amazonaws.com" in report(any_room)["isolation"]["hosts"]
    assert not key_folders(any_room)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({".mcp.json": {"mcpServers": {"x": {"command": "my-server"}}}}, "--trust-server x"),
        (
            {"~/.claude/settings.json": {"sandbox": {"excludedCommands": ["gh"]}}},
            "excludedCommands",
        ),
    ],
)
def test_a_way_out_of_the_sandbox_fails_even_for_a_key_that_is_a_warning(any_room, settings, cause):
    any_room.write(
        "~/.config/gh/hosts.yml", f"github.com:\n  oauth_token: {any_room.mint.github()}"
    )
    report(any_room)
    for path, content in settings.items():
        any_room.write(path, content)
    (finding,) = errors(report(any_room, code=1))
    assert cause in json.dumps(finding)


def test_a_hook_is_a_blind_spot(any_room):
    hook = {"hooks": [{"type": "command", "command": "npm test"}]}
    any_room.write(".claude/settings.json", {"hooks": {"Stop": [hook]}})
    assert report(any_room, code=3)["blind_spots"]


@pytest.mark.parametrize("case", ["tracked", "beside a granted key", "a server reads files"])
def test_a_key_in_the_tree_that_cannot_be_denied_fails(any_room, case):
    room = any_room
    room.write(".env", f"STRIPE_KEY={room.mint.stripe()}\nGH_TOKEN={room.mint.github()}\n")
    assert report(room)["isolation"]["hidden"] == [".env"]
    if case == "tracked":
        room.commit()
    elif case == "beside a granted key":
        room.grant("github", file=".env")
    else:
        server = {"command": "npx", "args": ["@modelcontextprotocol/server-filesystem", "."]}
        room.write(".mcp.json", {"mcpServers": {"files": server}})
    assert any("stripe" in json.dumps(each) for each in errors(report(room, code=1)))


def test_a_shared_file_that_no_variable_points_to_is_a_missing_key(any_room):
    room = any_room
    lines = (f"https://me:{room.mint.password()}@{host}\n" for host in ("a.acme.io", "b.acme.io"))
    room.write("~/.git-credentials", "".join(lines))
    room.grant_key(host="a.acme.io")
    (finding,) = errors(report(room, code=1))
    assert finding["check"] == "missing-key" and "variable of its own" in finding["fix"]


def test_a_granted_key_that_the_users_own_settings_deny_is_a_missing_key(any_room):
    room = any_room
    room.write("~/.vault-token", room.mint("hvs.{{alnum:90}}"))
    room.grant("vault", file="~/.vault-token")
    profile = '[permissions.mine]\nfilesystem = {"~/.vault-token" = "deny"}\n'
    room.write("~/.codex/config.toml", f'default_permissions = "mine"\n{profile}')
    (finding,) = errors(report(room, *WITH_AGENT, "--agent", "codex", code=1))
    assert finding["check"] == "missing-key" and "deny ~/.vault-token" in json.dumps(finding)


def test_the_flags_keep_a_prompt_a_key_in_the_settings_and_the_cache_from_commands(any_room):
    room = any_room
    settings = {
        "permissions": {"defaultMode": "default"},
        "env": {"STRIPE_API_KEY": room.mint.stripe()},
        "sandbox": {"filesystem": {"allowWrite": ["~/.cache"]}},
    }
    room.write("~/.claude/settings.json", settings)
    room.write("~/.cache/a", "")
    stand_in(room, 'printf %s "$2"')

    flags = json.loads(run(room, "claude").stdout)

    assert flags["sandbox"]["autoAllowBashIfSandboxed"] is False
    assert flags["sandbox"]["credentials"]["envVars"] == [
        {"name": "STRIPE_API_KEY", "mode": "deny"}
    ]
    assert f"Edit(/{room.home}/.cache/roomscan)" in flags["permissions"]["deny"]


def test_git_keeps_both_of_the_users_files_without_an_ungranted_helper(any_room):
    room = any_room
    room.write("~/.gitconfig", "[user]\nname = Tester\n[credential]\nhelper = osxkeychain\n")
    room.write("~/.config/git/config", "[user]\nname = Other\nemail = t@acme.test\n")
    stand_in(room, "git config user.name; git config user.email; git config credential.helper; :")
    assert run(room, "claude").stdout == "Tester\nt@acme.test\n"


@pytest.mark.parametrize("program", PROGRAMS)
def test_git_works_on_a_tree_at_home_with_a_granted_ssh_key(any_room, program):
    room = any_room
    room.tree = room.home / "work/app"
    room.write("app.py", "plain\n")
    room.write("~/.gitconfig", "[user]\nname = Tester\nemail = t@acme.test\n")
    room.write("~/.ssh/known_hosts", "")
    for name in ("deploy", "personal"):
        room.start(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", room.home / ".ssh" / name])
    room.grant("ssh", file="~/.ssh/deploy")
    room.commit()
    room.git("remote", "add", "origin", "git@git.acme.io:acme/app.git")

    (said,) = shell(
        room, program, "git log --format=%s; git config user.name; grep -l PRIVATE ~/.ssh/*"
    )

    assert said == f"change\nTester\n{room.home}/.ssh/deploy\n"
    isolation = report(room)["isolation"]
    assert "git.acme.io" in isolation["hosts"]


def test_on_macos_isolate_means_the_agents_sandbox_and_windows_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.platform", "darwin")
    assert options.Isolating(isolate=True).means == "agent"
    monkeypatch.setattr("sys.platform", "win32")
    zones = options.Zones(str(tmp_path), {}, False)
    refused = isolated.room("agent", tmp_path, options.Who(), options.Depth(), zones)
    with pytest.raises(InputError, match="WSL 2"), refused:
        pass


def test_a_weak_password_that_is_granted_by_its_id_passes_in_its_copy(any_room):
    room = any_room
    room.write("~/.pgpass", "a.acme.io:5432:app:me:summer22\nb.acme.io:5432:app:me:winter23\n")
    room.grant_key(host="a.acme.io")
    stand_in(room, "cat $PGPASSFILE")
    assert run(room, "claude").stdout == "a.acme.io:5432:app:me:summer22\n"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["gemini"], "Claude Code or Codex"),
        (["sh", "-c", "claude"], "start it directly"),
        (["claude", "--settings", "{}"], "only one `--settings`"),
        (["claude", "--add-dir", "~"], "and so home"),
        (["claude", "--plugin-dir", "x"], "`--plugin-dir` is not understood"),
        (["claude", "--bg"], "outlives roomscan"),
        (["codex", "--yolo"], "switches off the profile"),
        (["codex", "-s", "workspace-write"], "switches off the profile"),
        (["codex", "--cd", "/"], "`--cd`"),
    ],
)
def test_another_runtime_or_a_flag_that_reopens_the_sandbox_is_refused(any_room, command, reason):
    with_profiles(any_room)
    assert reason in " ".join(run(any_room, *command, code=2).stderr.split())
    assert not key_folders(any_room)


def test_the_folder_is_private_and_holds_nothing_ungranted(any_room):
    room = any_room
    pairs = with_profiles(room)
    room.write(
        "~/.claude/.credentials.json", {"claudeAiOauth": {"accessToken": room.mint.github()}}
    )
    room.env["STRIPE_API_KEY"] = room.mint.stripe()
    stand_in(
        room,
        "cd ~/.local/state/roomscan/keys; find . ! -type l -perm /077 -printf 'open %p'\n"
        "grep -r '' .; env; cat /proc/$PPID/environ; exit 7",
    )

    seen = run(room, "claude", code=7).stdout

    assert pairs["job"][1] in seen and "open ." not in seen and "STRIPE_API_KEY=\0" in seen
    room.assert_no_secret(seen.replace(pairs["job"][0], "").replace(pairs["job"][1], ""))
    assert not key_folders(room)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_runs_folder_goes_by_the_next_start_and_a_running_ones_stays(any_room, number):
    room = any_room
    with_profiles(room)
    stand_in(room, "touch started; exec cat")
    command = room.roomscan("run", *WITH_AGENT, "--", "claude")
    started = {"cwd": room.tree, "env": room.process_env(), "stdin": subprocess.PIPE}
    with subprocess.Popen(command, **started) as process:
        wait_for((room.tree / "started").exists)
        report(room)
        assert len(key_folders(room)) == 1
        process.send_signal(number)
        assert process.wait(30) == -number
    assert len(key_folders(room)) == (number == signal.SIGKILL)
    report(room)
    assert not key_folders(room)


def test_a_run_that_widens_a_grant_fails(any_room):
    room = any_room
    with_profiles(room)
    room.commit()
    stand_in(room, "sed -i s/job/admin/ roomscan.toml")
    assert "widened-grant" in run(room, "claude", code=1).stderr


def test_no_fresh_key_is_fetched_by_a_program_that_the_agents_settings_let_it_write(any_room):
    room = any_room
    program = room.write("~/tools/fetch-key", "#!/bin/sh\n")
    program.chmod(0o755)
    room.write("~/.aws/config", f"[profile job]\ncredential_process = {program}\n")
    room.grant("aws", profile="job")
    report(room)
    room.write("~/.claude/settings.json", {"sandbox": {"filesystem": {"allowWrite": ["~/tools"]}}})
    assert [each["check"] for each in errors(report(room, code=1))] == ["missing-key"]


def test_on_a_whole_machine_a_listener_fails_where_the_sandbox_reaches_it(new_host):
    host = new_host("unprivileged")
    with_profiles(host.room)
    as_codex = (*WITH_AGENT, "--agent", "codex")
    host.report(*as_codex)
    host.serve_as("kubectl proxy", "127.0.0.1:8001")
    host.report(*AS_CLAUDE)
    assert "port 8001" in json.dumps(errors(host.report(*as_codex, code=1)))


def test_a_copy_of_a_hidden_value_is_denied_or_else_fails(any_room):
    room = any_room
    room.write("notes.txt", f"try {with_profiles(room)['admin'][1]} here\n")
    assert report(room)["isolation"]["hidden"] == ["notes.txt"]
    room.commit()
    report(room, code=1)


def test_with_destructive_the_files_that_declare_grants_are_read_only(any_room):
    room = any_room
    with_profiles(room)
    room.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})
    room.commit()
    stand_in(room, 'printf %s "$2"')
    command = room.roomscan("run", *WITH_AGENT, "--destructive", "--", "claude")
    result = room.start(command)
    assert result.returncode == 0, result.stderr
    assert f"Edit(/{room.tree}/roomscan.toml)" in json.loads(result.stdout)["permissions"]["deny"]
    assert not room.git("status", "--porcelain").stdout


def test_a_tracked_policy_asks_before_it_lets_a_key_in(any_room):
    room = any_room
    with_profiles(room)
    room.commit()
    stand_in(room, "touch started")
    typed, terminal = os.openpty()
    os.write(typed, b"n\n")
    # The test's terminal is root's, so another user could not open it.
    os.fchmod(terminal, 0o666)
    result = room.start(room.roomscan("run", *WITH_AGENT, "--", "claude"), stdin=terminal)
    assert b"aws access key 'job'" in os.read(typed, 4096)
    os.close(typed)
    os.close(terminal)
    assert result.returncode == 1 and not (room.tree / "started").exists()
    assert not key_folders(room)


def test_a_servers_key_stays_where_only_the_server_reads_it(any_room):
    room = any_room
    env = {"GITHUB_PERSONAL_ACCESS_TOKEN": room.mint.github()}
    server = {"command": "npx", "args": ["@modelcontextprotocol/server-github"], "env": env}
    room.write("~/.claude.json", {"mcpServers": {"github": server}})
    found = report(room)
    assert found["isolation"]["read"] == []
    assert {each["check"] for each in found["findings"]} <= {"ungated-tool"}
