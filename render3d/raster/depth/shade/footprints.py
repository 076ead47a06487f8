"""The patch of a texture that each fragment covers, as a row of probes into one or two mipmap levels.

The patch is an ellipse. A round one takes one probe, and a stretched one several along its long axis. Their
places and weights change continuously with the stretch, so nothing crawls as a surface turns.
"""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, float_bits, floats, ints, load, mask_bits, store
from render3d.raster.depth.records.materials import PackedTexture
from render3d.raster.depth.records.tile import STRIDE, Tile

# Rows of Tile.footprints. The number of probes has a fraction, and a step is the UV between two of them.
PROBES, STEP_U, STEP_V, SQUARED_LENGTH = (row * STRIDE for row in range(4))
LEVEL = 2 * STRIDE  # the row of Tile.taps with the base-2 logarithm of a probe's width in texels
LEVEL_BITS = 6  # of its fraction
FRACTION = (1 << LEVEL_BITS) - 1

MOST_PROBES = 12
# Trilinear filtering reaches well past a probe's own width, so probes may lie this many widths apart.
_SPACING = 4 / 3
_ONE_PROBE_RATIO = 2.0  # up to this stretch, one wider probe does


def find_footprints(tile: Tile, count: int, image: PackedTexture, slopes: int) -> tuple[int, bool]:
    """Gives the most probes that a fragment needs, and whether any lies between two levels.

    `slopes` is the first of four rows of `tile.extra`: how U and V change to the right, and then downward.
    """
    rows, width, height = tile.extra, floats(image.width), floats(image.height)
    all_bits, most = ints(0), floats(1)
    for at in range(0, count, LANES):
        ux, vx = load(rows, slopes + at) * width, load(rows, slopes + STRIDE + at) * height
        uy, vy = load(rows, slopes + 2 * STRIDE + at) * width, load(rows, slopes + 3 * STRIDE + at) * height
        # The squares of the ellipse's axes are the eigenvalues of [[across, mixed], [mixed, down]].
        across, down, mixed = ux * ux + uy * uy, vx * vx + vy * vy, ux * vx + uy * vy
        mean, lean = (across + down) * 0.5, (across - down) * 0.5
        spread = np.sqrt(lean * lean + mixed * mixed)
        long, short = np.maximum(mean + spread, 1), np.maximum(mean - spread, 1)
        probes, squared_gap = floats(1), long
        if image.last_level and mask_bits(long > short * _ONE_PROBE_RATIO**2):
            extra = np.maximum(np.sqrt(long / short) - _ONE_PROBE_RATIO, 0) * (1 / _SPACING)
            probes = np.minimum(np.where(long > short * _ONE_PROBE_RATIO**2, extra, 0) + 1, MOST_PROBES)
            squared_gap, most = long / (probes * probes), np.maximum(most, probes)
            u, v = np.where(lean > 0, spread + lean, mixed), np.where(lean > 0, mixed, spread - lean)
            scale = np.sqrt(squared_gap / (u * u + v * v))
            store(tile.footprints, STEP_U + at, np.where(probes > 1, u * scale / width, 0))
            store(tile.footprints, STEP_V + at, np.where(probes > 1, v * scale / height, 0))
        store(tile.footprints, PROBES + at, probes)
        store(tile.footprints, SQUARED_LENGTH + at, long)
        squared = np.maximum(squared_gap * (1 / _SPACING**2), short)
        # A float's bits are a piecewise-linear logarithm of it, and the same on every CPU.
        level = (float_bits(squared) - (127 << 23)) >> (24 - LEVEL_BITS)
        level = np.minimum(level, image.last_level << LEVEL_BITS)
        store(tile.taps, LEVEL + at, level)
        all_bits |= level
    needed = 1
    while mask_bits(most > needed):
        needed += 1
    return needed, mask_bits((all_bits & FRACTION) != 0) != 0


def probe_place(probes: Lanes, number: int) -> tuple[Lanes, Lanes]:
    """A probe's distance from the centre in steps, and its weight, which is 0 past the last.

    Probes pair up from both ends inward. What is left in the middle goes to one, or to two that overlap.
    """
    left = probes - (number & ~1)
    distance = np.maximum(left - 1, 0) * (-0.5 if number & 1 else 0.5)
    alone = floats(0) if number & 1 else np.maximum(left, 0)
    return distance, np.where(left > 1, np.minimum(left * 0.5, 1), alone) / probes
