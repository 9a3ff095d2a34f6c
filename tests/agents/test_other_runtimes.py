"""Gemini CLI, Cursor, OpenCode and Copilot CLI."""

import subprocess
import sys

import pytest
from coding_agents import BOTH, CREDENTIALS, agent_of, furnish, reached, unasked

from roomscan import InputError

from rooms import findings

GEMINI, CURSOR, OPENCODE = ".gemini/settings.json", ".cursor/cli.json", "opencode.json"
COPILOT = ".github/copilot/settings.json"
FILES = {"gemini": GEMINI, "cursor": CURSOR, "opencode": OPENCODE, "copilot": COPILOT}
SHELL = "run_shell_command"
NO_SHELL = {"tools": {"exclude": [SHELL]}}
GITHUB = {"url": "https://api.githubcopilot.com/mcp/"}


def denied(agent):
    return {deny.target.service for deny in agent.denies}


def trust(room):
    room.write("~/.gemini/trustedFolders.json", {str(room.folder): "TRUST_FOLDER"})


def gemini_rule(**fields):
    return "[[rule]]\n" + "".join(f"{name} = {value!r}\n" for name, value in fields.items())


@pytest.mark.parametrize(("name", "path"), FILES.items())
def test_its_settings_bring_it_in_and_its_sandbox_is_not_credited(room, name, path):
    furnish(room)
    room.write(path, {"sandbox": {"enabled": True}, "tools": {"sandbox": True}})
    room.policy('[[deny]]\nservice = "aws"\n')
    report = room.audit()
    (second,) = findings(report, "second-key")
    assert second.agents == (name,)
    assert "not credited" in second.route[0]
    assert "--isolate" in second.fix


@pytest.mark.parametrize(("name", "path"), FILES.items())
def test_from_a_subfolder_and_by_name(room, name, path):
    assert agent_of(room, agents=[name]).id == name
    room.write(path, {})
    room.commit()
    room.tree = room.write("svc/README.md").parent
    assert agent_of(room).id == name


def test_a_room_without_their_files_loads_no_importer(room):
    room.write(".cursor/rules/style.mdc")
    room.write(".github/workflows/test.yml", "jobs: {test: {steps: [{run: make test}]}}")
    script = "import roomscan, sys; roomscan.audit(home=None, env={}); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=room.tree, env=room.process_env(), text=True
    )
    assert "agents.other_runtimes " in loaded
    assert not any(part in loaded for part in ("other_runtimes.", "agents.mcp"))


@pytest.mark.parametrize("path", [GEMINI, OPENCODE, COPILOT, ".cursor/mcp.json"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        '\ufeff// note\r\n{"a": [1,],}',
        '{"tools": [], "permission": 1, "mcp": {"a": 1}, "mcpServers": {"b": []}}',
    ],
)
def test_comments_blank_files_and_odd_values(room, path, text):
    room.write(path, text)
    assert "host-shell" in agent_of(room).powers


def test_a_policy_from_before_these_importers_still_applies(room):
    room.write(".cursor/mcp.json", {})
    room.policy('[agent.cursor]\npowers = ["read"]\n')
    assert agent_of(room).powers == ("read",)
    room.policy("[agent.default]\nsandboxed = true\n")
    assert [agent.id for agent in room.audit().agents] == ["cursor", "default"]


