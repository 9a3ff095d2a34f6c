"""Registry logins that a credential helper keeps for Docker, Podman or Helm."""

import base64
import json
from typing import Any

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.provision import (
    Answer,
    Provision,
    RefusedError,
    Rewrite,
    Supply,
    required_text,
)
from roomscan.isolate.fresh.sources import gcloud
from roomscan.keys.stores import docker, logins
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_json, load_json
from roomscan.model import Grant, Key

_GOOGLE_HELPERS = ("gcloud", "gcr")
_IDENTITY_TOKEN = "<token>"  # the user name with which a helper marks its secret as one


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside = context.outside
    entries = outside.entries(key, "docker", "podman", "helm-registry")
    if not (key.pointer and entries):
        return None
    supplies = []
    for at in entries:
        file = outside.settings_file(at)
        registry = next(iter(at.selection.names), grant.host)
        if not registry:
            why = "it answers for any registry, and the grant names none"
            raise RefusedError(why, f'Add `host = "…"` to the grant at {grant.declared}.')
        # Docker Hub's web login lies beside its registry's, and opens the whole account.
        if registry not in docker.HUB_WEB_TOKENS:
            supplies.append(_supply(context, key, file, registry))
    # The copy names no helper, and gets the login itself once the audit has passed.
    rewrites = [Rewrite(each.file, lambda text: text or "{}\n") for each in supplies]
    return Provision(entries, supplies, rewrites)


def _supply(context: Context, key: Key, file: str, registry: str) -> Supply:
    config = loose.mapping(load_json(context.outside.stores.read(file) or ""))
    helper = loose.mapping(config.get("credHelpers")).get(registry) or config.get("credsStore")
    env = gcloud.held_to_account_in_effect(context) if helper in _GOOGLE_HELPERS else {}
    words = [f"docker-credential-{helper}", "get"]

    def read(output: str) -> Answer:
        fields = json.loads(output)
        user, secret = loose.text(fields.get("Username")), required_text(fields["Secret"])
        return Answer(lambda text: _with_login(text, registry, user, secret), account=user)

    host = logins.split_url(registry).host or registry
    cure = f"run `docker login {host}`, or sign in to the cloud that its helper asks"
    return Supply(
        key.label, context.outside.command(words, env=env, text=registry), read, file, cure
    )


def _with_login(text: str, registry: str, user: str, secret: str) -> str:
    config: dict[str, Any] = loose.mapping(load_json(text))
    if user == _IDENTITY_TOKEN:
        login = {"identitytoken": secret}
    else:
        login = {"auth": base64.b64encode(f"{user}:{secret}".encode()).decode()}
    config.setdefault("auths", {})[registry] = login
    return dump_json(config)
