"""Each job of the tree's workflows, with local actions and reusable workflows written out."""

import fnmatch
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from roomscan import rulebook
from roomscan.agents.files import Files
from roomscan.agents.workflows import document
from roomscan.agents.workflows.document import YamlValue
from roomscan.agents.workflows.expressions import ResolvedValue, resolve
from roomscan.model import BlindSpot, InputError, Place, UnreadableError, because
from roomscan.model.jobs import WORKFLOWS_FOLDER, is_workflow_name
from roomscan.system.files import is_under

MOST_NESTED = 10  # GitHub's own limit, for both actions and workflows
MOST_STEPS = 50_000  # of all jobs together
_STEPS = re.compile(r"^[ \t]*+steps:", re.MULTILINE)
_AFTER_FAILURE = re.compile(r"\b(?:always|failure|cancelled)\(")
_DEFAULT_FOLDER = ("defaults", "run", "working-directory")
_SIZE_OF_A_STEP = 1000  # characters; a larger step counts as several


def words_of(name: str) -> list[str]:
    """One list of rules/workflow-words.yaml."""
    return str(rulebook.table("workflow-words")[name]).split()


class JobStep(NamedTuple):
    """A step, with its inputs and variables resolved."""

    place: Place
    id: str
    uses: str  # in lower case, without its version
    inputs: dict[str, ResolvedValue]  # by name in lower case
    env: dict[str, ResolvedValue]  # its own, and those of the steps that call its action
    body: YamlValue  # its `run`, or its `uses` as written
    known: Mapping[str, ResolvedValue]  # what its expressions can name
    node: YamlValue
    conditions: tuple[str, ...]  # its `if`, and those of the steps that call its action
    may_fail: bool  # it or such a step has `continue-on-error`

    @property
    def always_runs(self) -> bool:
        """Whether the job only goes on once this step has run to its end."""
        is_sure = (each.strip("${} ") in ("always()", "success()") for each in self.conditions)
        return all(is_sure) and not self.may_fail

    @property
    def runs_after_failure(self) -> bool:
        return any(map(_AFTER_FAILURE.search, self.conditions))

    def scripts(self) -> list["JobStep"]:
        """The scripts that an action is given to run, each as a `run:` step."""
        others = words_of("other-scripts")
        if not self.uses or any(fnmatch.fnmatchcase(self.uses, each) for each in others):
            return []
        return [
            self._replace(place=node.place, uses="", inputs={}, body=node, may_fail=True)
            for name, node in self.node.at("with").fields.items()
            if name.lower() in words_of("script-inputs")
        ]

    def entry_in(self, table: str) -> dict[str, Any]:
        """The first entry of a table in rules/ whose `uses` matches; empty if none does."""
        for entry in rulebook.table(table).values() if self.uses else ():
            if any(fnmatch.fnmatchcase(self.uses, each) for each in entry.get("uses", "").split()):
                return dict(entry)
        return {}

    @property
    def size(self) -> int:
        """About how many characters it has, with all that it can name."""
        texts = (value.text for value in (*self.inputs.values(), *self.env.values()))
        return len(self.body.text) + sum(map(len, texts)) + sum(map(len, self.known))

    def text(self, name: str) -> str:
        """An input's text; empty if it is not given."""
        return self.inputs[name].text.strip() if name in self.inputs else ""


class WrittenJob(NamedTuple):
    """A job whose steps are not resolved yet."""

    names: tuple[str, ...]  # the file's, the job's, and those of the jobs that it calls
    node: YamlValue
    env: tuple[YamlValue, ...]  # the workflow's, the job's and its container's
    permissions: YamlValue
    known: dict[str, ResolvedValue]
    folder: str  # in which its scripts run, unless a step names another


