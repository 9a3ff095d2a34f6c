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

from roomscan.agents.codex import config as config_files
from roomscan.model import InputError, Target

from rooms import findings

PROJECT, USER = ".codex/config.toml", "~/.codex/config.toml"
RULES = ".codex/rules/team.rules"
NEVER = 'approval_policy = "never"\n'
READ_ONLY = 'sandbox_mode = "read-only"\n'
FULL_ACCESS = 'sandbox_mode = "danger-full-access"\n'
NO_SNAPSHOT = "features.shell_snapshot = false\n"
ENVIRONMENT = "[shell_environment_policy]\n"


def configure(room, project="", user="", trust="trusted"):
    room.write(PROJECT, project)
    trusting = f'\n[projects."{room.tree}"]\ntrust_level = "{trust}"\n' if trust else ""
    room.write(USER, user + trusting)


def profile(filesystem, extends=":workspace"):
    parent = f'extends = "{extends}"\n' if extends else ""
    table = f"[permissions.job]\n{parent}[permissions.job.filesystem]\n{filesystem}\n"
    return f'default_permissions = "job"\n{table}'


NO_AWS = profile('"~/.aws" = "deny"')


def test_it_is_an_agent_only_with_files_in_the_tree_or_by_name(room):
    room.write(USER, "")
    assert agent_of(room).id == "default"
    assert agent_of(room, agents=["codex"]).id == "codex"
    room.write(RULES, "")
    assert agent_of(room).id == "codex"


def test_read_only_still_reads_the_disk_and_passes_secret_variables_on(room):
    furnish(room)
    configure(room, READ_ONLY + NEVER)
    assert agent_of(room).powers == ("read", "web", "sandboxed-shell")
    assert reached(room) == BOTH


@pytest.mark.parametrize(
    ("project", "on_host"),
    [
        (READ_ONLY, True),
        ('approval_policy = "on-failure"', True),
        ("approval_policy = {granular = {sandbox_approval = true}}", True),
        ("approval_policy = {granular = {sandbox_approval = false}}", False),
        (NEVER, False),
        (NEVER + FULL_ACCESS, True),
        (NEVER + 'default_permissions = ":danger-full-access"', True),
        (NO_AWS, False),
        (NO_AWS + '[permissions.job.network.unix_sockets]\n"/run/docker.sock" = "allow"', True),
        (NO_AWS + '[mcp_servers.files]\ncommand = "serve"', True),
        (NO_AWS + '[mcp_servers.files]\ncommand = "serve"\nenabled = false', False),
        (NO_AWS + '[mcp_servers.docs]\nurl = "https://docs.test"', False),
    ],
)
def test_a_sandbox_that_a_command_can_leave_is_a_host_shell(room, project, on_host):
    configure(room, project)
    assert ("host-shell" in agent_of(room).powers) == on_host


@pytest.mark.parametrize(
    ("user", "project", "hidden"),
    [
        ("", "ignore_default_excludes = false", True),
        ("", 'inherit = "core"', True),
        ("", 'exclude = ["gh_*"]', True),
        ("", 'exclude = ["AWS_*"]', False),
        ("", 'include_only = ["PATH"]', True),
        ("", 'include_only = ["*"]', False),
        ("", 'filters = {"GH_*" = "exclude"}', True),
        ('filters = {"GH_*" = "exclude"}', 'filters = {"AWS_*" = "exclude"}', True),
        ('filters = {"GH_*" = "exclude"}', 'filters = {"gh_*" = "include"}', False),
        ('filters = {"GH_*" = "exclude"}', 'exclude = ["AWS_*"]', False),
        ('exclude = ["GH_*"]', 'exclude = ["AWS_*"]', False),
    ],
)
def test_the_environment_policy_decides_which_variables_pass(room, user, project, hidden):
    furnish(room)
    configure(room, NEVER + NO_SNAPSHOT + ENVIRONMENT + project, ENVIRONMENT + user)
    assert (TOKEN not in reached(room)) == hidden


def test_no_variable_filter_counts_while_shell_snapshots_are_on(room):
    furnish(room)
    configure(room, NEVER + ENVIRONMENT + 'inherit = "none"')
    assert TOKEN in reached(room)
    assert "shell snapshot" in agent_of(room).openings[1].step


