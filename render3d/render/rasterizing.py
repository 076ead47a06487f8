"""From a snapshot to a frame, through the pipeline and the scene's rasterizer."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import NDArray

from render3d.errors import log
from render3d.image.frame import Frame
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.pipeline.drawlist import DrawList
from render3d.post.request import FrameRequest, PassOrder
from render3d.world.scene import Scene

_FACES_WORTH_A_THREAD = 50_000  # with more, the passes are found while the colour is drawn
_SHUT_IN = "in photo quality no light enters a closed room; add an opening, or lights inside it"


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
        if photo and shot.raster == "depth":
            from render3d.render.photo import draw_photo
            from render3d.trace.tracing import Effort

            effort = Effort(photo.paths, 0, shot.samples > 1, threads, photo.progress)
            frame = draw_photo(request, effort, scratch, partial(self._announce, "%s", {_SHUT_IN}))
        elif shot.raster == "depth":
            from render3d.raster.depth import draw as depth

            draw_list = build_draw_list(snapshot, scratch, True, bool(order and "normal" in order.passes))
            beside = threads > 1 and len(draw_list.triangles.faces) > _FACES_WORTH_A_THREAD
            with ThreadPoolExecutor(1) if order and beside else nullcontext() as pool:
                passes = None
                if order and order.result is None:
                    find = partial(_draw_passes, order, draw_list, scratch.child("passes"))
                    passes = pool.submit(find).result if pool else find
                frame = depth.rasterize(
                    draw_list, shot.samples, scratch, threads, request.premultiplied, request.planes
                )
                if order and passes:
                    order.result = passes()
        else:
            from render3d.raster.pillow import draw as pillow

            left_out = pillow.left_out(snapshot) | ({"photo quality"} if photo else set())
            self._announce("the pillow rasterizer leaves out %s", left_out)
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

    def _announce(self, message: str, things: set[str]) -> None:
        """Warn of each thing once."""
        with self._announcing:
            news = things - self._announced
            self._announced |= news
        if news:
            log.warning("%s: %s", self._name, message % ", ".join(sorted(news)))


def _draw_passes(order: PassOrder, draw_list: DrawList, scratch: Scratch) -> dict[str, NDArray[Any]]:
    from render3d.raster.depth.passes.draw import draw_passes

    return draw_passes(draw_list, order.passes, order.ids, scratch)
