"""Each simple store's sample, as written and as people and editors change it."""

import codecs
import re

import pytest
from store_samples import SAMPLES, lay_out, render

from roomscan import rulebook

STORES = rulebook.tables("stores")
FORMATS = {"pgpass": "pgpass", "mysql": "ini"} | {
    name: entry["format"] for name, entry in STORES.items() if "keys" in entry
}
INI = {"ini", "configparser", "rclone", "wireguard"}
COMMENTS = {"json": "// note", "xml": "<!-- note -->", "php": "// note"}


def identity(key):
    labels = {"@": key.host, "#": key.profile, "/": key.account, "~": key.principal}
    words = [key.service, *(mark + label for mark, label in labels.items() if label)]
    words += [(key.expires or "")[:10], "expired" * key.expired, "pointer" * key.pointer]
    return " ".join(filter(None, words))


def identities(report):
    return sorted(map(identity, report.keys))


def samples(formats=None):
    chosen = [each for each in SAMPLES if formats is None or FORMATS.get(each.store) in formats]
    return pytest.mark.parametrize("sample", chosen, ids=lambda sample: sample.path)


@samples()
def test_names_the_identities(room, sample):
    room.write(sample.path, render(sample, room.mint))
    report = room.audit()
    assert identities(report) == sorted(sample.keys)
    assert not report.blind_spots
    assert {at.path for key in report.keys for at in key.locations} == {sample.path}
    if sample.store not in ("mysql-login", "cloudflared-login"):  # encoded as a whole
        assert all(key.locations[0].line for key in report.keys if not key.pointer)


def test_every_simple_store_has_a_sample():
    assert FORMATS.keys() <= {sample.store for sample in SAMPLES}


def test_a_home_with_every_store_holds_all_their_keys(room):
    written = lay_out(room.home, room.mint)
    report = room.audit()
    assert identities(report) == sorted(key for sample in written for key in sample.keys)
    assert not report.blind_spots


def assert_same_keys(room, sample, *changes):
    text = render(sample, room.mint).decode()
    room.write(sample.path, text)
    clean = {(key.id, identity(key)) for key in room.audit().keys}
    for change in changes:
        room.write(sample.path, change(text))
        report = room.audit()
        assert {(key.id, identity(key)) for key in report.keys} == clean
        assert not report.blind_spots


@samples(set(FORMATS.values()))
def test_line_ends_marks_spaces_and_comments_change_nothing(room, sample):
    comment = COMMENTS.get(FORMATS[sample.store], "# note")
    assert_same_keys(
        room,
        sample,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "  \n") + " ",
        lambda text: (text + "\n").replace("\n", f"\n\n{comment}\n", 1),
    )


@samples(INI)
def test_ini_case_colons_and_repeated_sections_change_nothing(room, sample):
    assert_same_keys(
        room,
        sample,
        lambda text: re.sub(r"(?m)^[\w-]+(?= ?=)", lambda name: name[0].upper(), text),
        lambda text: re.sub(r"(?m)^([\w-]+) ?= ?", r"\1: ", text),
        lambda text: re.sub(r"(?m)^(\w+ ?= ?\S+)$", r"\1 # note", text),
        lambda text: f"{text}\n{text}",
    )


@samples({"npmrc", "properties", "pgpass"})
def test_repeated_lines_change_nothing(room, sample):
    assert_same_keys(room, sample, lambda text: text + text)


BREAKAGES = {
    "json": '{"a": "%s" oops',
    "yaml": "a: [%s\nb: }",
    "toml": "a = %s",
    "xml": "<a>%s</b>",
    "hcl": 'a = "%s" }',
    "pgpass": "%s",
} | dict.fromkeys(INI, "%s")


@samples(BREAKAGES)
def test_a_broken_store_is_a_blind_spot_and_is_still_searched(room, sample):
    room.write(sample.path, BREAKAGES[FORMATS[sample.store]] % room.mint.github())
    report = room.audit()
    assert [key.service for key in report.keys] == ["github"]
    # One that is known only by its content may be something else altogether.
    known = STORES[sample.store].keys() & {"paths", "files"}
    causes = [re.search(r"as (\S+) \(line \d", spot.reason)[1] for spot in report.blind_spots]
    assert causes == ([sample.store] if known else [])


@samples(set(FORMATS.values()))
def test_an_empty_store_holds_nothing(room, sample):
    room.write(sample.path, "")
    report = room.audit()
    assert (report.keys, report.blind_spots) == ((), ())


@samples({"json", "yaml"})
def test_data_of_another_shape_is_no_crash(room, sample):
    for content in ("[]", "null", "[[1], {}]", '{"a": null, "b": [null], "c": {"d": []}}'):
        room.write(sample.path, content)
        report = room.audit()
        assert (report.keys, report.blind_spots) == ((), ())
