"""What was not read is named, within bounds."""

import json

from roomscan.model.coverage import MOST_PATHS_OF_A_KIND
from roomscan.report import html, sarif, text
from roomscan.report import json as json_report

PNG = b"\x89PNG\r\n\x1a\n" + bytes(30)


def skipped_paths(report):
    return json.loads(json_report.check(report))["coverage"]["skipped_paths"]


def test_each_format_names_unread_files_and_skipped_folders(room):
    room.write("logo.png", PNG)
    room.write("~/.cache/tool/a.txt", "a")
    room.write("~/old.zip", b"PK\x03\x04 cut short")
    report = room.audit()
    assert skipped_paths(report) == {
        "cache (whole folder)": ["~/.cache"],
        "image": ["logo.png"],
        "unreadable at home": ["~/old.zip"],
    }
    outputs = [each.check(report) for each in (text, sarif, html)] + [room.run("keys").stdout]
    for output in outputs:
        named = output.partition("Not read")[2]
        assert [name for name in ("logo.png", "~/.cache", "~/old.zip") if name not in named] == []


def test_a_cluttered_home_gives_the_whole_count_and_few_names(room):
    for number in range(300):
        room.write(f"~/Pictures/{number}.png", PNG)
    room.write("static/img/logo.png", PNG)
    report = room.audit()
    named = skipped_paths(report)["image"]
    assert (len(named), named[0]) == (MOST_PATHS_OF_A_KIND, "static/img/logo.png")
    brief = text.check(report)
    assert ("301 skipped as image" in brief, brief.count(".png")) == (True, 3)


def test_the_names_are_the_same_from_the_cache(room):
    room.write("gone.png", PNG + b"1")
    room.commit()
    (room.tree / "gone.png").unlink()
    room.write("logo.png", PNG)
    room.settle()
    first, second = (room.audit(cache=room.cache).coverage for _ in range(2))
    assert first == second == room.audit().coverage
    assert [place.path for place in dict(first.skipped_paths)["image"]] == [
        "history of .git",
        "logo.png",
    ]


def test_a_secret_in_a_skipped_file_s_name_is_masked(room):
    room.write(f"{room.mint.github()}.png", PNG)
    assert skipped_paths(room.audit()) == {"image": ["[secret].png"]}
