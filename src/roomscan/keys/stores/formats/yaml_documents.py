"""Loads YAML within limits, with every scalar but null and the booleans as text, and dumps it."""

import functools
import re
import sys
from typing import Any

import yaml

from roomscan.model import UnreadableError

_ALIASED_NODE_LIMIT = 100_000
# Go's readers take more for numbers and booleans than PyYAML does, such as `4512e87` and `y`.
_MAY_NOT_READ_AS_TEXT = re.compile(r"[-+.]*\d.*|[yYnN]")


class _SpelledText(str):
    """A scalar that remembers its tag and quotes, so that `8080` and `"8080"` stay apart."""

    __slots__ = ("node",)
    node: yaml.ScalarNode


def documents(text: str, depth_limit: int, keep_spelling: bool = False) -> list[Any]:
    """With `keep_spelling`, `dump` writes each scalar as the text had it."""
    try:
        _check_size(text, depth_limit)
        return [each for each in yaml.load_all(text, _loader(keep_spelling)) if each is not None]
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
            anchors[event.anchor] = (0, depth_limit)  # an alias inside its own anchor never ends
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
def _loader(keep_spelling: bool) -> type[yaml.CSafeLoader]:
    class Loader(yaml.CSafeLoader):
        def construct_untagged(self, node: yaml.Node) -> object:
            if isinstance(node, yaml.MappingNode):
                return self.construct_mapping(node, deep=True)
            if isinstance(node, yaml.SequenceNode):
                return self.construct_sequence(node, deep=True)
            if keep_spelling and isinstance(node, yaml.ScalarNode):
                text = _SpelledText(node.value)
                text.node = node
                return text
            return node.value

        def construct_boolean(self, node: yaml.Node) -> object:
            """YAML 1.1's other booleans, such as `no` and `on`, stay text."""
            word = str(node.value).lower()
            return word == "true" if word in ("true", "false") else self.construct_untagged(node)

    Loader.yaml_constructors = {
        None: Loader.construct_untagged,
        "tag:yaml.org,2002:null": lambda _loader, _node: None,
        "tag:yaml.org,2002:bool": Loader.construct_boolean,
    }
    return Loader


def dump(data: object) -> str:
    """No line is folded, since Bundler's own reader takes one setting from each line."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, _data: object) -> bool:
            return True

        def represent_text(self, text: str) -> yaml.ScalarNode:
            style = '"' if _MAY_NOT_READ_AS_TEXT.fullmatch(text) else None
            return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    Dumper.add_representer(str, Dumper.represent_text)
    Dumper.add_representer(
        _SpelledText,
        lambda dumper, text: dumper.represent_scalar(text.node.tag, str(text), text.node.style),
    )
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, width=sys.maxsize, allow_unicode=True)
