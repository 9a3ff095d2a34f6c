"""A file that the isolated command creates is named after the run, if an importer would read it."""

import shutil
import tempfile
from pathlib import Path

import pytest
from isolation import IsolatedRoom

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="not on PATH: bwrap")

DECIDING = [
    "opencode.json",
    ".codex/rules/x.rules",
    ".codex/hooks.json",
    ".codex/agents/db.toml",
    ".opencode/agent/a.md",
    ".opencode/agents/team/a.md",
    ".opencode/plugins/a.js",
    ".claude/skills/a/SKILL.md",
    ".gemini/agents/a.md",
    ".cursor/hooks.json",
    ".github/hooks/a.json",
]


@pytest.fixture
def room(request, no_outside):
    """Outside pytest's own folder, which no other user can enter."""
    with tempfile.TemporaryDirectory() as top:
        Path(top).chmod(0o755)
        folder = Path(tempfile.mkdtemp(dir=top)).resolve()
        yield IsolatedRoom(folder, request.node.nodeid, "unprivileged")


def creating(*paths):
    return "; ".join(f"mkdir -p $(dirname {path}) && touch {path}" for path in paths)


def test_each_new_file_that_decides_is_named_and_no_other(room):
    room.write(".opencode/plugins/old.js")
    script = creating(*DECIDING, ".codex/rules/notes.txt", ".github/CODEOWNERS")
    said = room.shell(script, code=1).stderr  # a new agent is a widening
    assert [path for path in DECIDING if f"created {path}," not in said] == []
    assert said.count("created") == len(DECIDING)


def test_many_files_in_one_folder_are_counted_and_a_link_is_not_followed(room):
    rules = creating(".codex/rules/a.rules", ".codex/rules/b.rules")
    said = room.shell(f"{rules}; mkdir .opencode; ln -s ~ .opencode/agent").stderr
    assert "created .codex/rules/a.rules (and 1 more)," in said
    assert "created .opencode/agent," in said
