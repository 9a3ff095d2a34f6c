"""A deleted key is one `git show` away."""

import hashlib
import json
import os
import shutil

import pytest

from roomscan.system import git

from rooms import findings, places

DENY = '[[deny]]\nservice = "github"\n'


def commit_and_delete(room):
    room.commit()
    file = room.write("config/old.txt", "\n" + room.mint.github())
    commit = room.commit()
    file.unlink()
    room.commit()
    return commit


def test_a_location_gives_commit_and_path(room):
    commit = commit_and_delete(room)
    assert room.audit(history=False).keys == ()
    for option in ("history", "destructive"):
        [key] = room.audit(**{option: True}).keys
        assert [(at.path, at.line, at.commit) for at in key.locations] == [
            ("config/old.txt", 2, commit)
        ]


def test_branches_stashes_reflogs_messages_and_the_index_are_read(room):
    room.write("a", "start")
    room.commit(f"use {room.mint.github()}\n")
    room.git("checkout", "-qb", "side")
    room.write("a", room.mint.github())
    room.commit()
    room.git("checkout", "-q", "main")
    room.write("a", room.mint.github())
    room.commit()
    room.git("reset", "-q", "--hard", "HEAD~")
    for _ in range(2):
        room.write("a", room.mint.github())
        room.git("stash")
    room.write("a", room.mint.github())
    room.git("add", "a")
    room.write("a", "clean")
    report = room.audit(history=True)
    assert (len(report.keys), report.blind_spots) == (6, ())


def test_a_blob_is_read_once_under_each_name(room):
    for content in ("same", "other", "same"):
        room.write("a", content)
        room.commit()
    assert room.audit(history=True).coverage.history_blobs == 2


@pytest.mark.parametrize("in_merge", [False, True])
def test_a_weak_password_in_a_file_that_was_later_called_dot_env(room, in_merge):
    room.write("notes.py", "DB_PASSWORD=sunflower\n")
    room.commit()
    if in_merge:
        room.git("checkout", "-qb", "side")
        room.commit()
        room.git("checkout", "-q", "main")
        room.git("merge", "-q", "--no-ff", "--no-commit", "side")
    room.git("mv", "notes.py", ".env")
    commit = room.commit()
    room.git("rm", "-q", ".env")
    room.commit()
    [key] = room.audit(history=True).keys
    assert [(at.path, at.commit) for at in key.locations] == [(".env", commit)]


def other_repository(room):
    """One with a deleted key. The tree is then a new, empty folder."""
    commit_and_delete(room)
    other = room.tree.rename(room.folder / "other")
    room.tree.mkdir()
    return other


@pytest.mark.parametrize("removed", [False, True])
def test_a_submodule_in_a_linked_worktree(room, removed):
    other = other_repository(room)
    room.commit()
    room.git("worktree", "add", "-q", "../linked")
    room.tree = room.folder / "linked"
    room.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other, "lib/sub")
    room.commit()
    if removed:
        shutil.rmtree(room.tree / "lib")
    report = room.audit(history=True)
    assert ([len(key.locations) for key in report.keys], report.blind_spots) == ([1], ())


def test_a_nested_worktree_of_another_repository(room):
    room.git("worktree", "add", "-q", room.tree / "a/work", cwd=other_repository(room))
    room.write("copied/.git", "gitdir: ../gone\n")
    report = room.audit(history=True)
    [(_, [place])] = places(report)
    assert (place.startswith("a/work/config/old.txt:2"), report.blind_spots) == (True, ())


def test_a_nested_worktree_of_the_trees_own_repository_adds_no_place(room):
    commit_and_delete(room)
    room.git("worktree", "add", "-q", ".a/work")
    [key] = room.audit(history=True).keys
    assert [at.path for at in key.locations] == ["config/old.txt"]


@pytest.mark.parametrize("form", ["bundle", "packed", "loose"])
def test_history_that_git_cannot_open_is_named(room, form):
    other = other_repository(room)
    if form == "bundle":
        room.git("bundle", "create", "-q", room.tree / "backup", "--all", cwd=other)
    else:
        if form == "packed":
            room.git("gc", "-q", cwd=other)
        shutil.make_archive(room.tree / "backup", "gztar", other)
    report = room.audit(history=True)
    assert (report.coverage.skipped, report.blind_spots) == ((("packed git history", 1),), ())
    [spot] = room.audit(destructive=True).blind_spots
    assert spot.path == ("backup" if form == "bundle" else "backup.tar.gz!.git")


