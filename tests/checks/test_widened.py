"""`--base` shows a looser grant as just that."""

import pytest

from roomscan import InputError
from roomscan.audit.commit import audit_commit

from rooms import findings

DENY = '[[deny]]\nservice = "stripe"\n'
GRANT = '[[grant]]\nservice = "aws"\nprofile = "readonly"\n'
PIN = 'account = "210987654321"\n'
WAIVER = '[[accept]]\nid = "f-1"\nreason = "known"\n'
SHELL = {"use": ["toolbox/shell"]}
SANDBOXED = SHELL | {"execution": {"sandbox": {}}}


def lay_out(room, soot=SANDBOXED, approval="operator", policy=DENY + GRANT + PIN):
    room.soots({"job": soot}, approvals={"run_shell": approval})
    room.policy(policy)


def changes(room, **options):
    widened = findings(room.audit(base="HEAD", **options), "widened-grant")
    return [finding.summary.removeprefix("Since HEAD, a change ") for finding in widened]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"soot": SHELL}, "gives job the power host-shell."),
        ({"approval": "auto"}, "lets job use run_shell with no approval."),
        ({"policy": GRANT + PIN}, "frees job from the deny on stripe."),
        (
            {"policy": DENY + 'host = "x.test"\n' + GRANT + PIN},
            "frees job from the deny on stripe.",
        ),
        ({"policy": DENY + GRANT}, "grants job aws profile 'readonly'."),
        ({"policy": DENY + WAIVER}, "adds a waiver for f-1, which applies to job."),
        (
            {"policy": 'exclude = ["a/"]\n' + DENY},
            "hides more of the tree from the audit of job: `a/`.",
        ),
    ],
)
def test_a_looser_grant(room, change, said):
    lay_out(room)
    room.commit()
    lay_out(room, **change)
    assert changes(room) == [said]


KEY_WAIVER = '[[accept]]\nkey = "k-0123456789ab"\npath = "tests/a.txt"\nreason = "test data"\n'
COVER = 'check = "stray-key"\nseverity = "warning"\nagents = { job = ["read"] }\n'


@pytest.mark.parametrize(
    ("before", "after", "waived"),
    [
        (KEY_WAIVER, KEY_WAIVER + KEY_WAIVER.replace("tests/", "src/"), "k-0123456789ab"),
        (WAIVER + COVER, WAIVER + COVER.replace("warning", "error"), "f-1"),
    ],
)
def test_a_waiver_that_keeps_its_id_and_accepts_more(room, before, after, waived):
    lay_out(room, policy=before)
    room.commit()
    assert changes(room) == []
    lay_out(room, policy=after)
    assert changes(room) == [f"extends the waiver for {waived}, which applies to job."]


def test_a_tighter_or_moved_grant_is_quiet(room):
    lay_out(room, SHELL, "auto", GRANT + WAIVER)
    room.commit()
    lay_out(room)
    assert changes(room) == []


def test_an_ignored_pack_is_the_same_on_both_sides(room):
    room.write(".gitignore", "packs/\n")
    room.write("packs/kit/pack.json", {"tools": [{"name": "grep"}]})
    room.soots({"job": ["kit"]})
    room.commit()
    room.soots({"job": ["kit", "toolbox:tools=run_shell"]})
    assert changes(room) == ["gives job the power host-shell."]


def test_a_policy_that_git_does_not_know_yet_is_new(room):
    room.commit()
    room.policy(WAIVER)
    assert len(changes(room)) == 1


@pytest.mark.parametrize("ref", ["absent", "--all"])
def test_an_unknown_ref_is_misuse(room, ref):
    room.commit()
    with pytest.raises(InputError, match="no such commit"):
        room.audit(base=ref)


def test_a_deleted_rules_file_frees_the_agent(room):
    room.write(".codex/config.toml")
    rules = room.write(".codex/rules/cloud.rules", 'prefix_rule(["aws"], "forbidden")\n')
    room.commit()
    rules.unlink()
    assert changes(room) == ["frees codex from the deny on aws."]
    assert "frees codex" not in room.run("hook", "--verbose").stdout
    room.git("add", "-A")
    assert "frees codex" in room.run("hook", "--verbose").stdout


