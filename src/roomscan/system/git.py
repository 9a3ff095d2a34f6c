"""The one way in which git is run: plumbing only, with nothing that a repository configures."""

import contextlib
import io
import os
import re
import select
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any

from roomscan.model import UnreadableError
from roomscan.system import git_pointers, programs, shares
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.streams import Part

_SETTINGS = (
    "core.fsmonitor=false",
    "safe.directory=*",
    "core.longpaths=true",  # only Git for Windows needs this
    # Several gits run at once, and each would map whole packs.
    "core.deltaBaseCacheLimit=16m",
    "core.packedGitLimit=16m",
    "core.packedGitWindowSize=1m",
)
_SAFE_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]
_SAFE_ENV = {
    "GIT_ALLOW_PROTOCOL": "",  # a missing object would otherwise be fetched by a remote's command
    "GIT_CONFIG_GLOBAL": "/dev/null",  # git knows it by this name on Windows too
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_FLUSH": "0",
    "GIT_GRAFT_FILE": "/dev/null",  # a graft hides the commits before it
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# Windows' own libraries fail in a process that lacks this.
_SYSTEM_VARIABLES = ("SYSTEMROOT",)
# A `git.cmd` would have cmd.exe read the names that a repository holds as commands.
_PROGRAM = "git.exe" if sys.platform == "win32" else "git"
# git sets these for a hook: `git commit -a` builds its commit in an index of its own.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_BLOCK = 1 << 20
_ASKED_AT_ONCE = 60  # their ids fit in the smallest pipe
_NOTHING = io.BytesIO()
OLDEST = (2, 32)  # for `rev-list --filter=object:type`
OPENS_A_SHARE = "git-opens-a-share"
TIMEOUT = 20
SILENCE_LIMIT = 60


class GitError(UnreadableError):
    """git is missing or failed. Its own message may quote the repository, so it is dropped."""


class Content(Part):
    """One object's bytes in git's output; good until the next object is asked for."""

    def skip(self) -> None:
        """Move past what is left, and the line break that ends it."""
        super().skip()
        if self.left:
            raise GitError("git-failed", "cat-file")
        self._stream.read(1)
        self._stream = _NOTHING


Lookup = Callable[[Sequence[str]], Iterator[Content | None]]


class _Output(io.RawIOBase):
    """Ends a git that falls silent, as one does on opening a FIFO."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert isinstance(process.stdout, io.FileIO)
        self._process, self._pipe = process, process.stdout

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._pipe.fileno()

    def readinto(self, buffer: Any, /) -> int | None:
        if os.name == "posix" and not select.select([self._pipe], [], [], SILENCE_LIMIT)[0]:
            self._process.kill()
        return self._pipe.readinto(buffer)


def enclosing_repository(folder: str) -> str | None:
    """The top of the work tree that holds a folder. Needs no git."""
    while not _is_marker(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def whole_clone(tree: str, home: str | None) -> str:
    """The outermost work tree that holds the tree, or else the tree. No program there is trusted.

    A repository of dotfiles may hold all of home, which is the user's own all the same.
    """
    below_home = (each for each in with_folders(tree) if not is_under(home or os.sep, each))
    work_trees = [each for each in below_home if _is_marker(os.path.join(each, ".git"))]
    return work_trees[-1] if work_trees else tree


def _is_marker(path: str) -> bool:
    """Whether this `.git` makes a repository, even a damaged one.

    An agent's sandbox that is killed leaves a `.git` of empty placeholders, which git passes over.
    """
    try:
        names = os.listdir(shares.kept_away(path, path))
        return not {"HEAD", "objects", "commondir"}.isdisjoint(names)
    except OSError:
        return os.path.lexists(path)


class Git:
    """Runs git in `folder`. A `git` program in the clone that holds `tree` is never used."""

    def __init__(self, folder: str, tree: str, hook_env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._clone = whole_clone(tree, real_path(os.path.expanduser("~")))
        given = hook_env or {}
        self._env = _SAFE_ENV | {
            name: os.path.abspath(given[name]) for name in _HOOK_VARIABLES if name in given
        }
        self._env |= {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}

    def _start(self, *arguments: str, stdin: int, pipe_size: int = -1) -> "subprocess.Popen[bytes]":
        program = programs.outside(self._clone, _PROGRAM, os.environ.get("PATH", os.defpath))
        if program is None:
            raise GitError("no-git")
        if sys.platform == "win32" and self._would_open_a_share():
            raise GitError(OPENS_A_SHARE)
        return subprocess.Popen(
            [program, *_SAFE_OPTIONS, *arguments],
            bufsize=0,
            pipesize=pipe_size,
            cwd=self.folder,
            env=self._env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _would_open_a_share(self) -> bool:
        top = enclosing_repository(self.folder) or self.folder
        git_folder = self._env.get("GIT_DIR") or os.path.join(top, ".git")
        return git_pointers.lead_to_a_share(git_folder, self.folder, self._clone)

    def _failure(self, command: str) -> GitError:
        """The error for a command that failed. It names git's age, if that may be the cause."""
        answer = b"" if command == "version" else self.output("version")
        version = re.match(rb"git version (\d+)\.(\d+)", answer)
        if version and (number := (int(version[1]), int(version[2]))) < OLDEST:
            return GitError("old-git", "{}.{}".format(*number), "{}.{}".format(*OLDEST))
        return GitError("git-failed", command)

    def long_output(self, *arguments: str, lines: Sequence[bytes] = ()) -> bytes:
        """The output of a command that takes longer in a larger history. It is fed `lines`."""
        stdin = b"".join(line + b"\n" for line in lines)
        return self.output(*arguments, stdin=stdin, timeout=SILENCE_LIMIT)

    def output(
        self, *arguments: str, stdin: bytes = b"", may_say_no: bool = False, timeout: float = 0
    ) -> bytes:
        """`may_say_no` allows exit 1, which some commands use for an empty answer."""
        with self._start(*arguments, stdin=subprocess.PIPE) as process:
            try:
                output, _ = process.communicate(stdin, timeout or TIMEOUT)
            except subprocess.TimeoutExpired:
                raise GitError("git-silent", arguments[0]) from None
            finally:
                process.kill()
        if process.returncode != 0 and not (may_say_no and process.returncode == 1):
            raise self._failure(arguments[0])
        return output

    @contextlib.contextmanager
    def lookup(self) -> Iterator[Lookup]:
        """Gives blobs by names such as `HEAD:path`, or None. One git serves every call."""
        with self._start("cat-file", "--batch", stdin=subprocess.PIPE, pipe_size=_BLOCK) as reader:
            output = io.BufferedReader(_Output(reader), _BLOCK)
            current = Content(_NOTHING, 0)

            def get(names: Sequence[str]) -> Iterator[Content | None]:
                nonlocal current
                assert reader.stdin
                lines = "".join(name.replace("\n", "?") + "\n" for name in names)
                try:
                    os.write(reader.stdin.fileno(), os.fsencode(lines))
                except OSError:
                    raise GitError("git-failed", "cat-file") from None
                for _ in names:
                    current.skip()
                    header = output.readline().split()
                    if not header:
                        raise GitError("git-failed", "cat-file")
                    if header[-1].isdigit():
                        current = Content(output, int(header[-1]))
                        yield current if header[1] == b"blob" else None
                    else:
                        yield None

            try:
                yield get
            finally:
                reader.kill()

    @contextlib.contextmanager
    def stream(self, *arguments: str) -> Iterator[IO[bytes]]:
        """A command's output, while it is being written."""
        with self._start(*arguments, stdin=subprocess.DEVNULL, pipe_size=_BLOCK) as process:
            output = io.BufferedReader(_Output(process), _BLOCK)
            try:
                yield output
                while output.read(_BLOCK):
                    pass
                if process.wait():
                    raise self._failure(arguments[0])
            finally:
                process.kill()

    def contents(self, ids: Sequence[str]) -> Iterator[Content | None]:
        """Each blob, or None if it is missing. git unpacks the next few while one is read."""
        with self.lookup() as get:
            for start in range(0, len(ids), _ASKED_AT_ONCE):
                for content in get(ids[start : start + _ASKED_AT_ONCE]):
                    yield content
                    if content:
                        content.skip()

    def blobs(self, *revisions: str) -> Iterator[tuple[bytes, str]]:
        """The id and path of each blob that `git rev-list --objects` lists, as it lists them."""
        only_blobs = ("--filter=object:type=blob", "--filter-provided-objects")
        with self.stream("rev-list", "--objects", *only_blobs, *revisions) as names:
            for line in names:
                blob, _, path = line[:-1].partition(b" ")
                yield blob, os.fsdecode(path or blob)
