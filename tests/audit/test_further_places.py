"""What the isolated room asks of an audit: places read whole, and further values looked for."""

import os
import pickle

import pytest

from roomscan.audit.isolated import IsolationOptions

from rooms import places


def audit(room, cache=None, **options):
    return room.audit(cache=cache, _isolation=IsolationOptions(**options))


def paths(report):
    return sorted(at.path for key in report.keys for at in key.locations)


def test_a_place_is_read_whole_whatever_the_sweep_would_skip(room):
    room.policy('exclude = ["~/.nvm/"]')
    padding = bytes(2 << 20)
    files = {
        "~/.nvm/versions/node/v20/bin/deploy": b"",
        "~/.nvm/versions/node/v20/lib/node_modules/a/.env": b"A=",
        "~/.nvm/.cache/film.mp4": padding,
        "~/go/bin/tool": b"\x7fELF" + padding,
    }
    for path, start in files.items():
        room.write(path, start + room.mint.github().encode())
    outside = room.write("~/.cache/outside.txt", room.mint.github())
    (room.home / ".nvm/link").symlink_to(outside)
    whole = [str(room.home / ".nvm"), str(room.home / "go/bin/tool")]
    for stores_only in (True, False):
        report = audit(room, whole=whole, stores_only=stores_only)
        assert (paths(report), report.coverage.home_files) == (sorted(files), 4)


def test_what_cannot_be_read_there_is_a_blind_spot(room):
    os.mkfifo(room.write("~/tools/a").with_name("pipe"))
    assert room.audit().blind_spots == ()
    [spot] = audit(room, whole=[str(room.home / "tools")]).blind_spots
    assert spot.path == "~/tools/pipe"


def test_the_values_that_one_audit_found_are_looked_for_by_another(room):
    pairs = room.aws_profiles("admin", "other")
    given = []
    report = audit(room, on_values=given.append)
    [admin] = [key for key in report.keys if key.profile == "admin"]
    values = pickle.loads(pickle.dumps(given[0].at(admin.locations)))
    room.assert_no_secret(repr(values))
    (room.home / ".aws/credentials").unlink()
    room.env = {"PROD": pairs["admin"][1], "TEST": pairs["other"][1]}
    room.write("a.py", f"print('{pairs['admin'][1]}')")
    assert room.audit().keys == ()
    assert places(audit(room, look_for=values)) == [("aws", ["a.py:1", "$PROD"])]


@pytest.mark.parametrize("padding", [0, 1_500_000])
@pytest.mark.parametrize("folder", ["assets", "node_modules/a"])
def test_every_format_is_searched_though_an_ordinary_audit_found_nothing(room, folder, padding):
    heads = {
        "a.node": b"\x7fELF",
        "a.pyc": b"\xa7\r\r\n\0\0\0\0",
        "a.png": b"\x89PNG\r\n\x1a\n",
        "a.jpg": b"\xff\xd8\xff",
        "a.mp4": b"\0\0\0\x18ftyp",
        "a.ogg": b"OggS\0",
        "a.woff2": b"wOF2",
        "a.gguf": b"GGUF\3\0",
    }
    for name, head in heads.items():
        token = room.mint.github().encode()
        room.write(f"{folder}/{name}", bytes(padding + 20).join([head, token, b""]))
    room.settle()
    cache = room.home / ".cache/roomscan"
    assert f"{folder}/a.mp4" not in paths(audit(room, cache))
    report = audit(room, cache, every_format=True)
    assert paths(report) == sorted(f"{folder}/{name}" for name in heads)
    assert report.coverage.skipped == ()