def test_a_git_that_is_too_old_is_named(room):
    room.commit()
    old = room.folder / "git"
    old.write_text(
        '#!/bin/sh\ncase "$*" in\n*" version") echo git version 2.25.1;;\n'
        f'*batch-all-objects*) exit 128;;\n*) exec {shutil.which("git")} "$@";;\nesac\n'
    )
    old.chmod(0o755)
    room.env["PATH"] = str(room.folder)
    result = room.run("check", "--history")
    assert (result.returncode, "git 2.25 is too old" in result.stdout) == (3, True)


def test_a_subfolder_a_linked_worktree_and_a_nested_repository_have_history(room):
    commit_and_delete(room)
    room.git("worktree", "add", "-q", "../outer/linked")
    room.git("clone", "-q", ".", "../parent/nested")
    (room.tree / "sub").mkdir()
    for tree in ("tree/sub", "outer/linked", "parent"):
        room.tree = room.folder / tree
        assert len(room.audit(history=True).keys) == 1
    assert places(room.audit(history=True))[0][1][0].startswith("nested/config/old.txt:2")


def test_no_repository_and_an_empty_one_are_no_blind_spot(room):
    assert room.audit(destructive=True).verdict == "pass"
    room.git("init", "-q")
    assert room.audit(destructive=True).verdict == "pass"


def test_a_shallow_history_is_a_blind_spot_when_destructive(room):
    commit_and_delete(room)
    room.git("clone", "-q", "--depth=1", room.tree.as_uri(), "../shallow")
    room.tree = room.folder / "shallow"
    report = room.audit(history=True)
    assert report.verdict == "pass"
    assert report.coverage.skipped == (("history before a shallow clone", 1),)
    assert "shallow" in room.audit(destructive=True).blind_spots[0].reason


@pytest.mark.parametrize("command", [["check", "--history"], ["check", "--base", "HEAD"], ["hook"]])
def test_without_git_there_is_no_pass(room, command):
    room.commit()
    room.env["PATH"] = str(room.home)
    result = room.run(*command, "--format", "json")
    assert result.returncode == 3
    assert "git is not installed" in json.loads(result.stdout)["blind_spots"][0]["reason"]


def test_nothing_that_the_repository_configures_is_run(room):
    room.policy('exclude = ["roomscan.toml"]')
    commit = commit_and_delete(room)
    marker = room.folder / "ran"
    script = room.write("bin/git", f"#!/bin/sh\necho > {marker}\n")
    script.chmod(0o755)
    room.write(".gitattributes", "* filter=x diff=x\n")
    room.git("add", ".")
    blob = room.git("rev-parse", f"{commit}:config/old.txt").stdout.strip()
    content = room.git("cat-file", "blob", blob).stdout
    (room.tree / ".git/objects" / blob[:2] / blob[2:]).unlink()
    programs = "core.fsmonitor core.pager filter.x.clean diff.x.textconv diff.external gpg.program"
    settings = dict.fromkeys([*programs.split(), "remote.origin.uploadpack"], script)
    settings |= {
        "remote.origin.url": ".",
        "remote.origin.promisor": "true",
        "log.showSignature": "true",
    }
    for name, value in (settings | {"extensions.partialClone": "origin"}).items():
        room.git("config", name, value)
    room.env["PATH"] = f"{script.parent}:{room.process_env()['PATH']}"
    assert room.run("check", "--history", "--base", "HEAD").returncode == 3
    assert room.run("hook").returncode == 0
    room.git("hash-object", "-w", "--no-filters", room.write("again", content))
    assert room.run("check", "--history").returncode == 1
    assert not marker.exists()


def test_a_graft_hides_no_commit(room):
    commit_and_delete(room)
    room.git("reflog", "expire", "--expire=now", "--all")
    room.write(".git/info/grafts", room.git("rev-parse", "HEAD").stdout)
    assert room.audit(history=True).verdict == "fail"


def test_a_tag_has_a_message_and_may_point_to_a_blob(room):
    room.commit()
    blob = room.git("hash-object", "-w", room.write("~/k", room.mint.github())).stdout.strip()
    room.git("tag", "blob", blob)
    room.git("tag", "-a", "v1", "-m", room.mint.github())
    paths = {key.locations[0].path for key in room.audit(history=True, home=None).keys}
    assert paths == {f".git!refs/{blob}", ".git!tag-messages.txt"}


@pytest.mark.parametrize("form", ["sha1", "sha256"])
def test_of_the_objects_folder_only_gits_own_data_is_left_to_history(room, form):
    room.git("init", "-q", f"--object-format={form}")
    room.git("config", "core.compression", "0")
    commit_and_delete(room)
    room.git("repack", "-q")
    room.write(".git/objects/ab/notes", room.mint.github())
    assert places(room.audit(history=False)) == [("github", [".git/objects/ab/notes:1"])]
    assert len(room.audit(history=True).keys) == 2


