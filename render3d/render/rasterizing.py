"""From a snapshot to a frame, through the pipeline and the scene's rasterizer."""

import threading

from render3d.errors import log
from render3d.image.frame import Frame
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.post.request import FrameRequest
from render3d.world.scene import Scene


class Rasterizer:
    """A scene's rasterizer, with the memory that it reuses from frame to frame. Any thread may draw."""

    def __init__(self, scene: Scene) -> None:
        self._name = scene.name
        self._idle_scratch: list[Scratch] = []
        self._announced: set[str] = set()
        self._announcing = threading.Lock()

    def draw(self, shot: Scene, request: FrameRequest, threads: int = 1) -> Frame:
        """`shot` is the scene itself, or one of its shots."""
        try:
            scratch = self._idle_scratch.pop()
        except IndexError:
            scratch = Scratch()
        snapshot = request.snapshot
        if shot.raster == "depth":
            from render3d.raster.depth import draw as depth

            draw_list = build_draw_list(snapshot, scratch, shadows=True)
            frame = depth.rasterize(
                draw_list, shot.samples, scratch, threads, request.premultiplied, request.planes
            )
        else:
            from render3d.raster.pillow import draw as pillow

            self._announce(pillow.left_out(snapshot))
            frame = Frame(
                pillow.rasterize(build_draw_list(snapshot, scratch), shot.samples, request.premultiplied)
            )
        self._idle_scratch.append(scratch)
        return frame

    def _announce(self, left_out: set[str]) -> None:
        with self._announcing:
            news = left_out - self._announced
            self._announced |= news
        if news:
            log.warning("%s: the pillow rasterizer leaves out %s", self._name, ", ".join(sorted(news)))
