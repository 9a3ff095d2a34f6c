"""How to take a key out of git's own files: the index, the objects, and a remote's URL."""

import contextlib
import re
from collections.abc import Sequence

from roomscan.checks import wording
from roomscan.keys.stores.git import settings as git_settings
from roomscan.model import Location, Step, UnreadableError
from roomscan.model.keys import STAGED, UNREACHABLE
from roomscan.system import commands
from roomscan.system.files import read_whole

_URL_LOGIN = re.compile(r"(?<=://)[^/]*@")
_REMOTE_OPTIONS = {"remote.url": [], "remote.pushurl": ["--push"]}
_ABOUT_PRUNING = "`git gc` also drops all else that git no longer names, such as a dropped stash."


def out_of_history(locations: Sequence[Location], platform: str) -> Step:
    """The part of a step for these places in git's store. A rewrite has no command."""
    clauses, to_run = [], []
    files_by_store: dict[str, list[str]] = {}
    for at in locations:
        if at.is_staged:
            store, _, file = at.outer_path.partition(STAGED)
            files_by_store.setdefault(store, []).append(file)
        elif at.is_unreachable:
            files_by_store.setdefault(at.path.partition(UNREACHABLE)[0], [])
    if staged := [file for files in files_by_store.values() for file in files]:
        clauses.append(f"unstage {wording.listing(staged)}")
    for store, files in files_by_store.items():
        git = _git_in(store, platform)
        command = f"{git} gc -q --prune=now"
        if files:
            # The index names files from the repository's top, which may lie above the tree.
            names = (f":(top,literal){file}" for file in dict.fromkeys(files))
            # Unlike `git restore --staged`, this works before the first commit too.
            reset = commands.join(["reset", "-q", "--", *names], platform)
            command = commands.only_after(f"{git} {reset}", [command], platform)
        to_run.append(command)
    if to_run:
        clauses.append("delete the copies that git keeps of what was once staged")
    if committed := [at for at in locations if at.is_committed]:
        clauses.append(
            f"{_revoke(committed)}, and rewrite git's history and stashes without them, for "
            "example with `git filter-repo`; then drop git's leftover copies with "
            "`git gc --prune=now`"
        )
    caution = _ABOUT_PRUNING if to_run else ""
    return Step("; ".join(clauses), (), commands=tuple(to_run), caution=caution)


def left_in_history(locations: Sequence[Location]) -> Step:
    """The part of a step for committed keys with which the audit passes."""
    clause = (
        f"{_revoke(locations)}, since git's history keeps them (to rewrite it, for example with "
        "`git filter-repo`, is optional)"
    )
    return Step(clause, ())


def _revoke(committed: Sequence[Location]) -> str:
    paths = sorted({at.path for at in committed})
    return f"revoke the keys that were committed in {wording.listing(paths)}"


def _git_in(store: str, platform: str) -> str:
    """The start of a command that acts on this git folder."""
    if store == ".git":
        return "git"
    if store.endswith("/.git"):
        return f"git -C {commands.path(store.removesuffix('.git'), platform)}"
    return f"git --git-dir {commands.path(store, platform)} --work-tree ."


def out_of_remotes(file: str, locations: Sequence[Location], platform: str) -> Step | None:
    """The part of a step for logins in remotes' URLs. None unless each of these places is one."""
    if f"/{file}".rpartition("/.git/")[2] != "config":
        return None
    git = _git_in(file.removesuffix("/config"), platform)
    settings = _settings(locations[0].file)
    names, to_run = [], []
    for at in locations:
        remote = next((each for each in settings if each.line == at.line), None)
        if not (remote and remote.key in _REMOTE_OPTIONS and _URL_LOGIN.search(remote.value)):
            return None
        bare_url = _URL_LOGIN.sub("", remote.value, count=1)
        words = ["remote", "set-url", *_REMOTE_OPTIONS[remote.key], "--", remote.subsection]
        words.append(bare_url)
        if sum(each[:3] == remote[:3] for each in settings) > 1:
            # A remote may have several URLs. git replaces the one that this expression matches.
            words.append(f"@{_as_expression(bare_url.partition('://')[2])}$")
        names.append(f"'{remote.subsection}'")
        to_run.append(f"{git} {commands.join(words, platform)}")
    clause = f"take the login out of the URL of the remote {wording.listing(names)} in {file}"
    return Step(clause, (), commands=tuple(to_run))


def _as_expression(text: str) -> str:
    """An extended POSIX expression that matches this text."""
    return re.sub(r"[.\[\\()*+?{|^$]", r"\\\g<0>", text)


def _settings(file: str | None) -> list[git_settings.Setting]:
    """Empty for a file that git would refuse, and so could not edit."""
    with contextlib.suppress(UnreadableError):
        content = (read_whole(file) if file else None) or b""
        return list(git_settings.settings_in(content.decode(errors="surrogateescape")))
    return []
