import json
import subprocess
import sys

import pytest
from coding_agents import (
    BOTH,
    CREDENTIALS,
    TOKEN,
    agent_of,
    furnish,
    narrowing,
    reached,
    unasked,
    with_system,
    write_edits,
)

from roomscan.agents.claude_code import settings as settings_files
from roomscan.model import InputError, Target

from rooms import findings

PROJECT, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
USER = "~/.claude/settings.json"
CLOSED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
NO_TOKEN = {"envVars": [{"name": "GH_TOKEN", "mode": "deny"}]}
NO_AWS = ["Read(~/.aws/**)"]
ASKING = {"defaultMode": "default"}


def settings(room, sandbox=None, path=PROJECT, **permissions):
    room.write(path, {"permissions": permissions, "sandbox": sandbox or {}})


def test_it_is_an_agent_only_with_settings_in_the_tree_or_by_name(room):
    room.write(USER, {})
    assert agent_of(room).id == "default"
    assert "host-shell" in agent_of(room, agents=["claude-code"]).powers
    room.write(LOCAL, {})
    assert agent_of(room).id == "claude-code"


def test_a_room_without_coding_agents_loads_none_of_their_code(room):
    code = "import sys, roomscan; roomscan.audit('.', home=None, env=None); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], cwd=room.tree, env={}, capture_output=True)
    assert b"roomscan.agents.importers" in run.stdout
    assert b"roomscan.agents.codex" not in run.stdout
    assert b"roomscan.agents.coding.layers" not in run.stdout
    assert b"pathspec" not in run.stdout


def test_a_shell_less_soot_proves_nothing_about_it(room):
    furnish(room)
    room.soots({"job": []})
    settings(room)
    assert {each.agents for each in findings(room.audit(), "stray-key")} == {("claude-code",)}


def test_a_read_deny_does_not_stop_aws_from_reading_its_files(room):
    furnish(room)
    settings(room, deny=NO_AWS)
    assert reached(room) == BOTH
    assert "`Read` deny does not bind" in findings(room.audit(), "stray-key")[0].route[0]


def test_an_allowed_aws_command_covers_another_profile(room):
    room.aws_profiles("readonly", "admin")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "readonly"\n')
    settings(room, allow=["Bash(aws *)"], defaultMode="dontAsk")
    (finding,) = findings(room.audit(), "second-key")
    assert "'admin'" in finding.summary
    assert "`Bash(aws *)` covers a flag" in finding.route[0]


@pytest.mark.parametrize(
    "escape",
    [
        {"enabled": False},
        {"allowUnsandboxedCommands": None},
        {"allowUnsandboxedCommands": True},
        {"failIfUnavailable": None},
        {"excludedCommands": ["docker *"]},
        {"enableWeakerNestedSandbox": True},
        {"network": {"allowUnixSockets": ["/var/run/docker.sock"]}},
    ],
)
def test_a_sandbox_with_an_escape_is_a_host_shell(room, escape):
    furnish(room)
    settings(room, CLOSED | {"credentials": NO_TOKEN} | escape, deny=NO_AWS)
    assert "host-shell" in agent_of(room).powers
    assert reached(room) == BOTH


