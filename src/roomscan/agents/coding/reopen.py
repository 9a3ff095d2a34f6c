"""What a sandbox that closes home must reopen, so that the agent can still work."""

import glob
import os
from collections.abc import Collection

from roomscan import rulebook
from roomscan.agents import access
from roomscan.agents.coding import paths
from roomscan.model import AccessRules, Exposure, PathRules
from roomscan.system.files import is_under
from roomscan.system.folders import up_to_the_top
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.worktrees import common_folder


def is_at_home(machine: Machine, path: str | None) -> bool:
    return bool(machine.home and path and is_under(path, machine.home))


def exposes_home(machine: Machine, exposure: Exposure) -> bool:
    return any(is_at_home(machine, location.file) for location in exposure.locations)


def needed(machine: Machine, exposure: Exposure, access_rules: AccessRules) -> list[str]:
    """The granted keys' files and the settings beside them, the repository, and toolchains.

    What the settings deny by a rule of their own stays denied, unless it is granted.
    """
    exposed = {location.file for location in exposure.locations}
    own_denies = _narrow_denies(machine, access_rules)

    def may_reopen(path: str) -> bool:
        real = real_path(path)
        if not os.path.exists(path) or real in exposed:
            return False
        if is_under(path, machine.tree) or paths.holds_home(machine, real):
            return False
        return path in exposure.needed or not access.is_denied(own_denies, real)

    wanted = [*exposure.needed, *_settings_beside(exposure.needed), *_repository(machine)]
    if exposure.reopens_toolchains:
        wanted += _toolchains(machine)
    found = set(filter(may_reopen, wanted))
    found |= set(map(real_path, found))
    found |= {
        link + path[len(target) :]
        for link, target in links_to(machine, found).items()
        for path in found
        if is_under(path, target)
    }
    return sorted(
        path for path in found if not any(is_under(path, other) for other in found - {path})
    )


def _narrow_denies(machine: Machine, access_rules: AccessRules) -> PathRules:
    """The denies other than those on home as a whole."""
    denies = (rule for group in access_rules.paths for rule in group.rules if not rule.allows)
    return PathRules(
        tuple(rule for rule in denies if rule.pattern or not paths.holds_home(machine, rule.base))
    )


def _settings_beside(key_files: Collection[str]) -> list[str]:
    names = rulebook.table("closed-home")["beside_a_key"].split()
    beside = (os.path.join(os.path.dirname(file), name) for file in key_files for name in names)
    return list(filter(os.path.isfile, beside))


def _toolchains(machine: Machine) -> list[str]:
    """The known toolchains, and the folders on PATH."""
    names = rulebook.table("closed-home")["tools"].split()
    toolchains = filter(None, (machine.resolve(f"~/{name}") for name in names))
    return [*toolchains, *folders_on_path(machine)]


def folders_on_path(machine: Machine) -> list[str]:
    absolute = filter(os.path.isabs, machine.env.get("PATH", "").split(os.pathsep))
    return list(map(os.path.normpath, absolute))


def _repository(machine: Machine) -> list[str]:
    top = up_to_the_top(machine.tree)[-1]
    return [top, common_folder(top) or top]


def links_to(machine: Machine, wanted: Collection[str]) -> dict[str, str]:
    """The links at home that lead to these paths, with their targets.

    A tool looks for its store under the usual name, which may be a link into dotfiles.
    """
    places = (".*", ".config/*", ".*/*", ".config/*/*") if machine.home else ()
    usual = (name for place in places for name in glob.glob(place, root_dir=machine.home))
    links = filter(os.path.islink, (os.path.join(machine.home or "", name) for name in usual))
    targets = {link: real_path(link) for link in links}
    return {
        link: target
        for link, target in targets.items()
        if not paths.holds_home(machine, target) and any(is_under(path, target) for path in wanted)
    }
