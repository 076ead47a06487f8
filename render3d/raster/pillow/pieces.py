"""Triangles on the canvas, each a part of one face, disc or stroke. Ordering and painting see only these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.corners import highest, lowest

# Rows of Pieces.corners. A piece is ordered by its true place, and painted where its corners were snapped to.
X, Y, NEARNESS, PAINTED_X, PAINTED_Y = range(5)

Array = TypeVar("Array", Floats, Ints)


@dataclass(frozen=True)
class Pieces:
    corners: Floats  # (5, 3, n), in samples; every row is linear across the canvas
    shape_id: Ints  # faces are numbered first, then discs, then strokes
    whole: Bools  # never cut
    layer: Ints  # painted in rising order; odd layers lie in one plane

    @staticmethod
    def uncut(corners: Floats, shape_id: Ints) -> "Pieces":
        return Pieces(corners, shape_id, np.ones(len(shape_id), bool), np.zeros(len(shape_id), np.intp))

    @staticmethod
    def joined(parts: Sequence["Pieces"]) -> "Pieces":
        filled = [part for part in parts if len(part)] or parts[:1]
        if len(filled) == 1:
            return filled[0]
        return Pieces(
            np.concatenate([part.corners for part in filled], axis=2),
            np.concatenate([part.shape_id for part in filled]),
            np.concatenate([part.whole for part in filled]),
            np.concatenate([part.layer for part in filled]),
        )

    def __len__(self) -> int:
        return len(self.shape_id)

    def take(self, index: Ints) -> "Pieces":
        return Pieces(
            self.corners.take(index, axis=2), self.shape_id[index], self.whole[index], self.layer[index]
        )

    def where(self, kept: Bools) -> "Pieces":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def turned(self, first: Ints) -> Floats:
        """The corners, starting from the one given for each piece."""
        index = (first + np.arange(3)[:, None]) % 3 * len(self) + np.arange(len(self))
        corners: Floats = self.corners.reshape(5, -1).take(index, axis=1)
        return corners

    def part(self, *corners: Floats) -> "Pieces":
        """A part of each piece, given by three corners (5, n)."""
        return replace(self, corners=np.stack(corners, axis=1), whole=np.zeros(len(self), bool))


def middle(values: Floats) -> Floats:
    """The mean of three corners (..., 3, n)."""
    return (values[..., 0, :] + values[..., 1, :] + values[..., 2, :]) / 3


def extent(corners: Floats) -> Floats:
    """The longer side of each bounding box."""
    side: Floats = np.maximum(
        highest(corners[X]) - lowest(corners[X]), highest(corners[Y]) - lowest(corners[Y])
    )
    return side


def signed_area(corners: Floats) -> Floats:
    x, y = corners[X], corners[Y]
    area: Floats = ((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2
    return area


def on_canvas(corners: Floats, size: tuple[int, int]) -> Bools:
    x, y = corners[X], corners[Y]
    touches: Bools = (highest(x) > 0) & (lowest(x) < size[0]) & (highest(y) > 0) & (lowest(y) < size[1])
    return touches


def slopes(corners: Floats, values: Floats) -> tuple[Floats, Floats]:
    """How values at the corners (3, n) change from one sample to the next, across and down."""
    x, y, rise = corners[X, 1:] - corners[X, 0], corners[Y, 1:] - corners[Y, 0], values[1:] - values[0]
    twice_area = x[0] * y[1] - x[1] * y[0]
    return (rise[0] * y[1] - rise[1] * y[0]) / twice_area, (rise[1] * x[0] - rise[0] * x[1]) / twice_area
