"""The Azure Developer CLI, which signs in apart from `az`."""

from collections.abc import Iterator
from typing import Any

from roomscan.keys.detect import passes
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores.azure import az
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import load_json

_LOGOUT = "azd auth logout"


def parse(document: Document) -> Iterator[Found]:
    read, top = {
        "azd-user": (_held_by_the_system, "."),
        "azd-service-principal": (_service_principal, ".."),
        "azd-token-cache": (_cached_logins, "../.."),
    }[document.store]
    user = _setting(document.beside(f"{top}/auth.json", load_json), "account", "currentUser")
    uses_az = _setting(document.beside(f"{top}/config.json", load_json), "useAzCliAuth")
    for found, is_current in read(document, user if isinstance(user, dict) else {}):
        if is_current and str(uses_az).lower() not in ("1", "t", "true"):
            found = found.selected(precedence=STORE_DEFAULT, logout=_LOGOUT)
        yield found


def _setting(config: object, *path: str) -> object:
    for name in ("auth", *path):
        config = config.get(name) if isinstance(config, dict) else None
    return config


def _held_by_the_system(document: Document, _user: dict[str, Any]) -> Iterator[tuple[Found, bool]]:
    user = loose.mapping(_setting(load_json(document.text), "account", "currentUser"))
    if user.get("managedIdentity"):
        name = user.get("clientId") or "systemAssignedIdentity"
        yield az.login(name, None, "managed identity").placed(near="managedIdentity"), True
    elif user.get("fromOneAuth"):
        yield _of_account(user, "login in the system's broker").placed(near="fromOneAuth"), True


def _of_account(user: dict[str, Any], kind: str) -> Found:
    """A person's login. azd records their id and their tenant's, and no name."""
    person, _, tenant = loose.text(user.get("homeAccountId")).partition(".")
    return az.named_key(kind, person, tenant)._replace(identity=f"azd login {person}")


def _cached_logins(document: Document, user: dict[str, Any]) -> Iterator[tuple[Found, bool]]:
    current = user.get("homeAccountId")
    if document.source.path.endswith(".bin"):
        if document.data:
            yield _of_account(user, "encrypted login"), bool(current)
        return
    accounts = loose.mapping(loose.mapping(load_json(document.text)).get("Account"))
    names = {
        loose.text(account.get("username")).lower()
        for account in map(loose.mapping, accounts.values())
        if current and account.get("home_account_id") == current
    }
    for found in az.cached_logins(document):
        yield found, found.profile in names


def _service_principal(document: Document, user: dict[str, Any]) -> Iterator[tuple[Found, bool]]:
    """Only the file's name, `cred<tenant>.<client>.<ending>`, says whose it is."""
    name, _, ending = document.source.path.rpartition("/")[2].rpartition(".")
    tenant, _, client = name.removeprefix("cred").rpartition(".")
    found = az.named_key("service principal", client, tenant)
    is_current = (tenant, client) == (user.get("tenantId"), user.get("clientId"))
    if ending == "bin":
        if document.data:
            yield az.login(client, tenant, "encrypted login"), is_current
        return
    entry = loose.mapping(load_json(document.text))
    for secret in loose.secrets(entry, "clientSecret"):
        yield found._replace(secret=secret), is_current
    for bundle in loose.secrets(entry, "clientCertificate"):
        pem = loose.from_base64(bundle)
        if any(token.bare for token in passes.in_text(document.source, pem)):
            yield found._replace(secret=pem, parts=(bundle,)).placed(near=bundle), is_current
        else:
            yield found._replace(secret=bundle), is_current
    if entry.get("federatedAuth"):
        identity = f"azure federation {found.principal}"
        yield found._replace(identity=identity).placed(near="federatedAuth"), is_current


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    """An editor that starts azd serves it tokens for the editor's own login."""
    if room.env.get(variable := "AZD_AUTH_ENDPOINT"):
        yield Found(
            "azure",
            "token server for azd",
            parts=loose.secrets(dict(room.env), "AZD_AUTH_KEY"),
            identity="azd token server",
            variable=variable,
        ).selected(precedence=STORE_DEFAULT)
