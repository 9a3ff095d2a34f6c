"""Each message that the troubleshooting page quotes is one that the product has."""

import ast
import re
from pathlib import Path

import pytest
import yaml

TOP = Path(__file__).parents[2]
FILLED_IN = "…"


def quotes():
    """The lines of `text` blocks, and the first cells of the tables of messages."""
    page = (TOP / "docs/troubleshooting.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```text\n(.*?)^```", page)
    return "".join(blocks).splitlines() + re.findall(r"(?m)^\| `(.+?)` \|", page)


def strings_of(source):
    """Each string of a module, with `…` for the fields of an f-string. Docstrings are left out."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        match node:
            case ast.JoinedStr(parts):
                yield "".join(
                    part.value if isinstance(part, ast.Constant) else FILLED_IN for part in parts
                )
            case ast.Constant(str(text)) if node not in docstrings:
                yield text


@pytest.fixture(scope="module")
def messages():
    found = []
    for module in TOP.glob("src/**/*.py"):
        found += strings_of(module.read_text(encoding="utf-8"))
    for table in TOP.glob("rules/causes/*.yaml"):
        causes = yaml.safe_load(table.read_text(encoding="utf-8")).values()
        found += (re.sub(r"\{.*?\}", FILLED_IN, cause) for cause in causes)
    return "\n".join(re.sub(f"{FILLED_IN}+", FILLED_IN, message) for message in found)


def test_each_quoted_message_exists(messages):
    assert len(quotes()) > 30
    assert [quote for quote in quotes() if quote not in messages] == []