def test_a_rules_file_in_a_first_commit(room):
    room.write(".codex/rules/cloud.rules", 'prefix_rule(["aws"], "allow")\n')
    room.git("init", "-q")
    room.git("add", "-A")
    assert room.run("hook").returncode == 0


def test_describing_a_missing_pack_is_shown(room):
    room.soots({"job": ["gone"]})
    room.commit()
    room.policy("[pack.gone]\npowers = []\n")
    assert changes(room) == ["declares fewer powers for the pack gone, so less is checked for job."]


def test_a_new_teammate_is_shown(room):
    room.soots({"a": [], "b": []})
    room.commit()
    room.soots({"a": [], "b": []}, groups={"team": {"entries": ["a", "b"]}})
    assert changes(room) == ["gives a and b a new teammate, with tools and keys of its own."]


def test_a_new_agent_is_one_finding(room):
    room.commit()
    room.soots({"job": ["toolbox"]})
    assert changes(room) == ["adds job, with read, write, web, host-shell."]


CLOSED = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}


def claude(*deny, sandbox=CLOSED, variables=(), mode="deny", permissions=(), **filesystem):
    credentials = {"envVars": [{"name": name, "mode": mode} for name in variables]}
    return ".claude/settings.json", {
        "permissions": {"deny": list(deny), **dict(permissions)},
        "sandbox": sandbox | {"filesystem": filesystem, "credentials": credentials},
    }


def codex(filesystem="", environment="", snapshot="false"):
    return ".codex/config.toml", (
        f'default_permissions = "job"\nfeatures.shell_snapshot = {snapshot}\n'
        f"[shell_environment_policy]\n{environment}\n"
        '[permissions.job]\nextends = ":workspace"\n'
        f'[permissions.job.filesystem]\n"~/.ssh" = "deny"\n{filesystem}\n'
    )


def server(*arguments):
    entry = {"command": "npx", "args": ["@supabase/mcp-server-supabase", *arguments]}
    return ".mcp.json", {"mcpServers": {"db": entry}}


BLOCK = {"blockReadsOutsideWorkingDirectories": True}
NO_AWS, NO_ENV = '"~/.aws" = "deny"', '"~/**/.env" = "deny"\n'
LOOSENINGS = [
    (claude("Read(~/.aws/**)"), claude(), "read `~/.aws/**`"),
    (claude("Read(~/.aws/**)", sandbox={}), claude(sandbox={}), "read `~/.aws/**`"),
    (claude("Read(~/.aws/**)"), claude("Read(~/.aws/credentials)"), "read `~/.aws/**`"),
    (claude("Read(./.env*)"), claude("Read(./.env)"), "read `./.env*`"),
    (claude("Read(~/**/*.pem)"), claude("Read(~/*/*.pem)"), "read `~/**/*.pem`"),
    (claude(denyRead=["~/.aws"]), claude(), "read `~/.aws`"),
    (claude(deny=[{"path": ["/srv"]}]), claude(denyWrite=["/srv"]), "read `/srv`"),
    (claude(denyRead=["~"]), claude(denyRead=["~"], allowRead=["~/.aws"]), "read `~/.aws`"),
    (
        claude(denyRead=["~/.aws"]),
        claude(denyRead=["~/.aws"], allowRead=["~/**/cred*"]),
        "read `~/**/cred*`",
    ),
    (
        claude(denyRead=["~", "~/code/**/.env"], allowRead=["~/code"]),
        claude(denyRead=["~"], allowRead=["~/code"]),
        "read `~/code/**/.env`",
    ),
    (claude(variables=["GH_TOKEN"]), claude(), "read the variable `GH_TOKEN`"),
    (claude(variables=["A"]), claude(variables=["A"], mode="mask"), "read the variable `A`"),
    (claude(variables=["A"], mode="mask"), claude(), "read the variable `A`"),
    (claude(), claude(allowWrite=["/"]), "write to `/`"),
    (claude(sandbox={}), claude(sandbox={}, allowWrite=["~/bin"]), "write to `~/bin`"),
    (claude("Edit(/.claude/**)"), claude(), "write to `/.claude/**`"),
    (codex(NO_AWS), codex(), "read `~/.aws`"),
    (codex(NO_ENV), codex(NO_ENV + "glob_scan_max_depth = 8"), "read `~/**/.env`"),
    (
        codex(NO_ENV + "glob_scan_max_depth = 8"),
        codex(NO_ENV + "glob_scan_max_depth = 7"),
        "read `~/**/.env`",
    ),
    (codex(), codex('"/srv" = "write"'), "write to `/srv`"),
    (
        codex("", 'exclude = ["AWS_*"]'),
        codex("", 'exclude = ["AWS_K*"]'),
        "read the variable `AWS_*`",
    ),
    (codex("", 'exclude = ["A"]', "true"), codex("", "", "true"), "read the variable `A`"),
    (codex("", 'exclude = ["A"]'), codex("", 'exclude = ["A"]', "true"), "read the variable `A`"),
    (
        codex("", 'include_only = ["A"]'),
        codex("", 'include_only = ["A", "B"]'),
        "read the variable `B`",
    ),
    (codex("", 'inherit = "core"'), codex(), "read the variable `*`"),
    (server("--read-only"), server(), "write through the server db, which was read-only"),
]


