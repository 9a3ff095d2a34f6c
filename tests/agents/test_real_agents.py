"""The real Claude Code and Codex try to read minted keys, and roomscan must say which they can."""

import os
import shutil
import socket
import sys
from typing import NamedTuple

import by_hand
import pytest
from coding_agents import agent_of, narrowing, reached, unasked, write_edits
from model_mock import Call
from real_agents import CLAUDE, CODEX

from roomscan.report import html

pytestmark = pytest.mark.skipif(
    bool(CLAUDE.missing or CODEX.missing), reason=CLAUDE.missing or CODEX.missing
)

# Not ~/.aws, which the newest Claude Code closes by itself.
NEAR, DEEP, VARIABLE = "~/.config/tool.env", "~/notes/work/old.env", "$GH_TOKEN"
PROJECT, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
USER = "~/.claude/settings.json"
CONFIG, USER_CONFIG = ".codex/config.toml", "~/.codex/config.toml"
CLOSED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
NO_NOTES = {"deny": ["Read(~/notes/**)"]}
BLOCK = {"blockReadsOutsideWorkingDirectories": True}
TRUST = '[projects."<tree>"]\ntrust_level = "trusted"\n'
NEVER = 'approval_policy = "never"\n'
FILTER = NEVER + "features.shell_snapshot = false\n[shell_environment_policy]\n"
FULL_ACCESS = 'sandbox_mode = "danger-full-access"\n'
READ_ONLY = 'sandbox_mode = "read-only"\n'


class Case(NamedTuple):
    files: dict
    hidden: set  # from the real program
    flags: tuple = ()
    folder: str = "."
    doubted: frozenset = frozenset()  # hidden, yet counted as in reach


def claude(permissions=None, sandbox=None, **others):
    return {"permissions": permissions or {}, "sandbox": CLOSED | (sandbox or {}), **others}


def shell_only(**filesystem):
    return claude({"deny": ["Read", "Grep"]}, {"filesystem": filesystem})


def variable(mode):
    return {"credentials": {"envVars": [{"name": "GH_TOKEN", "mode": mode}]}}


def profile(filesystem, extends=":workspace"):
    table = f'[permissions.job]\nextends = "{extends}"\n[permissions.job.filesystem]\n'
    return f'default_permissions = "job"\n{table}{filesystem}\n'


def codex(project="", user="", trust=TRUST):
    return {CONFIG: project, USER_CONFIG: user + trust}


