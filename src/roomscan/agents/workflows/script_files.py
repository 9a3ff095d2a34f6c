"""The script files of the tree that a step runs, such as `./ci/login.sh`."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roomscan.agents.files import Files
from roomscan.agents.workflows import script
from roomscan.agents.workflows.document import LARGEST_FILE, YamlValue
from roomscan.agents.workflows.steps import JobStep, Workflows, words_of
from roomscan.model import InputError, Place
from roomscan.system.letter_case import real_path

# A start of a path that only the run knows: `$GITHUB_WORKSPACE/`, or `$(dirname "$0")/`.
_COMPUTED_FOLDER = re.compile(r"^.*\$(?:\{\{.*\}\}|\{\w++\}|\w++|\(\))/", re.DOTALL)
_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts")
_CODE_SHEBANG = re.compile(r"#!.*\b(?:python|node|bun|deno)")
_MOST_FOLDERS = 20


class ScriptFile(NamedTuple):
    path: str
    text: str
    is_code: bool  # Python or JavaScript, and not for a shell


class ScriptRun(NamedTuple):
    file: ScriptFile
    arguments: Sequence[str]


class ScriptFiles:
    """Finds one step's scripts. A relative path is tried in each folder that the step may be in."""

    def __init__(
        self, step: JobStep, default_folder: str, workflows: Workflows, files: Files
    ) -> None:
        self._step, self._workflows, self._files = step, workflows, files
        self._folders = [files.machine.tree]
        self._add_folder(step.node.at("working-directory").text or default_folder)
        # The steps of a local action name its scripts from `github.action_path`.
        self._add_folder(os.path.dirname(step.place.path))

    @functools.cached_property
    def as_steps(self) -> list[JobStep]:
        """Each shell script that the step runs, or that such a script runs, as a `run:` step."""
        found: dict[str, JobStep] = {}
        pending = [] if self._step.uses else [self._step.body.text]
        while pending:
            for words, _ in script.simple_commands(pending.pop()):
                for file, _ in self.run_by(words):
                    if not file.is_code and file.path not in found:
                        body = YamlValue(Place(self._files.machine.show(file.path)), file.text)
                        found[file.path] = self._step._replace(body=body)
                        pending.append(file.text)
        return list(found.values())

    def run_by(self, command: Sequence[str]) -> Iterator[ScriptRun]:
        """The scripts that one command may run. Give it a script's commands in their order."""
        words = script.program_words(command)
        program = os.path.basename(words[0]) if words else ""
        if program in ("cd", "pushd"):
            self._add_folder(words[-1])
            return
        is_given_a_script = program in (*words_of("interpreters"), *words_of("launchers"))
        for position, word in enumerate(words if is_given_a_script else words[:1]):
            is_path = "/" in word or (position > 0 and "." in word)
            if files := list(self._named_by(word)) if is_path else []:
                for file in files:
                    self._add_folder(os.path.dirname(file.path))
                    yield ScriptRun(file, words[position + 1 :])
                return

    def _add_folder(self, word: str) -> None:
        folders = dict.fromkeys((*self._folders, *self._paths(word)))
        self._folders = [each for each in folders if os.path.isdir(each)][:_MOST_FOLDERS]

    def _paths(self, word: str) -> list[str]:
        if "\0" in word:
            return []
        relative = _COMPUTED_FOLDER.sub("", word)
        paths = [os.path.normpath(os.path.join(folder, relative)) for folder in self._folders]
        machine = self._files.machine
        # A checkout with `path:` puts the tree in a folder that the tree does not have.
        outer, _, inner = os.path.normpath(relative).partition(os.sep)
        if outer and not os.path.exists(os.path.join(machine.tree, outer)):
            paths.append(os.path.normpath(os.path.join(machine.tree, inner)))
        local = map(machine.off_shares, dict.fromkeys(paths))
        return [path for path in local if machine.in_tree(real_path(path))]

    def _named_by(self, word: str) -> Iterator[ScriptFile]:
        for path in self._paths(word):
            try:
                text = self._files.text(path)
            except InputError:
                continue  # a folder, or a compiled program
            if not text:
                continue
            is_code = path.endswith(_CODE_SUFFIXES) or bool(_CODE_SHEBANG.match(text))
            is_bundle = is_code and len(text) > LARGEST_FILE
            if not is_bundle and self._workflows.spend(self._step.place, len(text)):
                yield ScriptFile(path, text.replace("\r\n", "\n"), is_code)
