"""Everyday git beside a run: what is let pass, and what is explained."""

import pytest

from roomscan.isolate.git import changes
from roomscan.system.machine import Machine


@pytest.mark.parametrize(
    ("alias", "is_widening"),
    [
        ("checkout", False),
        ("status -sb", False),
        ("log --graph --pretty=format:'%h %s' --abbrev-commit", False),
        ("push -u origin HEAD", False),
        ("!sh -c id", True),
        ("-c core.pager=id log", True),
        ("rebase -x id", True),
        ("fetch --upload-pack=id", True),
        ("push ./folder", True),
        ("log --output=notes", True),
        ("commit -F notes", True),
        ("config core.pager id", True),
        ("log 'open", True),
        ("", True),
    ],
)
def test_an_alias_is_a_widening_unless_it_is_plain_git(room, alias, is_widening):
    room.git("init", "-q")
    room.git("remote", "add", "origin", "https://git.corp.test/a")
    machine = Machine(str(room.tree), str(room.home), {}, 0)
    record = changes.recorded([str(room.tree / ".git/config")], machine)
    room.git("config", "alias.x", alias)
    assert bool([*changes.widenings(record, machine, "then")]) == is_widening


def test_a_push_to_a_folder_outside_names_the_setting_that_lets_it_in(any_room):
    room = any_room
    room.write("notes")
    room.commit()
    room.git("init", "-q", "--bare", room.home / "backup.git")
    room.git("remote", "add", "origin", room.home / "backup.git")
    assert "`[isolate] write`" in room.shell("git push origin HEAD; true").stderr
    assert "`[isolate] read`" in room.shell("git fetch; true").stderr
    room.policy('[isolate]\nwrite = ["~/backup.git"]\n')
    assert "cannot" not in room.shell("git push -q origin HEAD").stderr
