"""Hooks, plugins and helpers, which are blind spots of any agent that has no host shell."""

import shlex

import pytest

from rooms import findings

PROJECT = ".claude/settings.json"
CLOSED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
CODEX = 'approval_policy = "never"\nsandbox_mode = "read-only"\n'


def hooks(*commands):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": c} for c in commands]}]}}


def spots(room, **options):
    return [(spot.path, *spot.cause.details) for spot in room.audit(**options).blind_spots]


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("afplay /System/Library/Sounds/Ping.aiff &", False),
        ('echo \'{"systemMessage": "Ask; then $act"}\' >&2 && exit 2', False),
        ("osascript -e 'display notification \"Done\"' 2>/dev/null || true", False),
        ("npx prettier --write .", True),
        ("echo done; make", True),
        ("echo done | sh", True),
        ("echo done\nmake", True),
        ('echo "$GH_TOKEN"', True),
        ("echo `make`", True),
        ("echo done >> log", True),
        ("echoes", True),
        ("cat notes.md", True),
    ],
)
def test_only_a_fixed_message_or_sound_is_no_blind_spot(room, command, counts):
    room.write(PROJECT, {"sandbox": CLOSED, **hooks(command)})
    assert spots(room) == [(PROJECT, "hooks")] * counts


@pytest.mark.parametrize(
    ("command", "counts"),
    [("~/status.sh", False), ("sh tools/status.sh", True), ("$CLAUDE_PROJECT_DIR/x.sh", True)],
)
def test_a_helper_counts_if_it_is_a_file_of_the_project(room, command, counts):
    room.write("~/status.sh")
    room.write("tools/status.sh")
    room.write(PROJECT, {"sandbox": CLOSED, "statusLine": {"type": "command", "command": command}})
    server = {"url": "https://crm.example.com/mcp", "headersHelper": command}
    room.write(".mcp.json", {"mcpServers": {"crm": server}})
    assert spots(room) == [(PROJECT, "statusLine"), (".mcp.json", "mcpServers.crm")] * counts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_subagent_s_own_server_counts(room, newline):
    room.write(PROJECT, {"sandbox": CLOSED})
    own = "---\nname: a\nmcpServers:\n  - db:\n      command: node\n---\n"
    room.write(".claude/agents/own.md", own.replace("\n", newline))
    room.write(".claude/agents/named.md", "---\nmcpServers:\n  - db\n---\ncommand: none\n")
    assert spots(room) == [(".claude/agents/own.md", "mcpServers")]


def test_codex_has_them_too(room):
    room.write("done.py")
    settings = 'notify = ["python3", "done.py"]\nplugins."a@b".enabled = true\n'
    room.write("~/.codex/config.toml", CODEX + settings)
    room.write("~/.codex/hooks.json", hooks("make lint"))
    room.write("~/.codex/agents/db.toml", 'mcp_servers.db.command = "node"')
    found = [name for _, name in spots(room, agents=["codex"])]
    assert found == ["mcp_servers", "notify", "plugins", "hooks"]


NO_SHELL = {
    "gemini": ("~/.gemini/settings.json", {"tools": {"exclude": ["run_shell_command"]}}, []),
    "cursor": (".cursor/cli.json", {"permissions": {"deny": ["Shell(*)"]}}, []),
    "opencode": ("opencode.json", {"permission": {"bash": "deny"}}, []),
    "copilot": (".github/copilot/settings.json", {}, ["copilot", "--deny-tool", "shell"]),
}


@pytest.mark.parametrize(
    ("runtime", "path", "content", "spot"),
    [
        ("gemini", ".gemini/settings.json", hooks("make"), (".gemini/settings.json", "hooks")),
        ("gemini", "~/.gemini/extensions/a/run.js", "x", ("~/.gemini/extensions", "extensions")),
        ("cursor", ".cursor/hooks.json", hooks("make"), (".cursor/hooks.json", "hooks")),
        ("opencode", ".opencode/tools/run.ts", "x", (".opencode/tools", "tools")),
        ("opencode", "opencode.jsonc", {"plugin": ["a"]}, ("opencode.jsonc", "plugin")),
        ("copilot", ".github/hooks/a.json", {}, (".github/hooks", "hooks")),
    ],
)
def test_every_runtime_s_hook_is_a_blind_spot_and_no_host_shell(room, runtime, path, content, spot):
    room.write(path, content)
    assert spots(room, agents=[runtime]) == []  # it has a host shell anyway
    file, settings, command = NO_SHELL[runtime]
    room.write(file, settings)
    options = {"agents": [runtime], "command": command}
    assert spots(room, **options) == [spot]
    report = room.audit(**options)
    assert (report.verdict, "host-shell" in report.agents[0].powers) == ("incomplete", False)
    room.policy(f"[agent.{runtime}]\nsandboxed = true\n")
    assert spots(room, **options) == []


def test_a_plugin_beside_an_accepted_one_shows_as_a_change(room):
    room.write("opencode.json", {"permission": "deny"})
    room.write(".opencode/plugins/a.js", "x")
    (spot,) = room.audit().blind_spots
    room.run("accept", spot.id, "--reason", "runs no project code")
    base = room.commit()
    assert room.audit(base=base).verdict == "pass"
    room.write(".opencode/plugins/b.js", "x")
    (widened,) = findings(room.audit(base=base), "widened-grant")
    assert "`plugins` of .opencode/plugins" in widened.summary


def test_the_first_plan_names_each_command_and_a_later_hook_shows(room):
    room.write(PROJECT, hooks("make lint"))
    room.write(".mcp.json", {"mcpServers": {"crm": {"command": "node", "args": ["a.js"]}}})
    for name in "abc":
        room.write(f"~/{name}.env", f"GH_TOKEN={room.mint.github()}\n")
    room.policy('[[deny]]\nservice = "github"\n')
    room.commit()
    _, trust, accept = (step for step in room.audit().plan if not step.isolates)
    room.run("fix", "--yes")
    assert room.run(*shlex.split(*trust.commands)[1:]).returncode == 0
    words = shlex.split(*accept.commands)[1:]
    assert "placeholder" in room.run(*words).stderr, "only the user can give the reason"
    assert room.run(*words[:-1], "the Makefile is read-only").returncode == 0
    base = room.commit()
    assert room.audit().verdict == "pass"
    settings = room.tree / PROJECT
    settings.write_text(settings.read_text().replace("make lint", "make deploy"))
    (widened,) = findings(room.audit(base=base), "widened-grant")
    assert "a program outside its sandbox, in `hooks`" in widened.summary
