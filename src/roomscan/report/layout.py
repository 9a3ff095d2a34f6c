"""Gives the diagram's nodes and edges their places, in whole pixels."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from roomscan.report.graph import Graph, Node
from roomscan.report.page import printable
from roomscan.report.routes import KINDS, Kind

NODE_HEIGHT = 42
_WIDTH = 1120
_TOP = 34
_PITCH = 48  # from the top of one box to the top of the next
_SERVICE_GAP = 8
_PADDING = 12
_MARK_WIDTH = 24
# The reader's font is not known, so these are the mean widths of a character in a wide font.
_TITLE_CHARACTER_WIDTH = 7.8
_DETAIL_CHARACTER_WIDTH = 5.5
_PORT_PITCH = 8  # a port is the point on a box's side where edges meet it
_CORNER = 10
# With more agents or keys than this, curves tangle. The edges that touch a way then run along
# shared vertical lines, called lanes.
_MOST_AGENTS_CURVED = 3
_MOST_KEYS_CURVED = 8


class Column(NamedTuple):
    name: str
    x: int
    width: int


_COLUMNS = (
    Column("Agents", 2, 180),
    Column("Powers", 282, 120),
    Column("Keys", 500, 376),
    Column("Services", 930, 188),
)


class Box(NamedTuple):
    node: Node
    column: Column
    y: int
    indent: int
    text_width: int
    title: str  # cut to fit
    detail: str
    through: str  # the ids of the nodes that share a route with this one, for highlighting


class Bundle(NamedTuple):
    """What edges have in common when they share a port and a lane."""

    kind: Kind
    way: str  # empty between a key and a service


class Curve(NamedTuple):
    path: str
    kind: Kind
    through: str


class Diagram(NamedTuple):
    width: int
    height: int
    columns: tuple[Column, ...]
    boxes: list[Box]
    curves: list[Curve]
    folded: bool


def lay_out(graph: Graph) -> Diagram:
    tops, lowest = _tops(graph)
    boxes = {
        node.id: _box(node, column, _TOP + tops[node.id], graph)
        for column, nodes in zip(_COLUMNS, graph.columns, strict=True)
        for node in sorted(nodes, key=lambda node: tops[node.id])
    }
    curves = _curves(graph, boxes)
    height = _TOP + lowest + NODE_HEIGHT + 6
    return Diagram(_WIDTH, height, _COLUMNS, list(boxes.values()), curves, graph.folded)


def _tops(graph: Graph) -> tuple[dict[str, int], int]:
    """The top of each node's box, by node id, and the lowest top that the diagram has space for."""
    agents, ways, keys, services = graph.columns
    neighbours: dict[str, list[str]] = defaultdict(list)
    for start, end, _ in sorted(graph.edges):
        neighbours[start].append(end)
        neighbours[end].append(start)

    # The keys are placed first. They are centred if another column is taller.
    tops = _stacked(keys, {node.id for node in services}, neighbours)
    lowest_key = max(tops.values(), default=0)
    longest_column = max(len(column) for column in graph.columns)
    lowest = max(lowest_key, (longest_column - 1) * _PITCH)
    slack = (lowest - lowest_key) // 2
    tops = {node_id: top + slack for node_id, top in tops.items()}

    # Each way and each service goes level with the middle of its keys.
    def beside_keys(node: Node) -> int:
        near = [tops[other] for other in neighbours[node.id] if other in tops]
        return sum(near) // len(near)

    beside = {node.id: beside_keys(node) for node in (*ways, *services) if neighbours[node.id]}
    way_pitch = min(3 * _PITCH, lowest // max(len(ways) - 1, 1))
    tops |= _spread({node.id: beside.get(node.id, 0) for node in ways}, way_pitch, lowest)
    tops |= _spread({node.id: beside[node.id] for node in services}, _PITCH, lowest)

    # The agents are spaced evenly about the middle.
    pitch = min(2 * _PITCH, lowest // max(len(agents) - 1, 1))
    first = (lowest - pitch * (len(agents) - 1)) // 2
    tops |= {node.id: first + number * pitch for number, node in enumerate(agents)}

    if _has_lanes(graph) and way_pitch >= 2 * _PITCH:
        taken = [tops[node.id] for node in (*agents, *keys)]
        tops |= {node.id: _clear_of(taken, tops[node.id], lowest) for node in ways}
    return tops, lowest


def _stacked(
    keys: Sequence[Node], services: set[str], neighbours: dict[str, list[str]]
) -> dict[str, int]:
    """The tops of the key nodes, one under another, with a gap where the service changes."""
    tops: dict[str, int] = {}
    top, opened_above = 0, services
    for node in keys:
        opened = services.intersection(neighbours[node.id])
        if opened.isdisjoint(opened_above):
            top += _SERVICE_GAP
        tops[node.id] = top
        top += _PITCH
        opened_above = opened
    return tops


def _spread(wanted: dict[str, int], pitch: int, lowest: int) -> dict[str, int]:
    """Tops as near to the wanted ones as they can be, `pitch` apart and from 0 to `lowest`."""
    tops, floor = {}, 0
    for number, node_id in enumerate(sorted(wanted, key=wanted.__getitem__), 1):
        ceiling = lowest - (len(wanted) - number) * pitch
        tops[node_id] = min(max(wanted[node_id], floor), ceiling)
        floor = tops[node_id] + pitch
    return tops


def _clear_of(taken: Sequence[int], top: int, lowest: int) -> int:
    """A top near `top` that is level with none of `taken`, where two lines would read as one."""
    far_enough = _PITCH // 2

    def clearance(y: int) -> int:
        return min(far_enough, *(abs(y - other) for other in taken))

    nearby = range(max(top - far_enough, 0), min(top + far_enough, lowest) + 1)
    return max(nearby, key=lambda y: (clearance(y), -abs(y - top)))


def _has_lanes(graph: Graph) -> bool:
    agents, _, keys, _ = graph.columns
    return len(agents) > _MOST_AGENTS_CURVED or len(keys) > _MOST_KEYS_CURVED


def _box(node: Node, column: Column, y: int, graph: Graph) -> Box:
    indent = _PADDING + (_MARK_WIDTH if node.kind else 0)
    text_width = column.width - indent - _PADDING // 2
    title = _fitted(node.title, int(text_width / _TITLE_CHARACTER_WIDTH))
    detail = _fitted(node.detail, int(text_width / _DETAIL_CHARACTER_WIDTH))
    through = " ".join(sorted(graph.through[node.id]))
    return Box(node, column, y, indent, text_width, title, detail, through)


def _fitted(text: str, space: int) -> str:
    """The text, cut with an ellipsis if it is wider than `space` mean characters."""
    text = printable(text)
    used = 0.0
    for position, character in enumerate(text):
        if unicodedata.east_asian_width(character) in "WF":
            used += 2
        elif character.isupper():
            used += 1.2
        else:
            used += 1
        if used > space:
            return text[: position - 1].rstrip(" ,·") + "…"
    return text


def _curves(graph: Graph, boxes: dict[str, Box]) -> list[Curve]:
    """A curve for each edge. The edges of one bundle share a port at each box."""
    _, way_nodes, _, _ = graph.columns
    ways = {node.id for node in way_nodes}
    # The gravest edges are drawn last, on top.
    edges = sorted(graph.edges, key=lambda edge: (-KINDS.index(graph.edges[edge]), edge))
    bundles = {
        edge: Bundle(graph.edges[edge], min(ways & {edge.start, edge.end}, default=""))
        for edge in edges
    }
    leaving: dict[str, dict[Bundle, int]] = defaultdict(dict)
    arriving: dict[str, dict[Bundle, int]] = defaultdict(dict)
    lanes: dict[Column, set[Bundle]] = defaultdict(set)
    for edge, bundle in bundles.items():
        leaving[edge.start][bundle] = boxes[edge.end].y
        arriving[edge.end][bundle] = boxes[edge.start].y
        lanes[boxes[edge.start].column].add(bundle)
    curves = []
    for edge, bundle in bundles.items():
        start, end = boxes[edge.start], boxes[edge.end]
        x1, y1 = start.column.x + start.column.width, _port(start, bundle, leaving[edge.start])
        x2, y2 = end.column.x, _port(end, bundle, arriving[edge.end])
        if bundle.way and _has_lanes(graph):
            order = sorted(lanes[start.column], key=lambda each: (boxes[each.way].y, each.kind))
            lane = x1 + (x2 - x1) * (order.index(bundle) + 1) // (len(order) + 1)
            if edge.start == bundle.way:
                path = _along_lane(lane, x1, y1, x2, y2)
            else:
                path = _along_lane(lane, x2, y2, x1, y1)
        else:
            path = f"M{x1} {y1}C{(x1 + x2) // 2} {y1} {(x1 + x2) // 2} {y2} {x2} {y2}"
        curves.append(Curve(path, bundle.kind, " ".join(sorted(graph.through[edge]))))
    return curves


def _port(box: Box, bundle: Bundle, far_ends: dict[Bundle, int]) -> int:
    """The y at which a bundle meets a box.

    Ports are in the order of their bundles' far ends, so that bundles do not cross at the box.
    """
    order = sorted(far_ends, key=lambda each: (far_ends[each], each.kind != "granted", each))
    pitch = min(_PORT_PITCH, (NODE_HEIGHT - _PADDING) // len(order))
    return box.y + (NODE_HEIGHT + (2 * order.index(bundle) + 1 - len(order)) * pitch) // 2


def _along_lane(lane: int, x1: int, y1: int, x2: int, y2: int) -> str:
    """An SVG path that goes across to x = `lane`, along it, and across again, with round corners.

    (x1, y1) must be the end that the bundle shares, so that the dashes of its edges coincide.
    """
    corner = min(_CORNER, abs(y2 - y1) // 2, abs(lane - x1), abs(x2 - lane))
    across = corner if x2 > x1 else -corner
    down = corner if y2 > y1 else -corner
    return (
        f"M{x1} {y1}H{lane - across}Q{lane} {y1} {lane} {y1 + down}"
        f"V{y2 - down}Q{lane} {y2} {lane + across} {y2}H{x2}"
    )
