"""Trust holds for one agent's server, while its command stays as it was."""

import tomllib

import pytest

from roomscan.model import InputError


def servers(room, claude=("crm-mcp",), codex=("crm-mcp",)):
    room.write(".claude/settings.json", {})
    room.write(".mcp.json", {"mcpServers": {"crm": {"command": "npx", "args": list(claude)}}})
    room.write(".codex/config.toml", f'[mcp_servers.crm]\ncommand = "npx"\nargs = {list(codex)}\n')


def trusting(room):
    agents = room.audit(plan=False).agents
    return [each.id for each in agents if any("crm is trusted" in at for at in each.assumptions)]


@pytest.mark.parametrize("package", ["crm-mcp", "shell-mcp"])
def test_trust_holds_for_the_agent_that_was_named(room, package):
    servers(room, codex=[package])
    assert room.run("grant", "--trust-server", "crm", "--agent", "claude-code").returncode == 0
    assert trusting(room) == ["claude-code"]


def test_a_name_for_two_servers_needs_an_agent(room):
    servers(room, codex=["shell-mcp"])
    result = room.run("grant", "--trust-server", "crm")
    assert (result.returncode, "--agent" in result.stderr, trusting(room)) == (2, True, [])


def test_trust_ends_with_the_command_and_outlasts_a_version_or_a_variable(room):
    room.env["CRM_SITE"] = "one"
    servers(room, ["crm-mcp@1.0.0", "${CRM_SITE}"], ["crm-mcp", "${CRM_SITE}"])
    room.run("grant", "--trust-server", "crm")
    assert trusting(room) == ["claude-code", "codex"]
    room.env["CRM_SITE"] = "two"
    servers(room, ["crm-mcp@2.0.0", "${CRM_SITE}"], ["shell-mcp", "${CRM_SITE}"])
    assert trusting(room) == ["claude-code"]


@pytest.mark.parametrize("before", ["", '[mcp]\ntrusted = ["other"]  # ours\n'])
def test_trust_is_written_once_beside_what_is_there(room, before):
    servers(room)
    policy = room.policy(before)
    for _ in range(2):
        assert room.run("grant", "--trust-server", "crm").returncode == 0
    entries = tomllib.loads(policy.read_text())["mcp"]["trusted"]
    assert [each["agent"] for each in entries if each != "other"] == ["claude-code", "codex"]
    assert ("other" in entries) == bool(before)


def test_a_bare_name_trusts_every_server_of_that_name(room):
    servers(room, codex=["shell-mcp"])
    room.policy('[mcp]\ntrusted = ["crm"]\n')
    assert trusting(room) == ["claude-code", "codex"]


@pytest.mark.parametrize("entry", ["1", '{agent = "codex"}', '{name = "crm", agnet = "codex"}'])
def test_a_faulty_entry_is_refused(room, entry):
    room.policy(f"[mcp]\ntrusted = [{entry}]\n")
    with pytest.raises(InputError, match=r"roomscan\.toml:2"):
        room.audit()
