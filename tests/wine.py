"""Runs roomscan with Windows' own Python, under Wine, on a room that Linux can audit too.

`.ci/install-wine DIR` installs what this needs, and `ROOMSCAN_WINE=DIR/windows` names it.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from namespaces import network_of_its_own

from rooms import Room

PYTHON = r"C:\python\python.exe"
PATH = r"C:\python;C:\python\Library\bin;C:\git\mingw64\bin"
# As the installed `roomscan.exe` does, this leaves the current folder off Python's own path.
ROOMSCAN = (PYTHON, "-P", "-m", "roomscan")
_PROGRAMS = Path("/usr/lib/wine")
_PROJECT = Path(__file__).parent.parent


class Wine:
    """A prefix of its own, with the drives C: and D:. With no Z:, it sees no other folder."""

    def __init__(self, installed, folder):
        self.prefix = folder
        self.drives = {"C": folder / "drive_c", "D": folder / "drive_d"}
        (folder / "dosdevices").mkdir()
        for letter, drive in self.drives.items():
            drive.mkdir()
            (folder / "dosdevices" / f"{letter.lower()}:").symlink_to(drive)
        for file in (*installed.glob("*.reg"), installed / ".update-timestamp"):
            shutil.copy(file, folder)
        for name in ("windows", "python", "git"):
            (self.drives["C"] / name).symlink_to(installed / "drive_c" / name)
        for name in ("src", "rules"):
            copy = self.drives["C"] / "roomscan" / name
            shutil.copytree(_PROJECT / name, copy, ignore=shutil.ignore_patterns("__pycache__"))
        metadata = self.drives["C"] / "roomscan/src/roomscan-0.dist-info/METADATA"
        metadata.parent.mkdir()
        metadata.write_text("Name: roomscan\nVersion: 0\n")
        self.env = {
            "HOME": str(folder),
            "USER": "tester",
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            "WINEPATH": PATH,
            "PYTHONPATH": r"C:\roomscan\src",
        }

    def control(self, program, *arguments):
        """Its output is not captured, since the server and its services would keep a pipe open."""
        subprocess.run(
            [_PROGRAMS / program, *arguments],
            env=self.env,
            cwd=self.drives["C"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=300,
            check=True,
        )

    def path(self, file):
        """A file on one of the drives, as Windows names it."""
        letter = next(each for each, drive in self.drives.items() if file.is_relative_to(drive))
        return f"{letter}:\\" + "\\".join(file.relative_to(self.drives[letter]).parts)


@contextlib.contextmanager
def started(folder):
    installed = os.environ.get("ROOMSCAN_WINE")
    if not installed:
        pytest.skip("needs Wine: run .ci/install-wine DIR, and set ROOMSCAN_WINE=DIR/windows")
    wine = Wine(Path(installed, "prefix"), folder)
    with network_of_its_own():
        wine.control("wineserver", "--persistent")
        wine.control("wine64", "wineboot")
    try:
        yield wine
    finally:
        wine.control("wineserver", "--kill")


class WindowsRoom(Room):
    """A room on the C: drive. `run` audits it from Linux, and `on_windows` from Windows."""

    def __init__(self, wine, seed):
        super().__init__(Path(tempfile.mkdtemp(prefix="room", dir=wine.drives["C"])), seed)
        self.wine = wine

    def move_tree_to_other_drive(self):
        self.tree = Path(shutil.move(self.tree, self.wine.drives["D"] / self.folder.name))

    def start(self, *command):
        """Any Windows program, in the tree."""
        with network_of_its_own():
            result = subprocess.run(
                [_PROGRAMS / "wine64", *command],
                env=self.wine.env | self.env,
                cwd=self.tree,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=300,
                check=False,
            )
        self.assert_no_secret(result.stdout + result.stderr)
        assert "Traceback" not in result.stderr
        assert "crashed" not in result.stderr, result.stderr
        return result

    def on_windows(self, command, *arguments, home=True):
        given = ["--home", self.wine.path(self.home)] if home else []
        return self.start(*ROOMSCAN, command, *given, *arguments)

    def windows_report(self, *arguments, command="check"):
        result = self.on_windows(command, "--format", "json", *arguments)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def linux_report(self, *arguments, command="check"):
        result = self.run(command, "--format", "json", *arguments)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)
