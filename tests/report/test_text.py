"""The report in a terminal: short, whole where it may be copied, and ending in the verdict."""

import itertools
import json
import re

import crowded
import pytest

from roomscan.model import Step
from roomscan.report import text
from roomscan.report.page import Page

DENY = '[[deny]]\nservice = "github"\n'


def fifty_keys(room, in_env=25):
    strays = (line for _, line in crowded.strays(room.mint))
    for number, line in enumerate(itertools.islice(strays, 50)):
        if number < in_env:
            name, _, value = line.removeprefix("export ").strip().partition("=")
            room.env[name] = value
        else:
            room.write(f"apps/a{number}/.env", line)


def test_fifty_findings_fit_in_100_lines_and_each_is_there(room):
    fifty_keys(room)
    report = room.audit()
    lines = text.check(report).splitlines()
    assert len(report.findings) >= 50
    assert len(lines) <= 100
    assert [each.id for each in report.findings if each.id not in "".join(lines)] == []
    assert lines[-1].startswith("FAIL  ")
    assert sum("routes begin" in line for line in lines) == 2


def test_verbose_gives_every_route(room):
    fifty_keys(room)
    whole = " ".join(room.run("check", "--verbose").stdout.split())
    assert all(step in whole for finding in room.audit().findings for step in finding.route)


def test_a_pass_is_short(room):
    fifty_keys(room, in_env=0)
    report = room.audit()._replace(verdict="pass", plan=())
    warnings = tuple(each._replace(severity="warning") for each in report.findings)
    lines = text.check(report._replace(findings=warnings)).splitlines()
    assert (len(lines) <= 22, lines[-1][:4], len(warnings) > 10) == (True, "PASS", True)


@pytest.mark.parametrize("columns", [40, 80, 160])
def test_the_width_is_used_and_no_path_or_command_is_broken(room, columns):
    path = "a folder with spaces/" + "deep/" * 12 + "key file.pem"
    room.write(path, room.mint.private_key())
    room.env |= {"GH_TOKEN": room.mint.github(), "COLUMNS": str(columns)}
    room.policy(DENY)
    output = room.run("check", "--verbose").stdout
    lines = output.splitlines()
    assert output.count("a folder with spaces/") == output.count(path) > 2
    assert all(line.count("`") % 2 == 0 for line in lines)
    plain = [len(line) for line in lines if "a folder with" not in line and "`" not in line]
    assert columns * 0.7 < max(plain) <= columns


def test_wide_characters_count_twice():
    page = Page(colour=False, width=10)
    page.add("鍵鍵 鍵鍵 鍵鍵")
    assert str(page) == "鍵鍵 鍵鍵\n鍵鍵\n"


def test_explain_takes_the_id_of_a_finding_or_a_blind_spot(room):
    room.write("notes.txt", room.mint.github())
    room.write("a.7z", b"7z\xbc\xaf\x27\x1c" + bytes(40))
    report = room.audit()
    finding, [spot] = report.findings[0], report.blind_spots
    said = " ".join(room.run("explain", finding.id).stdout.split())
    assert all(part in said for part in (finding.summary, *finding.route, finding.fix))
    assert spot.reason in room.run("explain", spot.id).stdout
    assert room.run("explain", "f-000000000000").returncode == 2


def test_a_host_of_no_known_service_is_named_alone(room):
    room.write("~/.netrc", f"machine files.acme.com login ana password {room.mint.password()}\n")
    assert room.audit().findings[0].route[-2].startswith("it opens files.acme.com")


def test_json_and_sarif_give_the_column(room):
    room.write("notes.txt", f"\né key: {room.mint.github()}\n")
    [key] = json.loads(room.run("check", "--format", "json").stdout)["keys"]
    assert (key["locations"][0]["line"], key["locations"][0]["column"]) == (2, 8)
    assert re.search(r'"startColumn": 8', room.run("check", "--format", "sarif").stdout)


def test_a_long_plan_keeps_roomscans_own_steps_and_each_alternative(room):
    room.write("a.txt", room.mint.github())
    report = room.audit()
    closes = tuple(each.id for each in report.findings if report.fails(each))
    removals = [Step(f"delete {number}", closes) for number in range(8)]
    trust = Step("trust it", (), ("roomscan grant --trust-server crm",))
    assert "--trust-server" in text.check(report._replace(plan=(*removals, trust)))
    ways = [Step(name, closes, isolates=True) for name in ("use bubblewrap", "use a container")]
    assert "Or: use a container" in text.check(report._replace(plan=(*removals, *ways)))


def test_the_assumed_agent_is_counted_apart_from_a_real_one(room):
    room.write(".cursor/mcp.json", {})
    room.policy('[[deny]]\nagent = "default"\nservice = "aws"\n')
    report = room.audit()
    assert "among 1 agent, 1 assumed agent and 0 keys" in text.headline(report)
    assert "no agent is declared" not in repr(report)


def test_the_assumed_agent_is_counted_apart_from_a_job(room):
    job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "anthropics/claude-code-action@v1"}]}
    room.write(".github/workflows/review.yml", {"on": "push", "jobs": {"review": job}})
    assert "among 1 agent, 1 assumed agent and" in text.headline(room.audit())
