"""A `!` marks an archive's member in a report, and may also be part of any name."""

import json
import zipfile

import pytest


def outcome(room, *command):
    result = room.run(*command, "--format", "json")
    findings = json.loads(result.stdout)["findings"]
    return result.returncode, [(each["check"], each["severity"]) for each in findings]


@pytest.mark.parametrize("folder", ["a/tests", "a!b/tests", "!a/tests"])
def test_a_key_that_head_has_stops_no_commit_whatever_its_path(room, folder):
    text = f'password = "{room.mint("{{alnum:24}}")}"\n'
    room.write(f"{folder}/old.py", text)
    room.commit()
    room.write(f"{folder}/old.py", text + "# more\n")
    room.git("add", "-A")
    assert outcome(room, "hook")[0] == 0


@pytest.mark.parametrize("name", ["a!b.env", "!a/b.env", "a!/b.zip"])
def test_a_tracked_key_is_known_by_its_own_path(room, name):
    path = room.write(name, f"GH_TOKEN={room.mint.github()}\n")
    member = "!x!y.env" if name.endswith(".zip") else ""
    if member:
        text = path.read_text()
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member[1:], text)
    room.commit()
    (key,) = room.audit().keys
    assert key.locations[0].tracked_as == name + member


def test_an_id_is_the_same_from_a_subfolder(room):
    room.policy("")
    room.write("api/!old/c.yml", f"password: {room.mint('{{alnum:24}}')}\n")
    room.git("init", "-q")
    reports = (room.run("keys", each, "--format", "json") for each in (".", "api/!old", "api"))
    assert len({json.loads(each.stdout)["keys"][0]["id"] for each in reports}) == 1
