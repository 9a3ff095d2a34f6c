"""The JSON forms of Google credentials, which key files, ADC and gcloud's database share."""

import re
from typing import Any

from roomscan.keys.detect import passes
from roomscan.keys.found import Found
from roomscan.keys.stores import ci
from roomscan.keys.stores.aws import credentials
from roomscan.keys.stores.document import EMBEDDED, Document
from roomscan.keys.stores.formats import loose

# gcloud and its ADC login ship with these OAuth clients, secret included.
PUBLIC_CLIENTS = ("32555940559.", "764086051850-")
_IMPERSONATED = re.compile(r"/serviceAccounts/([^/:]+)")
_PROJECT = re.compile(r"@([\w-]+)\.iam\.gserviceaccount\.com")


def keys_in(fields: dict[str, Any], document: Document, account: str = "") -> list[Found]:
    """The credential, then any that it runs as. `account` is gcloud's name for a login."""
    kind = loose.text(fields.get("type"))
    if _is_public_client(fields):
        document.harmless.add(loose.text(fields.get("client_secret")))
    url = loose.text(fields.get("service_account_impersonation_url"))
    target = next(iter(_IMPERSONATED.findall(url.replace("%40", "@"))), "")
    if kind == "impersonated_service_account":
        sources = keys_in(loose.mapping(fields.get("source_credentials")), document)
        handle = f"gcp behind {target} {account} {document.source.path} {len(sources)}"
        if sources:
            sources[0] = sources[0].linked(handles=(handle, EMBEDDED))
        return [impersonation(target, handle).placed(near="_impersonation_url"), *sources]
    if kind == "external_account":
        return _external(fields, target, document)
    if kind == "gce":
        # gcloud records the machine's own account once it has used it.
        email = loose.text(fields.get("service_account_email")) or account
        found = _named("attached service account", email)
        return [found._replace(identity=f"gcp metadata {email}")]
    if kind == "service_account_p12":
        email = loose.text(fields.get("client_email")) or account
        found = _named("service account key", email)._replace(identity=f"gcp p12 {email}")
        parts = loose.secrets(fields, "private_key", "p12_base64", "password")
        return [found._replace(parts=parts)]
    if "private_key" in fields and "client_email" in fields:
        return _service_account(fields, document)
    if kind.endswith("authorized_user") or "client_id" in fields:
        return _user(fields, account)
    return []


def _is_public_client(fields: dict[str, Any]) -> bool:
    return loose.text(fields.get("client_id")).startswith(PUBLIC_CLIENTS)


def _named(kind: str, email: str) -> Found:
    project = _PROJECT.search(email)
    name = email or None
    return Found("gcp", kind, profile=name, principal=name, account=project[1] if project else None)


def impersonation(chain: str, source: str) -> Found:
    """The impersonated account. `chain` is gcloud's list of delegates, which ends with it."""
    email = chain.rpartition(",")[2].strip()
    found = _named("impersonated service account", email)
    return found._replace(identity=f"gcp impersonation {email}").linked(via=(source,))


def _service_account(fields: dict[str, Any], document: Document) -> list[Found]:
    pem = loose.text(fields["private_key"])
    if not passes.in_text(document.source, pem):
        return []  # a template
    document.harmless.add(loose.text(fields.get("private_key_id")))
    found = _named("service account key", loose.text(fields["client_email"]))
    project = loose.text(fields.get("project_id")) or found.account
    return [found._replace(secret=pem, account=project).placed(near='"private_key"')]


def _user(fields: dict[str, Any], account: str) -> list[Found]:
    parts = loose.secrets(fields, "rapt_token", "access_token", "token")
    if not _is_public_client(fields):
        parts += loose.secrets(fields, "client_secret")
    # A gcloud login and an ADC login are two keys, even of one person.
    found = (
        _named("login", account or loose.text(fields.get("account")))
        ._replace(parts=parts, identity=f"gcloud login {account}" if account else None)
        .lasting(renewable=True, rotates=True)
    )
    return [found._replace(secret=token) for token in loose.secrets(fields, "refresh_token")]


def _external(fields: dict[str, Any], target: str, document: Document) -> list[Found]:
    audience = loose.text(fields.get("audience"))
    source = loose.mapping(fields.get("credential_source"))
    if path := loose.text(source.get("file")):
        document.room.follow(document.resolve(path))
    from_aws = loose.text(source.get("environment_id")).startswith("aws")
    found = (
        _named("federated identity", target)
        ._replace(
            principal=target or audience.rpartition("/")[2] or None,
            identity=f"gcp federation {audience} {target}",
        )
        .linked(via=(credentials.IN_EFFECT,) if from_aws else ())
        .placed(near='"audience"')
    )
    if minter := ci.minter_at(loose.text(source.get("url")), loose.mapping(source.get("headers"))):
        handle = f"gcp behind {document.source.path}"
        return [found.linked(via=(handle,)), minter.linked(handles=(handle, EMBEDDED))]
    return [found]