def test_a_soot_and_a_runtime_cannot_share_an_id(room):
    room.soots({"codex": ["shell"]})
    assert agent_of(room, agents=["codex"]).runtime == "soot"
    room.write(".codex/config.toml", 'sandbox_mode = "read-only"\napproval_policy = "never"\n')
    result = room.run("check")
    assert result.returncode == 2
    assert all(path in result.stderr for path in ("soots/codex/soot.json", ".codex/config.toml"))


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        ({GEMINI: NO_SHELL}, [], BOTH),  # an untrusted folder's settings are not loaded
        ({GEMINI: NO_SHELL}, ["gemini", "--skip-trust"], BOTH),
        ({GEMINI: NO_SHELL}, ["env", "GEMINI_CLI_TRUST_WORKSPACE=true", "gemini"], set()),
        ({"~/" + GEMINI: NO_SHELL}, ["gemini", "--brand-new"], BOTH),
        ({"~/" + GEMINI: NO_SHELL}, ["gemini", "--yolo"], set()),
        ({"~/" + GEMINI: NO_SHELL}, ["gemini", "--include-directories", "~"], {CREDENTIALS}),
        ({"~/" + GEMINI: NO_SHELL, GEMINI: {"mcpServers": {"x": {"command": "x"}}}}, [], BOTH),
        ({"~/" + GEMINI: {"tools": {"core": ["read_file"]}}}, ["gemini"], set()),
        ({"~/" + GEMINI: {"tools": {"core": ["ShellTool(git)"]}}}, ["gemini"], BOTH),
        ({}, ["gemini", "-p", "hello"], set()),
        ({}, ["gemini", "-p", "hello", "--allowed-tools", f"{SHELL}(git)"], BOTH),
        ({}, ["npx", "@google/gemini-cli", "-p", "hello", "-y"], BOTH),
        ({CURSOR: {"permissions": {"deny": ["Shell(*)"]}}}, ["agent", "--force"], BOTH),
        ({CURSOR: {"permissions": {"deny": ["Shell(*)", "Read(**)"]}}}, [], BOTH),
        (
            {CURSOR: {"permissions": {"deny": ["Shell(*)"]}}, ".cursor/permissions.json": {}},
            [],
            BOTH,
        ),
        (
            {
                CURSOR: {"permissions": {"allow": []}},
                "~/.cursor/cli-config.json": {"permissions": {"deny": ["Shell(*)"]}},
            },
            [],
            BOTH,
        ),
        ({OPENCODE: {"permission": {"bash": "deny"}}}, [], BOTH),
        (
            {OPENCODE: {"permission": {"bash": "deny", "external_directory": "deny"}}},
            ["opencode", "run", "--auto", "hi"],
            set(),
        ),
        ({OPENCODE: {"permission": {"bash": "deny", "*": "ask"}}}, [], BOTH),
        ({OPENCODE: {"agent": {"build": {"permission": {"bash": "deny"}}}}}, [], BOTH),
        ({OPENCODE: {"permission": "deny"}}, ["opencode", "../other"], BOTH),
        ({}, ["copilot", "--yolo", "--deny-tool", "shell"], BOTH),
        ({}, ["copilot", "--deny-tool", "shell(gh:*)"], BOTH),
        (
            {},
            [
                "copilot",
                "--deny-tool=shell",
                "--additional-mcp-config",
                '{"mcpServers": {"x": {"command": "x"}}}',
            ],
            BOTH,
        ),
    ],
)
def test_reach(room, files, command, expected):
    furnish(room)
    for path, content in files.items():
        room.write(path, content)
    assert agent_of(room, command=command).runtime in FILES
    assert reached(room, command=command) == expected


AT_HOME = [
    ".claude/settings.json",
    ".codex/config.toml",
    ".opencode/opencode.json",
    ".cursor/mcp.json",
    GEMINI,
    COPILOT,
]


@pytest.mark.parametrize("path", AT_HOME)
def test_a_home_that_is_a_repository_declares_no_runtime(room, path):
    room.git("init", "-q", cwd=room.home)
    room.write(f"~/{path}", "" if path.endswith(".toml") else {})
    room.tree = room.write("~/notes/plan.md").parent
    assert agent_of(room).id == "default"
    room.write(path, "" if path.endswith(".toml") else {})
    assert agent_of(room).id != "default"


def test_a_home_that_is_a_repository_does_not_undo_a_project_s_limits(room):
    room.git("init", "-q", cwd=room.home)
    room.write(f"~/{GEMINI}", {})
    room.tree = room.write("~/notes/plan.md").parent
    trust(room)
    room.write(GEMINI, NO_SHELL)
    assert "host-shell" not in agent_of(room).powers


def test_a_program_called_agent_is_not_cursor_without_a_sign(room):
    assert agent_of(room, command=["./agent", "--fast"]).id == "default"


@pytest.mark.parametrize(
    ("rules", "path", "has_shell"),
    [
        ([{"decision": "deny", "priority": 100}], "~/.gemini/policies/a.toml", False),
        ([{"decision": "deny", "priority": 100}], ".gemini/policies/a.toml", True),
        (
            [{"decision": "deny", "priority": 100, "modes": ["plan"]}],
            "~/.gemini/policies/a.toml",
            True,
        ),
        (
            [{"decision": "deny", "priority": 100}, {"decision": "deny"}],
            "~/.gemini/policies/a.toml",
            True,
        ),
        (
            [
                {"decision": "allow", "priority": 200, "commandPrefix": "ls"},
                {"decision": "deny", "priority": 100},
            ],
            "~/.gemini/policies/a.toml",
            True,
        ),
        (
            [{"decision": "deny", "priority": 300}, {"decision": "allow", "priority": 200}],
            "~/.gemini/policies/a.toml",
            False,
        ),
    ],
)
def test_gemini_policies_go_by_priority(room, rules, path, has_shell):
    trust(room)
    room.write(path, "".join(gemini_rule(toolName=SHELL, **rule) for rule in rules))
    assert ("host-shell" in agent_of(room, agents=["gemini"]).powers) is has_shell


