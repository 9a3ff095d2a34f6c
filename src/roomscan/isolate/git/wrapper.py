"""Puts a wrapper in git's place, and says afterwards what git in the room could not keep."""

import contextlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence

from roomscan import rulebook
from roomscan.isolate import programs, repository
from roomscan.isolate.git import command, tracking, worktrees
from roomscan.isolate.git.command import FOLDER, SETTINGS, SOCKET
from roomscan.isolate.git.only_copies import OnlyCopies
from roomscan.isolate.git.staging import Guarded
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.repository import text_of
from roomscan.model import UnreadableError
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

# Debian keeps a second copy of git, so there the wrapper can also catch a call by full path.
_SYSTEM_GIT, _ITS_TWIN = "/usr/bin/git", "/usr/lib/git-core/git"
_START = (
    "import sys; sys.path[:] = {import_path!r}; "
    "from roomscan.isolate.git.command import main; main(sys.argv[1:])"
)
# Names such as git-upload-pack are links to git. The socket is there once the audit has passed.
# An agent's own sandbox may hide it, or roomscan's installation.
_SCRIPT = """\
#!/bin/sh
case ${{0##*/}} in git-*) exec {git} "${{0##*/git-}}" "$@" ;; esac
case $1 in {plain}) exec {git} {options} "$@" ;; esac
for needed in {needed}; do [ -e "$needed" ] || exec {git} {options} "$@"; done
exec {python} {options} "$@"
"""


class GitWrapper:
    def __init__(self, machine: Machine, mounts: Mounts, guarded: Guarded) -> None:
        self._machine, self._mounts, self._guarded = machine, mounts, guarded
        self._rules = rulebook.table("workday")["git"]
        self._writable = [path for path, mount in mounts.in_order() if mount.kind == "write"]
        checkout = repository.find(machine.tree)
        is_open = checkout and checkout.folders and mounts.is_writable(checkout.folders[-1])
        configs = checkout.configs() if checkout and is_open else []
        self._texts = {config: text_of(config) for config in configs}
        checkouts = set(filter(None, map(repository.find, self._writable)))
        folders = {folder for each in checkouts for folder in each.every_folder()}
        self._folders = sorted(folder for folder in folders if mounts.kind_at(folder) == "write")
        self._worktrees = worktrees.recorded(self._folders)
        self._unseen = [
            record
            for record, worktree in self._worktrees.items()
            if record not in folders and mounts.kind_at(real_path(worktree)) != "write"
        ]
        self._only_copies = OnlyCopies(machine, guarded.files, self._writable)

    @property
    def is_needed(self) -> bool:
        return bool(self._folders or self._guarded.files)

    @property
    def configs(self) -> list[str]:
        return list(self._texts)

    def install(self, env: Mapping[str, str], import_path: Sequence[str]) -> Mapping[str, str]:
        """Adds the wrapper to the mounts. Returns the environment in which it is found."""
        mounts, path = self._mounts, env.get("PATH", os.defpath)
        for record in self._unseen:
            mounts.protect(record)
        mounts.put(FOLDER, Mount("private"))
        found = shutil.which("git", path=programs.trusted_path(path, mounts))
        if found is None or not mounts.shows(real := real_path(found)):
            return env
        if real == _SYSTEM_GIT and os.path.isfile(_ITS_TWIN) and not os.path.islink(_ITS_TWIN):
            git, wrapper = _ITS_TWIN, real
        else:
            git, wrapper = found, f"{FOLDER}/bin/git"
            env = {**env, "PATH": f"{os.path.dirname(wrapper)}{os.pathsep}{path}"}
        mounts.put(wrapper, Mount("fixed", content=self._script(git, import_path), mode=0o755))
        mounts.put(SETTINGS, Mount("fixed", content=self._settings(git)))
        for config in self.configs:
            if (copy := mounts.content_at(config)) is not None:
                mounts.put(config, Mount("sink", content=copy))
        return env

    def _settings(self, git: str) -> bytes:
        settings = {
            "git": git,
            "configs": self.configs,
            "writable": self._writable,
            "folders": self._folders,
            "checkouts": self._watched("checkout-commands"),
            "staging": self._watched("staging-commands"),
        }
        return json.dumps(settings).encode()

    def _watched(self, kind: str) -> list[str]:
        """Those of a kind that the wrapper must watch. With nothing hidden, they stay quick."""
        return self._rules[kind] if self._guarded.files else []

    def _script(self, git: str, import_path: Sequence[str]) -> bytes:
        start = _START.format(import_path=list(import_path))
        settings = list(self._rules["always"])
        if self._unseen:
            settings += self._rules["beside-unseen-worktrees"]
        plain = {*self._rules["plain-commands"]} - {*self._watched("staging-commands")}
        script = _SCRIPT.format(
            git=shlex.quote(git),
            options=shlex.join(word for setting in settings for word in ("-c", setting)),
            plain="|".join(sorted(plain)),
            needed=shlex.join([SOCKET, sys.executable, command.__file__]),
            python=shlex.join([sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", start]),
        )
        return os.fsencode(script)

    def remarks(self) -> Iterator[str]:
        show = self._machine.show
        yield from self._only_copies.remarks()
        now = worktrees.recorded(self._folders)
        for folder in sorted({*now.values()} - {*self._worktrees.values()}):
            if not os.path.lexists(folder):
                yield (
                    f"The worktree {show(folder)} ended with the room. Its commits are kept; "
                    "`git worktree prune` frees its branch."
                )
        # A config that git outside replaces is open to the room until it is mounted anew.
        for config, before in self._texts.items():
            with contextlib.suppress(UnreadableError):
                changed = tracking.differences(before, text_of(config))
                if others := [name for name in changed if not tracking.is_tracking(name)]:
                    yield f"{show(config)} changed during the run, in {tracking.shown(others)}."
