"""The light that the tracer has found, as the rasterizer reads it in place of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.jit.lanes import Lanes
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Floats

# Planes of linear light. A fragment shows its base colour times DIFFUSE, plus SPECULAR. For a shadow catcher,
# DIFFUSE is the share of the light that arrives. DEPTH is 0 where the tracer met nothing.
DIFFUSE, SPECULAR, DEPTH = 0, 3, 6
BASE, WITHOUT_GLASS = 7, 8  # the luminance of the base colour that the tracer met
# What shows through glass as it was written: the share of it, its colour, and its transparency.
TRANSMITTED, BEHIND, CLEAR, PLANES = 8, 11, 14, 17


class TracedLayer(Record):
    """The solid surfaces, the first or second translucent ones, or the shadow catcher."""

    planes: Lanes = pointer(np.float32)
    catcher: bool
    depth_unit: float  # in the view's unit


class TracedLight(NamedTuple):
    layers: Sequence[tuple[Floats, bool]]  # the planes of each, and whether it is the catcher's; solid first
    unit: float  # of their depths, in the world
    has_glass: bool
    lit_by_environment: bool
