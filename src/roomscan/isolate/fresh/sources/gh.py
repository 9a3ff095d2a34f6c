"""gh's logins whose tokens lie in the keyring."""

from typing import Any

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.provision import Answer, Provision, Rewrite, Supply
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml, load_yaml
from roomscan.model import Grant, Key

# gh would answer with one of these in place of the account's own token.
TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_KEPT_SETTINGS = ("git_protocol",)


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside, host, user = context.outside, key.host, key.profile
    entries = [at for at in outside.entries(key, "gh") if at.selection.live]
    if not (key.pointer and entries and host and user):
        return None
    file = outside.settings_file(entries[0])

    def of_host() -> dict[str, Any]:
        return loose.mapping(loose.mapping(load_yaml(outside.stores.read(file) or "")).get(host))

    settings = of_host()
    words = ["gh", "auth", "token", f"--hostname={host}"]
    # Before 2.40, gh has one account for each host, and neither `users` nor `--user`.
    names_account = "users" in settings
    if names_account:
        words.append(f"--user={user}")

    def read(output: str) -> Answer:
        (token,) = output.split()
        if not names_account and of_host().get("user") != user:
            raise ValueError("another account has signed in")
        return Answer(lambda text: _with_token(text, host, user, token))

    command = outside.command(words, env={"GH_NO_UPDATE_NOTIFIER": "1"}, without=TOKEN_VARIABLES)
    cure = f"unlock the keyring, or sign in as {user} with `gh auth login --hostname {host}`"
    return Provision(
        entries,
        [Supply(key.label, command, read, file, cure)],
        [Rewrite(file, lambda text: _with_account(text, host, user, settings))],
    )


def _with_account(text: str, host: str, user: str, outside: dict[str, Any]) -> str:
    """The account is listed with no token, so the audit inside finds the key that was granted."""
    hosts = loose.mapping(load_yaml(text, keep_spelling=True))
    settings = hosts.setdefault(host, {n: outside[n] for n in _KEPT_SETTINGS if n in outside})
    settings.setdefault("users", {})[user] = {}
    if not settings.get("user") or outside.get("user") == user:
        settings.pop("oauth_token", None)
        settings["user"] = user
    return dump_yaml(hosts).decode()


def _with_token(text: str, host: str, user: str, token: str) -> str:
    hosts = loose.mapping(load_yaml(text, keep_spelling=True))
    hosts[host]["users"][user] = {"oauth_token": token}
    if hosts[host]["user"] == user:
        hosts[host]["oauth_token"] = token
    return dump_yaml(hosts).decode()
