"""The record of a finished shadow map."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer

EMPTY = -1e30  # the nearness of a texel without a caster
LEVELS = LANES
MARGIN = LANES  # of empty texels around each level but the first
# The planes of a level. A texel is taken to be at its NEAREST for a SHARE of its area, else at its FARTHEST.
# CONCAVITY is the largest second difference of nearness in it: large at a caster's edge and in a crease.
NEAREST, FARTHEST, SHARE, CONCAVITY = range(4)
# From BOUNDS_LEVEL on, these bound a texel and its eight neighbours.
NEAREST_AROUND, FARTHEST_AROUND, CONCAVITY_AROUND = range(4, 7)
# At BOUNDS_LEVEL alone: the nearness down to which no blocker's penumbra reaches a texel.
PENUMBRA_TOP = 7
BOUNDS_LEVEL = 2
# Opacity above which a caster blocks each texel of a cell. The filter averages the pattern to a part shadow.
DITHER = (1 / 16, 9 / 16, 13 / 16, 5 / 16, 3 / 16, 11 / 16, 15 / 16, 7 / 16)


class ShadowMap(Record):
    """The nearness of whatever a light meets first, with a min/max pyramid over it.

    Lengths are in the view's unit, and radii in texels of level 0, all of whose planes are one and the same.
    """

    light: int  # its ViewLight.shadow
    texels: Lanes = pointer(np.float32)
    # For each level:
    starts: Lanes = inline(np.int32, LEVELS)
    widths: Lanes = inline(np.int32, LEVELS)
    heights: Lanes = inline(np.int32, LEVELS)
    nearest: float  # of all its texels
    # From view space to the light's:
    rotation: Lanes = inline(np.float32, 9)
    offset: Lanes = inline(np.float32, 3)
    perspective: bool
    texel: float  # its side; in perspective, at a depth of 1
    center_x: float  # where the light's axis meets the map
    center_y: float
    depth_scale: float  # nearness is 2 - depth * depth_scale, or in perspective depth_scale / depth
    # The map has no say outside the left, top, right and bottom of this, and full say well inside.
    trusted: Lanes = inline(np.float32, 4)
    fade_rate: float
    blur: float  # the radius of the sharpest shadow's filter, as a length; in a perspective view, at depth 1
    spread: float  # the filter's radius for each unit of nearness between blocker and receiver
    widest_spread: float  # in perspective, it is wider away from the axis
    least_radius: float
    most_radius: float
