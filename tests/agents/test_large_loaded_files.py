"""A file that an agent loads by itself is never passed over for its size."""

import pytest


@pytest.mark.parametrize(
    ("agent", "file"), [("claude-code", "~/.claude/CLAUDE.md"), ("codex", "~/.codex/.env")]
)
def test_one_past_the_limit_is_refused(room, agent, file):
    room.write(file, "# text\n" * 1_300_000)
    result = room.run("check", "--agent", agent)
    assert result.returncode == 2
    assert file in result.stderr and "8 MB" in result.stderr
