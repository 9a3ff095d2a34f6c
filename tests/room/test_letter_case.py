"""Where the file system ignores letter case, so does the audit; elsewhere it does not."""

import functools
import json

import pytest
import real_agents
from model_mock import Call

import roomscan
from roomscan.audit import inputs
from roomscan.system.letter_case import is_ignored_in, real_path
from roomscan.system.machine import Machine

from rooms import Room, findings, places

SANDBOX = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}


@pytest.fixture
def mac(volume, request):
    return Room(volume.top, seed=request.node.nodeid)


@pytest.fixture(params=["mac", "room"])
def any_room(request):
    """A room, and whether its file system ignores case."""
    return request.getfixturevalue(request.param), request.param == "mac"


def reaches_a_key(room, **settings):
    room.write(".claude/settings.json", settings)
    return any(finding.key for finding in room.audit().findings)


def test_a_path_is_spelt_as_on_disk(mac):
    file = mac.write("Config/Caf\u00e9.env")
    (mac.tree / "Link").symlink_to("CONFIG")
    assert real_path(mac.folder / "TREE/link/CAFE\u0301.ENV") == str(file)
    assert real_path(mac.tree / "config/Missing") == str(mac.tree / "Config/Missing")
    assert is_ignored_in(str(mac.home)) and is_ignored_in(str(mac.tree / "missing"))


def test_two_names_that_differ_in_case_stay_apart_elsewhere(room):
    files = [str(room.write(name)) for name in ("a.env", "A.ENV")]
    assert list(map(real_path, files)) == files
    assert not is_ignored_in(str(room.tree))


def test_the_spelling_of_the_tree_and_of_home_changes_nothing(mac):
    mac.tree = mac.home / "Code/App"
    mac.write(".env", f"TOKEN={mac.mint.github()}\n")
    mac.aws_profiles("admin")
    respelt = roomscan.audit(mac.home / "code/app", home=mac.folder / "HOME", env={}, now=0)
    assert respelt == mac.audit(now=0) and len(respelt.keys) == 2


def test_a_store_under_another_spelling_is_one_file_and_no_link(mac):
    mac.aws_profiles("admin", path="~/.AWS/Credentials")
    mac.env["AWS_SHARED_CREDENTIALS_FILE"] = str(mac.folder / "HOME/.aws/credentials")
    ((at,),) = [key.locations for key in mac.audit().keys]
    assert (at.path, at.target) == ("~/.AWS/Credentials", None)


def test_a_grant_names_its_file_in_any_case(mac):
    mac.aws_profiles("job")
    mac.policy('[[grant]]\nservice = "aws"\nfile = "~/.AWS/Credentials"\n')
    report = mac.audit()
    assert (report.verdict, len(report.granted), len(report.keys)) == ("pass", 1, 1)


@pytest.mark.parametrize(
    ("file", "pattern"), [("Fixtures/A.env", "fixtures/*.ENV"), ("~/Old/a.env", "~/old/")]
)
def test_exclude(any_room, file, pattern):
    room, ignores_case = any_room
    room.write(file, f"TOKEN={room.mint.github()}\n")
    room.policy(f'exclude = ["{pattern}"]\n')
    assert (room.audit().keys == ()) == ignores_case


def test_a_waiver_for_a_path(any_room):
    room, ignores_case = any_room
    room.write("Config/app.env", f"TOKEN={room.mint.github()}\n")
    (key,) = room.audit().keys
    room.policy(f'[[accept]]\nkey = "{key.id}"\npath = "config/App.env"\nreason = "known"\n')
    assert (room.audit().verdict == "pass") == ignores_case


def test_a_file_that_git_spells_differently_is_tracked(any_room):
    room, ignores_case = any_room
    room.write("Config/app.env", f"TOKEN={room.mint.github()}\n")
    room.commit()
    (room.tree / "Config").rename(room.tree / "config")
    (key,) = room.audit(history=False).keys
    assert key.locations[0].tracked_as == ("Config/app.env" if ignores_case else None)


def test_a_dropped_deny_shows_in_settings_that_git_spells_differently(mac):
    mac.write(".Claude/settings.json", {"permissions": {"deny": ["Bash(aws:*)"]}})
    base = mac.commit()
    (mac.tree / ".Claude").rename(mac.tree / ".claude")
    assert findings(mac.audit(base=base), "widened-grant") == []
    mac.write(".claude/settings.json", {"permissions": {"deny": []}})
    assert findings(mac.audit(base=base), "widened-grant")


def test_a_cache_in_the_tree_is_not_used_under_another_spelling(mac):
    mac.write("a.txt", "text")
    mac.settle()
    mac.audit(cache=mac.folder / "TREE/cache")
    assert not (mac.tree / "cache").exists()


