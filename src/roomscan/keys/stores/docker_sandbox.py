"""The stand-ins that Docker Sandboxes sets in place of keys. Its proxy adds the real key."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from roomscan import services
from roomscan.keys.found import Found
from roomscan.keys.stores.document import Surroundings

_MODE = re.compile(r"SBX_CRED_(\w+)_MODE")
_STAND_IN = re.compile(r"(?:[a-z0-9]{1,8}-){0,3}proxy-managed|gh[a-z]_sbxproxymanaged0*")
# Docker's names for the services whose variables do not spell them.
_DOCKER_NAMES = {"GH": "GITHUB", "GEMINI": "GOOGLE", "FACTORY": "DROID"}


def stand_ins(env: Mapping[str, str]) -> list[str]:
    """The names of the variables that hold one. Outside such a sandbox there are none."""
    if not any(map(_MODE.fullmatch, env)):
        return []
    return [name for name, value in env.items() if _STAND_IN.fullmatch(value)]


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    """A pointer for each stand-in, unless its mode says that no key is bound to it."""
    env = dict(room.env)
    for variable in stand_ins(env):
        first_word = variable.partition("_")[0].upper()
        binding = _DOCKER_NAMES.get(first_word, first_word)
        if env.get(f"SBX_CRED_{binding}_MODE", "").lower() != "none":
            yield Found(
                services.of_name(variable),
                "key behind the sandbox's proxy",
                identity=f"docker sandbox {binding}",
                variable=variable,
            )
