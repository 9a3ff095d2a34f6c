"""The logins of GitHub's command-line tools, gh and hub."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from typing import Any

from roomscan import rulebook
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import search_order
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml, load_yaml
from roomscan.model import UnreadableError
from roomscan.room import home

_LOGIN_FIELDS = ("user", "users", "oauth_token")


def parse(document: Document) -> Iterator[Found]:
    # With GH_CONFIG_DIR set, gh does not look below XDG_CONFIG_HOME.
    if document.store == "gh" and search_order.other_file(document, "$GH_CONFIG_DIR/hosts.yml"):
        return map(search_order.passed_over, _logins(document))
    return _logins(document)


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The hosts that have a granted login, each with its settings and those logins alone."""
    hosts: dict[str, Any] = {}
    for host, settings in loose.mapping(load_yaml(document.text, keep_spelling=True)).items():
        if isinstance(settings, list):
            entries = loose.mappings(settings)
            if kept := [
                each for each in entries if any(map(wanted.keeps, _hub_logins(host, [each])))
            ]:
                hosts[host] = kept
        elif granted := list(filter(wanted.keeps, _gh_logins(host, loose.mapping(settings)))):
            hosts[host] = _with_logins(settings, granted)
    return StoreCopy(dump_yaml(wanted.edits().applied_to(hosts)))


def _with_logins(settings: dict[str, Any], logins: list[Found]) -> dict[str, Any]:
    """One host's settings with just these logins, as `gh auth switch` would leave them."""
    users: dict[str, dict[str, str]] = {}
    for login in logins:
        token = {"oauth_token": login.secret} if login.secret else {}
        users.setdefault(login.profile or "", token)
    active = loose.text(settings.get("user"))
    if active not in users:
        active = next(iter(users))
    kept = {name: value for name, value in settings.items() if name not in _LOGIN_FIELDS}
    kept |= users[active]
    if active:
        kept["user"] = active
    if "users" in settings:
        kept["users"] = {user: fields for user, fields in users.items() if user}
    return kept


def _logins(document: Document) -> Iterator[Found]:
    is_known_by_name = document.source.store or document.source.path.endswith(
        ("gh/hosts.yml", "/hub")
    )
    for host, settings in loose.mapping(load_yaml(document.text)).items():
        if not (is_known_by_name or "github" in str(host).split(".")[:-1]):
            continue  # other tools' files have an `oauth_token` too
        if isinstance(settings, list):
            yield from _hub_logins(host, loose.mappings(settings))
        else:
            yield from _gh_logins(host, loose.mapping(settings))


def _gh_logins(host: str, settings: dict[str, Any]) -> Iterator[Found]:
    active = loose.text(settings.get("user"))
    tokens = {
        str(user): loose.secrets(loose.mapping(fields), "oauth_token")
        for user, fields in loose.mapping(settings.get("users")).items()
    }
    in_use = loose.secrets(settings, "oauth_token")
    if active or in_use:
        tokens[active] = tuple(dict.fromkeys(in_use + tokens.get(active, ())))
    for user, own in tokens.items():
        # Before version 2.40, gh has one login for a host and no `--user`.
        account = ["--user", user] if user and len(tokens) > 1 else []
        found = Found(
            "github", "gh login", host=host, profile=user or None, principal=user or None
        ).selected(
            precedence=STORE_DEFAULT if user == active else None,
            logout=shlex.join(["gh", "auth", "logout", "--hostname", host, *account]),
        )
        if account:
            switch = ["gh", "auth", "switch", "--hostname", host, *account]
            found = found.selected(make_default=shlex.join(switch))
        for index, token in enumerate(own):
            yield found._replace(secret=token).selected(live=index == 0)
        if not own and not (user == active and settings.get("oauth_token")):
            near = f"user: {user}" if user == active else f" {user}:"
            login = found._replace(kind="gh keyring login", identity=f"gh {host} {user}")
            yield login.selected(in_keyring=True).placed(near=near)


def _hub_logins(host: str, entries: list[dict[str, Any]]) -> Iterator[Found]:
    for index, entry in enumerate(entries):
        user = loose.text(entry.get("user")) or None
        for token in loose.secrets(entry, "oauth_token"):
            found = Found("github", "hub login", token, host=host, profile=user, principal=user)
            yield found.selected(precedence=None if index else STORE_DEFAULT + 1)


def signed_in_hosts(room: Surroundings) -> set[str]:
    entry = rulebook.tables("stores")["gh"]
    hosts = set()
    for template in (*entry["moved"], *entry["paths"]):
        for base, rest in home.expand(room.machine, template):
            with contextlib.suppress(UnreadableError):
                found = loose.mapping(load_yaml(room.read(os.path.join(base, rest)) or ""))
                hosts |= {
                    host for host in found if any(_gh_logins(host, loose.mapping(found[host])))
                }
    return hosts
