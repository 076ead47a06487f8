"""Draws in photo quality: traces the light, and has the depth rasterizer draw the frame with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from render3d.image.frame import Frame
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.pipeline.windows import Window, windows
from render3d.post.request import FrameRequest
from render3d.primitives import Instances, Primitives
from render3d.raster.depth.draw import rasterize
from render3d.raster.depth.records import traced as planes
from render3d.raster.depth.records.traced import TracedLight
from render3d.snapshot import Snapshot
from render3d.trace.tracing import Effort, trace_light
from render3d.world.subsets import subset

_DARK = 1e-4  # of white


def draw_photo(request: FrameRequest, effort: Effort, scratch: Scratch, on_dark: Callable[[], None]) -> Frame:
    """`on_dark` is called if a lit scene's light reaches nothing in view."""
    (start, share), report = request.span, effort.progress
    paths, seed = request.sampling or (effort.paths, effort.seed)
    effort = effort._replace(paths=paths, seed=seed, progress=lambda done: report(start + share * done))
    traced = trace_light(request.snapshot, effort, scratch.child("trace"))
    if traced and _is_shut_in(traced, request.snapshot):
        on_dark()
    snapshot = replace(request.snapshot, lights=(), environment=None)

    def draw(primitives: Sequence[Primitives], rows: slice = slice(None)) -> Frame:
        draw_list = build_draw_list(replace(snapshot, primitives=primitives), scratch, True)
        samples, threads = 16 if effort.antialiased else 1, effort.threads
        return rasterize(
            draw_list, samples, scratch, threads, request.premultiplied, request.planes, traced, rows
        )

    batches = [batch for batch in snapshot.primitives if isinstance(batch, Instances)]
    marks = [batch for batch in snapshot.primitives if not isinstance(batch, Instances)]
    frame = None
    for window in windows(batches, snapshot.camera, snapshot.size):
        effort.progress(1)
        part = draw([*map(subset, batches, window.shown), *marks], window.rows)
        frame = _with_window(frame or part, part, window)
    return frame or draw(snapshot.primitives)


def _with_window(frame: Frame, part: Frame, window: Window) -> Frame:
    frame.color[window.rows, window.columns] = part.color[window.rows, window.columns]
    for whole, own in (frame.nearest, part.nearest), (frame.overexposure, part.overexposure):
        if whole is not None and own is not None:
            whole[..., window.rows, window.columns] = own[..., window.rows, window.columns]
    return frame


def _is_shut_in(traced: TracedLight, snapshot: Snapshot) -> bool:
    solid = traced.layers[0][0]
    light = float(np.max(solid[: planes.DEPTH])) * snapshot.exposure
    return traced.lit_by_environment and light < _DARK and bool(solid[planes.DEPTH].all())
