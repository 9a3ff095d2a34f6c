"""What a step leaves behind for later steps, by the entries of rules/workflow-logins.yaml."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from roomscan import rulebook, services
from roomscan.agents.workflows import script
from roomscan.agents.workflows.expressions import (
    JOB_TOKEN,
    UNKNOWN_TEXT,
    Token,
    Value,
    resolve,
    tokens_of,
)
from roomscan.agents.workflows.steps import Step
from roomscan.model import UNKNOWN, Target
from roomscan.model.jobs import Route, Writes

LOGINS = "workflow-logins"

_VARIABLE = re.compile(r"\$(?:env:|\{)?(\w++)")
_EXPORT = re.compile(r"(?:^|\s)(\w++)(?:=|<<)(.*)", re.DOTALL)
_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}")
_MOVE = "move the step at {} after the agent's, or to another job"


class Left(NamedTuple):
    """A key that later steps can reach."""

    token: Token
    route: Route
    variables: tuple[str, ...] = ()
    in_files: bool = True  # False if only its variables hold it


def left_by(step: Step, env: Mapping[str, Value]) -> Iterator[Left]:
    """`env` has all of the step's variables."""
    if not step.uses:
        yield from _by_script(step, env)
        return
    entry = step.entry_in(LOGINS)
    if "leaves" not in entry or not _is_on(step, entry):
        return
    variables = tuple(entry.get("variables", "").split())
    in_files = not rulebook.is_true(entry, "only_variables") or bool(
        step.text(entry.get("in_files_with", ""))
    )
    route = _route(step, entry)
    for token in _tokens(step, entry, env):
        yield Left(token, route, variables, in_files)


def outputs(step: Step) -> dict[str, Value]:
    """By name, the step's outputs that are keys."""
    entry = step.entry_in(LOGINS)
    if "outputs" not in entry:
        return {}
    token = _minted(step, entry)._replace(writes=_writes(step, entry))
    return dict.fromkeys(entry["outputs"].split(), Value(UNKNOWN_TEXT, step.place, (token,)))


def exports(step: Step, env: Mapping[str, Value]) -> dict[str, Value]:
    """The variables that a script may write to GITHUB_ENV."""
    if step.uses or "GITHUB_ENV" not in step.body.text:
        return {}
    exported = {}
    env = dict(env)
    for command in script.commands(step.body.text):
        program, *arguments = command.words
        is_written = program.lstrip("{ ") in ("echo", "printf", "cat", "")
        text = " ".join(arguments if is_written else command.words)
        for line in (text, *command.heredoc):
            if assigned := _EXPORT.search(line):
                # A plain assignment exports nothing, but a later `echo` may name its variable.
                env[assigned[1]] = _in_shell(assigned[2], step, env)
                if is_written and env[assigned[1]].tokens:
                    exported[assigned[1]] = env[assigned[1]]
    return exported


def _in_shell(text: str, step: Step, env: Mapping[str, Value]) -> Value:
    """A piece of a script, with the keys of its expressions and of its variables."""
    value = resolve(text, step.place, step.known)
    used = [env[name] for name in _VARIABLE.findall(value.text) if name in env]
    return value._replace(text=UNKNOWN_TEXT, tokens=tokens_of([value, *used]))


def _by_script(step: Step, env: Mapping[str, Value]) -> Iterator[Left]:
    """A login command may read a key from a pipe, so the keys on its whole line count."""
    by_line: dict[int, list[str]] = {}
    for command in script.commands(step.body.text.replace("\\\n", " ")):
        by_line.setdefault(command.line, []).append(" ".join([*command.words, *command.heredoc]))
    entries = [entry for entry in rulebook.table(LOGINS).values() if "command" in entry]
    for commands in by_line.values():
        text = " | ".join(commands)
        entry = next((each for each in entries if re.search(each["command"], text)), None)
        if entry is None:
            continue
        tokens = _in_shell(text, step, env).tokens
        if "kind" in entry:
            source = f"{entry['command']} {[token.source for token in tokens]}"
            tokens = (Token(source, entry["kind"]),)
        for token in tokens:
            yield Left(_for_service(token, entry), _route(step, entry))


def _is_on(step: Step, entry: dict[str, Any]) -> bool:
    """An expression that is not resolved switches nothing off."""
    is_off = step.text(entry.get("unless_false", "")).lower() == "false"
    if is_off and not step.text(entry.get("in_files_with", "")):
        return False
    return "only_with" not in entry or bool(step.text(entry["only_with"]))


def _route(step: Step, entry: dict[str, Any]) -> Route:
    fix = entry.get("fix", _MOVE).format(step.place)
    return Route(step.place, f"the step at {step.place} leaves it {entry['leaves']}", fix)


def _tokens(step: Step, entry: dict[str, Any], env: Mapping[str, Value]) -> list[Token]:
    """The login that the action makes; or with no `kind`, the very keys that it is given."""
    if "kind" in entry:
        return [_minted(step, entry)]
    if "keeps" not in entry:
        return list(tokens_of([*step.inputs.values(), *step.env.values()]))
    given = {**env, **step.inputs}
    tokens = tokens_of(given[name] for name in entry["keeps"].split() if name in given)
    if not tokens and rulebook.is_true(entry, "job_token"):
        return [JOB_TOKEN]
    host = step.text(entry.get("host_input", ""))
    return [_for_service(token, entry, host) for token in tokens]


def _for_service(token: Token, entry: dict[str, Any], address: str = "") -> Token:
    if token.target.service != UNKNOWN or "service" not in entry:
        return token
    return token._replace(target=_target(entry, address))


def _minted(step: Step, entry: dict[str, Any]) -> Token:
    """The inputs that say who signs in are part of its source, so a grant ends if they change."""
    named = [step.inputs[name] for name in entry.get("identity", "").split() if name in step.inputs]
    who = [(value.text, [token.source for token in value.tokens]) for value in named]
    return Token(f"{step.uses} {who}", entry["kind"], target=Target(entry["service"]))


def _target(entry: dict[str, Any], address: str) -> Target:
    """A registry such as ghcr.io is its vendor's, whichever tool signs in to it."""
    host = _HOST.search(address.lower())
    return services.of_host(host[0], entry["service"]) if host else Target(entry["service"])


def _writes(step: Step, entry: dict[str, Any]) -> Writes:
    """An App's token has all of the App's rights, unless inputs name some."""
    prefix = entry.get("permission_prefix")
    scopes = [name for name in step.inputs if prefix and name.startswith(prefix)]
    if not scopes or any(step.text(name) for name in entry.get("widened_by", "").split()):
        return None
    return frozenset(
        name.removeprefix(prefix or "") for name in scopes if step.text(name) != "read"
    )