@pytest.mark.parametrize(
    ("sandbox", "deny", "expected"),
    [
        ({}, [], BOTH),
        ({"credentials": NO_TOKEN}, NO_AWS, set()),
        ({"filesystem": {"denyRead": ["~/.aws"]}}, [], BOTH),
        ({"filesystem": {"denyRead": ["~/.aws"]}}, ["Read", "Grep"], {TOKEN}),
        ({"filesystem": {"denyRead": ["~/.aws"]}}, ["Read"], BOTH),
        ({"credentials": {"files": [{"path": "~/.aws", "mode": "deny"}]}}, ["*e*"], {TOKEN}),
        ({"credentials": {"files": [{"path": CREDENTIALS, "mode": "mask"}]}}, ["*e*"], BOTH),
        ({"credentials": {"envVars": [{"name": "GH_TOKEN", "mode": "mask"}]}}, [], BOTH),
        ({"filesystem": {"allowRead": [CREDENTIALS]}}, NO_AWS, BOTH),
        ({"filesystem": {"allowRead": ["~/**/cred*"]}}, NO_AWS, BOTH),
        ({"filesystem": {"allowRead": ["~/"]}}, NO_AWS, {TOKEN}),
        ({}, ["Read(~/**/credentials)"], {TOKEN}),
        ({}, ["Read(//**/.aws/**)"], BOTH),
        ({}, ["Read(~/.aws/*)"], {TOKEN}),
        ({}, ["Read(~/*)"], BOTH),
        ({}, ["Read(~/.aw)", "Read(.aws/**)", "Read(**/credentials)", "Read(~/[)"], BOTH),
    ],
)
def test_a_key_is_out_of_reach_when_sandbox_and_file_tools_deny_it(room, sandbox, deny, expected):
    furnish(room)
    settings(room, CLOSED | sandbox, deny=deny)
    assert "host-shell" not in agent_of(room).powers
    assert reached(room) == expected


def test_one_slash_starts_at_the_settings_and_two_at_the_root(room):
    furnish(room)
    settings(room, deny=["Bash", f"Read({room.home}/.aws/**)"])
    assert reached(room) == {CREDENTIALS}
    settings(room, deny=["Bash(*)", f"Read(/{room.home}/.aws/**)"])
    assert reached(room) == set()


def test_a_key_in_the_tree_stays_in_reach(room):
    room.write(".env", f"GH_TOKEN={room.mint.github()}\n")
    settings(room, CLOSED, deny=["Read(.env)"])
    assert reached(room) == {".env"}


def test_a_deny_follows_a_linked_folder_but_not_a_linked_file(room):
    room.aws_profiles("admin", path="~/dotfiles/aws/credentials")
    settings(room, CLOSED, deny=NO_AWS)
    (room.home / ".aws").symlink_to("dotfiles/aws")
    assert reached(room) == set()
    (room.home / ".aws").unlink()
    (room.home / ".aws").mkdir()
    (room.home / ".aws/credentials").symlink_to("../dotfiles/aws/credentials")
    assert reached(room) == {CREDENTIALS}
    write_edits(narrowing(room, "sandbox").edits)
    assert reached(room) == set()


def test_blocked_reads_close_home_unless_it_is_a_working_directory(room):
    furnish(room)
    settings(room, CLOSED, blockReadsOutsideWorkingDirectories=True)
    assert reached(room) == {TOKEN}
    settings(room, path=USER, additionalDirectories=["~", "/"])
    assert reached(room) == BOTH
    assert agent_of(room).roots == ()


def test_an_additional_directory_joins_the_tree(room):
    room.write("../lib/.env", f"GH_TOKEN={room.mint.github()}\n")
    settings(room, additionalDirectories=["../lib"], deny=["Bash"])
    assert reached(room) == {"../lib/.env"}


def test_a_key_that_settings_export_is_reached_as_a_variable(room):
    room.write(USER, {"env": {"GH_TOKEN": room.mint.github()}})
    settings(room, CLOSED, deny=["Read(~/.claude/**)"])
    assert reached(room) == {USER}
    write_edits(narrowing(room, "sandbox").edits)
    assert reached(room) == set()


def test_lists_merge_and_the_highest_layer_decides_a_switch(room):
    furnish(room)
    settings(room, CLOSED, USER, deny=NO_AWS)
    settings(room, {"credentials": NO_TOKEN, "filesystem": {"disabled": True}})
    assert reached(room) == set()
    assert reached(room, home=None) == {TOKEN}
    settings(room, {"enabled": False}, LOCAL)
    assert reached(room) == BOTH


def test_the_user_layer_moves_with_its_variable(room):
    settings(room)
    settings(room, CLOSED, "~/elsewhere/settings.json")
    room.env["CLAUDE_CONFIG_DIR"] = "~/elsewhere"
    assert "host-shell" not in agent_of(room).powers


