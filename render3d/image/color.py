"""The sRGB transfer curve, as polynomials: portable, and fast enough to run for every pixel.

Both functions take values from 0 to 1, as numpy arrays or as the lanes of a kernel.
"""

import numpy as np

from render3d.numeric.arrays import Floats


def to_linear(srgb: Floats) -> Floats:
    """Within 0.02 of an 8-bit level of the standard curve."""
    tail = 0.7681372 + srgb * (-0.53195 + srgb * (0.3132073 + srgb * -0.0835353))
    curve = 0.0008728 + srgb * (0.034448 + srgb * (0.49882 + srgb * tail))
    return np.where(srgb <= 0.04045, srgb * (1 / 12.92), curve)


def to_srgb(linear: Floats) -> Floats:
    """Within 0.02 of an 8-bit level of the standard curve."""
    root = np.sqrt(np.sqrt(linear))
    curve = -0.0648005 + root * (0.1978101 + root * (1.1175559 + root * (-0.3290426 + root * 0.0784771)))
    return np.where(linear <= 0.0031308, linear * 12.92, curve)


def linear_rgba(srgba: Floats) -> Floats:
    """Convert colours of shape (..., 4) to linear light, leaving alpha as it is."""
    return np.concatenate([to_linear(srgba[..., :3]), srgba[..., 3:]], axis=-1)
