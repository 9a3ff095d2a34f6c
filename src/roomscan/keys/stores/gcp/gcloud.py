"""Google key files, application default credentials (ADC), gcloud's folder, and the variables."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import load_json
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.keys.stores.gcp import credentials as gcp_credentials
from roomscan.keys.stores.gcp import settings as gcloud_settings
from roomscan.keys.stores.gcp import terraform as gcp_terraform
from roomscan.keys.stores.gcp.settings import ADC_FILE, account_handle, variable_for
from roomscan.model import UnreadableError
from roomscan.system.letter_case import real_path

# Handles by which other stores say that they run as gcloud's identity, or as the libraries'.
IN_EFFECT = "gcloud in effect"
ADC = "gcp application default"

# gcloud and the libraries choose apart, so the choice of each is in effect, at the same rank.
_CHOSEN = STORE_DEFAULT
_BOTO_SETTING = re.compile(r"(?m)^(\w+) *= *(\S+)")


def parse(document: Document) -> Iterator[Found]:
    readers = {
        "gcloud-credentials": _logins,
        "gcloud-access-tokens": _access_tokens,
        "gcloud-configuration": _configuration,
        "gcloud-legacy": _legacy_copy,
        "gcloud-token-file": _token_file,
    }
    return readers.get(document.store, _key_file)(document)


def _key_file(document: Document) -> Iterator[Found]:
    keys = gcp_credentials.keys_in(loose.mapping(load_json(document.text)), document)
    if keys and document.source.live:
        keys[0] = _as_chosen_file(keys[0], document)
    if document.store == "gcp-adc":
        keys = [key.selected(logout="gcloud auth application-default revoke") for key in keys]
    yield from keys


def _as_chosen_file(found: Found, document: Document) -> Found:
    """The key of a file, marked with each variable and tool that chooses that file."""
    room = document.room

    def is_this(path: str | None) -> bool:
        resolved = path and room.machine.resolve(path)
        return bool(resolved and real_path(resolved) == document.source.file)

    gcloud = room.once(gcloud_settings.live)
    variables = [template[1:] for template in document.entry["moved"] if "/" not in template]
    selected_by = tuple(name for name in variables if is_this(room.env.get(name)))
    found = found.selected(selected_by=selected_by)
    found = gcp_terraform.from_source(found, selected_by, room)
    default = os.path.join(gcloud.folder, ADC_FILE)
    if is_this(room.env.get("GOOGLE_APPLICATION_CREDENTIALS") or default):
        found = found.linked(handles=(*found.links.handles, ADC))
        if not gcp_terraform.replaces_default(room):
            found = found.selected(precedence=_CHOSEN)
    for settings in (gcloud.settings, *gcloud.configurations.values()):
        if is_this(settings.access_token_file or settings.credential_file_override):
            found = _known_to_gcloud(found, settings._replace(access_token="").source, room)
    return found


def _known_to_gcloud(found: Found, handle: str, room: Surroundings) -> Found:
    """The key, named after the configurations that sign in with it."""
    gcloud = room.once(gcloud_settings.live)
    names = tuple(
        name
        for name, settings in gcloud.configurations.items()
        if settings.source == handle and not settings.impersonate_service_account
    )
    found = found.linked(handles=(*found.links.handles, handle)).selected(names=names)
    if handle == gcloud.settings.source and not gcloud.settings.impersonate_service_account:
        return _in_effect(found, room)
    return found


def _in_effect(found: Found, room: Surroundings) -> Found:
    selectors = filter(room.env.get, ("CLOUDSDK_CORE_ACCOUNT", "CLOUDSDK_ACTIVE_CONFIG_NAME"))
    return found.linked(handles=(*found.links.handles, IN_EFFECT)).selected(
        precedence=_CHOSEN, selected_by=(*found.selection.selected_by, *selectors)
    )


def _rows(database: str | bytes, table: str) -> list[dict[str, Any]]:
    from roomscan.room import sqlite

    if not database:
        return []
    with sqlite.connect(database) as connection:
        # A view of that name would run the database's own expressions.
        stored = "select 1 from sqlite_master where type = 'table' and rootpage > 0 and name = ?"
        if not connection.execute(stored, [table]).fetchone():
            raise UnreadableError("no-table", table)
        cursor = connection.execute(f"select * from {table}")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, map(_cell_text, row), strict=True)) for row in cursor]


def _cell_text(cell: object) -> object:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


def _account(row: dict[str, Any]) -> str:
    """A row's account, without the `#` and domain that follow it outside the public cloud."""
    return loose.text(row["account_id"]).partition("#")[0]


