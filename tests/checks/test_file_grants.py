"""A grant of a file means the key that it held, or the one that replaces it."""

import pytest

FILE = "~/keys/gh.txt"


@pytest.fixture
def token(room):
    token = room.mint.github()
    assert room.run("grant", room.write(FILE, f"{token}\n")).returncode == 0
    return token


def second_keys(report):
    return [each.location.line for each in report.findings if each.check == "second-key"]


def test_a_key_that_is_added_later_is_a_second_key(room, token):
    room.write(FILE, f"{room.mint.github()}\n{token}\n")
    report = room.audit()
    assert (report.verdict, len(report.granted), second_keys(report)) == ("fail", 1, [1])


def test_a_rotation_is_still_granted(room, token):
    room.write(FILE, f"{room.mint.github()}\n")
    report = room.audit()
    assert (report.verdict, len(report.granted)) == ("pass", 1)


def test_of_two_new_keys_neither_is_granted_until_one_is_named(room, token):
    file = room.write(FILE, f"{room.mint.github()}\n{room.mint.github()}\n")
    report = room.audit()
    assert (report.granted, sorted(second_keys(report))) == ((), [1, 2])
    assert room.run("grant", f"{file}:1").returncode == 0
    assert second_keys(room.audit()) == [2]
