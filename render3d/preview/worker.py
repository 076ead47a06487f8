"""A thread that only ever takes the newest job, so that stale ones never queue up."""

import threading
import traceback
from collections.abc import Callable

from render3d.errors import Render3dError, log


class Superseded(Exception):
    """Ends work whose result nobody wants any more."""


def as_error(error: Exception) -> Render3dError:
    """What the page shows of any failure. A preview outlives them all."""
    if isinstance(error, Render3dError):
        return error
    if isinstance(error, MemoryError):
        return Render3dError("out of memory; try a smaller --size or fewer --jobs")
    return Render3dError(*"".join(traceback.format_exception(error)).splitlines())


class Worker:
    """A job that has not started is dropped when another comes. One that has can ask `is_superseded`."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: Callable[[], None] | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], None]) -> None:
        with self._changed:
            self._waiting = job
            self._changed.notify()

    def is_superseded(self) -> bool:
        return self._closed or self._waiting is not None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self.is_superseded)
                job, self._waiting = self._waiting, None
            if self._closed or job is None:
                return
            try:
                job()
            except Superseded:
                continue
            except Exception as error:
                log.warning("%s", as_error(error))