def test_managed_settings_win_and_can_void_other_rules(room, monkeypatch):
    monkeypatch.setattr(settings_files, "MANAGED_FOLDERS", [str(room.folder / "etc")])
    settings(room, CLOSED, deny=["Bash"])
    room.write("../etc/managed-settings.json", {"allowManagedPermissionRulesOnly": True})
    room.write("../etc/managed-settings.d/10-off.json", {"sandbox": {"enabled": False}})
    assert "host-shell" not in agent_of(room).powers
    assert "host-shell" in with_system(room).agents[0].powers


@pytest.mark.parametrize(
    ("rule", "targets"),
    [
        ("Bash(aws s3 rm *)", [Target("aws")]),
        ("Bash(kubectl:*)", [Target("kubernetes")]),
        ("Bash(sudo AWS_PROFILE=x /usr/bin/aws *)", [Target("aws")]),
        ("Bash(curl *api.stripe.com*)", [Target("stripe")]),
        ("WebFetch(domain:*.stripe.com)", [Target("stripe")]),
        ("WebFetch(domain:gitlab.corp.test)", [Target("gitlab", "gitlab.corp.test")]),
        ("WebFetch(domain:*)", []),
        ("Bash(rm -rf aws)", []),
    ],
)
def test_a_denied_command_or_host_is_a_deny_on_its_service(room, rule, targets):
    settings(room, deny=[rule])
    assert [deny.target for deny in agent_of(room).denies] == targets


def test_a_key_for_a_denied_command_is_a_second_key(room):
    furnish(room)
    settings(room, deny=["Bash(aws s3 rm *)"])
    (finding,) = findings(room.audit(), "second-key")
    assert f"the deny on aws ({PROJECT}:4)" in finding.summary


@pytest.mark.parametrize(
    ("permissions", "expected"),
    [
        (ASKING, set()),
        ({"disableAutoMode": "disable"}, set()),
        ({}, {"Bash", "Edit", "Write"}),
        ({"defaultMode": "acceptEdits"}, {"Edit", "Write", "acceptEdits mode"}),
        ({"defaultMode": "bypassPermissions", "ask": ["Edit", "Write"]}, {"Bash"}),
        ({"defaultMode": "bypassPermissions", "disableBypassPermissionsMode": "disable"}, set()),
        (ASKING | {"allow": ["Bash(npm run test:*)", "Read"]}, {"Bash(npm run test *)"}),
        (ASKING | {"allow": ["Bash(git push)"], "ask": ["Bash(git *)"]}, set()),
        (ASKING | {"allow": ["Bash(git *)"], "ask": ["Bash(git push *)"]}, {"Bash(git *)"}),
        (ASKING | {"allow": ["mcp__db__drop", "mcp__x"], "deny": ["mcp__db"]}, {"mcp__x"}),
    ],
)
def test_which_calls_run_with_no_prompt(room, permissions, expected):
    settings(room, **permissions)
    assert unasked(agent_of(room)) == expected


def test_the_sandbox_drops_the_prompt_unless_told_not_to(room):
    settings(room, CLOSED, ask=["Bash"], **ASKING)
    assert unasked(agent_of(room)) == {"sandboxed Bash"}


@pytest.mark.parametrize(
    "change",
    [
        {"allow": ["Bash(curl -s a.test)", "Bash(curl -s b.test)"]},
        {"allow": ["Bash(curl -s a.test)", "WebFetch(domain:b.test)"]},
        {"defaultMode": "bypassPermissions"},
        {"deny": []},
    ],
)
def test_a_looser_setting_shows_against_the_base(room, change):
    before = {"allow": ["Bash(curl -s a.test)"], "deny": ["Bash(aws *)"]}
    settings(room, **before)
    room.commit()
    assert not findings(room.audit(base="HEAD"), "widened-grant")
    settings(room, **before | change)
    assert findings(room.audit(base="HEAD"), "widened-grant")


