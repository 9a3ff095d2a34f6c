"""The keychain of macOS, which a command can ask with no need of the file that points to a login.

Whether a sandbox closes the keychain's service cannot be told from an agent's settings. A login
counts as hidden only where the keychains' own folder is closed too.
"""

import os
from collections.abc import Iterable, Iterator

from roomscan.agents import access
from roomscan.model import AccessRules, Location, Opening
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

FOLDER = "~/Library/Keychains"
_LOGIN_KEYCHAIN = "login.keychain-db"


def is_open(machine: Machine, rules: AccessRules) -> bool:
    folder = machine.resolve(FOLDER) if machine.platform == "darwin" else None
    if folder is None:
        return False
    return not access.hides_file(rules, real_path(os.path.join(folder, _LOGIN_KEYCHAIN)))


def openings(machine: Machine, start: str, name: str, rules: AccessRules) -> Iterator[Opening]:
    """The way from a sandboxed shell to the keychain's logins. `start` begins its route."""
    if is_open(machine, rules):
        step = f"{start}, which is assumed to reach the keychain unless {FOLDER} is denied"
        remedy = f"deny {FOLDER} in the sandbox of {name}"
        yield Opening("home", "sandboxed-shell", step, remedy, rules, to_keyring=True)


def assumptions(machine: Machine, rules: AccessRules) -> Iterator[str]:
    if machine.platform == "darwin" and machine.home and not is_open(machine, rules):
        yield f"the keychain's logins are hidden, since its sandbox cannot read {FOLDER}"


def to_deny(machine: Machine, rules: AccessRules, exposed: Iterable[Location]) -> list[str]:
    """The folder, as a setting gives it, if one of these keys needs it closed."""
    holds_one = any(at.selection.in_keyring for at in exposed)
    return [FOLDER] if holds_one and is_open(machine, rules) else []
