import runpy

import pytest

from roomscan.model import SEVERITIES, Check
from roomscan.report import explain

from checkout import ROOT

DOCS = ROOT / "docs"


def test_every_check_has_the_whole_text():
    assert set(explain.entries()) == {*Check, "blind-spot"}
    for entry in explain.entries().values():
        assert set(entry) == {"title", "level", "raised", "severity", "risk", "example", "fix"}
        assert all(entry.values())
        assert entry["level"] in SEVERITIES


@pytest.mark.parametrize("name", explain.entries())
def test_the_text_fits_a_terminal(name):
    text = explain.text(name)
    assert max(map(len, text.splitlines())) <= 80
    for field in ("raised", "severity", "risk", "example", "fix"):
        assert explain.entries()[name][field] in " ".join(text.split())


def test_explain_prints_a_check(room):
    result = room.run("explain", "second-key", home=False)
    assert (result.returncode, result.stdout) == (0, explain.text("second-key"))


def test_no_name_lists_the_checks(room):
    result = room.run("explain", home=False)
    assert result.returncode == 0
    assert set(Check) <= {line.split(" ")[0] for line in result.stdout.splitlines()}


def test_an_unknown_name_gets_the_nearest(room):
    result = room.run("explain", "second_keys", home=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "did you mean `second-key`?" in result.stderr


def test_a_key_given_as_the_name_is_not_repeated(room):
    result = room.run("explain", room.mint.github(), home=False)
    assert result.returncode == 2
    assert "stray-key" in result.stderr


def test_the_docs_page_is_current():
    page = runpy.run_path(str(DOCS / "generate_checks.py"))["page"]()
    assert (DOCS / "checks.md").read_text() == page, "run docs/generate_checks.py"


def test_a_key_is_shown_with_its_places_and_findings(room):
    room.aws_profiles("readonly", "admin")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "readonly"\n')
    report = room.audit()
    ids = {key.profile: key.id for key in report.keys}
    [finding] = (each for each in report.findings if ids["admin"] in each.keys)
    admin, granted = (room.run("explain", ids[name]).stdout for name in ("admin", "readonly"))
    assert "~/.aws/credentials:6" in admin
    assert finding.id in admin
    assert "granted to default" in " ".join(granted.split())
    assert finding.id not in granted
    assert room.run("explain", "k-000000000000").returncode == 2
