"""The errors that bad input raises, and the logger that carries everything milder."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# The library never prints: the commands attach a handler to this logger.
log = logging.getLogger("render3d")
log.addHandler(logging.NullHandler())


@contextmanager
def logged() -> Iterator[list[logging.LogRecord]]:
    """Gathers what this thread logs meanwhile, which is handled as ever."""
    records: list[logging.LogRecord] = []
    thread = threading.get_ident()

    def gather(record: logging.LogRecord) -> bool:
        if threading.get_ident() == thread:
            records.append(record)
        return True

    log.addFilter(gather)
    try:
        yield records
    finally:
        log.removeFilter(gather)


class Render3dError(Exception):
    """Bad input or a failed write. The message names the place and the cause."""

    files: tuple[
        Path, ...
    ] = ()  # those whose change may cure it: what a scene had read, or a file in the way

    @property
    def lines(self) -> tuple[str, ...]:
        """The message, a line an argument. A line break within one of them is part of some user's text."""
        return tuple(map(str, self.args))

    def __str__(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Problem:
    """One fault in a scene. Lines and columns count from 1; 0 means unknown."""

    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    key_path: str = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return ": ".join(part for part in (place, self.key_path, self.message) if part)


class SceneError(Render3dError):
    """Every problem of one scene, a line each."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(map(str, self.problems))


class AssetError(Render3dError):
    """A model, image or font that is missing, damaged or past a limit."""


class OutputError(Render3dError):
    """A file that could not be written."""
