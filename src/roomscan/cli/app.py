"""The commands, and their examples."""

import contextlib
import importlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from roomscan.cli import options
from roomscan.cli.output import emit_unmasked, masked
from roomscan.model import InputError

_EXIT_CODES = "Exit codes: 0 pass, 1 fail, 2 misuse, 3 incomplete."


class _Command(NamedTuple):
    place: str  # `module:function` in this package. The function's name is the command's.
    examples: list[str]
    note: str = ""
    settings: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return self.place.partition(":")[2]

    def load(self) -> Callable[..., None]:
        module = importlib.import_module(f"roomscan.cli.{self.place.partition(':')[0]}")
        function: Callable[..., None] = getattr(module, self.name)
        return function


_COMMANDS = (
    _Command(
        "look:check",
        [
            "check",
            "check --destructive --agent cleanup",
            "check --home /srv/agent --env-file agent.env",
            "check --base origin/main --format sarif --output roomscan.sarif",
        ],
        _EXIT_CODES,
    ),
    _Command("look:keys", ["keys", "keys --no-history --format json"]),
    _Command("look:grants", ["grants", "grants --config deploy/deployment.json"]),
    _Command("author:init", ["init", "init ../mission --env-file agent.env"]),
    _Command(
        "author:grant",
        [
            "grant ~/.aws/credentials:readonly --agent cleanup",
            "grant .env:STRIPE_KEY GH_TOKEN",
            "grant k-414438baf459 --local",
            "grant --trust-server crm",
        ],
        "A grant that names a person or a file at home always goes to roomscan.local.toml.",
    ),
    _Command(
        "mend:fix",
        ["fix", "fix --yes --global", "fix --yes --destructive --isolate"],
        f"It never touches a key, opens an ungranted one, or cuts off a granted one. {_EXIT_CODES}",
    ),
    _Command(
        "author:accept",
        [
            'accept --under tests/ --reason "test data"',
            'accept f-9ddaa9811602 --reason "SSH key that needs a touch"',
            'accept f-9ddaa9811602 --reason "being rotated" --until 2030-06-30',
        ],
        "Give the same options as to the audit that showed the id.",
    ),
    _Command("about:explain", ["explain", "explain second-key", "explain f-9ddaa9811602"]),
    _Command(
        "guard:hook", ["hook                    # the staged content", "hook .env config.yaml"]
    ),
    _Command(
        "guard:run",
        [
            "run --isolate -- claude",
            "run -- soot run ...",
            "run --destructive --env-file agent.env -- ./start-agent.sh",
        ],
        "On a pass, the exit code is the command's own. Otherwise: 1 fail, 2 misuse, 3 incomplete.",
        {"allow_interspersed_args": False},
    ),
)
_FIRST_STEPS = [
    "check                # audit this folder, home and environment",
    "grant KEY            # a key that the agent is meant to have",
    "fix                  # close the ways to the others",
    "explain second-key   # what a finding means",
]


class _StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        values, _, given = self.make_parser(ctx).parse_args([*args])
        for option, times in Counter(given).items():
            if not isinstance(option, TyperOption) or option.multiple or option.is_flag:
                continue
            # The last value would win in silence, and the first may be the strict policy.
            if times > 1:
                raise InputError(f"{option.opts[0]} is given {times} times; it takes one value")
            # An unset shell variable would stand for the working folder.
            if option.opts[0] in ("--home", "--under") and values.get(option.name or "") == "":
                raise InputError(f"{option.opts[0]} is empty; give a path")
        return super().parse_args(ctx, args)


class _MaskingGroup(TyperGroup):
    """Typer itself prints a usage error, which quotes the command, option or value as typed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _usage_errors_masked():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_errors_masked():
            return super().invoke(ctx)


@contextlib.contextmanager
def _usage_errors_masked() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its class has no public name in typer 0.27
        if message := getattr(error, "message", None):
            vars(error)["message"] = masked(message)
        raise


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        emit_unmasked(f"roomscan {metadata.version('roomscan')}\n")
        raise typer.Exit


def _top_options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the keys that an AI agent can reach and nobody granted it."""


def build(first_word: str | None = None) -> typer.Typer:
    """The app. It has only the command that is named, since each one slows the start."""
    app = typer.Typer(cls=_MaskingGroup, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(epilog=_epilog(_FIRST_STEPS, _EXIT_CODES))(_top_options)
    if first_word == "--version":
        return app
    named = [each for each in _COMMANDS if each.name == first_word]
    for command in named or _COMMANDS:
        epilog = _epilog(command.examples, command.note)
        register = app.command(cls=_StrictCommand, epilog=epilog, context_settings=command.settings)
        register(options.with_groups(command.load()))
    return app


def _epilog(examples: list[str], note: str) -> str:
    lines = "\n".join(["Examples:", *(f"  roomscan {example}" for example in examples)])
    return f"{lines}\n\n{note}" if note else lines
