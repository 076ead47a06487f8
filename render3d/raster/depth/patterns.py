"""Where samples lie in a pixel. A tile is drawn once for each pattern of four."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.raster.depth.records.job import Pattern
from render3d.raster.depth.records.tile import SAMPLE_GRID, SUBPIXELS

Offsets: TypeAlias = tuple[tuple[tuple[int, int], ...], ...]

# In sixteenths of a pixel. No two samples share a row or a column, which is what near-level edges need.
BY_SAMPLE_COUNT: dict[int, Offsets] = {
    1: (((8, 8),) * 4,),
    4: (((6, 2), (14, 6), (2, 10), (10, 14)),),
    16: (
        ((9, 9), (7, 5), (5, 10), (12, 7)),
        ((3, 6), (10, 13), (13, 11), (11, 3)),
        ((6, 14), (8, 1), (4, 2), (2, 12)),
        ((0, 8), (15, 4), (14, 15), (1, 0)),
    ),
}
SQUARE: Offsets = (((4, 4), (12, 4), (4, 12), (12, 12)),)  # each sample is a texel of a shadow map


@functools.cache
def pack_patterns(offsets: Offsets) -> tuple[NDArray[Any], int]:
    """The patterns, and the subpixels along a pixel's sides that hold no sample."""
    patterns = np.concatenate([_pattern(four) for four in offsets])
    margin = min(np.min(offsets), SAMPLE_GRID - np.max(offsets))
    return patterns, int(margin) * SUBPIXELS // SAMPLE_GRID


def _pattern(four: Sequence[tuple[int, int]]) -> NDArray[Any]:
    grid = np.array(four)
    subsets = [grid[[bool(mask >> sample & 1) for sample in range(4)]] for mask in range(1, 15)]
    center = np.full(2, SAMPLE_GRID / 2)
    centroids = np.array([center, *(subset.mean(axis=0) for subset in subsets), center]) / SAMPLE_GRID
    return Pattern.row(
        {
            "grid_x": [*grid[:, 0], *(grid[:, 0] + SAMPLE_GRID)],
            "grid_y": [*grid[:, 1], *grid[:, 1]],
            "centroid_x": centroids[:, 0],
            "centroid_y": centroids[:, 1],
        }
    )
