"""The law: whatever has happened to a room, the cache changes no byte of its report."""

import contextlib
import gzip
import io
import os
import random
import shutil
import sqlite3
import zipfile

import pytest

from roomscan.keys.scan import batches
from roomscan.report import json as json_report
from roomscan.report import text as text_report

STEPS = 30
SIZE = 160  # of each text, so that an edit can keep a file's size
FOLDERS = ("", "src/", "lib/", "fake/", "config/", "node_modules/a/", "~/", "~/code/", "~/.cache/")
NAMES = ("a.py", "b.txt", ".env", "c.yaml", ".npmrc", "d.log", "master.key")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(50)


class Changes:
    """Each public method makes one random change to the room."""

    def __init__(self, room, seed):
        self.room, self.chance = room, random.Random(seed)
        self.values = [room.mint.password() for _ in range(2)] + ["tuesday-harbour-9"]
        self.files = []

    def _path(self):
        return self.chance.choice(FOLDERS) + self.chance.choice(NAMES)

    def _file(self):
        """One that exists."""
        files = [file for file in self.files if file.is_file() and not file.is_symlink()]
        return self.chance.choice(files) if files else self._write(self._path(), self._text())

    def _write(self, path, content):
        file = self.room.write(path, content)
        self.files.append(file)
        return file

    def _text(self):
        texts = [
            f"plain {self.chance.random()}",
            f"plain {self.chance.random()}",
            self.room.mint.github(),
            "DB_PASSWORD=sunflower",
            "//registry.npmjs.org/:_authToken=${NPM}",
            f"note {self.chance.choice(self.values)}",
        ]
        return f"{self.chance.choice(texts)}\n".ljust(SIZE, "\n")

    def _git(self, *arguments):
        self.room.git(*arguments, check=False)

    def write(self):
        for _ in range(3):
            self._write(self._path(), self._text())

    def write_other_kinds(self):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("image.png", PNG)
            archive.writestr(self.chance.choice(NAMES), self._text())
        text = self._text().encode()
        large = b"\n" * (5 << 20) + text
        for content in (PNG, packed.getvalue(), gzip.compress(text)[:-4], large, b"\0" + large):
            if self.chance.random() < 0.4:
                self._write(self._path(), content)

    def edit_and_restore_the_time(self):
        file = self._file()
        before = file.stat()
        with file.open("r+") as opened:
            opened.write(self._text())
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def rename(self):
        self._file().replace(self._write(self._path(), ""))

    def swap_folders(self):
        first, second, spare = (self.room.tree / name for name in ("src", "config", "spare"))
        for old, new in ((first, spare), (second, first), (spare, second)):
            with contextlib.suppress(FileNotFoundError):
                old.rename(new)

    def link(self):
        target, link = self._file(), self._write(self._path(), "")
        if link.resolve() != target:
            link.unlink()
            self.chance.choice((link.symlink_to, link.hardlink_to))(target)

    def delete(self):
        self._file().unlink()

    def toggle_a_marker(self):
        marker = self.room.tree / "lib/jrt-fs.jar"
        if marker.exists():
            marker.unlink()
        else:
            self.room.write("lib/jrt-fs.jar")

    def write_to_a_database(self):
        """The row may reach only the write-ahead log, and leave the database's file as it is."""
        work = self.room.folder / "work.db"
        with contextlib.closing(sqlite3.connect(work, isolation_level=None)) as database:
            database.execute("pragma journal_mode = wal")
            database.execute("create table if not exists notes (body)")
            database.execute("delete from notes")
            database.execute("pragma wal_checkpoint(truncate)")
            if (self.room.tree / "app.db").exists():
                database.execute("insert into notes values (?)", [self._text()])
                shutil.copy(f"{work}-wal", self.room.tree / "app.db-wal")
            else:
                shutil.copy(work, self.room.tree / "app.db")

    def commit(self):
        self.room.commit(self.chance.choice(["change", "change", self._text()]))

    def commit_and_delete(self):
        self.write()
        self.commit()
        self.delete()

    def stage_or_stash(self):
        self._git(*self.chance.choice([("add", "-A"), ("stash", "-u"), ("stash", "drop")]))

    def rebase(self):
        self.commit()
        self._git("rebase", "--onto", "HEAD~2", "HEAD~1", "-X", "theirs")
        self._git("rebase", "--abort")

    def merge(self):
        self.commit()
        old = self.room.git("rev-parse", "HEAD").stdout.strip()
        self._git("reset", "--hard", "HEAD~")
        self.commit_and_delete()
        self.commit()
        self._git("merge", "--no-edit", "-X", "ours", old)
        self._git("merge", "--abort")

    def collect_garbage(self):
        if self.chance.random() < 0.5:
            self._git("reflog", "expire", "--expire=now", "--all")
        self._git("gc", "--prune=now")

    def change_the_policy(self):
        parts = [
            'exclude = ["fake/", "*.log", "~/code/"]',
            '[[deny]]\nservice = "github"',
            '[[grant]]\nservice = "postgres"\nenv = "ACME"',
            '[[grant]]\nservice = "shopify"\nfile = "~/shop"',
        ]
        self.room.policy("\n".join(part for part in parts if self.chance.random() < 0.6))

    def change_a_granted_value(self):
        self.room.env |= {"ACME": self.chance.choice(self.values)}
        self.room.write("~/shop", self.chance.choice(self.values))

    def change_a_variable(self):
        self.room.env["NPM"] = self.chance.choice(["", self.room.mint.password()])


def written(report):
    return repr(report), json_report.check(report), text_report.check(report, verbose=True)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROOMSCAN_SEEDS", "4"))))
def test_the_report_is_that_of_an_audit_with_no_cache(room, seed, monkeypatch):
    changes = Changes(room, seed)
    names = sorted(name for name in vars(Changes) if not name.startswith("_"))
    read_listed, reads = batches.read_listed, []
    monkeypatch.setattr(batches, "read_listed", lambda *a: reads.append(a) or read_listed(*a))
    done, saved = ["write", "commit"], 0
    for name in done:
        getattr(changes, name)()
    for _ in range(STEPS):
        for name in changes.chance.sample(names, 2):
            getattr(changes, name)()
            done.append(name)
        if changes.chance.random() < 0.8:
            room.settle()
        options = {"now": 2e9, "threads": 1, "history": changes.chance.choice([None, None, True])}
        reads.clear()
        expected = written(room.audit(**options))
        saved += len(reads)
        reads.clear()
        assert written(room.audit(**options, cache=room.cache)) == expected, done
        saved -= len(reads)
    assert saved > STEPS, "the cache was hardly used"
