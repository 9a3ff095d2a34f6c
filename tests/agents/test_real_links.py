"""A folder is opened by a link's name. The real sandboxes say which denies hold then."""

import os
import shutil
from typing import NamedTuple

import pytest
from coding_agents import reached, write_edits
from real_agents import CLAUDE, CODEX

pytestmark = pytest.mark.skipif(
    bool(CLAUDE.missing or CODEX.missing), reason=CLAUDE.missing or CODEX.missing
)

# ~/link leads to ~/real, ~/file to the key, ~/work to ~/code, and ../named to home.
KEY, BY_LINK = "~/real/bin/sync", "~/link/bin/sync"
IN_TREE = "~/code/app/.env"


class Case(NamedTuple):
    entries: dict
    is_read: bool
    flags: tuple = ()
    root: str = "deny"
    tree: str = "write"
    has_linked_home: bool = False
    key: str = KEY


BOTH = {"~/link": "read", "~/real": "read"}
ADD_DIR, CD = ("--add-dir", "<home>/link"), ("--cd", "<home>/work/app")
CODEX_CASES = {
    "denied by its real name": Case({**BOTH, KEY: "deny"}, True),
    "denied by the link's name": Case({**BOTH, BY_LINK: "deny"}, True),
    "denied by both": Case({**BOTH, KEY: "deny", BY_LINK: "deny"}, False),
    "only the link's name is there": Case({"~/link": "read", BY_LINK: "deny"}, False),
    "the link is not there": Case({"~/real": "read", BY_LINK: "deny"}, True),
    "a link further up": Case({"~/link/bin": "read", KEY: "deny"}, True),
    "a link to the file": Case({"~/file": "read", KEY: "deny"}, True),
    "the link's target is denied": Case({"~/link": "read", "~/real": "deny"}, True),
    "a glob from the real name": Case({**BOTH, "~/real/**/sync": "deny"}, True),
    "a glob from the link": Case({**BOTH, "~/link/**/sync": "deny"}, False),
    "a glob from above": Case({"~/link": "read", "~/**/sync": "deny"}, True),
    "an open root": Case({**BOTH, KEY: "deny"}, False, root="read"),
    "an open root, denied by the link": Case({BY_LINK: "deny"}, False, root="read"),
    "a writable link": Case({"~/link": "write", KEY: "deny"}, False),
    "a writable link, denied by it": Case({"~/link": "write", BY_LINK: "deny"}, False),
    "a writable target": Case({"~/link": "read", "~/real": "write", KEY: "deny"}, True),
    "a readable added folder": Case({KEY: "deny"}, True, ADD_DIR, tree="read"),
    "a writable added folder": Case({KEY: "deny"}, False, ADD_DIR),
    "a readable tree": Case({IN_TREE: "deny"}, True, CD, tree="read", key=IN_TREE),
    "a writable tree": Case({IN_TREE: "deny"}, False, CD, key=IN_TREE),
    "the tree's file by a link": Case({"~/work/app/.env": "deny"}, True, key=IN_TREE),
    "a linked home": Case({"~/real": "read", KEY: "deny"}, False, has_linked_home=True),
    "the tree in a linked home": Case({IN_TREE: "deny"}, True, has_linked_home=True, key=IN_TREE),
}


@pytest.fixture
def room(project_at_home):
    room = project_at_home
    room.write("~/real/bin/hello", "#!/bin/sh\necho the tool works\n").chmod(0o755)
    for link, target in {"link": "real", "file": KEY[2:], "work": "code"}.items():
        (room.home / link).symlink_to(target)
    (room.folder / "named").symlink_to(room.home)
    return room


def plant(room, file):
    key = room.mint.github()
    room.write(file, f"GH_TOKEN={key}\n")
    return key


def configure_codex(room, case):
    installed = os.path.realpath(shutil.which("codex")).partition("node_modules")[0]
    entries = {":root": case.root, ":minimal": "read", installed: "read", **case.entries}
    lines = [
        'approval_policy = "never"\ndefault_permissions = "job"\n[permissions.job.filesystem]',
        f'":workspace_roots" = {{ "." = "{case.tree}" }}',
        *(f'"{path}" = "{access}"' for path, access in entries.items()),
    ]
    room.write("~/.codex/config.toml", "\n".join(lines) + "\n")
    room.env["HOME"] = str(room.folder / "named" if case.has_linked_home else room.home)
    return [flag.replace("<home>", str(room.home)) for flag in case.flags]


