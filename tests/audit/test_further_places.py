"""What the isolated room asks of an audit: places read whole, and further values looked for."""

import os
import pickle

from rooms import places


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
        report = room.audit(whole=whole, stores_only=stores_only)
        assert (paths(report), report.coverage.home_files) == (sorted(files), 4)


def test_what_cannot_be_read_there_is_a_blind_spot(room):
    os.mkfifo(room.write("~/tools/a").with_name("pipe"))
    assert room.audit().blind_spots == ()
    [spot] = room.audit(whole=[str(room.home / "tools")]).blind_spots
    assert spot.path == "~/tools/pipe"


def test_the_values_that_one_audit_found_are_looked_for_by_another(room):
    pairs = room.aws_profiles("admin", "other")
    given = []
    report = room.audit(on_values=given.append)
    [admin] = [key for key in report.keys if key.profile == "admin"]
    values = pickle.loads(pickle.dumps(given[0].at(admin.locations)))
    room.assert_no_secret(repr(values))
    (room.home / ".aws/credentials").unlink()
    room.env = {"PROD": pairs["admin"][1], "TEST": pairs["other"][1]}
    room.write("a.py", f"print('{pairs['admin'][1]}')")
    assert room.audit().keys == ()
    assert places(room.audit(look_for=values)) == [("aws", ["a.py:1", "$PROD"])]
