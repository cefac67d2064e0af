"""The `crossdock` command. Each module here is one subcommand, and imports heavy things late."""

import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from crossdock import __version__
from crossdock.support.activity import redact
from crossdock.support.errors import CrossdockError

COMMANDS = (
    *("init", "plan", "release", "build", "smoke"),
    *("notes", "merge", "verify", "tag", "publish", "pages", "workflow"),
    *("shell", "run", "inspect", "cache", "doctor", "schema"),
)
INTERRUPTED = 130


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"crossdock {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Cross-build a native project, run every artifact, and publish the release."""


def invoke(arguments: Sequence[str], launcher: str = "crossdock") -> int:
    """Run a command line and give its exit status. `launcher` is `crossdock` or `nox`."""
    app = typer.Typer(
        callback=_top, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for name in [word for word in arguments[:1] if word in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"{__name__}.{name}").command)
    # A stop from CI or a closed terminal must end the builds too, as Ctrl-C does.
    stops = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
    live = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in live:
        signal.signal(stop, signal.default_int_handler)
    # Background jobs ignore Ctrl-C. A project's tests would inherit that, and some would hang.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)
    try:
        app(list(arguments), prog_name="crossdock", obj=launcher)
    except SystemExit as finished:
        if finished.code == INTERRUPTED:
            print("interrupted", file=sys.stderr)
        return int(finished.code or 0)
    except (CrossdockError, OSError) as error:
        print(f"error: {redact(str(error))}", file=sys.stderr)
        return getattr(error, "exit_code", 1)
    finally:
        for stop in live:
            signal.signal(stop, signal.SIG_DFL)
    return 0


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Nearly all that a run makes lasts until it ends, so looking for garbage is wasted time.
    gc.set_threshold(200_000)
    status = invoke(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
