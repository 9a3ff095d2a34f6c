"""Follows keys through a job's scripts: into variables, outputs, files and logins."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from roomscan.agents.workflows import logins, script
from roomscan.agents.workflows.expressions import (
    UNKNOWN_TEXT,
    ResolvedValue,
    Token,
    resolve,
    tokens_of,
)
from roomscan.agents.workflows.logins import Left
from roomscan.agents.workflows.script import ScriptCommand
from roomscan.agents.workflows.script_files import ScriptFiles
from roomscan.agents.workflows.steps import MOST_NESTED, JobStep, words_of
from roomscan.model.jobs import KeyRoute

# As a shell, PowerShell, cmd, Node, Python or jq reads one. `${A:+yes}` only tests it.
_VARIABLE = re.compile(
    r"""(?:\$\{?(?i:env:)?|%(?=\w++%)|\b(?i:env)\.|(?:env|environ|environ\.get)[\[(]['"])"""
    r"(\w++|[@*])(?!:?\+)"
)
_ASSIGNMENT = re.compile(r"(\w++)\+?=")
_NAME_IN_LINE = re.compile(r"(?:^|\s)([\w-]++)(?:=|<<)")
_RUNNER_FILE = re.compile(r"\bGITHUB_(ENV|OUTPUT)\b")
_NO_FILE = re.compile(r"^/dev/|^\$null$|\bGITHUB_(?:ENV|OUTPUT|STEP_SUMMARY)\b")
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,3}i|--in-?place")
_WRITING_CALL = re.compile(
    r"\b(?:(?:write|append)File(?:Sync)?|write_text)\(|(?<!std(?:out|err))\.write\("
)
_CODE_STATEMENT_END = re.compile(r";|(?<![(,=+{])\n")
# What a client or a request returns is not the key that it was given.
_CODE_ASSIGNMENT = re.compile(r"\b(?:const|let|var) ([^=]{1,200})=(?!\s*+(?:await|new)\b)")
_PYTHON_ASSIGNMENT = re.compile(r"\s*+(\w++) *+= *+(?:(?:os|sys|json|base64)\.|(?![\w.]++\())")
_CODE_EXPORT = re.compile(r"\b(exportVariable|setOutput)\(\s*+['\"`]?([\w-]*+)")
_HOME = re.compile(r"^\$HOME\b")
_OPENERS = ("{", "if", "for", "while", "until", "case")
_CLOSERS = ("}", "fi", "done", "esac")
_UNKNOWN_FILE = ""
# In the table of variables: a script's arguments, as a shell and code name them, and its stdin.
_ARGUMENTS = (*"123456789@*", "argv")
_INPUT = "stdin"


class Printed(NamedTuple):
    """One line that a command prints."""

    name: str  # what it sets if it goes to GITHUB_ENV or GITHUB_OUTPUT; may be empty
    tokens: tuple[Token, ...]


class KeyFiles:
    """The files to which the job's scripts have written keys."""

    def __init__(self) -> None:
        self.present: dict[str, dict[Token, Left]] = {}  # by path
        self.removed: list[Left] = []

    def left(self, after_failure: bool) -> list[Left]:
        """A step that also runs after a failure may find a file that was not removed yet."""
        present = [left for held in self.present.values() for left in held.values()]
        return [*present, *self.removed] if after_failure else present


class Flow:
    """What one step's script does with keys. In doubt, a command prints the keys that it names."""

    def __init__(
        self, step: JobStep, env: Mapping[str, ResolvedValue], files: KeyFiles, scripts: ScriptFiles
    ) -> None:
        self._step, self._env, self._files, self._scripts = step, env, files, scripts
        self._running: list[str] = []  # the script files that are being read, outermost first
        self._variables = {name: value.tokens for name, value in env.items() if value.tokens}
        self._blocks: list[list[Printed]] = []  # what each open `{`, `if` or loop has printed
        self._folder: str | None = step.node.at("working-directory").text
        self._is_sure = step.always_runs  # whether the script is sure to come this far
        self._last_name = ""
        self.exported: dict[str, ResolvedValue] = {}
        self.outputs: dict[str, ResolvedValue] = {}
        self.logins: list[Left] = []
        if step.uses:
            self._read_code(logins.code_of(step))
        elif any(self._may_meet_a_key(each.body.text) for each in (step, *scripts.as_steps)):
            self._read_script(step.body.text)

    def _may_meet_a_key(self, text: str) -> bool:
        has_keys = self._variables or self._files.present or self._tokens_in(text)
        return bool(has_keys or logins.command_entry(text))

    def _read_script(self, text: str, depth: int = 0) -> None:
        for _, group in itertools.groupby(script.commands(text), lambda each: each.statement):
            commands = list(group)
            for command in commands:
                inner = script.inner_script(command.words)
                if inner and depth < script.MOST_NESTED_SHELLS:
                    # The other shell may not run, or run elsewhere, so its `rm` does not count.
                    was_sure, self._is_sure = self._is_sure, False
                    self._read_script(inner, depth + 1)
                    self._is_sure = was_sure
            self._statement(commands)

    def _read_files(self, command: ScriptCommand, piped: Sequence[Printed]) -> list[Printed]:
        """Follows keys into the script files that a command runs. Returns what those print."""
        printed: list[Printed] = []
        for file, arguments in self._scripts.run_by(command.words):
            if file.path in self._running or len(self._running) > MOST_NESTED:
                continue
            self._assign(script.without_syntax(command.words), [command], [])
            callers = self._variables, self._blocks, self._folder, self._is_sure
            self._variables = self._variables_of_script(arguments, piped)
            # The script may stop early with success, so its `rm` does not count.
            self._blocks, self._is_sure = [[]], False
            self._running.append(file.path)
            if file.is_code:
                self._read_code(file.text)
            else:
                self._read_script(file.text)
            self._running.pop()
            printed += (line for block in self._blocks for line in block)
            # A script that is sourced sets its caller's variables.
            named = {name: held for name, held in self._variables.items() if name.isidentifier()}
            self._variables, self._blocks, self._folder, self._is_sure = callers
            if _program(script.program_words(command.words)) in ("source", "."):
                self._variables |= named
        return printed

    def _variables_of_script(
        self, arguments: Sequence[str], piped: Sequence[Printed]
    ) -> dict[str, tuple[Token, ...]]:
        """A script may shift its arguments, so each position is taken to hold the keys of all."""
        given = self._tokens_in(" ".join(arguments))
        variables = self._variables | dict.fromkeys(_ARGUMENTS, given)
        variables[_INPUT] = _unique(*(token for line in piped for token in line.tokens))
        return {name: tokens for name, tokens in variables.items() if tokens}

    def _statement(self, commands: Sequence[ScriptCommand]) -> None:
        """One pipeline, with the commands in its `$( )`."""
        first = commands[0].words
        printed = self._blocks.pop() if self._blocks and first[0] in _CLOSERS else []
        self._blocks += ([] for word in first[:2] if word in _OPENERS)
        self._note_login(commands)
        if _program(script.program_words(first)) in ("read", "cat"):
            printed += self._variables_named([_INPUT])
        is_named = bool(_name_in(" ".join(first)))  # as in `echo "NAME=$(...)"`
        targets: list[str] = []
        is_written = False
        for command in commands:
            words = script.program_words(command.words)
            self._note_removal(words, command)
            printed += self._read_files(command, printed)
            if _program(words) not in words_of("key-users") or words[1:3] == ["auth", "token"]:
                lines = self._printed_by(command, words)
                if command.is_nested and is_named:
                    lines = [line._replace(name="") for line in lines]
                printed += (line for line in lines if line.name or line.tokens)
            elif not command.is_nested:
                self._write(targets, printed)
                targets, printed = [], []
            targets += (*command.targets, *self._written_by(command, words))
            is_written = is_written or bool(targets)
        self._write(targets, printed)
        self._assign(script.without_syntax(first), commands, printed)
        if self._blocks and not is_written and script.program_words(first):
            self._blocks[-1] += printed

    def _printed_by(self, command: ScriptCommand, words: Sequence[str]) -> list[Printed]:
        program, arguments = _program(words), [each for each in words[1:] if each[:1] != "-"]
        if words[1:3] == ["auth", "token"]:
            return self._variables_named(("GH_TOKEN", "GITHUB_TOKEN"))
        if program == "printenv" and arguments:
            return self._variables_named(arguments)
        is_option = program == "set" and len(words) > 1
        if program in words_of("variable-printers") and not (arguments or is_option):
            return self._variables_named(self._variables)
        # Variables that are set for one program are not its arguments.
        text = " ".join(words or command.words)
        read = (word.lstrip("<") for word in command.words if word not in command.targets)
        here = (word for before, word in itertools.pairwise(command.words) if before == "<<<")
        lines = [*text.splitlines(), *here, *command.heredoc]
        printed = [Printed(_name_in(line), self._tokens_in(line)) for line in lines]
        return [*printed, Printed("", self._tokens_in_files(read))]

    def _variables_named(self, names: Iterable[str]) -> list[Printed]:
        return [Printed(name, self._variables.get(name, ())) for name in names]

    def _written_by(self, command: ScriptCommand, words: Sequence[str]) -> list[str]:
        """The files that a command writes by itself, with no redirection."""
        program = _program(words)
        paths = [word for word in words[1:] if word[:1] != "-" and not self._tokens_in(word)]
        if program in words_of("file-writers"):
            return [*filter(_RUNNER_FILE.search, paths)] or paths or [_UNKNOWN_FILE]
        if program in words_of("file-editors") and any(map(_IN_PLACE.match, words[1:])):
            return paths or [_UNKNOWN_FILE]
        is_copier = program in words_of("file-copiers")
        if is_copier or any(map(_WRITING_CALL.search, (*words, *command.heredoc))):
            return [_UNKNOWN_FILE]
        return []

    def _assign(
        self, words: Sequence[str], commands: Sequence[ScriptCommand], printed: Sequence[Printed]
    ) -> None:
        """A variable keeps its earlier keys, since the script may skip the assignment."""
        flowing = [token for line in printed for token in line.tokens]
        given: dict[str, Sequence[Token]] = {}
        if words[1:2] == ["="]:  # PowerShell
            given[words[0].removeprefix("$").removeprefix("env:")] = flowing
        elif words and words[0] in ("for", "read"):
            given = dict.fromkeys(filter(str.isidentifier, words[1:]), flowing)
        else:
            for word in words:
                if name := _ASSIGNMENT.match(word):
                    is_computed = "$()" in word and len(commands) > 1
                    given[name[1]] = flowing if is_computed else self._tokens_in(word)
        for variable, tokens in given.items():
            if tokens:
                self._variables[variable] = _unique(*self._variables.get(variable, ()), *tokens)

    def _write(self, targets: Sequence[str], printed: Sequence[Printed]) -> None:
        for runner_file in {kind for each in targets for kind in _RUNNER_FILE.findall(each)}:
            for name, tokens in printed:
                self._last_name = name or self._last_name  # `NAME<<EOF` names the next lines
                self._set(runner_file == "ENV", self._last_name, tokens)
        tokens = _unique(*(token for line in printed for token in line.tokens))
        files = (each for each in targets if tokens and not _NO_FILE.search(each))
        for path in dict.fromkeys(map(self._path, files)):
            held = self._files.present.setdefault(path, {})
            for token in tokens:
                held.setdefault(token, Left(token, self._route_of_file()))

    def _set(self, is_variable: bool, name: str, tokens: Sequence[Token]) -> None:
        named = self.exported if is_variable else self.outputs
        for token in tokens:
            key = name or token.name or "a variable"
            known = named[key].tokens if key in named else ()
            named[key] = ResolvedValue(UNKNOWN_TEXT, self._step.place, _unique(*known, token))

    def _route_of_file(self) -> KeyRoute:
        place = self._step.place
        fix = f"remove the file of {place} with a plain `rm` before the agent's step"
        fix += ", or move that step to another job"
        return KeyRoute(place, f"the step at {place} leaves it in a file", fix)

    def _note_login(self, commands: Sequence[ScriptCommand]) -> None:
        """A login may read its key from a pipe or a file, so all the statement's keys count."""
        words = [word for command in commands for word in (*command.words, *command.heredoc)]
        if entry := logins.command_entry(" ".join(words)):
            in_files = self._tokens_in_files(word.lstrip("<") for word in words)
            piped = self._variables.get(_INPUT, ())
            tokens = _unique(*self._tokens_in(" ".join(words)), *in_files, *piped)
            self.logins += logins.by_command(self._step, entry, tokens, commands, self._env)

    def _note_removal(self, words: Sequence[str], command: ScriptCommand) -> None:
        """A file is gone only where `rm` is sure to run, and names it as it was written."""
        program = _program(words)
        if program in ("cd", "pushd", "set-location"):
            self._folder = None
        elif program in ("exit", "return") and words[1:] in ([], ["0"]):
            self._is_sure = False
        is_sure = self._is_sure and not (self._blocks or command.is_conditional)
        if is_sure and program in words_of("file-removers"):
            for path in filter(None, map(self._path, words[1:])):
                self._files.removed += self._files.present.pop(path, {}).values()

    def _path(self, word: str) -> str:
        """One spelling for a path. It is _UNKNOWN_FILE where two such words may differ."""
        path = _HOME.sub("~", re.sub(r"\$\{(\w++)\}", r"$\1", word))
        names = _VARIABLE.findall(path)
        if not path or "$(" in path or any(not name.startswith("RUNNER_") for name in names):
            return _UNKNOWN_FILE
        if path.startswith(("~", "/", "$")):
            return posixpath.normpath(path)
        if self._folder is None:
            return _UNKNOWN_FILE
        return posixpath.normpath(posixpath.join(self._folder, path))

    def _tokens_in(self, text: str) -> tuple[Token, ...]:
        """The keys of a piece of a script: those of its expressions and of its variables."""
        value = resolve(text, self._step.place, self._step.known)
        names = _VARIABLE.findall(value.text)
        held = (token for name in names for token in self._variables.get(name, ()))
        return _unique(*tokens_of([value]), *held)

    def _tokens_in_files(self, words: Iterable[str]) -> tuple[Token, ...]:
        paths = filter(None, map(self._path, words)) if self._files.present else ()
        return _unique(*(token for path in paths for token in self._files.present.get(path, ())))

    def _read_code(self, code: str) -> None:
        """JavaScript or Python. Its names share the table of the variables."""
        for statement in _CODE_STATEMENT_END.split(code):
            names = re.findall(r"(?<![\w.'\"])\w++", statement)
            held = (token for name in names for token in self._variables.get(name, ()))
            in_arguments = self._variables.get("argv", ()) if ".argv" in statement else ()
            tokens = _unique(*self._tokens_in(statement), *held, *in_arguments)
            assigned = _CODE_ASSIGNMENT.search(statement) or _PYTHON_ASSIGNMENT.match(statement)
            as_command = " ".join(re.findall(r"[\w-]++", statement))
            if tokens and (entry := logins.command_entry(as_command)):
                self.logins += logins.by_command(self._step, entry, tokens, (), self._env)
            elif call := _CODE_EXPORT.search(statement):
                self._set(call[1] == "exportVariable", call[2], tokens)
            elif _WRITING_CALL.search(statement):
                self._write([_UNKNOWN_FILE], [Printed("", tokens)])
            elif tokens and assigned:
                for name in re.findall(r"\w++", assigned[1]):
                    self._variables.setdefault(name, tokens)


def _program(words: Sequence[str]) -> str:
    return os.path.basename(words[0]).lower() if words else ""


def _name_in(line: str) -> str:
    named = _NAME_IN_LINE.search(line)
    return named[1] if named else ""


def _unique(*tokens: Token) -> tuple[Token, ...]:
    return tuple(dict.fromkeys(tokens))
