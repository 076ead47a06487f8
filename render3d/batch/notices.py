"""Carrying the library's log between processes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from render3d.errors import log


class _Listener(logging.Handler):
    def __init__(self, hear: Callable[[logging.LogRecord], None]) -> None:
        super().__init__()
        self._hear = hear

    def emit(self, record: logging.LogRecord) -> None:
        self._hear(record)


@contextmanager
def listening(hear: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    listener = _Listener(hear)
    log.addHandler(listener)
    try:
        yield
    finally:
        log.removeHandler(listener)


@contextmanager
def collected(this_thread_only: bool = False) -> Iterator[list[tuple[int, str]]]:
    """The level and text of what is logged in the block."""
    notices: list[tuple[int, str]] = []
    thread = threading.get_ident()

    def hear(record: logging.LogRecord) -> None:
        if record.thread == thread or not this_thread_only:
            notices.append((record.levelno, record.getMessage()))

    with listening(hear):
        yield notices
