"""The AWS CLI's token caches. A cache is a location of the profile that it serves."""

import hashlib
import json
import os
from collections.abc import Iterator
from typing import Any

from roomscan.keys.detect.reveal.aws import key_pair
from roomscan.keys.found import Found
from roomscan.keys.stores.aws import profiles as aws_profiles
from roomscan.keys.stores.aws.profiles import Options
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import ini, loose
from roomscan.keys.stores.formats.structured import load_json
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import UnreadableError


def parse(document: Document) -> Iterator[Found]:
    cache = loose.mapping(load_json(document.text))
    served = _served(document)
    token = cache.get("accessToken")
    if isinstance(token, dict):
        yield _of_profile(_console_login_keys(token, cache, document), served)
    elif isinstance(fields := cache.get("Credentials"), dict):
        if arn := cache.get("AssumedRoleUser", {}).get("Arn"):
            served = [aws_profiles.role(arn)]
        yield _of_profile(_role_keys(fields), served)
    elif token and ("startUrl" in cache or document.source.store):
        yield from _sso_token(cache, served, document.room)
    elif document.source.store and isinstance(cache.get("clientSecret"), str):
        document.harmless.add(cache["clientSecret"])  # a registration alone signs nobody in


def _console_login_keys(token: dict[str, Any], cache: dict[str, Any], document: Document) -> Found:
    keys = key_pair(token["accessKeyId"], token["secretAccessKey"], token.get("sessionToken"))
    renewal = _texts(cache, "refreshToken", "dpopKey", "idToken")
    # The body of the PEM key would otherwise count as a private key of its own.
    document.harmless.add("".join(str(cache.get("dpopKey", "")).split("\n")[1:-2]))
    return keys._replace(parts=keys.parts + renewal).lasting(
        renewable="refreshToken" in cache, expires=to_seconds(token.get("expiresAt"))
    )


def _role_keys(fields: dict[str, Any]) -> Found:
    keys = key_pair(fields["AccessKeyId"], fields["SecretAccessKey"], fields.get("SessionToken"))
    return keys.lasting(expires=to_seconds(fields.get("Expiration")))


def _texts(cache: dict[str, Any], *names: str) -> tuple[str, ...]:
    values = tuple(filter(None, map(cache.get, names)))
    if not all(isinstance(value, str) for value in values):
        raise UnreadableError("not-a-token")
    return values


def _served(document: Document) -> list[Found]:
    """The roles and logins of the profiles that this cache file is for."""
    name, room = os.path.basename(document.source.path), document.room
    served = room.once(_live_profiles_by_cache).get(name, [])
    if served or document.source.store:
        return served
    # In a copy of the whole folder, the copy's own config says which profiles these are.
    try:
        sections = ini.sections(room.read(document.resolve("../../config")) or "")
    except UnreadableError:
        return []
    return _profiles_by_cache(aws_profiles.from_sections(sections, {})).get(name, [])


def _of_profile(keys: Found, served: list[Found]) -> Found:
    if not served:
        return keys
    profile = served[0]
    return keys._replace(
        kind=profile.kind,
        identity=profile.identity,
        account=profile.account or keys.account,
        principal=profile.principal,
    ).linked(family=profile.links.family)


def _sso_token(cache: dict[str, Any], served: list[Found], room: Surroundings) -> Iterator[Found]:
    session = "aws sso " + str(cache.get("startUrl", "")).rstrip("/#")
    values = _texts(cache, "accessToken", "refreshToken", "clientSecret")
    login = Found("aws", "SSO session", identity=session).linked(family=session)
    # The login opens every role of its person, listed or not, so it is a key of its own.
    for found in (login.linked(handles=(session, *_logins(served))), *served):
        # The tokens are parts and not the secret: one shared secret would make forty roles one key.
        found = found._replace(parts=values).selected(logout="aws sso logout")
        yield _with_expiry(found, cache, room)


def _logins(roles: list[Found]) -> Iterator[str]:
    """The roles' handles for their login, since a cache may spell the portal another way."""
    return (handle for role in roles for handle in role.links.via)


def _with_expiry(found: Found, cache: dict[str, Any], room: Surroundings) -> Found:
    registered_until = to_seconds(cache.get("registrationExpiresAt"))
    registered = registered_until is None or registered_until > room.machine.now
    renewable = registered and bool(cache.get("refreshToken"))
    return found.lasting(expires=to_seconds(cache.get("expiresAt")), renewable=renewable)


def with_sso_expiry(role: Found, options: Options, room: Surroundings) -> Found:
    """An SSO profile lives as long as its session's cached token."""
    path = room.machine.resolve("~/.aws/sso/cache/" + aws_profiles.sso_cache_name(options))
    try:
        return _with_expiry(role, loose.mapping(load_json(room.read(path) or "")), room)
    except UnreadableError:
        return role


def _live_profiles_by_cache(room: Surroundings) -> dict[str, list[Found]]:
    return _profiles_by_cache(room.once(aws_profiles.live_profiles))


def _profiles_by_cache(profiles: aws_profiles.Profiles) -> dict[str, list[Found]]:
    served: dict[str, list[Found]] = {}
    for options in map(profiles.merged, profiles.names()):
        if "sso_account_id" in options:
            role = aws_profiles.sso_role(options)
            for name in (aws_profiles.sso_cache_name(options), _role_cache_name(options)):
                served.setdefault(name, []).append(role)
        if session := options.get("login_session"):
            name = hashlib.sha256(session.encode()).hexdigest() + ".json"
            served[name] = [aws_profiles.login(session)]
    return served


def _role_cache_name(options: Options) -> str:
    request = {"accountId": options["sso_account_id"], "roleName": options.get("sso_role_name")}
    if "sso_session" in options:
        request["sessionName"] = options["sso_session"]
    else:
        request["startUrl"] = options.get("sso_start_url")
    text = json.dumps(request, sort_keys=True, separators=(",", ":"))
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest() + ".json"
