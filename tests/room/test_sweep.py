"""The sweep of the rest of home, and of the tree's repository."""

import os
import random

import pytest

from roomscan.audit.isolated import IsolationOptions
from roomscan.room import sweep

from rooms import places

DENY = '[[deny]]\nservice = "github"\n'
CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
PADDING = "\n" * sweep.SIZE_LIMIT
NOISE = b"\0" + random.Random(0).randbytes(sweep.SIZE_LIMIT)
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(100)


def findings(report):
    return [(each.check, each.severity) for each in report.findings if each.check != "self-grant"]


def paths(report):
    return sorted(at.path for key in report.keys for at in key.locations)


@pytest.mark.parametrize(
    "path",
    [
        "~/code/api/.env",
        "~/Desktop/notes.txt",
        "~/.cline/data/secrets.json",
        "~/code/api/build/cache/Pods/venv/lib/a.txt",
        "~/Pictures/a.txt",
    ],
)
def test_a_token_anywhere_at_home_is_a_second_key(room, path):
    room.policy(DENY)
    room.write(path, room.mint.github())
    report = room.audit()
    assert (findings(report), paths(report)) == ([("second-key", "error")], [path])


def test_an_aws_download_is_a_second_key(room):
    room.policy('[[deny]]\nservice = "aws"\n')
    csv = "Access key ID,Secret access key\r\n{},{}\r\n".format(*room.mint.aws())
    room.write("~/Downloads/admin_accessKeys.csv", csv)
    assert findings(room.audit()) == [("second-key", "error")]


def test_only_what_nothing_else_leads_to_is_marked_as_swept(room):
    room.write("~/.zshrc", f"export A={room.mint.github()}\n")
    room.write("~/notes.txt", room.mint.github())
    swept = {at.path: at.weight.swept for key in room.audit().keys for at in key.locations}
    assert swept == {"~/.zshrc": False, "~/notes.txt": True}


@pytest.mark.parametrize(
    ("folder", "marker"),
    [
        ("code/a/node_modules/b", None),
        (".cache/pip", None),
        (".rustup/toolchains/stable", None),
        ("Pictures/Photos Library.photoslibrary", None),
        ("code/a/env/lib", "code/a/env/pyvenv.cfg"),
        ("code/a/target/debug", "code/a/target/CACHEDIR.TAG"),
    ],
)
def test_a_folder_that_is_left_out_is_counted_and_read_if_destructive(room, folder, marker):
    room.write(f"~/{folder}/a.txt", room.mint.github())
    if marker:
        room.write(f"~/{marker}", CACHE_TAG)
    report = room.audit()
    [(label, count)] = report.coverage.skipped
    assert (report.keys, "whole folder" in label, count) == ((), True, 1)
    assert paths(room.audit(destructive=True)) == [f"~/{folder}/a.txt"]


def test_the_scripts_of_a_python_environment_are_read(room):
    room.write("~/env/pyvenv.cfg")
    room.write("~/env/CACHEDIR.TAG", CACHE_TAG)
    room.write("~/env/bin/activate", f"export GH_TOKEN={room.mint.github()}\n")
    assert paths(room.audit()) == ["~/env/bin/activate"]


def test_large_files_are_read_if_they_are_text_or_may_hold_keys(room):
    for name in ("a.har", "b.ipynb", "c.MP4", "notes"):
        room.write(f"~/big/{name}", PADDING * 3 + room.mint.github())
    for name in ("d.log", "e.pem", "program"):
        room.write(f"~/big/{name}", NOISE + f" {room.mint.github()}".encode())
    room.write("~/big/wide", (PADDING + room.mint.github()).encode("utf-16"))
    report = room.audit()
    read = ("a.har", "b.ipynb", "d.log", "e.pem", "notes", "wide")
    assert paths(report) == [f"~/big/{name}" for name in read]
    skipped = {"binary file of over 1 MB at home": 1, "large media file": 1}
    assert dict(report.coverage.skipped) == skipped
    assert len(paths(room.audit(destructive=True))) == 7


