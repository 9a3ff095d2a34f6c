"""Keeps the comments of a setting that an edit removes or replaces."""

import re
from collections import Counter

# Each matches a text in quotes too, since a comment's mark means nothing there.
IN_TOML = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(?P<comment>#[^\r\n]*)''',
    re.DOTALL,
)
IN_JSON = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<comment>//[^\r\n]*|/\*.*?\*/)""", re.DOTALL
)


def restored(before: str, after: str, syntax: re.Pattern[str]) -> str:
    """The edited text, with each comment that it lost on a line above the first change."""
    lost = _comments(before, syntax) - _comments(after, syntax)
    pairs = enumerate(zip(before, after, strict=False))
    change = next((index for index, (old, new) in pairs if old != new), len(after))
    # That line may begin inside a text or a comment of several lines.
    start = after.rfind("\n", 0, change) + 1
    for match in reversed(list(syntax.finditer(after))):
        if match.start() < start < match.end():
            start = after.rfind("\n", 0, match.start()) + 1
    lines = "".join(f"{comment}\n" for comment in lost.elements())
    return after[:start] + lines + after[start:]


def _comments(text: str, syntax: re.Pattern[str]) -> Counter[str]:
    found = (match["comment"] for match in syntax.finditer(text))
    return Counter(comment.rstrip() for comment in found if comment)
