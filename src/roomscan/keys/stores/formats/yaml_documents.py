"""Loads YAML within limits, with every scalar but null and the booleans left as text."""

import functools
from typing import Any

import yaml

from roomscan.model import UnreadableError

_ALIASED_NODE_LIMIT = 100_000


def documents(text: str, depth_limit: int) -> list[Any]:
    try:
        _check_size(text, depth_limit)
        return [each for each in yaml.load_all(text, _loader()) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
    raise UnreadableError("bad-syntax", "YAML", line=line)


def _check_size(text: str, depth_limit: int) -> None:
    """Measure the data as if its aliases were written out. Unlike composing, parsing is flat."""
    anchors: dict[str | None, tuple[int, int]] = {}  # nodes and height
    open_nodes: list[tuple[str | None, int]] = []  # anchor, and the nodes before it
    heights = [0]
    nodes = aliased = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100
            nodes += size
            anchors[event.anchor] = (size, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
            heights.append(0)
            nodes += 1
            anchors[event.anchor] = (0, depth_limit)  # used before it ends, it has no bottom
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            height = heights.pop() + 1
            anchors[anchor] = (nodes - before, height)
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor, (0, 0))
            nodes += size
            aliased += size
            heights[-1] = max(heights[-1], height)
        too_deep = len(open_nodes) + heights[-1] > depth_limit
        if too_deep or aliased > _ALIASED_NODE_LIMIT:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise UnreadableError("too-deep-at" if too_deep else "too-many-aliases", line=line)


@functools.cache
def _loader() -> type[yaml.CSafeLoader]:
    class Loader(yaml.CSafeLoader):
        def construct_untagged(self, node: yaml.Node) -> object:
            if isinstance(node, yaml.MappingNode):
                return self.construct_mapping(node, deep=True)
            if isinstance(node, yaml.SequenceNode):
                return self.construct_sequence(node, deep=True)
            return node.value

    Loader.yaml_constructors = {
        None: Loader.construct_untagged,
        "tag:yaml.org,2002:null": lambda _loader, _node: None,
        "tag:yaml.org,2002:bool": lambda _loader, node: {"true": True, "false": False}.get(
            str(node.value).lower(), node.value
        ),
    }
    return Loader
