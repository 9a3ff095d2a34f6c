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
    rules = rulebook.table("closed-home")
    beside = (
        os.path.join(os.path.dirname(file), name)
        for file in exposure.needed
        for name in rules["beside_a_key"].split()
    )
    listed = filter(None, (machine.resolve(f"~/{name}") for name in rules["tools"].split()))
    on_path = filter(os.path.isabs, machine.env.get("PATH", "").split(os.pathsep))
    top = up_to_the_top(machine.tree)[-1]
    folders = (*listed, *map(os.path.normpath, on_path), top, common_folder(top) or top)
    exposed = {location.file for location in exposure.locations}
    denies = (rule for group in access_rules.paths for rule in group.rules if not rule.allows)
    own = PathRules(tuple(r for r in denies if r.pattern or not paths.holds_home(machine, r.base)))
    found = {
        path
        for path in (*exposure.needed, *filter(os.path.isfile, beside), *folders)
        if os.path.exists(path)
        and os.path.realpath(path) not in exposed
        and (path in exposure.needed or not access.is_denied(own, os.path.realpath(path)))
        and not (is_under(path, machine.tree) or paths.holds_home(machine, os.path.realpath(path)))
    }
    found |= set(map(os.path.realpath, found))
    found |= {
        link + path[len(target) :]
        for link, target in links_to(machine, found).items()
        for path in found
        if is_under(path, target)
    }
    return sorted(
        path for path in found if not any(is_under(path, other) for other in found - {path})
    )


def links_to(machine: Machine, wanted: Collection[str]) -> dict[str, str]:
    """A tool looks for its store under the usual name, which may be a link into dotfiles."""
    places = (".*", ".config/*", ".*/*", ".config/*/*") if machine.home else ()
    usual = (name for place in places for name in glob.glob(place, root_dir=machine.home))
    links = filter(os.path.islink, (os.path.join(machine.home or "", name) for name in usual))
    targets = {link: os.path.realpath(link) for link in links}
    return {
        link: target
        for link, target in targets.items()
        if not paths.holds_home(machine, target) and any(is_under(path, target) for path in wanted)
    }
