"""Keys in git's settings: in URLs and headers, and behind the commands that git calls."""

import itertools
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from roomscan import services, shell
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import logins, pointers
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.git import gh
from roomscan.keys.stores.git import remotes as git_remotes
from roomscan.keys.stores.git import settings as git_settings
from roomscan.keys.stores.git.settings import Setting
from roomscan.model import UNKNOWN, UnreadableError
from roomscan.secret_names import is_secret_name

Resolve = Callable[[str], str | None]

_KEYRING_HELPERS = ("osxkeychain", "manager", "manager-core", "libsecret", "gh", "glab")
_ECHOED_PASSWORD = re.compile(r"""\bpassword=["']?([^\s"';\\$`%][^\s"';\\]*)""")
_SSH_KEY_OPTION = re.compile(r"(?i:(?:-o)?IdentityFile)[= ](.+)|-i(.+)")
_URL_LOGIN = re.compile(r"(?<=://)[^/]*@")
_FILE_SETTINGS = ("core.excludesfile", "core.attributesfile", "commit.template", "http.sslcainfo")
_SHELL_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_PRINTS_ONLY = ("echo", "printf", "test", "[", "sleep", "exit", "return", "true")
_NO_ANSWER = ("true", "false", "echo", ":")
_VARIABLES = {"GIT_ASKPASS": "askpass", "GIT_SSH_COMMAND": "sshcommand", "GIT_SSH": "sshcommand"}


def parse(document: Document) -> Iterator[Found]:
    source, room = document.source, document.room
    if document.store == "git-link":
        _follow_link(document)
        return
    known_by_content = not (source.store or "config" in source.path or ".git" in source.path)
    settings: list[Setting] = []
    failure = None
    try:
        settings.extend(git_settings.settings_in(document.text))
    except UnreadableError as error:
        if known_by_content:
            raise
        failure = error
    folder = document.resolve(".")
    if folder and document.store == "git-repository":
        git_remotes.record(room, settings, folder)
    for setting in settings:
        if git_settings.is_include(setting):
            room.follow(document.resolve(setting.value), document.store, source.live)
    yield from _keys(settings, room, _command_resolver(document))
    if failure:
        raise failure


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The settings without the logins and helpers that nobody granted."""
    settings = list(git_settings.settings_in(document.text))
    signs_by_ssh = any((each.key, each.value) == ("gpg.format", "ssh") for each in settings)
    resolve = _command_resolver(document)
    kept = []
    for setting in settings:
        in_header = _in_url(setting.subsection)
        if (in_header and not wanted.keeps(in_header)) or wanted.strays.are_in(setting.subsection):
            continue
        found = _in_value(setting, document.room, resolve)
        if found and wanted.keeps(found):
            kept.append(setting)
        elif found or wanted.strays.are_in(setting.written_value or ""):
            if setting.name.endswith("url") and "@" in setting.value:
                kept.append(setting._replace(value=_URL_LOGIN.sub("", setting.value)))
        elif _works_inside(setting, wanted, signs_by_ssh):
            kept.append(setting)
    needs = [NamedFile(each.value, "git-config") for each in kept if git_settings.is_include(each)]
    needs += [NamedFile(each.value) for each in kept if each.key in _FILE_SETTINGS and each.value]
    return StoreCopy(git_settings.written(kept).encode(), needs)


def _works_inside(setting: Setting, wanted: Wanted, signs_by_ssh: bool) -> bool:
    """False for a setting that needs a key which stays outside."""
    if setting.key in ("commit.gpgsign", "tag.gpgsign"):
        return signs_by_ssh and bool(wanted.of_service("ssh"))
    if setting.key == "core.sshcommand":
        return bool(wanted.of_service("ssh"))
    if setting.key == "credential.helper":
        program = pointers.program(setting.value.removeprefix("!"))
        return (
            program != "gh"
            or "gh" in wanted.stores_with_secrets
            or bool(wanted.of_service("github"))
        )
    return True


def _command_resolver(document: Document) -> Resolve:
    """Resolves a path in a command. Git runs those at the top of the work tree."""
    folder = document.resolve(".")
    top = os.path.dirname(folder) if folder and folder.endswith(".git") else None
    return lambda path: folder and document.room.machine.resolve(path, top)


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    settings = list(git_settings.in_variables(room.env))
    for setting in filter(git_settings.is_include, settings):
        room.follow(room.machine.resolve(setting.value), "git-config", live=True)
    settings += [
        Setting("core", "", name, room.env[variable], variable=variable)
        for variable, name in _VARIABLES.items()
        if variable in room.env
    ]
    return _keys(settings, room, room.machine.resolve)


def _follow_link(document: Document) -> None:
    """A linked worktree or a submodule has a `.git` file that names its real folder."""
    label, _, target = document.text.strip().partition(":")
    folder = document.resolve(target.strip()) if label == "gitdir" else None
    if folder:
        room = document.room
        common = (room.read(os.path.join(folder, "commondir")) or ".").strip()
        for name in (os.path.join(common, "config"), "config.worktree"):
            room.follow(room.machine.resolve(name, folder), "git-repository")


def _keys(settings: list[Setting], room: Surroundings, resolve: Resolve) -> Iterator[Found]:
    for setting in settings:
        if found := _in_url(setting.subsection):
            yield found._replace(variable=setting.variable).placed(line=setting.header_line)
        if found := _in_value(setting, room, resolve):
            yield found._replace(variable=setting.variable).placed(line=setting.line)


def _in_value(setting: Setting, room: Surroundings, resolve: Resolve) -> Found | None:
    if not setting.value:
        return None
    match setting.key:
        case "http.extraheader":
            return _in_header(setting)
        case "credential.helper":
            return _helper(setting, room, resolve)
        case "core.askpass":
            return _askpass(setting.value)
        case "core.sshcommand":
            return _ssh_command(setting.value, room, resolve)
    return _in_url(setting.value) if setting.name.endswith(("url", "insteadof", "remote")) else None


def _in_url(text: str) -> Found | None:
    url = logins.split_url(text) if "@" in text else None
    if url is None or not url.scheme or ("ssh" in url.scheme and not url.password):
        return None
    if not url.password and f"/{url.user}/" in text:
        return None  # Azure DevOps and Bitbucket put the repository's owner before the host
    return logins.login(logins.git_service(url.host), url.host, url.user, url.password)


def _in_header(setting: Setting) -> Found | None:
    name, _, value = (part.strip() for part in setting.value.partition(":"))
    if not (name.lower() == "authorization" or is_secret_name(name)):
        return None
    host = logins.split_url(setting.subsection).host
    service = logins.git_service(host)
    scheme, _, token = value.rpartition(" ")
    user, colon, password = loose.from_base64(token).partition(":")
    if scheme.strip().lower() == "basic" and colon:
        found = logins.login(service, host, user, password)
    else:
        found = logins.login(service, host, "", token)
    return found and found._replace(
        kind="token in a git header", parts=() if token == found.secret else (token,), profile=None
    ).linked(remotes=None if host else "https")


def _helper(setting: Setting, room: Surroundings, resolve: Resolve) -> Found | None:
    host = logins.split_url(setting.subsection).host
    host = None if host and "*" in host else host
    service = logins.git_service(host)
    command = setting.value.removeprefix("!")
    words = shell.words(command)
    program = pointers.program(command).removeprefix("git-credential-")
    if program == "store":
        path = pointers.option(words, "--file")
        room.follow(resolve(_with_home(path)) if path else None, "git-credentials", live=True)
        return None  # its file is read, and names each login
    if (program == "gh" and _gh_is_read(words, room, host)) or _only_echoes_variables(
        command, room
    ):
        return None  # any key that it hands over is reported at its own place
    echoed = _ECHOED_PASSWORD.search(command)
    found = (echoed and logins.login(service, host, "", echoed[1])) or Found(
        service,
        "credential helper",
        host=host,
        profile=program or None,
        identity=f"git helper {host} {pointers.command_target(command)}",
    ).selected(precedence=STORE_DEFAULT + 1)  # a host's own login comes before a helper for it
    if program in _KEYRING_HELPERS:
        found = found.selected(in_keyring=True)
    return found.linked(remotes=None if host else "https")


def _gh_is_read(words: list[str], room: Surroundings, host: str | None) -> bool:
    """Whether gh's helper can only give what the audit reads: a login at home, or a variable."""
    is_plain = words[1:] == ["auth", "git-credential"]
    return (is_plain and room.machine.home is not None) or _gh_has_login(room, host)


