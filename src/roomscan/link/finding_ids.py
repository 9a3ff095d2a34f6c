"""Waivers that hold only an id, as 0.1.1 and 0.2.0 wrote them.

The id is a hash of a finding's check, subject, severity and agents. The only way to learn whether
it covers a finding is to hash each form that the finding may have had when it was accepted.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator

from roomscan.model import POWERS, SEVERITIES, Basis, Check, Finding, Key, Power, Severity
from roomscan.model.base import ordered_powers
from roomscan.model.keys import GUESSABLE
from roomscan.model.report import Agents

# The number of forms grows with the team, and larger teams have too many.
_MOST_AGENTS_VARIED = 3


def possible_ids(finding: Finding, key: Key | None, key_id: str | None) -> Iterator[str]:
    """The ids of the waivers that cover the finding, if its `key` was known as `key_id`."""
    milder = _milder_severities(finding, key, key_id) if key and key_id else set()
    is_better_known = key is not None and (key_id != key.id or "warning" in milder)
    for basis in (*finding.bases, *finding.earlier_bases):
        subject = basis.subject.replace(key.id, key_id) if key and key_id else basis.subject
        checks = {basis.check}
        if basis.check == Check.STRAY_KEY:
            checks.add(Check.SECOND_KEY)
        elif basis.check == Check.SECOND_KEY and finding.declared is None and is_better_known:
            # Until its service was sure, the key was not one of several identities for it.
            checks.add(Check.STRAY_KEY)
        severities = {*SEVERITIES[: SEVERITIES.index(basis.severity) + 1], *milder}
        for check, severity, agents in itertools.product(
            checks, severities, _as_strong_or_stronger(basis.agents)
        ):
            yield Basis(check, subject, severity, agents).id


def _milder_severities(finding: Finding, key: Key, key_id: str) -> set[Severity]:
    """Those that the same key, in the same place, could have had before it was judged better.

    A key that has since moved from home into the tree gets none, so its waiver ends.
    """
    if finding.check not in (Check.STRAY_KEY, Check.SECOND_KEY, Check.COMMITTED_KEY):
        return set()
    severities: set[Severity] = set()
    is_outside_tree = all(at.zone != "tree" for at in key.locations)
    if finding.check == Check.STRAY_KEY and is_outside_tree:
        severities.add("warning")
    # An id that comes from a place at home says nothing for a copy in the tree.
    is_on_one_side = is_outside_tree or all(at.zone == "tree" for at in key.locations)
    is_in_same_place = key_id in key.place_ids and is_on_one_side
    if not key.sure or (is_in_same_place and _may_have_been_a_guess(key, key_id)):
        severities.add("warning")
    if key.value_mark == GUESSABLE and key_id == key.id and finding.declared is None:
        severities.add("note")  # it was taken for a development default
    return severities


def _may_have_been_a_guess(key: Key, key_id: str) -> bool:
    """A generated password in a settings file has always been sure.

    If a guess was accepted in its place, that was another value.
    """
    is_generated_password = key.kind == "password" and key.value_mark != GUESSABLE
    return key_id != key.id or not (is_generated_password and key.in_settings)


@functools.lru_cache(maxsize=64)
def _as_strong_or_stronger(agents: Agents) -> set[Agents]:
    """The same agents, and with more powers for one of them or for all."""
    if len(agents) > _MOST_AGENTS_VARIED:
        return {agents}
    teams = set()
    names = [name for name, _ in agents]
    for added, unsandboxed in itertools.product(_sets_of_powers(), (False, True)):
        for chosen in (names, *([name] for name in names)):
            teams.add(
                tuple(
                    (name, _stronger(powers, added, unsandboxed) if name in chosen else powers)
                    for name, powers in agents
                )
            )
    return teams


def _sets_of_powers() -> Iterator[tuple[Power, ...]]:
    for count in range(len(POWERS) + 1):
        yield from itertools.combinations(POWERS, count)


def _stronger(
    powers: Iterable[Power], added: Iterable[Power], unsandboxed: bool
) -> tuple[Power, ...]:
    if unsandboxed:
        powers = ("host-shell" if each == "sandboxed-shell" else each for each in powers)
    return ordered_powers([*powers, *added])