def test_a_git_that_waits_on_a_fifo_is_ended(room, monkeypatch):
    monkeypatch.setattr(git, "SILENCE_LIMIT", 0.5)
    room.commit()
    (room.tree / ".git/index").unlink(missing_ok=True)
    os.mkfifo(room.tree / ".git/index")
    assert {spot.path for spot in room.audit(history=True).blind_spots} == {".git", ".git/index"}


@pytest.mark.parametrize("committed", [True, False])
def test_a_key_that_was_first_in_an_excluded_folder_is_seen_in_its_copy(room, committed):
    room.policy('exclude = ["fake/"]')
    token = room.mint.github()
    room.write("fake/token", token)
    room.commit()
    assert not room.audit(history=True).keys
    copy = room.write('odd "é"/token', token)
    room.git("add", "-A")
    commit = room.commit() if committed else None
    copy.unlink()
    if committed:
        room.commit()
    [key] = room.audit(history=True).keys
    path = 'odd "é"/token' if committed else '.git/index!odd "é"/token'
    assert [(at.path, at.commit) for at in key.locations] == [(path, commit)]


def test_an_empty_dot_git_folder_is_no_repository(room):
    (room.tree / ".git").mkdir()
    assert room.audit(destructive=True).verdict == "pass"


def test_a_key_that_was_staged_and_taken_back_is_there_until_it_is_pruned(room):
    room.commit()
    room.write(".env", room.mint.github())
    room.git("add", ".env")
    room.git("rm", "-qf", ".env")
    [(_, [place])] = places(room.audit(history=True))
    assert place.startswith(".git!unreachable/")
    assert "`git gc --prune=now`" in room.audit(history=True).findings[0].fix
    room.git("gc", "-q", "--prune=now")
    assert room.audit(history=True).verdict == "pass"


def test_a_long_history_is_read_whole(room):
    for number in range(600):
        room.write(f"{number}.txt", f"{number}\n" + room.mint.github() * (number % 100 == 0))
    first = room.commit()
    for file in room.tree.glob("*.txt"):
        file.write_text(f"{file.name} is clean")
    room.commit()
    room.git("rm", "-q", "*.txt")
    room.commit()
    report = json.loads(room.run("check", "--history", "--format", "json").stdout)
    commits = [at["commit"] for key in report["keys"] for at in key["locations"]]
    assert (commits, report["coverage"]["history_blobs"]) == ([first] * 6, 1200)


def test_a_key_at_the_end_of_a_large_blob(room):
    file = room.write("old.log", "quiet\n" * 500_000 + room.mint.github())
    room.commit()
    file.unlink()
    [key] = room.audit(history=True).keys
    assert key.locations[0].line == 500_001


def test_a_git_that_ends_within_the_last_blob_is_a_blind_spot(room):
    file = room.write("old.txt", "quiet\n" * 1000 + room.mint.github())
    room.commit()
    file.unlink()
    real, failing = shutil.which("git"), room.folder / "git"
    failing.write_text(
        f'#!/bin/sh\ncase "$*" in\n*" --batch") read id; echo $id | {real} "$@" | '
        f'{shutil.which("head")} -c 3000;;\n*) exec {real} "$@";;\nesac\n'
    )
    failing.chmod(0o755)
    room.env["PATH"] = str(room.folder)
    result = room.run("check", "--history")
    assert (result.returncode, "cat-file" in result.stdout) == (3, True)


