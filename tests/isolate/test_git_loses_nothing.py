"""Git in the room loses no worktree, no hidden file and no change to a hook."""

import os
import re
import time

import pytest

UNWRAPPED = "/usr/lib/git-core/git"
HOOK = "#!/bin/sh\n# %s\n"


def started(room):
    room.write("~/.gitconfig", "[user]\nname = a\nemail = a@acme.test\n")
    room.write("README", "one\n")
    room.commit()
    return room


def hidden(room, name):
    """Writes a file with a key. Returns its text."""
    text = f"PORT=3\nSTRIPE_KEY={room.mint.stripe()}\n"
    room.write(name, text)
    return text


def idle_worktree(room, top):
    """One at home, with a commit and a staged file that only its record keeps."""
    other = room.home / "other"
    room.git("-C", top, "worktree", "add", "--detach", other)
    room.write("~/other/staged", "work")
    room.git("-C", other, "commit", "--allow-empty", "-m", "detached work")
    room.git("-C", other, "add", "staged")
    long_ago = time.time() - 200 * 86400
    for file in (top / ".git/worktrees/other").iterdir():
        os.utime(file, (long_ago, long_ago))
    return other


def assert_whole(room, worktree):
    assert room.git("-C", worktree, "log", "-1", "--format=%s").stdout == "detached work\n"
    assert room.git("-C", worktree, "show", ":staged").stdout == "work"


@pytest.mark.parametrize("where", ["tree", "writable folder"])
def test_the_record_of_an_unseen_worktree_cannot_be_removed(room, where):
    top = started(room).tree
    if where == "writable folder":
        room.git("clone", ".", top := room.home / "side")
        room.policy('[isolate]\nwrite = ["~/side"]\n')
    other = idle_worktree(room, top)
    script = f"""cd {top}
        git worktree remove {other} && echo removed
        {UNWRAPPED} worktree remove -f -f other && echo forced
        {UNWRAPPED} worktree prune; {UNWRAPPED} gc -q; rm -rf .git/worktrees
        git gc -q --prune=now"""
    result = room.shell(script)
    assert (result.stdout, "remove it outside" in result.stderr) == ("", True)
    assert_whole(room, other)


def test_gc_from_a_linked_worktree_works_in_silence(any_room):
    room = started(any_room)
    other = idle_worktree(room, room.tree)
    room.git("worktree", "add", own := room.home / "own")
    script = "exec 2>&1; git commit -qm x --allow-empty && git gc -q --prune=now"
    assert room.shell(script, cwd=own).stdout == ""
    assert_whole(room, other)


def test_a_worktree_in_the_tree_can_be_removed(any_room):
    room = started(any_room)
    idle_worktree(room, room.tree)
    room.git("worktree", "add", "inner")
    room.shell("git worktree remove inner")
    assert len(room.git("worktree", "list").stdout.splitlines()) == 2


@pytest.mark.parametrize("folder", ["svc", "~/side", "no repository/svc"])
def test_a_repository_that_is_made_inside_gets_no_stand_in(room, folder):
    room.write("~/.gitconfig", "[user]\nname = a\nemail = a@acme.test\n[alias]\naa = add -A\n")
    room.policy('[isolate]\nwrite = ["~/side"]\n')
    if "no repository" not in folder:
        room.commit()
    text = hidden(room, f"{folder}/a b/.env")
    top = room.write(f"{folder}/code").parent
    script = f"set -e; cd '{top}'; git init -q; git add -A; git commit -qm x; git aa; git ls-files"
    result = room.shell(script)
    assert (result.stdout, "was not staged" in result.stderr) == ("code\n", True)
    room.git("-C", top, "reset", "--hard")
    assert (top / "a b/.env").read_text() == text


@pytest.mark.parametrize("add", ["git add -f web", ": > .gitignore; git add -A"])
def test_a_stand_in_whose_folder_was_renamed_is_not_staged(any_room, add):
    room = any_room
    room.write(".gitignore", ".env\n")
    room.write("app/code")
    text = hidden(started(room), "app/.env")
    script = f"set -e; git mv app web; {add}; git commit -qm moved; git ls-files web"
    assert room.shell(script).stdout == "web/code\n"
    room.git("reset", "--hard")
    assert (room.tree / "web/.env").read_text() == text


def with_branch_that_tracks(room, name):
    started(room).git("switch", "-c", "theirs")
    room.write(name, "PORT=1\n")
    room.write("README", "two\n")
    room.git("add", "-f", name)
    room.commit()
    room.git("switch", "main")


@pytest.mark.parametrize(
    "move",
    [
        "switch theirs",
        "merge theirs",
        "pull . theirs",
        "rebase theirs",
        "cherry-pick theirs",
        "-c alias.co=checkout co theirs",
        "reset --keep theirs",
    ],
)
def test_git_refuses_to_move_onto_a_hidden_file_as_it_does_outside(any_room, move):
    room = any_room
    with_branch_that_tracks(room, ".env")
    text, head = hidden(room, ".env"), room.git("rev-parse", "HEAD").stdout
    assert "would be overwritten" in room.shell(f"! git {move}").stderr
    assert room.git("status", "--porcelain").stdout == "?? .env\n"
    assert room.git("rev-parse", "HEAD").stdout == head
    room.git("reset", "--hard")
    assert (room.tree / ".env").read_text() == text