def _gh_has_login(room: Surroundings, host: str | None) -> bool:
    """Whether gh has a login for the host, or a variable that it takes in place of one."""
    host = (host or "github.com").removeprefix("gist.")
    is_hosted = host == "github.com" or host.endswith(".ghe.com")
    suffix = "TOKEN" if is_hosted else "ENTERPRISE_TOKEN"
    has_variable = any(room.env.get(f"{prefix}_{suffix}") for prefix in ("GH", "GITHUB"))
    return has_variable or host in room.once(gh.signed_in_hosts)


def _only_echoes_variables(command: str, room: Surroundings) -> bool:
    """Whether a helper only prints variables whose names say what their keys are for."""
    names = [name for name in _SHELL_VARIABLE.findall(command) if is_secret_name(name)]
    if not names or _ECHOED_PASSWORD.search(command) or re.search(r"`|\$\(|<|:-", command):
        return False
    pieces = (shell.words(piece) for piece in re.split(r"\w+\(\)|[;&|\n]|(?<!\S)[{}]", command))
    functions = re.findall(r"(\w+)\(\)", command)
    if any(words and words[0] not in (*_PRINTS_ONLY, *functions) for words in pieces):
        return False
    return all(services.of_name(name) != UNKNOWN or not room.env.get(name) for name in names)


def _askpass(command: str) -> Found | None:
    # Git runs this one with no shell, so the whole value is the program's path.
    program = re.split(r"[/\\]", command)[-1]
    if program in _NO_ANSWER:
        return None
    identity = f"git askpass {pointers.command_target(program)}"
    found = Found("git", "askpass program", identity=identity).linked(remotes="https")
    return found.selected(precedence=STORE_DEFAULT + 1)


def _ssh_command(command: str, room: Surroundings, resolve: Resolve) -> Found | None:
    """Plain ssh adds no key but the files that it names. Anything else may hold its own."""
    words = shell.words(command)
    paths = [word for before, word in itertools.pairwise(words) if before == "-i"]
    paths += [match[1] or match[2] for match in map(_SSH_KEY_OPTION.fullmatch, words) if match]
    files = [resolve(_with_home(path)) for path in paths]
    for file in files:
        room.follow(file, "ssh-key", live=True)
    elsewhere = "identityagent" in command.lower() or "-F" in words or "-I" in words
    if pointers.program(command) == "ssh" and not elsewhere and all(map(room.read, files)):
        return None
    return (
        Found("ssh", "command for git", identity=f"git ssh {pointers.command_target(command)}")
        .linked(remotes="ssh")
        .selected(precedence=STORE_DEFAULT)
    )


def _with_home(path: str) -> str:
    return re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path)
