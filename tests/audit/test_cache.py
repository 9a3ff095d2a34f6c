"""What the cache saves, where it lies, and what it costs when it is broken."""

import functools
import hashlib
import json
import os
import py_compile
import resource
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import roomscan
from roomscan import rulebook
from roomscan.audit import caching
from roomscan.keys.scan import batches, digging
from roomscan.room.repositories import GitStore
from roomscan.system import cache_folder, stamps
from roomscan.system.machine import Machine

from rooms import places

GRANT = '[[grant]]\nservice = "postgres"\n{}\n'
WEAK = "tuesday-harbour-9"


@pytest.fixture
def read(monkeypatch):
    """The paths that have been counted as read for real, in this process."""
    paths, count = [], batches.BatchReader._count

    def noting(reader, source, size):
        if source.zone != "env":
            paths.append(source.path)
        count(reader, source, size)

    monkeypatch.setattr(batches.BatchReader, "_count", noting)
    return paths


def cached(room, **options):
    room.settle()
    return room.audit(**{"cache": room.cache, "threads": 1, "now": 2e9, **options})


def fill(room):
    for path in ("a.py", "~/code/b.txt", "~/.claude/projects/a/c.jsonl"):
        room.write(path, "plain")
    room.write("~/large.txt", "\n" * (5 << 20))
    room.write("key.txt", room.mint.github())


def record_files(folder):
    return sorted(folder.glob("*.clean"))


def test_only_what_changed_or_held_a_key_is_read_again(room, read):
    fill(room)
    first = cached(room)
    read.clear()
    assert (cached(room), read) == (first, ["key.txt"])
    room.write("~/code/b.txt", "other")
    read.clear()
    cached(room)
    assert sorted(read) == ["key.txt", "~/code/b.txt"]


def test_a_log_that_only_mentions_a_store_is_remembered(room, read):
    marks = [
        mark for each in rulebook.tables("stores").values() for mark in each.get("content", ())
    ]
    line = json.dumps({"said": f"is {next(m for m in marks if 'context' in m)} set?"}) + "\n"
    room.write("~/small.jsonl", line * 2)
    room.write("large.jsonl", "\n" * (33 << 20) + line)
    first = cached(room)
    read.clear()
    assert (cached(room), read) == (first, [])
    assert first.coverage.skipped == (("too large to parse as a store", 1),)


def test_a_store_that_takes_its_key_from_a_variable_is_parsed_each_time(room, read):
    room.write(".npmrc", "//registry.npmjs.org/:_authToken=${NPM}\n")
    for _ in range(2):
        cached(room)
    assert read.count(".npmrc") == 2


def test_git_is_asked_only_about_new_commits_and_those_with_a_key(room, read, monkeypatch):
    for content in ("one", room.mint.github(), "three"):
        room.write("a.txt", content)
        room.commit()
    with_key = room.git("rev-parse", "HEAD~").stdout.strip()
    cached(room)
    room.write("a.txt", "four")
    new = room.commit()
    asked, changes = [], GitStore.changes
    monkeypatch.setattr(
        GitStore, "changes", lambda git, ids: asked.extend(ids) or changes(git, ids)
    )
    read.clear()
    assert cached(room).coverage.history_blobs == 4
    assert asked == [with_key.encode(), new.encode()]
    assert read.count("a.txt") == 3  # those two, and the file on disk


def test_a_blob_that_was_remembered_and_is_now_excluded_is_not_counted(room):
    room.write("fake/a.txt", "plain")
    room.commit()
    cached(room)
    room.policy('exclude = ["fake/"]')
    assert [cached(room).coverage.history_blobs for _ in range(2)] == [0, 0]


