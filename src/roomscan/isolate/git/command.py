"""What runs inside the room in place of git, before it becomes git."""

import contextlib
import errno
import itertools
import json
import os
import select
import socket
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from roomscan.isolate.exec import exec_command
from roomscan.isolate.git import calls, stand_ins, worktrees
from roomscan.system.files import is_under

FOLDER = "/run/roomscan/git"
SETTINGS = f"{FOLDER}/settings.json"
SOCKET = f"{FOLDER}/socket"

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_WORKTREE_OPTIONS_WITH_VALUE = ("-b", "-B", "--reason", "--expire")
_ACCESS_TO_REMOTE = {
    "push": ("write", os.W_OK),
    "fetch": ("read", os.R_OK),
    "pull": ("read", os.R_OK),
}
_GIT_REFUSES = 128


def main(arguments: list[str]) -> NoReturn:
    with open(SETTINGS, "rb") as file:
        settings = json.load(file)
    if refusal := _worktree_refusal(arguments, settings):
        _say(refusal)
        sys.exit(_GIT_REFUSES)
    if hint := _hint_for_folder(arguments, settings["git"]):
        _say(hint)
    # Without a helper git still runs, and fails to save its config.
    with contextlib.suppress(OSError):
        _start_helper(settings)
    exec_command([settings["git"], *arguments], _given_environment("self"))


def _given_environment(process: int | str) -> dict[str, str]:
    """What a process was started with. Python adds LC_CTYPE, which git should not get."""
    with open(f"/proc/{process}/environ", "rb") as file:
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
    unseen = [each for each in worktrees.recorded(settings["folders"]).values() if not lasts(each)]
    match words:
        case ["add", path, *_] | ["move", _, path] if not lasts(os.path.join(folder, path)):
            return (
                "a worktree there would be lost when the isolated room ends. "
                "Put it inside the tree, as in `git worktree add .worktrees/NAME`."
            )
        case ["remove", name] if any(_is_named(each, name, folder) for each in unseen):
            return "the isolated room cannot see what that worktree holds, so remove it outside."
        case ["prune"] if unseen:
            return "the isolated room cannot see your other worktrees, so prune them outside."
    return None


def _hint_for_folder(arguments: Sequence[str], git: str) -> str | None:
    """What to do, if this command's remote is a folder that the room keeps from it."""
    folder, command = _without_options(arguments)
    if not command or command[0] not in _ACCESS_TO_REMOTE:
        return None
    remote = [word for word in command[1:] if not word.startswith("-")][:1]
    ask = [git, "-C", folder, "ls-remote", "--get-url", *remote]  # it contacts no remote
    answer = subprocess.run(ask, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    url = os.fsdecode(answer.stdout).strip().removeprefix("file://")
    if "/" not in url or ":" in url.partition("/")[0]:
        return None
    name, access = _ACCESS_TO_REMOTE[command[0]]
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(url)))
    if any(os.access(each, access) for each in (path, f"{path}.git")):
        return None
    return (
        f"the isolated room cannot {name} the remote at {path!r}. {command[0].capitalize()} "
        f"outside, or add that folder to `[isolate] {name}` in the policy."
    )


def _is_named(worktree: str, name: str, folder: str) -> bool:
    """Git takes a worktree's path, or the end of it."""
    path = os.path.realpath(os.path.join(folder, name))
    return worktree == path or worktree.endswith(os.sep + name)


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


def _start_helper(settings: dict[str, Any]) -> None:
    """Starts a process that answers the calls of this one, and is no child of it."""
    near, far = socket.socketpair()
    git = calls.own_pidfd()
    with near, far:
        if (child := os.fork()) == 0:
            try:
                os.setsid()  # it must outlive a Ctrl-C, or git could not clean up
                if os.fork() == 0:
                    near.close()
                    _serve(socket.recv_fds(far, 1, 1)[1][0], git, settings)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        socket.send_fds(near, [b"."], [calls.intercept(bool(settings["checkouts"]))])


def _serve(listener: int, git: int, settings: dict[str, Any]) -> None:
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
                _answer(listener, calls.receive(listener), settings)
        elif listener in events:
            return


def _close_all_but(*kept: int) -> None:
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {*kept}:
        with contextlib.suppress(OSError):
            os.close(descriptor)


def _answer(listener: int, call: calls.Rename | calls.Open, settings: dict[str, Any]) -> None:
    match call:
        # A checkout overwrites an ignored file, and refuses to touch an untracked one.
        case calls.Open(path=str(file)) if (
            os.path.basename(file) == ".gitignore"
            and _command_of(call.process) in settings["checkouts"]
            and (rules := stand_ins.not_ignored_by(file))
        ):
            calls.answer_with(listener, call, rules)
        case calls.Rename(source=str(draft), target=str(file)) if file in settings["configs"]:
            calls.answer(listener, call, _save_config(draft, file))
        case calls.Rename(source=str(draft), target=str(file)) if (
            os.path.basename(file).startswith("index")
            and _command_of(call.process) in settings["staging"]
            and not _clean_index(draft, file, call.process, settings["git"])
        ):
            calls.answer(listener, call, errno.EPERM)
        case _:
            calls.let_through(listener, call)


def _command_of(process: int) -> str | None:
    """The command that a git runs. Git starts another of itself for an alias, and for a pull."""
    try:
        with open(f"/proc/{process}/cmdline", "rb") as file:
            _, *arguments = os.fsdecode(file.read()).split("\0")
    except OSError:
        return None
    return next(iter(_without_options(arguments)[1]), None)


def _clean_index(draft: str, index: str, process: int, git: str) -> bool:
    """Takes the stand-ins out of the index that a git has written. Returns whether it could."""
    try:
        top = os.readlink(f"/proc/{process}/cwd")  # git works from the top of its checkout
        names = stand_ins.take_out(git, draft, index, top, _given_environment(process))
    except (OSError, subprocess.CalledProcessError):
        _say("git's index could not be checked for hidden files, so it was not saved.")
        return False
    for name in names:
        _say(f"{name!r} is hidden in the isolated room, so it was not staged.")
    return True


def _save_config(draft: str, config: str) -> int:
    """Returns the error number for git's rename, or 0 if the change was saved."""
    try:
        refusal = _save(draft, config)
    except (OSError, ValueError):
        refusal = "git's config is read-only here, and roomscan outside could not be reached."
    if refusal:
        _say(refusal)
    return errno.EROFS if refusal else 0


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
