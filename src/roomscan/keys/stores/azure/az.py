"""The Azure CLI's folder, service principal files, and the variables of the SDKs and Terraform."""

import contextlib
import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from roomscan.keys.detect import passes
from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.found import STORE_DEFAULT, Evidence, Found
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_json, load_json
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import UnreadableError
from roomscan.room.source import source_at

# The handle by which other stores say that they run as the CLI's identity.
IN_EFFECT = "az in effect"

_MANAGED = ("systemAssignedIdentity", "userAssignedIdentity")
_SECRET_VARIABLES = {
    "AZURE_CLIENT_SECRET": "client secret",
    "AZURE_PASSWORD": "password",
    "ARM_CLIENT_SECRET": "client secret",
    "ARM_CLIENT_CERTIFICATE": "client certificate",
}
_FILE_VARIABLES = {
    "AZURE_CLIENT_CERTIFICATE_PATH": "client certificate",
    "AZURE_FEDERATED_TOKEN_FILE": "federated identity",
    "ARM_CLIENT_SECRET_FILE_PATH": "client secret",
    "ARM_CLIENT_CERTIFICATE_PATH": "client certificate",
    "ARM_OIDC_TOKEN_FILE_PATH": "federated identity",
}
_ENDPOINTS = {"IDENTITY_ENDPOINT": "IDENTITY_HEADER", "MSI_ENDPOINT": "MSI_SECRET"}


def parse(document: Document) -> Iterator[Found]:
    readers = {
        "azure-token-cache": cached_logins,
        "azure-encrypted": _encrypted,
        "azure-profile": _managed_identities,
    }
    subscriptions = _subscriptions(document)
    for found in readers.get(document.store, _entries)(document):
        own = [each for each in subscriptions if _user_of(each).lower() == found.profile]
        names = [loose.text(each.get(field)) for each in own for field in ("name", "id")]
        found = found.selected(names=tuple(filter(None, names)))
        if found.profile:
            found = found.selected(logout=shlex.join(["az", "logout", "--username", found.profile]))
        if subscription := next(filter(None, (loose.text(each.get("id")) for each in own)), None):
            choose = ["az", "account", "set", "--subscription", subscription]
            found = found.selected(make_default=shlex.join(choose))
        if document.source.live and any(each.get("isDefault") for each in own):
            found = found.linked(handles=(IN_EFFECT,)).selected(precedence=STORE_DEFAULT)
        yield found


def _subscriptions(document: Document) -> list[dict[str, Any]]:
    with contextlib.suppress(UnreadableError):
        profile = loose.mapping(document.beside("azureProfile.json", load_json))
        return loose.mappings(profile.get("subscriptions"))
    return []


def _user_of(subscription: dict[str, Any]) -> str:
    user = subscription.get("user")
    return loose.text(user.get("name")) if isinstance(user, dict) else ""


def named_key(kind: str, name: object, tenant: object) -> Found:
    principal = loose.text(name).lower() or None
    account = loose.text(tenant) or None
    return Found("azure", kind, profile=principal, principal=principal, account=account)


def login(name: object, tenant: object, kind: str = "login") -> Found:
    found = named_key(kind, name, tenant)
    return found._replace(identity=found.principal and f"azure login {found.principal}")


def _with_tokens(found: Found, refresh: list[str], access: list[tuple[str, object]]) -> Found:
    secret, *parts = refresh + [token for token, _ in access]
    times = [to_seconds(expiry) for _, expiry in access]
    # The cache knows more than one token's claims do.
    return found._replace(secret=secret, parts=tuple(parts), evidence=Evidence.SHAPE).lasting(
        rotates=True,
        renewable=bool(refresh),
        expires=None if None in times else max(filter(None, times), default=None),
    )


def cached_logins(document: Document) -> Iterator[Found]:
    principals = _principals_beside(document)
    by_owner = _by_owner(loose.mapping(load_json(document.text)))
    for owner, entries in by_owner.items():
        refresh = [loose.text(each.get("secret")) for each in entries["RefreshToken"]]
        access = [
            (loose.text(e.get("secret")), e.get("expires_on")) for e in entries["AccessToken"]
        ]
        # An id token says who signed in, and opens nothing.
        document.harmless.update(loose.text(each.get("secret")) for each in entries["IdToken"])
        about = next(iter(entries["Account"] + entries["AccessToken"]), {})
        found = login(about.get("username") or owner, about.get("realm"))
        if known := principals.get(owner.lower()):
            yield known._replace(parts=(*known.parts, *(token for token, _ in access)))
        elif about.get("account_source") == "broker":
            tokens = (*refresh, *(token for token, _ in access))
            yield found._replace(kind="login in the system's broker", parts=tokens)
        elif any(refresh) or any(token for token, _ in access):
            yield _with_tokens(found, refresh, access)


