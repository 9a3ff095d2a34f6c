"""gh's hosts.yml with the granted logins alone."""

from typing import Any

from roomscan.keys.copies.portion import Copy, Portion
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml, load_yaml


def copy(text: str, portion: Portion) -> Copy:
    hosts = {}
    for host, settings in loose.mapping(load_yaml(text)).items():
        users = [
            next(iter(at.selection.names), "")
            for key, at in portion.granted
            if any(str(host).lower() == (each.host or "github.com") for each in key.opens)
        ]
        if users:
            hosts[host] = _of_users(loose.mapping(settings), users)
    return Copy(dump_yaml(hosts))


def _of_users(settings: dict[str, Any], granted: list[str]) -> dict[str, Any]:
    saved = loose.mapping(settings.get("users"))
    result = {name: value for name, value in settings.items() if name != "users"}
    if users := {user: fields for user, fields in saved.items() if str(user) in granted}:
        result["users"] = users
    if loose.text(settings.get("user")) not in granted:
        # As `gh auth switch` would leave it.
        result.pop("oauth_token", None)
        result |= {"user": granted[0], **loose.mapping(users.get(granted[0]))}
    return result
