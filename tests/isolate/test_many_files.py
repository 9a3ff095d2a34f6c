"""Copies and stand-ins lie in memory, and take no descriptor each."""

import resource
import signal
import sys

from roomscan.isolate.bubblewrap import MOST_MOUNTS


def plant(room, number):
    for index in range(number):
        room.write(f"notes/{index // 100}/{index}.env", f"GITHUB_TOKEN={room.mint.github()}\n")


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def test_more_files_can_be_hidden_than_can_be_open(any_room):
    plant(any_room, 1100)
    script = "find notes -type f | wc -l; cat notes/*/*"
    seen = any_room.shell(script, preexec_fn=few_descriptors).stdout
    assert seen.split()[0] == "1100"
    any_room.assert_no_secret(seen)


def test_past_the_limit_the_cause_is_named(any_room):
    plant(any_room, MOST_MOUNTS + 1)
    said = " ".join(any_room.inside("touch", "started", code=2).stderr.split())
    assert "for files with keys, and can have 2,500" in said
    assert not (any_room.tree / "started").exists()


def test_a_python_with_no_memfd_create_works(any_room):
    """conda-forge's is built so."""
    room = any_room
    pairs = room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    without = "import os, runpy; vars(os).pop('memfd_create', None)"
    start = f"{without}; runpy.run_module('roomscan', None, '__main__')"
    arguments = (
        "run",
        "--home",
        room.home,
        "--isolate",
        "--",
        "cat",
        room.home / ".aws/credentials",
    )
    seen = room.start(room.as_user(sys.executable, "-Pc", start, *arguments), check=True).stdout
    assert pairs["job"][1] in seen and pairs["admin"][1] not in seen


def test_copies_leave_shared_memory_before_the_start_and_never_go_to_a_disk(new_host):
    host = new_host("unprivileged")
    host.room.aws_profiles("job", "admin")
    host.room.grant("aws", profile="job")
    host.administer("mount -t tmpfs none /dev/shm")
    host.start_inside("sh", "-c", "grep -q job ~/.aws/credentials && echo ready; read line")
    assert host.run("ls", "-A", "/dev/shm").stdout == ""

    host.administer(f"mount --bind {sys.prefix} /dev/shm")
    assert "mount a tmpfs" in " ".join(host.roomscan("check", "--isolate", code=2).stderr.split())


def test_a_signal_while_the_room_is_built_leaves_no_copy(new_host):
    host = new_host("root")
    room = host.room
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    host.administer("mount -t tmpfs none /dev/shm")
    stand_in = room.write(
        "../bin/bwrap", f"#!/bin/sh\nls /dev/shm > {room.tree}/seen\nkill $PPID\nsleep 1"
    )
    stand_in.chmod(0o755)
    room.env["PATH"] = f"{stand_in.parent}:{room.env['PATH']}"
    host.roomscan("check", "--isolate", code=-signal.SIGTERM)
    assert (room.tree / "seen").read_text().startswith("roomscan-")
    assert host.run("ls", "-A", "/dev/shm").stdout == ""