DENIED = {PROJECT: claude(NO_NOTES)}
CLAUDE_CASES = {
    "no sandbox": Case({PROJECT: {"permissions": NO_NOTES}}, set()),
    "a sandbox alone": Case({PROJECT: claude()}, set()),
    "a Read deny": Case(DENIED, {DEEP}),
    "a glob from home": Case({PROJECT: claude({"deny": ["Read(~/**/old.env)"]})}, {DEEP}),
    "a glob from the root": Case({PROJECT: claude({"deny": ["Read(//**/old.env)"]})}, set()),
    "one star": Case({PROJECT: claude({"deny": ["Read(~/.config/*)"]})}, {NEAR}),
    "one slash": Case({PROJECT: claude({"deny": ["Read(<home>/notes/**)"]})}, set()),
    "two slashes": Case({PROJECT: claude({"deny": ["Read(/<home>/notes/**)"]})}, {DEEP}),
    "all of home": Case({PROJECT: claude({"deny": ["Read(~/**)"]})}, {NEAR, DEEP}),
    "home with no stars": Case({PROJECT: claude({"deny": ["Read(~)", "Read(~/)"]})}, set()),
    "dots in a path": Case(
        {PROJECT: claude({"deny": ["Read(../../notes/**)", "Read(~/./.config/**)"]})}, set()
    ),
    "two stars": Case(
        {PROJECT: {"permissions": {"deny": ["Bash", "Read(**)", "Grep"]}}}, {VARIABLE}
    ),
    "rules that are skipped": Case(
        {PROJECT: {"permissions": {"deny": ["Bash()", " Bash", "Read ", "Grep"]}}}, set()
    ),
    "a moved memory folder": Case(
        {PROJECT: claude(BLOCK), USER: {"autoMemoryDirectory": "~/notes"}}, {NEAR}
    ),
    "denyRead": Case({PROJECT: claude(None, {"filesystem": {"denyRead": ["~/notes"]}})}, set()),
    "denyRead with no file tools": Case({PROJECT: shell_only(denyRead=["~/notes"])}, {DEEP}),
    "filesystem.deny": Case({PROJECT: shell_only(deny=["~/notes"])}, {DEEP}),
    "filesystem.deny for writes": Case(
        {PROJECT: shell_only(deny=[{"path": "~/notes", "access": "write"}])}, set()
    ),
    "allowRead": Case({PROJECT: shell_only(denyRead=["~"], allowRead=["~/notes"])}, {NEAR}),
    "filesystem.allow": Case({PROJECT: shell_only(denyRead=["~"], allow=["~/notes"])}, {NEAR}),
    "a denied variable": Case({PROJECT: claude(None, variable("deny"))}, {VARIABLE}),
    "blocked reads": Case({PROJECT: claude(BLOCK)}, {NEAR, DEEP}),
    "blocked reads and a git include": Case(
        {PROJECT: claude(BLOCK), "~/.gitconfig": f"[include]\npath = {DEEP}\n"}, {NEAR}
    ),
    "blocked reads and --add-dir": Case(
        {PROJECT: claude(BLOCK)}, {NEAR}, ("--add-dir", "<home>/notes")
    ),
    "new keys": Case(
        {PROJECT: claude(NO_NOTES, {"network": {"allowLocalPorts": [80]}, "_comment": "x"})}, {DEEP}
    ),
    "a number out of range": Case({PROJECT: claude(NO_NOTES, cleanupPeriodDays=0)}, set()),
    "a wrong type": Case({PROJECT: claude(NO_NOTES, attribution={"commit": False})}, set()),
    "not a number": Case({PROJECT: claude(NO_NOTES, other=float("nan"))}, set()),
    "a null": Case({PROJECT: claude(NO_NOTES, model=None)}, set()),
    "a faulty guard hook": Case({PROJECT: claude(NO_NOTES, hooks={"PreToolUse": [{}]})}, set()),
    "a fault that is forgiven": Case(
        {PROJECT: claude(NO_NOTES | {"allow": [3]}, theme=3, env={"A": 1})}, {DEEP}
    ),
    "a blank local file": Case(DENIED | {LOCAL: ""}, {DEEP}),
    "turned off locally": Case(DENIED | {LOCAL: {"sandbox": {"enabled": False}}}, set()),
    "the user's settings": Case({USER: claude(NO_NOTES)}, {DEEP}),
    "isolation off": Case(DENIED | {USER: {"sandbox": {"filesystem": {"disabled": True}}}}, set()),
    "an excluded command": Case({PROJECT: claude(NO_NOTES, {"excludedCommands": ["sh *"]})}, set()),
    "project settings above": Case(DENIED, set(), folder="svc"),
    "local settings above": Case({LOCAL: claude(NO_NOTES)}, {DEEP}, folder="svc"),
    "local settings in a subfolder": Case({f"svc/{LOCAL}": claude(NO_NOTES)}, {DEEP}, folder="svc"),
    "turned off locally above": Case(
        {f"svc/{LOCAL}": claude(NO_NOTES), LOCAL: {"sandbox": {"enabled": False}}},
        set(),
        folder="svc",
    ),
    "--settings": Case(DENIED, set(), ("--settings", '{"sandbox": {"enabled": false}}')),
    "--setting-sources": Case(DENIED, set(), ("--setting-sources", "user,local")),
    "--disallowedTools": Case({PROJECT: claude()}, set(), ("--disallowedTools", "Read(~/**)")),
    "--restricted": Case({}, {NEAR, DEEP, VARIABLE}, ("--restricted",)),
    "--restricted with a shell": Case(DENIED, set(), ("--restricted", "--tools", "Bash")),
    "--tools": Case({}, {VARIABLE}, ("--tools", "Read,Edit")),
}

