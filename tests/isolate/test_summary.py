"""What the room says of itself is true."""

import json
import sys
import zipfile

import pytest


def report_of(room):
    return json.loads(room.check("--isolate", "-f", "json").stdout)


def test_a_quieted_key_that_comes_in_is_named(any_room):
    room, key = any_room, any_room.mint.stripe()
    room.write(".env", f"STRIPE_KEY={key} # pragma: allowlist secret\n")
    result = room.shell("cat .env")
    assert key in result.stdout
    assert "Keys let in: 1 quieted key (stripe " in result.stderr
    isolation = report_of(room)["isolation"]
    assert (len(isolation["quieted_keys"]), isolation["accepted_keys"]) == (1, [])


@pytest.mark.parametrize("is_tracked", [False, True])
def test_an_accepted_key_is_named_only_if_it_comes_in(any_room, is_tracked):
    room, key = any_room, any_room.mint.stripe()
    room.write(".env", f"STRIPE_KEY={key}\n")
    room.write("~/Documents/old.txt", room.mint.github())
    if is_tracked:
        room.commit()
    else:
        room.start(room.roomscan("accept", "--under", ".", "--reason", "known"), check=True)
    for finding in (each for each in room.audit().findings if each.keys):
        room.start(room.roomscan("accept", finding.id, "--reason", "known"), check=True)
    room.env["GH_TOKEN"] = room.mint.github()
    room.grant("github", env="GH_TOKEN")
    result = room.shell("cat .env")
    assert key in result.stdout
    assert "; 1 accepted key (stripe " in result.stderr
    isolation = report_of(room)["isolation"]
    assert [len(isolation[name]) for name in ("keys", "accepted_keys", "quieted_keys")] == [1, 1, 0]


def test_a_hidden_file_is_listed_by_its_whole_name(any_room):
    room, names = any_room, ["!old/a.env", "README!.txt", "a!b.zip", "todo!.txt"]
    for name in names:
        room.write(name, f"STRIPE_KEY={room.mint.stripe()}\n")
    with zipfile.ZipFile(room.tree / "a!b.zip", "w") as archive:
        archive.writestr("c!d.txt", room.mint.stripe())
    assert report_of(room)["isolation"]["hidden"] == names


def test_the_audit_inside_tells_its_progress(any_room):
    """Only that audit reads the tree's packages."""
    room = any_room
    for number in range(500):
        room.write(f"node_modules/a/{number}.js", "plain")
    start = (
        "import contextlib, runpy; from roomscan.cli import output; "
        "output.progress = lambda: contextlib.nullcontext(print); "
        "runpy.run_module('roomscan', run_name='__main__')"
    )
    arguments = ("run", "--home", room.home, "--isolate", "--", "true")
    result = room.start(room.as_user(sys.executable, "-Pc", start, *arguments), check=True)
    counts = [int(line) for line in result.stdout.splitlines()]
    assert counts[-1] >= 500


def test_a_room_that_fails_does_not_say_what_it_lets_in(any_room):
    any_room.aws_profiles("job")
    any_room.grant("aws", profile="job", key="k-000000000000")
    said = any_room.inside("true", code=1).stderr
    assert "wrong-identity" in said and "Keys let in" not in said
