"""Progress on standard error: a bar on a terminal, and now and then a plain line in a log."""

import sys
import threading
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from render3d.cli.console import printable, say

if TYPE_CHECKING:
    import rich.progress

BAR_AFTER_SECONDS = 0.5  # quicker jobs never pay for importing rich
LINE_EVERY_SECONDS = 5.0


class Progress:
    """Use as a context manager, and call with the work done so far and the total."""

    def __init__(self, label: str, unit: str) -> None:
        self._label = printable(label)
        self._unit = unit
        self._on_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (BAR_AFTER_SECONDS if self._on_terminal else LINE_EVERY_SECONDS)
        self._first: tuple[int, float] | None = None
        self._lock, self._most = threading.Lock(), 0
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        # The rate counts from the first result, so that loading and compiling do not skew it.
        first_done, started = self._first = self._first or (done, now)
        if now < self._due or now - started < BAR_AFTER_SECONDS or done == first_done:
            return
        rate = (done - first_done) / (now - started)
        left = timedelta(seconds=round((total - done) / rate))
        amount = (
            f"{done}/{total} {self._unit}, {rate:.1f} a second" if self._unit else f"{100 * done // total}%"
        )
        status = f"{amount}, {left} left"
        if self._on_terminal:
            self._bar = self._bar or self._start_bar()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, status=status)
        else:
            say(f"{self._label}: {status}")
            self._due = now + LINE_EVERY_SECONDS

    def show_share(self, share: float) -> None:
        """For work that is all one frame. Any thread may call it."""
        with self._lock:
            self._unit, self._most = "", max(self._most, int(share * 1000))
            self(self._most, 1000)

    def _start_bar(self) -> "rich.progress.Progress":
        from rich.console import Console
        from rich.progress import BarColumn, TextColumn
        from rich.progress import Progress as Bar

        bar = Bar(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[status]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # results bound for a file or pipe must still get there
            refresh_per_second=5,
        )
        bar.add_task(self._label, status="", total=None)
        bar.start()
        return bar
