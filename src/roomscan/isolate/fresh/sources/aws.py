"""AWS profiles that sign in by SSO, a role, `aws login` or a `credential_process`."""

import json
import os
import shlex
from collections.abc import Iterator

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.outside import Outside
from roomscan.isolate.fresh.provision import (
    Answer,
    Command,
    Provision,
    RefusedError,
    Rewrite,
    StandIn,
    Supply,
    required_text,
    whole_file,
)
from roomscan.keys.stores.aws import profiles as aws_profiles
from roomscan.keys.stores.aws.profiles import Profiles
from roomscan.keys.stores.formats import ini
from roomscan.keys.stores.formats.edits import Edits
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import Grant, Key
from roomscan.system.letter_case import real_path

_FETCHED_KINDS = ("role", "sso", "login", "process")
_FILES = {"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"}
# The CLI takes commands from the first, and keys from the others.
_OTHER_FILES = ("~/.aws/cli/alias", "~/.aws/cli/cache", "~/.aws/sso/cache", "~/.aws/login/cache")
_PROFILE_VARIABLES = ("AWS_PROFILE", "AWS_DEFAULT_PROFILE")


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside = context.outside
    profiles = outside.stores.once(aws_profiles.live_profiles)
    entries = [
        at for at in outside.entries(key, "aws-config", "aws-credentials") if at.selection.live
    ]
    listed = dict.fromkeys(name for at in entries for name in at.selection.names)
    names = [name for name in listed if _is_fetched(profiles, name)]
    if not names or context.has_granted_sources(key):
        return None
    files = _files(outside)
    config = files["AWS_CONFIG_FILE"]
    # Profiles that are one key differ only in their settings, so one answer serves them all.
    asked = grant.profile if grant.profile in names else names[0]
    supply = Supply(
        key.label,
        _command(outside, profiles, asked, files),
        _read,
        context.answer_file(key),
        _cure(profiles, asked),
    )
    process = shlex.join(context.reader(supply.file))
    is_selected = any(outside.machine.env.get(each) in names for each in _PROFILE_VARIABLES)
    should_select = len(context.granted_keys("aws")) == 1 and not is_selected
    return Provision(
        entries,
        [supply],
        [Rewrite(config, lambda text: _with_process(text, names, process))],
        [StandIn(real_path(config), name) for name in names],
        {"AWS_PROFILE": asked} if should_select else {},
    )


def _is_fetched(profiles: Profiles, name: str) -> bool:
    """False for static keys, and for a role whose token file comes in as it is."""
    has_token_file = "web_identity_token_file" in profiles.merged(name)
    return profiles.winner(name) in _FETCHED_KINDS and not has_token_file


def _files(outside: Outside) -> dict[str, str]:
    """The config and the credentials file, by the variable that names each."""
    files = {}
    for variable, default in _FILES.items():
        path = outside.machine.resolve(outside.machine.env.get(variable) or default)
        files[variable] = path or os.devnull
    for path in (*files.values(), *map(outside.machine.resolve, _OTHER_FILES)):
        outside.require_trusted(path or os.devnull)
    return files


def _chain(profiles: Profiles, name: str) -> Iterator[str]:
    """A profile, its `source_profile`, and so on."""
    seen = set()
    while name and name not in seen:
        yield name
        seen.add(name)
        name = profiles.merged(name).get("source_profile", "")


def _command(outside: Outside, profiles: Profiles, name: str, files: dict[str, str]) -> Command:
    if profiles.winner(name) == "process":
        return outside.command(_process(profiles, name), env=files)
    for options in map(profiles.merged, _chain(profiles, name)):
        for value in options.values():
            outside.require_trusted_paths(value)
    for each in _chain(profiles, name):
        if "credential_process" in profiles.merged(each):
            outside.program(_process(profiles, each)[0])
    plugins = ini.sections(outside.stores.read(files["AWS_CONFIG_FILE"]) or "").get("plugins", {})
    for value in plugins.values():
        outside.require_trusted_paths(value)
    export = ["aws", "configure", "export-credentials", f"--profile={name}", "--format=process"]
    return outside.command(export, env={**files, "AWS_CLI_AUTO_PROMPT": "off"})


def _process(profiles: Profiles, name: str) -> list[str]:
    try:
        words = shlex.split(profiles.merged(name)["credential_process"])
    except ValueError:
        words = []
    if not words:
        why = f"the `credential_process` of the profile '{name}' is not a command"
        raise RefusedError(why, "Correct that line of the profile.")
    return words


def _cure(profiles: Profiles, name: str) -> str:
    """The sign-in at the far end of the chain, or else a call that asks for what it lacks."""
    chain = list(_chain(profiles, name))
    root = chain[-1]
    asks_for_code = any("mfa_serial" in profiles.merged(each) for each in chain)
    if profiles.winner(root) == "sso" and not asks_for_code:
        words = ["aws", "sso", "login", "--profile", root]
    elif profiles.winner(root) == "login" and not asks_for_code:
        words = ["aws", "login", "--profile", root]
    else:
        words = ["aws", "sts", "get-caller-identity", "--profile", name]
    return f"run `{shlex.join(words)}`"


def _read(output: str) -> Answer:
    fields = json.loads(output)
    kept: dict[str, object] = {"Version": 1}
    for name in ("AccessKeyId", "SecretAccessKey"):
        kept[name] = required_text(fields[name])
    for name in ("SessionToken", "Expiration", "AccountId"):
        if fields.get(name):
            kept[name] = required_text(fields[name])
    return Answer(whole_file(json.dumps(kept)), to_seconds(kept.get("Expiration")))


def _with_process(text: str, names: list[str], process: str) -> str:
    sections = ini.sections(text)
    for name in names:
        own = [each for each in sections if aws_profiles.name_in_config(each) == name]
        for section in own or [f"profile {shlex.quote(name)}"]:
            sections.setdefault(section, {})["credential_process"] = process
    return ini.written(sections, Edits(lambda _: False), equals=" = ")
