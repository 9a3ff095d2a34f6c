"""Starts a program in a room, through the system's bubblewrap."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan.isolate import programs, seccomp
from roomscan.isolate.memory import MemoryFolder
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.model import InputError

# bubblewrap takes 9,000 arguments, and most mounts need three.
MOST_MOUNTS = 2_500

_OPTIONS = ("--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent")
# Root must work in a tree that another user owns. An agent's own sandbox needs CAP_SETFCAP.
_ROOT_KEEPS = ("CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_SETFCAP")
_CAP_SYS_ADMIN = 21
_WORDS_OF_A_DENIAL = ("namespace", "uid map", "mount proc", "slave", "loopback")


class FirstProcess(NamedTuple):
    """What bubblewrap starts in the room."""

    command: Sequence[str]
    folder: str
    env: Mapping[str, str]
    descriptors: Sequence[int]  # those that it inherits
    error_stream: int  # bubblewrap's too


def find(mounts: Mounts) -> str:
    """bubblewrap's path. Raises InputError if it is not installed."""
    program = programs.find("bwrap", mounts)
    if program is None:
        raise InputError(
            "--isolate needs bubblewrap, and no `bwrap` is on PATH outside the tree; "
            "install the package `bubblewrap`, or let the sandbox of Claude Code or Codex do the "
            "hiding with `--isolate-with agent`"
        )
    return program


def start(
    mounts: Mounts, own_network: bool, first: FirstProcess, memory: MemoryFolder
) -> "subprocess.Popen[bytes]":
    """Returns bubblewrap's process. `memory` must last until the first process has started."""
    program = find(mounts)
    with contextlib.ExitStack() as stack:
        descriptors = list(first.descriptors)

        def as_descriptor(content: bytes) -> str:
            descriptors.append(stack.enter_context(memory.open_file(content)).fileno())
            return str(descriptors[-1])

        words = [*_OPTIONS, *_privileges(), "--seccomp", as_descriptor(seccomp.program())]
        if own_network:
            words.append("--unshare-net")
        words += ["--proc", "/proc", "--dev", "/dev"]
        for path, mount in _within_limit(mounts.in_order()):
            words += _mount_words(path, mount, memory, as_descriptor)
        words += ["--remount-ro", os.sep, "--chdir", first.folder]
        arguments = as_descriptor(b"".join(os.fsencode(word) + b"\0" for word in words))
        # bubblewrap inherits the blocked signals, so the terminal's Ctrl-C does not end the room.
        with _signals_blocked():
            return subprocess.Popen(
                [program, "--args", arguments, *first.command],
                env=first.env,
                pass_fds=descriptors,
                stderr=first.error_stream,
                cwd=os.sep,
            )


def _within_limit(mounts: list[tuple[str, Mount]]) -> list[tuple[str, Mount]]:
    if len(mounts) > MOST_MOUNTS:
        replaced = sum(mount.kind in ("fixed", "sink") for _, mount in mounts)
        raise InputError(
            f"the isolated room needs {len(mounts):,} mounts, {replaced:,} of them for files with "
            f"keys, and can have {MOST_MOUNTS:,}; move such files out of its folders"
        )
    return mounts


def _mount_words(
    path: str, mount: Mount, memory: MemoryFolder, as_descriptor: Callable[[bytes], str]
) -> list[str]:
    match mount.kind:
        case "read":
            return ["--ro-bind", mount.source, path]
        case "write":
            return ["--bind", mount.source, path]
        case "private":
            return ["--perms", "0700", "--tmpfs", path]
        case "fixed":
            return ["--ro-bind", memory.named_file(mount.content, mount.mode), path]
        case "sink":
            return ["--bind", memory.named_file(mount.content, mount.mode), path]
        case "scratch":
            return ["--perms", f"{mount.mode:04o}", "--file", as_descriptor(mount.content), path]
        case "link":
            return ["--symlink", mount.source, path]


def refusal(errors: bytes) -> InputError | None:
    """The error for what bubblewrap said, if anything. A traceback may quote a secret."""
    lines = errors.decode(errors="replace").splitlines()
    said = next((line for line in lines if line.startswith("bwrap:")), None)
    if said is None:
        return None
    if any(word in said for word in _WORDS_OF_A_DENIAL):
        advice = "allow unprivileged user namespaces for bwrap (see docs/isolate.md)"
    else:
        advice = "check that path"
    return InputError(
        f"the isolated room could not be built ({said}); {advice}, or run without --isolate"
    )


def _privileges() -> list[str]:
    """The options that leave no capability that could undo a mount or a route."""
    words = [*user_namespace(), "--cap-drop", "ALL"]
    if os.geteuid() == 0:
        for name in _ROOT_KEEPS:
            words += ["--cap-add", name]
    return words


def user_namespace() -> list[str]:
    """The option for one, where it is needed. In it, root has no power over other users' files."""
    can_mount = os.geteuid() == 0 and _has_capability(_CAP_SYS_ADMIN)
    return [] if can_mount else ["--unshare-user"]


def _has_capability(number: int) -> bool:
    with open("/proc/self/status", "rb") as status:
        effective = next(int(line.split()[1], 16) for line in status if line.startswith(b"CapEff"))
    return bool(effective & (1 << number))


@contextlib.contextmanager
def _signals_blocked() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
