"""Which package a server's command line starts. In doubt, none."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Each fetches a package by its name, and runs it.
_LAUNCHERS = (
    ("npx",),
    ("bunx",),
    ("pnpx",),
    ("uvx",),
    ("bun", "x"),
    ("pnpm", "dlx"),
    ("yarn", "dlx"),
    ("pipx", "run"),
    ("uv", "tool", "run"),
)
_LAUNCHER_SWITCH = re.compile(r"-[yq]|--(?:yes|quiet|silent|bun|prefer-o\w+line|python=[\d.]+)?")
_PACKAGE = re.compile(r"(@?[\w./-]+?)(?:(?:@|==)[\w.^~*-]+)?")
_IMAGE = re.compile(r"(?:docker\.io/)?([\w./-]+)(?::[\w.-]+)?(?:@sha256:\w+)?")
_CONTAINER_SWITCH = re.compile(r"-[it]+|--(?:rm|init|interactive|tty|read-only|quiet)")
_CONTAINER_OPTION = re.compile(
    "-[elmpuvw]|--(?:env|env-file|volume|mount|name|net|network|pull|platform|publish|user|workdir"
    "|memory|cpus|label|add-host|cap-drop)"
)
_ENDING = re.compile(r"\.(?:exe|cmd)$")


class Container(NamedTuple):
    """What a container is given from the host."""

    env: dict[str, str | None]  # None takes the value from outside
    env_files: list[str]
    mounts: dict[str, bool]  # by path on the host, whether it is read-only


class ServerCommand(NamedTuple):
    package: str | None = None  # or an image, or an installed program; None if in doubt
    arguments: Sequence[str] = ()
    container: Container | None = None


def parse(words: Sequence[str]) -> ServerCommand:
    if len(words) > 2 and (_program(words[0]), words[1].lower()) == ("cmd", "/c"):
        words = words[2:]
    if not words:
        return ServerCommand()
    program = _program(words[0])
    line = (program, *words[1:])
    if line[:2] in (("docker", "run"), ("podman", "run")):
        return _in_container(iter(words[2:]))
    for launcher in _LAUNCHERS:
        if line[: len(launcher)] == launcher:
            rest = iter(words[len(launcher) :])
            first = next((word for word in rest if not _LAUNCHER_SWITCH.fullmatch(word)), "")
            package = _PACKAGE.fullmatch(first)
            return ServerCommand(package[1] if package else None, list(rest))
    # A relative path is a file of the project, whatever it is called.
    is_installed = os.path.isabs(words[0]) or words[0].startswith("~") or "/" not in words[0]
    return ServerCommand(program if is_installed else None, words[1:])


def _program(word: str) -> str:
    """A program's name in lower case, without its folder or a Windows ending."""
    return _ENDING.sub("", word.replace("\\", "/").rpartition("/")[2].lower())


def _in_container(words: Iterator[str]) -> ServerCommand:
    """The command for the words after `docker run`. An unknown option leaves the image in doubt."""
    container, is_understood = Container({}, [], {}), True
    for word in words:
        if not word.startswith("-"):
            image = _IMAGE.fullmatch(word)
            return ServerCommand(
                image[1] if image and is_understood else None, list(words), container
            )
        option, equals, value = word.partition("=")
        if _CONTAINER_OPTION.fullmatch(option):
            _apply_option(container, option, value if equals else next(words, ""))
        elif not _CONTAINER_SWITCH.fullmatch(word):
            is_understood = False  # such as --entrypoint or --privileged
    return ServerCommand(container=container)


def _apply_option(container: Container, option: str, value: str) -> None:
    if option in ("-e", "--env"):
        name, equals, given = value.partition("=")
        container.env[name] = given if equals else None
    elif option == "--env-file":
        container.env_files.append(value)
    elif option in ("-v", "--volume"):
        on_host = re.split(r"(?<!^\w):", value)[0]  # the colon after a drive letter ends nothing
        container.mounts[on_host] = value.endswith(":ro")
    elif option == "--mount":
        parts = (field.partition("=") for field in value.split(","))
        fields = {name: given for name, _, given in parts}
        if source := fields.get("src") or fields.get("source"):
            container.mounts[source] = fields.get("ro", fields.get("readonly")) in ("", "true")
