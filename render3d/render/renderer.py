"""Draws a scene's frames on all cores."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from render3d.errors import Render3dError
from render3d.image.frame import Frame
from render3d.numeric.arrays import Pixels
from render3d.post.passes import history_frames, with_post_passes
from render3d.post.request import FrameRequest, SnapshotAt
from render3d.render.rasterizing import Rasterizer
from render3d.render.source import Converted
from render3d.workers import core_count, map_ahead
from render3d.world.loading import Source, load_scene
from render3d.world.scene import Scene

# Past these, cores share frames, to bound the memory.
MAX_PIXELS_UNDER_WAY = 2**27  # 16 frames of 4K
MAX_TRIANGLES_UNDER_WAY = 50_000_000

# Renderers of one scene share these, so `render_frame` in a loop is as fast as one renderer.
_rasterizers: WeakKeyDictionary[Scene, Rasterizer] = WeakKeyDictionary()


class _Step(NamedTuple):
    """A frame to draw: a wanted one, or one of its history."""

    position: float  # in frames; negative: from the end of the loop
    wanted: bool
    previous_state: Future[Any] | None
    state: Future[Any]


class Renderer:
    """Draws one scene, loaded once, at any time and through any camera. Many threads may use it.

    `scene` is a `Scene` or anything that `load_scene` takes. `jobs` is the number of cores, by default all.
    """

    def __init__(
        self, scene: Scene | Source, *, jobs: int | None = None, in_this_thread: bool = False
    ) -> None:
        """A lone frame is done sooner `in_this_thread`, but signals then wait for the kernel under way."""
        if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
            raise Render3dError(f"jobs is a whole number from 1 up, or None for all cores, not {jobs!r}")
        self.scene = scene = scene if isinstance(scene, Scene) else load_scene(scene)
        self.name, self.size, self.fps, self.files = scene.name, scene.size, scene.fps, scene.files
        self.frame_count, self.animated = scene.frame_count, scene.animated
        self.transparent = scene.transparent
        self._cores, self._in_this_thread = jobs or core_count(), in_this_thread
        self._rasterizer = _rasterizers.setdefault(scene, Rasterizer(scene))

    def render(self, time: float = 0.0, camera: Mapping[str, Any] | None = None) -> Frame:
        """The frame at a time in seconds. `camera` has the keys of a scene's, and takes its place."""
        scene, position = self.scene, self._position_of(time)
        snapshot_at = partial(scene.snapshot, rig=None if camera is None else scene.camera_rig(camera))
        (frame,) = self._run([position], snapshot_at, lambda _, frame: frame)
        return frame

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        """As a `FrameSource`: yield `convert(number, pixels)` in order, converted on any thread."""
        return self._run(
            numbers, self.scene.snapshot, lambda number, frame: convert(int(number), frame.color)
        )

    def _position_of(self, time: float) -> float:
        """In frames. The time of a frame gives exactly that frame, however it was rounded."""
        end = self.scene.time_of(self.frame_count)
        if isinstance(time, bool) or not isinstance(time, Real) or not 0 <= time < math.inf:
            raise Render3dError(f"time is a number of seconds from 0 up, not {time!r}")
        if self.frame_count == 1:
            return 0
        if time > max(end, self.scene.duration):
            raise Render3dError(f"{self.name}: there is no time {time:g} s; the scene lasts {end:g} s")
        position = float(time) * float(self.fps)
        return round(position) if abs(position - round(position)) < 1e-6 else position

    def _run(
        self,
        positions: Sequence[float],
        snapshot_at: SnapshotAt,
        convert: Callable[[float, Frame], Converted],
    ) -> Generator[Converted, None, None]:
        """A frame a thread. Where there are fewer frames than cores, each is split by rows."""
        scene, history = self.scene, history_frames(self.scene)
        jobs = min(self._cores, max(MAX_PIXELS_UNDER_WAY // math.prod(scene.size), 1))
        jobs = min(jobs, max(MAX_TRIANGLES_UNDER_WAY // max(scene.triangles, 1), 1))
        threads_a_frame = max(self._cores // max(min(len(positions) + history, jobs), 1), 1)
        draw = with_post_passes(scene, partial(self._rasterizer.draw, threads=threads_a_frame))

        def take(step: _Step) -> list[Converted]:
            try:
                time = scene.time_of(
                    step.position % scene.frame_count if step.position < 0 else step.position
                )
                snapshot = snapshot_at(time) if step.wanted else replace(snapshot_at(time), overlays=())
                request = FrameRequest(snapshot, time, snapshot_at)
                frame = draw(replace(request, previous_state=step.previous_state, state=step.state))
            finally:
                step.state.cancel()  # after a failure, the next frame must not wait for it
            return [convert(step.position, frame)] if step.wanted else []

        steps = _steps(positions, history, scene.loop)
        if self._in_this_thread and len(positions) == 1 and not history:
            yield from take(next(steps))
            return
        with _interruptible_pool(jobs) as pool, closing(map_ahead(pool, take, steps, 2 * jobs)) as results:
            for result in results:
                yield from result


@contextmanager
def _interruptible_pool(jobs: int) -> Iterator[Executor]:
    """Ctrl-C does not wait for the frames under way, as a heavy one may take minutes."""
    pool, interrupted = ThreadPoolExecutor(jobs), False
    try:
        yield pool
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        pool.shutdown(wait=not interrupted, cancel_futures=True)


def _steps(positions: Sequence[float], history: int, loop: bool) -> Iterator[_Step]:
    """The wanted frames, each after those of its `history` that have not just been drawn."""
    last: _Step | None = None
    for wanted in positions:
        back = history if loop else min(history, int(wanted))
        if last is not None and 0 < wanted - last.position <= back:
            back = int(wanted - last.position) - 1
        else:
            last = None
        for ago in range(back, -1, -1):
            last = _Step(wanted - ago, ago == 0, None if last is None else last.state, Future())
            yield last
