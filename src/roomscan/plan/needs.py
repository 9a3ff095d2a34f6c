"""What the granted keys need in order to work, which a step should leave alone."""

from collections.abc import Iterable, Sequence

from roomscan.link.scene import Scene, Standing
from roomscan.model import Location
from roomscan.plan.removals import Removal


def with_sources(scene: Scene, granted: Iterable[str]) -> dict[str, str]:
    """The granted keys and those that they run as, each with the granted key that needs it."""
    own = {key: key for key in granted}
    return {key: link.start for key, link in scene.chains(own, upward=True).items()} | own


def _fetched_by(scene: Scene, standing: Standing) -> dict[str, str]:
    """The keys that the agent must read by itself, each with the granted key that needs it.

    This leaves out a key that the runtime hands to a tool, a server or the model.
    """
    needed = with_sources(
        scene, (key for key, grant in standing.granted.items() if not grant.handed_over)
    )
    return {key: granted for key, granted in needed.items() if standing.can_fetch(key)}


def files(scene: Scene, standing: Standing, failing: set[str]) -> frozenset[str]:
    """The files that an agent must go on reading for its granted keys to work.

    `failing` has the ids of keys with a failing finding. An ungranted one among them keeps no file
    open, even if a granted key runs as it.
    """
    result: set[str | None] = set()
    fetched = _fetched_by(scene, standing)
    for key in fetched:
        if key in standing.granted or key not in failing:
            result.update(_files_read(standing.reach[key].locations))
    # A granted SSO role also lies in the token of its login, which opens every other role.
    for source in failing.intersection(fetched) - standing.granted.keys():
        result -= _files_without_a_granted_secret(scene, standing, source)
    # A teammate's key may lie in a home that the shared settings have already closed.
    closed = {
        file
        for key, grant in standing.granted.items()
        if not (grant.handed_over or standing.can_fetch(key))
        for file in _files_read(scene.keys[key].locations)
    }
    if closed:
        others = (key for key in scene.keys.values() if key.id not in standing.granted)
        result |= closed - {at.file for key in others for at in key.locations}
    return frozenset(filter(None, result))


def _files_without_a_granted_secret(scene: Scene, standing: Standing, key: str) -> set[str | None]:
    """The files of this key, but for those that also hold the value of a granted one."""
    granted = (scene.keys[each] for each in standing.granted)
    with_secret = {at.file for each in granted if not each.pointer for at in each.locations}
    return {at.file for at in scene.keys[key].locations} - with_secret


def _files_read(locations: Sequence[Location]) -> list[str | None]:
    """The files from which a tool takes a key: none if a variable has it, and stores first."""
    if any(at.zone == "env" and not at.is_echo for at in locations):
        return []
    in_stores = [at for at in locations if at.selection.names or at.selection.logout]
    return [at.file for at in in_stores or locations]


def cut_off(before: Scene, after: Scene) -> dict[str, set[str]]:
    """By agent, the granted keys that narrowing has left it no way to use."""
    result = {}
    for standing in before.everyone:
        now = after.standings[standing.agent.id]
        lost_its_tools = _can_use_keys(standing) and not _can_use_keys(now)
        lost_all = lost_its_tools or _lost_its_network(standing, now)
        fetched = _fetched_by(before, standing).items()
        unusable = {granted for key, granted in fetched if lost_all or not now.can_fetch(key)}
        # A tool or a server that is gone takes its binding with it.
        if keys := unusable | (_bound_keys(standing) - _bound_keys(now)):
            result[standing.agent.id] = keys
    return result


def lost(before: Scene, after: Scene) -> set[str]:
    """The granted keys that narrowing has cut off from any agent."""
    return {key for keys in cut_off(before, after).values() for key in keys}


def _can_use_keys(standing: Standing) -> bool:
    return not {"http", "sandboxed-shell", "host-shell"}.isdisjoint(standing.agent.powers)


def _lost_its_network(before: Standing, now: Standing) -> bool:
    """Whether the settings let the agent connect to some hosts, and now to none."""
    had_network = bool(before.agent.hosts) and "http" in before.agent.powers
    return had_network and {"http", "host-shell"}.isdisjoint(now.agent.powers)


def _bound_keys(standing: Standing) -> set[str]:
    return {key.id for grant, keys in standing.matches if grant.tool_bound for key in keys}


def switched_off(before: Scene, after: Scene) -> list[str]:
    """The MCP servers that an agent can no longer call."""
    names: set[str] = set()
    for standing in before.everyone:
        names |= _servers(standing) - _servers(after.standings[standing.agent.id])
    return sorted(names)


def _servers(standing: Standing) -> set[str]:
    return {server.name for server in standing.agent.servers}


def broken(scene: Scene, removals: Iterable[Removal]) -> list[list[str]]:
    """For each removal, the granted keys that stop working."""
    needed = with_sources(scene, (key for each in scene.everyone for key in each.granted))
    granted_files = {grant.resolved_file for each in scene.everyone for grant in each.agent.grants}
    granted_files.discard(None)
    # One login can stand behind many keys, so a command that logs out ends them all.
    by_logout: dict[str, list[str]] = {}
    for key, granted in needed.items():
        for logout in _logouts(scene.keys[key].locations):
            by_logout.setdefault(logout, []).append(granted)

    def ends_key(key: str, removed: set[Location]) -> bool:
        """False if only spare copies in the tree, or echoes, are removed."""
        in_use = {at for at in scene.keys[key].locations if not at.is_echo}
        if removed.issuperset(in_use):
            return True
        return any(at.zone != "tree" or at.file in granted_files for at in removed & in_use)

    result = []
    for removal in removals:
        ended = []
        logouts: set[str] = set()
        for key, removed in removal.locations.items():
            if key in needed and ends_key(key, removed):
                ended.append(needed[key])
            logouts.update(_logouts(removed))
        for logout in logouts:
            ended += by_logout.get(logout, ())
        result.append(ended)
    return result


def _logouts(locations: Iterable[Location]) -> list[str]:
    return [at.selection.logout for at in locations if at.selection.logout]
