"""AWS credentials and config files, and the AWS variables."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.detect.reveal.aws import key_pair
from roomscan.keys.found import Evidence, Found
from roomscan.keys.stores import pointers
from roomscan.keys.stores.aws import cache as aws_cache
from roomscan.keys.stores.aws import profiles as aws_profiles
from roomscan.keys.stores.aws.profiles import Options, Profiles
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import ini, lines, loose
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import Sign

# Handles by which other stores say that they run as an AWS identity.
ENV_KEYS = "aws env"
IN_EFFECT = "aws in effect"

_PROFILE_VARIABLES = ("AWS_DEFAULT_PROFILE", "AWS_PROFILE")
_CONTAINER = ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
# botocore's provider chain.
_ENV, _ROLE, _WEB_IDENTITY, _PROFILE, _LEGACY_FILE, _BOTO_FILE, _CONTAINER_ROLE = range(7)
# The options that make up each kind of credential. One profile may hold several kinds.
_STATIC_KEY_OPTIONS = "aws_(?:access_key_id|secret_access_key|session_token|security_token)"
_OPTIONS = {
    "credentials": _STATIC_KEY_OPTIONS,
    "config": _STATIC_KEY_OPTIONS,
    "role": "role_.*|source_profile|credential_source|web_identity_token_file",
    "sso": "sso_.*",
    "login": "login_session",
    "process": "credential_process",
}


class _ProfileCredential(NamedTuple):
    section: str
    kind: str  # a name in _OPTIONS
    found: Found


def profile_handle(name: str, scope: str = "") -> str:
    return f"aws profile {name} {scope}"


def parse(document: Document) -> Iterator[Found]:
    if document.store == "aws-credential-file":
        yield from _credential_file(document)
        return
    sections = ini.sections(document.text)
    if document.store == "boto":
        if found := _static_keys(sections.get("Credentials", {})):
            yield found.selected(precedence=_BOTO_FILE)
        return
    yield from (credential.found for credential in _credentials(document, sections))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The granted profiles, each with its settings and only its granted kinds of credential."""
    sections = ini.sections(document.text)
    granted_kinds: dict[str, set[str]] = {}
    for section, kind, found in _credentials(document, sections):
        if wanted.keeps(found):
            granted_kinds.setdefault(section, set()).add(kind)
    profiles = _profiles_in_use(wanted) if document.store == "aws-config" else set()
    kept = {
        section: _without_other_kinds(options, granted_kinds.get(section, set()))
        for section, options in sections.items()
        if section in granted_kinds or aws_profiles.name_in_config(section) in profiles
    }
    kept |= _sections_named_by(kept, sections)
    text = ini.written(kept, wanted.edits(), equals=" = ")
    bundles = (options.get("ca_bundle") for options in ini.sections(text).values())
    return StoreCopy(text.encode(), [NamedFile(path) for path in bundles if path])


def _profiles_in_use(wanted: Wanted) -> set[str]:
    """The default profile is among them, since its settings also serve keys in variables."""
    places = (at for key in wanted.of_service("aws") for at in key.locations)
    return {"default", *(name for at in places for name in at.selection.names)}


def _without_other_kinds(options: Options, kinds: set[str]) -> Options:
    barred = "|".join(set(_OPTIONS.values()) - {_OPTIONS[kind] for kind in kinds})
    return {name: value for name, value in options.items() if not re.fullmatch(barred, name)}


def _sections_named_by(profiles: ini.Sections, sections: ini.Sections) -> ini.Sections:
    """The `[sso-session x]` and `[services x]` sections that these profiles use."""
    named = {}
    for kind, option in (("sso-session", "sso_session"), ("services", "services")):
        used = {lines.unquoted(each[option]) for each in profiles.values() if option in each}
        for section, options in sections.items():
            if aws_profiles.name_in_config(section, kind) in used:
                named[section] = options
    return named


def _credentials(document: Document, sections: ini.Sections) -> Iterator[_ProfileCredential]:
    source = document.source
    file = "config" if document.store == "aws-config" else "credentials"
    if source.live:
        profiles, scope = document.room.once(aws_profiles.live_profiles), ""
    else:
        # A copy may be of either file; those in one folder belong together.
        profiles, scope = aws_profiles.from_sections(sections, sections), _folder(source.path)
    for section, options in sections.items():
        in_config = aws_profiles.name_in_config(section)
        name = section if file == "credentials" and source.live else in_config or section
        ignored = section == "DEFAULT" or (file == "config" and source.live and not in_config)
        merged = options if ignored else options | profiles.merged(name)
        entries = [] if ignored else list(_pointers(document, name, options, merged, scope))
        if keys := _static_keys(options):
            entries.append((file if source.live or not in_config else "config", keys))
        for kind, found in entries:
            found = found._replace(profile=name).placed(near=found.position.near or f"[{section}]")
            if ignored:
                found = found.selected(live=False)
            else:
                found = _in_profile(found, kind, name, profiles, scope, document.room)
            yield _ProfileCredential(section, kind, found)


def _folder(path: str) -> str:
    return os.path.dirname(path) or "."


