"""What runs inside the room in place of git, before it becomes git."""

import contextlib
import errno
import itertools
import json
import os
import select
import socket
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from roomscan.isolate.exec import exec_command
from roomscan.isolate.git import renames
from roomscan.system.files import is_under

FOLDER = "/run/roomscan/git"
SETTINGS = f"{FOLDER}/settings.json"
SOCKET = f"{FOLDER}/socket"

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_WORKTREE_OPTIONS_WITH_VALUE = ("-b", "-B", "--reason", "--expire")
_GIT_REFUSES = 128


def main(arguments: list[str]) -> NoReturn:
    with open(SETTINGS, "rb") as file:
        settings = json.load(file)
    if refusal := _worktree_refusal(arguments, settings):
        _say(refusal)
        sys.exit(_GIT_REFUSES)
    # Without a helper git still runs, and fails to save its config.
    with contextlib.suppress(OSError):
        _start_helper(settings["configs"])
    exec_command([settings["git"], *arguments], _given_environment())


def _given_environment() -> dict[str, str]:
    """Python adds LC_CTYPE to its own, which git and its hooks should not get."""
    with open("/proc/self/environ", "rb") as file:
        pairs = (os.fsdecode(pair).partition("=") for pair in file.read().split(b"\0"))
        return {name: value for name, _, value in pairs if name}


def _say(message: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, f"roomscan: {message}\n".encode(errors="backslashreplace"))


def _worktree_refusal(arguments: Sequence[str], settings: dict[str, Any]) -> str | None:
    """Why this `git worktree` command would lose work, if it would."""

    def lasts(path: str) -> bool:
        return any(is_under(os.path.realpath(path), each) for each in settings["writable"])

    folder, command = _without_options(arguments)
    if command[:1] != ["worktree"] or not lasts(folder):
        return None
    words = [
        word
        for before, word in itertools.pairwise(command)
        if not word.startswith("-") and before not in _WORKTREE_OPTIONS_WITH_VALUE
    ]
    match words:
        case ["add", path, *_] | ["move", _, path] if not lasts(os.path.join(folder, path)):
            return (
                "a worktree there would be lost when the isolated room ends. "
                "Put it inside the tree, as in `git worktree add .worktrees/NAME`."
            )
        case ["prune"] if settings["has_unseen_worktrees"]:
            return "the isolated room cannot see your other worktrees, so prune them outside."
    return None


def _without_options(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """The folder in which git will work, and its command with that command's arguments."""
    folder, rest = os.curdir, list(arguments)
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        if option in _OPTIONS_WITH_VALUE and rest:
            value = rest.pop(0)
            if option == "-C":
                folder = os.path.join(folder, value)
    return folder, rest


def _start_helper(configs: Sequence[str]) -> None:
    """Starts a process that answers the renames of this one, and is no child of it."""
    near, far = socket.socketpair()
    git = os.pidfd_open(os.getpid())
    with near, far:
        if (child := os.fork()) == 0:
            try:
                os.setsid()  # it must outlive a Ctrl-C, or git could not clean up
                if os.fork() == 0:
                    near.close()
                    _serve(socket.recv_fds(far, 1, 1)[1][0], git, configs)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        socket.send_fds(near, [b"."], [renames.intercept()])


def _serve(listener: int, git: int, configs: Sequence[str]) -> None:
    """Answers until git and all that it started have ended."""
    _close_all_but(listener, git, 2)
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    waiting.register(git, select.POLLIN)
    while True:
        events = dict(waiting.poll())
        if git in events:
            # Whoever reads git's errors waits for the last writer to close them.
            waiting.unregister(git)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        if events.get(listener, 0) & select.POLLIN:
            with contextlib.suppress(OSError):
                _answer(listener, renames.receive(listener), configs)
        elif listener in events:
            return


def _close_all_but(*kept: int) -> None:
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {*kept}:
        with contextlib.suppress(OSError):
            os.close(descriptor)


def _answer(listener: int, rename: renames.Rename, configs: Sequence[str]) -> None:
    if not (rename.source and rename.target and rename.target in configs):
        renames.let_through(listener, rename)
        return
    try:
        refusal = _save(rename.source, rename.target)
    except (OSError, ValueError):
        refusal = "git's config is read-only here, and roomscan outside could not be reached."
    if refusal:
        _say(refusal)
    renames.answer(listener, rename, errno.EROFS if refusal else 0)


def _save(draft: str, config: str) -> str | None:
    """Asks roomscan outside to make the change. Returns its reason if it refuses."""
    with open(config, "rb") as old, open(draft, "rb") as new:
        before, after = old.read(), new.read()
    request = {"config": config, "before": os.fsdecode(before), "after": os.fsdecode(after)}
    with socket.socket(socket.AF_UNIX) as outside:
        outside.connect(SOCKET)
        outside.sendall(json.dumps(request).encode())
        outside.shutdown(socket.SHUT_WR)
        refusal: str | None = json.load(outside.makefile("rb"))
    if refusal is None:
        # Only a config that is the room's own copy can be written, and it must keep up.
        with contextlib.suppress(OSError), open(config, "wb") as copy:
            copy.write(after)
        os.unlink(draft)
    return refusal