@pytest.mark.parametrize(
    ("project", "hidden"),
    [
        (NO_AWS, True),
        (profile('"~/.aws" = "none"'), True),
        (profile('"~" = {".aws" = "deny"}'), True),
        (profile('"~/**/credentials" = "deny"'), True),
        (profile('":root" = "deny"\n":minimal" = "read"', ":read-only"), True),
        (profile('":root" = "deny"\n"~/.aws" = "read"'), False),
        (profile('"~/.ssh" = "deny"'), False),
        (profile('":workspace_roots" = {"**/credentials" = "deny"}'), False),
        (NEVER + profile('":minimal" = "read"', extends=None), True),
        (profile('"~/.ssh" = "deny"', extends=None), False),
        (READ_ONLY + NEVER + NO_AWS, True),
    ],
)
def test_a_profile_decides_which_paths_are_read(room, project, hidden):
    furnish(room)
    configure(room, project)
    assert (CREDENTIALS not in reached(room)) == hidden


def test_a_profile_inherits_from_one_in_another_layer(room):
    furnish(room)
    configure(room, 'default_permissions = "own"\npermissions.own.extends = "job"', NO_AWS)
    assert reached(room) == {TOKEN}


@pytest.mark.parametrize(
    ("trust", "narrows", "widens"),
    [("trusted", True, True), ("untrusted", False, False), (None, False, True)],
)
def test_project_files_count_by_trust_and_doubt_takes_the_wider(room, trust, narrows, widens):
    furnish(room)
    configure(room, NO_AWS, trust=trust)
    assert (CREDENTIALS not in reached(room)) == narrows
    assert ("not marked trusted" in agent_of(room).openings[-1].step) != narrows
    configure(room, FULL_ACCESS, NO_AWS, trust)
    assert (CREDENTIALS in reached(room)) == widens


def test_the_repository_above_the_tree_has_a_layer_and_the_trust(room):
    configure(room, NEVER)
    room.write("app/.codex/config.toml", READ_ONLY)
    room.commit()
    room.tree /= "app"
    assert agent_of(room).powers == ("read", "web", "sandboxed-shell")


def test_a_selected_profile_overrides_and_the_home_can_move(room):
    room.write("~/cx/config.toml", READ_ONLY)
    room.write("~/cx/ci.config.toml", "\n" + FULL_ACCESS)
    agent = agent_of(room, command=["env", "CODEX_HOME=~/cx", "codex", "-p", "ci"])
    assert "no sandbox (~/cx/ci.config.toml:2)" in agent.openings[0].step


def test_system_files_count_only_for_the_real_machine(room, monkeypatch):
    monkeypatch.setattr(config_files, "SYSTEM_FOLDERS", [str(room.folder / "etc")])
    configure(room)
    room.write("../etc/config.toml", NEVER)
    room.write(
        "../etc/requirements.toml",
        'allowed_approval_policies = ["on-request"]\n'
        'rules.prefix_rules = [{pattern = [{token = "aws"}], decision = "forbidden"}]\n',
    )
    assert "host-shell" in agent_of(room).powers
    declared = with_system(room)
    assert "host-shell" not in declared.agents[0].powers
    assert [deny.target for deny in declared.agents[0].denies] == [Target("aws")]
    assert "allowed_approval_policies" in declared.blind_spots[0].reason


def test_writable_roots_join_the_tree_but_home_is_never_walked(room):
    room.write("~/lib/.env", f"GH_TOKEN={room.mint.github()}\n")
    roots = '[sandbox_workspace_write]\nwritable_roots = ["~/lib", "~", "/"]\nnetwork_access = true'
    configure(room, NEVER + roots)
    agent = agent_of(room)
    assert (agent.roots, agent.hosts) == ((str(room.home / "lib"),), ("*",))
    assert findings(room.audit(), "stray-key")[0].severity == "error"


def test_a_forbidden_command_or_a_denied_host_is_a_deny_on_its_service(room):
    furnish(room)
    configure(room, profile("") + '[permissions.job.network.domains]\n"**.stripe.com" = "deny"')
    room.write(RULES, '# x\nprefix_rule([["aws", "psql"], "rm"], decision = "forbidden")\n')
    assert {deny.target.service for deny in agent_of(room).denies} == {"aws", "postgres", "stripe"}
    assert f"the deny on aws ({RULES}:2)" in findings(room.audit(), "second-key")[0].summary


