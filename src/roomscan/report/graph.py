"""Folds a room of any size into the few dozen nodes that a diagram can show."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roomscan.model import POWERS, Agent, Key
from roomscan.model.access import BY_IMPORT, BY_PROMPT
from roomscan.report.labels import short_label
from roomscan.report.page import count
from roomscan.report.routes import (
    BY_GRANT,
    BY_TREE,
    CHECK_KINDS,
    KIND_NAMES,
    KINDS,
    Kind,
    RoutedKey,
    gravest,
)

_MOST_AGENTS = 16
_MOST_SERVICES = 11
_ROWS_TO_FILL = 23
_WAY_ORDER = (BY_GRANT, *reversed(POWERS), "pack", BY_TREE)
_WAY_WORDS = {
    BY_GRANT: ("a grant", "meant to have"),
    BY_TREE: ("the tree", "needs no power"),
    BY_PROMPT: ("its prompt", "needs no power"),
    BY_IMPORT: ("an import", "needs no power"),
}


class Node(NamedTuple):
    id: str
    title: str
    detail: str
    anchor: str  # the part of the page that says more
    kind: Kind | None = None
    keys: tuple[str, ...] = ()  # for a node that links to the inventory, the ids of its keys


class Edge(NamedTuple):
    start: str
    end: str
    granted: bool  # a granted route keeps its own line beside a graver one


class Graph(NamedTuple):
    columns: tuple[list[Node], ...]  # agents, ways, keys, services
    edges: dict[Edge, Kind]
    # For each node and edge, the nodes whose routes pass through it.
    through: dict[str | Edge, set[str]]
    folded: bool  # some node stands for several keys


class KeyRow(NamedTuple):
    """A key node with its routes in words, for a screen too narrow for a diagram."""

    node: Node
    ways: list[tuple[list[str], str]]  # each way to the key, after the agents that take it
    services: list[str]


def key_rows(graph: Graph) -> list[KeyRow]:
    agents, ways, keys, services = graph.columns

    def row(key: Node) -> KeyRow:
        taken = []
        for way in ways:
            edges = (Edge(way.id, key.id, granted) for granted in (True, False))
            on_route = {node_id for edge in edges for node_id in graph.through.get(edge, ())}
            if on_route:
                taken.append(([each.title for each in agents if each.id in on_route], way.title))
        opened = [each.title for each in services if each.id in graph.through[key.id]]
        return KeyRow(key, taken, opened)

    return [row(key) for key in keys]


def build(agents: Sequence[Agent], keys: Sequence[RoutedKey]) -> Graph:
    agent_nodes = _agent_nodes(agents)
    service_nodes = _service_nodes(agents, keys)
    rows = _rows(keys, service_nodes)
    way_nodes = _way_nodes(keys)
    key_nodes = [_key_node(f"k{number}", row) for number, row in enumerate(rows)]
    columns = (agent_nodes.values(), way_nodes.values(), key_nodes, service_nodes.values())
    edges: dict[Edge, Kind] = {}
    through: dict[str | Edge, set[str]] = {node.id: {node.id} for each in columns for node in each}
    for node, row in zip(key_nodes, rows, strict=True):
        for kind, path in _paths(node, row, agent_nodes, way_nodes, service_nodes):
            for start, stop in itertools.pairwise(path):
                edge = Edge(start, stop, kind == "granted")
                edges[edge] = gravest(kind, edges.get(edge, kind))
                through.setdefault(edge, set()).update(path)
            for stop in path:
                through[stop].update(path)
    unique = tuple(list(dict.fromkeys(column)) for column in columns)
    return Graph(unique, edges, through, folded=len(rows) < len(keys))


def _paths(
    key_node: Node,
    row: list[RoutedKey],
    agents: dict[str, Node],
    ways: dict[str, Node],
    services: dict[str, Node],
) -> set[tuple[Kind, tuple[str, ...]]]:
    """The routes through one key node, each as its kind and its node ids from left to right."""
    paths: set[tuple[Kind, tuple[str, ...]]] = set()
    for each in row:
        for service in _services_opened(each.key):
            key_to_service = (key_node.id, services[service].id)
            paths.add((each.kind, key_to_service))
            for agent, way, kind in each.routes:
                if agent in agents:
                    paths.add((kind, (agents[agent].id, ways[way].id, *key_to_service)))
    return paths


def _services_opened(key: Key) -> list[str]:
    return list(dict.fromkeys([key.service, *(target.service for target in key.opens)]))


def _number_shown(total: int, most: int) -> int:
    """How many keep a node of their own, so that the folded node never holds just one."""
    return total if total <= most else most - 1


def _agent_nodes(agents: Sequence[Agent]) -> dict[str, Node]:
    """A node for each agent id. The agents that do not fit share one."""
    shown = _number_shown(len(agents), _MOST_AGENTS)
    rest = Node("a", count(len(agents) - shown, "more agent"), "", "agents")
    nodes = {}
    for number, agent in enumerate(agents):
        powers = ", ".join(reversed(agent.powers)) or "no powers"
        own = Node(f"a{number}", agent.id, powers, f"agent-{number}")
        nodes[agent.id] = own if number < shown else rest
    return nodes


def _way_nodes(keys: Sequence[RoutedKey]) -> dict[str, Node]:
    """A node for each way by which some key is reached: a grant, a power or the tree."""
    totals = Counter(way for each in keys for way in {route.way for route in each.routes})
    nodes: dict[str, Node] = {}
    for way in dict.fromkeys([*_WAY_ORDER, *sorted(totals)]):
        if totals[way]:
            title, detail = _WAY_WORDS.get(way, (way, ""))
            amount = count(totals[way], "key")
            nodes[way] = Node(f"w{len(nodes)}", title, detail or f"leads to {amount}", "agents")
    return nodes


def _service_nodes(agents: Sequence[Agent], keys: Sequence[RoutedKey]) -> dict[str, Node]:
    """A node for each service. The services that do not fit share one.

    Services with a grant or a deny come first, since a bypass there undoes somebody's decision.
    """
    members: dict[str, list[RoutedKey]] = defaultdict(list)
    for each in keys:
        for service in _services_opened(each.key):
            members[service].append(each)
    denied = {deny.target.service for agent in agents for deny in agent.denies}
    granted = {grant.service for agent in agents for grant in agent.grants if not grant.optional}
    granted |= {each.key.service for each in keys if each.holders}

    def urgency(service: str) -> tuple[bool, int, int, str]:
        worst = min(KINDS.index(each.kind) for each in members[service])
        return (
            service not in denied and service not in granted,
            worst,
            -len(members[service]),
            service,
        )

    def ids(services: list[str]) -> tuple[str, ...]:
        return tuple(each.key.id for service in services for each in members[service])

    ranked = sorted(members, key=urgency)
    shown = _number_shown(len(ranked), _MOST_SERVICES)
    rest = Node(
        "s",
        count(len(ranked) - shown, "more service"),
        "see the inventory",
        "inventory",
        keys=ids(ranked[shown:]),
    )
    nodes = dict.fromkeys(ranked, rest)
    for number, service in enumerate(ranked[:shown]):
        limits = []
        if service in granted:
            limits.append("a grant")
        if service in denied:
            limits.append("a deny")
        detail = count(len(members[service]), "key")
        if limits:
            detail += f" · {' and '.join(limits)}"
        nodes[service] = Node(f"s{number}", service, detail, "inventory", keys=ids([service]))
    return nodes


def _rows(keys: Sequence[RoutedKey], services: dict[str, Node]) -> list[list[RoutedKey]]:
    """The keys of each key node, from top to bottom.

    Each key has a row of its own while there is space. After that, a service's keys of one kind
    share a row.
    """
    order = {node.id: number for number, node in enumerate(dict.fromkeys(services.values()))}
    groups: dict[tuple[int, bool, int], list[RoutedKey]] = defaultdict(list)
    for each in keys:
        place = order[services[each.key.service].id]
        groups[place, not each.holders, KINDS.index(each.kind)].append(each)
    spare = _ROWS_TO_FILL - len(groups)
    rows = []
    for _, group in sorted(groups.items()):
        if len(group) - 1 <= spare:
            spare -= len(group) - 1
            rows += [[each] for each in group]
        else:
            rows.append(group)
    return rows


def _key_node(node_id: str, row: list[RoutedKey]) -> Node:
    first = row[0]
    words = []
    if holders := [agent for each in row for agent in each.holders]:
        words.append(f"granted to {_name_or_count(holders, 'agent')}")
    if first.kind != "granted":
        words.append(_status(row))
    if len(row) == 1:
        title = short_label(first.key).replace(" named '", " '")
        words.append(str(first.key.locations[0]))
        anchor = first.findings[0].id if first.findings else first.key.id
        return Node(node_id, title, " · ".join(words), anchor, first.kind)
    services = {each.key.service for each in row}
    if len(services) == 1:
        title = f"{len(row):,} {first.key.service} keys"
    else:
        title = f"{len(row):,} keys for {len(services):,} services"
    words.append(_name_or_count((at.path for each in row for at in each.key.locations), "place"))
    key_ids = tuple(each.key.id for each in row)
    return Node(node_id, title, " · ".join(words), "inventory", first.kind, key_ids)


def _status(row: list[RoutedKey]) -> str:
    """The checks that gave a row its kind, or else the name of that kind."""
    kind = row[0].kind
    checks = set()
    only_for_others = True  # the keys are granted, and no finding is about their holders
    for each in row:
        for finding in each.findings:
            if CHECK_KINDS.get(finding.check) != kind:
                continue
            checks.add(finding.check)
            if not each.holders or not set(finding.agents).isdisjoint(each.holders):
                only_for_others = False
    if not checks:
        return "expired" if all(each.key.expired for each in row) else KIND_NAMES[kind]
    names = ", ".join(sorted(checks))
    return f"{names} for others" if only_for_others else names


def _name_or_count(names: Iterable[str], noun: str) -> str:
    unique = list(dict.fromkeys(names))
    return unique[0] if len(unique) == 1 else count(len(unique), noun)
