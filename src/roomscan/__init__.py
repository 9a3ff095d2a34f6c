"""Find the keys that an AI agent can reach and nobody granted it."""

from typing import TYPE_CHECKING

from roomscan.model import Agent, BlindSpot, Finding, Grant, InputError, Key, Location, Report

if TYPE_CHECKING:
    from roomscan.audit.api import audit
else:
    # The engine loads when asked for, so that the command line can first stop the collector.
    from roomscan import audit

    del audit  # the subpackage, which would otherwise take the function's name

    def __getattr__(name: str) -> object:
        if name != "audit":
            raise AttributeError(name)
        from roomscan.audit.api import audit

        return audit


__all__ = [
    "Agent",
    "BlindSpot",
    "Finding",
    "Grant",
    "InputError",
    "Key",
    "Location",
    "Report",
    "audit",
]