def test_an_allow_rule_leaves_the_sandbox_with_no_prompt(room):
    configure(room, READ_ONLY + NEVER)
    secret = room.mint.password()
    room.write("~/.codex/rules/default.rules", f'prefix_rule(pattern=["gh", "api", "{secret}"])')
    agent = agent_of(room)
    assert "host-shell" in agent.powers
    assert unasked(agent) == {"shell(gh api ... *)"}


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        (READ_ONLY, set()),
        (READ_ONLY + 'approvals_reviewer = "auto_review"', {"shell"}),
        ("", {"apply_patch", "sandboxed shell"}),
        (FULL_ACCESS, {"apply_patch", "shell"}),
    ],
)
def test_which_calls_run_with_no_prompt(room, project, expected):
    configure(room, project)
    assert unasked(agent_of(room)) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [(PROJECT, FULL_ACCESS), (PROJECT, ""), (RULES, 'prefix_rule(["gh"])')],
)
def test_a_looser_setting_shows_against_the_base(room, path, text):
    configure(room, READ_ONLY)
    room.commit()
    assert not findings(room.audit(base="HEAD"), "widened-grant")
    room.write(path, text)
    assert findings(room.audit(base="HEAD"), "widened-grant")


def test_the_workspace_sandbox_guards_its_own_files(room):
    configure(room, NEVER)
    assert not findings(room.audit(), "self-grant")
    configure(room, NEVER + profile('":workspace_roots" = {"." = "write"}', extends=None))
    assert PROJECT in findings(room.audit(), "self-grant")[0].summary


def test_the_policy_settles_what_the_files_leave_open(room):
    furnish(room)
    configure(room, NO_SNAPSHOT + ENVIRONMENT + 'inherit = "none"', trust=None)
    room.policy("[agent.codex]\nsandboxed = true\n")
    assert reached(room) == {CREDENTIALS}


@pytest.mark.parametrize(("project", "claim"), [(FULL_ACCESS, "true"), (NEVER, "false")])
def test_the_policy_may_not_contradict_the_files(room, project, claim):
    configure(room, project)
    room.policy(f"[agent.codex]\nsandboxed = {claim}\n")
    with pytest.raises(InputError, match=r"roomscan.toml:1: `sandboxed` contradicts"):
        room.audit()


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        (PROJECT, "\nmodel =", "2:8: not TOML"),
        (PROJECT, '\nsandbox_mode = "readonly"', "2: `sandbox_mode` must be one of"),
        (PROJECT, 'default_permissions = "job"', "1: `default_permissions` names no profile"),
        (PROJECT, profile("", extends="job"), "3: `permissions.job.extends` leads round"),
        (PROJECT, profile('"~" = "hide"'), "5: a path's access must be"),
        (PROJECT, 'approval_policy = "untrusted"', "1: Codex does not start"),
        (USER, '\nprofile = "ci"', "2: Codex does not start"),
        (PROJECT, profile("glob_scan_max_depth = 0"), "5: `glob_scan_max_depth` must be"),
        (RULES, "\nprefix_rule(]", "2: not Starlark"),
    ],
)
def test_a_broken_file_is_named_with_its_place_and_cause(room, path, text, message):
    configure(room)
    room.write(path, text)
    with pytest.raises(InputError, match=f"{path}:{message}"):
        room.audit()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (PROJECT, 'model = "x"\nsandbox_permissions = ["disk-full-write-access"]'),
        (PROJECT, ENVIRONMENT + 'forward = ["*"]'),
        (PROJECT, profile('":home" = "read"')),
        (RULES, 'for name in ["aws"]:\n    prefix_rule([name])'),
        (RULES, "prefix_rule(pattern = TOOLS)"),
    ],
)
def test_what_may_widen_access_and_is_not_understood_is_a_blind_spot(room, path, text):
    configure(room)
    room.write(path, text)
    assert [spot.path for spot in room.audit().blind_spots] == [path]


def test_files_saved_on_windows_read_the_same(room):
    furnish(room)
    configure(room, NO_AWS)
    rules = '\nprefix_rule(\n    ["gh"],\n    "forbidden",\n)\n'
    room.write(RULES, rules)
    expected = room.audit().findings
    for path, text in ((PROJECT, NO_AWS), (RULES, rules)):
        room.write(path, "\ufeff" + text.replace("\n", "\r\n"))
    assert room.audit().findings == expected


