"""Sheets of labelled pictures: some frames of an animation, or several views of each frame."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from render3d.numeric.arrays import Pixels
from render3d.post.overlays import apply_overlays
from render3d.render.renderer import Renderer
from render3d.render.source import Converted, FrameSource
from render3d.snapshot import Overlay
from render3d.sound.track import Track

_SHEET_SIDE = 2560  # pictures shrink until they fit in about this many pixels
_GAP, _LABEL_HEIGHT, _NARROWEST_CELL = 8, 28, 132
_LABEL_SIZE = 15
_PAPER, _INK = "#16181d", "#e4e6eb"
_CHECK_SIDE, _CHECK_GREYS = 8, np.array([88, 112], np.uint8)


class Grid:
    """The layout of pictures of one size, each above its label."""

    def __init__(self, size: tuple[int, int], labels: Sequence[str]) -> None:
        self._labels = labels
        (width, height), count = size, len(labels)
        self._columns = columns = min(
            range(1, count + 1), key=lambda each: _awkwardness(each, count, width / height)
        )
        rows = -(-count // columns)
        scale = min(_SHEET_SIDE / (columns * width), _SHEET_SIDE / (rows * height), 1)
        self._cell = max(round(width * scale), 1), max(round(height * scale), 1)
        self._pitch = max(self._cell[0], _NARROWEST_CELL) + _GAP, self._cell[1] + _LABEL_HEIGHT
        self.size = columns * self._pitch[0] + _GAP, rows * self._pitch[1] + _GAP

    def thumbnail(self, number: int, pixels: Pixels) -> Pixels:
        """Over a checkerboard, which shows where it is clear."""
        small = np.asarray(Image.fromarray(pixels).resize(self._cell, Image.Resampling.BICUBIC))
        rows, columns = np.indices(small.shape[:2]) // _CHECK_SIDE
        checks = np.full(small.shape, 255, np.uint8)
        checks[..., :3] = _CHECK_GREYS[(rows + columns) % 2, None]
        return apply_overlays(checks, [Overlay(small, 0, 0)])

    def filled(
        self, thumbnails: Iterable[Pixels], progress: Callable[[int, int], None] | None = None
    ) -> Pixels:
        sheet = self._paper.copy()
        for index, pixels in enumerate(thumbnails):
            left, top = self._corner(index)
            sheet[top : top + self._cell[1], left : left + self._cell[0]] = pixels
            if progress:
                progress(index + 1, len(self._labels))
        return sheet

    @cached_property
    def _paper(self) -> Pixels:
        paper = {"size": self.size, "background": _PAPER, "raster": "pillow", "samples": 1}
        return Renderer(paper | {"objects": list(map(self._label, range(len(self._labels))))}).render().color

    def _corner(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self._columns)
        return _GAP + column * self._pitch[0], _GAP + row * self._pitch[1]

    def _label(self, index: int) -> dict[str, Any]:
        left, top = self._corner(index)
        middle = top + self._cell[1] + (_LABEL_HEIGHT - _GAP) / 2 + 2
        return {
            "type": "text",
            "text": self._labels[index],
            "overlay": [(left + 2) / self.size[0], middle / self.size[1]],
            "align": "left",
            "size": _LABEL_SIZE,
            "material": {"color": _INK},
        }


def _awkwardness(columns: int, count: int, aspect: float) -> float:
    """Least for a grid that is full, and shaped like a screen."""
    rows = -(-count // columns)
    return abs(math.log(columns * aspect / rows / 1.8)) + 4 * (columns * rows - count) / count


class FrameSheet:
    """A FrameSource of one frame, which shows some frames of another, each above its number and time."""

    frame_count, animated, transparent = 1, False, False
    audio: tuple[Track, ...] = ()

    def __init__(
        self, source: FrameSource, numbers: Sequence[int], progress: Callable[[int, int], None]
    ) -> None:
        self.name, self.fps, self.files = source.name, source.fps, source.files
        self.compiled = source.compiled
        self._source, self._numbers, self._progress = source, numbers, progress
        self._grid = Grid(source.size, [f"{each} \u00b7 {float(each / self.fps):.2f} s" for each in numbers])
        self.size = self._grid.size

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        with closing(self._source.draw(self._numbers, self._grid.thumbnail)) as thumbnails:
            sheet = self._grid.filled(thumbnails, self._progress)
        yield from (convert(number, sheet.copy()) for number in numbers)


class ViewSheet:
    """A FrameSource that shows each frame of a scene from several sides, each above its name."""

    transparent = False

    def __init__(self, views: dict[str, Renderer]) -> None:
        self._renderers = first, *others = list(views.values())
        for each in others:
            each.share_warnings(first)
        self.name, self.fps, self.files, self.audio = first.name, first.fps, first.files, first.audio
        self.compiled = first.compiled
        self.frame_count, self.animated = first.frame_count, first.animated
        self._grid = Grid(first.size, list(views))
        self.size = self._grid.size

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        with ExitStack() as stack:
            views = [
                stack.enter_context(closing(each.draw(numbers, self._grid.thumbnail)))
                for each in self._renderers
            ]
            for number in numbers:
                yield convert(number, self._grid.filled([next(view) for view in views]))
