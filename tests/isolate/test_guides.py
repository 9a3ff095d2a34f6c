"""The README and the guides show what their commands really print, on a made-up machine.

After a change to a report's wording, `ROOMSCAN_REWRITE_DOCS=1` makes these tests write the new
output into the pages. Read the diff: the text around it may have to change too.
"""

import os
import re
import sys
from pathlib import Path

import pytest
import transcripts

TOP = Path(__file__).parents[2]
# The pages type `roomscan`. Here it must not read the system folders of the machine under it.
ROOMSCAN = f"""
name=$1; shift
case " $* " in *" --no-home "*) ;; *) set -- --home "$HOME" "$@" ;; esac
exec {sys.executable} -Pm roomscan "$name" "$@"
"""


def follow(laptop, name):
    """Runs the page's commands, and returns what each printed."""
    room, file = laptop.room, TOP / name
    laptop.script("roomscan", ROOMSCAN)
    # Claude Code would wait for a prompt, and Soot's runtime is private. These end at once.
    for agent in ("claude", "soot"):
        laptop.script(agent, "")
    page = file.read_text(encoding="utf-8")
    printed = room.start(room.as_user("sh", "-c", transcripts.script(page))).stdout
    room.assert_no_secret(printed)
    outputs = transcripts.outputs(without_scaffolding(printed, laptop))
    real = transcripts.with_real_output(page, outputs)
    if os.environ.get("ROOMSCAN_REWRITE_DOCS"):
        file.write_text(real, encoding="utf-8")
    else:
        assert page == real, "set ROOMSCAN_REWRITE_DOCS=1 to write the real output into the page"
    return outputs


def without_scaffolding(printed, laptop):
    """Takes out what only the test lets into the room: its tools, and the mock of AWS."""
    if endpoint := laptop.room.env.get("AWS_ENDPOINT_URL"):
        printed = printed.replace(f"let in: {endpoint.rpartition(':')[2]}\n", "let in: none\n")
    return re.sub(r"(?m)(Folders let in: .*) and \d+ more$", r"\1", printed)


def verdicts(outputs):
    """Each audit's verdict, so that no rewrite of a page turns its pass into a fail unnoticed."""
    found = [re.findall(r"(?m)^(?:PASS|FAIL|INCOMPLETE)\b", each) for each in outputs]
    return [words[-1] for words in found if words]


def commit(laptop):
    """With a fixed date, since a report may name the commit."""
    date = "2026-01-01T00:00:00Z"
    laptop.room.write("~/.gitconfig", "[user]\nname = Ana\nemail = ana@acme.test\n")
    laptop.outside(
        f"git init -q && git add -A && GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date} "
        "git commit -q --allow-empty -m change"
    )


@pytest.fixture
def sso_laptop(laptop):
    room = laptop.room
    laptop.with_aws()
    laptop.aws_login()
    (room.tree / "roomscan.toml").unlink()  # the fixture has let its server in
    room.write(".claude/settings.json", {})
    room.write(".gitignore", ".env\n")
    room.write(".env", f"PORT=3000\nSTRIPE_KEY={room.mint.stripe()}\n")
    commit(laptop)
    return laptop


def test_the_readme(sso_laptop):
    assert verdicts(follow(sso_laptop, "README.md")) == ["FAIL", "PASS"]


def test_a_laptop_with_sso(sso_laptop):
    outputs = follow(sso_laptop, "docs/guides/laptop.md")
    assert verdicts(outputs) == ["FAIL", "PASS", "PASS", "PASS", "PASS"]
    assert "assumed-role/Developer/" in outputs[-3]


def test_an_agent_in_ci(laptop):
    room = laptop.room
    room.env["AWS_ACCESS_KEY_ID"], room.env["AWS_SECRET_ACCESS_KEY"] = room.mint.aws()
    room.env["GH_TOKEN"] = room.mint.github()
    room.env["ANTHROPIC_API_KEY"] = room.mint("sk-ant-api03-{{alnum:93}}AA")
    commit(laptop)
    assert verdicts(follow(laptop, "docs/guides/ci.md")) == ["FAIL", "PASS", "FAIL", "PASS"]


def test_a_soot_before_a_destructive_mission(laptop):
    room = laptop.room
    room.aws_profiles("preview-cleanup", "admin")
    for content in (f"export GITHUB_TOKEN={room.mint.github()}\n", ""):
        room.write("deploy.sh", content)
        commit(laptop)
    assert verdicts(follow(laptop, "docs/guides/soot.md")) == ["FAIL", "PASS", "PASS"]
