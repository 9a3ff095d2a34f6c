"""The logins of GitLab's command-line tool."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import search_order
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import load_yaml, write_yaml
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import Sign

_TOKEN_FIELDS = ("token", "oauth2_refresh_token", "job_token")
_FIRST_FILE = "~/.config/glab-cli/config.yml"


def parse(document: Document) -> Iterator[Found]:
    first = search_order.other_file(document, _FIRST_FILE)
    if first and os.path.isfile(first) and not document.room.env.get("GLAB_CONFIG_DIR"):
        return map(search_order.passed_over, _keys(document))
    return _keys(document)


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """Every host keeps its settings, and loses the logins that nobody granted."""
    text, edits = _untagged(document), wanted.edits()
    config = loose.mapping(load_yaml(text))
    if not any(map(wanted.keeps, _default_login(config))):
        edits.removed.add(("token",))
    needs = []
    for host, value in loose.mapping(config.get("hosts")).items():
        settings = loose.mapping(value)
        granted = list(filter(wanted.keeps, _logins(host, settings)))
        secrets = {secret for found in granted for secret in found.values}
        fields = [name for name in _TOKEN_FIELDS if loose.text(settings.get(name)) not in secrets]
        if not granted:
            fields += ["user", "use_keyring"]
        edits.removed.update(("hosts", host, name) for name in fields)
        if path := loose.text(settings.get("ca_cert")):
            needs.append(NamedFile(path))
    return StoreCopy(write_yaml(text, edits).encode(), needs)


def _untagged(document: Document) -> str:
    """The text without `!!null`, which some releases leave on a field that they have filled in."""
    return re.sub(r": !!null(?= )", ":", document.text)


def _default_login(config: dict[str, Any]) -> Iterator[Found]:
    for token in loose.secrets(config, "token"):
        yield Found("gitlab", "glab login", token).selected(precedence=STORE_DEFAULT)


def _keys(document: Document) -> Iterator[Found]:
    config = loose.mapping(load_yaml(_untagged(document)))
    yield from _default_login(config)
    for host, settings in loose.mapping(config.get("hosts")).items():
        yield from _logins(host, loose.mapping(settings))
        if path := loose.text(loose.mapping(settings).get("client_key")):
            document.room.follow(document.resolve(path))


def _logins(host: str, settings: dict[str, Any]) -> Iterator[Found]:
    user = loose.text(settings.get("user")) or None
    found = Found("gitlab", "glab login", host=host, profile=user, principal=user).selected(
        precedence=STORE_DEFAULT, logout=shlex.join(["glab", "auth", "logout", "--hostname", host])
    )
    tokens = loose.secrets(settings, "token")
    refresh = loose.secrets(settings, "oauth2_refresh_token")
    job_tokens = loose.secrets(settings, "job_token")
    # Releases that do not record this setting may still have used the keyring.
    keyring = str(settings.get("use_keyring")).lower()
    in_keyring = keyring == "true" or bool(user and not job_tokens and keyring != "false")
    if refresh or (tokens and str(settings.get("is_oauth2")).lower() == "true"):
        secret, *parts = tokens + refresh
        yield found._replace(
            secret=secret, parts=tuple(parts), identity=f"glab {host} {user}" if user else None
        ).lasting(
            rotates=True,
            expires=to_seconds(settings.get("oauth2_expiry_date")),
            renewable=bool(refresh),
        )
    elif tokens:
        yield found._replace(secret=tokens[0])
    elif in_keyring:
        identity = f"glab {host} {user}"
        login = found._replace(kind="glab keyring login", identity=identity).selected(
            in_keyring=True
        )
        yield login._replace(signs=(Sign("keyring"),)).placed(near=f" {host}:")
    rank = None if tokens or refresh or in_keyring else STORE_DEFAULT
    for token in job_tokens:
        yield (
            found._replace(kind="CI job token", secret=token)
            .lasting(rotates=True)
            .selected(precedence=rank)
        )
