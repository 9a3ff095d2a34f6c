"""What the importers of coding agents share."""

from roomscan.system.folders import up_to_the_top
from roomscan.system.machine import Machine


def project_folders(machine: Machine) -> list[str]:
    """The tree and the folders above it in its repository.

    Home is left out even if it is that repository: its files are the user's, not a project's.
    """
    tree, *above = up_to_the_top(machine.tree)
    return [tree, *(folder for folder in above if folder != machine.home)]
