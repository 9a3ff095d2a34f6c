"""Every rule and exception of the judge is run on its own examples, freshly minted."""

import json
import re

import pytest

from roomscan import rulebook
from roomscan.keys.detect.named import exceptions, fields, judge
from roomscan.keys.detect.probe import Notes
from roomscan.keys.scan.windows import WindowSearch
from roomscan.room.source import Source
from roomscan.rulebook import listed
from roomscan.secret_names import SECRET_WORDS

from checkout import ROOT
from mint import Mint

RULES = rulebook.table("judge/rules")
EXCEPTIONS = rulebook.table("judge/exceptions")
TURN_AWAY = {"too-weak", "no-secret-name", "public-token"}
SEARCHER = WindowSearch()


def examples(entries, field="examples"):
    return [
        pytest.param(name, line, id=f"{name}-{number}")
        for name, entry in entries.items()
        for number, line in enumerate(entry.get(field, "").splitlines())
    ]


def keys_in(example):
    path, _, template = example.partition(" | ")
    text = Mint(example)(template).replace("\\n", "\n") + "\n"
    return list(SEARCHER.search(Source("tree", path), text.encode(), None, Notes.unshared()))


@pytest.fixture
def deciding(monkeypatch):
    """The rules that decide, as the judge is asked."""
    rules = []
    verdict = judge.Verdict

    def record(rule, evidence=None):
        rules.append(rule)
        return verdict(rule, evidence)

    monkeypatch.setattr(judge, "Verdict", record)
    judge.judge.cache_clear()
    fields._may_be_key.cache_clear()
    return rules


@pytest.mark.parametrize(("name", "example"), examples(RULES | EXCEPTIONS))
def test_an_example_is_decided_by_its_own_rule(deciding, name, example):
    keys = keys_in(example)
    if name in EXCEPTIONS or name in TURN_AWAY:
        assert keys == []
        assert name in deciding
    else:
        assert name in {key.rule for key in keys}


@pytest.mark.parametrize(("name", "example"), examples(EXCEPTIONS, "keys"))
def test_a_near_miss_of_an_exception_is_a_key(name, example):
    assert keys_in(example), name


def test_every_rule_is_described_and_has_an_example():
    assert all(entry["says"] and entry["examples"] for entry in rulebook.tables("judge").values())
    folder = ROOT / "src/roomscan/keys/detect/named"
    source = "".join((folder / name).read_text() for name in ("fit.py", "judge.py"))
    named = set(re.findall(r'(?<!listed\()(?<!service, )"([a-z]+(?:-[a-z]+)+)"', source))
    assert named == {name for name in RULES if "-" in name}


def test_every_condition_is_used():
    used = " ".join(
        each.get(field, "") for each in EXCEPTIONS.values() for field in ("when", "unless")
    )
    assert set(used.split()) == exceptions.CONDITIONS.keys()


def test_source_code_is_searched_only_for_parts_of_listed_words():
    words = " ".join(word for kind in SECRET_WORDS for word in listed(kind))
    parts = listed("clear-in-code") | listed("vague-in-code")
    assert [part for part in parts if re.sub("[_-]", "", part) not in words] == []


def test_explain_and_json_name_the_rule(room):
    room.write(".env", room.mint("ACME_KEY={{hex:32}}\n"))
    [finding] = room.audit().findings
    assert "rule   vague-name: a generated value" in room.run("explain", finding.id).stdout
    assert "a generated value under a name" in room.run("explain", "vague-name").stdout
    [key] = json.loads(room.run("check", "--format", "json").stdout)["keys"]
    assert key["locations"][0]["rule"] == "vague-name"