class Workflows:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._parsed: dict[str, YamlValue | None] = {}
        self._called: set[str] = set()
        self._steps_left = MOST_STEPS
        # What could not be read, each with the text that may tell whether it runs an agent.
        self.unread: list[tuple[BlindSpot, str | None]] = []

    def jobs(self) -> list[WrittenJob]:
        """A workflow that only runs when called is left to its callers, if the tree has any."""
        folder = os.path.join(self._files.machine.tree, *WORKFLOWS_FOLDER.split("/"))
        by_file = {}
        for path in filter(is_workflow_name, self._files.in_folder(folder, "")):
            if workflow := self._read(path):
                names = (os.path.basename(path),)
                by_file[path] = workflow, [*self._jobs(workflow, names, {}, None)]
        return [
            job
            for path, (workflow, jobs) in by_file.items()
            if path not in self._called or _events(workflow) != ["workflow_call"]
            for job in jobs
        ]

    def _jobs(
        self,
        workflow: YamlValue,
        names: tuple[str, ...],
        known: dict[str, ResolvedValue],
        limit: YamlValue | None,
    ) -> Iterator[WrittenJob]:
        """`limit` has the caller's permissions, which hold unless this workflow states its own."""
        for name, job in workflow.at("jobs").fields.items():
            blocks = [job.at("permissions"), workflow.at("permissions"), limit]
            stated = (block for block in blocks if block and not block.is_absent)
            permissions = next(stated, job.at("permissions"))
            env = (workflow.at("env"), job.at("env"), job.at("container", "env"))
            named = (each for block in (*env, job.at("with")) for each in block.fields.items())
            if not self.spend(job.place, sum(len(key) + len(node.text) for key, node in named)):
                return
            if job.at("uses").text:
                yield from self._called_jobs(job, (*names, name), known, permissions)
            else:
                folders = (each.at(*_DEFAULT_FOLDER).text for each in (job, workflow))
                folder = next(filter(None, folders), "")
                yield WrittenJob((*names, name), job, env, permissions, known, folder)

    def _called_jobs(
        self,
        job: YamlValue,
        names: tuple[str, ...],
        known: dict[str, ResolvedValue],
        permissions: YamlValue,
    ) -> Iterator[WrittenJob]:
        uses = job.at("uses")
        path = self._local(uses.text)
        called = self._read(path) if path and len(names) <= MOST_NESTED else None
        if not (path and called):
            spot = BlindSpot(uses.place.path, because("unread-workflow", names[-1]))
            self.unread.append((spot, uses.text))
            return
        self._called.add(path)
        declared = called.at("on", "workflow_call")
        passed = _inputs(declared.at("inputs"), values(job.at("with"), known))
        if job.at("secrets").text == "inherit":
            passed |= _of_context("secrets", known)
        else:
            unset = dict.fromkeys(declared.at("secrets").fields, ResolvedValue("", uses.place))
            unset.pop("GITHUB_TOKEN", None)
            passed |= prefixed("secrets", unset | values(job.at("secrets"), known))
        yield from self._jobs(called, names, passed, permissions)

    def action(self, step: JobStep) -> YamlValue | None:
        """The local action that a step uses. None if it is not in the tree."""
        folder = self._local(step.body.text)
        paths = [os.path.join(folder, f"action.{end}") for end in ("yml", "yaml")] if folder else []
        return next(filter(None, map(self._read, paths)), None)

    def spend(self, place: Place, size: int = 0) -> bool:
        """Counts one job or step. False past the limit, which calls and aliases can reach."""
        had_some = self._steps_left >= 0
        self._steps_left -= 1 + size // _SIZE_OF_A_STEP
        if had_some and self._steps_left < 0:
            self.unread.append((BlindSpot(place.path, because("too-many-steps", MOST_STEPS)), None))
        return self._steps_left >= 0

    def _local(self, uses: str) -> str | None:
        tree = self._files.machine.tree
        path = self._files.machine.resolve(uses) if uses.startswith("./") else None
        return path if path and is_under(path, tree) else None

    def _read(self, path: str) -> YamlValue | None:
        if path not in self._parsed:
            self._parsed[path] = None
            shown, text = self._files.machine.show(path), None
            try:
                text = None if os.path.isdir(path) else self._files.text(path)
                self._parsed[path] = None if text is None else _checked(text, shown)
            except InputError:
                self.unread.append((BlindSpot(shown, because("workflow-unreadable")), None))
            except UnreadableError as error:
                if text is None:
                    raise  # git failed, which its caller reports
                self.unread.append((BlindSpot(shown, error.cause), text))
        return self._parsed[path]


def _checked(text: str, shown: str) -> YamlValue:
    """A workflow or action. Raises UnreadableError if its steps are out of place."""
    top = document.parse(text, shown)
    holders = [*top.at("jobs").fields.values(), top.at("runs")]
    steps = [step for holder in holders for step in holder.at("steps").items]
    for node in (*top.at("jobs").fields.values(), *steps):
        if not (node.at("steps").items or node.at("uses").text or node.at("run").text):
            raise UnreadableError("workflow-malformed", line=node.place.line)
    if not (top.at("jobs").fields or top.at("runs").fields) and _STEPS.search(text):
        raise UnreadableError("workflow-malformed", line=top.place.line)
    return top


def step_of(node: YamlValue, known: Mapping[str, ResolvedValue], caller: JobStep | None) -> JobStep:
    """`caller` is the step that uses the composite action in which this one is."""
    env = (caller.env if caller else {}) | values(node.at("env"), known)
    known = {**known, **prefixed("env", env)}
    inputs = {name.lower(): value for name, value in values(node.at("with"), known).items()}
    uses = node.at("uses")
    body = node.at("run") if uses.is_absent else uses
    action = uses.text.partition("@")[0].strip().lower()
    conditions = (*(caller.conditions if caller else ()), *filter(None, [node.at("if").text]))
    may_fail = node.at("continue-on-error").text.lower() not in ("", "false")
    may_fail = may_fail or bool(caller and caller.may_fail)
    name = node.at("id").text.lower()
    return JobStep(body.place, name, action, inputs, env, body, known, node, conditions, may_fail)


def known_in_action(action: YamlValue, step: JobStep) -> dict[str, ResolvedValue]:
    """What the steps of a composite action can name, when `step` uses it."""
    return _of_context("env", step.known) | _inputs(action.at("inputs"), step.inputs)


def values(mapping: YamlValue, known: Mapping[str, ResolvedValue]) -> dict[str, ResolvedValue]:
    return {name: resolve(node.text, node.place, known) for name, node in mapping.fields.items()}


def prefixed(context: str, named: Mapping[str, ResolvedValue]) -> dict[str, ResolvedValue]:
    return {f"{context}.{name.lower()}": value for name, value in named.items()}


def _inputs(declared: YamlValue, given: dict[str, ResolvedValue]) -> dict[str, ResolvedValue]:
    """The given inputs, and the defaults of the others."""
    defaults = {
        name: resolve(node.at("default").text, node.place, {})
        for name, node in declared.fields.items()
    }
    return prefixed("inputs", defaults) | prefixed("inputs", given)


def _of_context(context: str, known: Mapping[str, ResolvedValue]) -> dict[str, ResolvedValue]:
    return {name: value for name, value in known.items() if name.startswith(f"{context}.")}


def _events(workflow: YamlValue) -> list[str]:
    on = workflow.at("on")
    return [*on.fields] or [each.text for each in on.items or [on]]
