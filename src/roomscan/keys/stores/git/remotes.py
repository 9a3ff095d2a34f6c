"""The hosts that a repository pushes to, which SSH keys and credential helpers then open."""

import re
from collections.abc import Iterator

from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.git import settings as git_settings
from roomscan.keys.stores.git.settings import Setting
from roomscan.keys.stores.logins import split_url
from roomscan.keys.stores.ssh import settings as ssh_settings

_URL_KEYS = ("remote.url", "remote.pushurl", "submodule.url")
_SCP_FORM = re.compile(r"(?:[^@/:]+@)?([\w.-]{2,}):[^@]*")


def record(room: Surroundings, own: list[Setting], folder: str) -> None:
    for url in urls_in(room, own, folder):
        parts = split_url(url)
        if parts.scheme in ("http", "https") and parts.host:
            room.remotes.add(("https", parts.host))
        elif alias := ssh_alias(url):
            room.remotes.update(("ssh", host) for host in _behind_alias(room, alias))


def urls_in(room: Surroundings, own: list[Setting], folder: str) -> Iterator[str]:
    """Every URL that the remotes in a repository's settings may mean."""
    settings = git_settings.with_includes(room, own, folder)
    urls = {setting.value for setting in settings if setting.key in _URL_KEYS}
    if not urls:
        return
    settings += room.once(git_settings.shared_settings)
    rules = [each for each in settings if each.key in ("url.insteadof", "url.pushinsteadof")]
    for url in urls:
        # Any rule may be the one that applies, and an agent can switch each off.
        rewritten = [
            rule.subsection + url.removeprefix(rule.value)
            for rule in rules
            if url.startswith(rule.value)
        ]
        is_shorthand = rewritten and "." not in url.partition(":")[0] and "://" not in url
        yield from rewritten if is_shorthand else [url, *rewritten]


def ssh_alias(url: str) -> str | None:
    """The host name that git gives to ssh for this URL. None if it does not use ssh."""
    parts = split_url(url)
    if parts.scheme:
        return parts.host if "ssh" in parts.scheme else None
    short = _SCP_FORM.fullmatch(url)
    return short[1].lower() if short else None


def _behind_alias(room: Surroundings, alias: str) -> Iterator[str]:
    hosts = ssh_settings.host_names(room.once(ssh_settings.user_options), alias)
    yield from hosts
    if not hosts or "." in alias:
        # With no config to go by, `github.com-work` is by custom an alias of github.com.
        yield re.sub(r"(\.(?:com|org))[-_][\w-]+$", r"\1", alias)
