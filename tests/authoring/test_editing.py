"""An edit to a file's text does what it does to its values, and leaves the rest alone."""

import copy
import json
import tomllib

import pyjson5
import pytest
import tomlkit
from hypothesis import example, given
from hypothesis import strategies as st

from roomscan.agents.files import apply
from roomscan.authoring import json_text, toml_text
from roomscan.model import Edit, InputError

NAMES = st.sampled_from(["a", "b", 'c"//', "é.x"])
SCALARS = st.booleans() | st.integers(-9, 9).map(lambda n: n * 100 or 7) | NAMES
LISTS = st.lists(NAMES | st.fixed_dictionaries({"a": NAMES}), max_size=3)
TABLES = st.recursive(
    st.dictionaries(NAMES, SCALARS | LISTS), lambda inner: st.dictionaries(NAMES, inner | LISTS)
)
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(tuple)


def edit(at, value, action="set"):
    return Edit("", "", at, value, action)


def value_at(data, at):
    for name in at:
        data = data.get(name) if isinstance(data, dict) else None
    return data


@st.composite
def cases(draw):
    data, at = draw(TABLES), draw(PATHS)
    old = value_at(data, at)
    choices = [edit(at, draw(SCALARS | LISTS)), *[edit(at, None)] * (old is not None)]
    items = draw(st.lists(NAMES, min_size=1, unique=True))
    choices += [edit(at, items, "add")] * (old is None or isinstance(old, list))
    choices += [edit(at, items, "remove")] * isinstance(old, list)
    chosen, wanted = draw(st.sampled_from(choices)), copy.deepcopy(data)
    apply(chosen, wanted)
    return data, chosen, wanted


@given(cases(), st.sampled_from([None, 2, "\t"]))
def test_strict_json_stays_strict(case, indent):
    data, change, wanted = case
    assert json.loads(json_text.edited(json.dumps(data, indent=indent), data, change)) == wanted


@given(cases())
def test_json_with_a_comment_on_every_line(case):
    data, change, wanted = case
    text = json.dumps(data, indent=2).replace("\n", " // x, ]\n")
    assert pyjson5.loads(json_text.edited(text, data, change)) == wanted


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("", edit(("a", "b"), True), '{\n  "a": {\n    "b": true\n  }\n}\n'),
        (
            '{\n\t"z": [\n\t\t"x" // why\n\t],\n\t"a": 1\n}',
            edit(("z",), ["y"], "add"),
            '{\n\t"z": [\n\t\t"x", // why\n\t\t"y"\n\t],\n\t"a": 1\n}',
        ),
        ('{"z": ["x",], /* c */}', edit(("z",), ["y"], "add"), '{"z": ["x", "y",], /* c */}'),
        ('{\n  // c\n  "a": 1,\n  "b": 2\n}', edit(("b",), None), '{\n  // c\n  "a": 1\n}'),
        ('{"a": [ // c\n]}', edit(("a",), ["y"], "add"), '{"a": [ // c\n  "y"\n]}'),
        ('{"a": 1, "a": 2}', edit(("a",), 3), '{"a": 1, "a": 3}'),
    ],
)
def test_json_keeps_its_comments_order_and_layout(before, change, after):
    assert json_text.edited(before, pyjson5.loads(before or "{}"), change) == after


@given(cases())
@example(({"c": [{"a": "a"}]}, edit(("c",), ["a"], "add"), {"c": [{"a": "a"}, "a"]}))
def test_toml(case):
    data, change, wanted = case
    assert tomllib.loads(toml_text.edited(tomlkit.dumps(data), change)) == wanted


def test_toml_refuses_an_edit_that_would_lose_a_comment():
    with pytest.raises(InputError, match="comments"):
        toml_text.edited("[[c]]\na = 1 # why\n", edit(("c",), ["a"], "add"))


def test_toml_keeps_its_comments():
    before = '# ours\nmode = "a" # why\n\n[t]\nitems = ["x"] # these\n'
    text = toml_text.edited(before, edit(("mode",), "b"))
    text = toml_text.edited(text, edit(("t", "items"), ["y"], "add"))
    assert text == '# ours\nmode = "b" # why\n\n[t]\nitems = ["x", "y"] # these\n'
