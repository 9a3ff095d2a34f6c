"""Variables that hold the secret of a found key, under a name that says nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.searching import Seen
from roomscan.keys.values import holds, secret_values

_USER_VARIABLES = ("USER", "LOGNAME", "USERNAME")


class ExportedValues:
    def __init__(self, env: Mapping[str, str], seen: Iterable[Seen]) -> None:
        self._env = env
        self._all_text = "\0".join(env.values())
        self._users = {env.get(name) for name in _USER_VARIABLES}
        self._found_in: dict[str, set[str]] = defaultdict(set)
        for source, found in seen:
            if source.zone == "env":
                self._found_in[source.path[1:]].update(found.values)

    def variables_with(self, found: Found) -> list[str]:
        """The variables that hold a secret of this find, and in which no detector saw that.

        Where one did, it knows better whose secret that is: two hosts may have one password.
        """
        # A guess with no host may be a hash or an id, which variables quote too.
        if found.local or (found.evidence is Evidence.GUESS and not found.host):
            return []
        names = {
            name
            for secret in secret_values(found)
            if secret in self._all_text and not self._may_be_a_name(secret, found)
            for name, value in self._env.items()
            if holds(value, secret) and secret not in self._found_in[name]
        }
        return sorted(names)

    def _may_be_a_name(self, secret: str, found: Found) -> bool:
        """Whether a variable may equal this password because both repeat a name or a word."""
        names = (*self._users, found.principal, found.profile, found.host)
        return secret in names or strength_of(secret) is Strength.PLAIN