def test_no_argument_of_a_rule_is_shown(room):
    furnish(room)
    secret = room.mint.password()
    rules = [f"Bash(curl -H 'X-Thing: {secret}' *)", f"Bash(A={secret} aws *)", f"Bash(x {secret})"]
    settings(room, {"excludedCommands": [f"y {secret}"]}, allow=rules, deny=[rules[0] + " "])
    assert "Bash(x ...)" in unasked(agent_of(room))
    assert room.audit(destructive=True).plan
    edits = narrowing(room, "sandbox").edits
    room.assert_no_secret(repr(edits))
    write_edits(edits)
    assert reached(room).isdisjoint(BOTH)


def test_a_local_mcp_server_is_assumed_to_reach_everything(room):
    furnish(room)
    settings(room, CLOSED | {"credentials": NO_TOKEN}, deny=NO_AWS)
    room.write(".mcp.json", {"mcpServers": {"docs": {"url": "https://docs.test"}}})
    assert reached(room) == set()
    room.write("~/.claude.json", {"mcpServers": {"files": {"command": "serve"}}})
    assert reached(room) == BOTH
    write_edits(narrowing(room, "sandbox").edits)
    assert reached(room) == BOTH
    write_edits(narrowing(room, "servers").edits)
    assert reached(room) == set()


def test_it_can_rewrite_its_settings_until_edits_to_them_are_denied(room):
    settings(room, CLOSED)
    assert PROJECT in findings(room.audit(), "self-grant")[0].summary
    settings(room, CLOSED, deny=[f"Edit(/{PROJECT})"])
    assert LOCAL in findings(room.audit(), "self-grant")[0].summary
    settings(room, CLOSED, deny=["Edit(.claude/**)"])
    assert not findings(room.audit(), "self-grant")


def test_the_policy_settles_what_the_files_leave_open(room):
    furnish(room)
    settings(room, {"enabled": True}, deny=NO_AWS)
    room.policy("[agent.claude-code]\nsandboxed = true\n")
    assert reached(room) == {TOKEN}


@pytest.mark.parametrize(
    ("sandbox", "claim"),
    [({"enabled": False}, "true"), ({"excludedCommands": ["gh *"]}, "true"), (CLOSED, "false")],
)
def test_the_policy_may_not_contradict_the_files(room, sandbox, claim):
    settings(room, sandbox)
    room.policy(f"[agent.claude-code]\nsandboxed = {claim}\n")
    with pytest.raises(InputError, match=r"roomscan.toml:1: `sandboxed` contradicts"):
        room.audit()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"permissions": {,}}', "2:17: not JSON"),
        ('{"permissions":\n{"deny": "Bash"}}', "2: `permissions.deny` must be a list"),
        ('{"sandbox": {"enabled": "yes"}}', "1: `sandbox.enabled` must be true or false"),
        ('{"sandbox": {"credentials": {"files": ["x"]}}}', "1: each entry of"),
    ],
)
def test_a_broken_file_is_named_with_its_place_and_cause(room, text, message):
    room.write(PROJECT, text)
    with pytest.raises(InputError, match=f"{PROJECT}:{message}"):
        room.audit()


@pytest.mark.parametrize(
    ("content", "spots"),
    [
        ({"model": "x", "hooks": {"Stop": [{}]}, "sandbox": {"ripgrep": {"command": "rg"}}}, 0),
        ({"allowedTools": ["Bash"]}, 1),
        ({"permissions": {"defaultMode": "yolo", "extra": True, "deny": ["Bash(aws"]}}, 3),
        ({"sandbox": {"filesystem": {"mounts": ["/"]}}}, 1),
        ({"sandbox": CLOSED, "enabledPlugins": {"a@b": True}}, 1),
    ],
)
def test_what_may_widen_access_and_is_not_understood_is_a_blind_spot(room, content, spots):
    room.write(PROJECT, content)
    assert [spot.path for spot in room.audit().blind_spots] == [PROJECT] * spots


