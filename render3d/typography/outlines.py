"""Glyph outlines: flattened to edges, and filled with antialiasing that is the same on every CPU."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Floats, joined_ranges

Point = tuple[float, float]

CURVE_STEPS = 24  # a quarter circle 1,000 pixels across strays by a quarter of a pixel
SCANLINES = 32  # to a pixel


class Pen:
    """Gathers the contours that HarfBuzz draws. The method names are the pen protocol's."""

    def __init__(self, tolerance: float = 0.0) -> None:
        """With a `tolerance`, a curve takes only as many steps as keep it that near."""
        self._tolerance = tolerance
        self._contours: list[list[Floats]] = []

    def clear(self) -> None:
        self._contours.clear()

    def moveTo(self, point: Point) -> None:
        self._contours.append([np.array([point])])

    def lineTo(self, point: Point) -> None:
        self._contours[-1].append(np.array([point]))

    def curveTo(self, *controls: Point) -> None:
        """A Bezier curve of any degree, by repeated interpolation."""
        points = np.array([self._contours[-1][-1][-1], *controls])[:, None]
        steps = CURVE_STEPS
        if self._tolerance:
            bend = np.abs(np.diff(points, 2, axis=0)).sum(axis=2).max() * len(controls) * (len(controls) - 1)
            steps = min(max(math.ceil(math.sqrt(bend / (8 * self._tolerance))), 2), steps)
        along = np.arange(1, steps + 1)[:, None] / steps
        while len(points) > 1:
            points = points[:-1] * (1 - along) + points[1:] * along
        self._contours[-1].append(points[0])

    qCurveTo = curveTo

    def closePath(self) -> None:
        self._contours[-1].append(self._contours[-1][0])

    def contours(self) -> list[Floats]:
        """The (n, 2) points of each, of which the last is the first."""
        return [np.concatenate(contour) for contour in self._contours]

    def edges(self) -> Floats:
        """(n, 2, 2): the two ends of each edge."""
        loops = self.contours()
        return np.concatenate([np.empty((0, 2, 2)), *(np.stack([p[:-1], p[1:]], axis=1) for p in loops)])


@dataclass(frozen=True, eq=False)
class GlyphBitmap:
    """A glyph's coverage of each pixel of a rectangle, from 0 to 255."""

    coverage: NDArray[np.uint8]
    left: int
    top: int


def fill(edges: Floats, margin: int = 0) -> GlyphBitmap:
    """Fill closed contours, given in pixels with Y down, by the nonzero winding rule."""
    low = np.floor(edges.min(axis=(0, 1))).astype(int) - margin
    width, height = np.floor(edges.max(axis=(0, 1))).astype(int) + 1 + margin - low
    (x0, y0), (x1, y1) = np.moveaxis((edges - low) * (1, SCANLINES), 0, 2)
    first, last = np.ceil(y0 - 0.5).astype(int), np.ceil(y1 - 0.5).astype(int)
    counts = np.abs(last - first)
    line, edge = joined_ranges(np.minimum(first, last), counts), np.repeat(np.arange(len(edges)), counts)
    x = x0[edge] + (line + 0.5 - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
    column, past = np.divmod(np.clip(np.rint(x * 255), 0, 255 * width - 1).astype(int), 255)
    # Each crossing changes the winding of everything to its right, and of a part of its own pixel.
    place, sense = line // SCANLINES * (width + 1) + column, np.sign(last - first)[edge]
    changes = np.zeros((height, width + 1), np.int32)
    np.add.at(changes.ravel(), place, (sense * (255 - past)).astype(np.int32))
    np.add.at(changes.ravel(), place + 1, (sense * past).astype(np.int32))
    winding = np.abs(np.cumsum(changes[:, :-1], axis=1, dtype=np.int32))
    coverage = np.minimum((winding + SCANLINES // 2) // SCANLINES, 255).astype(np.uint8)
    return GlyphBitmap(coverage, int(low[0]), int(low[1]))
