"""git's credential helpers: those that are asked outside, and those that can run inside."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from roomscan import shell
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
from roomscan.isolate.fresh.sources import gcloud, gh
from roomscan.keys.stores import logins, pointers
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.keys.stores.git import settings as git_settings
from roomscan.keys.stores.git.settings import Setting
from roomscan.model import Grant, Key, Location, UnreadableError
from roomscan.system.letter_case import real_path

_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
# An OAuth helper also gives its refresh token, which stays outside.
_ANSWER_FIELDS = ("username", "password", "password_expiry_utc")
# git reads no file and asks no person, so only the granted helper can answer.
_ALONE = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
}


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside = context.outside
    entry = next(_helpers_of(outside, key), None)
    if entry is None or _runs_inside(context, entry[1]):
        return None
    at, helper = entry
    file = outside.settings_file(at)
    if at.file not in _own_files(outside):
        why = f"{at.path} is not part of your own git config, so its helper is not run"
        raise RefusedError(why, "Move that line to ~/.gitconfig, or to a file that it includes.")
    if _program(helper) == "gh":
        why = "it passes on gh's login, and none is granted"
        raise RefusedError(why, "Grant a gh login or $GH_TOKEN in its place.")
    host = key.host or grant.host
    # The tree's remotes would name hosts too, but the room can add to those.
    if not host:
        why = "it answers for any host, and the grant names none"
        raise RefusedError(why, f'Add `host = "…"` to the grant at {grant.declared}.')
    url = helper.subsection if key.host else host
    url = url if "://" in url else f"https://{url}"
    supply = Supply(
        key.label,
        _command(context, helper, _settings_of(outside, file), url),
        _read,
        context.answer_file(key),
        f"sign in to {host} with `git fetch`",
    )
    reader = "!" + shlex.join(context.reader(supply.file))
    # An empty helper makes git forget those before it.
    added = [Setting("credential", url, "helper", each, written_value="") for each in ("", reader)]
    return _adding(outside, added)._replace(locations=[at], supplies=[supply])


def helpers_that_run_inside(context: Context) -> Provision:
    """Puts back each helper that only passes on a granted key, which a copy of git's config drops.

    Such a helper is gh, or a line of shell that echoes a variable. Nothing is run outside.
    """
    outside = context.outside
    settings = git_settings.shared_settings(outside.stores)
    settings += (helper for key in context.scene.keys.values() for helper in _local(outside, key))
    helpers = {
        (each.subsection, each.value): each
        for each in settings
        if each.key == "credential.helper" and _runs_inside(context, each)
    }
    try:
        return _adding(outside, list(helpers.values())) if helpers else Provision()
    except RefusedError:
        return Provision()  # the user's config is in the tree, and comes in as it is


def _own_files(outside: Outside) -> list[str]:
    """The user's and the system's config, and what they include by way of no file of the room's."""
    files = list(filter(outside.is_trusted, outside.files_of("git-config", "git-system-config")))
    for file in files:
        for setting in filter(git_settings.is_include, _settings_of(outside, file)):
            path = outside.machine.resolve(setting.value, os.path.dirname(file))
            if path and outside.is_trusted(path) and real_path(path) not in files:
                files.append(real_path(path))
    return files


def _local(outside: Outside, key: Key) -> Iterator[Setting]:
    return (helper for at, helper in _helpers_of(outside, key) if at.zone == "tree")


def _runs_inside(context: Context, helper: Setting) -> bool:
    if _program(helper) == "gh":
        return bool(context.granted_keys("github"))
    named = {f"${name}" for name in _VARIABLE.findall(helper.value)}
    granted: set[str] = set()
    others: set[str] = set()
    for key in context.scene.keys.values():
        for at in key.locations:
            if at.path in named:
                (granted if key.id in context.granted else others).add(at.path)
    return bool(granted) and not others


def _helpers_of(outside: Outside, key: Key) -> Iterator[tuple[Location, Setting]]:
    """Each line of a config file that makes this key a credential helper."""
    if not (key.pointer and key.service == logins.git_service(key.host)):
        return
    for at in key.locations:
        for setting in _settings_of(outside, at.file):
            if setting.line == at.line and setting.key == "credential.helper":
                yield at, setting


def _settings_of(outside: Outside, file: str | None) -> list[Setting]:
    try:
        return list(git_settings.settings_in(outside.stores.read(file) or ""))
    except UnreadableError:
        return []


def _program(helper: Setting) -> str:
    return pointers.program(helper.value.removeprefix("!")).removeprefix("git-credential-")


def _command(context: Context, helper: Setting, beside: Iterable[Setting], url: str) -> Command:
    """`git credential fill` with this helper alone, and the options that stand beside it."""
    outside = context.outside
    first = next(iter(shell.words(helper.value.removeprefix("!"))), "")
    if os.sep in first and "=" not in first and "$" not in first:
        outside.program(first)
    outside.require_trusted_paths(f"git-credential-{_program(helper)}")
    options = [each for each in beside if each.section == "credential" and each.name != "helper"]
    pairs = [(_name(each), each.value if each.written_value else "true") for each in options]
    pairs.append(("credential.helper", helper.value))
    env = {**_ALONE, "GIT_CONFIG_COUNT": str(len(pairs))}
    for number, (name, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    if _program(helper).removesuffix(".sh") == "gcloud":
        env |= gcloud.held_to_account_in_effect(context)
    return outside.command(
        ["git", "credential", "fill"],
        env=env,
        without=("GIT_", "SSH_ASKPASS", *gh.TOKEN_VARIABLES),
        text=f"url={url}\n\n",
    )


def _name(setting: Setting) -> str:
    return ".".join(filter(None, (setting.section, setting.subsection, setting.name)))


def _read(output: str) -> Answer:
    fields = dict(line.split("=", 1) for line in output.split("\n") if "=" in line)
    required_text(fields["password"])
    text = "".join(f"{name}={fields[name]}\n" for name in _ANSWER_FIELDS if name in fields)
    expires = to_seconds(fields.get("password_expiry_utc"))
    return Answer(whole_file(text), expires, fields.get("username", ""))


def _adding(outside: Outside, settings: list[Setting]) -> Provision:
    """These settings, at the end of the user's config in the room."""
    machine = outside.machine
    file = machine.resolve(machine.env.get("GIT_CONFIG_GLOBAL") or "~/.gitconfig")
    if file is None or not (os.path.isfile(file) or not os.path.exists(file)):
        why = "git has no config file of the user's to name it in"
        raise RefusedError(why, "Run with a home, and leave GIT_CONFIG_GLOBAL unset.")
    outside.require_trusted(file)
    stand_ins = [
        StandIn(real_path(file), _program(each) or None, _host(each))
        for each in settings
        if each.value
    ]
    rewrite = Rewrite(file, lambda text: f"{text}\n{git_settings.written(settings)}")
    return Provision(rewrites=[rewrite], stand_ins=stand_ins)


def _host(helper: Setting) -> str | None:
    host = logins.split_url(helper.subsection).host
    return None if host and "*" in host else host
