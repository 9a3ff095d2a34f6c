"""Registry logins of Docker, Podman and Helm, and the ways to a daemon."""

import contextlib
import os
import shlex
import stat
from collections.abc import Iterator
from typing import Any, NamedTuple

from roomscan import services
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import logins, search_order
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_json, load_json
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import Sign, Target, UnreadableError

# These helpers hand over a cloud login, which is reported at its own place.
_CLOUD_HELPERS = ("gcloud", "gcr", "ecr-login", "acr-env")
_PROGRAMS = {"podman": ["podman"], "helm-registry": ["helm", "registry"]}
_ROOT = (Sign("host-root"),)
_HUB = "https://index.docker.io/v1/"
HUB_WEB_TOKENS = (_HUB + "access-token", _HUB + "refresh-token")
_PODMAN_FIRST = "$XDG_RUNTIME_DIR/containers/auth.json"
# A header may hold a password, and contexts lie in files that stay outside.
_NOT_COPIED = ("auths", "credHelpers", "credsStore", "currentContext", "HttpHeaders", "plugins")


class _RegistryLogin(NamedTuple):
    found: Found
    table: str | None  # `auths` or `credHelpers`; None for `credsStore` by itself
    name: str = ""  # in that table
    uses_store: bool = False  # its secret is with the program that `credsStore` names

    @property
    def registry(self) -> str:
        return _HUB if self.table == "auths" and self.name in HUB_WEB_TOKENS else self.name


def parse(document: Document) -> Iterator[Found]:
    if document.store == "docker-socket":
        yield from _socket(document)
        return
    config = loose.mapping(load_json(document.text))
    if document.store == "docker-context":
        endpoint = loose.mapping(loose.mapping(config.get("Endpoints")).get("docker"))
        for found in _daemon(loose.text(endpoint.get("Host")), document.room):
            yield found._replace(profile=loose.text(config.get("Name")) or None).placed(
                near='"Host"'
            )
        return
    if document.store == "podman-connections":
        yield from _connections(config, document)
        return
    is_legacy = _is_legacy(document, config)
    program = _PROGRAMS.get(document.store, ["docker"])
    answered = _answered_before(document)
    for login in _logins({"auths": config} if is_legacy else config):
        # Only `docker login` entries go at a logout; a helper's line stays.
        removable = login.table == "auths" and login.registry and not is_legacy
        yield login.found.selected(
            precedence=None if login.registry in answered else STORE_DEFAULT,
            address=logins.address(login.registry),
            logout=shlex.join([*program, "logout", login.registry]) if removable else None,
        )


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The granted logins, and the settings that name no helper or context."""
    config = loose.mapping(load_json(document.text))
    is_legacy = _is_legacy(document, config)
    if is_legacy:
        config = {"auths": config}
    kept = {name: value for name, value in config.items() if name not in _NOT_COPIED}
    if "@" in dump_json(config.get("proxies")):
        del kept["proxies"]  # a proxy's URL holds a login
    kept |= {"auths": {}, "credHelpers": {}}
    for login in _logins(config):
        if not wanted.keeps(login.found):
            continue
        if login.table:
            kept[login.table][login.name] = config[login.table][login.name]
        if login.uses_store:
            kept["credsStore"] = config["credsStore"]
    kept = wanted.edits().applied_to(kept["auths"] if is_legacy else kept)
    return StoreCopy(dump_json(kept).encode())


def _is_legacy(document: Document, config: dict[str, Any]) -> bool:
    """Whether the whole file is the table that later became `auths`."""
    return document.source.path.endswith(".dockercfg") and "auths" not in config


def _answered_before(document: Document) -> set[str]:
    """The registries for which Podman finds a login in a file that it reads before this one."""
    if document.store != "podman" or document.room.env.get("REGISTRY_AUTH_FILE"):
        return set()
    first = search_order.other_file(document, _PODMAN_FIRST)
    with contextlib.suppress(UnreadableError):
        config = loose.mapping(load_json(document.room.read(first) or ""))
        return {login.registry for login in _logins(config)}
    return set()


def _connections(config: dict[str, Any], document: Document) -> Iterator[Found]:
    saved = loose.mapping(loose.mapping(config.get("Connection")).get("Connections"))
    for name, entry in saved.items():
        connection = loose.mapping(entry)
        # A local machine's key opens nothing but the daemon that is named here.
        if (key := loose.text(connection.get("Identity"))) and not connection.get("IsMachine"):
            document.room.follow(document.resolve(key), "ssh-key")
        address = loose.text(connection.get("URI"))
        for found in _daemon(address, document.room):
            yield found._replace(profile=name).placed(near=address)


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    for variable in ("DOCKER_HOST", "CONTAINER_HOST"):
        for found in _daemon(room.env.get(variable, ""), room):
            yield found._replace(variable=variable)
    # If it is broken, its value is still searched like any other.
    with contextlib.suppress(UnreadableError):
        for login in _logins(loose.mapping(load_json(room.env.get("DOCKER_AUTH_CONFIG", "")))):
            yield login.found._replace(variable="DOCKER_AUTH_CONFIG").selected(precedence=0)


def _logins(config: dict[str, Any]) -> Iterator[_RegistryLogin]:
    store = loose.text(config.get("credsStore"))
    helpers = loose.mapping(config.get("credHelpers"))
    in_store = False
    for registry, entry in loose.mapping(config.get("auths")).items():
        inline = list(_inline(registry, loose.mapping(entry)))
        for found in map(_web_login, inline) if registry in HUB_WEB_TOKENS else inline:
            yield _RegistryLogin(found, "auths", registry)
        if store and not inline and not helpers.get(registry):
            in_store = True
            found = _helper("keyring login", registry, store)
            yield _RegistryLogin(found, "auths", registry, uses_store=True)
    for registry, helper in helpers.items():
        if helper:
            found = _helper("credential helper", registry, loose.text(helper))
            yield _RegistryLogin(found, "credHelpers", registry)
    if store and not in_store:
        # The store is asked about every registry, listed here or not.
        found = Found("docker", "credential store", identity=f"docker store {store}")
        found = found._replace(profile=store).selected(in_keyring=True).placed(near='"credsStore"')
        yield _RegistryLogin(found, None, uses_store=True)


def _web_login(token: Found) -> Found:
    """The login behind the access or refresh token that a browser sign-in leaves."""
    return token._replace(kind="web login", identity=f"docker web login {token.principal}").lasting(
        renewable=token.selection.names[0].endswith("refresh-token")
    )


def _vendor(host: str | None) -> tuple[Target, ...]:
    """The vendor whose own registry this is, if any: a login there is that vendor's token."""
    target = services.of_host(host, "docker") if host else Target("docker")
    return () if target.service == "docker" else (target,)


