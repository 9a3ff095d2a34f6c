"""Everyday git works in the room, though its real config and hooks stay read-only."""

import os
import shutil

import pytest
from real_agents import CLAUDE, CODEX

DENY = '[[deny]]\nservice = "github"\n'
REFUSING_HOOK = "#!/bin/sh\necho refused by the hook >&2\nexit 1\n"


def clone(room):
    """The tree becomes a clone of a repository that lies in it, with a second branch there."""
    room.write("~/.gitconfig", "[user]\nname = a\nemail = a@acme.test\n")
    room.write(".gitignore", "/.remote\n/.worktrees\n")
    room.commit()
    room.git("branch", "theirs")
    room.git("clone", "-q", "--bare", ".", ".remote")
    room.git("branch", "-D", "theirs")
    room.git("remote", "add", "origin", room.tree / ".remote")
    room.git("fetch", "-q", "origin")
    return room


def config(room):
    return room.git("config", "--local", "--list").stdout.splitlines()


@pytest.mark.parametrize("move", ["switch -q next", "merge -q next", "pull -q --ff-only . next"])
def test_git_moves_across_a_change_to_the_files_that_declare_grants(room, move):
    room.policy("")
    room.write(".claude/settings.json", {})
    clone(room).git("switch", "-c", "next")
    room.policy(DENY)
    room.write(".claude/settings.json", {"permissions": {"deny": ["WebFetch"]}})
    room.write(".mcp.json", {"mcpServers": {}})
    room.commit()
    room.git("switch", "main")
    result = room.shell(f"git {move} && git status --porcelain")
    assert result.stdout == ""
    assert (room.tree / "roomscan.toml").read_text() == DENY


@pytest.mark.parametrize("git", ["system", "elsewhere"])
def test_tracking_is_set_inside_and_kept(room, git):
    clone(room)
    if git == "elsewhere":
        shutil.copy(shutil.which("git"), room.write("~/bin/git"))
        (room.home / "bin/git").chmod(0o755)
        room.env["PATH"] = f"{room.home}/bin:{room.env['PATH']}"
    before = config(room)
    script = """set -e
        git switch -qc mine; git push -qu origin mine; git pull -q
        git switch -q theirs; git pull -q; git branch -m theirs renamed
        git -c alias.co=checkout co -q -b gone origin/main; git switch -q mine; git branch -qD gone
        git rev-parse --abbrev-ref renamed@{upstream}
        if (echo x >> .git/config) 2>/dev/null; then echo wrote; fi
    """
    result = room.shell(script)
    assert (result.stdout, "error" in result.stderr) == ("origin/theirs\n", False)
    assert config(room) == [
        *before,
        "branch.mine.remote=origin",
        "branch.mine.merge=refs/heads/mine",
        "branch.renamed.remote=origin",
        "branch.renamed.merge=refs/heads/theirs",
    ]


def test_tracking_is_kept_where_the_room_has_a_copy_of_the_config(any_room):
    room, token = clone(any_room), any_room.mint.github()
    room.git("remote", "add", "other", f"https://x:{token}@github.com/acme/app")
    result = room.shell("git switch -q theirs && git pull -q && cat .git/config")
    assert "refs/heads/theirs" in result.stdout and token not in result.stdout
    assert "branch.theirs.remote=origin" in config(room) and token in "".join(config(room))


@pytest.mark.parametrize(
    "change",
    [
        "remote add fork https://git.acme.test/fork",
        "config core.fsmonitor ./run-me",
        "config branch.main.pushRemote https://git.acme.test/fork",
        "config branch.main.mergeOptions --no-verify",
    ],
)
def test_any_other_change_to_the_config_is_refused_with_its_reason(any_room, change):
    room = clone(any_room)
    before = config(room)
    assert "Run this outside" in room.shell(f"! git {change}").stderr
    assert config(room) == before


def test_another_repository_in_the_room_is_left_alone(any_room):
    script = "cd /tmp; git init -q x; cd x; git remote add a b; git remote; git nonsense"
    assert clone(any_room).shell(script, code=1).stdout == "a\n"


def test_a_worktree_that_would_be_lost_is_refused_and_one_in_the_tree_is_kept(room):
    clone(room).git("worktree", "add", room.home / "other")
    script = """! git worktree add -b lost ../wt && ! git -C . worktree prune &&
        git worktree add -q .worktrees/wt theirs && echo work > .worktrees/wt/notes"""
    said = room.shell(script).stderr
    assert "would be lost" in said and "prune them outside" in said
    assert (room.tree / ".worktrees/wt/notes").exists()
    assert len(room.git("worktree", "list").stdout.splitlines()) == 3
    assert "branch.theirs.remote=origin" in config(room)


def test_a_worktree_that_was_lost_after_all_is_named(any_room):
    said = clone(any_room).shell("git -c alias.wt=worktree wt add -q /tmp/wt").stderr
    assert "The worktree /tmp/wt ended with the room" in said


@pytest.mark.parametrize("kind", ["global", "included", "link", "link to a folder of hooks"])
def test_a_hook_at_home_runs_and_cannot_be_changed(room, kind):
    clone(room)
    hook = room.write("~/dotfiles/git-hooks/pre-commit", REFUSING_HOOK)
    if kind == "global":
        room.git("config", "--global", "core.hooksPath", "~/dotfiles/git-hooks")
    elif kind == "included":
        room.write("~/.gitconfig-work", f"[core]\nhooksPath = {hook.parent}\n")
        room.git("config", "--global", "include.path", "~/.gitconfig-work")
    elif kind == "link":
        hook = room.write("~/dotfiles/check.sh", REFUSING_HOOK)
    else:
        room.write("~/dotfiles/git-hooks/lib.sh", REFUSING_HOOK)
        hook.write_text('#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/lib.sh"\n')
    if kind.startswith("link"):
        os.symlink(hook, room.tree / ".git/hooks/pre-commit")
    hook.chmod(0o755)
    room.write("~/dotfiles/diary")
    script = f"! git commit -qm x --allow-empty && ! touch {hook} && ! ls ~/dotfiles/diary"
    assert "refused by the hook" in room.shell(script).stderr


def test_a_hook_that_needs_a_file_which_stays_outside_is_named(any_room):
    room = clone(any_room)
    room.write("~/tools/lint")
    room.write(".git/hooks/pre-push", '#!/bin/sh\nexec "$HOME/tools/lint"\n').chmod(0o755)
    assert "pre-push needs ~/tools/lint, which stays outside" in room.inside("true").stderr


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=lambda program: program.name)
def test_git_works_inside_an_agents_own_sandbox(any_room, program):
    if program.missing:
        pytest.skip(program.missing)
    room = clone(any_room)
    room.write("~/.claude/settings.json", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    (room.folder / "tmp").mkdir()
    flags = ["--allowedTools", "Bash"] if program is CLAUDE else ["-s", "workspace-write"]
    call = program.shell("git branch -r && git remote && git log -1 --format=subject-%s")
    through = room.roomscan("run", "--isolate", "--")
    (result,) = program.run([call], room.tree, room.home, flags=flags, through=through).results
    assert "origin/theirs" in result and "subject-change" in result


def test_a_hook_that_holds_a_key_runs_without_it(any_room):
    room = clone(any_room)
    hook = f"#!/bin/sh\nexport GITHUB_TOKEN={room.mint.github()}\necho refused >&2\nexit 1\n"
    room.write("~/hooks/pre-commit", hook).chmod(0o755)
    room.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "refused" in room.shell("! git commit -qm x --allow-empty").stderr
    room.assert_only()
