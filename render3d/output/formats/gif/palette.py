"""Colour quantization (variance splits, refined by k-means), and each colour's ordered-dither pattern."""

import heapq
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Ints
from render3d.output.formats.gif.histogram import Samples
from render3d.output.formats.gif.runs import BAYER

Points: TypeAlias = NDArray[np.float32]
Weights: TypeAlias = NDArray[np.float64]

COLORS = 255  # the last index is for transparency
MAX_FLAT = 160  # entries that flat colours may claim
_REFINEMENTS = 3
_MIXED_ENTRIES = 4
_FARTHEST_MIX = 64  # in levels; an entry farther off would show as specks
# The squared errors that are left undithered. Bands show in a colour that covers a wide area.
_WIDE_AREA, _WIDE_TOLERANCE, _TOLERANCE = 400, 2, 14
_BLOCK = 1024  # samples whose distances to the palette fit in the cache


def choose_palette(samples: Samples) -> Points:
    """Flat colours as they are, and the rest by splitting colour space where the error is largest."""
    if len(samples.points) <= COLORS:
        return samples.points
    flat = samples.flat[:MAX_FLAT]
    points = np.delete(samples.points, flat, axis=0)
    areas = np.delete(samples.weights, flat)
    weights = np.sqrt(areas * np.sqrt(areas))  # small things matter more than their area says
    palette = np.concatenate([samples.points[flat], _split(points, weights, COLORS - len(flat))])
    for _ in range(_REFINEMENTS):
        nearest = _nearest(points, palette, 1)[:, 0]
        totals = np.bincount(nearest, weights, len(palette))
        movable = np.flatnonzero(totals[len(flat) :]) + len(flat)
        for channel in range(3):
            sums = np.bincount(nearest, weights * points[:, channel], len(palette))
            palette[movable, channel] = np.rint(sums[movable] / totals[movable])
    return palette


def dither_patterns(samples: Samples, palette: Points) -> NDArray[np.uint8]:
    """For each sample, a palette index for each rank of the dither tile. They average to the sample."""
    nearest = _nearest(samples.points, palette, 1)
    patterns = np.repeat(nearest.astype(np.uint8), BAYER.size, axis=1)
    errors = np.square(samples.points - palette[nearest[:, 0]]).sum(axis=1)
    wide = samples.weights >= _WIDE_AREA
    wide[samples.exact_count :] = False
    mixed = np.flatnonzero(errors > np.where(wide, _WIDE_TOLERANCE, _TOLERANCE))
    if len(mixed):
        patterns[mixed] = _mixes(samples.points[mixed], palette)
    return patterns


def _mixes(points: Points, palette: Points) -> Ints:
    """Pick entries one by one, each time the one that best makes up for the error so far."""
    entries = _nearest(points, palette, _MIXED_ENTRIES)
    offsets = palette[entries] - points[:, None]
    products = np.einsum("nic,njc->nij", offsets, offsets)
    costs = np.einsum("nii->ni", products).copy()  # how much each entry would add to the squared error
    costs[:, 1:][costs[:, 1:] > _FARTHEST_MIX**2] = np.inf
    rows = np.arange(len(points))
    picks = np.empty((len(points), BAYER.size), np.intp)
    for rank in range(BAYER.size):
        choice = costs.argmin(axis=1)
        picks[:, rank] = entries[rows, choice]
        costs += 2 * products[rows, choice]
    # Dark to light, so that similar colours get similar patterns.
    lightness = (palette * (2, 5, 1)).sum(axis=1).astype(np.int32)
    ordered: Ints = np.sort(lightness[picks] << 8 | picks, axis=1) & 255
    return ordered


def _nearest(points: Points, palette: Points, count: int) -> Ints:
    """The closest entries to each point, closest first.

    Coordinates are halves below 256, so float32 is exact here whatever order BLAS adds in.
    """
    found = np.empty((len(points), count), np.intp)
    squares = np.square(palette).sum(axis=1)
    for start in range(0, len(points), _BLOCK):
        distances = points[start : start + _BLOCK] @ (-2 * palette.T)
        distances += squares
        for rank in range(count):
            found[start : start + _BLOCK, rank] = closest = distances.argmin(axis=1)
            distances[np.arange(len(closest)), closest] = np.inf
    return found


def _split(points: Points, weights: Weights, count: int) -> Points:
    """The means of `count` groups, made by cutting the one with most error across its widest channel."""
    groups: list[tuple[float, int, int, Weights, Weights]] = []

    def add(serial: int, members: Weights) -> None:
        channels, weight = members[:3], members[3]
        mean = (channels * weight).sum(axis=1) / weight.sum()
        spread = (np.square(channels - mean[:, None]) * weight).sum(axis=1)
        heapq.heappush(groups, (-spread.sum(), serial, int(spread.argmax()), mean, members))

    add(0, np.vstack([points.T, weights]))
    while len(groups) < count and groups[0][0] < -1e-6:
        _, _, channel, mean, members = heapq.heappop(groups)
        below = members[channel] <= mean[channel]
        serial = 2 * len(groups) + 1
        add(serial, members.compress(below, axis=1))
        add(serial + 1, members.compress(~below, axis=1))
    return np.rint([mean for *_, mean, _ in groups]).astype(np.float32)
