"""Writing to the terminal. Users' text passes through here, so that it can never act as an escape code."""

import logging
import re
from contextlib import suppress

import click

from render3d.errors import log

# C0 and C1 controls but for tab and newline, bidirectional overrides, and file names' undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(message: object) -> None:
    """Write a message to standard error. Losing one must not change how the command ends."""
    with suppress(OSError):
        click.echo(printable(str(message)), err=True)


def answer(result: object) -> None:
    """Write a command's result to standard output."""
    click.echo(printable(str(result)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


class _Notices(logging.Handler):
    said: set[str] | None = None  # kept only while repeats are unwanted

    def emit(self, record: logging.LogRecord) -> None:
        text = ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()
        if self.said is not None:
            if text in self.said:
                return
            self.said.add(text)
        say(text)


_NOTICES = _Notices()


def show_notices(repeats: bool = True) -> None:
    """From now on, show what the library logs."""
    _NOTICES.said = None if repeats else set()
    log.setLevel(logging.INFO)
    log.addHandler(_NOTICES)
