"""Writing to the terminal. Users' text passes through here, so that it forges no line or escape code.

Each argument of `say` and `answer` is one line, and a `Render3dError` is its own `lines`.
"""

import logging
import re
from contextlib import suppress

import click

from render3d.errors import Render3dError, log

# C0 and C1 controls but for tab, Unicode's line breaks and bidirectional overrides, and undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(*lines: object) -> None:
    """Write a message to standard error. Losing one must not change how the command ends."""
    with suppress(OSError):
        click.echo(_text(lines), err=True)


def answer(*lines: object) -> None:
    """Write a command's result to standard output."""
    click.echo(_text(lines))


def _text(items: tuple[object, ...]) -> str:
    lines = (line for item in items for line in (item.lines if isinstance(item, Render3dError) else [item]))
    return "\n".join(printable(str(line)) for line in lines)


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
