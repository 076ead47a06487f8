"""The colour histogram of a clip, reduced to a bounded number of weighted samples for the palette."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Ints
from render3d.output.formats.gif.runs import CLEAR, CountedFrame

MAX_EXACT = 8192  # the widest colours are samples of their own
MAX_CELLS = 32768  # the rest are pooled in small cubes of colour space
_LARGEST_AREA = 0xFFFF
_SLAB = 1 << 18  # the colours of four levels of blue
_SMALLEST_FLAT = 16  # pixels
_NEARBY = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T


@dataclass(frozen=True)
class Samples:
    """Exact colours, widest first, and then the middles of cells."""

    points: NDArray[np.float32]  # (n, 3) red, green and blue
    weights: NDArray[np.float64]  # about how many pixels of a frame each covers
    exact_count: int
    flat: Ints  # the samples that are plain fills, and no step of a gradient
    lookup: NDArray[np.uint16]  # the sample of each colour. CLEAR has the number after the last.


def _channels(colors: Ints) -> Ints:
    return np.stack([colors & 255, colors >> 8 & 255, colors >> 16], axis=-1)


class Histogram:
    """Keeps each colour's largest area in any one frame, so a brief colour counts like a lasting one."""

    def __init__(self) -> None:
        self._areas = np.zeros(CLEAR + 1, np.uint16)
        self._areas[::1024] = 0  # touch every page now: memory then stays level as new colours come

    @property
    def has_clear(self) -> bool:
        return bool(self._areas[CLEAR])

    def add(self, frame: CountedFrame) -> None:
        colors = frame.colors.astype(np.intp)
        self._areas[colors] = np.maximum(self._areas[colors], np.minimum(frame.areas, _LARGEST_AREA))

    def into_samples(self) -> Samples:
        """The histogram is used up: its table becomes the samples' lookup."""
        exact, cells = self._widest_colors_and_cells()
        exact_areas = self._areas[exact]
        flat = np.flatnonzero(self._are_flat(exact))
        np.subtract.at(cells, tuple((_channels(exact) >> 2).T[::-1]), exact_areas)
        if np.count_nonzero(cells) > MAX_CELLS:
            cells = cells.reshape(32, 2, 32, 2, 32, 2).sum(axis=(1, 3, 5))
        side = 256 // len(cells)
        occupied = np.nonzero(cells)
        middles = np.stack(occupied[::-1], axis=-1) * side + (side - 1) / 2

        lookup = self._areas
        if len(middles):
            numbers = np.zeros(cells.shape, np.uint16)
            numbers[occupied] = len(exact) + np.arange(len(middles))
            planes = numbers.repeat(side, axis=2).repeat(side, axis=1)
            lookup[:CLEAR].reshape(len(cells), side, 256, 256)[:] = planes[:, None]
        lookup[exact] = np.arange(len(exact))
        lookup[CLEAR] = len(exact) + len(middles)
        points = np.concatenate([_channels(exact), middles]).astype(np.float32)
        return Samples(points, np.concatenate([exact_areas, cells[occupied]]), len(exact), flat, lookup)

    def _widest_colors_and_cells(self) -> tuple[Ints, NDArray[np.float64]]:
        """Cells, indexed by blue, green and red, are four levels a side and hold their colours' area."""
        widest = np.empty(0, np.int64)  # area and colour in one number, for sorting
        cells = np.zeros((64, 64 * 64))
        for blue, slab in enumerate(self._areas[:CLEAR].reshape(-1, _SLAB)):
            colors = np.flatnonzero(slab != 0)
            areas = slab[colors].astype(np.int64)
            cells[blue] = np.bincount((colors >> 10 & 63) << 6 | colors >> 2 & 63, areas, minlength=64 * 64)
            widest = np.sort(np.concatenate([widest, areas << 24 | colors + blue * _SLAB]))[-MAX_EXACT:]
        return widest[::-1] & 0xFFFFFF, cells.reshape(64, 64, 64)

    def _are_flat(self, colors: Ints) -> Bools:
        """A flat colour covers far more than any colour close to it."""
        areas = self._areas[colors]
        wide = colors[areas >= _SMALLEST_FLAT]  # a prefix, as they come widest first
        nearby = wide[:, None] + (_NEARBY * (1, 1 << 8, 1 << 16)).sum(axis=1)
        rivals = np.where(nearby == wide[:, None], 0, self._areas[:CLEAR].take(nearby, mode="clip"))
        flat: Bools = areas[: len(wide)] // 2 > rivals.max(axis=1)
        return flat
