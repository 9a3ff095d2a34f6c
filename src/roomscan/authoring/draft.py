"""A first roomscan.toml, in which every line is a comment."""

import itertools
import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from roomscan import services
from roomscan.audit.jobs import without_jobs
from roomscan.authoring import rewriting
from roomscan.authoring.naming import Asked, is_personal, naming
from roomscan.authoring.policy_file import PolicyFiles, is_writable
from roomscan.authoring.quoting import quoted
from roomscan.model import Agent, InputError, Key, Report
from roomscan.report.page import printable

Block = list[str]

_WIDTH = 80
_MOST_GRANTS, _MOST_DENIES = 4, 2


def new_file(policy: PolicyFiles) -> Path:
    """The path for the draft. Raises InputError if a policy exists, here or in a folder above.

    A second policy in a subfolder would switch off the one above it.
    """
    file = policy.file()
    if os.path.lexists(file):
        raise InputError(f"{file}: already exists; edit it, or move it away for a new draft")
    return file


def write(report: Report, policy: PolicyFiles) -> None:
    text = _draft(without_jobs(report), policy)
    with rewriting.locked(policy.file()):
        rewriting.write(new_file(policy), text)


def _draft(report: Report, policy: PolicyFiles) -> str:
    keys = [key for key in report.keys if key.sure and not (key.expired or key.packaged)]
    blocks = [
        _prose(
            "What each agent is meant to have. All of this is commented out, so it grants and "
            "accepts nothing. Remove `# ` from each block that is true, and delete the rest."
        ),
        *(block for agent in report.agents for block in _agent(agent)),
        *_packs(report),
        *itertools.islice(_grants(report, keys, policy), _MOST_GRANTS),
        _prose("To grant any key that `roomscan keys` lists, run `roomscan grant KEY`."),
        *_denies(keys),
        _prose("For fake keys, run `roomscan accept --under FOLDER --reason TEXT`."),
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _prose(text: str) -> Block:
    """Text to read. It starts with `##`, so that it stays a comment when `# ` is removed."""
    lines = textwrap.wrap(printable(text), _WIDTH - len("## "), break_on_hyphens=False)
    return [f"## {line}" for line in lines]


def _table(header: str, **fields: str | None) -> Block:
    lines = (f"# {name} = {quoted(value)}" for name, value in fields.items() if value)
    return [f"# {header}", *lines]


def _header(kind: str, name: str) -> str:
    """A commented table header, with the name in quotes if TOML needs them."""
    is_bare = re.fullmatch("[A-Za-z0-9_-]+", name)
    return f"# [{kind}.{name if is_bare else quoted(name)}]"


def _agent(agent: Agent) -> Iterator[Block]:
    if agent.runtime == "assumed":
        yield [
            *_prose(
                "No agent is declared, so one with a host shell is assumed. Name yours, and keep "
                "the powers that it has: read, write, web, http, sandboxed-shell, host-shell. "
                "List under `gated` those that wait for an approval."
            ),
            "# [agent.my-agent]",
            f"# powers = [{', '.join(map(quoted, agent.powers))}]",
            "# gated = []",
        ]
    elif is_writable(agent.id) and agent.may_be_sandboxed:
        yield [
            *_prose(f"{agent.id} is assumed to have a shell on the host. If it is in a sandbox:"),
            _header("agent", agent.id),
            "# sandboxed = true",
        ]


def _packs(report: Report) -> Iterator[Block]:
    for name in sorted({name for agent in report.agents for name in agent.missing_packs}):
        if is_writable(name):
            yield [
                *_prose(f"The pack {name} is not on disk. Replace host-shell with its powers:"),
                _header("pack", name),
                '# powers = ["host-shell"]',
            ]


def _grants(report: Report, keys: list[Key], policy: PolicyFiles) -> Iterator[Block]:
    """Grants to suggest, the likeliest first. The file is the team's, so none names a person."""
    declared = [agent.id for agent in report.agents if agent.runtime != "assumed"]
    granted = {key for _, key in report.granted}
    first_to_reach: dict[str, str] = {}
    for agent_id, _, key_id in report.reached:
        if agent_id in declared:
            first_to_reach.setdefault(key_id, agent_id)
    for key in sorted(keys, key=lambda key: (key.locations[0].zone == "home", not key.in_effect)):
        # An agent is named if any is declared, since a grant that names none goes to them all.
        agent = first_to_reach.get(key.id, declared[0] if declared else None)
        if key.id in granted or key.service not in services.known():
            continue
        if (agent and not is_writable(agent)) or not (key.profile or _is_outside_home(key)):
            continue
        fields = naming(Asked(key), report.keys, policy)
        if fields and not is_personal(key, fields, policy):
            yield [
                *_prose(f"Only if the agent needs this {key.kind}:"),
                *_table("[[grant]]", agent=agent, **fields),
            ]


def _is_outside_home(key: Key) -> bool:
    return any(at.zone != "home" for at in key.locations)


def _denies(keys: list[Key]) -> Iterator[Block]:
    counts = Counter(key.service for key in keys if key.service in services.known())
    for service, _ in counts.most_common(_MOST_DENIES):
        yield [
            *_prose(f"To fail on any key for {service} in reach, beyond those granted:"),
            *_table("[[deny]]", service=service),
        ]
