"""The syntax of git's config files, which is not INI, and the settings that git would gather."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from roomscan import rulebook
from roomscan.keys.stores.document import Surroundings
from roomscan.model import UnreadableError
from roomscan.room import home
from roomscan.system.letter_case import real_path

_BLANK = re.compile(r"(?:\s++|[#;].*+)*+")
_HEADER = re.compile(r'\[([\w.-]*+)(?:[ \t]++"((?:[^"\\\n]|\\.)*+)")?\]')
_VARIABLE = re.compile(
    r"([A-Za-z][\w-]*+)[ \t]*+"
    r'(?:=((?:[^"\\\n#;]++|\\[\s\S]?|"(?:[^"\\\n]++|\\[\s\S])*+")*+))?(?=[\n#;]|\Z)'
)
_REST_OF_LINE = re.compile(r"(?:[^\\\n]++|\\[\s\S]?)*+")
_QUOTE_OR_ESCAPE = re.compile(r'"|\\([\s\S]?)')
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}
_ESCAPING = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\b": "\\b"})
_KEY_VARIABLE = re.compile(r"GIT_CONFIG_KEY_(\d+)")


class Setting(NamedTuple):
    section: str
    subsection: str
    name: str
    value: str
    line: int | None = None
    header_line: int | None = None
    variable: str | None = None  # for one that the environment gives
    written_value: str | None = None  # with its quotes and escapes; None if there is no `=`

    @property
    def key(self) -> str:
        return f"{self.section}.{self.name}"


def settings_in(text: str) -> Iterator[Setting]:
    """A file's settings. A bad line raises only at the end, since a key may follow it."""
    section = subsection = ""
    position = counted = 0
    line = header_line = 1
    bad_line = None
    while (blank := _BLANK.match(text, position)) and (position := blank.end()) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if header := _HEADER.match(text, position):
            section, _, subsection = header[1].lower().partition(".")
            subsection = re.sub(r"\\(.)", r"\1", header[2]) if header[2] else subsection
            position, header_line = header.end(), line
        elif variable := _VARIABLE.match(text, position):
            value = _QUOTE_OR_ESCAPE.sub(_unescape, (variable[2] or "").strip(" \t\r"))
            setting = Setting(section, subsection, variable[1].lower(), value, line, header_line)
            yield setting._replace(written_value=variable[2])
            position = variable.end()
        else:
            bad_line = bad_line or line
            rest = _REST_OF_LINE.match(text, position)
            assert rest
            position = rest.end()
    if bad_line:
        raise UnreadableError("not-git-config", line=bad_line)


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[1], match[1] or "")


def written(settings: Iterable[Setting]) -> str:
    """The text of a config file with these settings."""
    lines = []
    header = None
    for setting in settings:
        if header != (setting.section, setting.subsection):
            header = (setting.section, setting.subsection)
            subsection = f" {_quoted(setting.subsection)}" if setting.subsection else ""
            lines.append(f"[{setting.section}{subsection}]\n")
        # A name with no `=` means true, and one with nothing after it means false.
        if setting.written_value is None and not setting.value:
            lines.append(f"\t{setting.name}\n")
        else:
            lines.append(f"\t{setting.name} = {_quoted(setting.value)}\n")
    return "".join(lines)


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPING)}"'


def in_variables(env: Mapping[str, str]) -> Iterator[Setting]:
    """GIT_CONFIG_COUNT is ignored: a pair beyond it is as easily read."""
    for name, key in env.items():
        if numbered := _KEY_VARIABLE.fullmatch(name):
            variable = f"GIT_CONFIG_VALUE_{numbered[1]}"
            yield _from_key(key, env.get(variable, ""), name if "@" in key else variable)
    with contextlib.suppress(ValueError):
        for pair in shlex.split(env.get("GIT_CONFIG_PARAMETERS", "")):
            key, _, value = pair.partition("=")
            yield _from_key(key, value, "GIT_CONFIG_PARAMETERS")


def _from_key(key: str, value: str, variable: str) -> Setting:
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    return Setting(section.lower(), subsection, name.lower(), value, variable=variable)


def is_include(setting: Setting) -> bool:
    """True whatever an `includeIf` asks, since an agent can read the file in any case."""
    return setting.key in ("include.path", "includeif.path") and bool(setting.value)


def with_includes(room: Surroundings, settings: list[Setting], folder: str) -> list[Setting]:
    """These settings, and those of the files that they include, however deep."""
    located = [(setting, folder) for setting in settings]
    read: set[str] = set()
    for setting, base in located:
        path = room.machine.resolve(setting.value, base) if is_include(setting) else None
        if path and (real := real_path(path)) not in read:
            read.add(real)
            # A broken file is reported when it is scanned itself.
            with contextlib.suppress(UnreadableError):
                for included in settings_in(room.read(path) or ""):
                    located.append((included, os.path.dirname(path)))
    return [setting for setting, _ in located]


def shared_settings(room: Surroundings) -> list[Setting]:
    """The settings that apply to every repository."""
    stores = rulebook.tables("stores")
    files = [
        Setting("include", "", "path", os.path.join(base, rest))
        for store in ("git-system-config", "git-config")
        for template in (*stores[store]["paths"], *stores[store]["moved"])
        for base, rest in home.expand(room.machine, template)
    ]
    return with_includes(room, [*files, *in_variables(room.env)], room.machine.tree)
