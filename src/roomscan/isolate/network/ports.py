"""Which ports of the host's loopback are let in, beside those that the policy lists."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from roomscan import rulebook, services
from roomscan.model import UNKNOWN, Key

_HOST = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])"
_ADDRESS = re.compile(
    rf"(?:(?P<scheme>[\w+]{{1,20}})://)?(?:[^\s/@]{{1,300}}@)?(?<![\w.-]){_HOST}"
    r"(?::(?P<port>\d{1,5}))?(?![\w.-])",
    re.IGNORECASE,
)
# A name and its value, as JSON, TOML, YAML and INI all write them.
_SETTING = re.compile(
    r"""(?<![\w-])([\w-]{1,60})["']?[ \t]{0,40}[=:]\s{0,80}["']?(?=([^\s"',]{1,400}))"""
)
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|;|//).*", re.MULTILINE)
_PORT_SETTING = re.compile(r"(?i)\bport[\"']?[ \t]*[=: ][ \t]*[\"']?(\d{1,5})\b")
_SCHEME_PORTS = {"http": 80, "https": 443}


def of_variables(env: Mapping[str, str]) -> Iterator[int]:
    """Those of the agent's model and of a proxy."""
    return _of_named(env.items(), _names("variables"))


def of_agent_settings(text: str) -> Iterator[int]:
    """Those of the agent's model, its MCP servers and its proxy."""
    return _of_named(_settings_in(text), _names("variables") + _names("agent_settings"))


def of_tool_settings(text: str) -> Iterator[int]:
    """Those of a proxy for git, npm, pip or a granted service's tool."""
    return _of_named(_settings_in(text), _names("tool_settings"))


def of_endpoints(granted_services: Iterable[str], env: Mapping[str, str]) -> Iterator[int]:
    """Those to which a variable redirects a granted service's tools, as for LocalStack."""
    endpoints = rulebook.table("network")["endpoints"]
    return _of_named(
        env.items(), [endpoints[each] for each in granted_services if each in endpoints]
    )


def is_loopback(host: str) -> bool:
    return host == "::1" or bool(_ADDRESS.fullmatch(host))


def is_for_loopback(key: Key) -> bool:
    return any(map(is_loopback, filter(None, [key.host, *(each.host for each in key.opens)])))


def parsed(text: str) -> int | None:
    """The port that a text names, or None if it names none."""
    return int(text) if re.fullmatch(r"[0-9]{1,5}", text) and _is_port(int(text)) else None


def of_key(key: Key, entries: Sequence[str], env: Mapping[str, str]) -> list[int]:
    """Those of a granted key for loopback. `entries` are the texts in which the room has the key.

    A key's host is kept without its port. So the port is taken from the first of these that has
    one: the key's entries, the variables of its service, and the service's default.
    """
    in_entries = [
        port
        for entry in entries
        for address in _ADDRESS.finditer(entry)
        if (port := _port_of(address))
    ]
    in_entries = in_entries or [
        int(number) for entry in entries for number in _PORT_SETTING.findall(entry)
    ]
    default = rulebook.table("network")["default_ports"].get(key.service)
    ports = in_entries or [*_of_service(key.service, env)] or [int(default or 0)]
    return list(filter(_is_port, ports))


def _of_service(service: str, env: Mapping[str, str]) -> Iterator[int]:
    """From variables such as VAULT_ADDR and PGPORT."""
    for name, value in env.items():
        if service == UNKNOWN or services.of_name(name.removesuffix("PORT")) != service:
            continue
        if name.endswith("PORT") and re.fullmatch(r"[0-9]{1,5}", value):
            yield int(value)
        elif (address := _ADDRESS.match(value)) and (port := _port_of(address)):
            yield port


def _settings_in(text: str) -> Iterator[tuple[str, str]]:
    for setting in _SETTING.finditer(_COMMENT_LINE.sub("", text)):
        yield setting[1], setting[2]


def _names(group: str) -> list[str]:
    return list(rulebook.table("network")["ports"][group])


def _of_named(settings: Iterable[tuple[str, str]], names: Sequence[str]) -> Iterator[int]:
    """The ports of the loopback addresses whose names match one of these expressions."""
    for name, value in settings:
        address = _ADDRESS.match(value)
        is_wanted = address and any(re.fullmatch(each, name, re.IGNORECASE) for each in names)
        if address and is_wanted and (port := _port_of(address)):
            yield port


def _port_of(address: re.Match[str]) -> int | None:
    if not address["port"]:
        return _SCHEME_PORTS.get((address["scheme"] or "").lower())
    return parsed(address["port"])


def _is_port(number: int) -> bool:
    return 0 < number < 1 << 16
