"""The servers that Compose files define, in a file's own folder and those above it."""

import functools
import os
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from roomscan import services
from roomscan.keys.detect.named import servers
from roomscan.model import UnreadableError
from roomscan.system.files import read_small
from roomscan.system.machine import Machine

_LONGEST_FILE = 256 << 10
_SUBFOLDERS = ("", "docker", ".docker", ".devcontainer")
_KUBERNETES_SERVICE = rb"\nkind: Service\r?\nmetadata:\r?\n(?:  .*\n){0,20}?  name: ([\w-]+)"
_COMMENT = r"(?m)(?:^ *#.*\n)+"
_YAML = (".yml", ".yaml")


class Definitions(NamedTuple):
    hosts: set[str]
    links: set[str]  # the other names that `links` gives to services
    secret_files: set[str]  # each holds the password of a server
    variables: set[tuple[str, str]]  # an env file, and a name in it that a server is given
    env_files: list[tuple[str, list[str]]]  # each with the words of its server's image


class Compose:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._in_file = functools.cache(_read)
        self._files_in = functools.cache(_compose_files)

    def defines(self, path: str, host: str) -> bool:
        return any(host in each.hosts for _, each in self._around(path))

    def links_to(self, path: str, host: str) -> bool:
        """Whether a Compose file gives one of its own services this name, such as a domain's."""
        file = self._machine.resolve(path)
        if file is None or self._is_member(path) or not file.endswith(_YAML):
            return False
        return host in self._in_file(file).links

    def gives_to_server(self, path: str, variable: str) -> bool:
        return any(
            file in each.secret_files
            or (file, variable) in each.variables
            or any(
                file == env_file and servers.is_given_to(variable, image)
                for env_file, image in each.env_files
            )
            for file, each in self._around(path)
        )

    def _is_member(self, path: str) -> bool:
        return self._machine.outer_path(path) != path

    def _around(self, path: str) -> Iterator[tuple[str, Definitions]]:
        file = self._machine.resolve(path)
        if file is None or self._is_member(path) or path.startswith("$"):
            return
        if file.endswith(_YAML):
            yield file, self._in_file(file)
        folder = os.path.dirname(file)
        while folder != os.path.dirname(folder) and self._machine.covers(folder):
            for compose_file in self._files_in(folder):
                yield file, self._in_file(compose_file)
            if folder in (self._machine.tree, self._machine.home):
                return
            folder = os.path.dirname(folder)


def _compose_files(folder: str) -> list[str]:
    files = []
    for place in (os.path.join(folder, subfolder) for subfolder in _SUBFOLDERS):
        try:
            names = os.listdir(place)
        except OSError:
            continue
        files += [os.path.join(place, n) for n in names if "compose" in n and n.endswith(_YAML)]
    return files


def _read(file: str) -> Definitions:
    """A file that cannot be read defines nothing, so its passwords stay errors."""
    defined = Definitions(set(), set(), set(), set(), [])
    data = read_small(file, _LONGEST_FILE)
    defined.hosts.update(name.decode() for name in re.findall(_KUBERNETES_SERVICE, data))
    text = data.decode("utf-8-sig", "replace") + "\n"
    top = _loaded(text) if "services:" in text else {}
    if "services" not in top:
        return defined

    def beside(path: object) -> str:
        return os.path.normpath(os.path.join(os.path.dirname(file), str(path)))

    for name, entry in [*_map(top["services"]).items(), *_commented_out(text)]:
        service = _map(entry)
        aliases = (name, service.get("container_name"), service.get("hostname"))
        defined.hosts.update(str(alias).lower() for alias in aliases if alias)
        links = (str(link).partition(":")[2].lower() for link in _list(service.get("links")))
        defined.links.update(filter(None, links))
        image = services.words(str(service.get("image", "")))
        for env_file in _list(service.get("env_file")):
            defined.env_files.append((beside(_map(env_file).get("path", env_file)), image))
        for variable, value in _environment(service.get("environment")):
            if not servers.is_given_to(variable.removesuffix("_FILE"), image):
                continue
            secret = _map(_map(top.get("secrets")).get(value.removeprefix("/run/secrets/")))
            if "file" in secret:
                defined.secret_files.add(beside(secret["file"]))
            for used in re.findall(r"\$\{?(\w+)", value) if value else [variable]:
                defined.variables.add((beside(".env"), used))
    return defined


def _commented_out(text: str) -> Iterator[tuple[Any, Any]]:
    """The services that a file offers as a choice."""
    for comment in re.findall(_COMMENT, text):
        if "image:" in comment:
            entries = _loaded(textwrap.dedent(re.sub(r"(?m)^( *)#", r"\1", comment)))
            yield from (entry for entry in entries.items() if "image" in _map(entry[1]))


def _loaded(text: str) -> dict[Any, Any]:
    from roomscan.keys.stores.formats.structured import load_yaml

    try:
        return _map(load_yaml(text))
    except UnreadableError:
        return {}


def _environment(settings: object) -> Iterator[tuple[str, str]]:
    if isinstance(settings, dict):
        return ((str(name), str(value or "")) for name, value in settings.items())
    return (str(item).partition("=")[::2] for item in _list(settings))


def _map(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
