"""A made-up room whose commands run as root or as an unprivileged user, whoever runs the tests."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import roomscan

from rooms import Room

USERS = ("root", "unprivileged")
NOBODY = 65534
CHECKOUT = str(Path(roomscan.__file__).parents[2])
# Prints every name, file and environment that it is pointed to. Leaks are looked for outside.
DUMP = """
import glob, os, sys
files = glob.glob("/proc/[0-9]*/environ") + glob.glob("/proc/[0-9]*/cmdline")
checkout, *tops = sys.argv[1:]
for folder, folders, names in (each for top in tops for each in os.walk(top)):
    folders[:] = [name for name in folders if os.path.join(folder, name) != checkout]
    files += [os.path.join(folder, name) for name in names]
for file in filter(os.path.isfile, files):
    try:
        sys.stdout.buffer.write(os.fsencode(file) + b"\\n" + open(file, "rb").read() + b"\\n")
    except PermissionError:
        pass
"""


def needs(*programs):
    absent = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(absent), reason=f"not on PATH: {', '.join(absent)}")


def _as(user):
    """A prefix that becomes the rest of the command, so that signals and ids are its own."""
    if (user == "root") == (os.geteuid() == 0):
        return []
    if user == "root":
        return [shutil.which("unshare"), "--map-root-user"]
    # Python may lie in root's home. A mount namespace opens the way to it, and to no more.
    script, covered = ["set -e"], set()
    needed = dict.fromkeys([sys.base_prefix, sys.prefix, CHECKOUT])
    closed = [
        (number, shlex.quote(path), above)
        for number, path in enumerate(needed, 3)
        for above in [each for each in Path(path).parents if not each.stat().st_mode & 1][-1:]
    ]
    script += [f"exec {number}<{path}" for number, path, _ in closed]
    for number, path, above in closed:
        if above not in covered:
            script += [f"mount -t tmpfs -o mode=755 none '{above}'"]
        script += [f"mkdir -p {path}", f"mount -c --bind /proc/self/fd/{number} {path}"]
        script += [f"exec {number}<&-"]
        covered.add(above)
    setpriv = f"{shutil.which('setpriv')} --reuid {NOBODY} --regid {NOBODY} --clear-groups"
    steps = "; ".join([*script, f'exec {setpriv} "$@"'])
    return [shutil.which("unshare"), "--mount", "/bin/sh", "-c", steps, "sh"]


class IsolatedRoom(Room):
    def __init__(self, folder, seed, user):
        super().__init__(folder, seed)
        self.user = user
        tools = [os.path.dirname(shutil.which(name)) for name in ("bwrap", "pasta")]
        self.env["PATH"] = os.pathsep.join(dict.fromkeys([*tools, "/usr/bin", "/bin"]))

    def as_user(self, *command):
        """Also hands the room to that user."""
        prefix = _as(self.user)
        if prefix and self.user != "root":
            subprocess.run(["chown", "-Rh", f"{NOBODY}:{NOBODY}", self.folder], check=True)
        return [*prefix, *map(str, command)]

    def roomscan(self, name, *arguments):
        return self.as_user(
            sys.executable, "-Pm", "roomscan", name, "--home", self.home, *arguments
        )

    def start(self, command, **options):
        options = {"cwd": self.tree, "env": self.process_env(), "timeout": 120, **options}
        options.setdefault("input" if "stdin" not in options else "stdin", "")
        return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)

    def check(self, *arguments, **options):
        result = self.start(self.roomscan("check", *arguments), **options)
        self.assert_no_secret(result.stdout + result.stderr)
        return result

    def inside(self, *command, flags=(), code=0, **options):
        """Standard output is the command's own, and may hold a granted key."""
        result = self.start(self.roomscan("run", "--isolate", *flags, "--", *command), **options)
        self.assert_no_secret(result.stderr)
        assert result.returncode == code, result.stderr
        return result

    def shell(self, script, **options):
        return self.inside("sh", "-c", script, **options)

    def dump(self):
        """All that can be read inside: in home, the tree, temporary folders and processes."""
        places = (self.folder, "/tmp", "/var/tmp", "/dev/shm", "/run")
        # The checkout that is under test may itself lie in /tmp.
        return self.inside(sys.executable, "-Ic", DUMP, CHECKOUT, *places).stdout

    def assert_only(self, *granted):
        """Inside, each granted secret can be found, and nothing else that was minted."""
        self.assert_shows_only(self.dump(), *granted)

    def assert_shows_only(self, seen, *granted):
        assert all(secret in seen for secret in granted)
        others = [each for each in self.mint.minted if not any(each in own for own in granted)]
        assert not [each for each in others if len(each) >= 12 and each in seen], "a key got in"

    def grant(self, service, **fields):
        lines = "".join(f'{name} = "{value}"\n' for name, value in fields.items())
        policy = self.tree / "roomscan.toml"
        before = policy.read_text() if policy.exists() else ""
        self.policy(f'{before}[[grant]]\nservice = "{service}"\n{lines}\n')

    def let_in(self, address):
        """The port of a server of the test's own, given as `HOST:PORT` or as a URL."""
        self.start(self.roomscan("grant", "--port", address.rpartition(":")[2]), check=True)

    def grant_key(self, **facts):
        """By its id, as `roomscan grant` does for a key with no name."""
        keys = self.audit(plan=False).keys
        (key,) = (each for each in keys if all(getattr(each, n) == facts[n] for n in facts))
        self.grant(key.opens[-1].service, key=key.id)

    def git(self, *arguments, **options):
        return super().git("-c", "safe.directory=*", *arguments, **options)


def is_record(path):
    """Whether it is roomscan's state folder, lies in it, or holds nothing else."""
    if path.name in (".local", "state") and path.is_dir():
        return any(path.iterdir()) and all(map(is_record, path.iterdir()))
    return "/.local/state/roomscan/" in f"{path}/"


def snapshot(folder):
    """Every file and folder, but for the cache that roomscan itself keeps at home."""
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if not is_record(path)
        if path.name != ".cache" and "/.cache/roomscan/" not in f"{path}/"
    }
