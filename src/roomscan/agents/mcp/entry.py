"""One server's entry in a client's settings. Its values may be secrets, and stay in this folder."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from roomscan import shell
from roomscan.agents import runtimes
from roomscan.agents.files import Files, Settings
from roomscan.model import Place

_PLAIN_WORD = re.compile(r"[A-Z]{0,16}\d{0,3}[A-Z]{0,8}|[A-Z]?[a-z]{1,16}\d{0,2}")
_NAME_BEFORE_VALUE = re.compile(
    r"([\w-]{1,64})[=:] ?(?:Bearer |Basic |token )?$|^(?:Bearer|token) $"
)
_FILE_REFERENCE = re.compile(r"\{file:([^{}]+)\}")
_URLS = ("url", "httpUrl", "serverUrl")
_PAIRS = ("env", "environment", "headers", "http_headers", "auth", "oauth")


class Reference(NamedTuple):
    """A variable whose value the client hands to the server."""

    variable: str
    handed_as: str  # the variable, header or flag that receives it
    has_default: bool = False


class ServerEntry:
    """The fields of one server, with the client's variables expanded.

    A field of the wrong type is taken for absent, and the server is then an unknown one.
    """

    def __init__(
        self, files: Files, runtime: str, layers: Sequence[Settings], at: Sequence[str]
    ) -> None:
        """`layers` hold parts of the entry, and the highest comes first."""
        self.files, self.machine = files, files.machine
        self.layers, self.at, self.name = layers, tuple(at), at[-1]
        self.facts = runtimes.facts(runtime)
        self.declared: Place = layers[0].place(*at)
        self._reference: re.Pattern[str] = re.compile(self.facts.get("reference", "(?!)"))
        self._fields = _merged(layers, at)
        command = self._texts("command")
        if len(command) == 1 and "args" not in self._fields:
            command = shell.words(command[0])
        self.unexpanded_words = [*command, *self._texts("args")]
        self.words = [self.expand(word) for word in self.unexpanded_words]
        self.unexpanded_url = next((url for field in _URLS for url in self._texts(field)), None)
        self.url = self.unexpanded_url and self.expand(self.unexpanded_url)
        self.unexpanded_folder = next(iter(self._texts("cwd")), None)
        self.folder = self.unexpanded_folder and self.expand(self.unexpanded_folder)
        self.helpers = [*self._texts("headersHelper"), *self._texts("http_headers_helper")]
        self.headers = self._pairs("headers") | self._pairs("http_headers")
        self.env = self._pairs("env") | self._pairs("environment")

    def expand(self, text: str) -> str:
        """The text with its variables replaced as the client would. An unset one gives nothing."""
        env = self.machine.env
        text = text.replace("${userHome}", "~").replace("${workspaceFolder}", self.machine.tree)
        text = re.sub(r"^(?:\$\{(?:env:)?HOME\}|\$HOME|\{env:HOME\})(?=/|$)", "~", text)
        return self._reference.sub(lambda found: env.get(found[1]) or found[2] or "", text)

    def inherits(self, variable: str) -> bool:
        """Whether the client passes this variable of its own environment on to the server."""
        withheld = re.fullmatch(self.facts.get("withholds", ""), variable, re.IGNORECASE)
        return not withheld or variable in self._forwarded_variables()

    def references(self) -> Iterator[Reference]:
        """The variables that the entry hands over, as `${NAME}` in a value or by bare name."""
        for name, value in self._named_values():
            if isinstance(value, str):
                yield from self._references_in(name, value)
        by_name = [Reference(name, name) for name in self._forwarded_variables()]
        for name in self._texts("bearer_token_env_var"):
            by_name.append(Reference(name, "Authorization"))
        for header, name in self._pairs("env_http_headers").items():
            by_name.append(Reference(name, header))
        yield from (each for each in by_name if self.is_variable(each.variable))

    def _named_values(self) -> Iterator[tuple[str, object]]:
        """Each unexpanded value with its name. A word of the command takes the word before it."""
        for field in _PAIRS:
            yield from _table(self._fields.get(field)).items()
        yield from itertools.pairwise(["", *self.unexpanded_words])
        for field in _URLS:
            for url in self._texts(field):
                yield "", url

    def _references_in(self, name: str, value: str) -> Iterator[Reference]:
        for found in self._reference.finditer(value):
            written, variable, default = found[0], found[1], found[2]
            before = _NAME_BEFORE_VALUE.search(value[max(0, found.start() - 80) : found.start()])
            # In `pa$word`, the dollar sign is a part of a password.
            stands_alone = "{" in written or (variable.isupper() and (before or written == value))
            if variable in self.machine.env or (stands_alone and self.is_variable(variable)):
                handed_as = before[1] if before and before[1] else name
                yield Reference(variable, handed_as, has_default=bool(default))

    def is_variable(self, name: str) -> bool:
        """Whether this is a variable's name. People paste the key itself where a name belongs."""
        is_plain = 0 < len(name) < 100 and all(map(_PLAIN_WORD.fullmatch, name.split("_")))
        return is_plain or name in self.machine.env

    def handed_files(self) -> Iterator[str | None]:
        """Files whose content the client hands to the server."""
        yield from (self.machine.resolve(self.expand(path)) for path in self._texts("envFile"))
        for value in (*self.env.values(), *self.headers.values(), *self.words):
            for path in _FILE_REFERENCE.findall(value):
                yield self.machine.resolve(path, self.layers[0].folder)

    def _forwarded_variables(self) -> list[str]:
        listed = self._fields.get("env_vars")
        items = listed if isinstance(listed, list) else ()
        return [str(_table(item).get("name", item)) for item in items]

    def _texts(self, field: str) -> list[str]:
        value = self._fields.get(field)
        return [_text(item) for item in (value if isinstance(value, list) else [value]) if item]

    def _pairs(self, field: str) -> dict[str, str]:
        pairs = _table(self._fields.get(field)).items()
        return {name: self.expand(_text(value)) for name, value in pairs if value is not None}


def _merged(layers: Sequence[Settings], at: Sequence[str]) -> dict[str, Any]:
    """The entry's fields. A higher layer adds to a table, and replaces any other value."""
    *outer, name = at
    fields: dict[str, Any] = {}
    for layer in reversed(layers):
        for field, value in _table(layer.get(dict, *outer).get(name)).items():
            table = _table(fields.get(field)) | _table(value)
            fields[field] = table or value
    return fields


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