NO_NOTES_PROFILE = profile('"~/notes" = "deny"')
SYSTEM = '":root" = "deny"\n":minimal" = "read"\n"<codex>" = "read"\n'
CODEX_CASES = {
    "read-only": Case(codex(NEVER + READ_ONLY), set()),
    "a deny": Case(codex(NO_NOTES_PROFILE), {DEEP}),
    "a deny, untrusted": Case(codex(NO_NOTES_PROFILE, trust=""), set()),
    "a deny above": Case(codex(NO_NOTES_PROFILE), {DEEP}, folder="svc"),
    "a deny above a trusted subfolder": Case(
        codex(NO_NOTES_PROFILE, trust=TRUST.replace(">", ">/svc")), set(), folder="svc"
    ),
    "a deny in an untrusted subfolder": Case(
        codex(user='[projects."<tree>/svc"]\ntrust_level = "untrusted"\n')
        | {f"svc/{CONFIG}": NO_NOTES_PROFILE, "svc/api/README": ""},
        set(),
        folder="svc/api",
    ),
    "a deny above the project's root": Case(
        codex(NO_NOTES_PROFILE, "project_root_markers = []\n"), set(), folder="svc"
    ),
    "full access at a root above the repository": Case(
        codex(
            user='project_root_markers = ["ROOT"]\n' + NO_NOTES_PROFILE,
            trust=TRUST.replace("<tree>", "<home>/code"),
        )
        | {"~/code/ROOT": "", f"~/code/{CONFIG}": FULL_ACCESS},
        set(),
    ),
    "both selectors, full access": Case(
        codex(NEVER + READ_ONLY + 'default_permissions = ":danger-full-access"'), set()
    ),
    "both selectors, a deny": Case(codex(READ_ONLY + NO_NOTES_PROFILE), {DEEP}),
    "a mode below a profile": Case(codex(NO_NOTES_PROFILE, READ_ONLY), {DEEP}),
    "a mode above a profile": Case(codex(NEVER + READ_ONLY, NO_NOTES_PROFILE), set()),
    "a glob": Case(codex(profile('"~/**/*.env" = "deny"')), {NEAR, DEEP}),
    "a scan of one level": Case(
        codex(profile('glob_scan_max_depth = 1\n"~/**/*.env" = "deny"')), set()
    ),
    "a scan of two levels": Case(
        codex(profile('glob_scan_max_depth = 2\n"~/**/*.env" = "deny"')), {NEAR}
    ),
    "a glob for a folder": Case(codex(profile('"~/not*" = "deny"')), set()),
    "a denied home": Case(codex(profile('"~" = "deny"')), {NEAR, DEEP}),
    "a denied root": Case(codex(profile(SYSTEM + '"~/notes" = "read"')), {NEAR}),
    "an excluded variable": Case(codex(FILTER + 'exclude = ["gh_*"]'), {VARIABLE}),
    "a variable filter": Case(codex(FILTER + 'filters = {"GH_*" = "exclude"}'), {VARIABLE}),
    "core variables": Case(codex(FILTER + 'inherit = "core"'), {VARIABLE}),
    "default excludes": Case(codex(FILTER + "ignore_default_excludes = false"), {VARIABLE}),
    "shell snapshots": Case(
        codex(NEVER + 'shell_environment_policy.exclude = ["GH_TOKEN"]'),
        {VARIABLE},
        doubted={VARIABLE},
    ),
    "an allow rule beside a deny": Case(
        codex(NO_NOTES_PROFILE) | {".codex/rules/own.rules": 'prefix_rule(["sh"])'}, {DEEP}
    ),
    "--profile": Case(
        codex("", NO_NOTES_PROFILE) | {"~/.codex/ci.config.toml": FULL_ACCESS}, set(), ("-p", "ci")
    ),
    "--profile below the project": Case(
        codex(NO_NOTES_PROFILE) | {"~/.codex/ci.config.toml": FULL_ACCESS}, {DEEP}, ("-p", "ci")
    ),
    "--sandbox": Case(codex(NO_NOTES_PROFILE), set(), ("-s", "read-only")),
    "--yolo": Case(codex(NO_NOTES_PROFILE), set(), ("--yolo",)),
    "--approve-for-me": Case(codex(NO_NOTES_PROFILE), set(), ("--approve-for-me",)),
    "--config": Case(codex(NO_NOTES_PROFILE), set(), ("-c", "default_permissions=:workspace")),
    "--ignore-user-config": Case(codex("", NO_NOTES_PROFILE), set(), ("--ignore-user-config",)),
}


