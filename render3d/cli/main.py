"""The `render3d` command: finds the subcommand, and turns the way it ends into an exit status."""

import io
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from render3d.cli.console import printable, say, show_notices
from render3d.errors import Render3dError
from render3d.process import configure_process
from render3d.version import __version__

# Each is the function of that name in the module of that name. Help imports them all, so they
# import numpy and the rest of the library inside their functions.
COMMANDS = (
    "render",
    "preview",
    "batch",
    "check",
    "info",
    "init",
    "schema",
    "compare",
    "test",
)

BAD_INPUT = 2
SIGNAL_BASE = 128  # a shell's status for a signal is this plus its number: 130 for Ctrl-C
CLEAN_UP_SECONDS = 2.0

EXAMPLES = """\b
Examples:
  render3d init                          copy an example scene here
  render3d render crate.yaml             render it to outputs/crate.mp4
  render3d preview crate.yaml            steer and scrub it in the browser
  render3d render part.stl -o part.png   a model needs no scene file
  render3d render --help                 the options of one command
"""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"render3d.cli.{cmd_name}"), cmd_name)
        return command


@click.group(
    cls=_LazyGroup,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="render3d %(version)s")
def cli() -> None:
    """Render 3D scenes and models to pictures and video, with the same pixels on x86-64 and ARM."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status."""
    show_notices()
    try:
        # On Windows click would expand even quoted globs, and take a param's ${name} for a variable.
        return int(cli.main(arguments, "render3d", standalone_mode=False, windows_expand_args=False) or 0)
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        text = usage.getvalue().rstrip()
        if not error.message.startswith("Usage:"):  # any message but the help may repeat an argument
            text = text.replace(error.message, printable(error.message))
        say(*text.split("\n"))
    except (Render3dError, OSError) as error:
        say(error)
    except MemoryError:
        say("out of memory; try a smaller --size or fewer --jobs")
    except (click.Abort, KeyboardInterrupt):
        say("interrupted")
        return SIGNAL_BASE + _interruption.signal_number
    except RuntimeError as error:
        if "start new thread" not in str(error):
            raise
        say("the system has no room for more threads; try fewer --jobs")
    return BAD_INPUT


class _Interruption:
    """A signal handler that unwinds the stack as Ctrl-C does, so that unfinished files are removed."""

    def __init__(self) -> None:
        self.signal_number: int = signal.SIGINT
        self._ignore_until = 0.0

    def __call__(self, number: int, frame: object) -> None:
        if time.monotonic() >= self._ignore_until:  # a second Ctrl-C must not cut the clean-up short
            self._ignore_until = time.monotonic() + CLEAN_UP_SECONDS
            self.signal_number = number
            raise KeyboardInterrupt


_interruption = _Interruption()


def _configure_streams() -> None:
    """Any name can be printed. Windows would give a pipe or a file a code page of one script."""
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def run() -> NoReturn:
    """The entry point of the installed command."""
    configure_process()
    _configure_streams()
    signal.signal(signal.SIGINT, _interruption)
    signal.signal(signal.SIGTERM, _interruption)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, _interruption)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _interruption)
    status = main()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)  # all files are closed, and tearing the interpreter down only takes time
