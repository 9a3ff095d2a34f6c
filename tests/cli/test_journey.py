"""From a first FAIL to a pass on a cluttered laptop: three commands, and no edit by hand."""

import json
import re

import full_home
import pytest
from isolation import needs, snapshot

from rooms import Room

MOST_LINES = 150
PLACES = ("STRIPE_KEY", "~/.ssh/work")  # a crowded report does not list every id
INSTRUCTIONS = ".claude/CLAUDE.md"  # Claude Code loads it itself, so no setting hides its key
IMAGE = "ghcr.io/github/github-mcp-server"
SERVER = {
    "command": "docker",
    "args": ["run", "-i", "--rm", "-e", "GITHUB_PERSONAL_ACCESS_TOKEN", IMAGE],
    "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "${GH_MCP_PAT}"},
}


@pytest.fixture
def laptop(room):
    full_home.lay_out(room.home, room.mint)
    return room


def key_id(room, service, path):
    keys = (key for key in room.audit(plan=False).keys if key.service == service)
    return next(key.id for key in keys if any(str(at).startswith(path) for at in key.locations))


def files_at_home(room):
    return {path: content for path, content in snapshot(room.home).items() if content is not False}


def ends_in_a_pass(*results):
    assert [result.returncode for result in results] == [1, 0, 0], results[-1].stderr
    assert sum((each.stdout + each.stderr).count("\n") for each in results) < MOST_LINES


def clone(room, folder):
    (folder / "second").mkdir()
    teammate = Room(folder / "second", seed="teammate")
    teammate.git("clone", "-q", room.tree, ".")
    return teammate


def usable(report):
    """The granted keys that their agent can read."""
    return {key for agent, _, key in report.reached if (agent, key) in report.granted}


@needs("bwrap", "pasta")
@pytest.mark.usefixtures("no_outside")
def test_a_soot_whose_shell_uses_a_profile(laptop):
    laptop.soots({"job": ["toolbox"]})
    laptop.commit()
    before = files_at_home(laptop)
    first = laptop.run("check")
    assert "first `roomscan grant` its id" in first.stdout
    finding = re.search(r"(f-\w+) .*~/\.aws/credentials:\d+ +'admin'", first.stdout)[1]
    # The cluster `eks` trusts that profile, so the grant must cover both.
    (cluster,) = (key.id for key in laptop.audit(plan=False).keys if key.profile == "eks")
    granted = laptop.run("grant", finding, cluster)
    profiles = "grep '^\\[' ~/.aws/credentials; grep -c secret_access_key ~/.aws/credentials"
    started = laptop.run("run", "--isolate", "--", "/bin/sh", "-c", profiles)
    ends_in_a_pass(first, granted, started)
    assert "1. start the agent with `roomscan run --isolate" in laptop.run("check").stdout
    assert (started.stdout, files_at_home(laptop)) == ("[admin]\n1\n", before)


def test_a_soot_with_a_key_in_its_tree(laptop):
    laptop.soots({"job": ["toolbox"]})
    laptop.write(".env", f"STRIPE_KEY={laptop.mint.stripe()}\n")
    stripe = key_id(laptop, "stripe", ".env")
    ends_in_a_pass(laptop.run("check"), laptop.run("grant", stripe), laptop.run("fix", "--yes"))
    report = laptop.audit()
    assert (usable(report), "sandboxed-shell" in report.agents[0].powers) == ({stripe}, True)


def set_up_claude_code(room, *denied):
    """Gives the ids of the keys that its shell is meant to have."""
    room.write(".claude/settings.json", {"permissions": {"deny": ["Bash(make clean)", *denied]}})
    room.write(".mcp.json", {"mcpServers": {"github": SERVER}})
    room.env |= {"GH_MCP_PAT": room.mint.github(), "STRIPE_KEY": room.mint.stripe()}
    room.commit()
    return {key_id(room, "stripe", "$STRIPE_KEY"), key_id(room, "ssh", "~/.ssh/work")}


