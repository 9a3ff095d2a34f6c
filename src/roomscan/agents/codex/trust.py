"""Which folders of a project Codex looks in for settings, and which of them it trusts."""

import os

from roomscan.agents.coding import project_folders
from roomscan.agents.coding.layers import Layers
from roomscan.system.ancestry import with_folders
from roomscan.system.folders import up_to_the_top
from roomscan.system.machine import Machine
from roomscan.system.worktrees import in_main_checkout

_MARKERS = "project_root_markers"


def setting(folder: str) -> tuple[str, ...]:
    """Where the user's settings say whether a folder is trusted."""
    return ("projects", folder, "trust_level")


def is_setting(at: tuple[str, ...]) -> bool:
    return len(at) == 3 and at == setting(at[1])


def by_folder(machine: Machine, own: Layers) -> dict[str, bool | None]:
    """From the tree upwards, whether each folder is trusted; None where nobody has decided.

    A folder's own entry decides, then that of the project's root, then that of the repository's
    main checkout. So trust in a subfolder loads nothing from the folders above it.
    """
    folders = _folders(machine, own)
    top = up_to_the_top(machine.tree)[-1]
    repository = in_main_checkout(top) or top

    def is_trusted(folder: str) -> bool | None:
        for named in (folder, folders[-1], repository):
            if level := own.choice(("trusted", "untrusted"), *setting(named)):
                return level == "trusted"
        return None

    return {folder: is_trusted(folder) for folder in folders}


def _folders(machine: Machine, own: Layers) -> list[str]:
    """The tree and the folders up to the project's root, which is the nearest with a marker."""
    layer = own.deciding(_MARKERS)
    if layer is None:
        return project_folders(machine)
    folders = []
    for folder in with_folders(machine.tree):
        if folder == machine.tree or folder != machine.home:
            folders.append(folder)
        markers = (os.path.join(folder, name) for name in layer.texts(_MARKERS))
        if any(os.path.exists(machine.off_shares(marker)) for marker in markers):
            return folders
    return [machine.tree]
