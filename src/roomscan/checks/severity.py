"""How grave an ungranted key is when it is no second key: by where it lies and what it opens."""

import ipaddress
from collections.abc import Sequence
from typing import NamedTuple

from roomscan import services
from roomscan.keys import samples
from roomscan.model import SEVERITIES, Clues, Key, Location, Severity, Sign, Target

# Docker Desktop and k3d write these into a kubeconfig for a cluster on this machine.
_LOOPBACK_NAMES = ("localhost", "kubernetes.docker.internal", "host.docker.internal", "0.0.0.0")


class Rating(NamedTuple):
    severity: Severity
    reason: str  # a clause that can follow "this is an error, since"

    @property
    def step(self) -> str:
        """The last step of a finding's route."""
        article = "an" if self.severity == "error" else "a"
        return f"this is {article} {self.severity}, since {self.reason}"


def rate(key: Key, places: Sequence[Location]) -> Rating:
    """The gravest rating of the key at any of these places."""
    if key.evidence == "local":
        return Rating("note", "it is local")
    if not key.sure:
        return Rating("warning", "it is only a guess")
    counted = [at for at in places if not (at.weight.quieted or at.weight.historic)]
    ratings = (_rate_at(key, place) for place in counted or places)
    return min(ratings, key=lambda rating: SEVERITIES.index(rating.severity))


def _rate_at(key: Key, place: Location) -> Rating:
    if place.zone != "tree":
        return _outside_tree(key)
    if place.tracked_as:
        return _in_tracked_file(key, place.tracked_as, place.clues)
    if place.in_history:
        return Rating("error", "git history holds it")
    return Rating("error", "it lies in the tree, and git is not known to track it there")


def _in_tracked_file(key: Key, path: str, clues: Clues) -> Rating:
    """What everyone who clones is given is most often a default or a test's data."""
    if destination := _destination(key):
        return Rating("error", destination)
    if samples.is_sample(path):
        where = "among tests, docs or examples"
        return Rating("warning", f"git tracks it {where}, and nothing says where it is used")
    if clues.generated:
        return Rating("error", "it is generated, and lies outside tests, docs and examples")
    return Rating("warning", "git tracks it, a person chose it, and nothing says where it is used")


def _destination(key: Key) -> str | None:
    """What shows that the key opens something real, as a clause. Any place of it may tell."""
    for clues in (place.clues for place in key.locations):
        if clues.shaped:
            return "it has a provider's shape"
        if clues.stored:
            return "a credential store holds it"
        if clues.vendor and clues.generated:
            return "it is a generated value beside a vendor's name"
        if clues.outside_host:
            return "it is tied to an outside host"
        if clues.production:
            return "it stands beside a sign of production"
    return None


def _outside_tree(key: Key) -> Rating:
    """One identity for a cloud or a cluster can be an administrator's. No other need be near."""
    # A tunnel puts a deployed cluster on loopback.
    is_production = any(place.clues.production for place in key.locations)
    for target in key.opens:
        if _is_cloud_identity(key, target) and (is_production or not _is_on_loopback(target)):
            return Rating("error", "it opens a cloud or a cluster")
    return Rating("warning", "it lies outside the tree, and opens no cloud or remote cluster")


def _is_cloud_identity(key: Key, target: Target) -> bool:
    """A cloud's key for one product, such as Google's for maps, is no identity there."""
    return services.is_a(target.service, "cloud") and Sign("no-cloud-identity") not in key.signs


def _is_on_loopback(target: Target) -> bool:
    host = (target.host or "").strip("[]")
    if host in _LOOPBACK_NAMES or host.endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
