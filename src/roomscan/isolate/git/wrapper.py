"""Puts a wrapper in git's place, and says afterwards what git in the room could not keep."""

import contextlib
import glob
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence

from roomscan import rulebook
from roomscan.isolate import programs
from roomscan.isolate.git import command, tracking
from roomscan.isolate.git.command import FOLDER, SETTINGS, SOCKET
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.repository import Checkout, text_of
from roomscan.model import UnreadableError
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
case $1 in {plain}) exec {git} "$@" ;; esac
for needed in {needed}; do [ -e "$needed" ] || exec {git} "$@"; done
exec {python} "$@"
"""


class GitWrapper:
    def __init__(self, checkout: Checkout, machine: Machine, mounts: Mounts) -> None:
        self._checkout, self._machine, self._mounts = checkout, machine, mounts
        self._texts = {config: text_of(config) for config in checkout.configs()}
        self._worktrees = set(self._linked_worktrees())

    @property
    def configs(self) -> list[str]:
        return list(self._texts)

    def install(self, env: Mapping[str, str], import_path: Sequence[str]) -> Mapping[str, str]:
        """Adds the wrapper to the mounts. Returns the environment in which it is found."""
        mounts, path = self._mounts, env.get("PATH", os.defpath)
        mounts.put(FOLDER, Mount("private"))
        found = shutil.which("git", path=programs.trusted_path(path, mounts))
        if found is None or not mounts.shows(real := os.path.realpath(found)):
            return env
        if real == _SYSTEM_GIT and os.path.isfile(_ITS_TWIN) and not os.path.islink(_ITS_TWIN):
            git, wrapper = _ITS_TWIN, real
        else:
            git, wrapper = found, f"{FOLDER}/bin/git"
            env = {**env, "PATH": f"{os.path.dirname(wrapper)}{os.pathsep}{path}"}
        mounts.put(wrapper, Mount("fixed", content=_script(git, import_path), mode=0o755))
        mounts.put(SETTINGS, Mount("fixed", content=self._settings(git)))
        for config in self.configs:
            if (copy := mounts.content_at(config)) is not None:
                mounts.put(config, Mount("sink", content=copy))
        return env

    def _settings(self, git: str) -> bytes:
        mounts = self._mounts
        settings = {
            "git": git,
            "configs": self.configs,
            "writable": [path for path, mount in mounts.in_order() if mount.kind == "write"],
            "has_unseen_worktrees": not all(map(mounts.shows, self._worktrees)),
        }
        return json.dumps(settings).encode()

    def _linked_worktrees(self) -> Iterator[str]:
        common = glob.escape(self._checkout.folders[-1])
        for file in glob.glob(os.path.join(common, "worktrees", "*", "gitdir")):
            marker = os.path.join(os.path.dirname(file), text_of(file).strip())
            yield os.path.dirname(os.path.normpath(marker))

    def remarks(self) -> Iterator[str]:
        show = self._machine.show
        for folder in sorted(set(self._linked_worktrees()) - self._worktrees):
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


def _script(git: str, import_path: Sequence[str]) -> bytes:
    start = _START.format(import_path=list(import_path))
    script = _SCRIPT.format(
        git=shlex.quote(git),
        plain="|".join(rulebook.table("workday")["git"]["plain-commands"]),
        needed=shlex.join([SOCKET, sys.executable, command.__file__]),
        python=shlex.join([sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", start]),
    )
    return os.fsencode(script)
