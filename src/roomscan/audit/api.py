"""`roomscan.audit`: the audit of a room, with a result that is safe to show."""

import functools
from collections.abc import Callable
from typing import ParamSpec

from roomscan.audit import room
from roomscan.keys.masking import masked
from roomscan.model import InputError, Report

P = ParamSpec("P")


def _masking(unmasked: Callable[P, Report]) -> Callable[P, Report]:
    @functools.wraps(unmasked)
    def audit(*arguments: P.args, **options: P.kwargs) -> Report:
        try:
            return masked(unmasked(*arguments, **options))
        except InputError as error:
            message = masked(str(error))
        # Raised out here, the error has no link to the one whose text was not masked.
        raise InputError(message)

    return audit


audit = _masking(room.audit)
