"""The previewed file: its last revision that loaded, and what is wrong with it now."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from render3d.errors import Render3dError, log
from render3d.preview.worker import Superseded, as_error
from render3d.watching import FileWatch
from render3d.world.assets import Assets
from render3d.world.loading import load_scene
from render3d.world.options import Options
from render3d.world.scene import Scene

_POLL_SECONDS = 0.012
_KEPT_VARIATIONS = 6


@dataclass(frozen=True)
class Variation:
    """How a tab's scene differs from the one that the command line names."""

    overrides: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    cameras: Sequence[Mapping[str, Any] | None] = field(default=(), compare=False)
    cameras_key: Hashable = None  # one load serves all cameras that have the same


class Revision:
    """The files as they were at one moment. Its variations share their models and images."""

    def __init__(self, source: Path, options: Options, watch: FileWatch, loader: Executor) -> None:
        self._source, self._options, self._watch, self._loader = source, options, watch, loader
        self._assets = Assets()
        self._variations: LRUCache[Variation, Future[Scene]] = LRUCache(_KEPT_VARIATIONS)
        self._lock = threading.Lock()
        self.scene = self._load(Variation())

    def ready(self, variation: Variation) -> Scene | None:
        """The scene if it has loaded. If not, loading goes on in the background."""
        future = self._started(variation)
        return future.result() if future.done() and not (future.cancelled() or future.exception()) else None

    def loaded(self, variation: Variation, is_superseded: Callable[[], bool]) -> Scene:
        """Waits for the scene, as long as it is wanted."""
        while True:
            future = self._started(variation)
            with suppress(TimeoutError, CancelledError):  # another tab may have given it up
                return future.result(_POLL_SECONDS)
            if is_superseded():
                future.cancel()
                raise Superseded

    def _started(self, variation: Variation) -> Future[Scene]:
        if variation == Variation():
            own: Future[Scene] = Future()
            own.set_result(self.scene)
            return own
        with self._lock:
            if (future := self._variations.get(variation)) is None or future.cancelled():
                future = self._variations[variation] = self._loader.submit(self._load, variation)
        return future

    def _load(self, variation: Variation) -> Scene:
        overrides, size = self._options.overrides + variation.overrides, variation.size or self._options.size
        options = replace(self._options, overrides=overrides, size=size)
        try:
            scene = load_scene(self._source, options, variation.cameras, self._assets)
        except Render3dError as error:
            self._watch.add(error.files)
            raise
        self._watch.add((*scene.files, *scene.missing))
        return scene


class State(NamedTuple):
    revision: Revision | None = None  # None until the file has loaded once
    error: Render3dError | None = None
    notices: tuple[str, ...] = ()


class Project:
    """Loads the file, and again whenever it or a file that it uses changes."""

    def __init__(self, source: Path, options: Options, jobs: int | None = None) -> None:
        if not source.is_file():
            raise Render3dError(f"{source}: no such file")
        self.source, self.jobs, self.state = source, jobs, State()
        self._options, self._watch = options, FileWatch(source, _POLL_SECONDS)
        self._loader, self._closed = ThreadPoolExecutor(1), threading.Event()

    def follow(self, on_change: Callable[[State], None]) -> None:
        """Runs until the project is closed."""
        while not self._closed.is_set():
            self._watch.begin()
            try:
                with _notices() as notices:
                    revision = Revision(self.source, self._options, self._watch, self._loader)
                self.state = State(revision, None, tuple(notices))
            except Exception as error:
                self.state = State(self.state.revision, as_error(error))
            on_change(self.state)
            if self.state.error:
                self._watch.add_neighbours()
            self._watch.wait(self._closed.wait)

    def close(self) -> None:
        self._closed.set()
        self._loader.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _notices() -> Iterator[dict[str, None]]:
    """Gathers what the library logs on this thread."""
    notices: dict[str, None] = {}
    thread = threading.get_ident()

    def gather(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            notices[record.getMessage()] = None
        return True

    log.addFilter(gather)
    try:
        yield notices
    finally:
        log.removeFilter(gather)
