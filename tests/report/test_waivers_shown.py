"""Every format says what each waiver covers, and why."""

import html
import json
import re

import pytest

FORMATS = {
    "text": ("check",),
    "json": ("check", "--format", "json"),
    "sarif": ("check", "--format", "sarif"),
    "html": ("check", "--format", "html"),
    "keys": ("keys",),
    "keys as json": ("keys", "--format", "json"),
}


@pytest.fixture
def accepted(room):
    """Accepts a finding, a blind spot and a key at a path. Gives their ids, places and reasons."""
    room.write("deploy.env", f"GH_TOKEN={room.mint.github()}\n")
    room.write("old.zip", b"PK\x03\x04 cut short")
    room.write("tests/sample.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    room.run("accept", "--under", "tests", "--reason", "made up for a test")
    report = room.audit()
    [finding] = [each for each in report.findings if each.key]
    [spot] = report.blind_spots
    room.run("accept", finding.id, "--reason", "being rotated")
    room.run("accept", spot.id, "--reason", "opened it myself")
    return [
        (finding.id, "deploy.env", "being rotated"),
        (spot.id, "old.zip", "opened it myself"),
        (report.waivers[0].id, "tests/sample.env", "made up for a test"),
    ]


def words(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return " ".join(html.unescape(result.stdout).split())


def test_each_format_names_each_place_and_reason(room, accepted):
    for name, arguments in FORMATS.items():
        said = words(room.run(*arguments))
        missing = [each for _, *parts in accepted for each in parts if each not in said]
        assert missing == [], name


def test_explain_gives_a_waiver_by_its_id(room, accepted):
    for waiver_id, place, reason in accepted:
        said = words(room.run("explain", waiver_id))
        assert (place in said, reason in said) == (True, True)


def test_json_ties_each_thing_to_its_waiver(room, accepted):
    report = json.loads(room.run(*FORMATS["json"]).stdout)
    places = {
        waiver["reason"]: [
            *(each["location"]["path"] for each in waiver["covers"]["findings"]),
            *(each["path"] for each in waiver["covers"]["blind_spots"]),
            *(each["location"]["path"] for each in waiver["covers"]["keys"]),
        ]
        for waiver in report["waivers"]
    }
    assert places == {reason: [place] for _, place, reason in accepted}
    assert report["blind_spots"] == []


def test_on_the_page_an_accepted_key_says_so_and_links_to_its_waiver(room, accepted):
    page = room.run(*FORMATS["html"]).stdout
    assert re.findall('data-kind="(.*?)"', page) == ["accepted", "accepted"]
    assert "no finding" not in page
    for target, reason in re.findall('href="#(waiver-.)">waiver: (.*?)<', page):
        assert reason in page.partition(f'id="{target}"')[2].partition("</tr>")[0]
    assert "old.zip" in page.partition("Not read")[2]


def test_a_waiver_that_accepts_nothing_says_what_it_was_for(room, accepted):
    (room.tree / "tests/sample.env").unlink()
    (room.tree / "deploy.env").unlink()
    for name in ("text", "json", "sarif", "html"):
        said = words(room.run(*FORMATS[name])).replace("\\\\", "")
        assert f"the key {accepted[2][0]} in tests/sample.env" in said, name
        assert re.search(r"error\[stray-key\] on k-\w+ for default", said), name
    assert "is unused" in words(room.run("explain", accepted[0][0]))


def test_many_waivers_of_one_reason_do_not_crowd_out_another(room, accepted):
    for number in range(30):
        room.write(f"tests/{number}.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    room.run("accept", "--under", "tests", "--reason", "made up for a test")
    brief, whole = (words(room.run("check", *flags)) for flags in ([], ["--verbose"]))
    assert (brief.count("Reason:"), "opened it myself" in brief) == (4, True)
    assert whole.count("Reason:") == 33


def test_a_secret_in_the_name_of_an_accepted_file_is_masked(room):
    room.write(f"{room.mint.github()}.zip", b"PK\x03\x04 cut short")
    room.run("accept", room.audit().blind_spots[0].id, "--reason", "opened it myself")
    for name, arguments in FORMATS.items():
        assert ".zip" in words(room.run(*arguments)), name  # `run` searches for the secret