def test_a_trusted_folders_settings_bind_only_that_folder(room):
    trust(room)
    room.write(GEMINI, NO_SHELL)
    room.commit()
    assert "host-shell" not in agent_of(room).powers
    room.tree = room.write("svc/README.md").parent
    assert "host-shell" in agent_of(room).powers


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({GEMINI: {"tools": {"exclude": [f"{SHELL}(gh pr merge)"]}}}, []),
        ({GEMINI: {"mcpServers": {"code": {**GITHUB, "excludeTools": ["merge"]}}}}, []),
        ({GEMINI: {"mcpServers": {"code": GITHUB}, "tools": {"exclude": ["mcp_code_merge"]}}}, []),
        (
            {
                GEMINI: {},
                "~/.gemini/policies/a.toml": gemini_rule(
                    mcpName="github", toolName="merge", decision="deny", priority=1
                ),
            },
            [],
        ),
        ({CURSOR: {"permissions": {"deny": ["Shell(gh:pr merge*)"]}}}, []),
        (
            {
                CURSOR: {"permissions": {"deny": ["Mcp(*:merge)"]}},
                ".cursor/mcp.json": {"mcpServers": {"code": GITHUB}},
            },
            [],
        ),
        ({OPENCODE: {"permission": {"bash": {"gh pr merge *": "deny"}}}}, []),
        ({OPENCODE: {"mcp": {"code": GITHUB}, "tools": {"code_merge*": False}}}, []),
        ({COPILOT: {"deniedUrls": ["https://*.github.com"]}}, []),
        ({}, ["copilot", "--deny-tool", "write,shell(gh pr:*)"]),
        ({}, ["copilot", "--deny-tool", "github-mcp-server(merge)"]),
    ],
)
def test_a_denied_command_host_or_tool_is_a_deny_on_its_service(room, files, command):
    for path, content in files.items():
        room.write(path, content)
    assert denied(agent_of(room, command=command)) == {"github"}


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        ({GEMINI: {"general": {"defaultApprovalMode": "yolo"}}}, [], set()),
        ({}, ["gemini", "--approval-mode", "auto_edit"], {"write_file", "replace"}),
        ({GEMINI: {"mcpServers": {"code": {**GITHUB, "trust": True}}}}, [], {"mcp:code"}),
        ({GEMINI: {"tools": {"allowed": [f"{SHELL}(git push)"]}}}, [], {f"{SHELL}(git push)"}),
        (
            {
                CURSOR: {"permissions": {"allow": ["Mcp(code:get_issue)", "Mcp(code:merge)"]}},
                ".cursor/mcp.json": {"mcpServers": {"code": GITHUB}},
            },
            [],
            {"Write", "mcp:code(merge)"},
        ),
        ({}, ["cursor-agent", "-f"], {"Write", "Shell"}),
        (
            {OPENCODE: {"mcp": {"code": GITHUB, "off": {**GITHUB, "enabled": False}}}},
            [],
            {"bash", "edit", "mcp:code"},
        ),
        ({OPENCODE: {"permission": "ask"}}, [], set()),
        ({OPENCODE: {"permission": "ask"}}, ["opencode", "--auto"], {"bash", "edit"}),
        ({COPILOT: {}}, [], set()),
        ({}, ["copilot", "--allow-all-tools", "--deny-tool", "write"], {"shell"}),
    ],
)
def test_gates(room, files, command, expected):
    for path, content in files.items():
        room.write(path, content)
    assert unasked(agent_of(room, command=command)) == expected


def test_copilots_saved_approvals_are_those_of_this_project(room):
    def approved(command):
        return {"tool_approvals": [{"kind": "commands", "commandIdentifiers": [command]}]}

    shared = room.write("~/shared/README.md").parent
    own = {**approved("git:*"), "allowed_directories": [str(shared)]}
    room.write(
        "~/.copilot/permissions-config.json",
        {"locations": {str(room.tree): own, "/other": approved("rm")}},
    )
    agent = agent_of(room, agents=["copilot"])
    assert (unasked(agent), agent.roots) == ({"shell(git *)"}, (str(shared),))


def test_a_rules_arguments_are_not_shown(room):
    command = f"curl -H 'Authorization: {room.mint('{{alnum:32}}')}' *"
    room.write(OPENCODE, {"permission": {"bash": {"*": "ask", command: "allow"}}})
    result = room.run("grants")
    assert "bash(curl" in result.stdout


def test_an_edit_that_loosens_one_is_a_widened_grant(room):
    room.write(CURSOR, {"permissions": {"deny": ["Read(.env*)", "Shell(gh)"]}})
    room.commit()
    room.write(CURSOR, {"permissions": {"deny": []}})
    room.git("add", "-A")
    output = room.run("hook", home=False).stdout
    assert "deny on github" in output
    assert ".env*" in output


def test_cursors_command_line_settings_are_strict_json(room):
    room.write(CURSOR, "{,}")
    with pytest.raises(InputError, match=r"cli\.json:1"):
        room.audit()


def test_an_action_that_opencode_refuses_is_named(room):
    room.write("opencode.json", {"permission": {"bash": "Ask"}})
    result = room.run("check")
    assert (result.returncode, "opencode.json:3: OpenCode does not" in result.stderr) == (2, True)


@pytest.mark.parametrize(("formatter", "runs"), [(False, False), (True, True), ({}, True)])
def test_a_formatter_of_opencode_runs_the_project_s_code(room, formatter, runs):
    room.write("opencode.json", {"permission": {"bash": "deny"}, "formatter": formatter})
    assert bool(room.audit(plan=False).blind_spots) == runs
