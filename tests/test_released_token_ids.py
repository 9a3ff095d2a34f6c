"""A token that the released build knew only by its name keeps the id that it had there."""

import re
from urllib.parse import quote

import pytest
from test_released_policy import accept_all, released, released_source, room, written_by

from roomscan import rulebook
from roomscan.model import Check

from mint import Mint

__all__ = ["released", "released_source", "room"]

RULES = rulebook.tables("tokens")
AIRTABLE = "pat{{alnum:14}}.{{hex:64}}"
SPELLINGS = {"plain": str, "percent": lambda text: quote(text, safe="")}


def variables(room, rules, spell=str):
    """Every example under a secret name of its own, which mentions no service."""
    mint = Mint(room.mint.password())  # the room's own would take a token's account for a leak
    lines = [line for rule in rules for line in rule["matches"].splitlines()]
    return {
        f"V{number}_TOKEN": spell(re.sub(r"\[\[|\]\]", "", mint(line)))
        for number, line in enumerate(lines)
    }


def dotenv(values):
    return "".join(f"{name}='{value}'\n" for name, value in values.items())


def assert_same_ids(room, before):
    """Each released id still names a key."""
    report = room.audit(plan=False)
    known = {name for key in report.keys for name in (key.id, *key.former_ids)}
    # A short-lived token with no name had its id from its file and kind, which others here share.
    short_lived = [key for key in report.keys if key.value_mark is None]
    known |= {name for key in short_lived for name in key.contested_ids}
    assert [key for key in before["keys"] if key["id"] not in known] == []
    return report


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_waivers_for_every_example_in_an_env_file(room, released, spell):
    room.write(".env", dotenv(variables(room, RULES.values(), spell)))
    before = released("check", "--format", "json")
    released("accept", *(each["id"] for each in before["findings"]), "--reason", "known")
    now = assert_same_ids(room, before)
    used = {waiver.id for waiver in now.waivers if waiver.state == "used"}
    assert len(used) > len(RULES)
    # A key that has not changed may have a newly seen one beside it, which is news.
    rivalled = {each.keys for each in now.findings if each.check == Check.SECOND_KEY}
    contested = {waiver.id for waiver in now.waivers if waiver.could_mean}
    lost = [each for each in before["findings"] if each["id"] not in used | contested]
    assert {tuple(each["keys"]) for each in lost} <= rivalled


def test_waivers_for_newer_shapes_in_variables_and_stores(room, released):
    room.env["BASE_TOKEN"] = room.mint(AIRTABLE)
    room.env["BOM_TOKEN"] = room.mint("odt_{{alnum:32}}").replace("_", "%5F")
    server = {"command": "serve", "env": {"API_KEY": room.mint("sntrym_{{hex:64}}")}}
    room.write("~/.cursor/mcp.json", {"mcpServers": {"tools": server}})
    accept_all(room, released, "check")


@written_by("0.1.1")
def test_two_tokens_under_one_name_keep_their_own_ids(room, released):
    values = [room.mint(AIRTABLE), room.mint.password(), room.mint(AIRTABLE)]
    room.write("app.yaml", "".join(f"- api_token: {value}\n" for value in values))
    before = released("keys", "--format", "json")["keys"]
    lines = {key["id"]: key["locations"][0]["line"] for key in before}
    now = room.audit(plan=False).keys
    named = {name: key.locations[0].line for key in now for name in key.former_ids}
    assert {name: named.get(name) for name in lines} == lines


@written_by("0.1.1")
def test_a_key_grant_for_a_newer_shape(room, released):
    room.write(".env", f"AIRTABLE_TOKEN={room.mint(AIRTABLE)}\n")
    [key] = released("keys", "--format", "json")["keys"]
    room.policy('[[grant]]\nservice = "{service}"\nkey = "{id}"\n'.format(**key))
    report = room.audit(plan=False)
    assert report.keys[0].id != key["id"]
    assert len(report.granted) == 1
    assert report.verdict == "pass"


def test_a_login_for_a_newer_service(room, released):
    logins = "{0}_USER=ann\n{0}_PASSWORD={1}\n"
    room.write(".env", logins.format("GMAIL", room.mint.password()))
    room.write(
        "nas/.env", "TRUENAS_HOST=nas.shop.dev\n" + logins.format("TRUENAS", room.mint.password())
    )
    before, _ = accept_all(room, released, "check")
    assert len(assert_same_ids(room, before).keys) == 2


@pytest.mark.parametrize("value", ["{}", "key={} next=a%2Fabcdefghijkl"])
def test_a_waiver_for_a_password_covers_no_older_shape_in_its_place(room, released, value):
    room.write(".env", f"APP_TOKEN={room.mint.password()}\n")
    accept_all(room, released, "check")
    room.write(".env", f"APP_TOKEN='{value.format(room.mint.github())}'\n")
    report = room.audit(plan=False)
    assert [finding.severity for finding in report.findings if finding.key] == ["error"]
    assert [waiver.state for waiver in report.waivers] == ["unused"]
