"""Which Google credential Terraform's provider and its state backend would each use."""

import contextlib
from collections.abc import Collection, Iterator
from typing import NamedTuple

from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import load_json
from roomscan.keys.stores.gcp import credentials as gcp_credentials
from roomscan.model import UnreadableError
from roomscan.room.source import Source

TOKEN = "GOOGLE_OAUTH_ACCESS_TOKEN"
_TARGET = "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"

# Of each list the first variable that is set wins. With no source, ADC signs in.
_PROVIDER = (
    (TOKEN, "GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"),
    (_TARGET,),
)
_BACKEND = (
    (TOKEN, "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"),
    ("GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", _TARGET),
)


class _Choice(NamedTuple):
    source: str | None  # the variable that signs in
    target: str | None  # the variable that names an account to impersonate


def _choices(room: Surroundings) -> list[_Choice]:
    return [
        _Choice(*(next(filter(room.env.get, variables), None) for variables in part))
        for part in (_PROVIDER, _BACKEND)
    ]


def _handle(variable: str) -> str:
    return f"terraform signs in by {variable}"


def from_source(found: Found, variables: Collection[str], room: Surroundings) -> Found:
    """A credential that these variables give, as Terraform sees it."""
    for source, target in _choices(room):
        if source and source in variables:
            found = found.linked(handles=(*found.links.handles, _handle(source)))
            if not target:
                found = found.selected(precedence=STORE_DEFAULT)
    return found


def inline_keys(room: Surroundings) -> Iterator[Found]:
    """A variable may hold the key file itself. A broken one is left to the detectors."""
    for variable in dict.fromkeys(source for source, _ in _choices(room) if source):
        with contextlib.suppress(UnreadableError):
            fields = loose.mapping(load_json(room.env[variable]))
            document = Document("gcp-key-file", Source("env", f"${variable}"), b"", room)
            for found in gcp_credentials.keys_in(fields, document)[:1]:
                yield from_source(found._replace(variable=variable), [variable], room)


def replaces_default(room: Surroundings) -> bool:
    """Whether the provider signs in by ADC only to impersonate another account."""
    provider, _ = _choices(room)
    return bool(provider.target and not provider.source)


def impersonations(room: Surroundings, default: str) -> Iterator[Found]:
    """The accounts that Terraform impersonates. `default` is the handle of ADC."""
    provider, backend = _choices(room)
    # The backend counts only if it has variables of its own: it may not be in use at all.
    has_own = any("BACKEND" in (variable or "") for variable in backend)
    for source, target in (provider, backend) if has_own else (provider,):
        if target:
            via = _handle(source) if source else default
            found = gcp_credentials.impersonation(room.env[target], via)
            yield found._replace(variable=target).selected(precedence=STORE_DEFAULT)
