"""Files as a commit or the index has them."""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, cast

from roomscan.model import InputError
from roomscan.room.source import Source, is_installed
from roomscan.system import letter_case
from roomscan.system.files import is_under, read_limited, read_whole
from roomscan.system.git import Content, Git, GitError, Lookup, enclosing_repository

Reader = Callable[[str], bytes | None]

_INDEX = ":0"
_SUBMODULE = b"160000"
_WHOLE_HASH = re.compile(r"(?i)^([0-9a-f]{12})[0-9a-f]{8,}\b")


def shortened(ref: str) -> str:
    """How a report names a revision that git knows. A whole hash looks like a key."""
    return _WHOLE_HASH.sub(r"\1", ref)


class Repository(contextlib.ExitStack):
    def __init__(self, folder: str, hook_env: Mapping[str, str] | None = None) -> None:
        super().__init__()
        top = enclosing_repository(folder)
        self._top = top or folder
        self.exists = top is not None or "GIT_DIR" in (hook_env or {})
        self._git = Git(self._top, folder, hook_env)

    @functools.cached_property
    def _lookup(self) -> Lookup:
        return self.enter_context(self._git.lookup())

    def _commit(self, ref: str) -> str:
        """Empty if the name stands for no commit."""
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", ref + "^{commit}")
        return self._git.output(*arguments, may_say_no=True).decode().strip()

    @functools.cached_property
    def _head(self) -> str:
        """HEAD, or before the first commit the empty tree."""
        empty_tree = ("hash-object", "-t", "tree", "--stdin")
        return self._commit("HEAD") or self._git.output(*empty_tree).decode().strip()

    def _stored(self, revision: str, file: str) -> bytes | None:
        path = os.path.relpath(file, self._top).replace(os.sep, "/")
        content = next(self._lookup([f"{revision}:{path}"]))
        if not content and (respelt := self._in_other_case(path)):
            content = next(self._lookup([f"{revision}:{respelt}"]))
        return read_limited(content, content.left) if content else None

    def _in_other_case(self, path: str) -> str | None:
        """git's name for a file on disk, if the file system takes both spellings as one."""
        is_on_disk = os.path.lexists(os.path.join(self._top, path))
        if not (is_on_disk and letter_case.is_ignored_in(self._top)):
            return None
        names = self._git.output("ls-files", "-z", "--", f":(literal,icase){path}")
        return os.fsdecode(names.partition(b"\0")[0]) if names else None

    def _reader(self, revision: str, is_unversioned: Callable[[str], bool]) -> Reader:
        """A file that git does not keep, such as an installed pack, is the same on both sides."""

        def read(file: str) -> bytes | None:
            file = letter_case.real_path(file)
            if not is_under(file, self._top):
                return read_whole(file)
            stored = self._stored(revision, file)
            if stored is None and os.path.lexists(file) and is_unversioned(file):
                return read_whole(file)
            return stored

        return read

    def at_ref(self, ref: str) -> Reader:
        if not self.exists:
            raise InputError("--base needs a git repository")
        commit = self._commit(ref)
        if not commit:
            # What git does not know is not quoted: it may be a key.
            raise InputError("--base: no such commit; a shallow clone may need to fetch it")
        return self._reader(commit, self._is_ignored_or_in_submodule)

    def _is_ignored_or_in_submodule(self, file: str) -> bool:
        if enclosing_repository(os.path.dirname(file)) != self._top:
            return True
        return bool(self._git.output("check-ignore", "--", file, may_say_no=True))

    def at_head(self) -> Reader:
        return self._reader(self._head, lambda file: self._stored(_INDEX, file) is None)

    def in_index(self) -> Reader:
        return self._reader(_INDEX, lambda file: self._stored(self._head, file) is None)

    def committed(self, paths: Iterable[str]) -> Iterator[Source]:
        """Those of these files that HEAD has, as it has them. Each must be read before the next."""
        for path in paths:
            if not is_under(os.path.normpath(os.path.join(self._top, path)), self._top):
                continue
            if content := next(self._lookup([f"{self._head}:{path}"])):
                yield _source(path, content)

    def staged(self) -> Iterator[Source]:
        """What the next commit adds or changes. Each must be read before the next."""
        changes = ("diff-index", "--cached", "--raw", "-z", "--no-renames", "--diff-filter=AMT")
        fields = self._git.output(*changes, self._head, "--").split(b"\0")
        for status, name in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, _ = status.split()
            if mode == _SUBMODULE:
                continue
            content = next(self._lookup([blob.decode()]))
            if content is None and blob.strip(b"0"):
                raise GitError("missing-staged-object")
            if content:
                yield _source(os.fsdecode(name), content)


def _source(path: str, content: Content) -> Source:
    return Source("tree", path, None, is_installed(path), stream=cast("IO[bytes]", content))
