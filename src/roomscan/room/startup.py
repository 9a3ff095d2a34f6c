"""The files that shell start-up files source, and the variables that they set.

The shell is not run, so every branch is followed.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from roomscan import shell
from roomscan.model import BlindSpot, UnreadableError, because
from roomscan.room import home, powershell
from roomscan.room.source import Source
from roomscan.system.files import is_kernel_path, read_whole, text_of
from roomscan.system.machine import Machine

SHELL_START_UP = "shell-start-up"  # the store that a sourced file belongs to
FILE_LIMIT = 2000
_MOST_PATHS = 64  # that one word or variable stands for
_MOST_STEPS = 1000
_LONGEST_PATH = 1024

_WORD = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\\.|\$?\([^()\n]*+\)|[^\s;&|<>()"'\\]++){1,64}+"""
_STATEMENT = (
    r"(?m)(?<![^\s;&|({)])(?:#.*"
    rf"|\\?(?:source|\.)[ \t]++(?:(?:--|<)[ \t]*+)?(?P<file>{_WORD})"
    rf"|(?P<name>\w++)\+?=(?:\((?P<items>[^()]*+)\)|(?P<value>{_WORD}))"
    r"|(?:(?P<loop>for(?:each)?)|set(?:env)?(?:[ \t]++-[\w-]++)*+)[ \t]++(?P<listed>\w++)[ \t]++"
    rf"(?:in[ \t]++|\()?(?P<words>(?:{_WORD}[ \t]*+)++)"
    r"|(?:function[ \t]++|(?=[\w-]++ ?\(\)))(?P<function>[\w-]++)"
    rf"""|(?P<call>[\w-]++)[ \t]++(?=["'~$/])(?=(?P<argument>{_WORD})))"""
)
_ARGUMENT = r"\$\{?(?:[1@*]|argv)"
_OWN_FILE = r'"?\$(?:0|BASH_SOURCE|\{(?:0|BASH_SOURCE(?:\[0\])?)\})"?'
_OWN_FOLDER = (
    rf"\$\(dirname (?:-- )?{_OWN_FILE}\)|(?i:\$PSScriptRoot)"
    r"|\$\{(?:0|BASH_SOURCE(?:\[0\])?|\$\{\(%\):-%[xN]\})(?:%/\*|(?::[aAP])?:h)\}"
    r"|\$?\((?:status dirname|(?:path )?dirname \(status (?:-f|(?:--current-)?filename)\))\)"
)
_EXPORTED_FILE = (
    r'\bexport (?:\w++=)?"?\$\((?:cat |< ?|e?grep (?:-\w++ )*+' + rf"{_WORD} )({_WORD})"
)
_SET_BY_ALIAS = r"""\balias [\w.-]++[= ]["'](?:export |env )?((?:\w++=[^\s;&|"']++ ?)++)"""
# Idioms, each with a plainer way to say the same.
_IDIOMS = (
    (r"\\\n", " "),
    (_OWN_FOLDER, "${_here}"),
    (rf"\$\(cd (?:-P |-- )*+({_WORD})[^()\n]{{0,40}}pwd(?: -P)?\)", r"\1"),
    (r"\$\(ls ([^()\n]*+)\)", r"\1 *"),  # paths, or the names in a folder
    (r"<\(cat ([^()\n]*+)\)", r"\1"),
    (r'eval "?\$\((?:cat |< ?)([^()\n]*+)\)"?', r"source \1"),
    (rf"\bcat ({_WORD}) *+\| *+source\b", r"source \1"),
    (_EXPORTED_FILE, r"source \1; \g<0>"),
    (_SET_BY_ALIAS, r"\1; \g<0>"),
    (r': "?\$\{(\w++):?=((?:[^{}\n]|\{\w++\})*+)\}"?', r"\1=\2"),
)
# What trims or filters a value is passed over. A default is one more value.
_VARIABLE = (
    r"\$(\w+)(?:\[[@*\d]\])?"
    r"|\$\{(?:\(\w*\))?[~^=]?(\w+)(?:\[[@*\d]\])?(?::?[-=]([^{}]*)|[%#:][^{}]*)?\}"
)
_USE = r"\$(\w++)|\$\{(\w++)(?:[^{}]|\{\w++\})*+\}"  # of a variable, with all that modifies it
_CHOICE = r"(?<!\$)\{([^{}]*)\}|\(([^()|]*\|[^()]*)\)"
_GLOB_QUALIFIER = r"\([-.@#^*,\[\]\w]*\)\Z"
# A sourced path that is the same whatever has run before.
_PLAIN_PATH = r""""?(?:~|\$HOME|\$\{HOME\})?"?/[^$`(]*"""
_EVAL = r"(?m)^[^#\n]*\beval\b"
_DEFAULTS = {"XDG_CONFIG_HOME": "~/.config", "ZDOTDIR": "~", "USERPROFILE": "~"}
# Setting one of these has a shell read further files.
_READ_BY_SHELL = {
    "ZDOTDIR": "$ZDOTDIR/.z{shenv,profile,shrc,login}",
    "BASH_ENV": "$BASH_ENV",
    "ENV": "$ENV",
}


