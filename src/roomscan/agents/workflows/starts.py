"""The agents that a step starts, each as the command line that the runtime's importer reads."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from roomscan import rulebook, services
from roomscan.agents.coding.launch import Launch, find_launch
from roomscan.agents.runtimes import Runtime, every_runtime
from roomscan.agents.workflows import script
from roomscan.agents.workflows.expressions import UNKNOWN_TEXT, ResolvedValue, resolve
from roomscan.agents.workflows.steps import JobStep, words_of
from roomscan.model import Place

AGENT_ACTIONS = "workflow-agents"

_VARIABLE = re.compile(r"\$(?:\{(\w++)\}|(\w++))")
_ASSIGNMENT = re.compile(r"\w++=")


class Start(NamedTuple):
    runtime: str
    place: Place  # of its flags
    launch: Launch
    action: dict[str, Any]  # its entry in rules/workflow-agents.yaml; empty for a `run:` step
    has_unresolved: bool
    settings: ResolvedValue | None = None  # what replaces the project's settings file


def mentions_an_agent(text: str) -> bool:
    names = (name for each in every_runtime() for name in each.fields.get("commands", ()))
    return any(name in text.lower() for name in names)


def of_step(step: JobStep, env: Mapping[str, ResolvedValue]) -> list[Start]:
    """`env` has all of the step's variables."""
    if action := step.entry_in(AGENT_ACTIONS):
        return [_of_action(step, action, env)]
    return [] if step.uses else list(_of_script(step, env))


def installed_by(step: JobStep) -> set[str]:
    """The runtimes whose installer, package or program a step names."""
    text = step.body.text.lower()
    if step.uses and not re.search("setup|install", step.uses):
        return set()
    marks = rulebook.table("workflow-words")["install-marks"]
    marked = {name for name in marks if any(mark in text for mark in marks[name].split())}
    if step.uses or not mentions_an_agent(text):
        return marked
    commands = [words for words, _ in script.simple_commands(step.body.text)]
    return marked | {
        runtime.id
        for runtime in every_runtime()
        for words in commands
        if words and words[0] in (*words_of("installers"), *runtime.fields.get("commands", ()))
        if any(find_launch([word], runtime.fields.get("commands", ()), {}) for word in words)
    }


def keyed(env: Mapping[str, ResolvedValue], runtimes: Iterable[str]) -> set[str]:
    """Those of the runtimes whose model key is among these variables."""
    given = {name for name, value in env.items() if value.tokens}
    return {runtime for runtime in runtimes if not given.isdisjoint(model_variables(runtime))}


def wrapped_by(step: JobStep, env: Mapping[str, ResolvedValue]) -> list[str]:
    """The runtimes that an unknown action is taken to start.

    It has a key to some model, and its own name or that of a key's input names the runtime.
    """
    keys = [name for name, value in step.inputs.items() if value.tokens]
    given = (*env.items(), *step.inputs.items())
    names = (each for name, value in given for token in value.tokens for each in (name, token.name))
    if not any(map(_is_for_a_model, names)):
        return []
    words = {word for name in (step.uses, *keys) for word in re.split("[^a-z]", name)}
    return [each.id for each in every_runtime() if words & {*each.fields.get("commands", ())}]


def _is_for_a_model(name: str) -> bool:
    return mentions_an_agent(name) or services.is_a(services.of_name(name), "model-provider")


def hidden_start(step: JobStep, runtime: str) -> Start:
    """A start by some script of the step, whose flags no workflow shows."""
    return Start(runtime, step.place, Launch((), {}, unclear=True), {}, has_unresolved=True)


def other_programs(step: JobStep) -> list[list[str]]:
    """The step's commands that may start anything, unlike `echo` or `npm install`."""
    commands = (script.program_words(words) for words, _ in script.simple_commands(step.body.text))
    return [words for words in commands if words and not _is_plain(words)]


def _is_plain(words: Sequence[str]) -> bool:
    program = os.path.basename(words[0])
    if program in ("sh", "bash"):
        return len(words) == 1 or words[1] in ("-s", "-", "$()")  # an installer from a pipe
    is_housekeeping = len(words) > 1 and words[1] in (*words_of("housekeeping"), "i", "ci", "add")
    is_tool = program in words_of("installers") or mentions_an_agent(program)
    return program in words_of("plain-programs") or (is_tool and is_housekeeping)


def model_variables(runtime_id: str) -> list[str]:
    fields = Runtime(runtime_id).fields
    return f"{fields.get('model_variables', '')} {fields.get('spare_variables', '')}".split()


def _of_action(step: JobStep, action: dict[str, Any], env: Mapping[str, ResolvedValue]) -> Start:
    read: list[ResolvedValue] = []
    arguments: list[str] = action.get("arguments", "").split()
    for name, flag in action.get("flags", {}).items():
        if step.text(name):
            arguments += [flag, step.text(name)]
            read.append(step.inputs[name])
    if step.text(name := action.get("arguments_input", "")):
        arguments += _split(step.text(name))
        read.insert(0, step.inputs[name])
    for name, (flag, default) in action.get("last_flags", {}).items():
        arguments += [flag, step.text(name) or default]
        read += filter(None, [step.inputs.get(name)])
    settings = step.inputs.get(action.get("settings_input", ""))
    read += filter(None, [settings])
    is_unresolved = any(value.is_unresolved for value in read)
    launch = Launch(tuple(arguments), _literals(env), unclear=is_unresolved)
    place = read[0].place if read else step.place
    return Start(action["runtime"], place, launch, action, is_unresolved, settings)


def _split(arguments: str) -> list[str]:
    """Flags as a JSON list, or as a shell would split them, over several lines."""
    try:
        listed = json.loads(arguments)
    except (ValueError, RecursionError):
        listed = None
    if isinstance(listed, list):
        return [str(word) for word in listed]
    return script.words(arguments)


def _of_script(step: JobStep, env: Mapping[str, ResolvedValue]) -> Iterator[Start]:
    literals = _literals(env)
    body = resolve(step.body.text, step.place, step.known)
    if not mentions_an_agent(body.text + " ".join(literals.values())):
        return
    # The text is split as the shell gets it, after the expressions are written out.
    for written, is_nested in script.simple_commands(body.text):
        words = [_expanded(word, literals) for word in written]
        marks = ("$", UNKNOWN_TEXT) if body.is_unresolved else ("$",)
        is_unresolved = any(mark in word for word in words for mark in marks)
        for runtime in every_runtime():
            launch = find_launch(words, runtime.fields.get("commands", ()), dict(literals))
            if launch and _runs_it(words, launch):
                launch = launch._replace(unclear=launch.unclear or is_unresolved or is_nested)
                yield Start(runtime.id, step.place, launch, {}, is_unresolved)


def _literals(env: Mapping[str, ResolvedValue]) -> dict[str, str]:
    known = (name for name, value in env.items() if not (value.tokens or value.is_unresolved))
    return {name: env[name].text for name in known}


def _expanded(word: str, literals: Mapping[str, str]) -> str:
    """A word that is one known variable becomes its value."""
    variable = _VARIABLE.fullmatch(word)
    return literals.get(variable[1] or variable[2], word) if variable else word


def _runs_it(words: Sequence[str], launch: Launch) -> bool:
    """False where the name is only an argument, as in `npm install`, or the call starts no task."""
    programs = [word for word in words if not _ASSIGNMENT.match(word)]
    if programs[:2] == ["command", "-v"]:
        return False
    if launch.unclear and os.path.basename(programs[0]) not in words_of("launchers"):
        return False
    return not launch.arguments or launch.arguments[0] not in words_of("housekeeping")
