import os
import tempfile
from pathlib import Path

import mac_volume
import pytest
from namespaces import network_of_its_own

from rooms import Room


@pytest.fixture
def room(tmp_path, request):
    return Room(tmp_path, seed=request.node.nodeid)


@pytest.fixture
def room_outside_tmp(request):
    """Codex opens /tmp to every command, and its sandbox may leave a `.git` there.

    The path is also short enough for the sockets of Claude Code's sandbox.
    """
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Room(Path(folder).resolve(), seed=request.node.nodeid)


@pytest.fixture
def project_at_home(room_outside_tmp):
    room = room_outside_tmp
    room.tree = room.home / "code/app"
    room.tree.mkdir(parents=True)
    room.git("init", "-q")
    return room


@pytest.fixture
def volume(tmp_path):
    """A file system that ignores letter case, as a Mac's does."""
    with mac_volume.mounted(tmp_path) as mounted:
        yield mounted


@pytest.fixture
def no_outside():
    """For every test that starts a room: neither it nor the room can send anything outside."""
    with network_of_its_own():
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every program that the tests need was installed, a skip proves that one is missing."""
    report = yield
    if report.skipped and os.environ.get("ROOMSCAN_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"must not skip: {report.longrepr[-1]}"
    return report