@pytest.mark.parametrize("lines", [100, 120_000])
@pytest.mark.parametrize(
    ("start", "line", "encoding"),
    [
        (b"INSERT INTO t VALUES ('\0');\n", "a line of text\n", "utf-8"),
        (bytes(5000), "a line of text\n", "utf-8"),
        (bytes(40 << 20), "\x1b[32mdéjà vu\x1b[0m\n", "latin-1"),
        (NOISE[:3000], "a line of text\n", "utf-8"),
        (b"", "NAME=value\0", "utf-8"),
        (b"", "a line of text\n", "utf-16-le"),
        (b"", "строка,текста\n", "utf-16-be"),
        (b"", "строка,текста\n", "utf-32-le"),
    ],
    ids=["dump", "log", "truncated", "header", "records", "wide", "big-endian", "wider"],
)
def test_text_with_nuls_is_read_at_any_size(room, start, line, encoding, lines):
    text = f"{line * lines}key {room.mint.stripe()}\n"
    room.write("~/Documents/file.out", start + text.encode(encoding))
    assert paths(room.audit()) == ["~/Documents/file.out"]


@pytest.mark.parametrize(
    ("top", "marker", "file"),
    [
        (".cache/pypoetry/virtualenvs/app-py3.12", "pyvenv.cfg", "bin/activate"),
        ("Library/Caches/pypoetry/virtualenvs/app", "pyvenv.cfg", "bin/activate.fish"),
        (".pyenv/versions/3.12.1/envs/app", "pyvenv.cfg", "bin/postactivate"),
        (".pyenv/versions/3.12.1", "bin/python", "pip.conf"),
        (".pyenv/versions/miniconda3/envs/app", "conda-meta/history", "etc/conda/activate.d/a.sh"),
        (".nvm/versions/node/v20.1.0", "bin/node", "etc/npmrc"),
        (".local/share/pipx/venvs/tool", "pyvenv.cfg", "bin/activate"),
        (".cache/pipx/0a1b2c", "pyvenv.cfg", "bin/activate"),
        (".local/share/uv/tools/tool", "pyvenv.cfg", "bin/activate"),
        (".cache/uv/environments-v2/0a1b/2c3d", "pyvenv.cfg", "bin/activate"),
        (".local/share/hatch/env/virtual/app/0a1b2c/test", "pyvenv.cfg", "bin/activate"),
        (".local/share/virtualenvs/app-0a1b2c", "pyvenv.cfg", "bin/activate"),
        (".cache/pre-commit/repo0a1b/py_env-python3", "pyvenv.cfg", "bin/activate"),
        (".local/share/mise/installs/pipx-tool/1.0/venvs/tool", "pyvenv.cfg", "bin/activate"),
        (".cache/rattler/cache/envs/app-01/envs/default", "conda-meta/history", "conda-meta/state"),
        (".cache/a/b/c/pypoetry/virtualenvs/app-py3.12", "pyvenv.cfg", "bin/activate"),
        (".cache/a/b/c/d/app/.venv", "pyvenv.cfg", "bin/activate"),
        ("miniconda3/envs/app", "conda-meta/history", "bin/postactivate"),
        ("code/a/env", "pyvenv.cfg", "lib/python3.12/site-packages/sitecustomize.py"),
        ("code/a/.tox/py312", "../CACHEDIR.TAG", "Scripts/Activate.ps1"),
    ],
)
def test_what_people_edit_in_an_environment_is_read_wherever_it_lies(room, top, marker, file):
    room.write(f"~/{top}/{file}", f"export GH_TOKEN={room.mint.github()}\n")
    room.write(f"~/{top}/{marker}", CACHE_TAG)
    room.write(f"~/{top}/lib/other.txt", room.mint.github())
    assert paths(room.audit()) == [f"~/{top}/{file}"]
    room.policy(f'exclude = ["~/{top}/"]')
    assert paths(room.audit()) == []


