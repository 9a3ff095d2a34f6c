"""What the coding agents' settings are worth on Windows."""

import json
import shutil

import pytest

_CLOSED_SANDBOX = {
    "enabled": True,
    "allowUnsandboxedCommands": False,
    "failIfUnavailable": True,
    "filesystem": {"denyRead": ["~/.aws"]},
}
_NO_SHELL = ["Bash", "PowerShell"]


def key_findings(report):
    return [each for each in report["findings"] if each["keys"]]


def as_in_a_rule(room, file):
    return "//c/" + file.relative_to(room.wine.drives["C"]).as_posix()


@pytest.mark.parametrize("policy", ["", "[agent.claude-code]\nsandboxed = true\n"])
def test_claude_codes_sandbox_is_not_credited(room, policy):
    room.aws_profiles("admin")
    room.policy(policy)
    settings = {"sandbox": _CLOSED_SANDBOX, "permissions": {"deny": ["Read(~/.aws/**)"]}}
    room.write(".claude/settings.json", settings)
    assert not key_findings(room.linux_report())
    report = room.windows_report()
    (finding,) = key_findings(report)
    assert "no sandbox on native Windows" in finding["route"][0]
    assert "as another user or in a container" in finding["fix"]
    assert "sandboxed-shell" not in report["agents"][0]["powers"]


def test_codexs_sandbox_is_not_credited(room):
    room.aws_profiles("admin")
    room.write(".codex/config.toml")
    room.write(
        "~/.codex/config.toml",
        'default_permissions = "own"\napproval_policy = "never"\n'
        '[permissions.own]\nextends = ":workspace"\nfilesystem = { "~/.aws" = "deny" }\n',
    )
    assert not key_findings(room.linux_report())
    (finding,) = key_findings(room.windows_report())
    assert "native Windows" in finding["route"][0]


@pytest.mark.parametrize("file", [".claude/settings.json", ".codex/config.toml"])
def test_fix_switches_on_no_sandbox(room, file):
    room.aws_profiles("admin")
    for place in (file, f"~/{file}"):
        room.write(place, "{}" if file.endswith(".json") else "")
    assert any(step["edits"] for step in room.linux_report()["plan"])
    assert not any(step["edits"] or step["isolates"] for step in room.windows_report()["plan"])
    assert room.on_windows("fix", "--yes").returncode == 1


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("{posix}/.aws/**", True),
        ("~/.aws/**", True),
        ("//**/.aws/**", True),
        ("//d/**", False),
        ("{no_drive}/.aws/**", False),
        ("{native}\\.aws", False),
    ],
)
def test_a_read_deny_is_credited_as_claude_code_spells_paths(room, rule, holds):
    room.aws_profiles("admin")
    posix = as_in_a_rule(room, room.home)
    rule = rule.format(
        posix=posix, no_drive=posix.replace("//c/", "//"), native=room.wine.path(room.home)
    )
    room.write(".claude/settings.json", {"permissions": {"deny": [*_NO_SHELL, f"Read({rule})"]}})
    assert bool(key_findings(room.windows_report())) != holds


@pytest.mark.parametrize("on_other_drive", [False, True])
def test_the_block_on_reads_closes_every_drive(room, on_other_drive):
    room.aws_profiles("admin")
    if on_other_drive:
        room.move_tree_to_other_drive()
    permissions = {"deny": _NO_SHELL, "blockReadsOutsideWorkingDirectories": True}
    room.write(".claude/settings.json", {"permissions": permissions})
    assert not key_findings(room.windows_report())


def test_fix_denies_a_path_outside_home_as_claude_code_spells_it(room):
    room.aws_profiles("admin", path="~/../keys/aws")
    room.env["AWS_SHARED_CREDENTIALS_FILE"] = room.wine.path(room.folder / "keys/aws")
    room.write(".claude/settings.json", {"permissions": {"deny": _NO_SHELL}})
    assert room.on_windows("fix", "--yes").returncode == 0
    written = json.loads((room.tree / ".claude/settings.local.json").read_text())
    assert written["permissions"]["deny"] == [f"Read({as_in_a_rule(room, room.folder)}/keys/aws)"]


def test_cursor_can_rewrite_its_settings(room):
    room.write(".cursor/cli.json", {"permissions": {"deny": ["Shell(*)"]}})
    on_linux, on_windows = (
        {each["check"]: each["id"] for each in report["findings"]}
        for report in (room.linux_report(), room.windows_report())
    )
    assert "self-grant" in on_windows
    assert on_windows == on_linux


@pytest.fixture
def system_file(room):
    """Writes a file on the C: drive, for this test alone."""
    tops = set()

    def write(path, content):
        tops.add(room.wine.drives["C"] / path.partition("/")[0])
        room.write(str(room.wine.drives["C"] / path), content)

    yield write
    for top in tops:
        shutil.rmtree(top)


def whole_machine(room):
    """The report with no --home, so that Wine's own system folders are in the room."""
    room.write("~/agent.env", f"USERPROFILE='{room.wine.path(room.home)}'\n")
    options = ("--env-file", room.wine.path(room.home / "agent.env"), "--format", "json")
    return json.loads(room.on_windows("check", *options, home=False).stdout)


@pytest.mark.parametrize(
    ("project_file", "managed_file", "content"),
    [
        (
            ".claude/settings.json",
            "Program Files/ClaudeCode/managed-settings.json",
            {"permissions": {"deny": _NO_SHELL}},
        ),
        (
            ".gemini/settings.json",
            "ProgramData/gemini-cli/settings.json",
            {"tools": {"exclude": ["run_shell_command"]}},
        ),
        ("opencode.json", "ProgramData/opencode/opencode.json", {"permission": {"bash": "deny"}}),
    ],
    ids=["claude-code", "gemini", "opencode"],
)
def test_managed_settings_are_read(room, system_file, project_file, managed_file, content):
    room.write(project_file, {})
    assert "host-shell" in whole_machine(room)["agents"][0]["powers"]
    system_file(managed_file, content)
    assert "host-shell" not in whole_machine(room)["agents"][0]["powers"]
    assert "host-shell" in room.windows_report()["agents"][0]["powers"]


def test_copilots_managed_denies_are_read(room, system_file):
    room.write(".github/copilot/settings.json", {})
    assert not whole_machine(room)["agents"][0]["denies"]
    managed = {"permissions": {"deny": ["Shell(aws *)"]}}
    system_file("Program Files/GitHubCopilot/managed-settings.json", managed)
    assert [each["service"] for each in whole_machine(room)["agents"][0]["denies"]] == ["aws"]


def test_codexs_system_settings_are_read(room, system_file):
    room.write(".codex/config.toml")
    system_file("ProgramData/OpenAI/Codex/config.toml", '[mcp_servers.crm]\ncommand = "crm"\n')
    assert [each["name"] for each in whole_machine(room)["agents"][0]["servers"]] == ["crm"]


def test_managed_settings_where_linux_has_them_count_for_nothing(room, system_file):
    room.write("opencode.json", {})
    system_file("etc/opencode/opencode.json", {"permission": {"bash": "deny"}})
    assert "host-shell" in whole_machine(room)["agents"][0]["powers"]


def test_the_users_profile_is_home_and_system_files_are_searched(room, system_file):
    room.aws_profiles("admin")
    managed = {"env": {"GH_TOKEN": room.mint.github()}}
    system_file("Program Files/ClaudeCode/managed-settings.json", managed)
    assert {key["locations"][0]["path"] for key in whole_machine(room)["keys"]} == {
        "~/.aws/credentials",
        "C:/Program Files/ClaudeCode/managed-settings.json",
    }
