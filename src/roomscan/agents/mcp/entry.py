"""One server's entry in a client's settings. Its values may be secrets, and stay in this folder."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from roomscan import shell
from roomscan.agents import runtimes
from roomscan.agents.files import Files, Settings
from roomscan.model import Place

_PLAIN_WORD = re.compile(r"[A-Z]{0,16}\d{0,3}[A-Z]{0,8}|[A-Z]?[a-z]{1,16}\d{0,2}")
_NAME_BEFORE = re.compile(r"([\w-]{1,64})[=:] ?(?:Bearer |Basic |token )?$|^(?:Bearer|token) $")
_FILE_REFERENCE = re.compile(r"\{file:([^{}]+)\}")
_URLS = ("url", "httpUrl", "serverUrl")
_PAIRS = ("env", "environment", "headers", "http_headers", "auth", "oauth")


class Reference(NamedTuple):
    """A variable whose value the client hands to the server."""

    variable: str
    handed_as: str  # the variable, header or flag that receives it
    has_default: bool = False


class ServerEntry:
    """A field of the wrong type is taken for absent: the server is then an unknown one."""

    def __init__(
        self, files: Files, runtime: str, layers: Sequence[Settings], at: Sequence[str]
    ) -> None:
        """`layers` hold parts of the entry, and the highest comes first."""
        self.files, self.machine = files, files.machine
        self.layers, self.at, self.name = layers, tuple(at), at[-1]
        self.facts = runtimes.facts(runtime)
        self.declared: Place = layers[0].place(*at)
        self._reference: re.Pattern[str] = re.compile(self.facts.get("reference", "(?!)"))
        self._fields: dict[str, Any] = {}
        for layer in reversed(layers):
            for field, value in _table(layer.get(dict, *at[:-1]).get(self.name)).items():
                merged = _table(self._fields.get(field)) | _table(value)
                self._fields[field] = merged or value
        command = self._texts("command")
        if len(command) == 1 and "args" not in self._fields:
            command = shell.words(command[0])
        self._words = [*command, *self._texts("args")]
        self.words = [self.expand(word) for word in self._words]
        self.url = next((self.expand(url) for field in _URLS for url in self._texts(field)), None)
        self.folder = next(map(self.expand, self._texts("cwd")), None)
        self.helpers = [*self._texts("headersHelper"), *self._texts("http_headers_helper")]
        self.headers = self._pairs("headers") | self._pairs("http_headers")
        self.env = self._pairs("env") | self._pairs("environment")

    def expand(self, text: str) -> str:
        """As the client would, but a variable that is not set gives nothing."""
        env = self.machine.env
        text = text.replace("${userHome}", "~").replace("${workspaceFolder}", self.machine.tree)
        text = re.sub(r"^(?:\$\{(?:env:)?HOME\}|\$HOME|\{env:HOME\})(?=/|$)", "~", text)
        return self._reference.sub(lambda found: env.get(found[1]) or found[2] or "", text)

    def inherits(self, variable: str) -> bool:
        withheld = re.fullmatch(self.facts.get("withholds", ""), variable, re.IGNORECASE)
        return not withheld or variable in self._passed_on()

    def references(self) -> Iterator[Reference]:
        named = [pair for field in _PAIRS for pair in _table(self._fields.get(field)).items()]
        named += zip(["", *self._words], self._words, strict=False)
        named += (("", url) for field in _URLS for url in self._texts(field))
        for name, value in named:
            for found in self._reference.finditer(value) if isinstance(value, str) else ():
                before = _NAME_BEFORE.search(value[max(0, found.start() - 80) : found.start()])
                # In `pa$word`, the dollar sign is a part of a password.
                stands_alone = "{" in found[0] or (
                    found[1].isupper() and (before or found[0] == value)
                )
                if found[1] in self.machine.env or (stands_alone and self.is_variable(found[1])):
                    yield Reference(found[1], (before and before[1]) or name, bool(found[2]))
        by_name = [(name, name) for name in self._passed_on()]
        by_name += ((name, "Authorization") for name in self._texts("bearer_token_env_var"))
        by_name += ((name, header) for header, name in self._pairs("env_http_headers").items())
        yield from (Reference(*pair) for pair in by_name if self.is_variable(pair[0]))

    def is_variable(self, name: str) -> bool:
        """People paste the key itself where its variable's name belongs."""
        is_plain = 0 < len(name) < 100 and all(map(_PLAIN_WORD.fullmatch, name.split("_")))
        return is_plain or name in self.machine.env

    def handed_files(self) -> Iterator[str | None]:
        """Files whose content the client hands to the server."""
        yield from (self.machine.resolve(self.expand(path)) for path in self._texts("envFile"))
        for value in (*self.env.values(), *self.headers.values(), *self.words):
            for path in _FILE_REFERENCE.findall(value):
                yield self.machine.resolve(path, self.layers[0].folder)

    def _passed_on(self) -> list[str]:
        listed = self._fields.get("env_vars")
        items = listed if isinstance(listed, list) else ()
        return [str(_table(item).get("name", item)) for item in items]

    def _texts(self, field: str) -> list[str]:
        value = self._fields.get(field)
        return [_text(item) for item in (value if isinstance(value, list) else [value]) if item]

    def _pairs(self, field: str) -> dict[str, str]:
        pairs = _table(self._fields.get(field)).items()
        return {name: self.expand(_text(value)) for name, value in pairs if value is not None}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
