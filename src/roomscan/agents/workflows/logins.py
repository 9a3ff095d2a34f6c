"""What a step leaves behind for later steps, by the entries of rules/workflow-logins.yaml."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from roomscan import rulebook, services
from roomscan.agents.workflows.expressions import (
    JOB_TOKEN,
    UNKNOWN_TEXT,
    ResolvedValue,
    Token,
    resolve,
    secret,
    tokens_of,
)
from roomscan.agents.workflows.script import ScriptCommand
from roomscan.agents.workflows.steps import JobStep
from roomscan.model import UNKNOWN, Target
from roomscan.model.jobs import KeyRoute, Writes

LOGINS = "workflow-logins"

_VARIABLE = re.compile(r"\$(?:env:|\{)?(\w++)\}?")
_HOST = re.compile(r"(?:^|//|[@=])((?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})(?![^:/])")
_VALUE_FLAGS = ("-u", "--username", "-p", "--password")
_MOVE = "move the step at {} after the agent's, or to another job"


class Left(NamedTuple):
    """A key that later steps can reach."""

    token: Token
    route: KeyRoute
    variables: tuple[str, ...] = ()
    in_files: bool = True  # False if only its variables hold it


def left_by(step: JobStep, env: Mapping[str, ResolvedValue]) -> Iterator[Left]:
    """What an action leaves. `env` has all of the step's variables."""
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


def outputs(step: JobStep) -> dict[str, ResolvedValue]:
    """By name, the step's outputs that are keys."""
    entry = step.entry_in(LOGINS)
    if "outputs" not in entry:
        return {}
    token = _minted(step, entry)._replace(writes=_writes(step, entry))
    return dict.fromkeys(
        entry["outputs"].split(), ResolvedValue(UNKNOWN_TEXT, step.place, (token,))
    )


def fetched(step: JobStep, env: Mapping[str, ResolvedValue]) -> dict[str, ResolvedValue]:
    """By name, the secrets that an action fetches from a vault. They are its outputs."""
    entry = step.entry_in(LOGINS)
    named: list[tuple[str, str]] = []  # each name, with what says which secret it is
    if prefix := entry.get("fetches_variables"):
        named = [(name, each.text) for name, each in env.items() if each.text.startswith(prefix)]
    elif "fetches_input" in entry:
        requests = filter(None, map(str.strip, step.text(entry["fetches_input"]).split(";")))
        named = [(_vault_name(each), each) for each in requests]
    elif "fetches_lines" in entry:
        requests = filter(None, map(str.strip, step.text(entry["fetches_lines"]).splitlines()))
        named = [(_alias(each), each) for each in requests]
    found = {}
    for name, request in named:
        shown = secret(name).name if re.fullmatch(r"[\w.-]+", name) else ""
        token = Token(f"{step.uses} {' '.join(request.split())}", "fetched secret", shown)
        found[name if shown else "its variables"] = ResolvedValue(
            UNKNOWN_TEXT, step.place, (token,)
        )
    return found


def _vault_name(request: str) -> str:
    """The variable of `PATH KEY | NAME`. With no name, it is the key in upper case."""
    return request.rpartition("|")[2].strip() if "|" in request else request.split()[-1].upper()


def _alias(request: str) -> str:
    """The variable of `ALIAS, ID`. With no alias, it is the id in upper case."""
    return re.sub(r"\W", "_", request.strip(", ").partition(",")[0].strip()).upper()


def exports_what_it_fetches(step: JobStep) -> bool:
    return step.text(step.entry_in(LOGINS).get("exports_unless_false", "")).lower() != "false"


def code_of(step: JobStep) -> str:
    """The JavaScript that an action is given to run, as it is written."""
    return step.node.at("with", step.entry_in(LOGINS).get("code_input", "")).text


def command_entry(text: str) -> dict[str, Any]:
    """The entry of the first login command that a text has; empty if it has none."""
    entries = (entry for entry in rulebook.table(LOGINS).values() if "command" in entry)
    return next((entry for entry in entries if re.search(entry["command"], text)), {})


