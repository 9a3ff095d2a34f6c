"""What Codex's launch flags say."""

import contextlib
from collections.abc import Iterator
from typing import Any

import tomli

from roomscan.agents.coding.escapes import SandboxEscape
from roomscan.agents.coding.flags import FlagLayer, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.files import apply
from roomscan.model import Edit
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_YOLO = "--dangerously-bypass-approvals-and-sandbox"
# Any other flag is assumed to lift its limits, as `--remote` and `--worktree` can.
_SYNTAX = FlagSyntax(
    switches=f"""{_YOLO}|--yolo --approve-for-me --ignore-user-config --search --trust --all
        --ephemeral --help|-h --ignore-rules --json --last --no-alt-screen --no-daemon --oss
        --skip-git-repo-check --strict-config --uncommitted --version|-V""",
    valued="""--add-dir --ask-for-approval|-a --cd|-C --config|-c --disable --enable --profile|-p
        --sandbox|-s --base --color --commit --local-provider --model|-m --output-last-message|-o
        --output-schema --thread-source --title""",
    lists="--image|-i",
)


class CodexFlags:
    def __init__(self, machine: Machine, launch: Launch | None) -> None:
        self.flags = flags = Flags(launch, _SYNTAX)
        self.env = launch.env if launch else machine.env
        self.profile = flags.last("--profile")
        self.folders = flags.values("--add-dir")
        start = machine.resolve(flags.last("--cd") or ".")
        self._stays = bool(start and real_path(start) == machine.tree)
        # The tree as Codex names it: `--cd` may lead there through a link.
        self.tree = start if start and self._stays else machine.tree
        self.loads_user = not flags.has("--ignore-user-config")
        self.trusts = flags.has("--trust")
        # A flag of its own wins over `-c`.
        self.layers = [FlagLayer(machine, self._dedicated()), FlagLayer(machine, self._overrides())]

    def escapes(self) -> Iterator[SandboxEscape]:
        """The flags' escapes. `--cd` to another folder is one: other files and keys are there."""
        return self.flags.escapes() if self._stays else self.flags.escapes("--cd")

    def _dedicated(self) -> dict[str, Any]:
        flags = self.flags
        data: dict[str, Any] = {
            "sandbox_mode": flags.last("--sandbox"),
            "approval_policy": flags.last("--ask-for-approval"),
            "web_search": "live" if flags.has("--search") else None,
            "features": dict.fromkeys(flags.values("--disable"), False)
            | dict.fromkeys(flags.values("--enable"), True),
        }
        if flags.has("--approve-for-me"):
            data |= {"sandbox_mode": "workspace-write", "approval_policy": "on-request"}
            data["approvals_reviewer"] = "auto_review"
        if flags.has(_YOLO):
            data |= {"sandbox_mode": "danger-full-access", "approval_policy": "never"}
        return data

    def _overrides(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for override in self.flags.values("--config"):
            key, _, written = map(str.strip, override.partition("="))
            value: object = written.strip("\"'")
            with contextlib.suppress(ValueError, RecursionError):
                value = tomli.loads(f"value = {written}")["value"]
            apply(Edit("", "", tuple(key.split(".")), value), data)
        return data
