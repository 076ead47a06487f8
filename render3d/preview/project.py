"""The previewed file: its last revision that loaded, and what is wrong with it now."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from render3d.errors import Render3dError, logged
from render3d.preview.worker import Superseded, as_error
from render3d.watching import FileWatch
from render3d.world.assets import Assets
from render3d.world.loading import load_scene
from render3d.world.options import Options
from render3d.world.scene import Scene

_POLL_SECONDS = 0.012
_KEPT_VARIATIONS = 6
_SLOW_LOAD_SECONDS = 0.25  # after a longer one, the next edit is shown as a draft first
_DRAFT_SECONDS = 0.4  # at most, for which a draft has the cores to itself


@dataclass(frozen=True)
class Variation:
    """How a tab's scene differs from the one that the command line names."""

    overrides: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    pasted: Sequence[Mapping[str, Any] | None] = field(default=(), compare=False)  # see `load_scene`
    pasted_key: Hashable = None  # one load serves all `pasted` that have the same


class Revision:
    """The files as they were at one moment. Its variations share their models and images.

    A draft is a quick look at a scene that is slow to load; see `load_scene`.
    """

    def __init__(self, project: "Project", assets: Assets, is_draft: bool = False) -> None:
        self._project, self.assets, self.is_draft = project, assets, is_draft
        self.drawn = threading.Event()
        self._variations: LRUCache[Variation, Future[Scene]] = LRUCache(_KEPT_VARIATIONS)
        self._lock = threading.Lock()
        started = time.perf_counter()
        self.scene = project.load(Variation(), assets, is_draft)
        self.seconds = time.perf_counter() - started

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
                work = partial(self._project.load, variation, self.assets.for_reloading(), self.is_draft)
                future = self._variations[variation] = self._project.loader.submit(work)
        return future


class State(NamedTuple):
    revision: Revision | None = None  # None until the file has loaded once
    error: Render3dError | None = None
    notices: tuple[str, ...] = ()
    draft: Revision | None = None  # of a newer revision, which is still loading


class Project:
    """Loads the file, and again whenever it or a file that it uses changes."""

    def __init__(self, source: Path, options: Options, jobs: int | None = None) -> None:
        if not source.is_file():
            raise Render3dError(
                f"{source}: {'is a folder; name a file in it' if source.is_dir() else 'no such file'}"
            )
        self.source, self.jobs, self.state = source, jobs, State()
        self._options, self._watch = options, FileWatch(source, _POLL_SECONDS)
        self.loader, self._closed = ThreadPoolExecutor(1), threading.Event()
        self._draft_seconds = 0.0

    def follow(self, on_change: Callable[[State], None]) -> None:
        """Runs until the project is closed."""
        changed: set[Path] = set()  # since the last revision that loaded
        while not self._closed.is_set():
            changed |= self._watch.begin()
            try:
                self.state, changed = self._reloaded(changed, on_change), set()
            except Exception as error:
                self.state = State(self.state.revision, as_error(error))
            on_change(self.state)
            if self.state.error:
                self._watch.add_neighbours()
            self._watch.wait(self._closed.wait)

    def _reloaded(self, changed: set[Path], on_draft: Callable[[State], None]) -> State:
        last = self.state.revision
        assets = last.assets.for_reloading(changed) if last else Assets()
        if last and last.seconds > max(_SLOW_LOAD_SECONDS, 2 * self._draft_seconds):
            draft = Revision(self, assets, is_draft=True)
            if changed == {self.source}:  # or else its time went on reading other files
                self._draft_seconds = draft.seconds
            self.state, assets = State(last, None, self.state.notices, draft), assets.for_reloading()
            on_draft(self.state)
            draft.drawn.wait(_DRAFT_SECONDS)
        with logged() as records:
            revision = Revision(self, assets)
        return State(revision, None, tuple(dict.fromkeys(each.getMessage() for each in records)))

    def load(self, variation: Variation, assets: Assets, is_draft: bool) -> Scene:
        """What it reads is watched from then on."""
        overrides, size = self._options.overrides + variation.overrides, variation.size or self._options.size
        options = replace(self._options, overrides=overrides, size=size)
        try:
            scene = load_scene(self.source, options, variation.pasted, assets, is_draft)
        except Render3dError as error:
            self._watch.add(error.files)
            raise
        self._watch.add((*scene.files, *scene.missing))
        return scene

    def close(self) -> None:
        self._closed.set()
        self.loader.shutdown(wait=False, cancel_futures=True)
