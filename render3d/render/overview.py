"""The frames that stand for an animation: a few evenly spaced ones, or a poster frame."""

from dataclasses import replace

import numpy as np

from render3d.numeric.arrays import Pixels
from render3d.post.request import FrameRequest
from render3d.render.rasterizing import Rasterizer
from render3d.render.renderer import Renderer

_POSTER_CANDIDATES = 9
_FAINT = 8  # levels of 255; a smaller difference leaves a frame empty


def evenly_spaced(numbers: range, count: int) -> list[int]:
    """With the first and the last. One alone is the middle one."""
    if count == 1:
        return [numbers[len(numbers) // 2]]
    return sorted({numbers[round(index * (len(numbers) - 1) / (count - 1))] for index in range(count)})


def poster_frame(renderer: Renderer, numbers: range) -> int:
    """The first of `numbers` or, if that shows only the background, the fullest of a few others."""
    scene = renderer.scene
    time = scene.time_of(numbers[0])
    bare = replace(scene.snapshot(time), primitives=[], overlays=[], ground=None)
    empty = Rasterizer(scene).draw(scene.shots[0], FrameRequest(bare, time, scene.snapshot)).color

    def fullness(number: int, pixels: Pixels) -> tuple[int, int]:
        differences = np.maximum(pixels, empty) - np.minimum(pixels, empty)
        shown = (differences[..., 3] > _FAINT) | (
            (differences.max(axis=2) > _FAINT) & (pixels[..., 3] > _FAINT)
        )
        return int(np.count_nonzero(shown)), -number

    ((covered, _),) = renderer.draw(numbers[:1], fullness)
    if covered:
        return numbers[0]
    return -max(renderer.draw(evenly_spaced(numbers, _POSTER_CANDIDATES), fullness))[1]