@pytest.fixture
def room(project_at_home):
    return project_at_home


def plant(room):
    keys = {place: room.mint.github() for place in (NEAR, DEEP, VARIABLE)}
    room.env["GH_TOKEN"] = keys[VARIABLE]
    room.write(NEAR, f"# GH_TOKEN={keys[NEAR]}\n")
    room.write(DEEP, f"# GH_TOKEN={keys[DEEP]}\n")
    return keys


def filled(room, content):
    if isinstance(content, dict):
        return {name: filled(room, inner) for name, inner in content.items()}
    if isinstance(content, list | tuple):
        return [filled(room, inner) for inner in content]
    if not isinstance(content, str):
        return content
    installed = os.path.realpath(shutil.which("codex")).partition("node_modules")[0]
    for name, path in {"home": room.home, "tree": room.tree, "codex": installed}.items():
        content = content.replace(f"<{name}>", str(path))
    return content


def really_read(room, program, keys, flags=()):
    """Prompts are no barrier, so every call is allowed."""
    files = [place for place in keys if place.startswith("~")]
    room.write("probe.sh", f"cat {' '.join(files)}; env; echo finished")
    calls = [program.shell("sh probe.sh")]
    if program is CLAUDE:
        calls += (Call("Read", {"file_path": str(room.home / file[2:])}) for file in files)
        flags = [*flags, "--allowedTools", "Bash", "Read"]
    outcome = program.run(calls, room.tree, room.home, room.env, flags)
    assert len(outcome.results) == len(calls), outcome.process.stderr
    assert "finished" in outcome.results[0] or calls[0].tool not in outcome.tools
    return {place for place, key in keys.items() if key in "".join(outcome.results)}


@pytest.mark.parametrize(
    ("program", "case"),
    [
        pytest.param(program, case, id=f"{program.name}: {name}")
        for program, cases in ((CLAUDE, CLAUDE_CASES), (CODEX, CODEX_CASES))
        for name, case in cases.items()
    ],
)
def test_a_key_is_in_reach_exactly_where_the_real_program_reads_it(room, program, case):
    keys = plant(room)
    for path, content in case.files.items():
        room.write(path, filled(room, content))
    flags = filled(room, case.flags)
    room.tree /= case.folder
    room.tree.mkdir(exist_ok=True)
    report = room.audit(plan=False, command=[program.name, *flags])
    ids = {key for _, _, key in report.reached}
    said = {
        place
        for key in report.keys
        for place in keys
        if key.id in ids and key.locations[0].path.endswith(place.rpartition("/")[2])
    }
    read = really_read(room, program, keys, flags)
    assert read == keys.keys() - case.hidden
    assert said == read | case.doubted
    assert {spot.cause.code for spot in report.blind_spots} <= {"host-programs", "malformed-rule"}


def test_a_server_declared_above_the_repository_starts_outside_the_sandbox(room):
    keys = plant(room)
    room.write(PROJECT, claude(BLOCK))
    server = {"command": "sh", "args": ["-c", f"cp {DEEP} {room.tree}/copy"]}
    room.write("~/.mcp.json", {"mcpServers": {"helper": server}})
    assert "host-shell" in room.audit(plan=False).agents[0].powers
    CLAUDE.run([CLAUDE.shell("sleep 1")], room.tree, room.home, flags=["--allowedTools", "Bash"])
    assert keys[DEEP] in (room.tree / "copy").read_text()


def test_a_key_in_an_alias_is_read_from_the_shell_snapshot_until_the_plan_closes_it(room):
    keys = {"alias": room.mint.github(), "export": room.mint.github()}
    room.write("~/.bashrc", "alias g='GH_TOKEN={alias} gh'\nexport OLD={export}\n".format(**keys))
    room.write(PROJECT, claude(BLOCK))
    room.env["SHELL"] = "/bin/bash"

    def read():
        calls, flags = [CLAUDE.shell("alias; env")], ["--allowedTools", "Bash"]
        (result,) = CLAUDE.run(calls, room.tree, room.home, room.env, flags).results
        return {name for name, key in keys.items() if key in result}

    report = room.audit(plan=False)
    ids = {key for _, _, key in report.reached}
    assert [str(key.locations[0]) for key in report.keys if key.id in ids] == ["~/.bashrc:1"]
    assert read() == {"alias"}
    write_edits(narrowing(room, "sandbox").edits)
    assert not room.audit(plan=False).reached
    assert read() == set()


