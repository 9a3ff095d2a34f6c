"""Options that several commands share."""

import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from roomscan.model import InputError
from roomscan.system.cache_folder import NAME, default_folder
from roomscan.system.files import is_under
from roomscan.system.machine import home_variable

_ROOM = "The room"

Tree = Annotated[
    Path, typer.Argument(metavar="[DIR]", help="The working tree.", show_default=False)
]
Dir = Annotated[
    Path, typer.Option("--dir", metavar="DIR", help="The working tree.", show_default=False)
]
Agents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="ID", help="Audit only this agent. Can be repeated."),
]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A Soot's deployment.json.")
]
Policy = Annotated[
    Path | None,
    typer.Option("--policy", metavar="FILE", help="A policy file in place of roomscan.toml."),
]
Destructive = Annotated[
    bool,
    typer.Option(
        "--destructive", help="Fail on warnings, read everything, ignore excludes and pragmas."
    ),
]
Base = Annotated[
    str | None,
    typer.Option(
        "--base", metavar="REF", help="Warn of grants that are looser than at this commit."
    ),
]
History = Annotated[
    bool | None,
    typer.Option(
        "--history/--no-history",
        help="Report each key in git history, or leave history out. By default it is read, "
        "and all but second keys there make one warning.",
        show_default=False,
    ),
]
NoCache = Annotated[
    bool, typer.Option("--no-cache", help="Read every file again, and remember nothing.")
]
Home = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        help="Audit this as home, and no system-wide path.",
        rich_help_panel=_ROOM,
    ),
]
NoHome = Annotated[bool, typer.Option("--no-home", help="Leave out home.", rich_help_panel=_ROOM)]
EnvFile = Annotated[
    Path | None,
    typer.Option(
        "--env-file", metavar="FILE", help="The agent's environment.", rich_help_panel=_ROOM
    ),
]
NoEnv = Annotated[
    bool, typer.Option("--no-env", help="Leave out the environment.", rich_help_panel=_ROOM)
]
Isolate = Annotated[
    bool,
    typer.Option(
        "--isolate",
        help="Use a room that holds only the granted keys. Needs bubblewrap and pasta; "
        "on macOS it means `--isolate-with agent`.",
        rich_help_panel=_ROOM,
    ),
]
Means = Literal["bubblewrap", "agent"]
IsolateWith = Annotated[
    Means | None,
    typer.Option(
        "--isolate-with",
        help="Isolate by these means. `agent` uses the sandbox of Claude Code or Codex.",
        rich_help_panel=_ROOM,
    ),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the report here.")
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Give every finding and step in full.")
]
CheckFormat = Annotated[
    Literal["text", "json", "sarif", "html"],
    typer.Option("--format", "-f", help="The report's form."),
]


def tree_words(tree: Path) -> list[str]:
    """The tree as the argument of a command; nothing for the current folder."""
    if tree == Path():
        return []
    return [os.path.join(os.curdir, tree) if str(tree).startswith("-") else str(tree)]


class Who(NamedTuple):
    """Which agents are audited, and by which files."""

    agents: Agents = None
    config: Config = None
    policy: Policy = None

    def words(self) -> list[str]:
        """These options, as the words of a command."""
        words = [word for agent in self.agents or () for word in ("--agent", agent)]
        if self.config:
            words += ["--config", str(self.config)]
        if self.policy:
            words += ["--policy", str(self.policy)]
        return words


class Depth(NamedTuple):
    destructive: Destructive = False
    history: History = None
    base: Base = None
    no_cache: NoCache = False

    def words(self) -> list[str]:
        """The options that only the command line knows of. A report knows of `--destructive`."""
        words = []
        if self.history is not None:
            words.append("--history" if self.history else "--no-history")
        if self.base:
            words += ["--base", self.base]
        return words


class Reporting(NamedTuple):
    form: CheckFormat = "text"
    output: Output = None
    verbose: Verbose = False


class Isolating(NamedTuple):
    isolate: Isolate = False
    isolate_with: IsolateWith = None

    @property
    def means(self) -> Means | None:
        """None if no isolation is asked for."""
        if self.isolate_with or not self.isolate:
            return self.isolate_with
        return "agent" if sys.platform == "darwin" else "bubblewrap"


class Zones(NamedTuple):
    home: str | None
    env: dict[str, str] | None
    system: bool


class Room(NamedTuple):
    home: Home = None
    no_home: NoHome = False
    env_file: EnvFile = None
    no_env: NoEnv = False

    def words(self) -> list[str]:
        """These options, as the words of a command."""
        words = []
        if self.home:
            words += ["--home", str(self.home)]
        if self.env_file:
            words += ["--env-file", str(self.env_file)]
        if self.no_home:
            words.append("--no-home")
        if self.no_env:
            words.append("--no-env")
        return words

    def zones(self) -> Zones:
        """The one place where this process's own home and environment join the room."""
        home, no_home, env_file, no_env = self
        if home and no_home:
            raise InputError("give --home or --no-home, not both")
        if env_file and no_env:
            raise InputError("give --env-file or --no-env, not both")
        env = None if no_env else dict(os.environ)
        if env_file:
            from roomscan.room.env import read_env_file

            env = read_env_file(env_file)
        if home or no_home:
            return Zones(str(home) if home else None, env, False)
        agents_home = (env or {}).get(home_variable(sys.platform), "")
        return Zones(
            agents_home if os.path.isdir(agents_home) else os.path.expanduser("~"), env, True
        )


def cache_folder(zones: Zones) -> str | None:
    """Where the command keeps its cache. None if the environment names no place for it."""
    chosen, own_home = os.environ.get("XDG_CACHE_HOME", ""), os.environ.get("HOME", "")
    given_home = zones.home if not zones.system else None
    # With --home, nothing is written to this user's own home, unless that is the one given.
    is_in_own_home = is_under(chosen, os.path.expanduser("~"))
    if given_home and is_in_own_home and not is_under(chosen, os.path.abspath(given_home)):
        chosen = ""
    if os.path.isabs(chosen):
        return os.path.join(chosen, NAME)
    if given_home:
        return default_folder(os.path.abspath(given_home))
    return default_folder(own_home) if os.path.isabs(own_home) and os.path.isdir(own_home) else None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer takes it: a parameter such as `room: Room` becomes its options."""
    groups, flat = {}, list[inspect.Parameter]()
    for name, parameter in inspect.signature(command).parameters.items():
        if hasattr(parameter.annotation, "_fields"):
            groups[name] = parameter.annotation
            flat += inspect.signature(parameter.annotation).parameters.values()
        else:
            flat.append(parameter)

    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*map(given.pop, group._fields))
        command(**given)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    call.__name__, call.__doc__ = command.__name__, command.__doc__
    vars(call)["__signature__"] = signature
    call.__annotations__ = {each.name: each.annotation for each in flat}
    return call
