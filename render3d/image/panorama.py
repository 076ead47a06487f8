"""Equirectangular panoramas of linear light."""

from render3d.frozen import frozen
from render3d.numeric.arrays import Floats


@frozen(eq=False)
class Panorama:
    """Compared by identity, like a Texture. Its top is +Y, its middle +X, and to the right of that is +Z."""

    radiance: Floats  # (height, width, 3) float32, finite and not negative, in the primaries of sRGB
