"""The keys that stay in reach wherever their source is, since a call needs only their name."""

from roomscan.link.scene import Scene
from roomscan.model import Key


def opened_by(scene: Scene, key_id: str) -> list[Key]:
    """The AWS roles and cluster users that run as this key."""
    derived = (scene.keys[each] for each in scene.derived.get(key_id, ()))
    return [key for key in derived if key.service in ("aws", "kubernetes")]
