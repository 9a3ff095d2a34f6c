"""Inside the room: keeps stand-ins out of any index and checkout, wherever they lie by now.

The rules of `staging` name a path in one repository. They miss a file whose folder was renamed,
and a repository that was made during the run.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterable, Iterator

from roomscan.system.ancestry import with_folders
from roomscan.system.files import WHOLE_FILE_LIMIT, read_small

_OCTAL_ESCAPE = re.compile(rb"\\([0-7]{3})")
_WILDCARD = re.compile(rb"[\\*?[]")
_WHITE_SPACE = re.compile(rb"\s")


def patterns(files: Iterable[str], top: str) -> list[bytes]:
    """A pattern for each file. `?` stands for white space, which would end one."""
    names = (os.fsencode(os.path.relpath(file, top)) for file in sorted(files))
    return [b"/" + _WHITE_SPACE.sub(b"?", _WILDCARD.sub(rb"\\\g<0>", name)) for name in names]


def _mounted() -> Iterator[str]:
    """Where the stand-ins are now. Each is a mounted file that has no name of its own."""
    with open("/proc/self/mountinfo", "rb") as table:
        places = [line.split(b" ")[4] for line in table]
    for place in places:
        path = os.fsdecode(_OCTAL_ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), place))
        with contextlib.suppress(OSError):
            if os.lstat(path).st_nlink == 0:
                yield path


def not_ignored_by(gitignore: str) -> bytes | None:
    """A `.gitignore`'s text, with exceptions for the stand-ins below it. None if there are none."""
    folder = os.path.dirname(gitignore)
    below = os.path.join(folder, "")
    # No rule can bring back a file whose folder is ignored.
    paths = {each for path in _mounted() for each in with_folders(path) if each.startswith(below)}
    if not paths:
        return None
    exceptions = (b"!" + pattern for pattern in patterns(paths, folder))
    return b"\n".join([read_small(gitignore, WHOLE_FILE_LIMIT), *exceptions, b""])


def take_out(git: str, draft: str, index: str, top: str, env: dict[str, str]) -> list[str]:
    """Removes the stand-ins that git has put in its draft of an index. Returns their names.

    `top` and `env` are that git's folder and environment. Raises OSError or CalledProcessError.
    """
    below = os.path.join(top, "")
    names = {os.fsencode(path.removeprefix(below)) for path in _mounted() if path.startswith(below)}
    if not names:
        return []

    def run(file: str, *arguments: str, stdin: bytes = b"") -> bytes:
        command = [git, "-c", f"core.hooksPath={os.devnull}", *arguments]
        with_file = {**env, "GIT_INDEX_FILE": file}
        return subprocess.run(
            command, input=stdin, cwd=top, env=with_file, capture_output=True, check=True
        ).stdout

    def entries(file: str) -> set[tuple[bytes, bytes]]:
        lines = (each.partition(b"\t") for each in run(file, "ls-files", "-sz").split(b"\0"))
        return {(name, blob) for blob, _, name in lines if name in names}

    # An entry that a checkout brought holds the branch's own file, which must not be deleted.
    drafted = entries(draft)
    staged = [name for name, _ in drafted - entries(index)] if drafted else []
    if staged:
        listed = b"".join(name + b"\0" for name in staged)
        run(draft, "update-index", "--force-remove", "-z", "--stdin", stdin=listed)
    return sorted(map(os.fsdecode, staged))