def test_a_remembered_blob_that_goes_missing_is_a_blind_spot(room):
    room.write("a", "lost")
    room.commit()
    assert cached(room).verdict == "pass"
    blob = room.git("rev-parse", "HEAD:a").stdout.strip()
    (room.tree / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert cached(room).verdict == "incomplete"


def test_a_shallow_clone_that_is_deepened_is_read_anew(room):
    room.write("old.txt", room.mint.github())
    room.commit()
    room.write("old.txt", "gone")
    room.commit()
    room.git("clone", "-q", "--depth=1", room.tree.as_uri(), "../shallow")
    room.tree = room.folder / "shallow"
    assert cached(room).keys == ()
    room.git("fetch", "-q", "--unshallow")
    assert cached(room) == room.audit(now=2e9)
    assert len(cached(room).keys) == 1


def test_a_file_that_has_just_changed_is_not_remembered(room, read, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 3600 * 10**9)
    room.write("a.py", "plain")
    for _ in range(2):
        room.audit(cache=room.cache)
    assert read == ["a.py", "a.py"]


def test_a_file_system_with_coarse_times_is_not_trusted():
    class Status:
        st_ctime_ns = 1_700_000_000 * 10**9

    assert not stamps.is_settled(Status, time.time_ns())
    Status.st_ctime_ns += 1
    assert stamps.is_settled(Status, time.time_ns())


def test_bytecode_is_judged_again_once_its_source_has_lost_the_key(room):
    source = room.write("app.py", f"token = '{room.mint.github()}'\n")
    py_compile.compile(source, room.tree / "__pycache__/app.cpython-311.pyc")
    assert places(cached(room)) == [("github", ["app.py:1"])]
    room.write("app.py", "token = None\n")
    assert places(cached(room)) == [("github", ["__pycache__/app.cpython-311.pyc"])]


@pytest.mark.parametrize("is_weak", [False, True])
@pytest.mark.parametrize("in_file", [False, True])
def test_a_new_granted_value_is_looked_for_everywhere(room, read, is_weak, in_file):
    room.policy(GRANT.format('file = "~/acme"' if in_file else 'env = "ACME"'))
    old, new = (WEAK, WEAK[::-1]) if is_weak else (room.mint.password(), room.mint.password())
    room.write("a.py", f"print('{new}')")

    def grant(value):
        if in_file:
            room.write("~/acme", value)
        else:
            room.env["ACME"] = value

    grant(old)
    cached(room)
    read.clear()
    cached(room)
    # A password in a variable could be named only by its hash, so nothing is remembered then.
    assert ("a.py" in read) == (is_weak and not in_file)
    grant(new)
    assert any("a.py:1" in paths for _, paths in places(cached(room)))


def test_the_cache_does_not_depend_on_the_letters_of_a_weak_value(room, monkeypatch):
    """So no guess at the value can be checked against it."""
    room.policy(GRANT.format('file = "~/acme"'))
    monkeypatch.setattr(stamps, "stamp_of", lambda status: (status.st_ino, status.st_size))
    room.write("a.py", "plain")
    contents = []
    for value in (WEAK, WEAK[::-1]):
        room.write("~/acme", value)
        shutil.rmtree(room.cache, ignore_errors=True)
        cached(room)
        contents.append({file.name: file.read_bytes() for file in record_files(room.cache)})
    assert contents[0] == contents[1] != {}


def test_no_path_and_no_id_of_a_blob_with_a_key_is_stored(room):
    room.write("telling-name.txt", "plain")
    room.write(".env", "DB_PASSWORD=sunflower\n")
    room.commit()
    cached(room)
    stored = room.cache_content()
    blob = hashlib.sha1(b"blob 22\0DB_PASSWORD=sunflower\n")
    assert blob.hexdigest() == room.git("rev-parse", "HEAD:.env").stdout.strip()
    assert stored
    for telling in (b"telling-name", blob.digest()[:8], blob.hexdigest()[:16].encode()):
        assert telling not in stored


def test_new_rules_void_it(room):
    top = Path(roomscan.__file__).parents[2]
    copy = room.folder / "build/roomscan"
    shutil.copytree(top / "src/roomscan", copy, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(top / "rules", copy / "rules")
    room.env["PYTHONPATH"] = str(copy.parent)
    room.write("a.py", f"print('acme_dt_{room.mint.password().encode().hex()[:24]}')")
    room.settle()
    assert room.run("check").returncode == 0
    assert record_files(room.home / ".cache/roomscan")
    rule = (
        "acme:\n  service: acme\n  kind: token\n  anchor: acme_dt_\n  pattern: 'acme_dt_\\w{24}'\n"
    )
    (copy / "rules/tokens/acme.yaml").write_text(rule)
    assert "acme token" in room.run("check").stdout


def cut(file):
    file.write_bytes(file.read_bytes()[:-9])


def flip(file):
    file.write_bytes(file.read_bytes().replace(b"true", b"false"))


def make_fifo(file):
    file.unlink()
    os.mkfifo(file)


def make_folder(file):
    file.unlink()
    file.mkdir()


def make_link(file):
    file.unlink()
    file.symlink_to(file.parent.parent / "tree/a.py")


@pytest.mark.parametrize("damage", [cut, flip, make_fifo, make_folder, make_link])
def test_a_damaged_cache_costs_only_time(room, damage):
    fill(room)
    room.commit()
    expected = cached(room)
    for file in record_files(room.cache):
        damage(file)
    assert cached(room) == cached(room) == expected


def test_a_cache_that_cannot_be_written_costs_only_time(room):
    fill(room)
    expected = room.audit(now=2e9)
    room.cache.write_text("a file in the folder's place")
    assert cached(room) == cached(room, cache=room.cache / "below") == expected


def test_a_full_disk_costs_only_time(room):
    fill(room)
    room.settle()
    expected = room.run("check", "--no-cache").stdout
    no_room = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    assert room.run("check", preexec_fn=no_room).stdout == room.run("check").stdout == expected


def test_audits_can_share_it_at_once(room):
    for number in range(450):
        room.write(f"{number}.py", room.mint.github() if number % 100 == 0 else "plain")
    room.commit()
    room.settle()
    expected = room.run("check", "--no-cache").stdout
    with ThreadPoolExecutor(3) as pool:
        outputs = list(pool.map(lambda _: room.run("check").stdout, range(6)))
    assert set(outputs) == {expected}


def test_an_interrupted_run_keeps_what_it_has_learnt(room, read):
    for number in range(500):
        room.write(f"{number}.py", "plain")

    def interrupt(files):
        if files >= 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached(room, progress=interrupt)
    read.clear()
    assert cached(room).coverage.files == 500
    assert len(read) <= 300


def test_it_is_private_and_a_file_that_others_could_write_is_ignored(room, read):
    room.write("a.py", "plain")
    room.cache.mkdir(0o777)
    cached(room)
    modes = {stat.S_IMODE(file.stat().st_mode) for file in room.cache.iterdir()}
    assert (stat.S_IMODE(room.cache.stat().st_mode), modes) == (0o700, {0o600})
    for file in record_files(room.cache):
        file.chmod(0o666)
    for _ in range(2):
        cached(room)
    assert read == ["a.py", "a.py"]


def test_a_folder_with_other_files_is_not_marked_as_a_cache(room):
    room.write("~/notes/key.txt", room.mint.github())
    assert cached(room, cache=room.home / "notes").keys == room.audit().keys != ()


def test_nothing_is_made_in_another_users_folder(room, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert cache_folder.prepared(str(room.cache)) is None
    assert not room.cache.exists()


def test_the_files_that_were_used_longest_ago_make_way(room, monkeypatch):
    monkeypatch.setattr(cache_folder, "SIZE_LIMIT", 1000)
    for number in range(8):
        room.tree = room.folder / f"tree-{number}"
        for name in range(20):
            room.write(f"{name}.py", "plain")
        before = set(record_files(room.cache))
        cached(room)
    files = set(record_files(room.cache))
    assert files - before
    assert 500 < sum(file.stat().st_size for file in files) <= 1000


def test_stale_entries_are_dropped(room, monkeypatch):
    monkeypatch.setattr("roomscan.room.memory._STALE_ALLOWANCE", 0)
    sizes = []
    for edit in range(7):
        for name in range(50):
            room.write(f"{name}.py", f"edit {edit}")
        cached(room)
        sizes.append(len(room.cache_content()))
    assert max(sizes) <= 2 * sizes[0]


def test_it_is_not_used_unless_asked_if_destructive_or_in_the_tree(room):
    fill(room)
    room.settle()
    (room.tree / "link").symlink_to(room.home / "code")
    before = sorted(room.folder.rglob("*"))
    room.audit()
    room.audit(cache=room.cache, destructive=True)
    room.audit(cache=room.tree / "cache")
    room.audit(cache=room.tree / "link/cache")
    room.run("check", "--no-cache")
    room.run("check", "--destructive")
    assert sorted(room.folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("variables", "option", "place"),
    [
        ({"HOME": "own"}, "--no-home", "own/.cache/roomscan"),
        ({"HOME": "own"}, "--home", "home/.cache/roomscan"),
        ({"HOME": "own", "XDG_CACHE_HOME": "own/x"}, "--home", "home/.cache/roomscan"),
        ({"HOME": "own", "XDG_CACHE_HOME": "x"}, "--home", "x/roomscan"),
        ({"HOME": "home", "XDG_CACHE_HOME": "home/x"}, "--home", "home/x/roomscan"),
    ],
)
def test_where_the_command_keeps_it_and_that_it_is_no_part_of_the_report(
    room, variables, option, place
):
    fill(room)
    (room.folder / "own").mkdir()
    room.env = {name: str(room.folder / path) for name, path in variables.items()}
    arguments = ["check", *([option] if option == "--no-home" else [])]
    room.settle()
    outputs = [room.run(*arguments, *more).stdout for more in (["--no-cache"], [], [])]
    assert len(set(outputs)) == 1
    assert {file.parent for file in room.folder.rglob("*.clean")} == {room.folder / place}


def test_a_cleared_environment_has_none(monkeypatch):
    from roomscan.cli import options

    monkeypatch.setattr(os, "environ", {})
    assert options.cache_folder(options.Zones(None, None, False)) is None


def test_another_process_can_borrow_it(room, read):
    room.policy(GRANT.format('file = "~/acme"'))
    room.write("~/acme", WEAK)
    room.write("a.py", "plain")
    storage = caching.storage_for(room.cache, Machine(str(room.tree), None, {}, 0), False)
    borrowed = caching.BorrowedStorage(lambda call: call.answer(storage))
    assert cached(room, cache=borrowed) == cached(room)
    assert read.count("a.py") == 1


def test_a_file_that_fails_to_be_read_is_not_remembered(room, monkeypatch):
    room.write("a.gz", b"\x1f\x8b\x08" + bytes(40))
    with monkeypatch.context() as patch:
        patch.setattr(digging.FileDigger, "_examine", lambda *_: 1 / 0)
        assert cached(room).verdict == "incomplete"
    assert cached(room) == room.audit(now=2e9)
