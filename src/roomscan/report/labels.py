"""A key in a few words, for lists and the map."""

from roomscan.model import Key


def short_label(key: Key) -> str:
    """The key's label without its service, for lines that name the service."""
    return key.label.removeprefix(f"{key.service} ")


def facts(key: Key) -> list[str]:
    """The short phrases that follow a key's label in an inventory."""
    phrases = list(key.facts)
    if key.in_effect:
        phrases.append("in effect")
    if key.expired:
        phrases.append("expired")
    if key.evidence == "guess":
        phrases.append("a guess")
    elif key.evidence == "local":
        phrases.append("local")
    return phrases
