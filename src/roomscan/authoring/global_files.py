"""Tells the settings of this project from those that hold for every project of the user's."""

import os

from roomscan.agents.runtimes import every_runtime
from roomscan.system.files import is_under
from roomscan.system.folders import up_to_the_top
from roomscan.system.machine import Machine


def is_global(file: str, machine: Machine) -> bool:
    """Whether an edit to this file may change what happens outside the audited project."""
    real = os.path.realpath(file)
    # These are global even where they lie in the tree, as in a repository of dotfiles.
    user_settings = (
        os.path.realpath(path)
        for runtime in every_runtime()
        if "user_settings" in runtime.fields["paths"]
        for path in runtime.locate_all(machine, "user_settings")
    )
    if real in user_settings:
        return True
    return not is_under(real, os.path.realpath(up_to_the_top(machine.tree)[-1]))