@pytest.mark.parametrize(
    ("file", "rule"), [(".gitignore", ".env"), (".gitignore", "a b/"), ("a b/.gitignore", "*")]
)
def test_git_refuses_to_move_onto_a_hidden_file_that_it_ignores(room, file, rule):
    room.write(file, rule)
    with_branch_that_tracks(room, "a b/.env")
    hidden(room, "a b/.env")
    said = room.shell("! git switch theirs && ! git pull . theirs").stderr
    assert said.count("would be overwritten") == 2
    assert room.git("status", "--porcelain", "-b").stdout == "## main\n"


def test_a_checkout_still_overwrites_other_ignored_files(any_room):
    room = any_room
    room.write(".gitignore", "built\n")
    with_branch_that_tracks(room, "app/built")
    hidden(room, "app/.env")
    room.write("app/built", "stale")
    assert room.shell("git switch -q theirs && git status -s; cat app/built").stdout == "PORT=1\n"


@pytest.mark.parametrize(
    ("script", "name"),
    [
        (f"{UNWRAPPED} switch -q theirs", "app/.env"),
        (f"mv app 'my web'; {UNWRAPPED} add -f 'my web'", "my web/.env"),
        (f"mv app web; {UNWRAPPED} add -f web; git commit -qm x", "web/.env"),
        (f"cd app; git init -q; {UNWRAPPED} add -A; git commit -qm x", "app/.env"),
    ],
)
def test_a_hidden_file_that_git_came_to_track_is_named_with_a_cure(any_room, script, name):
    room = any_room
    room.write(".gitignore", ".env\n")
    with_branch_that_tracks(room, "app/.env")
    text = hidden(room, "app/.env")
    (cure,) = re.findall(f"hidden file {name}, .* run `(.*)`", room.shell(script).stderr)
    room.start(room.as_user("sh", "-c", cure), check=True)
    room.git("-C", (room.tree / name).parent, "reset", "--hard")
    assert (room.tree / name).read_text() == text
    assert "Git now tracks" not in room.inside("true").stderr


def test_a_branchs_own_file_at_a_hidden_path_is_not_dropped_from_it(any_room):
    room = any_room
    room.write(".gitignore", ".env\n")
    with_branch_that_tracks(room, ".env")
    hidden(room, ".env")
    room.shell(f"{UNWRAPPED} switch -q theirs; touch new; git add new && git commit -qm new")
    assert room.git("show", "HEAD:.env").stdout == "PORT=1\n"


def with_tracked_hook(room, kind="folder"):
    """The branch `next` changes the hook, and adds another."""
    hook = room.write(".githooks/pre-commit", HOOK % "first")
    hook.chmod(0o755)
    started(room).git("switch", "-c", "next")
    hook.write_text(HOOK % "second")
    room.write(".githooks/pre-push", HOOK % "new")
    room.commit()
    room.git("switch", "main")
    if kind == "folder":
        room.git("config", "core.hooksPath", ".githooks")
    else:
        os.symlink(hook, room.tree / ".git/hooks/pre-commit")


@pytest.mark.parametrize("kind", ["folder", "link"])
@pytest.mark.parametrize("move", ["switch -q next", "merge -q next"])
def test_git_updates_a_tracked_hook_which_is_then_named(any_room, kind, move):
    room = any_room
    with_tracked_hook(room, kind)
    result = room.shell(f"git {move} && echo x >> README && git commit -qam x", code=1)
    assert room.git("show", "--name-only", "--format=").stdout == "README\n"
    assert "outside too: .githooks/pre-commit, .githooks/pre-push." in result.stderr
    assert room.check("--isolate").returncode == 1
    ids = re.findall(r"widened-grant (f-\w+): .* the git hook", result.stderr)
    assert len(ids) == 2
    assert room.start(room.roomscan("accept", *ids, "--reason", "read")).returncode == 0
    assert "outside too" not in room.shell("git commit -qm y --allow-empty").stderr


def test_a_tracked_hook_that_the_room_edits_blocks_later_runs_until_it_is_restored(any_room):
    room = any_room
    with_tracked_hook(room)
    room.shell("echo true >> .githooks/pre-commit", code=1)
    assert "the git hook .githooks/pre-commit" in " ".join(room.check("--isolate").stdout.split())
    room.git("checkout", ".githooks/pre-commit")
    room.shell("true")


def test_git_updates_tracked_settings_that_its_config_includes(any_room):
    room = any_room
    room.write("team.gitconfig", "[pull]\nrebase = true\n")
    started(room).git("switch", "-c", "next")
    room.write("team.gitconfig", "[pull]\nrebase = false\n")
    room.commit()
    room.git("switch", "main")
    room.git("config", "include.path", "../team.gitconfig")
    result = room.shell("git switch -q next && git status --porcelain")
    assert (result.stdout, "outside too: team.gitconfig." in result.stderr) == ("", True)


def test_an_untracked_hook_beside_tracked_ones_stays_read_only(any_room):
    with_tracked_hook(any_room)
    any_room.write(".githooks/post-merge", HOOK % "mine").chmod(0o755)
    any_room.shell("! touch .githooks/post-merge && ! rm .githooks/post-merge && ! mv .githooks x")


def test_a_tracked_hook_is_read_only_with_destructive(any_room):
    any_room.policy('[agent.bot]\npowers = ["read"]\n')
    with_tracked_hook(any_room)
    script = "! touch .githooks/pre-commit && ! touch .githooks/new"
    any_room.shell(script, flags=["--destructive"])
