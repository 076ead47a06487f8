"""Draws a scene's frames on all cores."""

import math
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from render3d.errors import Render3dError
from render3d.image.frame import PASSES, Frame, Pass
from render3d.numeric.arrays import Pixels
from render3d.post.passes import history_frames, with_post_passes
from render3d.post.request import FrameRequest, SnapshotAt
from render3d.render.passes import checked_passes, with_data
from render3d.render.rasterizing import Photo, Rasterizer
from render3d.render.source import Converted, FrameSource
from render3d.render.steps import Stage, Step, plan_steps
from render3d.workers import core_count, map_ahead
from render3d.world.graph.poses import checked_poses
from render3d.world.loading import Source, check_options, load_scene
from render3d.world.options import Options
from render3d.world.scene import Scene

CameraKeys: TypeAlias = Mapping[str, Any] | None

# Past these, cores share frames, to bound the memory.
MAX_PIXELS_UNDER_WAY = 2**27  # 16 frames of 4K
_PHOTO_MEMORY = 48  # a traced pixel counts for this many
MAX_TRIANGLES_UNDER_WAY = 50_000_000
# Up to these, `render` saves the start of a thread, as no kernel keeps Ctrl-C waiting for long.
_LIGHT_TRIANGLES, _LIGHT_PIXELS = 500_000, 1280 * 720

# Renderers of one scene share these, so `render_frame` in a loop is as fast as one renderer.
_rasterizers: WeakKeyDictionary[Scene, Rasterizer] = WeakKeyDictionary()


class _Choices(NamedTuple):
    """Those of one call, in place of the scene's."""

    quality: str | None = None
    paths: int | None = None
    progress: Callable[[float], None] | None = None


_AS_WRITTEN = _Choices()


