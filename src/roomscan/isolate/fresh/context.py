"""What every source is given."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from roomscan.isolate.fresh.outside import Outside
from roomscan.link.scene import Scene
from roomscan.model import Grant, Key

READER = "read-key"  # the script in the folder that prints a key


class Context(NamedTuple):
    outside: Outside
    scene: Scene  # of the room as it is outside
    granted: Mapping[str, Grant]  # by key id
    folder: str  # where the room finds the answers

    def granted_keys(self, service: str) -> list[Key]:
        keys = (self.scene.keys[key_id] for key_id in self.granted)
        return [key for key in keys if key.service == service]

    def sources(self, key: Key) -> list[Key]:
        return [self.scene.keys[key_id] for key_id in key.sources]

    def has_granted_sources(self, key: Key) -> bool:
        """Whether the key runs as others, and all of those come in too."""
        return bool(key.sources) and all(key_id in self.granted for key_id in key.sources)

    def answer_file(self, key: Key, number: int = 0) -> str:
        return os.path.join(self.folder, f"{key.id}-{number}")

    def reader(self, answer_file: str) -> list[str]:
        """The command that prints an answer in the room, or says why there is none."""
        return ["/bin/sh", os.path.join(self.folder, READER), answer_file]
