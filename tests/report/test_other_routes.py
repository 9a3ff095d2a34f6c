"""A finding that several agents share gives the route of each."""

import crowded

from roomscan.report import html, sarif, text

from rooms import findings


def test_each_format_gives_both_agents_ways_to_a_key(room):
    room.aws_profiles("admin")
    room.write(".claude/settings.json", {})
    room.write(".codex/config.toml", "")
    report = room.audit()
    [finding] = findings(report, "stray-key")
    [other] = finding.other_routes
    assert (finding.route[0].split()[0], other.agents) == ("claude-code", ("codex",))
    assert other.steps[1:] == finding.route[1:]
    outputs = [each.check(report) for each in (text, sarif, html)]
    outputs += [room.run("explain", finding.id).stdout, room.run("check", "-f", "json").stdout]
    assert all("codex has host-shell" in output for output in outputs)


def test_no_agent_of_a_shared_finding_is_left_without_a_route(room):
    crowded.lay_out(room.folder, room.mint)
    shared = [
        each
        for check in ("second-key", "stray-key", "exposed-grant", "ungated-tool")
        for each in findings(room.audit(plan=False), check)
        if each.agents[1:] and (each.key or check == "ungated-tool")
    ]
    assert len(shared) > 100
    for finding in shared:
        others = [agent for route in finding.other_routes for agent in route.agents]
        assert sorted([finding.route[0].split()[0], *others]) == list(finding.agents)
