"""When a tool's default entry is removed, a granted one must take its place."""

from collections.abc import Iterator, Sequence

from roomscan.link.scene import Scene
from roomscan.model import Key, Location, Step


def replaced(removed: Sequence[tuple[Key, Location]], after: Scene) -> Iterator[Step]:
    """The parts of a step that make a granted entry the default, in place of a removed one."""
    for key, at in removed:
        if at.zone != "home" or at.selection.precedence is None:
            continue
        entries = [each for each in _granted_entries(after) if _has_same_tool((key, at), each)]
        # Some tools have a default for each host, so an entry for the same host is the one to ask.
        entries.sort(key=lambda each: (each[0].host != key.host, not _is_default(each[0])))
        if entries and not _is_default(entries[0][0]):
            yield _made_default(*entries[0])


def _granted_entries(scene: Scene) -> Iterator[tuple[Key, Location]]:
    """The named entries of stores that the agents' tools pick by themselves."""
    for standing in scene.audited:
        for key_id, grant in standing.granted.items():
            key = scene.keys[key_id]
            if key.profile and not grant.handed_over:
                yield from (
                    (key, at) for at in key.locations if at.zone == "home" and at.selection.live
                )


def _is_default(key: Key) -> bool:
    return any(at.selection.precedence is not None for at in key.locations)


def _has_same_tool(one: tuple[Key, Location], other: tuple[Key, Location]) -> bool:
    (key, at), (other_key, other_at) = one, other
    if key.service != other_key.service:
        return False
    if at.selection.make_default and other_at.selection.make_default:
        return at.selection.make_default.split()[0] == other_at.selection.make_default.split()[0]
    # AWS spreads its profiles over two files.
    return at.file == other_at.file or (key.service == "aws" and bool(key.profile))


def _made_default(key: Key, at: Location) -> Step:
    if command := at.selection.make_default:
        return Step(f"make the granted {key.label} the default", (), commands=(command,))
    if key.service == "aws":
        return Step(f"set AWS_PROFILE to '{key.profile}' where the agent starts", ())
    return Step(f"make the granted {key.label} its tool's default", ())
