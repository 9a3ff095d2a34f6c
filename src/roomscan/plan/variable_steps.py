"""How to take variables out of the environment. A shell's `unset` does not take every name."""

from collections.abc import Sequence

from roomscan.checks import wording
from roomscan.keys.masking import masked_apart
from roomscan.model import Step
from roomscan.system import commands


def out_of_the_environment(names: Sequence[str], platform: str) -> Step:
    """The part of a step for these variables."""
    plain, functions, others = [], [], []
    for name in names:
        if commands.can_unset(name, platform):
            plain.append(name)
        elif function := commands.exported_function(name):
            functions.append(function)
        else:
            others.append(name)
    clauses, to_run = [], []
    if plain:
        clauses.append(f"unset {wording.listing(plain)} where the agent starts")
        to_run += [commands.unset(group, platform) for group in masked_apart(plain)]
    if functions:
        noun = "functions" if functions[1:] else "function"
        listed = wording.listing(functions)
        clauses.append(f"unset the bash {noun} {listed} where the agent starts")
        for group in masked_apart(functions):
            to_run.append(commands.join(["unset", "-f", "--", *group], platform))
    if others:
        options = (word for name in others for word in ("-u", name))
        prefix = commands.join(["env", *options], platform)
        clauses.append(
            f"put `{prefix}` before the commands that start roomscan and the agent, "
            "since a shell cannot unset such a name"
        )
    return Step("; ".join(clauses), (), commands=tuple(to_run))
