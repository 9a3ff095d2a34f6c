"""Findings for granted keys that cannot be let in alone."""

from collections.abc import Iterator, Sequence

from roomscan.checks import wording
from roomscan.isolate.review import IN_ISOLATION
from roomscan.keys.copies.portion import Entry
from roomscan.link.scene import Scene, Standing
from roomscan.model import Check, Finding, Grant, Key, Location


def check(scene: Scene, mixed: Sequence[Entry]) -> Iterator[Finding]:
    """A finding for each granted key that cannot work inside, with its cause.

    `scene` is the room outside, and `mixed` the granted entries that had to stay there.
    """
    kept_out = {at for _, at in mixed}
    granted = {key_id for standing in scene.audited for key_id in standing.granted}
    for standing in scene.audited:
        for grant, keys in standing.matches:
            for key in (key for key in keys if not key.expired):
                needed = [at for at in key.locations if _is_needed(grant, at)] or key.locations
                if kept_out.issuperset(needed):
                    yield _shares_a_file(standing, grant, key, needed[0])
                elif sources := [scene.keys[each] for each in key.sources if each not in granted]:
                    yield _needs_ungranted_source(standing, grant, key, sources)
                elif "keyring" in key.kind and not grant.handed_over:
                    yield _in_keyring(standing, grant, key)


def if_lost(scene: Scene) -> Iterator[tuple[str, Grant, Finding]]:
    """For each grant with a key outside: its agent, itself, and the finding if that is lost."""
    for standing in scene.audited:
        for grant, keys in standing.matches:
            live = (key for key in keys if not (key.expired or (grant.optional and key.pointer)))
            if key := next(live, None):
                why = "it is not found there"
                fix = "Give it a file or variable of its own, and grant it by `file` or `env`."
                yield (
                    standing.agent.id,
                    grant,
                    _finding(standing, grant, key, why, fix, key.locations[0]),
                )


def _is_needed(grant: Grant, at: Location) -> bool:
    """Whether a grant names this place of its key, and not just a copy."""
    if grant.env:
        return at.path == f"${grant.env}" or grant.env in at.selection.selected_by
    return at.file == grant.resolved_file if grant.file else at.selection.live


def _shares_a_file(standing: Standing, grant: Grant, key: Key, at: Location) -> Finding:
    return _finding(
        standing,
        grant,
        key,
        f"{at.path} also holds keys that nobody granted, and cannot be split",
        f"Give the granted key a file or variable of its own, or grant the others in {at.path}.",
        at,
    )


def _needs_ungranted_source(
    standing: Standing, grant: Grant, key: Key, sources: Sequence[Key]
) -> Finding:
    names = wording.listing(f"the {source.label}" for source in sources)
    fix = "Fetch its short-lived keys before the run, put them in variables, and grant those"
    if key.service == "aws":
        fix += ": `aws configure export-credentials --format env` prints them"
    why = f"it runs as {names}, which nobody granted"
    return _finding(standing, grant, key, why, f"{fix}.", key.locations[0])


def _in_keyring(standing: Standing, grant: Grant, key: Key) -> Finding:
    why = "it lies in the keyring, which would hand over every other key too"
    fix = "Put its token in a variable before the run, and grant that."
    return _finding(standing, grant, key, why, fix, key.locations[0])


def _finding(
    standing: Standing, grant: Grant, key: Key, why: str, fix: str, at: Location
) -> Finding:
    agent = standing.agent
    return wording.finding(
        Check.MISSING_KEY,
        key.id + IN_ISOLATION,
        "error",
        [agent],
        f"The {key.label}, granted to {agent.id}, cannot work in the isolated room: {why}.",
        [f"{grant.declared} grants it", f"{at} holds it", why],
        fix,
        location=at,
        declared=grant.declared,
    )
