"""Takes the masked names out of what a step of the plan offers to run or paste.

A shell would take the mask for a pattern of file names, and act on another file. In settings, it
would take the real name's place. All else in the step stays.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from roomscan.keys.redact import MASK, contents_of
from roomscan.model import Key, Step
from roomscan.model.changes import Piece


def runnable(step: Step, keys: Iterable[Key]) -> Step:
    """The step of a masked report, with a caution that says what is left out and how to do it."""
    commands = [each for each in step.commands if MASK in each]
    pieces = [each for each in step.pieces if _pastes_mask(each)]
    if not (commands or pieces):
        return step
    sentences = [
        step.caution,
        *_causes(step, keys),
        *(f"Type `{each}` yourself, with the real name for {MASK}." for each in commands),
        *(_left_out(piece, step) for piece in pieces),
    ]
    return step._replace(
        commands=tuple(each for each in step.commands if each not in commands),
        pieces=tuple(filter(None, map(_without_masks, step.pieces))),
        caution=" ".join(dict.fromkeys(filter(None, sentences))),
    )


def _has_mask(item: object) -> bool:
    return MASK in contents_of(item).text


def _pastes_mask(piece: Piece) -> bool:
    return piece.action not in ("delete", "drop entries") and _has_mask(piece)


def _causes(step: Step, keys: Iterable[Key]) -> Iterator[str]:
    """The name itself cannot be shown, so the key that lies there has to tell which one it is."""
    places = {at for at in step.removes if MASK in at.path}
    for key in keys:
        for at in filter(places.__contains__, key.locations):
            noun = "variable" if at.zone == "env" else "file"
            yield f"The {noun} that holds the {key.label} ({key.id}) has a name like a secret."


def _left_out(piece: Piece, step: Step) -> str:
    where = f"`{'.'.join(piece.at)}` in {piece.path}" if piece.at else piece.path
    remedy = "add it yourself" if step.needs_a_person else "`fix` writes that too"
    return (
        f"The edits to make by hand leave out an entry for {where}, whose name is like a secret; "
        f"{remedy}."
    )


def _without_masks(piece: Piece) -> Piece | None:
    """None if nothing is left to paste."""
    if not _pastes_mask(piece):
        return piece
    rest = piece._replace(value=_pruned(piece.value))
    return rest if rest.value and not _has_mask(rest) else None


def _pruned(value: Any) -> Any:
    """A list without its masked entries, or a table without its masked members, at any depth."""
    if isinstance(value, list):
        return [entry for entry in value if not _has_mask(entry)]
    if isinstance(value, dict):
        members = ((name, _pruned(each)) for name, each in value.items())
        return dict(member for member in members if not _has_mask(member))
    return value
