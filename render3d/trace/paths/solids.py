"""How light is shared between shadow rays, which go straight through solid glass, and paths, which bend.

Light that leaves as it came, as through a pane or a hollow wall, is the shadow ray's. Light that is bent far
is the path's alone, which gives a lens its shadow and its caustic.
"""

import numpy as np

from render3d.jit.lanes import Lanes, floats, ints
from render3d.raster.depth.shade.rows import load_vector
from render3d.shading.vectors import dot, saturate, subtracted
from render3d.trace.paths.rows import ENTRY_NORMAL, LOBE_NORMAL, load_ints

_BENT = 0.6  # radians, from which no light counts as straight
_STEPS = 500  # of a packed component, from 0 to 1


def packed_normal(rows: Lanes, at: int) -> Lanes:
    """That of the surface being shaded, for ENTRY_NORMAL. It is never 0, which stands for none."""
    x, y, z = load_vector(rows, LOBE_NORMAL + at)
    packed: Lanes = _packed(x) | _packed(y) << 10 | _packed(z) << 20
    return packed


def _packed(component: Lanes) -> Lanes:
    return ints(saturate(component * 0.5 + 0.5) * (2 * _STEPS) + 1.5)


def straightness(rows: Lanes, at: int, ior: float) -> Lanes:
    """From 1 to 0, for light that is leaving: by the angle of the prism that it has crossed."""
    bits = load_ints(rows, ENTRY_NORMAL + at)
    entry = _unpacked(bits), _unpacked(bits >> 10), _unpacked(bits >> 20)
    wedge = subtracted(load_vector(rows, LOBE_NORMAL + at), entry)
    share = saturate(1 - dot(wedge, wedge) * ((ior - 1) * (ior - 1) / _BENT**2))
    return np.where(bits != 0, share * share, 1.0)


def _unpacked(bits: Lanes) -> Lanes:
    component: Lanes = floats((bits & 1023) - 1) * (1 / _STEPS) - 1
    return component