class Renderer:
    """Draws one scene, loaded once, at any time and through any camera. Many threads may use it.

    `scene` is a `Scene` or anything that `load_scene` takes. `jobs` is the number of cores, by default all.
    """

    progress: Callable[[float], None] | None = None  # as in `render`, for any call that draws one frame
    checkpoint: Callable[[], None] | None = None  # called before each drawing and in a traced one; may raise

    def __init__(
        self, scene: Scene | Source, *, jobs: int | None = None, in_this_thread: bool = False
    ) -> None:
        """A lone frame is done sooner `in_this_thread`, but signals then wait for the kernel under way."""
        if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
            raise Render3dError(f"jobs is a whole number from 1 up, or None for all cores, not {jobs!r}")
        self.scene = scene = scene if isinstance(scene, Scene) else load_scene(scene)
        self.name, self.size, self.fps, self.files = scene.name, scene.size, scene.fps, scene.files
        self.frame_count, self.animated = scene.frame_count, scene.animated
        self.transparent, self.audio, self.compiled = scene.transparent, scene.audio, scene.raster == "depth"
        self._cores, self._in_this_thread = jobs or core_count(), in_this_thread
        self._rasterizer = _rasterizers.setdefault(scene, Rasterizer(scene))

    def share_warnings(self, other: "Renderer") -> None:
        """For views of one scene, which should say only once what the Pillow rasterizer leaves out."""
        self._rasterizer.share_warnings(other._rasterizer)

    def render(
        self,
        time: float = 0.0,
        camera: CameraKeys | list[CameraKeys] = None,
        poses: Mapping[str, ArrayLike] | None = None,
        passes: Iterable[str] = (),
        *,
        quality: Literal["fast", "photo"] | None = None,
        paths: int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Frame:
        """The frame at a time in seconds. No argument outlasts the call.

        `camera` has keys of a scene's camera, which replace their like; a list has such keys, or None, for
        each shot. `poses` has a 4x4 matrix for some named objects, in place of their position, rotation and
        scale. `passes` are "depth", "normal" or "id". `quality` and `paths` replace the scene's. While
        light is traced, any thread may call `progress` with the share that is done; it may raise, to stop.
        """
        check_options(Options(quality=quality, paths=paths))
        wanted = checked_passes(passes)
        hierarchies = [shot.graph.hierarchy for shot in self.scene.shots]
        placed = None if poses is None else checked_poses(poses, hierarchies)
        if isinstance(camera, list) and len(camera) != len(hierarchies):
            raise Render3dError(f"camera: a list has an item for each of the {len(hierarchies)} shots")

        def view(shot: Scene) -> SnapshotAt:
            keys = camera[self.scene.shots.index(shot)] if isinstance(camera, list) else camera
            rig = None if keys is None else shot.camera_rig(keys)
            return partial(shot.snapshot, rig=rig, poses=placed, quality=quality)

        is_light = self.scene.triangles <= _LIGHT_TRIANGLES and math.prod(self.size) <= _LIGHT_PIXELS
        (frame,) = self._run(
            [self._position_of(time)],
            view,
            lambda _, frame: frame,
            wanted,
            is_light,
            _Choices(quality, paths, progress),
        )
        return replace(frame, nearest=None, overexposure=None)

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        """As a `FrameSource`: yield `convert(number, pixels)` in order, converted on any thread."""
        return self._run(
            numbers, lambda shot: shot.snapshot, lambda number, frame: convert(int(number), frame.color)
        )

    def draw_data(
        self, numbers: Sequence[int], convert: Callable[[int, Frame], Converted]
    ) -> Generator[Converted, None, None]:
        """Like `draw`, of whole frames with every pass."""
        return self._run(
            numbers,
            lambda shot: shot.snapshot,
            lambda number, frame: convert(int(number), frame),
            frozenset(PASSES),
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
        view: Callable[[Scene], SnapshotAt],
        convert: Callable[[float, Frame], Converted],
        passes: frozenset[Pass] = frozenset(),
        in_this_thread: bool = False,
        choices: _Choices = _AS_WRITTEN,
    ) -> Generator[Converted, None, None]:
        """A frame a thread. Where there are fewer frames than cores, each is split by rows."""
        scene, history = self.scene, max(map(history_frames, self.scene.shots))
        pixels = math.prod(scene.size) * (
            _PHOTO_MEMORY if (choices.quality or scene.quality) == "photo" else 1
        )
        jobs = min(self._cores, max(MAX_PIXELS_UNDER_WAY // pixels, 1))
        jobs = min(jobs, max(MAX_TRIANGLES_UNDER_WAY // max(scene.triangles, 1), 1))
        threads_a_frame = max(self._cores // max(min(len(positions) + history, jobs), 1), 1)

        abandoned, listener = threading.Event(), choices.progress or self.progress

        def check() -> None:
            if abandoned.is_set():
                raise CancelledError
            if self.checkpoint:
                self.checkpoint()

        def report(share: float) -> None:
            check()
            if listener and len(positions) == 1:
                listener(share)

        def rasterize(shot: Scene, photo: Photo | None, request: FrameRequest) -> Frame:
            check()
            return self._rasterizer.draw(shot, request, threads_a_frame, photo)

        @cache
        def stage(shot: Scene) -> Stage:
            photo = (
                Photo(choices.paths or shot.paths, report)
                if (choices.quality or shot.quality) == "photo"
                else None
            )
            draw = with_post_passes(shot, partial(rasterize, shot, photo), photo.paths if photo else None)
            finish = partial(with_data, shot=shot, passes=passes, rasterizer=self._rasterizer)
            return Stage(shot, view(shot), draw, history_frames(shot), finish)

        def take(step: Step) -> list[Converted]:
            frame = step.draw()
            return [] if frame is None else [convert(step.place, frame)]

        steps = plan_steps(scene, positions, stage)
        if (in_this_thread or self._in_this_thread) and len(positions) == 1 and not history:
            yield from chain.from_iterable(map(take, steps))
            return
        with _interruptible_pool(jobs) as pool, closing(map_ahead(pool, take, steps, 2 * jobs)) as results:
            try:
                for result in results:
                    yield from result
            finally:
                abandoned.set()


def frame_source(scene: Scene, *, jobs: int | None = None, in_this_thread: bool = False) -> FrameSource:
    """The scene's renderer or, if it was loaded with `views`, a sheet of those."""
    renderer = partial(Renderer, jobs=jobs, in_this_thread=in_this_thread)
    if not (views := scene.shots[0].graph.context.options.views):
        return renderer(scene)
    from render3d.render.sheets import ViewSheet

    return ViewSheet({view: renderer(scene.seen_from(view)) for view in views})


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