def _helper(kind: str, registry: str, helper: str) -> Found:
    host = logins.split_url(registry).host
    return (
        Found(
            "docker",
            kind,
            host=host,
            signs=(Sign("runs", f"docker-credential-{helper}"),),
            identity=f"docker {helper} {host}",
        )
        .linked(
            family=f"docker {helper}" if helper in _CLOUD_HELPERS else None,
            opens=() if helper in _CLOUD_HELPERS else _vendor(host),
        )
        .selected(names=(registry,), in_keyring=helper not in _CLOUD_HELPERS)
        .placed(near=f'"{registry}"')
    )


def _inline(registry: str, entry: dict[str, Any]) -> Iterator[Found]:
    host = logins.split_url(registry).host
    encoded = loose.text(entry.get("auth"))
    user, _, password = loose.from_base64(encoded).strip().partition(":")
    pairs = {password: user, loose.text(entry.get("password")): loose.text(entry.get("username"))}
    keys = [
        found._replace(kind="registry login", parts=(encoded,) if secret == password else ())
        for secret, name in pairs.items()
        if secret and (found := logins.login("docker", host, name or user, secret))
    ]
    tokens = loose.secrets(entry, "identitytoken", "registrytoken")
    keys += [
        Found("docker", "registry token", each, host=host).lasting(rotates=True) for each in tokens
    ]
    if tokens and not password:
        keys[-1] = keys[-1]._replace(parts=(encoded,) if encoded else ())
    for found in keys:
        yield (
            found.lasting(expires=_ecr_expiry(password) if user == "AWS" else None)
            .linked(opens=_vendor(host))
            .selected(names=(registry, host or registry))
            .placed(near=f'"{registry}"')
        )


def _ecr_expiry(password: str) -> float | None:
    with contextlib.suppress(UnreadableError):
        return to_seconds(loose.mapping(load_json(loose.from_base64(password))).get("expiration"))
    return None


def _daemon(address: str, room: Surroundings) -> Iterator[Found]:
    url = logins.split_url(address)
    if url.scheme == "unix":
        room.follow(room.machine.resolve(address[len("unix://") :]), "docker-socket", live=True)
    elif address:
        host = url.host or "localhost"
        found = Found("docker", "daemon", host=host, identity=f"docker daemon {host}")
        yield found._replace(signs=_ROOT).selected(precedence=STORE_DEFAULT)


def _socket(document: Document) -> Iterator[Found]:
    file = document.source.file
    status = os.stat(file) if file else None
    if file and status and stat.S_ISSOCK(status.st_mode) and os.access(file, os.W_OK):
        yield Found(
            "docker",
            "daemon socket",
            host="localhost",  # a key with no host would pass for a login to every registry
            identity=f"docker daemon {document.room.id_path(file)}",
            signs=_ROOT if status.st_uid == 0 else (),
        ).selected(precedence=STORE_DEFAULT)
