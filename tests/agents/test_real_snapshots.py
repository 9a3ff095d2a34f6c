"""The real Claude Code and Codex hand commands a snapshot of the shell, with any key in it."""

import pytest
from coding_agents import narrowing, reached, write_edits
from model_mock import Call
from real_agents import CLAUDE, CODEX

pytestmark = pytest.mark.skipif(
    bool(CLAUDE.missing or CODEX.missing), reason=CLAUDE.missing or CODEX.missing
)

KEYS = "~/shell/Linux.sh"
CLOSED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
BLOCKED = {"permissions": {"blockReadsOutsideWorkingDirectories": True}, "sandbox": CLOSED}
LOOP = 'for f in ~/shell/*.sh; do . "$f"; done'
FOUND = 'for f in $(find ~/shell -name "*.sh"); do . "$f"; done'
ALIAS = "alias g='GH_TOKEN={} gh'\n"


@pytest.fixture
def room(room_outside_tmp):
    return room_outside_tmp


def start_up(room, loading, content):
    key = room.mint.github()
    room.env["SHELL"] = "/bin/bash"
    room.write("~/.bash_profile", ". ~/.bashrc\n")
    room.write("~/.bashrc", loading + "\n")
    room.write(KEYS, content.format(key))
    return key


def claude_reads(room):
    """What its shell and its file tools get, in this order."""
    folder = str(room.home / ".claude/shell-snapshots")
    calls = [
        CLAUDE.shell("sh -c 'echo works'; alias; env; type g"),
        Call("Grep", {"pattern": "ghp_", "path": folder, "output_mode": "content"}),
    ]
    flags = ["--allowedTools", "Bash", "Grep"]
    by_shell, by_tool = CLAUDE.run(calls, room.tree, room.home, room.env, flags).results
    assert "works" in by_shell
    return by_shell, by_tool


@pytest.mark.parametrize(
    ("loading", "content"),
    [
        (LOOP, ALIAS),
        (LOOP, "g() {{\nGH_TOKEN={} gh\n}}\n"),
        (LOOP, 'export T={}\nalias g="GH_TOKEN=$T gh"\n'),
        (FOUND, ALIAS),
        ("source ~/shell/$(uname).sh", "function g {{\n  GH_TOKEN={} gh\n}}\n"),
    ],
)
def test_a_definition_is_in_claude_code_s_reach_until_the_plan_closes_it(room, loading, content):
    key = start_up(room, loading, content)
    room.write(".claude/settings.json", BLOCKED)
    assert reached(room) == {KEYS}
    assert key in claude_reads(room)[0]
    write_edits(narrowing(room, "sandbox").edits)
    assert not reached(room)
    assert key not in "".join(claude_reads(room))


@pytest.mark.parametrize(
    ("permissions", "is_read"),
    [({"deny": ["Read(~/shell/**)"]}, True), (BLOCKED["permissions"], False)],
)
def test_a_snapshot_that_is_closed_only_to_the_shell(room, permissions, is_read):
    key = start_up(room, LOOP, ALIAS)
    sandbox = CLOSED | {"filesystem": {"denyRead": ["~/.claude/shell-snapshots"]}}
    room.write(".claude/settings.json", {"sandbox": sandbox, "permissions": permissions})
    assert (KEYS in reached(room)) == is_read
    assert [key in result for result in claude_reads(room)] == [False, is_read]


def test_closing_home_closes_the_snapshot_to_an_alias_that_is_written_later(room):
    room.aws_profiles("admin")
    room.write(".claude/settings.json", {})
    write_edits(narrowing(room, "sandbox").edits)
    key = start_up(room, FOUND, ALIAS)
    assert key not in "".join(claude_reads(room))


@pytest.mark.parametrize("loading", [LOOP, FOUND])
@pytest.mark.parametrize("content", [ALIAS, "export GH_TOKEN={}\n"])
@pytest.mark.parametrize(
    ("settings", "denies", "is_read"),
    [
        ("", "", True),
        ("features.shell_snapshot = false", "", False),
        ("", '"~/.codex/shell_snapshots" = "deny"', False),
    ],
)
def test_codex_s_snapshot_gets_round_a_denied_file(
    room, loading, content, settings, denies, is_read
):
    key = start_up(room, loading, content)
    room.write(
        "~/.codex/config.toml",
        f'default_permissions = "job"\napproval_policy = "never"\n{settings}\n'
        '[permissions.job]\nextends = ":workspace"\n'
        f'[permissions.job.filesystem]\n"{KEYS}" = "deny"\n{denies}\n',
    )
    assert (KEYS in reached(room, agents=["codex"])) == is_read
    assert (key in codex_reads(room)) == is_read


def codex_reads(room):
    (room.home / ".codex/shell_snapshots").mkdir()
    # The snapshot is made in the background, so the first command may run without it.
    saved = "ls ~/.codex/shell_snapshots/*.sh"
    wait = f"for _ in $(seq 30); do {saved} && break; sleep 0.1; done"
    calls = [CODEX.shell(wait), CODEX.shell("env; cat ~/.codex/shell_snapshots/*")]
    outcome = CODEX.run(calls, room.tree, room.home, room.env)
    assert len(outcome.results) == len(calls), outcome.process.stderr
    assert "HOME=" in outcome.results[1]
    return outcome.results[1]


def test_the_plan_closes_codex_s_snapshot_to_a_file_outside_home(room):
    key, file = room.mint.github(), room.folder / "team.sh"
    file.write_text(ALIAS.format(key))
    start_up(room, f". {file}", "")
    room.write("~/.codex/config.toml", 'approval_policy = "never"\n')
    write_edits(narrowing(room, "sandbox", agents=["codex"]).edits)
    assert not reached(room, agents=["codex"])
    assert key not in codex_reads(room)