@needs("bwrap", "pasta")
@pytest.mark.usefixtures("no_outside")
def test_claude_code_with_servers_that_no_setting_confines(laptop):
    set_up_claude_code(laptop)
    first, granted = laptop.run("check"), laptop.run("grant", *PLACES)
    report = laptop.audit()
    assert not any(step.breaks for step in report.plan) and not report.plan[0].caution
    assert len(report.plan[0].closes) == sum(map(report.fails, report.findings))
    script = """test "$STRIPE_KEY" -a "$GH_MCP_PAT" || exit 9
        ls ~/.ssh/work ~/.ssh/id_* 2>/dev/null | wc -l
        grep -oE 'ghp_|github_pat_|--api-token' ~/.claude.json | wc -l"""
    started = laptop.run("run", "--isolate", "--", "/bin/sh", "-c", script)
    ends_in_a_pass(first, granted, started)
    assert started.stdout.split() == ["1", "2"]


def test_claude_code_and_then_a_teammate(laptop, tmp_path):
    (laptop.home / INSTRUCTIONS).unlink()
    wanted = set_up_claude_code(laptop, "mcp__github__merge_pull_request")
    servers = laptop.audit(plan=False).agents[0].servers
    first = laptop.run("check")
    trust = re.search("roomscan grant (--trust-server .*)", first.stdout)[1].split()
    ends_in_a_pass(first, laptop.run("grant", *PLACES, *trust), laptop.run("fix", "-y", "--global"))
    report = laptop.audit()
    assert wanted <= usable(report)
    assert [each.name for each in report.agents[0].servers] == [each.name for each in servers]
    settings = json.loads((laptop.tree / ".claude/settings.json").read_text())
    assert settings["permissions"]["deny"][0] == "Bash(make clean)"

    laptop.commit()
    teammate = clone(laptop, tmp_path)
    assert not re.search("ssh|work|zendesk", (teammate.tree / "roomscan.toml").read_text())
    full_home.lay_out(teammate.home, teammate.mint)
    (teammate.home / INSTRUCTIONS).unlink()
    teammate.write("~/.ssh/bob_deploy", teammate.mint.private_key())
    teammate.env |= {"GH_MCP_PAT": teammate.mint.github(), "STRIPE_KEY": teammate.mint.stripe()}
    own = key_id(teammate, "ssh", "~/.ssh/bob_deploy")
    assert teammate.run("grant", "--local", own, *trust).returncode == 0
    # Their git settings hold a token, which only their own settings can deny.
    assert teammate.run("fix", "--yes", "--global").returncode == 0
    report = teammate.audit()
    assert (report.verdict, teammate.git("status", "--porcelain").stdout) == ("pass", "")
    assert own in usable(report)


def test_a_teammate_passes_with_one_local_grant_for_each_key(room, tmp_path):
    def move_in(laptop, user):
        laptop.write(f"~/.ssh/{user}_deploy", laptop.mint.private_key())
        login = f"github.com:\n  user: {user}\n  oauth_token: {laptop.mint.github()}\n"
        laptop.write("~/.config/gh/hosts.yml", login)
        laptop.aws_profiles("readonly")
        return {key.service: key.id for key in laptop.audit().keys}

    room.soots({"job": ["toolbox"]})
    room.policy('[[deny]]\nservice = "ssh"\n[[deny]]\nservice = "github"\n')
    room.commit()
    assert room.run("grant", *move_in(room, "ana").values()).returncode == 0
    room.commit()
    assert room.audit().verdict == "pass"
    assert room.git("grep", "-w", "-e", "ana", "-e", "ana_deploy", check=False).stdout == ""

    teammate = clone(room, tmp_path)
    own = move_in(teammate, "bob")
    for service in ("ssh", "github"):
        assert teammate.audit().verdict == "fail"
        teammate.run("grant", "--local", own[service])
    report = teammate.audit()
    assert (report.verdict, usable(report)) == ("pass", set(own.values()))
    assert teammate.git("status", "--porcelain").stdout == ""
