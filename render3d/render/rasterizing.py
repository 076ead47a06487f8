"""From a snapshot to a frame, through the pipeline and the scene's rasterizer."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from render3d.errors import log
from render3d.image.frame import Frame
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.pipeline.drawlist import DrawList
from render3d.post.request import FrameRequest, PassOrder
from render3d.world.scene import Scene

if TYPE_CHECKING:
    from render3d.raster.depth.records.traced import TracedLight

_FACES_WORTH_A_THREAD = 50_000  # with more, the passes are found while the colour is drawn


class Photo(NamedTuple):
    """How to draw in photo quality."""

    paths: int
    progress: Callable[[float], None]  # takes the share of a frame that is done; it may raise, to stop


class Rasterizer:
    """A scene's rasterizer, with the memory that it reuses from frame to frame. Any thread may draw."""

    def __init__(self, scene: Scene) -> None:
        self._name = scene.name
        self._idle_scratch: list[Scratch] = []
        self._announced: set[str] = set()
        self._announcing = threading.Lock()

    def draw(self, shot: Scene, request: FrameRequest, threads: int = 1, photo: Photo | None = None) -> Frame:
        """`shot` is the scene itself, or one of its shots."""
        scratch, snapshot = self._take_scratch(), request.snapshot
        order = request.passes if request.passes and request.passes.snapshot is snapshot else None
        if shot.raster == "depth":
            from render3d.raster.depth import draw as depth

            traced, samples = None, shot.samples
            if photo:
                traced = _trace(request, photo, samples > 1, threads, scratch.child("trace"))
                snapshot, samples = replace(snapshot, lights=(), environment=None), 16 if samples > 1 else 1
            draw_list = build_draw_list(snapshot, scratch, True, bool(order and "normal" in order.passes))
            beside = threads > 1 and len(draw_list.triangles.faces) > _FACES_WORTH_A_THREAD
            with ThreadPoolExecutor(1) if order and beside else nullcontext() as pool:
                passes = None
                if order and order.result is None:
                    find = partial(_draw_passes, order, draw_list, scratch.child("passes"))
                    passes = pool.submit(find).result if pool else find
                frame = depth.rasterize(
                    draw_list, samples, scratch, threads, request.premultiplied, request.planes, traced
                )
                if order and passes:
                    order.result = passes()
        else:
            from render3d.raster.pillow import draw as pillow

            self._announce(pillow.left_out(snapshot) | ({"photo quality"} if photo else set()))
            frame = Frame(
                pillow.rasterize(build_draw_list(snapshot, scratch), shot.samples, request.premultiplied)
            )
        self._idle_scratch.append(scratch)
        return frame

    def draw_passes(self, order: PassOrder) -> dict[str, NDArray[Any]]:
        """Without the colour. They are the same whichever rasterizer draws that."""
        scratch = self._take_scratch()
        unlit = replace(order.snapshot, lights=(), environment=None, fog=None)
        planes = _draw_passes(
            order, build_draw_list(unlit, scratch, False, "normal" in order.passes), scratch
        )
        self._idle_scratch.append(scratch)
        return planes

    def share_warnings(self, other: "Rasterizer") -> None:
        """What either has said that it leaves out, neither says again."""
        self._announcing, self._announced = other._announcing, other._announced

    def _take_scratch(self) -> Scratch:
        try:
            return self._idle_scratch.pop()
        except IndexError:
            return Scratch()

    def _announce(self, left_out: set[str]) -> None:
        with self._announcing:
            news = left_out - self._announced
            self._announced |= news
        if news:
            log.warning("%s: the pillow rasterizer leaves out %s", self._name, ", ".join(sorted(news)))


def _trace(
    request: FrameRequest, photo: Photo, antialiased: bool, threads: int, scratch: Scratch
) -> "TracedLight | None":
    """Drawings that are averaged share the paths, and each has its own random numbers."""
    from render3d.trace.tracing import Effort, trace_light

    number, count = request.moment
    paths = max(photo.paths // count, min(photo.paths, 2))
    start, share = request.span
    effort = Effort(paths, number, antialiased, threads, lambda done: photo.progress(start + share * done))
    return trace_light(request.snapshot, effort, scratch)


def _draw_passes(order: PassOrder, draw_list: DrawList, scratch: Scratch) -> dict[str, NDArray[Any]]:
    from render3d.raster.depth.passes.draw import draw_passes

    return draw_passes(draw_list, order.passes, order.ids, scratch)