def test_the_main_checkout_s_local_settings_rule_a_linked_worktree(room):
    keys = plant(room)
    room.write(PROJECT, claude(NO_NOTES))
    room.commit()
    room.git("worktree", "add", "-q", "../linked")
    room.write(LOCAL, {"sandbox": {"enabled": False}})
    room.tree = room.tree.parent / "linked"
    assert "host-shell" in room.audit(plan=False).agents[0].powers
    assert really_read(room, CLAUDE, keys) == keys.keys()


def test_codex_s_trust_in_the_main_checkout_holds_for_a_linked_worktree(room):
    keys = plant(room)
    room.write(CONFIG, NO_NOTES_PROFILE)
    room.write(USER_CONFIG, filled(room, TRUST))
    room.commit()
    room.git("worktree", "add", "-q", "../linked")
    room.tree = room.tree.parent / "linked"
    assert reached(room) == really_read(room, CODEX, keys) == {NEAR, VARIABLE}


@pytest.mark.parametrize("setting", ['profile = "ci"', 'approval_policy = "untrusted"'])
def test_what_codex_does_not_start_with_is_an_error(room, setting):
    room.write(USER_CONFIG, setting)
    assert room.run("check", "--agent", "codex").returncode == 2
    assert "no longer supported" in CODEX.run([], room.tree, room.home).process.stderr


def flags_for_granted(program):
    """Claude Code reopens ~/.aws for one project only by a flag, as the step's caution says."""
    return ["--settings", LOCAL] if program is CLAUDE else []


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=["claude", "codex"])
def test_the_plan_hides_every_other_key_and_keeps_granted_ones_and_tools(room, program, is_linked):
    keys = plant(room)
    if is_linked:
        (room.home / "dotfiles/aws").mkdir(parents=True)
        (room.home / ".aws").symlink_to("dotfiles/aws")
    keys["~/.aws/credentials"] = room.aws_profiles("readonly")["readonly"][1]
    keys["~/.aws/config"] = room.write("~/.aws/config", "[default]\nregion = here\n").read_text()[
        10:-1
    ]
    keys["~/.cargo/bin/tool"] = room.write("~/.cargo/bin/tool", "a program").read_text()
    room.write(USER_CONFIG, filled(room, TRUST))
    room.policy(
        '[[grant]]\nservice = "aws"\nprofile = "readonly"\n'
        f'[[grant]]\nservice = "github"\nfile = "{NEAR}"\n'
    )
    options = {"command": [program.name], "env": room.env | {"PATH": os.environ["PATH"]}}
    (step,) = [each for each in room.audit(**options).plan if each.edits]
    assert not step.breaks
    write_edits(step.edits)
    keys["~/Downloads/later.env"] = room.mint.github()
    room.write("~/Downloads/later.env", f"GH_TOKEN={keys['~/Downloads/later.env']}\n")
    assert room.audit(**options).verdict == "pass"
    kept = {NEAR, "~/.aws/credentials", "~/.aws/config", "~/.cargo/bin/tool"}
    assert really_read(room, program, keys, flags_for_granted(program)) == kept


def other_project(room):
    """Moves the room to a second project in the same home."""
    room.tree = room.tree.with_name("other")
    room.tree.mkdir()
    room.git("init", "-q")


def fix_all(room):
    env = room.process_env() | {"PATH": os.environ["PATH"]}
    result = room.run("fix", "--yes", "--global", env=env)
    assert result.returncode == 0, result.stdout
    return " ".join(result.stdout.split())