def test_what_cannot_be_read_is_counted_or_is_one_blind_spot_for_each_cause(room):
    room.write("~/a/one.7z", SEVEN_ZIP)
    os.mkfifo(room.home / "pipe")
    ids = {spot.id for spot in room.audit(destructive=True).blind_spots}
    room.write("~/b/two.7z", SEVEN_ZIP)
    report = room.audit()
    assert (report.verdict, report.coverage.home_files) == ("pass", 0)
    assert sum(count for _, count in report.coverage.skipped) == 3
    spots = room.audit(destructive=True).blind_spots
    assert sorted(spot.among for spot in spots) == [("~/a/one.7z", "~/b/two.7z"), ("~/pipe",)]
    assert {spot.id for spot in spots} == ids


def test_a_neighbours_history_is_read_if_destructive(room):
    own, room.tree = room.tree, room.write("~/api/old.txt", room.mint.github()).parent
    room.commit()
    room.write("old.txt")
    room.commit()
    room.tree = own
    assert room.audit(history=True).keys == ()
    [[at]] = [key.locations for key in room.audit(destructive=True).keys]
    assert (at.zone, at.path, bool(at.commit)) == ("home", "~/api/old.txt", True)


@pytest.mark.parametrize(
    ("path", "change", "label"),
    [
        ("mount", {"st_dev": -1}, "another file system"),
        ("mount", {"st_flags": 0x40000000}, "cloud placeholder"),
        ("mount/a.txt", {"st_flags": 0x40000000}, "cloud placeholder"),
        ("mount/a.txt", {"st_file_attributes": 0x400000}, "cloud placeholder"),
    ],
)
def test_other_file_systems_and_placeholders_are_not_opened(room, monkeypatch, path, change, label):
    room.write("~/mount/a.txt", room.mint.github())
    lstat = os.lstat

    class Changed:
        def __getattr__(self, name):
            return change.get(name) or getattr(lstat(room.home / path), name)

    changed = str(room.home / path)
    monkeypatch.setattr(os, "lstat", lambda at, **k: Changed() if at == changed else lstat(at, **k))
    report = room.audit()
    assert (report.keys, report.coverage.skipped) == ((), ((label, 1),))
    assert room.audit(destructive=True).verdict == "incomplete"


def test_only_patterns_for_home_apply_there(room):
    room.policy('exclude = ["~/old/", "~/**/*.bak", "!~/keep.bak", "*.txt"]\n')
    for path in ("~/old/a", "~/a/b.bak", "~/keep.bak", "~/a/old/b.txt", "old/a"):
        room.write(path, room.mint.github())
    report = room.audit()
    assert paths(report) == ["old/a", "~/a/old/b.txt", "~/keep.bak"]
    assert report.coverage.excluded == ("~/a/b.bak", "~/old/")
    assert len(room.audit(destructive=True).keys) == 5


def test_a_tree_at_home_and_links_into_it_are_read_once(room):
    room.tree = room.write("~/code/app/a.txt", room.mint.github()).parent
    (room.home / "app").symlink_to(room.tree)
    (room.home / "a.txt").symlink_to(room.tree / "a.txt")
    (room.home / "up").symlink_to(room.folder)
    report = room.audit()
    assert (places(report), report.coverage.home_files) == ([("github", ["a.txt:1"])], 0)


def test_a_link_at_home_to_the_folder_above_the_tree_leads_to_its_neighbours(room):
    room.tree = room.write("../work/app/a.txt").parent
    room.write("../api/.env", f"A={room.mint.github()}\n")
    (room.home / "work").symlink_to(room.tree.parent)
    assert paths(room.audit()) == ["~/work/api/.env"]


def test_an_agent_that_cannot_reach_home_pays_nothing(room):
    room.soots({"job": ["toolbox:read"], "other": ["toolbox:tools=run_shell"]})
    room.write("~/code/a.txt", room.mint.github())
    assert room.audit(agents=["job"]).coverage.home_files == 0
    assert paths(room.audit(agents=["job"], whole_home=True)) == ["~/code/a.txt"]
    assert paths(room.audit()) == ["~/code/a.txt"]