def by_command(
    step: JobStep,
    entry: dict[str, Any],
    tokens: Sequence[Token],
    commands: Sequence[ScriptCommand],
    env: Mapping[str, ResolvedValue],
) -> list[Left]:
    """What a login leaves. `commands` is its pipeline, and `tokens` has the keys in that."""
    if "kind" in entry:
        source = f"{entry['command']} {[token.source for token in tokens]}"
        tokens = [Token(source, entry["kind"])]
    own = (each.words for each in commands if re.search(entry["command"], " ".join(each.words)))
    words = next(own, []) if rulebook.is_true(entry, "names_host") else []
    addresses = [
        _written_out(word, step, env)
        for before, word in itertools.pairwise(words)
        if before not in _VALUE_FLAGS
    ]
    return [Left(_for_service(token, entry, addresses), _route(step, entry)) for token in tokens]


def _written_out(word: str, step: JobStep, env: Mapping[str, ResolvedValue]) -> ResolvedValue:
    """A word of a script, with the values of its expressions and variables."""
    value = resolve(word, step.place, step.known)
    used = [env.get(name) for name in _VARIABLE.findall(value.text)]
    text = _VARIABLE.sub(lambda name: env[name[1]].text if name[1] in env else "", value.text)
    is_unresolved = value.is_unresolved or any(not each or each.is_unresolved for each in used)
    return ResolvedValue(text, step.place, is_unresolved=is_unresolved)


def _is_on(step: JobStep, entry: dict[str, Any]) -> bool:
    """An expression that is not resolved switches nothing off."""
    is_off = step.text(entry.get("unless_false", "")).lower() == "false"
    if is_off and not step.text(entry.get("in_files_with", "")):
        return False
    return "only_with" not in entry or step.text(entry["only_with"]).lower() not in ("", "false")


def _route(step: JobStep, entry: dict[str, Any]) -> KeyRoute:
    fix = entry.get("fix", _MOVE).format(step.place)
    return KeyRoute(step.place, f"the step at {step.place} leaves it {entry['leaves']}", fix)


def _tokens(step: JobStep, entry: dict[str, Any], env: Mapping[str, ResolvedValue]) -> list[Token]:
    """The login that the action makes; or with no `kind`, the very keys that it is given."""
    if "kind" in entry:
        return [_minted(step, entry)]
    if "keeps" not in entry:
        return list(tokens_of([*step.inputs.values(), *step.env.values()]))
    given = {**env, **step.inputs}
    tokens = tokens_of(given[name] for name in entry["keeps"].split() if name in given)
    if not tokens and rulebook.is_true(entry, "job_token"):
        return [JOB_TOKEN]
    addresses = [given[name] for name in entry.get("host_input", "").split() if name in given]
    return [_for_service(token, entry, addresses) for token in tokens]


def _for_service(token: Token, entry: dict[str, Any], addresses: Sequence[ResolvedValue]) -> Token:
    """A registry such as ghcr.io is its vendor's, whichever tool signs in to it."""
    if token.target.service != UNKNOWN:
        return token
    service = entry.get("service", UNKNOWN)
    hosts = (host for each in addresses for host in _HOST.findall(each.text.strip().lower()))
    targets = (services.of_host(host, service) for host in hosts)
    if target := next((each for each in targets if each.service != UNKNOWN), None):
        return token._replace(target=target)
    if any(each.is_unresolved for each in addresses):
        # The registry may be any vendor's, so the key's own name comes first.
        named = services.of_name(token.name)
        service = service if named == UNKNOWN else named
    return token._replace(target=Target(service))


def _minted(step: JobStep, entry: dict[str, Any]) -> Token:
    """The inputs that say who signs in are part of its source, so a grant ends if they change."""
    named = [step.inputs[name] for name in entry.get("identity", "").split() if name in step.inputs]
    who = [(value.text, [token.source for token in value.tokens]) for value in named]
    return Token(f"{step.uses} {who}", entry["kind"], target=Target(entry["service"]))


def _writes(step: JobStep, entry: dict[str, Any]) -> Writes:
    """An App's token has all of the App's rights, unless inputs name some."""
    prefix = entry.get("permission_prefix")
    scopes = [name for name in step.inputs if prefix and name.startswith(prefix)]
    if not scopes or any(step.text(name) for name in entry.get("widened_by", "").split()):
        return None
    return frozenset(
        name.removeprefix(prefix or "") for name in scopes if step.text(name) != "read"
    )
