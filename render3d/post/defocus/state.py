"""What the kernels of depth of field share."""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, Lanes, floats, ints
from render3d.jit.records import Record, pointer

BACKDROP = 1e9  # in place of a radius: the background, which is behind all else and stays sharp
NOTHING = -1e9  # in place of a radius: nothing is hidden here

LARGEST = 16  # the radius in cells above which a layer takes a coarser grid
STEPS = 16  # tabulated radii to a cell
RING = 2 * LARGEST + 3  # rows of sums under way
MARGIN = 2 * LARGEST + 4  # cells on each side of a row: mirrored sources, and their own spread
WEAK, STRONG = 0.5, 2.0  # light beyond white: none of it spreads into the picture, and all of it
COVERAGE = 7  # a pixel's lanes are premultiplied RGBA in levels, linear RGB beyond white, and this


class Defocus(Record):
    width: int
    height: int
    straight: bool  # the pixels' alpha
    # Padded planes. Radii are those of the blur circles in pixels, negative in front of the focus.
    pixels: Lanes = pointer(np.int32)  # then a second plane, if the frame was drawn without its foreground
    revealed_radii: Lanes = pointer(np.float32)  # of that plane; else empty
    light: Lanes = pointer(np.float32)
    radii: Lanes = pointer(np.float32)
    hidden: Lanes = pointer(np.int32)  # the pixel that stands in for what this one hides
    hidden_radii: Lanes = pointer(np.float32)
    shares: Lanes = pointer(np.float32)  # of a pixel on an outline, that which is not the hidden thing
    blurred: Lanes = pointer(np.int32)
    spread_light: Lanes = pointer(np.float32)
    all_light: Lanes = pointer(np.float32)  # with that which is in focus
    spreads_weak_light: bool
    background: Lanes = pointer(np.int32)
    background_step_x: int
    background_step_y: int

    # The band of rows under way, and the lanes of its pixels so far.
    top: int
    bottom: int
    totals: Lanes = pointer(np.float32)

    # The layer under way: the sources with radii from `low` to below `high`.
    low: float
    high: float
    of_hidden: bool
    cell: int  # pixels
    reach: int  # cells
    stride: int  # cells
    cells: Lanes = pointer(np.float32)  # one row of sources
    cell_radii: Lanes = pointer(np.float32)  # times their coverage
    sums: Lanes = pointer(np.float32)  # RING rows; differences along the row until it is complete
    starts: Lanes = pointer(np.int32)  # of the cells that each of those rows uses
    ends: Lanes = pointer(np.int32)

    # For each tabulated radius: 1 / area, and for each row from the centre, half its width plus a half.
    inverse_areas: Lanes = pointer(np.float32)
    spans: Lanes = pointer(np.float32)


def lanes_of(word: int, straight: bool) -> Lanes:
    """A pixel as lanes, with no light beyond white."""
    color = floats(ints(word) >> ints((0, 8, 16, 24, 0, 0, 0, 0)) & ints((255, 255, 255, 255, 0, 0, 0, 0)))
    if straight:
        color = np.where(ints(LANE_NUMBERS) < 3, color * floats(color[3]) * (1 / 255), color)
    return color + floats((0, 0, 0, 0, 0, 0, 0, 1))
