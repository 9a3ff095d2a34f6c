"""The folders above a path."""

import os
from collections.abc import Iterator


def with_folders(path: str) -> Iterator[str]:
    """A path, then each folder above it."""
    yield path
    while path != (path := os.path.dirname(path)):
        yield path
