"""What git does with the files of the tree that hold keys: it tracks some, and ignores others."""

from collections.abc import Sequence

from roomscan.model import Key, Location
from roomscan.system import tracked


def marked(keys: Sequence[Key], tree: str) -> list[Key]:
    """The keys, with each place marked as ignored or tracked. One in doubt is neither."""
    files = {at.file for key in keys for at in key.locations if at.file and _is_on_disk(at)}
    names = tracked.names_in_git(files, tree)
    ignored = tracked.ignored(files - names.keys(), tree)

    def mark(at: Location) -> Location:
        if not _is_on_disk(at):
            return at
        if at.file in names:
            return at._replace(tracked_as=names[at.file] + at.member)
        return at._replace(weight=at.weight._replace(ignored=at.file in ignored))

    def mark_key(key: Key) -> Key:
        places = [mark(at) for at in key.locations]
        # The commits of a key that is still tracked are no graver than its files.
        if any(at.tracked_as for at in places):
            places = [at._replace(tracked_as=at.path) if at.in_history else at for at in places]
        return key._replace(locations=tuple(places))

    return list(map(mark_key, keys))


def _is_on_disk(at: Location) -> bool:
    return at.zone == "tree" and at.commit is None