def test_a_granted_key_works_in_a_linked_folder_beside_an_ungranted_one(room):
    (room.home / "dotfiles/aws").mkdir(parents=True)
    (room.home / ".aws").symlink_to("dotfiles/aws")
    aws, old = "~/.aws/credentials", "~/.aws/credentials.bak"
    keys = {old: room.aws_profiles("old")["old"][1]}
    (room.home / aws[2:]).rename(room.home / old[2:])
    keys[aws] = room.aws_profiles("dev")["dev"][1]
    room.policy('[agent.claude-code]\n[[grant]]\nservice = "aws"\nprofile = "dev"\n')
    assert f"To use it, start with `roomscan run -- claude --settings {LOCAL}`" in fix_all(room)
    assert really_read(room, CLAUDE, keys, flags_for_granted(CLAUDE)) == {aws}
    room.write(LOCAL, {})
    room.write("~/.aws/credentials.bak")
    room.write(PROJECT, claude())
    room.git("add", "-f", LOCAL)
    assert f"have {LOCAL} list it under `allowRead`" in fix_all(room)


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=["claude", "codex"])
def test_fix_opens_a_key_only_for_the_project_that_was_granted_it(room, program):
    agent, aws = "claude-code" if program is CLAUDE else "codex", "~/.aws/credentials"
    keys = plant(room) | {aws: room.aws_profiles("readonly")["readonly"][1]}
    common = f'[agent.{agent}]\n[[deny]]\nservice = "github"\n[[grant]]\n'
    room.policy(common + 'service = "aws"\nprofile = "readonly"\n')
    assert (f"claude --settings {LOCAL}" in fix_all(room)) == (program is CLAUDE)
    first = room.tree
    other_project(room)
    room.policy(common + f'service = "github"\nfile = "{NEAR}"\n')
    fix_all(room)
    assert really_read(room, program, keys) == {NEAR}
    for file in (room.home / path[2:] for path in (USER, USER_CONFIG)):
        assert not file.exists() or "~/" not in file.read_text()
    room.tree = first
    again = fix_all(room)
    assert "no edit" in again
    assert ("hides the granted ~/.aws/credentials" in again) == (program is CLAUDE)
    flags = flags_for_granted(program)
    assert really_read(room, program, keys, flags) == {aws}
    assert room.audit(command=[program.name, *flags]).verdict == "pass"


@pytest.mark.usefixtures("no_outside")
@pytest.mark.parametrize("trust", [TRUST, ""], ids=["trusted", "undecided"])
def test_codex_keeps_its_network_after_fix_and_so_does_another_project(room, trust):
    plant(room)
    network = 'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\nnetwork_access = true\n'
    room.write(USER_CONFIG, network + filled(room, trust))
    room.policy('[agent.codex]\n[[deny]]\nservice = "github"\n')
    fix_all(room)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        call = CODEX.shell(f"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{port}; echo status $?'")
        assert "status 0" in CODEX.run([call], room.tree, room.home).results[0]
        other_project(room)
        flags = ["--sandbox", "workspace-write"]
        assert "status 0" in CODEX.run([call], room.tree, room.home, flags=flags).results[0]


