"""Keeps parsed and compiled rules beside the package, as Python keeps its bytecode.

An entry is data, with a digest of itself and of all that it was made from. One that is stale,
damaged or missing is made anew. Nothing from a room is ever kept.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

FOLDER = Path(os.path.realpath(os.path.join(os.path.dirname(__file__), "__pycache__")))
_DIGEST_SIZE = 32


class _Use:
    """What is loaded stays for the life of the process, so this is the process's choice too."""

    allowed = False
    is_on = False


def allow() -> None:
    """For a process that serves one command. A library's caller gets no file written."""
    _Use.allowed = True


def choose(audited: Iterable[str], destructive: bool) -> None:
    """Turn the cache on, unless the audit must rest on the rules alone, or holds the cache."""
    is_audited = any(map(_holds_the_cache, audited))
    _Use.allowed = _Use.is_on = _Use.allowed and not (destructive or is_audited)


def _holds_the_cache(folder: str) -> bool:
    """Folders are compared and not their names, which a file system may take in any case."""
    try:
        status = os.stat(folder)
        return any(os.path.samestat(status, each.stat()) for each in (*FOLDER.parents, FOLDER))
    except OSError:
        return FOLDER.is_relative_to(folder)


def is_on() -> bool:
    return _Use.is_on


def kept(name: str, made_from: Iterable[bytes], make: Callable[[], bytes]) -> bytes:
    """What `make` returns, from the cache if it has an entry that was made from the same."""
    if not _Use.is_on:
        return make()
    parts = (_parser(), *made_from)
    origin = hashlib.sha256(b"".join(b"%d:%s" % (len(part), part) for part in parts)).digest()
    file = FOLDER / f"{name.replace('/', '.')}.rules"
    with contextlib.suppress(OSError):
        entry = file.read_bytes() if file.is_file() else b""
        if entry[:_DIGEST_SIZE] == hashlib.sha256(origin + entry[_DIGEST_SIZE:]).digest():
            return entry[_DIGEST_SIZE:]
    content = make()
    if not sys.dont_write_bytecode:
        # A reader that meets half an entry takes it for a damaged one.
        with contextlib.suppress(OSError):
            file.unlink(missing_ok=True)
            with file.open("xb") as new:
                new.write(hashlib.sha256(origin + content).digest() + content)
    return content


@functools.cache
def _parser() -> bytes:
    """The parser's source, since another release may parse the same rules differently."""
    return Path(__file__).with_name("parsing.py").read_bytes()