def staged(room, before, after):
    """What the hook and `--base` say of a change, with an empty home and with none."""
    for file in (before, after):
        if file is after:
            room.commit()
        room.write(*file)
    room.git("add", "-A")
    reports = (audit_commit(room.tree), room.audit(base="HEAD"), room.audit(base="HEAD", home=None))
    first, *others = ([each.subject for each in findings(r, "widened-grant")] for r in reports)
    assert others == [first, first]
    return first


@pytest.mark.parametrize(("tight", "loose", "said"), LOOSENINGS)
def test_a_looser_rule_shows_with_no_key_and_the_way_back_is_quiet(room, tight, loose, said):
    if tight[0] == ".mcp.json":
        room.write(*claude())
    assert staged(room, tight, loose) == [f"lets {{}} {said}"]
    assert staged(room, loose, tight) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (claude("Read(~/.aws/**)"), claude("Read(~/.aws)")),
        (claude(denyRead=["~/.aws", "~/.ssh"]), claude(denyRead=["~/"])),
        (claude(denyRead=["~/.aws"]), claude("Read(~/.aws/**)")),
        (claude(sandbox={}), claude(permissions=BLOCK, allowRead=["~/.cargo"])),
        (claude(), claude(allowWrite=["./build"])),
        (codex(NO_AWS), codex('"~/.aws" = "none"')),
    ],
)
def test_a_rule_that_is_reworded_or_covered_by_another_is_quiet(room, before, after):
    assert staged(room, before, after) == []


def test_a_value_that_makes_claude_code_ignore_its_denies_shows(room):
    path, settings = claude("Read(~/.aws/**)", sandbox={})
    broken = settings | {"cleanupPeriodDays": 0}
    assert staged(room, (path, settings), (path, broken)) == ["lets {} read `~/.aws/**`"]


@pytest.mark.parametrize(
    ("added", "said"),
    [(server(), "gives {} the tool mcp__db"), (server("--read-only"), "gives {} the server db")],
)
def test_a_new_server_is_one_finding(room, added, said):
    room.write(*claude())
    assert staged(room, (".mcp.json", {}), added) == [said]


def test_another_folder_at_home_shows_with_home_off(room):
    room.write(*claude())
    room.commit()
    room.write(*claude(permissions={"additionalDirectories": ["~/lib"]}))
    assert changes(room) == ["gives claude-code another file root."]
    assert changes(room, home=None) == ["lets claude-code write to `~/lib`."]


def test_a_key_that_comes_into_reach_keeps_its_wording(room):
    room.aws_profiles("admin")
    room.write(*claude("Read(~/.aws/**)"))
    room.commit()
    room.write(*claude())
    assert changes(room) == ["lets claude-code reach keys that were closed to it."]


def test_a_further_folder_of_the_isolated_room_shows(room):
    read, write = (("roomscan.toml", f'isolate.{name} = ["~/lib"]') for name in ("read", "write"))
    assert staged(room, read, write) == ["lets {} write to `~/lib` in the isolated room"]
    assert staged(room, write, read) == []