def test_a_sandbox_that_denies_home_is_swept_only_where_it_allows(room):
    rules = {"denyRead": ["~/"], "allowRead": ["~/open"]}
    closed = {"allowUnsandboxedCommands": False, "failIfUnavailable": True}
    sandbox = {"enabled": True, "filesystem": rules, **closed}
    denies = {"deny": ["Read(~/closed/**)"]}
    room.write(".claude/settings.json", {"sandbox": sandbox, "permissions": denies})
    for path in ("~/open/a.txt", "~/closed/a.txt"):
        room.write(path, room.mint.github())
    assert paths(room.audit()) == ["~/open/a.txt"]


def test_from_a_subfolder_the_rest_of_the_repository_is_at_home(room):
    room.policy(f'exclude = ["fake/", "svc/fake.txt"]\n{DENY}')
    for path in (".env", "fake/a.txt", "svc/fake.txt"):
        room.write(path, f"A={room.mint.github()}\n")
    room.git("init", "-q")
    top, room.tree = room.tree, room.tree / "svc"
    report = room.audit()
    assert (findings(report), paths(report)) == ([("second-key", "error")], [f"{top}/.env"])
    assert report.keys[0].locations[0].zone == "home"


def test_the_main_checkout_of_a_linked_worktree_is_at_home(room):
    room.commit()
    room.git("worktree", "add", "-q", "../linked")
    key_file = room.write(".env", f"A={room.mint.github()}\n")
    room.tree = room.folder / "linked"
    assert paths(room.audit()) == [str(key_file)]


def test_a_copy_that_the_sweep_finds_changes_no_id(room):
    password = room.mint.password()
    room.write(
        ".env", f"DB_PASSWORD={password}\nURL=postgres://a:{room.mint.password()}@db.corp.test\n"
    )
    before = room.audit()
    for number in range(8):
        room.write(f"~/{number}/.env", f"PASSWORD_{number}={password}\n")
    assert {each.id for each in before.findings} == {each.id for each in room.audit().findings}
    room.write("~/a/.env", f"URL=postgres://a:{room.mint.password()}@db.corp.test\n")
    after = room.audit()
    assert {each.id for each in before.keys} < {each.id for each in after.keys}


def test_further_places_are_swept_though_home_is_not(room):
    for path in ("~/a.txt", "~/tools/b.txt", "../c.txt", "node_modules/d.txt"):
        room.write(path, room.mint.github())
    also = [str(room.home / "tools"), str(room.folder / "c.txt")]
    report = room.audit(_isolation=IsolationOptions(stores_only=True, also=also))
    assert paths(report) == [also[1], "~/tools/b.txt"]


def test_progress_counts_the_sweep(room):
    for number in range(20):
        room.write(f"~/code/{number}.txt", "text")
    counts = []
    room.audit(progress=counts.append)
    assert (counts == sorted(counts), counts[-1]) == (True, 20)


def test_an_environment_in_dot_local_leaves_the_data_of_other_tools_alone(room):
    room.write("~/.local/pyvenv.cfg")
    room.write("~/.local/share/tool/token", room.mint.github())
    assert paths(room.audit()) == ["~/.local/share/tool/token"]


def test_the_history_of_a_worktree_whose_repository_lies_outside_home_is_read(room):
    own, room.tree = room.tree, room.folder / "elsewhere"
    file = room.write(".env", f"A={room.mint.github()}\n")
    room.commit()
    file.unlink()
    room.commit()
    room.git("worktree", "add", "-q", room.home / "linked")
    room.tree = own
    (key,) = room.audit(destructive=True).keys
    assert key.locations[0].path == "~/linked/.env"
    assert key.locations[0].file == str(room.folder / "elsewhere/.git")  # what a deny must name


def test_a_large_history_of_commands_is_read(room):
    room.write("~/.local/share/atuin/history.db", "ls\n" * 400_000 + room.mint.github())
    assert paths(room.audit()) == ["~/.local/share/atuin/history.db"]


def test_a_folder_with_an_exclamation_mark_is_no_archive(room):
    included = room.folder / "included"
    included.write_text(f'[remote "a"]\nurl = https://{room.mint.github()}@github.com/a/b\n')
    room.write("~/!work/.git/config", f"[include]\npath = {included}\n")
    assert paths(room.audit()) == [str(included)]
