"""Captures log records, so that a worker can send them to the process that shows them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from render3d.errors import log


class _Listener(logging.Handler):
    def __init__(self, on_record: Callable[[logging.LogRecord], None]) -> None:
        super().__init__()
        self._on_record = on_record

    def emit(self, record: logging.LogRecord) -> None:
        self._on_record(record)


@contextmanager
def log_handler(on_record: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    listener = _Listener(on_record)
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

    def on_record(record: logging.LogRecord) -> None:
        if record.thread == thread or not this_thread_only:
            notices.append((record.levelno, record.getMessage()))

    with log_handler(on_record):
        yield notices