def _in_profile(
    found: Found, kind: str, name: str, profiles: Profiles, scope: str, room: Surroundings
) -> Found:
    if scope and kind in ("config", "credentials"):
        return found.linked(handles=(profile_handle(name, scope), f"aws source {name} {scope}"))
    handles = [f"aws source {name} {scope}"] if profiles.as_source(name) == kind else []
    if profiles.winner(name) != kind:
        return found.linked(handles=tuple(handles)).selected(live=False)
    handles.append(profile_handle(name, scope))
    selected = next(filter(None, map(room.env.get, _PROFILE_VARIABLES)), "default")
    if name == selected and not scope:
        assumes = kind == "role" and "web_identity_token_file" not in profiles.merged(name)
        found = found.selected(precedence=_ROLE if assumes else _PROFILE)
        if not room.env.get("AWS_ACCESS_KEY_ID"):
            handles.append(IN_EFFECT)
    variables = tuple(each for each in _PROFILE_VARIABLES if room.env.get(each) == name)
    return found.linked(handles=tuple(handles)).selected(selected_by=variables)


def _static_keys(options: Options) -> Found | None:
    # botocore would keep a trailing comment in the value; the key before it is still a key.
    key_id, secret, token, old_token = (
        next(iter(options.get(f"aws_{field}", "").split()), "").strip("\"'")
        for field in ("access_key_id", "secret_access_key", "session_token", "security_token")
    )
    if is_placeholder(key_id) or is_placeholder(secret):
        return None
    found = key_pair(key_id, secret, token, old_token)
    return found._replace(account=found.account or options.get("aws_account_id")).placed(
        near=key_id
    )


def _pointers(
    document: Document, name: str, own: Options, merged: Options, scope: str
) -> Iterator[tuple[str, Found]]:
    if "role_arn" in own:
        found = aws_profiles.role(merged["role_arn"])
        if "web_identity_token_file" in merged:
            path = document.resolve(merged["web_identity_token_file"])
            yield "role", _web_identity(found, path, document.room)
        elif "source_profile" in merged or "credential_source" in merged or document.source.live:
            source = merged.get("source_profile")
            via = [f"aws source {source} {scope}"] if source else []
            if merged.get("credential_source", "").lower() == "environment":
                via.append(ENV_KEYS)
            traits = (Sign("mfa"),) if "mfa_serial" in merged else ()
            yield "role", found._replace(signs=traits).linked(via=tuple(via))
    if "sso_account_id" in own:
        found = aws_profiles.sso_role(merged)
        yield "sso", aws_cache.with_sso_expiry(found, merged, document.room) if not scope else found
    if "login_session" in own:
        yield "login", aws_profiles.login(merged["login_session"])
    if "credential_process" in own:
        target = pointers.command_target(merged["credential_process"])
        yield "process", Found("aws", "credential process", identity=f"aws {name} {target}")


def _web_identity(role: Found, token_file: str | None, room: Surroundings) -> Found:
    return role._replace(kind="web identity role", parts=_token_in(token_file, room))


def _token_in(file: str | None, room: Surroundings) -> tuple[str, ...]:
    token = room.follow_and_read(file).strip()
    return (token,) if token else ()


def _credential_file(document: Document) -> Iterator[Found]:
    fields = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(\S+)", document.text))
    if "AWSAccessKeyId" in fields and "AWSSecretKey" in fields:
        found = key_pair(fields["AWSAccessKeyId"], fields["AWSSecretKey"])
        yield found.selected(precedence=_LEGACY_FILE)


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    env = {name: value for name, value in room.env.items() if value}
    if keys := _static_keys({name.lower(): env[name] for name in env if name.startswith("AWS_")}):
        keys = keys.linked(handles=(ENV_KEYS, IN_EFFECT)).selected(precedence=_ENV)
        if keys.kind.startswith("temporary"):
            keys = keys.lasting(expires=to_seconds(env.get("AWS_CREDENTIAL_EXPIRATION")))
        yield keys._replace(variable="AWS_ACCESS_KEY_ID")
        yield keys._replace(variable="AWS_SECRET_ACCESS_KEY")
    if "AWS_WEB_IDENTITY_TOKEN_FILE" in env and "AWS_ROLE_ARN" in env:
        path = room.machine.resolve(env["AWS_WEB_IDENTITY_TOKEN_FILE"])
        role = _web_identity(aws_profiles.role(env["AWS_ROLE_ARN"]), path, room)
        for variable in ("AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"):
            yield (
                role._replace(variable=variable)
                .linked(handles=(IN_EFFECT,))
                .selected(precedence=_WEB_IDENTITY)
            )
    for variable in filter(env.__contains__, _CONTAINER):
        file = env.get("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")
        in_file = _token_in(room.machine.resolve(file), room) if file else ()
        yield Found(
            "aws",
            "container role",
            parts=(*in_file, *loose.secrets(env, "AWS_CONTAINER_AUTHORIZATION_TOKEN")),
            identity="aws container role",
            variable=variable,
        ).selected(precedence=_CONTAINER_ROLE)
    for variable, value in env.items():
        if variable.startswith("AWS_BEARER_TOKEN_"):
            yield Found("aws", "bearer token", value, evidence=Evidence.NAME, variable=variable)