class StartUp:
    """Follows `source` commands, with the values that variables may have on the way."""

    def __init__(self, machine: Machine, blind_spots: list[BlindSpot]) -> None:
        self._machine = machine
        self._blind_spots = blind_spots
        self.files: set[str] = set()  # the resolved files that were followed
        # A path with a variable or a command in it may stand for files that were not followed.
        self.may_load_more = False
        self._sourcing: set[str] = set()  # the functions that source their argument
        self._values = {name: [value] for name, value in machine.env.items() if value}
        self._assigned: dict[str, list[str]] = {}  # those values that a start-up file gives
        homes = filter(None, (machine.home, machine.second_home))
        self._values["HOME"] = list(map(glob.escape, homes))
        for name, default in _DEFAULTS.items():
            self._values.setdefault(name, [default])
        self._values["__fish_config_dir"] = [f"{self._values['XDG_CONFIG_HOME'][0]}/fish"]

    def sourced_by(self, first: list[Source]) -> Iterator[Source]:
        """In the order in which a shell reads them, since one file sets the next one's folder."""
        seen: set[str | None] = set()
        known = {source.file for source in first}
        pending: list[Iterator[Source]] = [iter(first)]
        while pending:
            source = next(pending[-1], None)
            if source is None:
                pending.pop()
            elif source.file not in seen:
                if len(seen) == FILE_LIMIT:
                    cause = because("too-many-sourced", FILE_LIMIT)
                    self._blind_spots.append(BlindSpot(source.path, cause))
                    return
                seen.add(source.file)
                pending.append(self._named_in(source))
                if source.file not in known:
                    yield source

    def assigned(self) -> dict[str, list[str]]:
        """The values that the files followed so far may give to each variable."""
        return self._assigned

    def paths_in(self, name: str) -> list[str]:
        """The paths that those files may put in a variable, alone or as items of a list."""
        if name not in self._assigned:
            return []
        values = self._assigned[name]
        items = [item for value in values for item in self._machine.paths_in_list(value) if item]
        words = dict.fromkeys([*values, *items])
        tree = glob.escape(self._machine.tree)
        return [path for word in words for path in self._matching(word, [tree])]

    def _named_in(self, source: Source) -> Iterator[Source]:
        """The files that one start-up file sources."""
        file = source.file or ""
        try:
            data = None if source.special else read_whole(file)
        except UnreadableError:
            return  # it is reported when it is scanned
        if data is not None:
            self.files.add(file)
        text = text_of(data or b"", "surrogateescape")
        self.may_load_more |= bool(re.search(_EVAL, text))
        if file.lower().endswith(powershell.ENDINGS):
            text = powershell.as_shell(text)
        for idiom, plain in _IDIOMS:
            text = re.sub(idiom, plain, text)
        folder = glob.escape(os.path.dirname(file))
        function = ""
        for statement in re.finditer(_STATEMENT, text):
            self._values["_here"] = [folder]
            function = statement["function"] or function
            named = statement["argument" if statement["call"] in self._sourcing else "file"]
            if named and re.search(_ARGUMENT, named):
                self._sourcing.add(function)
            if name := statement["name"] or statement["listed"]:
                self._assign(name, statement)
                named = _READ_BY_SHELL.get(name)
            if named:
                self.may_load_more |= not re.fullmatch(_PLAIN_PATH, named)
                for path in self._expanded(named):
                    yield from self._at(path, folder)

    def _assign(self, name: str, statement: re.Match[str]) -> None:
        """An assignment may lie in a branch that is not taken, so the earlier values stay."""
        words = statement["items"] or statement["value"] or statement["words"] or ""
        earlier = () if statement["loop"] else self._values.get(name, ())
        values = self._expanded(words)
        self._values[name] = _first_few([*values, *earlier])
        # `LIST=$LIST:path` adds to a list that may have been unset.
        if name in words:
            added = re.sub(_USE, lambda use: "" if name in use.groups() else use[0], words)
            values = [*self._expanded(added), *values]
        self._assigned[name] = _first_few([*values, *self._assigned.get(name, ())])

    def _expanded(self, words: str) -> list[str]:
        """The patterns that words may stand for. One that needs a command's output is left out."""
        pending = [re.sub(_GLOB_QUALIFIER, "", word) for word in shell.words(words)[:_MOST_PATHS]]
        done = []
        for _ in range(_MOST_STEPS):
            if not pending:
                break
            word = pending.pop(0)
            if len(word) > _LONGEST_PATH:
                continue
            choices: Iterable[str]
            if part := re.search(_VARIABLE, word):
                choices = [*self._values.get(part[1] or part[2], ()), *filter(None, [part[3]])]
            elif part := re.search(_CHOICE, word):
                choices = re.split("[,|]", part[1] or part[2] or "")
            else:
                if word and "$" not in word:
                    done.append(word)
                continue
            pending[:0] = (word[: part.start()] + each + word[part.end() :] for each in choices)
        return done[:_MOST_PATHS]

    def _at(self, word: str, folder: str) -> Iterator[Source]:
        for file in self._matching(word, [*self._values["HOME"], folder]):
            yield from home.at_path(self._machine, file, self._blind_spots)

    def _matching(self, word: str, folders: list[str]) -> Iterator[str]:
        """The paths that a word may stand for. A relative one starts at each of `folders`."""
        machine, path = self._machine, word.replace("\\", "/")
        path = re.sub(r"/\*\*+(?![*/])", "/**/*", path)  # fish needs no slash after it
        if path.startswith("*"):
            return  # whatever is in the folder where a function is later called
        if path.startswith("~/"):
            path, folders = f".{path[1:]}", self._values["HOME"]
        patterns = (machine.resolve(path, machine.resolve(folder)) for folder in folders)
        for pattern in dict.fromkeys(filter(None, patterns)):
            for file in home.matching(machine, pattern, self._blind_spots):
                if not (is_kernel_path(file) or file.startswith("/dev/")):
                    yield os.path.normpath(file)


def _first_few(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))[:_MOST_PATHS]