def test_settings_saved_on_windows_read_the_same(room):
    furnish(room)
    content = {"permissions": {"deny": [*NO_AWS, "Bash(gh *)"]}, "sandbox": CLOSED}
    room.write(PROJECT, content)
    expected = room.audit().findings
    room.write(PROJECT, "\ufeff" + json.dumps(content, indent=2).replace("\n", "\r\n"))
    assert room.audit().findings == expected


@pytest.mark.parametrize(
    "layers",
    [
        {},
        {PROJECT: {"permissions": {"deny": ["Bash"]}}},
        {LOCAL: {"sandbox": {"enabled": False, "excludedCommands": ["docker *"]}}},
        {USER: {"sandbox": {"filesystem": {"disabled": True, "allowRead": [CREDENTIALS]}}}},
        {PROJECT: {"sandbox": {"network": {"allowAllUnixSockets": True}}}},
        {PROJECT: {"permissions": {"defaultMode": "bypassPermissions", "allow": ["mcp__db"]}}},
    ],
)
def test_carrying_out_the_narrowings_leaves_nothing_to_find(room, layers):
    furnish(room)
    for path, content in layers.items():
        room.write(path, content)
    write_edits(narrowing(room, "sandbox", agents=["claude-code"]).edits)
    assert reached(room) == set()
    write_edits(narrowing(room, "gate").edits)
    assert findings(room.audit()) == []


def test_the_sandbox_narrowing_closes_all_of_home_and_keeps_the_prompts(room):
    furnish(room)
    settings(room, **ASKING)
    room.commit()
    found = narrowing(room, "sandbox")
    assert found.text.endswith(f"edit {PROJECT}")
    assert CREDENTIALS not in repr(found.edits)
    write_edits(found.edits)
    room.aws_profiles("later", path="~/Downloads/credentials")
    assert findings(room.audit(base="HEAD")) == []


def test_the_plan_leads_to_a_pass(room):
    furnish(room)
    room.env["STRIPE_API_KEY"] = room.mint.stripe()
    settings(room, deny=["Bash(aws s3 rm *)", "Bash(gh *)", "Bash(stripe *)"])
    (step,) = [each for each in room.audit().plan if not each.isolates]
    write_edits(step.edits)
    assert room.audit().verdict == "pass"


@pytest.mark.parametrize("is_closed", [False, True])
def test_closing_home_reopens_toolchains_but_none_that_is_denied(room, is_closed):
    furnish(room)
    for tool in ("~/.nvm/nvm.sh", "~/.pyenv/version", "~/apps/bin/tool"):
        room.write(tool)
    room.env["PATH"] = f"{room.home}:{room.home}/apps/bin:/usr/bin"
    settings(room, deny=["Read(~/.pyenv/**)"], blockReadsOutsideWorkingDirectories=is_closed)
    reopened = [edit for edit in narrowing(room, "sandbox").edits if edit.at[-1] == "allowRead"]
    assert [(edit.shown, edit.value) for edit in reopened] == [(LOCAL, ["~/.nvm", "~/apps/bin"])]


def test_it_can_rewrite_its_list_of_servers_until_that_is_denied(room):
    settings(room, CLOSED, deny=["Edit(.claude/**)"])
    room.write(".mcp.json", {"mcpServers": {"docs": {"url": "https://docs.test"}}})
    assert ".mcp.json" in findings(room.audit(), "self-grant")[0].summary
    write_edits(narrowing(room, "sandbox").edits)
    assert not findings(room.audit(), "self-grant")


@pytest.mark.parametrize(
    "rule", ["Bash({})", "WebFetch(domain:me:{}@x.org)", "WebFetch(domain:x.org/{})"]
)
def test_a_shapeless_secret_in_a_rule_is_not_shown(room, rule):
    secret = room.mint.github()[4:]
    room.write(PROJECT, {"permissions": {"allow": [rule.format(secret)]}})
    assert secret not in repr(room.audit())
