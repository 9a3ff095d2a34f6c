"""People's logins to the Azure CLI.

The CLI has no option that takes a token. So the room gets a token cache in MSAL's format, with an
access token for Azure Resource Manager and no refresh token.
"""

import datetime
import json
import os
from typing import Any

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.outside import Outside
from roomscan.isolate.fresh.provision import (
    Answer,
    Provision,
    RefusedError,
    Rewrite,
    Supply,
    required_text,
)
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_json, load_json
from roomscan.model import Grant, Key, UnreadableError

_CLI_CLIENT = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"
# MSAL drops a token five minutes before its end, and only then does the CLI outside give a new one.
# The cache in the room states a later end, so that there is no moment with neither.
_GRACE_SECONDS = 240
# By cloud: the host that signs in, and the scope that the CLI asks for.
_CLOUDS = {
    "AzureCloud": ("login.microsoftonline.com", "https://management.core.windows.net//.default"),
    "AzureChinaCloud": (
        "login.chinacloudapi.cn",
        "https://management.core.chinacloudapi.cn//.default",
    ),
    "AzureUSGovernment": (
        "login.microsoftonline.us",
        "https://management.core.usgovcloudapi.net//.default",
    ),
}

Subscription = dict[str, Any]


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside = context.outside
    entries = outside.entries(key, "azure-token-cache", "azure-encrypted")
    # A service principal's secret comes in as it is, and signs in by itself.
    if not entries or outside.entries(key, "azure-service-principals"):
        return None
    cache = outside.settings_file(entries[0])
    folder = os.path.dirname(cache)
    if outside.entries(key, "azure-encrypted"):
        why = "the CLI is set to encrypt its tokens, and the room has no keyring"
        fix = "Run `az config set core.encrypt_token_cache=false`, and then `az login`."
        raise RefusedError(why, fix)
    for name in ("azureProfile.json", "config", "cliextensions"):
        outside.require_trusted(os.path.join(folder, name))
    profile = os.path.join(folder, "azureProfile.json")
    own = [each for each in _subscriptions(outside, profile) if _user(each) == key.profile]
    if not own:
        raise RefusedError("the CLI lists no subscription for it", "Run `az login` as that user.")
    by_tenant = {each.get("tenantId"): each for each in own}
    supplies = [_supply(outside, key, each, profile, cache) for each in by_tenant.values()]
    granted = {each.profile for each in context.granted_keys("azure")}
    rewrites = [Rewrite(cache, lambda _: "{}\n"), Rewrite(profile, lambda text: _of(text, granted))]
    return Provision(entries, supplies, rewrites)


def _subscriptions(outside: Outside, profile: str) -> list[Subscription]:
    try:
        return _listed(outside.stores.read(profile) or "")
    except UnreadableError:
        return []


def _listed(text: str) -> list[Subscription]:
    return loose.mappings(loose.mapping(load_json(text)).get("subscriptions"))


def _user(subscription: Subscription) -> str:
    return loose.text(loose.mapping(subscription.get("user")).get("name")).lower()


def _supply(
    outside: Outside, key: Key, subscription: Subscription, profile: str, cache: str
) -> Supply:
    if subscription.get("environmentName") not in _CLOUDS:
        why = "it is for a cloud that was registered by hand"
        raise RefusedError(why, "Grant a service principal instead.")
    identifier, tenant = subscription.get("id"), subscription.get("tenantId")

    def read(output: str) -> Answer:
        fields = json.loads(output)
        # The CLI answers for whoever signed in to the subscription last.
        now = (each for each in _subscriptions(outside, profile) if each.get("id") == identifier)
        if {*map(_user, now)} != {key.profile}:
            raise ValueError("another account has signed in")
        token, expires = required_text(fields["accessToken"]), _expiry(fields)
        return Answer(lambda text: _with_token(text, subscription, token, expires), expires)

    words = ["az", "account", "get-access-token", f"--subscription={identifier}", "--output=json"]
    command = outside.command(words, env={"AZURE_CONFIG_DIR": os.path.dirname(cache)})
    cure = f"sign in as {key.profile} with `az login --tenant {tenant}`"
    return Supply(key.label, command, read, cache, cure)


def _expiry(fields: dict[str, Any]) -> float:
    """Releases before 2.54 give only `expiresOn`, in local time."""
    if "expires_on" in fields:
        return float(fields["expires_on"])
    return datetime.datetime.fromisoformat(fields["expiresOn"]).timestamp()


def _with_token(text: str, subscription: Subscription, token: str, expires: float) -> str:
    host, scope = _CLOUDS[subscription["environmentName"]]
    user, tenant = subscription["user"]["name"], subscription["tenantId"]
    owner = {"home_account_id": _user(subscription), "environment": host, "realm": tenant}
    name = "-".join(owner.values()).lower()
    cache = loose.mapping(load_json(text))
    account = {**owner, "local_account_id": user, "username": user, "authority_type": "MSSTS"}
    cache.setdefault("Account", {})[name] = account
    # MSAL looks a token up under this very name.
    parts = (_user(subscription), host, "accesstoken", _CLI_CLIENT, tenant, scope)
    cache.setdefault("AccessToken", {})["-".join(parts).lower()] = {
        **owner,
        "credential_type": "AccessToken",
        "client_id": _CLI_CLIENT,
        "target": scope,
        "token_type": "Bearer",
        "secret": token,
        "expires_on": str(int(expires + _GRACE_SECONDS)),
    }
    return dump_json(cache)


def _of(text: str, users: set[str | None]) -> str:
    """The CLI's profile with these users' subscriptions alone, one of them the default."""
    kept = [each for each in _listed(text) if _user(each) in users]
    if kept and not any(each.get("isDefault") for each in kept):
        kept[0]["isDefault"] = True
    return dump_json({**loose.mapping(load_json(text)), "subscriptions": kept})
