"""From runs of colours to palette indices."""

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import joined_ranges
from render3d.output.formats.gif.histogram import Samples
from render3d.output.formats.gif.palette import COLORS, choose_palette, dither_patterns
from render3d.output.formats.gif.runs import BAYER, LENGTH_BITS, Runs, run_lengths

CLEAR_INDEX = COLORS


class Mapping:
    """A pixel's index depends on its colour and its place alone, so what stands still never flickers."""

    def __init__(self, samples: Samples, size: tuple[int, int]) -> None:
        colors = choose_palette(samples)
        self.palette = np.zeros((COLORS + 1, 3), np.uint8)
        self.palette[: len(colors)] = colors
        self._lookup = samples.lookup
        self._patterns = np.full((len(samples.points) + 1, BAYER.size), CLEAR_INDEX, np.uint8)
        if len(colors):  # a wholly transparent clip has none
            self._patterns[:-1] = dither_patterns(samples, colors)
        self._plain = self._patterns[:, 0].copy()
        self._dithered = self._patterns[:, 0] != self._patterns[:, -1]
        width, height = size
        self._ranks = np.tile(BAYER, (height // 4 + 1, width // 4 + 1))[:height, :width].copy()

    def indices(self, runs: Runs) -> NDArray[np.uint8]:
        samples = self._lookup.take(runs >> LENGTH_BITS).astype(np.intp)
        lengths = run_lengths(runs).astype(np.intp)
        indices = self._plain.take(samples).repeat(lengths)
        dithered = np.flatnonzero(self._dithered.take(samples))
        if len(dithered):
            counts = lengths.take(dithered)
            places = joined_ranges(np.cumsum(lengths).take(dithered) - counts, counts)
            slots = (samples.take(dithered) * BAYER.size).repeat(counts)
            slots += self._ranks.take(places)
            indices[places] = self._patterns.take(slots)
        return indices.reshape(self._ranks.shape)
