"""Gets the content of git's blobs, and names the history that cannot be read."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, cast

from roomscan.model import BlindSpot, because
from roomscan.room.source import Source
from roomscan.system.git import GitError

_OBJECT = re.compile(r"[/!]objects/(?:[0-9a-f]{2}/[0-9a-f]{38,62}|pack/[^/]+)\Z")


def packed_history(path: str, kind: str) -> BlindSpot | None:
    """The blind spot for a bundle, or for an object that git cannot open, as in an archive."""
    repository = _OBJECT.sub("", path)
    is_history = repository != path or kind == "git objects"
    return BlindSpot(repository, because("packed-history")) if is_history else None


def unread_history(repository: str, error: GitError | OSError) -> BlindSpot:
    cause = error.cause if isinstance(error, GitError) else because("git-unstarted")
    return BlindSpot(repository, because("unread-history", cause))


def opened(sources: Iterable[Source], blind_spots: list[BlindSpot]) -> Iterator[Source]:
    """The sources, with a stream for each blob. Read each before asking for the next."""
    for origin, group in itertools.groupby(sources, lambda source: source.blob):
        if origin is None:
            yield from group
            continue
        listed = list(group)
        try:
            contents = origin.git.contents([source.content_id or "" for source in listed])
            for source, content in zip(listed, contents, strict=True):
                if content is None:
                    blind_spots.append(unread_history(origin.shown, GitError("missing-object")))
                else:
                    yield source._replace(blob=None, stream=cast("IO[bytes]", content))
        except (GitError, OSError) as error:
            blind_spots.append(unread_history(origin.shown, error))