def test_the_cache_follows_a_file_that_is_respelt(mac):
    mac.write("notes.txt", "text")
    mac.write("app.ENV", f"TOKEN={mac.mint.github()}\n")
    mac.settle()
    mac.audit(cache=mac.cache)
    (mac.tree / "app.ENV").rename(mac.tree / "App.env")
    assert places(mac.audit(cache=mac.cache)) == [("github", ["App.env:1"])]


@pytest.mark.parametrize("rule", ["~/.AWS/**", "~/.aws/CRED*", "~/.aws/Credentials"])
def test_claude_codes_file_tools_take_a_deny_in_any_case(any_room, rule):
    room, ignores_case = any_room
    room.aws_profiles("admin")
    denies = ["Bash", f"Read({rule})"]
    assert reaches_a_key(room, permissions={"deny": denies}) != ignores_case


@pytest.mark.parametrize(("denied", "is_hidden"), [("~/.aws", True), ("~/.AWS", False)])
def test_a_macs_sandbox_is_credited_only_with_a_deny_that_is_spelt_as_on_disk(
    mac, monkeypatch, denied, is_hidden
):
    monkeypatch.setattr(inputs, "Machine", functools.partial(Machine, platform="darwin"))
    mac.aws_profiles("admin")
    permissions = {"deny": [f"Read({denied}/**)"]}
    sandbox = SANDBOX | {"filesystem": {"denyRead": [denied]}}
    assert reaches_a_key(mac, permissions=permissions, sandbox=sandbox) != is_hidden


def test_a_sandbox_on_linux_is_not_credited_where_another_spelling_opens_the_file(any_room):
    room, ignores_case = any_room
    room.aws_profiles("admin")
    sandbox = SANDBOX | {"filesystem": {"denyRead": ["~/.aws"]}}
    permissions = {"deny": ["Read(~/.aws/**)"]}
    assert reaches_a_key(room, permissions=permissions, sandbox=sandbox) == ignores_case


@pytest.mark.skipif(bool(real_agents.CODEX.missing), reason=real_agents.CODEX.missing)
def test_the_real_codex_hides_one_spelling_alone(mac, no_outside):
    mac.write("~/notes/a.txt", "text of a")
    profile = '[permissions.job]\nextends = ":workspace"\nfilesystem = {"~/notes" = "deny"}\n'
    mac.write("~/.codex/config.toml", f'default_permissions = "job"\n{profile}')
    calls = [real_agents.CODEX.shell(f"cat ~/{name}/a.txt") for name in ("notes", "NOTES")]
    results = real_agents.CODEX.run(calls, mac.tree, mac.home).results
    assert ["text of a" in result for result in results] == [False, True], results


@pytest.mark.parametrize("allowed", ["~/.AWS", "~/.aws/CRED*"])
def test_an_allow_in_another_case_opens_the_file(any_room, allowed):
    room, ignores_case = any_room
    room.aws_profiles("admin")
    sandbox = SANDBOX | {"filesystem": {"denyRead": ["~/"], "allowRead": [allowed]}}
    permissions = {"blockReadsOutsideWorkingDirectories": False, "deny": ["Read", "Grep", "Glob"]}
    assert reaches_a_key(room, permissions=permissions, sandbox=sandbox) == ignores_case


@pytest.mark.skipif(bool(real_agents.CLAUDE.missing), reason=real_agents.CLAUDE.missing)
def test_the_real_claude_code_takes_a_deny_in_any_case(mac, no_outside):
    for name in ("one/a.txt", "two/a.txt", "open/a.txt"):
        mac.write(f"~/{name}", f"text of {name}")
    denies = ["Read(~/ONE/**)", "Read(~/two/A.*)", "Edit(~/OPEN/**)"]
    mac.write(".claude/settings.json", json.dumps({"permissions": {"deny": denies}}))
    names = ("one/a.txt", "One/A.txt", "two/a.txt", "TWO/a.txt", "open/a.txt")
    calls = [Call("Read", {"file_path": str(mac.home / name)}) for name in names]
    search = {"pattern": "text of", "glob": "*.txt", "output_mode": "content"}
    calls.append(Call("Grep", search | {"path": str(mac.home)}))
    calls.append(Call("Write", {"file_path": str(mac.home / "open/b.txt"), "content": "new"}))
    flags = ["--allowedTools", "Read,Grep,Write"]
    results = real_agents.CLAUDE.run(calls, mac.tree, mac.home, flags=flags).results
    assert ["text of" in result for result in results[:6]] == [False] * 4 + [True] * 2
    assert "text of one" not in results[5] and "text of two" not in results[5]
    assert "denied" in results[6] and not (mac.home / "open/b.txt").exists()
