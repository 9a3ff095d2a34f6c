"""Hiding a file does no harm: the rest of it stays, and git never takes the stand-in for it."""

import base64
import json
import os
import re
import subprocess
import sys

import pytest

from roomscan.isolate import hiding

COMMIT = "git -c user.name=a -c user.email=a@example.test"


def test_a_hidden_text_keeps_all_but_its_keys(any_room):
    room, mint = any_room, any_room.mint
    encoded = base64.b64encode(f"GITHUB_TOKEN={mint.github()}".encode()).decode()
    block = mint.private_key().strip()
    url = "postgres://app:%s@db.acme.io/app"
    files = {
        ".env.local": ("\ufeffPORT=3000\r\nSTRIPE_KEY=%s\r\n# é\r\n", mint.stripe()),
        "db.env": (
            f"URL={url}\nDEV=postgres://app:app@localhost/app\n",
            mint("{{alnum:20}}") + "%40",
        ),
        "weak.env": ("DB_HOST=db.acme.io\nDB_PASSWORD=%s\n# sunshine77 street\n", "sunshine77"),
        "both.pem": ("Subject: a\n%s\nthe end\n", block),
        "in.json": (
            '{"port": 1, "private_key": "%s"}',
            json.dumps(mint.private_key().strip())[1:-1],
        ),
        "secret.yaml": ("data:\n  env: %s\n  port: 1\n", encoded),
    }
    for name, (text, key) in files.items():
        room.write(name, text % key)
    script = (
        "import json, sys; print(json.dumps([open(n, newline='').read() for n in sys.argv[1:]]))"
    )
    seen = json.loads(room.inside(sys.executable, "-IXutf8", "-c", script, *files).stdout)
    assert seen == [text % "" for text, _ in files.values()]


def test_a_key_that_cannot_be_cut_out_empties_its_file(any_room):
    room = any_room
    room.write("wrapped.txt", base64.encodebytes(f"{'a ' * 20}{room.mint.github()} b".encode()))
    room.write("wide.txt", f"T={room.mint.github()}\n".encode("utf-16"))
    assert room.inside("cat", "wrapped.txt", "wide.txt").stdout.strip() == ""


@pytest.mark.parametrize("size", [1_500_000, hiding.MOST_KEPT + 1])
def test_a_large_transcript_is_hidden(any_room, size):
    room = any_room
    room.write(".codex/config.toml")
    line = json.dumps({"text": "all is well " * 40}) + "\n"
    rest = line * (size // len(line) + 1)
    transcript = f'{rest}{{"text": "{room.mint.github()}"}}\n'
    project = re.sub("[^A-Za-z0-9]", "-", str(room.tree))
    room.write(f"~/.codex/sessions/isolated/{project}/a.jsonl", transcript)
    seen = room.shell("cat ~/.codex/sessions/a.jsonl").stdout
    assert seen == (f'{rest}{{"text": ""}}\n' if size < hiding.MOST_KEPT else "")


@pytest.mark.parametrize("ignores", ["", ".env*\n*.bin\n", "!.env*\n!*.bin\n", None])
def test_git_cannot_lose_the_only_copy(any_room, ignores):
    """With None, the repository is made inside the room."""
    room = any_room
    room.write(".gitignore", ignores or "")
    if ignores is not None:
        room.commit()
    contents = {
        ".env.local": f"PORT=1\nT={room.mint.github()}\n".encode(),
        "a b/[c].bin": b"\0 " + room.mint.github().encode(),
    }
    files = {room.write(name, content): content for name, content in contents.items()}
    steps = (
        "git init -q; git add -A; git add -f .env.local; git add -f 'a b'; git add -Af; "
        f"{COMMIT} commit -qm all; {COMMIT} stash -u; {COMMIT} stash -a; git clean -fdx; "
        f"git reset --hard; mv 'a b' moved; git add -A; {COMMIT} commit -qm moved; true"
    )
    room.shell(steps)
    objects = room.git("rev-list", "--all", "--reflog", "--objects", "--indexed-objects").stdout
    assert ".env.local" not in objects
    room.git("reset", "--hard", check=False)
    room.git("stash", "pop", check=False)
    kept = {file.name: file.read_bytes() for file in room.tree.rglob("*") if file.is_file()}
    assert {file: kept[file.name] for file in files} == files


def test_git_adds_the_rest_and_is_as_before_outside(room):
    room.commit()
    room.write(".git/info/exclude", "own")
    room.write("own")
    room.write("new.py")
    room.write(".env.local", f"T={room.mint.github()}\n")
    assert room.shell("git add -A && git status --porcelain").stdout == "A  new.py\n"
    assert room.git("status", "--porcelain").stdout == "A  new.py\n?? .env.local\n"


def test_the_copies_of_a_killed_run_are_removed_by_the_next():
    """In a /dev/shm of the test's own."""
    script = """
import os, signal
from roomscan.isolate import memory
if (child := os.fork()) == 0:
    with memory.folder() as killed:
        killed.named_file(b"a copy")
        os.kill(os.getpid(), signal.SIGKILL)
os.waitpid(child, 0)
print(len(os.listdir("/dev/shm")))
with memory.folder() as running:
    copy = running.named_file(b"a copy")
    with memory.folder():
        print(len(os.listdir("/dev/shm")), os.path.exists(copy))
print(len(os.listdir("/dev/shm")))
"""
    own = 'mount -t tmpfs none /dev/shm && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", own, "sh", sys.executable]
    result = subprocess.run(
        [*command, "-c", script], env={"PATH": os.defpath}, capture_output=True, text=True
    )
    assert result.stdout == "1\n2 True\n0\n", result.stderr
