"""Splits shell commands that people wrote, or that lie inside other text. Nothing is expanded."""

import re

_WORD = re.compile(r"""(?:[^\s"'`\\]++|\\?"[^"\n]*+"|'[^'\n]*+'|\\ |\\(?![\s"']))++""")
_QUOTED = re.compile(r"""\\?"([^"]*?)\\?"|'([^']*)'|\\( )""")


def words(command: str) -> list[str]:
    """The words of a command, without their quotes.

    Unlike shlex, this keeps the backslashes of a Windows path and forgives a stray quote. Quotes
    may be escaped, as they are in a command that is itself in a string.
    """
    return [_QUOTED.sub(r"\1\2\3", word) for word in _WORD.findall(command)]