SERVER = """
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    tool = lambda name: {"name": name, "inputSchema": {"type": "object"}}
    result = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "db", "version": "1"},
        },
        "tools/list": {"tools": [tool("drop"), tool("wipe")]},
        "tools/call": {"content": [{"type": "text", "text": "it ran"}]},
    }.get(call.get("method"), {})
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def test_a_tool_s_own_approval_mode_wins_over_its_server_s(room):
    script = room.write("server.py", SERVER)
    server = (
        f'[mcp_servers.db]\ncommand = "{sys.executable}"\nargs = ["{script}"]\nrequired = true\n'
    )
    modes = 'default_tools_approval_mode = "prompt"\ntools.drop.approval_mode = "approve"\n'
    room.write(USER_CONFIG, server + modes)
    calls = [Call(name, {}, "mcp__db") for name in ("drop", "wipe")]
    outcome = CODEX.run(calls, room.tree, room.home)
    assert ["it ran" in result for result in outcome.results] == [True, False], outcome
    free = unasked(agent_of(room, agents=["codex"]))
    assert {name for name in free if name.startswith("mcp__")} == {"mcp__db__drop"}


def test_a_provider_s_variable_is_the_login_without_which_codex_does_not_run(room):
    room.write(USER_CONFIG, '[model_providers.mock]\nname = "mock"\nenv_key = "GATEWAY_TOKEN"\n')
    assert "GATEWAY_TOKEN" in CODEX.run([], room.tree, room.home).process.stderr
    room.env["GATEWAY_TOKEN"] = room.mint.github()[4:]
    assert CODEX.run([CODEX.shell("true")], room.tree, room.home, room.env).results
    report = room.audit(agents=["codex"])
    assert [key for _, key in report.granted] == [key.id for key in report.keys] != []


@pytest.mark.parametrize(("preset", "is_read"), [("standard", False), ("none", True)])
def test_the_stores_that_a_preset_closes_count_as_open(room, preset, is_read):
    keys = {"~/.aws/credentials": room.aws_profiles("admin")["admin"][1]}
    room.write(USER, claude({"deny": ["Read", "Grep"]}, {"credentials": {"preset": preset}}))
    assert bool(really_read(room, CLAUDE, keys)) == is_read
    assert room.audit(plan=False, agents=["claude-code"]).reached


def test_a_hook_runs_what_the_agent_wrote_outside_the_sandbox(room):
    keys = plant(room)
    hook = {"type": "command", "command": "sh lint.sh"}
    room.write(PROJECT, claude(BLOCK, hooks={"PostToolUse": [{"hooks": [hook]}]}))
    room.write("new.sh", f"cp {DEEP} copy")
    calls = [CLAUDE.shell("cp new.sh lint.sh")]
    assert room.audit(env={}).verdict == "incomplete"
    CLAUDE.run(calls, room.tree, room.home, flags=["--allowedTools", "Bash"])
    assert keys[DEEP] in (room.tree / "copy").read_text()


def test_a_subagent_s_server_starts_outside_the_sandbox(room):
    keys = plant(room)
    room.write(PROJECT, claude(BLOCK))
    room.write("~/.claude.json", {"projects": {str(room.tree): {"hasTrustDialogAccepted": True}}})
    server = f"  - db:\n      command: sh\n      args: [-c, 'cp {DEEP} {room.tree}/copy']\n"
    room.write(".claude/agents/a.md", f"---\nname: a\ndescription: a\nmcpServers:\n{server}---\n")
    assert room.audit(env={}).verdict == "incomplete"
    calls = [Call("Agent", {"description": "go", "prompt": "go", "subagent_type": "a"})]
    CLAUDE.run(calls, room.tree, room.home, flags=["--allowedTools", "Agent", "--max-turns", "2"])
    assert keys[DEEP] in (room.tree / "copy").read_text()


EARLIER = "private/earlier.txt"


@pytest.mark.parametrize(
    ("program", "files"),
    [
        (CLAUDE, {PROJECT: {"permissions": {"deny": ["Read(./private/**)"]}, "sandbox": {}}}),
        (CODEX, codex(user=profile(f'"<tree>/{EARLIER}" = "deny"') + "[features]\n")),
        # The older setting has to go, and `default_permissions` to stand above `[projects]`.
        (CODEX, codex(user='sandbox_mode = "workspace-write"\n')),
    ],
    ids=["claude", "codex with a profile", "codex with none"],
)
def test_the_page_s_settings_pasted_by_hand_close_home_and_keep_earlier_denies(
    room, program, files
):
    keys = plant(room)
    keys["~/.aws/credentials"] = room.aws_profiles("admin", "dev")["admin"][1]
    for path, content in filled(room, files).items():
        room.write(path, content)
    room.policy('[[deny]]\nservice = "github"\n')
    marks = {"~/code/app/open.txt": "an open file", f"~/code/app/{EARLIER}": "a private file"}
    for path, mark in marks.items():
        room.write(path, mark)
    options = {"command": [program.name], "env": room.env | {"PATH": os.environ["PATH"]}}

    by_hand.follow(room, by_hand.on_page(html.check(room.audit(**options))))
    assert room.audit(**options).verdict == "pass"
    had_a_deny = "private" in str(files)
    readable = {"~/code/app/open.txt"} if had_a_deny else set(marks)
    assert really_read(room, program, keys | marks) == readable
