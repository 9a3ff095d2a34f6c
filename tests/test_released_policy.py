"""A policy that a released build wrote goes on applying, waiver by waiver and grant by grant."""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile

import cloud_samples
import full_home
import pytest

from roomscan import rulebook, services
from roomscan.model import Check

from checkout import ROOT
from rooms import GIT_FOLDER

RELEASES = {"0.1.1": "88cee83", "0.2.0": "d0c581c"}
LOCKED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}


@pytest.fixture(scope="module", params=RELEASES)
def released_source(request, tmp_path_factory):
    commit = RELEASES[request.param]
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "-c", "safe.directory=*", "archive", commit, "src", "rules"]
    archive = subprocess.run(command, cwd=ROOT, env={"PATH": GIT_FOLDER}, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as members:
        members.extractall(folder, filter="data")
    return folder / "src"


@pytest.fixture
def room(room_outside_tmp):
    """0.2.0 would take a sandbox's `/tmp/.git` for the repository, and read all of /tmp."""
    return room_outside_tmp


@pytest.fixture
def released(room, released_source):
    def run(*arguments):
        # Not by PYTHONPATH, which would be one more variable in the room.
        start = (
            f"import sys; sys.path.insert(0, {str(released_source)!r}); import roomscan.__main__"
        )
        command = [sys.executable, "-c", start, *arguments, "--home", room.home]
        result = subprocess.run(command, cwd=room.tree, env=room.process_env(), capture_output=True)
        assert result.returncode in (0, 1, 3), result.stderr
        return json.loads(result.stdout) if "json" in arguments else None

    return run


def written_by(version):
    return pytest.mark.parametrize("released_source", [version], indirect=True)


def accept_all(room, released, command, *options):
    """What the released build reported, once it has accepted all of that."""
    report = released(command, *options, "--format", "json")
    ids = [each["id"] for each in (*report["findings"], *report["blind_spots"])]
    released("accept", *ids, "--reason", "known", *options)
    if command == "hook":
        room.git("add", "roomscan.toml")
    now = json.loads(room.run(command, *options, "--format", "json").stdout)
    states = {waiver["id"]: waiver["state"] for waiver in now["waivers"]}
    lost = [
        each
        for each in (*report["findings"], *report["blind_spots"])
        if states.get(each["id"]) != "used"
    ]
    assert lost == []
    return report, now


def test_waivers_for_every_kind_of_finding(room, released):
    run = {"program": "send", "mode": "write", "secret_env": {"KEY": "{{cred:MAIL_KEY}}"}}
    room.write("packs/mail/pack.json", {"tools": [{"name": "send", "run": run}]})
    binding = {"MAIL_KEY": {"env": "MAIL_VALUE", "operations": ["mail_send"]}}
    room.soots(
        {"one": ["toolbox", "mail"], "two": ["mail"]}, credentials={"one": binding, "two": binding}
    )
    room.write(".claude/settings.json", {"permissions": {"deny": ["Bash(gh *)"]}})
    room.write(".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    grant = '[[grant]]\nservice = "aws"\nprofile = "{}"\n'
    room.policy(grant.format("readonly"))
    room.commit()
    room.policy(grant.format("readonly") + grant.format("gone"))
    room.env["MAIL_VALUE"] = room.mint.password()
    cloud_samples.write(room.home, cloud_samples.aws_sso(room.mint, ["Admin", "Billing"]))
    room.aws_profiles("readonly", "admin", "default")
    room.write("notes.txt", room.mint.stripe())
    room.write("app/.env", f"DB_PASSWORD={room.mint.password()}\nGH_TOKEN={room.mint.github()}\n")
    room.write("app/main.py", f'api_key = "{room.mint("{{alnum:32}}")}"\n')
    room.git("add", "notes.txt")

    audited, _ = accept_all(room, released, "check", "--base", "HEAD")
    committed, _ = accept_all(room, released, "hook")
    assert {each["check"] for each in (*audited["findings"], *committed["findings"])} == {*Check}


def test_waivers_for_every_key_of_a_full_home(room, released):
    full_home.lay_out(room.home, room.mint)
    room.policy('[[deny]]\nservice = "github"\n')
    before, now = accept_all(room, released, "check")
    assert len(before["findings"]) > 100
    assert {key["id"] for key in before["keys"]}.isdisjoint(
        key for finding in now["findings"] for key in finding["keys"]
    )


def test_waivers_for_keys_that_now_belong_to_a_server_or_meet_a_new_runtime(room, released):
    server = {"command": "github-mcp-server", "env": {"GITHUB_TOKEN": room.mint.github()}}
    room.write(".mcp.json", {"mcpServers": {"github": server}})
    room.write(".claude/settings.json", {})
    room.write(".gemini/settings.json", {})
    room.write("notes.txt", room.mint.stripe())
    _, now = accept_all(room, released, "check")
    assert [each for each in now["findings"] if each["key"]] == []


def test_key_grants(room, released):
    full_home.lay_out(room.home, room.mint)
    room.write(".env", f"STRIPE_KEY={room.mint.stripe()}\nPGPASSWORD={room.mint.password()}\n")
    keys = released("keys", "--format", "json")["keys"]
    keys = [key for key in keys if key["service"] in services.known()]
    room.policy(
        "".join('[[grant]]\nservice = "{service}"\nkey = "{id}"\n'.format(**k) for k in keys)
    )
    report = room.audit(plan=False)
    assert len(report.granted) == len(keys) > 100
    assert {Check.MISSING_KEY}.isdisjoint(finding.check for finding in report.findings)
    assert not any("pinned" in finding.summary for finding in report.findings)


@written_by("0.2.0")
def test_key_waivers_in_both_policy_files(room, released):
    full_home.lay_out(room.home, room.mint)
    room.git("init", "-q")
    room.write("data/.env", f"DB_PASSWORD={room.mint.password()}\nGH_TOKEN={room.mint.github()}\n")
    released("accept", "--under", "data", "--reason", "test data")
    released("accept", "--under", str(room.home), "--reason", "mine")
    before = released("check", "--format", "json")
    report = room.audit(plan=False)
    used = {(each["id"], each["path"]) for each in before["waivers"] if each["state"] == "used"}
    assert len(used) > 100
    assert used - {(each.id, each.path) for each in report.waivers if each.state == "used"} == set()
    files = {each.declared.path for each in report.waivers}
    assert files == {"roomscan.toml", "roomscan.local.toml"}


@written_by("0.2.0")
def test_a_local_grant_of_a_file_still_covers_all_of_its_keys(room, released):
    file = room.write("~/keys/gh.txt", room.mint.github() + "\n")
    released("grant", str(file))
    assert (room.tree / "roomscan.local.toml").exists()
    room.write("~/keys/gh.txt", f"{room.mint.github()}\n{room.mint.github()}\n")
    assert len(room.audit().granted) == 2


BETTER_KNOWN = {
    "settings.ini": "[bitbucket]\nusername = ann\napp_password = {{alnum:20}}\n",
    "client.yaml": "base_url: https://api.corp.test\ntoken: {{alnum:32}}\n",
    "tool.env": "TOOL_URL=https://tool.corp.test\nTOOL_TOKEN={{alnum:32}}\n",
    "metrics.py": 'DATADOG_API_KEY = "{{hex:32}}"\n',
    "vault.env": "VAULT_TOKEN=s.{{alnum:24}}\n",
    "search.env": "BRAVE_API_KEY=BSA{{alnum:28}}\n",
    "app.json": '{"production": {"host": "127.0.0.1", "user": "app", "password": "Summer2024"}}',
    "~/.aws/credentials": "",
}


@pytest.mark.parametrize("path", BETTER_KNOWN)
def test_waivers_for_keys_that_gain_a_service_a_host_a_shape_or_a_severity(room, released, path):
    if BETTER_KNOWN[path]:
        room.write(path, room.mint(BETTER_KNOWN[path]))
    else:
        room.aws_profiles("admin")
    _, now = accept_all(room, released, "check")
    assert now["findings"] == []


@written_by("0.1.1")
def test_a_waived_gh_login_becomes_a_second_key_beside_a_github_server(room, released):
    """0.1.1 did not take a server's key for a grant, so the login went round none."""
    server = {"command": "github-mcp-server", "env": {"GITHUB_TOKEN": room.mint.github()}}
    room.write(".mcp.json", {"mcpServers": {"github": server}})
    room.write(".claude/settings.json", {})
    login = f"github.com:\n  user: ann\n  oauth_token: {room.mint.github()}\n"
    room.write("~/.config/gh/hosts.yml", login)
    findings = released("check", "--format", "json")["findings"]
    [waived] = [each for each in findings if each["key"] and each["location"]["zone"] == "home"]
    released("accept", waived["id"], "--reason", "mine")
    report = room.audit()
    [second] = [each for each in report.findings if each.check == Check.SECOND_KEY]
    assert (second.key, second.declared.path) == (waived["key"], ".mcp.json")
    assert [each.state for each in report.waivers] == ["unused"]


def encrypted_zip():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", "text")
        archive.infolist()[0].flag_bits |= 1
    return packed.getvalue()


def nested(depth):
    return gzip.compress(nested(depth - 1)) if depth else b"text"


UNREADABLE = {
    "backup.7z": b"7z\xbc\xaf\x27\x1c" + bytes(40),
    "cut.gz": gzip.compress(bytes(range(256)) * 9)[:60],
    "locked.zip": encrypted_zip(),
    "deep.gz": nested(12),
    "torn.db": b"SQLite format 3\0" + b"\xff" * 600,
    "~/.kube/config": "\nusers: [}",
    "~/.pgpass": "# note\nhost:5432",
    "~/.netrc": "machine a.test\nstray word",
    "~/.gitconfig": "[user\n",
    "~/.git-credentials": "\nnot a url",
    "~/.aws/credentials": "name = value",
    "~/.docker/config.json": '{"auths": [1]}',
    "~/.terraformrc": "credentials {",
    "~/.m2/settings.xml": "<settings>\n<servers>",
    "~/.config/gh/hosts.yml": "a: 1\n---\nb: 2\n",
    "sources.d/more/source.json": {},
    ".claude/settings.json": {
        "sandbox": LOCKED | {"allowEverything": True},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},
    },
    ".codex/rules/a.rules": "prefix_rule(pattern = computed())\n",
}


def test_waivers_for_every_family_of_blind_spot(room, released):
    room.git("init", "-q")
    for path, content in UNREADABLE.items():
        room.write(path, content)
    room.write("deployment.json", {"soots": ["soots/gone.json"], "new_grants": {"a": 1}})
    os.mkfifo(room.tree / "pipe")
    (room.tree / "up").symlink_to(room.folder)
    (room.tree / "home").symlink_to(room.home)
    (room.tree / ".git/shallow").touch()
    options = ("--destructive", "--no-env")
    causes = {spot.cause.code for spot in room.audit(destructive=True, env=None).blind_spots}

    before, now = accept_all(room, released, "check", *options)
    assert len(before["blind_spots"]) >= len(UNREADABLE) + 6
    assert now["blind_spots"] == []
    families = ("agents", "audit", "content", "files", "git", "stores")
    assert [name for name in families if causes.isdisjoint(rulebook.table(f"causes/{name}"))] == []
