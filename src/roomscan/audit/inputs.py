"""Checks what a caller asked for, and loads the declarations that it names."""

import os
import time
from collections.abc import Callable, Mapping, Sequence

from roomscan.agents import Declarations, Policy
from roomscan.agents import load as load_declarations
from roomscan.agents.files import Files, nearest
from roomscan.keys.scan import workers
from roomscan.keys.scan.rounds import Scanner
from roomscan.keys.scan.windows import WindowSearch
from roomscan.model import InputError
from roomscan.model.jobs import is_job_id
from roomscan.room.exclude import Excludes
from roomscan.system import shares
from roomscan.system.files import is_under
from roomscan.system.folders import up_to_the_top
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

StrPath = str | os.PathLike[str]
Progress = Callable[[int], None]  # told how many files have been read so far


def machine_for(
    tree: StrPath,
    home: StrPath | None,
    env: Mapping[str, str] | None,
    system: bool = False,
    now: float | None = None,
) -> Machine:
    for folder in (tree, home):
        if folder is not None and not os.path.isdir(folder):
            raise InputError(f"{folder}: no such folder")
    machine = Machine(
        real_path(tree),
        None if home is None else real_path(home),
        dict(env or {}),
        time.time() if now is None else now,
        system and home is not None,
    )
    if not machine.is_windows:
        return machine
    named = {machine.variable_name(name): value for name, value in machine.env.items()}
    machine = machine._replace(env=named)
    return machine._replace(second_home=_second_home(machine))


def _second_home(machine: Machine) -> str | None:
    """The home of git and Git Bash, if it is not %USERPROFILE%.

    The variables say nothing of a home that is not the environment's own.
    """
    env = machine.env
    profile = machine.home_in_env and machine.resolve(machine.home_in_env)
    if not profile or real_path(profile) != machine.home:
        return None
    named = env.get("HOME") or env.get("HOMEDRIVE", "") + env.get("HOMEPATH", "")
    folder = named and machine.resolve(named)
    return real_path(folder) if folder and real_path(folder) != machine.home else None


def set_by(command: Sequence[str]) -> dict[str, str]:
    """The variables that `env NAME=value ...` adds to the agent's environment."""
    if not command or os.path.basename(command[0]) != "env":
        return {}
    variables, before = {}, ""
    for word in command[1:]:
        name, equals, value = word.partition("=")
        if equals and not word.startswith("-"):
            variables[name] = value
        elif not (word.startswith("-") or before in ("-u", "--unset", "-C", "--chdir")):
            break
        before = word
    return variables


def declarations(
    files: Files,
    config: StrPath | None,
    policy: StrPath | None,
    agents: Sequence[str] = (),
    command: Sequence[str] = (),
) -> Declarations:
    """The agents and the policy. A file that was asked for by name must exist."""
    for path in (config, policy):
        if path is not None and not os.path.exists(path):
            raise InputError(f"{path}: no such file")
    declared = load_declarations(files, absolute(config), absolute(policy), agents, command)
    known = [agent.id for agent in declared.agents]
    for name in agents:
        if name not in known and not is_job_id(name):
            raise InputError(f"unknown agent `{name}`{nearest(name, known)}")
    return declared


def absolute(path: StrPath | None) -> str | None:
    """The path with only its folder resolved, since a link's relative paths start from there."""
    if path is None:
        return None
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(real_path(folder), name)


def excludes_of(policy: Policy, machine: Machine) -> Excludes | None:
    if not (policy.file and policy.exclude):
        return None
    return Excludes(policy.exclude, policy.file[1], machine)


def placed(machine: Machine, declared: Declarations, config: StrPath | None) -> Machine:
    """The machine, with the policy's folder and the folders that join the tree."""
    roots = sorted({root for agent in declared.agents for root in agent.roots})
    reach_home = (any(way.zone == "home" for way in agent.openings) for agent in declared.agents)
    if not (machine.home and all(reach_home)):
        roots[:0] = _up_to_declarations(machine, declared, with_soots=config is None)
    # The walk reports a root that is on a share.
    there = (root for root in roots if os.path.isdir(root) or shares.is_stand_in(root))
    return machine._replace(roots=tuple(there), policy_folder=declared.policy.folder)


def _up_to_declarations(machine: Machine, declared: Declarations, with_soots: bool) -> list[str]:
    """The folders above the tree, up to the highest that holds the policy or a Soot.

    Agents that are declared there may work there, even if they cannot reach home.
    """
    soots = (agent for agent in declared.agents if with_soots and agent.runtime == "soot")
    files = {file for agent in soots for file, _ in agent.files if file.endswith(".json")}
    folders = up_to_the_top(machine.tree)
    home = machine.home
    if home is None and machine.home_in_env:
        home = real_path(machine.off_shares(machine.home_in_env))
    heights = [
        next((height for height, folder in enumerate(folders) if is_under(path, folder)), 0)
        for path in (declared.policy.folder, *files)
    ]
    return [each for each in folders[1 : max(heights) + 1] if not (home and is_under(home, each))]


def scanner_for(
    machine: Machine, most_workers: int | None = None, progress: Progress | None = None
) -> Scanner:
    """A scanner that knows only the rules, and has no cache."""
    files = 0

    def advance(more: int) -> None:
        nonlocal files
        files += more
        if progress:
            progress(files)

    return Scanner(machine, WindowSearch(), most_workers or workers.available(), advance)


def earlier(files: Files, load: Callable[[Files], Declarations]) -> Declarations:
    """An older revision's declarations. Broken ones granted nothing, so all of today's is new."""
    try:
        return load(files)
    except InputError:
        return Declarations((), Policy({}, {}), ())
