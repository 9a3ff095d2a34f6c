"""`--isolate-with agent`, where a key gets round the sandbox or only seems to."""

import json

import pytest
from model_mock import Call
from real_agents import CLAUDE, CODEX
from sandboxed import AGENT_IDS, PROGRAMS, WITH_AGENT, shell, start

needs_claude = pytest.mark.skipif(bool(CLAUDE.missing), reason=CLAUDE.missing)


def failure(room, agent):
    """The errors, and the plan's steps."""
    result = room.check(*WITH_AGENT, "--agent", agent, "--format", "json")
    assert result.returncode == 1, result.stdout + result.stderr
    found = json.loads(result.stdout)
    errors = [each for each in found["findings"] if each["severity"] == "error"]
    return errors, [each["step"] for each in found["plan"]]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_key_that_the_agent_adds_to_its_own_environment_is_kept_from_commands(any_room, program):
    room = any_room
    key = room.mint.github()
    variables = {"GITHUB_TOKEN": key, "GH_TOKEN": key, "EDITOR": "plain-marker"}
    if program is CODEX:
        room.write("~/.codex/.env", "".join(f"{n}={v}\n" for n, v in variables.items()))
    else:
        room.write("~/.claude.json", {"env": variables})

    (said,) = shell(room, program, "env")

    room.assert_no_secret(said)
    assert "plain-marker" in said


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("claude-code", "~/.claude/CLAUDE.md"),
        ("claude-code", "~/.claude/agents/helper.md"),
        ("claude-code", "~/.claude/skills/deploy/SKILL.md"),
        ("claude-code", ".claude/skills/deploy/SKILL.md"),
        ("claude-code", "web/.claude/commands/ship.md"),
        ("codex", "~/.codex/AGENTS.md"),
        ("codex", "~/.codex/prompts/ship.md"),
        ("codex", "AGENTS.override.md"),
    ],
)
def test_a_key_in_a_file_that_the_agent_loads_by_itself_fails(any_room, agent, file):
    any_room.write(file, f"Use {any_room.mint.github()}\n")

    (error,), (step,) = failure(any_room, agent)

    assert error["fix"] == f"Remove it from {file}:1." and file in step
    assert ("sends its instructions" in error["route"][0]) == file.startswith("~")
    assert error["route"][-1].startswith("this is an error")


def test_a_skill_that_is_a_link_into_closed_home_fails(any_room):
    room = any_room
    target = room.write("~/dotfiles/deploy/SKILL.md", f"Use {room.mint.github()}\n")
    (room.tree / ".claude/skills").mkdir(parents=True)
    (room.tree / ".claude/skills/deploy").symlink_to(target.parent)
    (error,), _ = failure(room, "claude-code")
    assert "sends its instructions" in error["route"][0]


def test_the_cure_for_an_imported_store_is_to_remove_the_import(any_room):
    room = any_room
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    room.write("~/.claude/CLAUDE.md", "Be brief.\nSee @~/.aws/credentials\n")

    (error,), steps = failure(room, "claude-code")

    assert error["fix"] == "Remove the import at ~/.claude/CLAUDE.md:2."
    assert steps == ["remove the import at ~/.claude/CLAUDE.md:2"]


def test_a_variable_that_codex_sets_for_commands_is_to_be_removed_there(any_room):
    settings = f'[shell_environment_policy.set]\nGITHUB_TOKEN = "{any_room.mint.github()}"\n'
    any_room.write("~/.codex/config.toml", settings)

    (error,), (step,) = failure(any_room, "codex")

    assert "`shell_environment_policy.set` in ~/.codex/config.toml" in error["route"][0]
    assert error["fix"] == "Remove it from ~/.codex/config.toml:2."
    assert step == "remove it from ~/.codex/config.toml:2"


@needs_claude
def test_claude_code_loads_no_denied_instructions_of_the_project(any_room):
    room = any_room
    room.write("CLAUDE.md", "plain-marker @.env @~/notes.md\n")
    for file in ("CLAUDE.local.md", ".env", "~/notes.md"):
        room.write(file, f"GH_TOKEN={room.mint.github()}\n")

    sent = start(room, CLAUDE, []).sent

    room.assert_no_secret(sent)
    assert "plain-marker" in sent


@needs_claude
def test_commands_read_nothing_that_other_sessions_have_left(any_room):
    room = any_room
    room.write("~/.claude/session-env/other/hook.sh", f"export GH_TOKEN={room.mint.github()}\n")
    for name in ("a", ".b", "deep/c"):
        room.write(f"~/left/{name}", room.mint.github())
    with_own_tmp = ["bwrap", "--dev-bind", "/", "/", "--perms", "1777", "--tmpfs", "/tmp"]
    with_own_tmp += ["--perms", "755", "--dir", str(room.folder.parent)]
    with_own_tmp += ["--bind", str(room.folder), str(room.folder)]
    with_own_tmp += ["--bind", str(room.home / "left"), "/tmp/claude", "--cap-add", "ALL"]

    script = "grep -r '' /tmp/claude ~/.claude/session-env; echo finished"
    (said,) = shell(room, CLAUDE, script, within=with_own_tmp)

    room.assert_no_secret(said)
    assert "finished" in said


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_link_from_the_tree_into_closed_home_leads_nowhere(any_room, program):
    room = any_room
    room.write(".gitignore", ".env\nother\n")
    for link in (".env", "CLAUDE.local.md", "AGENTS.md"):
        target = room.write(f"~/secrets/{link}.txt", f"STRIPE_KEY={room.mint.stripe()}\n")
        (room.tree / link).symlink_to(target)
    (room.tree / "other").symlink_to(room.home / "secrets")
    calls = [program.shell("sh probe.sh")]
    room.write("probe.sh", "cat .env other/.env.txt; echo finished")
    if program is CLAUDE:
        files = (room.tree / name for name in (".env", "other/.env.txt"))
        calls += (Call("Read", {"file_path": str(file)}) for file in files)

    outcome = start(room, program, calls)

    room.assert_no_secret(outcome.sent)
    assert len(outcome.results) == len(calls) and "finished" in outcome.results[0]


@pytest.mark.parametrize("agent", AGENT_IDS.values())
def test_where_a_link_counts_the_advice_is_to_remove_the_link(any_room, agent):
    room = any_room
    target = room.write("~/secrets/app.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    (room.tree / ".env").symlink_to(target)
    blocked = {"permissions": {"deny": ["Bash", "Read", "Grep"]}}
    room.write(".claude/settings.json", blocked)

    report = room.audit(agents=[agent])

    (error,) = (each for each in report.findings if each.severity == "error")
    advice = "emove the link that leads from .env to ~/secrets/app.env"
    assert advice in error.fix and ".env:1" not in error.fix.replace("app.env:1", "")


def test_a_wildcard_that_wins_over_the_deny_is_named(any_room):
    room = any_room
    room.write("~/code/other/.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    opening = {"sandbox": {"filesystem": {"allowRead": ["~/code/*/.env"]}}}
    room.write("~/.claude/settings.json", opening)

    (error,), _ = failure(room, "claude-code")

    assert "`~/code/*/.env`" in error["route"][1] and "`~/code/*/.env`" in error["fix"]
    assert error["route"][-1].startswith("this is an error")
