"""Whether an environment variable holds a secret, going by its name."""

from collections.abc import Mapping

from roomscan.keys.detect.named import cookies, finds, names, neighbours
from roomscan.keys.detect.named.candidate import Candidate, Notation, assigned
from roomscan.keys.detect.named.file_kinds import ENVIRONMENT
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.room.source import Source
from roomscan.secret_names import role_of


def judge_variable(name: str, value: str, others: Mapping[str, str] | None = None) -> Found | None:
    """The key that a variable holds. One of the `others` may name its host."""
    value = value.strip()
    if name == "PWD":
        return None
    if role_of(name):
        found = finds.named_key_of(assigned(name, value, ENVIRONMENT))
    elif names.is_vendor(name):
        found = finds.named_key_of(Candidate(Notation.VENDOR_NAME, value, ENVIRONMENT, name))
    else:
        return cookies.in_variable(name, value)
    window = Window(Source("env", f"${name}"), value.encode(errors="replace"))
    if found is None or finds.is_public_here(window, 0):
        return None
    return neighbours.with_address_among(found, name, others or {})