@pytest.mark.parametrize("trust", ["trusted", "untrusted", None])
@pytest.mark.parametrize(
    ("project", "user"),
    [
        ("", ""),
        (FULL_ACCESS + NEVER, 'sandbox_mode = "workspace-write"'),
        ("", "[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ['~/lib']"),
        (profile(f'"{CREDENTIALS}" = "read"\n"~/tmp" = "write"'), ""),
        (ENVIRONMENT + "ignore_default_excludes = false", ENVIRONMENT + "exclude = ['X']"),
    ],
)
def test_carrying_out_the_narrowings_leaves_nothing_to_find(room, project, user, trust):
    furnish(room)
    configure(room, project, user, trust)
    write_edits(narrowing(room, "sandbox").edits)
    assert reached(room) == set()
    write_edits(narrowing(room, "gate").edits)
    assert findings(room.audit()) == []


def test_the_narrowing_keeps_to_the_form_of_filter_in_use(room):
    furnish(room)
    configure(room, ENVIRONMENT + "filters = {X = 'exclude'}")
    found = narrowing(room, "sandbox")
    assert ("shell_environment_policy", "filters", "GH_TOKEN") in [e.at for e in found.edits]
    write_edits(found.edits)
    assert reached(room).isdisjoint(BOTH)


@pytest.mark.parametrize(
    ("trust", "project", "file", "trusts"),
    [
        ("trusted", "", PROJECT, False),
        (None, "", PROJECT, True),
        ("untrusted", "", USER, False),
        (None, '[mcp_servers.files]\ncommand = "serve"', USER, False),
        (None, '[plugins."a@b"]\nenabled = true', USER, False),
    ],
)
def test_the_narrowing_edits_the_file_that_is_loaded(room, trust, project, file, trusts):
    furnish(room)
    configure(room, project, trust=trust)
    found = narrowing(room, "sandbox")
    trusting = [edit for edit in found.edits if edit.at[0] == "projects"]
    assert [edit.shown for edit in trusting] == [USER] * trusts
    assert {edit.shown for edit in found.edits if edit not in trusting} == {file}
    assert ("all your projects" in found.caution) == (file == USER)


def test_the_policy_s_word_for_the_sandbox_does_not_spare_a_step_the_trust(room):
    furnish(room)
    configure(room, trust=None)
    room.policy("[agent.codex]\nsandboxed = true\n")
    assert "trust_level" in [edit.at[-1] for edit in narrowing(room, "sandbox").edits]


def test_switching_a_server_off_is_a_narrowing_of_its_own(room):
    furnish(room)
    configure(room, user='[mcp_servers.files]\ncommand = "serve"')
    assert "mcp_servers" not in repr(narrowing(room, "sandbox").edits)
    write_edits(narrowing(room, "servers").edits)
    assert reached(room) == set()


def test_a_tool_s_own_approval_mode_overrides_its_server_s(room):
    server = '[mcp_servers.db]\nurl = "https://db.test"\ntools.drop.approval_mode = "approve"'
    configure(room, READ_ONLY + server)
    assert unasked(agent_of(room)) == {"mcp__db__drop"}
    write_edits(narrowing(room, "gate").edits)
    assert unasked(agent_of(room)) == set()


def test_a_key_that_the_configuration_exports_is_reached_until_it_is_removed(room):
    exported = f'{ENVIRONMENT}set.GH_TOKEN = "{room.mint.github()}"'
    configure(room, profile('"~/.codex" = "deny"'), exported)
    assert reached(room) == {USER}
    write_edits(narrowing(room, "sandbox").edits)
    assert reached(room) == set()


def test_the_plan_leads_to_a_pass(room):
    furnish(room)
    configure(room, READ_ONLY)
    room.write(RULES, 'prefix_rule([["aws", "gh"]], "forbidden")')
    (step,) = [each for each in room.audit().plan if not each.isolates]
    write_edits(step.edits)
    assert room.audit().verdict == "pass"


def test_the_key_of_its_own_provider_is_granted(room):
    room.env["GATEWAY_API_KEY"] = room.mint("{{alnum:40}}")
    configure(room)
    assert findings(room.audit(), "stray-key")
    configure(room, user='model_providers.gateway.env_key = "GATEWAY_API_KEY"')
    assert not findings(room.audit(), "stray-key")
