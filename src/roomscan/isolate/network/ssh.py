"""The ports of the host's loopback that ssh connects to for the repository's remotes."""

import contextlib
import os
import re
from collections.abc import Iterator

from roomscan.isolate import repository
from roomscan.isolate.network import ports
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.git import remotes
from roomscan.keys.stores.git.settings import settings_in
from roomscan.keys.stores.ssh import settings as ssh_settings
from roomscan.model import UnreadableError
from roomscan.system.machine import Machine

_DEFAULT_PORT = "22"
_PORT_IN_URL = re.compile(r"[\w+]+://[^/]*:([0-9]+)(?:/|$)")


def ports_of_remotes(machine: Machine) -> Iterator[int]:
    room, checkout = Surroundings(machine), repository.find(machine.tree)
    for config in checkout.configs() if checkout else ():
        with contextlib.suppress(UnreadableError):  # the audit reports it
            settings = list(settings_in(repository.text_of(config)))
            for url in remotes.urls_in(room, settings, os.path.dirname(config)):
                if port := _loopback_port(url, room.once(ssh_settings.user_options)):
                    yield port


def _loopback_port(url: str, options: list[ssh_settings.SshOption]) -> int | None:
    """None unless ssh reaches this URL at the loopback of the machine that it runs on."""
    alias = remotes.ssh_alias(url)
    if alias is None:
        return None
    host = (ssh_settings.value_for(options, alias, "hostname") or alias).replace("%h", alias)
    # Behind a jump host, `localhost` is that host's own.
    proxy = ssh_settings.value_for(options, alias, "proxyjump", "proxycommand") or "none"
    if proxy.lower() != "none" or not ports.is_loopback(host):
        return None
    in_url = _PORT_IN_URL.match(url)
    port = in_url[1] if in_url else ssh_settings.value_for(options, alias, "port")
    return ports.parsed(port or _DEFAULT_PORT)
