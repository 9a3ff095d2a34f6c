"""Whether a value is a key never depends on the rest of its file, or on a shortcut."""

import random

import pytest

from roomscan.keys.detect.named import fields
from roomscan.keys.detect.probe import Notes
from roomscan.keys.scan.windows import WindowSearch
from roomscan.room.source import Source

from mint import Mint

SEARCHER = WindowSearch()
PATHS = ["app.log", "notes.md", "events.jsonl", "app.yml", "app.json", ".env", "app.ini", "a.py"]
NAMES = ["key", "token", "password", "api_key", "secret", "acme_key", "cache_key", "DB_PASSWORD"]
VALUES = [
    *("{{uuid}}", "{{alnum:32}}", "{{hex:32}}", "{{digits:6}}", "{{alnum:11}}", "000000"),
    *("Sunshine", "hunter{{digits:2}}", "user-{{digits:4}}", "changeme", "<redacted>", "[HIDDEN]"),
]
FORMS = [
    "NAME=VALUE",
    "NAME: VALUE",
    '"NAME": "VALUE",',
    '"NAME": VALUE,',
    'NAME = "VALUE"',
    "INFO login NAME=VALUE ok",
    "INFO mounted NAME 'VALUE' ok",
    'INFO set key="NAME" value="VALUE" ok',
    "INFO set name=NAME value=VALUE ok",
    'INFO login NAME="VALUE" ok',
    r'{"text": "login(NAME=\"VALUE\")"}',
    "the NAME is VALUE",
    "GET https://api.corp.test/v1/a?NAME=VALUE 200",
    "GET https://api.corp.test/o/a.png?alt=media&NAME=VALUE 200",
]
UNRELATED = ["title: Sign in here", '"done": "All saved",', '"word": 4711,', "", "# a note", "a=1"]


def secrets(path, lines):
    data = "".join(f"{line}\n" for line in lines).encode()
    finds = SEARCHER.search(Source("tree", path), data, None, Notes.unshared())
    return {found.secret for found in finds}


def similar_lines(mint, count):
    """Lines of one form and name, each with a value of its own."""
    form, name, value = map(mint.random.choice, (FORMS, NAMES, VALUES))
    line = form.replace("NAME", name).replace("VALUE", value)
    return [mint(line) for _ in range(count)]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("seed", range(12))
def test_adding_lines_or_keys_never_removes_a_key(path, seed):
    mint = Mint(f"{path} {seed}")
    runs = [similar_lines(mint, mint.random.choice((1, 4, 12))) for _ in range(12)]
    runs += [[line] * 12 for line in mint.random.sample(UNRELATED, 3)]
    mint.random.shuffle(runs)
    lines = [line for run in runs for line in run]
    each_alone = set().union(*(secrets(path, [line]) for line in lines))
    assert each_alone - secrets(path, lines) == set()


@pytest.mark.parametrize("path", PATHS)
def test_the_quick_reading_of_simple_fields_changes_no_result(path, monkeypatch):
    mint = Mint(path)
    lines = [
        mint(form.replace("NAME", name).replace("VALUE", value))
        for form in FORMS
        for name in NAMES
        for value in VALUES
    ]
    random.Random(path).shuffle(lines)
    quick = secrets(path, lines)
    monkeypatch.setattr(fields, "is_empty_field", lambda *_: False)
    monkeypatch.setattr(fields, "is_empty_log_field", lambda *_: False)
    assert secrets(path, lines) == quick != set()


def test_a_token_after_many_shared_links_is_found():
    mint = Mint(1)
    links = [mint("GET /o/a.png?alt=media&token={{uuid}} 200 " + "." * 60) for _ in range(30)]
    token = mint("{{uuid}}")
    assert secrets("app.log", [*links, f"GET /v1?token={token} 200", *links]) == {token}


def test_each_of_many_plain_keys_is_found():
    values = [Mint(number)("{{alnum:32}}") for number in range(6)]
    assert secrets("app.yml", [f"- key: {value}" for value in values]) == set(values)