def _by_owner(cache: dict[str, Any]) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The entries of a token cache, by their account or client, and then by their kind."""
    by_owner: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for kind in ("Account", "RefreshToken", "AccessToken", "IdToken"):
        for entry in map(loose.mapping, loose.mapping(cache.get(kind)).values()):
            owner = loose.text(entry.get("home_account_id") or entry.get("client_id"))
            by_owner[owner][kind].append(entry)
    return by_owner


def _principals_beside(document: Document) -> dict[str | None, Found]:
    """The service principals that are saved beside a token cache, by client id."""
    principals: dict[str | None, Found] = {}
    with contextlib.suppress(UnreadableError):
        for entry in loose.mappings(document.beside("service_principal_entries.json", load_json)):
            principals |= {found.profile: found for found in _principal(entry, document)}
    return principals


def _entries(document: Document) -> Iterator[Found]:
    """Service principals, in the CLI's list or one to a file, and the logins of an older CLI."""
    content = load_json(document.text)
    for entry in loose.mappings([content] if isinstance(content, dict) else content):
        yield from _in_entry(entry, document)


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """A file of service principals or older logins, with the granted ones alone."""
    content = load_json(document.text)
    entries = loose.mappings([content] if isinstance(content, dict) else content)
    kept = [each for each in entries if any(map(wanted.keeps, _in_entry(each, document)))]
    return StoreCopy(dump_json(content if isinstance(content, dict) and kept else kept).encode())


def _in_entry(entry: dict[str, Any], document: Document) -> Iterator[Found]:
    if "userId" not in entry:
        yield from _principal(entry, document)
        return
    refresh = list(loose.secrets(entry, "refreshToken"))
    # The entry's expiry is in local time with no zone, so the token's own claim is used.
    access = loose.secrets(entry, "accessToken")
    found = login(entry["userId"], loose.text(entry.get("_authority")).rpartition("/")[2])
    if refresh:
        yield _with_tokens(found, refresh, [(token, None) for token in access])
    elif access:
        yield found._replace(secret=access[0])


def _principal(entry: dict[str, Any], document: Document) -> Iterator[Found]:
    client = entry.get("client_id") or entry.get("clientId") or entry.get("servicePrincipalId")
    tenant = entry.get("tenant") or entry.get("tenantId") or entry.get("servicePrincipalTenant")
    found = named_key("service principal", client, tenant)
    for secret in loose.secrets(entry, "client_secret", "clientSecret", "accessToken"):
        yield found._replace(secret=secret)
    for token in loose.secrets(entry, "client_assertion"):
        yield _federated(found, token)
    if path := loose.text(entry.get("certificate") or entry.get("certificateFile")):
        yield _in_file(found.placed(near=path), document.resolve(path), document.room)


def _federated(found: Found, token: str) -> Found:
    return found._replace(identity=f"azure federation {found.principal}", parts=(token,))


def _in_file(found: Found, path: str | None, room: Surroundings) -> Found:
    content = room.follow_and_read(path).strip()
    source = source_at(room.machine, path) if path else None
    if content and found.kind == "federated identity":
        return _federated(found, content)
    if found.kind == "client secret" and not is_placeholder(content):
        return found._replace(secret=content)
    if source and any(token.bare for token in passes.in_text(source, content)):
        return found._replace(secret=content)
    return found._replace(identity=f"azure {found.kind} {found.principal}")


def _encrypted(document: Document) -> Iterator[Found]:
    """The system decrypts these for any program of the same user. The profile names the logins.

    On macOS and Linux the file is empty, and the keyring holds its content.
    """
    is_held = _is_of_person if "msal_token_cache" in document.source.path else _is_of_application
    subscriptions = [
        each for each in _subscriptions(document) if _user_of(each) not in ("", *_MANAGED)
    ]
    logins = [
        login(_user_of(each), each.get("tenantId"), "encrypted login").selected(in_keyring=True)
        for each in filter(is_held, subscriptions)
    ]
    if logins:
        yield from logins
    elif document.data:
        yield Found("azure", "encrypted login", identity=f"azure {document.id_path}")


def _is_of_person(subscription: dict[str, Any]) -> bool:
    return bool(subscription["user"].get("type") == "user")


def _is_of_application(subscription: dict[str, Any]) -> bool:
    return not _is_of_person(subscription)


def _managed_identities(document: Document) -> Iterator[Found]:
    for each in loose.mappings(loose.mapping(load_json(document.text)).get("subscriptions")):
        if _user_of(each) in _MANAGED or loose.mapping(each.get("user")).get("cloudShellID"):
            found = login(_user_of(each), each.get("tenantId"), "managed identity")
            yield found.placed(near=_user_of(each))


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    """The CLI ignores these and the SDKs prefer them, so both choices are in effect."""
    env = dict(room.env)
    for variable, kind in (_SECRET_VARIABLES | _FILE_VARIABLES).items():
        prefix = variable.partition("_")[0]
        name = env.get("AZURE_USERNAME" if kind == "password" else f"{prefix}_CLIENT_ID")
        found = named_key(kind, name, env.get(f"{prefix}_TENANT_ID"))
        found = found._replace(profile=None, variable=variable).selected(precedence=STORE_DEFAULT)
        if variable in _SECRET_VARIABLES:
            yield from (found._replace(secret=each) for each in loose.secrets(env, variable))
        elif path := env.get(variable):
            yield _in_file(found, room.machine.resolve(path), room)
    yield from _managed_identity_in(env)


def _managed_identity_in(env: dict[str, str]) -> Iterator[Found]:
    endpoints = dict(_ENDPOINTS)
    if env.get("ARM_USE_MSI", "").lower() in ("1", "t", "true"):
        endpoints["ARM_USE_MSI"] = ""
    for variable, header in endpoints.items():
        if env.get(variable):
            yield Found(
                "azure",
                "managed identity",
                parts=loose.secrets(env, header),
                identity="azure managed identity",
                variable=variable,
            ).selected(precedence=STORE_DEFAULT)