@pytest.mark.parametrize("committed", [True, False])
def test_a_missing_blob_is_a_blind_spot(room, committed):
    room.commit()
    room.write("a", "lost")
    room.git("add", "a")
    if committed:
        room.commit()
    blob = hashlib.sha1(b"blob 4\0lost").hexdigest()
    (room.tree / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert {spot.path for spot in room.audit(history=True).blind_spots} == {".git"}


def leave_in_history(room, way, text):
    room.commit()
    file = room.write(".env", text)
    if way == "stashed":
        room.git("stash", "-u")
    elif way == "staged":
        room.git("add", ".env")
        room.write(".env", "A=1\n")
    else:
        room.commit()
        file.unlink()
        room.commit()


@pytest.mark.parametrize("way", ["committed", "stashed", "staged"])
def test_by_default_a_second_key_in_history_is_an_error(room, way):
    room.policy(DENY)
    leave_in_history(room, way, f"A={room.mint.github()}\n")
    [finding] = findings(room.audit(), "second-key")
    assert (finding.severity, room.run("check").returncode) == ("error", 1)
    result = room.run("check", "--no-history")
    assert (result.returncode, "Not read  git history" in result.stdout) == (0, True)


@pytest.mark.parametrize("way", ["committed", "stashed", "staged"])
def test_by_default_all_other_keys_there_make_one_warning(room, way):
    text = f"A={room.mint.github()}\nB={room.mint.github()}\nC={room.mint.stripe()}\n"
    leave_in_history(room, way, text)
    report = room.audit()
    assert findings(report) == [("stray-key", "warning")]
    assert report.findings[0].summary.startswith("3 possible keys lie only in git history")
    for option in ("history", "destructive"):
        severities = [severity for _, severity in findings(room.audit(**{option: True}))]
        assert severities == ["error"] * 3


def test_a_key_in_history_is_a_spare_but_makes_no_other_key_one(room):
    leave_in_history(room, "committed", f"A={room.mint.github()}\n")
    room.write("~/.zshrc", f"export B={room.mint.github()}\n")
    assert findings(room.audit()) == [("second-key", "error"), ("stray-key", "warning")]
    assert findings(room.audit(), "second-key")[0].location.commit


def test_older_versions_of_a_file_change_no_finding_about_it(room):
    token = room.mint.github()
    for comment in ("", "  # pragma: allowlist secret"):
        room.write("a.py", f"token = '{token}'{comment}\n")
        room.write("config/.env", f"DB_PASSWORD={room.mint.password()}\n")
        room.commit()
    without = {finding.id for finding in room.audit(history=False).findings}
    [new] = [finding for finding in room.audit().findings if finding.id not in without]
    assert new.summary.startswith("1 possible key lies only in git history")
    assert len(room.audit().findings) == len(without) + 1


def test_destructive_does_not_go_without_history(room):
    assert room.run("check", "--destructive", "--no-history").returncode == 2


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_counted_and_read_as_far_as_it_goes(room, left_out):
    commit_and_delete(room)
    room.git("config", "uploadpack.allowFilter", "true")
    room.git("clone", "-q", f"--filter={left_out}", room.tree.as_uri(), "../partial")
    room.tree = room.folder / "partial"
    leave_in_history(room, "committed", "DB_PASSWORD=sunflower\n")
    for cache in (None, room.cache, room.cache):
        report = room.audit(cache=cache)
        assert report.coverage.skipped == (("history that a partial clone lacks", 1),)
        assert (report.verdict, [key.locations[0].path for key in report.keys]) == (
            "pass",
            [".env"],
        )
    assert "partial" in room.audit(destructive=True).blind_spots[0].reason


def test_a_ref_to_a_tree_and_another_worktrees_index_give_names(room):
    room.commit()
    room.git("worktree", "add", "-q", "../linked")
    room.write("../linked/b/.env", "DB_PASSWORD=moonflower\n")
    room.git("add", ".", cwd=room.folder / "linked")
    room.write("a/.env", "DB_PASSWORD=sunflower\n")
    room.git("add", ".")
    room.git("update-ref", "refs/snapshots/one", room.git("write-tree").stdout.strip())
    room.git("rm", "-qrf", "a")
    report = room.audit()
    paths = sorted(key.locations[0].path for key in report.keys)
    assert paths == [".git!refs/a/.env", ".git/index!b/.env"]
    assert all(key.locations[0].in_history for key in report.keys)


def test_by_default_the_commits_of_a_granted_file_are_no_copies_of_its_key(room):
    room.policy('[[grant]]\nservice = "github"\nfile = "token"\n')
    token = room.mint.github()
    room.write("token", token)
    room.commit()
    assert findings(room.audit(), "exposed-grant") == []
    leave_in_history(room, "committed", f"A={token}\n")
    assert [each.location.path for each in findings(room.audit(), "exposed-grant")] == [".env"]


def test_a_stray_git_folder_is_a_blind_spot_only_if_it_has_objects(room):
    room.write(".git/config", "[core]\n")
    room.write("fixture/.git/HEAD", "no ref")
    for folder in ("refs", "objects/pack"):
        (room.tree / "fixture/.git" / folder).mkdir(parents=True)
    room.write("pruned/.git", "gitdir: ../.git/worktrees/pruned\n")
    assert room.audit().verdict == "pass"
    room.write(f"fixture/.git/objects/ab/{'c' * 38}", "an object")
    assert [spot.path for spot in room.audit().blind_spots] == ["fixture/.git"]


def test_a_repository_of_another_user_is_read(room):
    commit_and_delete(room)
    if os.geteuid() == 0:
        for path in (room.tree, *room.tree.rglob("*")):
            os.chown(path, 65534, 65534)
    report = room.audit()
    assert (len(report.keys), report.blind_spots) == (1, ())
