"""Values of the right shape that are only illustrations."""

from roomscan import rulebook
from roomscan.keys.detect import lazy
from roomscan.keys.detect.checksums import CHECKSUMS

_FILLER = lazy.pattern(
    r"xxxxxx|example|placeholder|redacted|your[-_]?(?:api|token|key|secret)|abcdefgh"
    r"|123456789|\*\*\*\*|\.\.\."
)
_FEWEST_SIGNS = 16


def is_filler(token: str) -> bool:
    """Whether a well-shaped token was plainly typed as an illustration."""
    if len(token) > 300:
        return False  # in long random text, such words turn up by chance
    looks_typed = len(set(token[-16:])) < 4 or _FILLER().search(token.lower()) or is_example(token)
    # Nobody types a valid checksum.
    return bool(looks_typed) and not (
        len(set(token)) > _FEWEST_SIGNS and any(check(token) for check in CHECKSUMS.values())
    )


def is_example(value: str) -> bool:
    """Whether a vendor prints it in its own documentation."""
    return any(map(value.__contains__, rulebook.table("examples")["values"]))
