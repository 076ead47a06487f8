"""One picture that stands for an animation: a sheet of labelled frames, or a poster frame."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from render3d.numeric.arrays import Pixels
from render3d.post.overlays import apply_overlays
from render3d.post.request import FrameRequest
from render3d.render.rasterizing import Rasterizer
from render3d.render.renderer import Renderer
from render3d.render.source import Converted, FrameSource
from render3d.snapshot import Overlay
from render3d.sound.track import Track

_SHEET_SIDE = 2560  # frames shrink until they fit in about this many pixels
_GAP, _LABEL_HEIGHT, _NARROWEST_CELL = 8, 28, 132
_LABEL_SIZE = 15
_PAPER, _INK = "#16181d", "#e4e6eb"
_CHECK_SIDE, _CHECK_GREYS = 8, np.array([88, 112], np.uint8)
_POSTER_CANDIDATES = 9
_FAINT = 8  # levels of 255; a smaller difference leaves a frame empty


def evenly_spaced(numbers: range, count: int) -> list[int]:
    """With the first and the last. One alone is the middle one."""
    if count == 1:
        return [numbers[len(numbers) // 2]]
    return sorted({numbers[round(index * (len(numbers) - 1) / (count - 1))] for index in range(count)})


class Sheet:
    """A FrameSource of one frame, which shows some frames of another, each above its number and time."""

    frame_count, animated, transparent = 1, False, False
    audio: tuple[Track, ...] = ()

    def __init__(
        self, source: FrameSource, numbers: Sequence[int], progress: Callable[[int, int], None]
    ) -> None:
        self.name, self.fps, self.files = source.name, source.fps, source.files
        self._source, self._numbers, self._progress = source, numbers, progress
        (width, height), count = source.size, len(numbers)
        self._columns = columns = min(
            range(1, count + 1), key=lambda each: _awkwardness(each, count, width / height)
        )
        rows = -(-count // columns)
        scale = min(_SHEET_SIDE / (columns * width), _SHEET_SIDE / (rows * height), 1)
        self._cell = max(round(width * scale), 1), max(round(height * scale), 1)
        self._pitch = max(self._cell[0], _NARROWEST_CELL) + _GAP, self._cell[1] + _LABEL_HEIGHT
        self.size = columns * self._pitch[0] + _GAP, rows * self._pitch[1] + _GAP

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        paper = {"size": self.size, "background": _PAPER, "raster": "pillow", "samples": 1}
        sheet = (
            Renderer(paper | {"objects": list(map(self._label, range(len(self._numbers))))}).render().color
        )
        with closing(self._source.draw(self._numbers, self._thumbnail)) as thumbnails:
            for index, pixels in enumerate(thumbnails):
                left, top = self._corner(index)
                sheet[top : top + self._cell[1], left : left + self._cell[0]] = pixels
                self._progress(index + 1, len(self._numbers))
        yield from (convert(number, sheet.copy()) for number in numbers)

    def _corner(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self._columns)
        return _GAP + column * self._pitch[0], _GAP + row * self._pitch[1]

    def _label(self, index: int) -> dict[str, Any]:
        number, (left, top) = self._numbers[index], self._corner(index)
        middle = top + self._cell[1] + (_LABEL_HEIGHT - _GAP) / 2 + 2
        return {
            "type": "text",
            "text": f"{number} \u00b7 {float(number / self.fps):.2f} s",
            "overlay": [(left + 2) / self.size[0], middle / self.size[1]],
            "align": "left",
            "size": _LABEL_SIZE,
            "material": {"color": _INK},
        }

    def _thumbnail(self, number: int, pixels: Pixels) -> Pixels:
        """Over a checkerboard, which shows where it is clear."""
        small = np.asarray(Image.fromarray(pixels).resize(self._cell, Image.Resampling.BICUBIC))
        rows, columns = np.indices(small.shape[:2]) // _CHECK_SIDE
        checks = np.full(small.shape, 255, np.uint8)
        checks[..., :3] = _CHECK_GREYS[(rows + columns) % 2, None]
        return apply_overlays(checks, [Overlay(small, 0, 0)])


def _awkwardness(columns: int, count: int, aspect: float) -> float:
    """Least for a grid that is full, and shaped like a screen."""
    rows = -(-count // columns)
    return abs(math.log(columns * aspect / rows / 1.8)) + 4 * (columns * rows - count) / count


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
