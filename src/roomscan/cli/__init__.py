"""The command line: the only code that prints or exits."""

import contextlib
import gc
import os
import sys


def main() -> None:
    # An audit builds many small objects and almost no cycles.
    gc.disable()
    # Having freed so large a block, glibc keeps smaller ones, so a window costs no new pages.
    bytes(8 << 20)
    _stand_in_for_closed_streams()
    try:
        _run()
    except SystemExit as end:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.flush()
            sys.stdout.flush()
        # Freeing every object one by one would add a tenth to a short run.
        os._exit(end.code if isinstance(end.code, int) else 3)


def _stand_in_for_closed_streams() -> None:
    """The next file opened would take such a stream's number. `run` passes it on closed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _run() -> None:
    try:
        from roomscan.cli.app import build
        from roomscan.cli.output import complain
        from roomscan.model import InputError
        from roomscan.rulebook import cache

        cache.allow()
        try:
            # On Windows, typer would expand wildcards and variables in every argument.
            build(*sys.argv[1:2])(prog_name="roomscan", windows_expand_args=False)
        except InputError as error:
            complain(str(error))
            sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        # An exception's text may quote a secret, so only its type and place are shown.
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        place = f" in {trace.tb_frame.f_globals['__name__']}:{trace.tb_lineno}" if trace else ""
        with contextlib.suppress(OSError):
            sys.stderr.write(
                f"roomscan: crashed with {type(error).__name__}{place}. No audit took place.\n"
            )
        sys.exit(3)