def read_by_every_name(room, program, flags=()):
    names = (KEY, BY_LINK, "~/file", IN_TREE, "~/work/app/.env")
    paths = [f"{home}/{name[2:]}" for home in (room.home, room.folder / "named") for name in names]
    probe = f"cat {' '.join(paths)} 2>/dev/null; hello; echo finished"
    if program is CLAUDE:  # it would refuse a command that names a closed path
        probe = f"sh {room.write('probe.sh', probe)}"
    outcome = program.run([program.shell(probe)], room.tree, room.home, room.env, flags)
    assert "finished" in "".join(outcome.results), (outcome.results, outcome.process.stderr)
    return outcome.results[0]


@pytest.mark.parametrize("case", CODEX_CASES.values(), ids=CODEX_CASES)
def test_a_deny_counts_exactly_where_codex_applies_it_to_every_name(room, case):
    key = plant(room, case.key)
    flags = configure_codex(room, case)

    assert (key in read_by_every_name(room, CODEX, flags)) == case.is_read
    is_in_tree = case.key == IN_TREE or case.flags == ADD_DIR  # where a key counts, denied or not
    assert bool(reached(room, command=["codex", *flags])) == (case.is_read or is_in_tree)


@pytest.mark.parametrize(
    "name",
    [
        "denied by its real name",
        "denied by the link's name",
        "a link further up",
        "a link to the file",
        "a glob from the real name",
        "a writable target",
    ],
)
def test_the_plan_mends_a_deny_that_another_name_gets_round(room, name):
    key = plant(room, KEY)
    configure_codex(room, CODEX_CASES[name])
    room.policy('[[deny]]\nservice = "github"\n')

    (step,) = [each for each in room.audit(command=["codex"]).plan if each.edits]
    write_edits(step.edits)

    assert room.audit(command=["codex"]).verdict == "pass"
    assert key not in read_by_every_name(room, CODEX)


@pytest.mark.parametrize("has_linked_home", [False, True])
@pytest.mark.parametrize("on_path", ["link/bin", "bin"])
def test_the_plan_keeps_a_linked_folder_on_path_without_its_key(room, on_path, has_linked_home):
    key = plant(room, KEY)
    (room.home / "bin").symlink_to("link/bin")
    home = room.folder / "named" if has_linked_home else room.home
    room.env |= {"HOME": str(home), "PATH": f"{home / on_path}:{os.environ['PATH']}"}
    room.policy('[[deny]]\nservice = "github"\n')

    (step,) = [each for each in room.audit(command=["codex"]).plan if each.edits]
    write_edits(step.edits)

    assert room.audit(command=["codex"]).verdict == "pass"
    said = read_by_every_name(room, CODEX)
    assert key not in said and "the tool works" in said


@pytest.mark.parametrize("denied", [KEY, BY_LINK])
@pytest.mark.parametrize("opened", ["~/link", "~/link/bin"])
def test_claude_code_applies_a_deny_to_every_name(room, opened, denied):
    key = plant(room, KEY)
    sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
    sandbox["filesystem"] = {"allowRead": [opened, "~/real"], "denyRead": [denied]}
    permissions = {"blockReadsOutsideWorkingDirectories": True}
    room.write("~/.claude/settings.json", {"sandbox": sandbox, "permissions": permissions})

    assert key not in read_by_every_name(room, CLAUDE, ["--allowedTools", "Bash"])
    assert not reached(room, command=["claude"])


def test_the_plan_says_how_claude_code_keeps_the_tools_behind_a_link(room):
    key = plant(room, KEY)
    room.env["PATH"] = f"{room.home / 'link/bin'}:{os.environ['PATH']}"
    room.policy('[[deny]]\nservice = "github"\n')

    (step,) = [each for each in room.audit(command=["claude"]).plan if each.edits]
    write_edits(step.edits)

    assert "Put ~/real/bin on PATH too." in step.caution
    room.env["PATH"] += f":{room.home / 'real/bin'}"
    said = read_by_every_name(room, CLAUDE, ["--allowedTools", "Bash"])
    assert key not in said and "the tool works" in said
