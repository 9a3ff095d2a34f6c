"""Which keys a snapshot of the user's shell may hold.

Claude Code and Codex run the start-up files outside their sandbox, and save what those define for
each command. A key can so reach a command that cannot read the file where it lies.
"""

import functools
import re
from collections.abc import Iterable, Iterator

from roomscan.keys.detect.named.file_kinds import Syntax, file_kind_of
from roomscan.keys.stores import catalog
from roomscan.model import Key, Location, UnreadableError
from roomscan.model.access import ShellPart
from roomscan.room.source import Source
from roomscan.room.startup import StartUp
from roomscan.system.files import read_whole, text_of
from roomscan.system.machine import Machine

_ALIAS = r"""(?<![^\s;&|({])alias[ \t](?:'[^']*+'|"(?:\\[\s\S]|[^"\\])*+"|\\[\s\S]|[^\n])*+"""
_FUNCTION_START = r"(?:function[ \t]++[\w:.-]++(?:[ \t]*+\(\))?|[\w:.-]++[ \t]*+\([ \t]*+\))"
# A function ends on its own line, or at a bracket that is indented as its first line is.
_FUNCTION = (
    rf"^(?P<indent>[ \t]*+){_FUNCTION_START}\s*+[{{(]"
    r"(?:.*[;\s][})][ \t]*+$|[\s\S]*?(?:^(?P=indent)[})]|\Z))"
)
_DEFINITION = rf"(?m)^[ \t]*+#.*|(?P<definition>{_FUNCTION}|{_ALIAS})"
_MAY_DEFINE = r"\b(?:alias|function)\b|\([ \t]*+\)"
_ASSIGNMENT = r"[ \t]*+(?P<export>export[ \t]++|(?:declare|typeset) -\w*x\w* )?(?P<name>\w++)="


class ShellSnapshot:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    @functools.cached_property
    def _start_up(self) -> StartUp:
        return catalog.followed_start_up(self._machine)

    @property
    def may_hold_any_file(self) -> bool:
        """Whether a start-up file loads something whose path only a running shell would know."""
        return self._start_up.may_load_more

    def marked(self, keys: list[Key], sources: Iterable[Source]) -> list[Key]:
        """The keys, with each place that a snapshot may hold marked. `sources` had the finds."""
        parts: dict[str | None, dict[int, ShellPart]] = {}
        for source in sources:
            is_file_at_home = source.zone == "home" and not (source.member or source.commit)
            if source.file and is_file_at_home and source.file not in parts:
                parts[source.file] = self._parts_by_line(source, source.file)

        def with_part(at: Location) -> Location:
            part = parts.get(at.file, {}).get(at.line or 0)
            return at._replace(in_shell=part) if part else at

        return [key._replace(locations=tuple(map(with_part, key.locations))) for key in keys]

    def _parts_by_line(self, source: Source, file: str) -> dict[int, ShellPart]:
        is_sourced = file in self._start_up.files
        if not (is_sourced or self._may_be_sourced(source)):
            return {}
        text = _text(file)
        may_define = is_sourced and re.search(_MAY_DEFINE, text)
        parts: dict[int, ShellPart] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if assignment := re.match(_ASSIGNMENT, line):
                if is_sourced and assignment["name"] in self._expanded_in_aliases:
                    parts[number] = "definition"
                elif is_sourced or assignment["export"]:
                    parts[number] = "variable"
            elif is_sourced and not line.lstrip().startswith("#"):
                # The shell is not run, so any other command is taken for a part of a definition.
                parts[number] = "definition" if may_define else "variable"
        return parts | dict.fromkeys(_lines_of_definitions(text), "definition")

    def _may_be_sourced(self, source: Source) -> bool:
        """Stores, histories and programs in other languages are no shell scripts."""
        is_script = source.swept and file_kind_of(source).syntax is not Syntax.QUOTED
        return is_script and self.may_hold_any_file

    @functools.cached_property
    def _expanded_in_aliases(self) -> set[str]:
        """The variables whose values become a part of an alias, as in `alias a="b $TOKEN"`."""
        texts = map(_text, self._start_up.files)
        aliases = (alias for text in texts for alias in re.findall(_ALIAS, text))
        unquoted = (re.sub(r"""("[^"]*+")|'[^']*+'""", r"\1", alias) for alias in aliases)
        return {name for alias in unquoted for name in re.findall(r"(?<!\\)\$\{?(\w+)", alias)}


def _lines_of_definitions(text: str) -> Iterator[int]:
    """The numbers of the lines on which aliases and functions stand."""
    first, counted_to = 1, 0
    for found in re.finditer(_DEFINITION, text):
        if found["definition"]:
            first += text.count("\n", counted_to, found.start())
            counted_to = found.start()
            yield from range(first, first + found[0].count("\n") + 1)


def _text(file: str) -> str:
    try:
        return text_of(read_whole(file) or b"")
    except UnreadableError:
        return ""  # the search for keys names it as a blind spot
