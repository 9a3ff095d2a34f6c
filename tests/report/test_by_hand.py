"""Pasting the plan's pieces where it says leaves the settings that `fix` would."""

import copy
import json
import tomllib

import by_hand
import pytest
from coding_agents import furnish

from roomscan.agents.files import Files, apply
from roomscan.model import Edit, Report, Step
from roomscan.plan.by_hand import with_pieces
from roomscan.report import html, text
from roomscan.system.machine import Machine

DENY, TABLE = ("permissions", "deny"), ("permissions", "job", "filesystem")
JSON_EDITS = [
    (DENY, ["Read(~/a b)", 'Read(~/"é\xa0)'], "add"),
    (DENY, ["Stale"], "remove"),
    (("permissions", "block"), True, "set"),
    (("sandbox", "enabled"), True, "set"),
    (("sandbox", "excluded"), None, "set"),
    (("sandbox", "credentials", "envVars"), [{"name": "A", "mode": "deny"}], "add"),
]
TOML_EDITS = [
    (("default_permissions",), "job", "set"),
    (("sandbox_mode",), None, "set"),
    (("permissions", "job", "extends"), ":workspace", "set"),
    ((*TABLE, "~/.aws"), "deny", "set"),
    ((*TABLE, ":workspace_roots", "."), "read", "set"),
    (("environment", "exclude"), ["GH_TOKEN"], "add"),
    (("features", "shell_snapshot"), False, "set"),
]
FILES = {
    "a missing JSON file": ("a.json", None),
    "a blank JSON file": ("a.json", " \n"),
    "an empty object": ("a.json", "{}"),
    "empty lists and objects": ("a.json", '{"permissions": {"deny": []}, "sandbox": {}}'),
    "a list that is emptied": ("a.json", '{"permissions": {"deny": ["Stale"]}}'),
    "an object that is emptied": ("a.json", '{"sandbox": {"excluded": ["git"]}}'),
    "earlier denies": (
        "a.json",
        '{"permissions": {"deny": ["Mine", "Stale"]}, "sandbox": {"enabled": false,'
        ' "credentials": {"envVars": [{"name": "B", "mode": "deny"}]}}}',
    ),
    "a value of the wrong type": ("a.json", '{"permissions": {"deny": null}, "sandbox": 3}'),
    "a missing TOML file": ("a.toml", None),
    "an empty TOML file": ("a.toml", ""),
    "a table at the end": ("a.toml", 'sandbox_mode = "x"\n[projects."/a"]\ntrust = "yes"'),
    "headers": (
        "a.toml",
        "[features]\na = 1\n[permissions.job]\nb = 1\n"
        '[permissions.job.filesystem]\n"~/m" = "deny"\n'
        '[environment]\nexclude = [\n  "MINE",\n]\n',
    ),
    "a table with no header": ("a.toml", '[permissions.job.filesystem]\n"~/m" = "deny"\n'),
    "dotted keys": ("a.toml", 'features.a = 1\n[permissions]\njob.filesystem."~/m" = "deny"\n'),
    "tables in braces": (
        "a.toml",
        "features = {}\nenvironment = { exclude = [] }\n[permissions]\n"
        'job = { filesystem = { "~/m" = "deny" } }\n',
    ),
}


def from_page(report):
    return by_hand.on_page(html.check(report))


def from_terminal(report):
    return by_hand.in_terminal(text.check(report, width=400, verbose=True))


@pytest.mark.parametrize("in_one_step", [True, False], ids=["one step", "a step for each edit"])
@pytest.mark.parametrize(("path", "content"), FILES.values(), ids=FILES)
def test_pasting_gives_what_the_edits_give(room, path, content, in_one_step):
    parse, table = (json.loads, JSON_EDITS) if path == "a.json" else (tomllib.loads, TOML_EDITS)
    if content is not None:
        room.write(path, content)
    edits = [Edit(str(room.tree / path), path, *each) for each in table]
    expected = parse(content) if content and content.strip() else {}
    for edit in edits:
        apply(copy.deepcopy(edit), expected)
    groups = [edits] if in_one_step else [[edit] for edit in edits]
    files = Files(Machine(str(room.tree), None, {}, 0))
    steps = with_pieces((Step("edit", (), edits=tuple(group)) for group in groups), files)
    report = Report("fail", plan=steps)

    assert from_page(report) == from_terminal(report)
    by_hand.follow(room, from_page(report))
    assert in_any_order(parse((room.tree / path).read_text())) == in_any_order(expected)


def in_any_order(value):
    """New entries go to the start of a list by hand, and to its end by `fix`."""
    if isinstance(value, dict):
        return {name: in_any_order(inner) for name, inner in value.items()}
    return sorted(map(str, value)) if isinstance(value, list) else value


def test_no_piece_for_an_existing_file_passes_for_the_whole_file(room):
    furnish(room)
    room.write(".claude/settings.json", {"permissions": {"deny": ["Read(./private/**)"]}})
    room.write("~/.ssh/id_ed25519", room.mint.private_key())
    room.aws_profiles("a", "b", "c")
    pieces = [each for each in from_page(room.audit()) if each[0] == ".claude/settings.json"]
    assert pieces
    for _, _, pasted in pieces:
        assert "private" not in pasted
        with pytest.raises(json.JSONDecodeError):
            json.loads(pasted)


@pytest.mark.parametrize("blank", ["", "\n"])
def test_a_blank_settings_file_still_gets_a_plan(room, blank):
    room.aws_profiles("a", "b", "c")
    room.write(".claude/settings.json", blank)
    by_hand.follow(room, from_page(room.audit()))
    assert room.audit().verdict == "pass"
