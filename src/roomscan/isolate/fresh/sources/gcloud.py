"""gcloud's accounts, and the service accounts that its configurations impersonate."""

import json
import shlex
from collections.abc import Sequence

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.provision import (
    Answer,
    Provision,
    RefusedError,
    Supply,
    required_text,
    whole_file,
)
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.keys.stores.gcp import settings as gcloud_settings
from roomscan.keys.stores.gcp.settings import GcloudSettings, variable_for
from roomscan.model import Grant, Key, Location

# Unlike `gcloud auth print-access-token`, this also says when the token expires.
_ASK = ("gcloud", "config", "config-helper", "--min-expiry=20m", "--format=json", "--quiet")


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    entries = _entries(context, key)
    settings = _settings(context, key)
    if not (entries and settings):
        return None
    if len([each for each in context.granted_keys("gcp") if _entries(context, each)]) > 1:
        why = "gcloud takes one token from a file, and several of its accounts are granted"
        raise RefusedError(why, "Grant one gcloud account to each agent, and name it with --agent.")
    outside = context.outside
    outside.require_trusted(outside.stores.once(gcloud_settings.live).folder)
    for at in entries:
        outside.settings_file(at)
    command = outside.command(_ASK, env=_as_variables(settings))
    cure = "run `{}`".format(shlex.join(["gcloud", "auth", "login", settings.account]))
    supply = Supply(key.label, command, _read, context.answer_file(key), cure)
    inside = GcloudSettings(account=key.profile or "", access_token_file=supply.file)
    # Of the settings that choose a credential, only these could still win over the file.
    names = map(variable_for, ("account", "access_token_file", "impersonate_service_account"))
    variables = _as_variables(inside)
    return Provision(entries, [supply], variables={name: variables[name] for name in names})


def held_to_account(context: Context, accounts: Sequence[Key]) -> dict[str, str]:
    """Variables that hold a plugin or a helper to a granted Google account.

    Such a program answers with the account's own access token, which opens all that it does.
    """
    for account in accounts:
        if account.id not in context.granted:
            why = f"its token would be that of the {account.label}, which nobody granted"
            raise RefusedError(
                why, f"Run `roomscan grant {account.id}` if the agent may have that."
            )
    settings = next(filter(None, (_settings(context, each) for each in accounts)), None)
    return _as_variables(settings) if settings else {}


def held_to_account_in_effect(context: Context) -> dict[str, str]:
    accounts = [key for _, key in context.scene.in_effect.get("gcp", ())]
    of_gcloud = [key for key in accounts if _entries(context, key)]
    if not (of_gcloud or accounts):
        why = "its token would be that of whichever Google account signs in next"
        raise RefusedError(why, "Run `gcloud auth login`, and grant that account too.")
    return held_to_account(context, of_gcloud or accounts)


def _entries(context: Context, key: Key) -> list[Location]:
    return context.outside.entries(key, "gcloud-credentials", "gcloud-configuration")


def _settings(context: Context, key: Key) -> GcloudSettings | None:
    """The settings with which gcloud signs in as this key, and no other."""
    outside = context.outside
    if outside.entries(key, "gcloud-credentials"):
        return GcloudSettings(account=key.profile or "")
    configurations = outside.stores.once(gcloud_settings.live).configurations
    entries = outside.entries(key, "gcloud-configuration")
    names = (name for at in entries for name in at.selection.names)
    return next((configurations[name] for name in names if name in configurations), None)


def _as_variables(settings: GcloudSettings) -> dict[str, str]:
    """An empty variable switches off what the active configuration sets."""
    return {variable_for(name): value for name, value in settings._asdict().items()}


def _read(output: str) -> Answer:
    credential = json.loads(output)["credential"]
    token = required_text(credential["access_token"])
    return Answer(whole_file(token), to_seconds(credential.get("token_expiry")))
