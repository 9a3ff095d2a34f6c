"""Which files and variables an agent's settings keep from it."""

from typing import Literal, NamedTuple

# Ways to a key that need no tool: the runtime sends the file to the model by itself, or because
# another such file imports it.
BY_PROMPT, BY_IMPORT = "prompt", "import"
WITH_NO_TOOL = (BY_PROMPT, BY_IMPORT)

# What a start-up file leaves in a shell. A definition is an alias or a function.
ShellPart = Literal["definition", "variable"]


class PathRule(NamedTuple):
    base: str  # resolved
    pattern: str  # in gitignore syntax, below the base; empty for all that is there
    allows: bool
    shallow: bool = False  # the pattern must match a file itself, and not just its folder
    but: str = ""  # a pattern for files that it leaves alone
    depth: int = 0  # the most levels below the base at which the pattern matches; 0 for all
    written: str = ""  # how a sentence names it
    ignores_case: bool = False  # in the pattern; the base is spelt as on disk if that counts
    is_expanded: bool = False  # the sandbox turns the pattern into a list of the paths that match


class PathRules(NamedTuple):
    """Rules that decide together. A file that none covers is open."""

    rules: tuple[PathRule, ...]
    # Which of the rules that cover a file decides: the narrowest, with a tie going to the allow or
    # to the deny; or any rule that allows.
    winner: Literal["narrowest-allow", "narrowest-deny", "any-allow"] = "narrowest-allow"


class VariableRules(NamedTuple):
    removed: tuple[str, ...] = ()  # by exact name
    # `*` and `?` are wildcards in these two, and case is ignored.
    excluded: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # empty for no such limit


class Handover(NamedTuple):
    """A variable that a settings file sets for every command."""

    file: str  # resolved
    name: str
    arrives: bool = True  # nothing removes it on the way
    setting: str = ""  # how a sentence names the table or the file
    # Where its value may stand, if the file also holds keys that no command gets.
    lines: frozenset[int] | None = None
    alike: frozenset[str] = frozenset()  # the file's other variables that may hold the same key


class AccessRules(NamedTuple):
    """What is kept from one tool. With no rules, nothing is."""

    paths: tuple[PathRules, ...] = ()  # a file is hidden if any of these denies it
    variables: VariableRules = VariableRules()
    handovers: tuple[Handover, ...] = ()
    snapshot: tuple[ShellPart, ...] = ()  # what the tool can read in a snapshot of the user's shell
    loaded: frozenset[str] = frozenset()  # resolved files that are read whatever `paths` say


class ToolLimit(NamedTuple):
    """What settings keep from one kind of tool, whether or not another tool gets round it."""

    tool: str  # pairs it with the same limit of another revision
    action: Literal["read", "write"]
    access_rules: AccessRules
