"""Draws a scene's frames, in order, on all cores."""

import math
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from render3d.errors import log
from render3d.image.texture import Texture
from render3d.limits import MAX_PIXELS_UNDER_WAY, MAX_TRIANGLES_UNDER_WAY
from render3d.numeric.arrays import Pixels
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.post.overlays import apply_overlays
from render3d.snapshot import Snapshot
from render3d.workers import core_count, map_ahead
from render3d.world.scene import Scene

Converted = TypeVar("Converted")


_NOTHING = Texture(np.zeros((1, 1, 4), np.uint8))


@dataclass
class _Memory:
    """What is kept between the frames of one scene."""

    idle_scratch: list[Scratch] = field(default_factory=list)
    announced: set[str] = field(default_factory=set)
    announcing: threading.Lock = field(default_factory=threading.Lock)


_memories: WeakKeyDictionary[Scene, _Memory] = WeakKeyDictionary()


def draw_frames(
    scene: Scene,
    numbers: Sequence[int],
    convert: Callable[[int, Pixels], Converted],
    jobs: int | None = None,
    in_this_thread: bool = False,
) -> Generator[Converted, None, None]:
    """Yield `convert(number, frame)` in the order of `numbers`, in bounded memory.

    `convert` runs on the worker threads and owns its frame. Close the generator to stop early.
    A lone frame is done sooner `in_this_thread`, but signals then wait for the kernel under way.
    """
    cores = jobs or core_count()
    jobs = min(cores, max(MAX_PIXELS_UNDER_WAY // math.prod(scene.size), 1))
    jobs = min(jobs, max(MAX_TRIANGLES_UNDER_WAY // max(scene.triangles, 1), 1))
    threads_a_frame = max(cores // max(min(len(numbers), jobs), 1), 1)

    def draw(number: int) -> Converted:
        snapshot = scene.snapshot(number)
        return finish((number, snapshot, _rasterize(scene, snapshot, threads_a_frame)))

    def finish(drawn: tuple[int, Snapshot, Pixels]) -> Converted:
        number, snapshot, frame = drawn
        return convert(number, apply_overlays(frame, snapshot.overlays))

    trails = scene.trails if scene.frame_count > 1 else None
    if in_this_thread and len(numbers) == 1 and not trails:
        yield draw(numbers[0])
        return
    with _interruptible_pool(jobs) as pool:
        if trails:
            with closing(_with_trails(scene, trails, numbers, pool, jobs)) as drawn:
                yield from map_ahead(pool, finish, drawn, jobs)
        else:
            yield from map_ahead(pool, draw, numbers, 2 * jobs)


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


def _rasterize(scene: Scene, snapshot: Snapshot, threads: int, premultiplied: bool = False) -> Pixels:
    if snapshot.fog and snapshot.fog.color is None:
        from render3d.post.fog import draw_fading

        return draw_fading(snapshot, snapshot.fog, partial(_rasterize, scene, threads=threads), premultiplied)
    memory = _memories.setdefault(scene, _Memory())
    try:
        scratch = memory.idle_scratch.pop()
    except IndexError:
        scratch = Scratch()
    if scene.raster == "depth":
        from render3d.raster.depth import draw as depth

        draw_list = build_draw_list(snapshot, scratch, shadows=True)
        frame = depth.rasterize(draw_list, scene.samples, scratch, threads, premultiplied)
    else:
        from render3d.raster.pillow import draw as painter

        features = painter.left_out(snapshot)
        with memory.announcing:
            news = features - memory.announced
            memory.announced |= news
        if news:
            log.warning("%s: the pillow rasterizer leaves out %s", scene.name, ", ".join(sorted(news)))
        frame = painter.rasterize(build_draw_list(snapshot, scratch), scene.samples, premultiplied)
    memory.idle_scratch.append(scratch)
    return frame


def _with_trails(
    scene: Scene, half_life: float, numbers: Sequence[int], pool: Executor, jobs: int
) -> Generator[tuple[int, Snapshot, Pixels], None, None]:
    from render3d.post.trails import HALF_LIVES, Afterimage

    half_life_frames = half_life * float(scene.fps)
    # In a loop, a frame's earlier showings are fainter than its last.
    history = math.ceil(min(HALF_LIVES * half_life_frames, scene.frame_count))

    def draw_layer(step: _Step) -> tuple[_Step, Snapshot, Pixels]:
        snapshot = scene.snapshot(step.number % scene.frame_count)
        return (
            step,
            snapshot,
            _rasterize(scene, replace(snapshot, background=_NOTHING), 1, premultiplied=True),
        )

    afterimage = Afterimage(scene.size, half_life_frames, compiled=scene.raster == "depth")
    with closing(map_ahead(pool, draw_layer, _steps(numbers, history, scene.loop), 2 * jobs)) as layers:
        for step, snapshot, layer in layers:
            if step.starts_afresh:
                afterimage.forget()
            frame = afterimage.add(layer, snapshot.background)
            if step.wanted:
                yield step.number, snapshot, frame


@dataclass(frozen=True)
class _Step:
    number: int  # negative: from the end of the loop
    starts_afresh: bool
    wanted: bool


def _steps(numbers: Sequence[int], history: int, loop: bool) -> Iterator[_Step]:
    """The wanted frames, each after those of its `history` that have not just been drawn."""
    last = None
    for wanted in numbers:
        first = wanted - history if loop else max(wanted - history, 0)
        resume = last + 1 if last is not None and first <= last < wanted else None
        for number in range(first if resume is None else resume, wanted + 1):
            yield _Step(number, resume is None and number == first, number == wanted)
        last = wanted
