"""Findings for granted keys that cannot be let in alone, or that open more than was granted."""

from collections.abc import Collection, Iterator, Sequence

from roomscan.checks import wording
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.isolate.review import IN_ISOLATION
from roomscan.keys.copies.portion import Entry
from roomscan.link.opened import opened_by
from roomscan.link.scene import Scene, Standing
from roomscan.model import Check, Finding, Grant, Key, Location, Sign


def check(scene: Scene, mixed: Sequence[Entry], fresh: FreshPlan) -> Iterator[Finding]:
    """A finding for each granted key that cannot work inside, with its cause.

    `scene` is the room outside, and `mixed` the granted entries that had to stay there.
    """
    kept_out = {at for _, at in mixed}
    granted = {key_id for standing in scene.audited for key_id in standing.granted}
    for standing in scene.audited:
        for grant, keys in standing.matches:
            for key in keys:
                if refusal := fresh.refused.get(key.id):
                    yield _finding(standing, grant, key, refusal.why, refusal.fix, key.locations[0])
                if refusal or key.expired or key.id in fresh.keys:
                    continue
                needed = [at for at in key.locations if _is_needed(grant, at)] or key.locations
                if kept_out.issuperset(needed):
                    yield _shares_a_file(standing, grant, key, needed[0])
                elif sources := [scene.keys[each] for each in key.sources if each not in granted]:
                    yield _needs_ungranted_source(standing, grant, key, sources)
                elif Sign("keyring") in key.signs and not grant.handed_over:
                    yield _in_keyring(standing, grant, key)
    yield from _opened_by_granted(scene)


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
    fix = "Fetch its short-lived keys before the run, put them in variables, and grant those."
    why = f"it runs as {names}, which nobody granted"
    return _finding(standing, grant, key, why, fix, key.locations[0])


def _in_keyring(standing: Standing, grant: Grant, key: Key) -> Finding:
    why = "it lies in the keyring, which would hand over every other key too"
    fix = "Put its token in a variable before the run, and grant that."
    return _finding(standing, grant, key, why, fix, key.locations[0])


def _opened_by_granted(scene: Scene) -> Iterator[Finding]:
    """A second key for each ungranted role or cluster user that runs as a granted key.

    `scene` is the room outside. The entry stays there, but the call needs only a name.
    """
    granted = {key_id for standing in scene.audited for key_id in standing.granted}
    for standing in scene.audited:
        for source_id, grant in standing.granted.items():
            for key in opened_by(scene, source_id):
                if _is_open(key, granted):
                    yield _second_key(standing, grant, scene.keys[source_id], key)


def _is_open(key: Key, granted: Collection[str]) -> bool:
    asks_for_code = any(sign.code == "mfa" for sign in key.signs)
    is_waived = all(at.weight.accepted for at in key.locations)
    return not (key.id in granted or key.expired or asks_for_code or is_waived)


def _second_key(standing: Standing, grant: Grant, source: Key, key: Key) -> Finding:
    at = key.locations[0]
    if key.service == "kubernetes":
        way = "the room can ask for that cluster's token without its kubeconfig"
        fix = (
            f"Grant the agent a key that this cluster does not trust, in place of that at "
            f"{grant.declared}; or, if it may use the cluster, run `roomscan grant {key.id}`."
        )
    else:
        way = "the room can ask for that role without its profile"
        fix = (
            f"Remove the grant at {grant.declared}, and grant only the roles that the "
            "agent needs: `run --isolate` fetches their keys, and keeps their source out."
        )
    return wording.finding(
        Check.SECOND_KEY,
        key.id + IN_ISOLATION,
        "error",
        [standing.agent],
        f"{standing.agent.id} can act as the {key.label}, which nobody granted, with "
        f"the granted {source.label}.",
        [
            f"{grant.declared} grants the {source.label}",
            f"{at} says that it gives the {wording.described(key)}",
            way,
        ],
        fix,
        location=at,
        declared=grant.declared,
    )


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
