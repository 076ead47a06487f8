"""Splits a frame into windows that each show few enough triangles, to bound the memory of many copies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.culling import place
from render3d.pipeline.view import View
from render3d.primitives import Instances
from render3d.snapshot import Camera

MOST_TRIANGLES = 200_000  # in a window, beside as many as the meshes themselves have
_CELL = 32  # pixels; larger windows are made of whole cells, as high as the rasterizer's tiles
_NARROWEST = 2


class Window(NamedTuple):
    rows: slice
    columns: slice
    shown: Sequence[Ints]  # for each batch, the instances that may touch it


def windows(batches: Sequence[Instances], camera: Camera, size: tuple[int, int]) -> list[Window]:
    """None are needed, and none are given, unless copies make far more triangles than their meshes have."""
    counts = [np.diff(batch.meshes.face_starts)[batch.part] for batch in batches]
    most = MOST_TRIANGLES + sum(len(meshes.faces) for meshes in {batch.meshes for batch in batches})
    if sum(int(each.sum()) for each in counts) <= most:
        return []
    boxes = np.concatenate([_screen_boxes(batch, camera, size) for batch in batches], axis=2)
    triangles, starts = np.concatenate(counts), np.cumsum([0, *map(len, counts)])

    def split(low: Ints, high: Ints, among: Ints) -> Iterator[Window]:
        among = among[
            ((boxes[0][:, among] < high[:, None]) & (boxes[1][:, among] > low[:, None])).all(axis=0)
        ]
        axis = int(high[1] - low[1] >= high[0] - low[0])
        # Copies that are as large as the window would be in both its halves.
        small = (boxes[1][axis, among] - boxes[0][axis, among]) < high[axis] - low[axis]
        if triangles[among[small]].sum() <= most or high[axis] - low[axis] <= _NARROWEST:
            shown = np.split(among, np.searchsorted(among, starts[1:-1]))
            own = [each - start for each, start in zip(shown, starts, strict=False)]
            yield Window(slice(int(low[1]), int(high[1])), slice(int(low[0]), int(high[0])), own)
            return
        step = _CELL if high[axis] - low[axis] > _CELL else 1
        middle = low[axis] + (high[axis] - low[axis] + step) // (2 * step) * step
        yield from split(low, np.where(np.arange(2) == axis, middle, high), among)
        yield from split(np.where(np.arange(2) == axis, middle, low), high, among)

    return list(split(np.zeros(2, np.intp), np.array(size), np.arange(len(triangles))))


@np.errstate(all="ignore")
def _screen_boxes(batch: Instances, camera: Camera, size: tuple[int, int]) -> Floats:
    """(2, 2, n): the low and high corners in pixels. What reaches behind the eye may be anywhere."""
    placed, side = place(batch, camera), np.array([-1.0, 1.0])[:, None, None]
    corners = placed.center[:2] + side * placed.half_size[:2]
    front, back = placed.center[2] - placed.half_size[2], placed.center[2] + placed.half_size[2]
    if not camera.orthographic:
        corners = np.where(front > 0, corners / np.where(corners * side > 0, front, back), side * np.inf)
    widest = max((material.edges.width for material in batch.materials if material.edges), default=0)
    scale, center = np.array([[camera.stretch], [1]]) * camera.zoom, np.array(View(camera, size, 1).center)
    boxes: Floats = np.where(back > 0, corners * scale + center[:, None] + side * (widest + 0.5), np.nan)
    return boxes