def _login(account: str, value: str, document: Document) -> list[Found]:
    keys = gcp_credentials.keys_in(loose.mapping(load_json(value)), document, account)
    if keys:
        logout = shlex.join(["gcloud", "auth", "revoke", account])
        choose = shlex.join(["gcloud", "config", "set", "account", account])
        keys[0] = keys[0]._replace(profile=account).selected(logout=logout, make_default=choose)
    return keys


def _logins(document: Document) -> Iterator[Found]:
    for row in _rows(document.database, "credentials"):
        account = _account(row)
        keys = _login(account, row["value"], document)
        if keys and document.source.live:
            keys[0] = _known_to_gcloud(keys[0], account_handle(account), document.room)
        yield from keys


def _access_tokens(document: Document) -> Iterator[Found]:
    """A cached token is a location of its login, if that is still there."""
    beside = document.resolve("credentials.db")
    rows = _rows(beside, "credentials") if beside and document.room.read(beside) else []
    logins = {row["account_id"]: row["value"] for row in rows}
    for row in _rows(document.database, "access_tokens"):
        account = _account(row)
        tokens = loose.secrets(row, "access_token", "id_token", "rapt_token")
        if keys := _login(account, logins.get(row["account_id"], ""), document):
            yield keys[0]._replace(parts=keys[0].parts + tokens)
        elif tokens:
            found = Found("gcp", "access token", tokens[0], tokens[1:], principal=account)
            yield found.lasting(rotates=True, expires=to_seconds(row.get("token_expiry")))


def _legacy_copy(document: Document) -> Iterator[Found]:
    """gcloud keeps a copy of each login for gsutil and bq, in a folder named after the account."""
    *_, account, name = document.source.path.split("/")
    if name == "adc.json":
        yield from _login(account, document.text, document)
    elif name == ".boto":
        fields = dict(_BOTO_SETTING.findall(document.text))
        if password := fields.get("gs_service_key_file_password"):
            p12 = {"type": "service_account_p12", "password": password}
            yield from gcp_credentials.keys_in(p12, document, account)
        fields["refresh_token"] = fields.get("gs_oauth2_refresh_token")
        yield from gcp_credentials.keys_in({"client_id": ""} | fields, document, account)
    elif name.endswith(".p12"):
        yield from gcp_credentials.keys_in({"type": "service_account_p12"}, document, account)
    elif any(client in document.text for client in gcp_credentials.PUBLIC_CLIENTS):
        document.harmless.update(re.findall(r'"client_secret": *"([^"]+)', document.text))


def _token_file(document: Document) -> Iterator[Found]:
    for token in document.text.split()[:1]:
        yield _as_chosen_file(Found("gcp", "access token", token).lasting(rotates=True), document)


def _configuration(document: Document) -> Iterator[Found]:
    room, live = document.room, document.source.live
    settings = gcloud_settings.settings_in(document.text)
    if document.resolve("."):
        for path, store in (
            (settings.access_token_file, "gcloud-token-file"),
            (settings.credential_file_override, "gcp-key-file"),
        ):
            room.follow(path and room.machine.resolve(path), store, live)
    if chain := settings.impersonate_service_account:
        name = document.source.path.rpartition("/")[2].removeprefix("config_")
        gcloud = room.once(gcloud_settings.live)
        active = live and name == gcloud.active
        found = (
            gcp_credentials.impersonation(chain, settings.source)
            .linked(via=(settings.source, gcloud.settings.source) if active else (settings.source,))
            .selected(names=(name,))
            .placed(near=chain)
        )
        chosen = active and chain == gcloud.settings.impersonate_service_account
        yield _in_effect(found, room) if chosen else found


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    env = dict(room.env)
    for variable in (variable_for("access_token"), gcp_terraform.TOKEN):
        for token in loose.secrets(env, variable):
            found = Found("gcp", "access token", token, variable=variable).lasting(rotates=True)
            if variable.startswith("CLOUDSDK"):
                yield _known_to_gcloud(
                    found, gcloud_settings.GcloudSettings(access_token=token).source, room
                )
            else:
                yield gcp_terraform.from_source(found, [variable], room)
    if chain := env.get(variable := variable_for("impersonate_service_account")):
        found = gcp_credentials.impersonation(
            chain, room.once(gcloud_settings.live).settings.source
        )
        yield _in_effect(found._replace(variable=variable), room)
    yield from gcp_terraform.inline_keys(room)
    yield from gcp_terraform.impersonations(room, ADC)
