"""The one parser of JSON with comments."""

import json

import pytest

from roomscan.system import jsonc


def test_comments_and_trailing_commas_go_and_strings_stay():
    text = '// ours\r\n{"a": "//x/*,]", /* b */ "b": [1, 2,],}'
    assert jsonc.parse(text) == {"a": "//x/*,]", "b": [1, 2]}


def test_a_large_file_keeps_its_order():
    rules = {f"command{number} *": "allow" for number in range(1500, 0, -1)}
    assert list(jsonc.parse("// ours\n" + json.dumps(rules, indent=2))) == list(rules)


def test_an_error_gives_the_line_and_quotes_nothing():
    with pytest.raises(jsonc.JsoncError) as error:
        jsonc.parse('/* é\n */ {\n"a": hunter2}')
    assert (error.value.line, str(error.value)) == (3, "line 3")


def test_endless_nesting_is_refused():
    with pytest.raises(RecursionError):
        jsonc.parse("// deep\n" + "[" * 100_000)
