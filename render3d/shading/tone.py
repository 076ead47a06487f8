"""Tone mapping: from exposed linear light to what a display can show. For arrays and lanes alike."""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.shading.vectors import Vector, largest, mixed, scaled, splat, subtracted

# The constants of Khronos PBR Neutral.
_REFLECTANCE = 0.04  # of a common dielectric, which the curve takes away
_KNEE = 0.8 - _REFLECTANCE
_DESATURATION = 0.15
_BRIGHTEST = 1e6


def neutral(color: Vector) -> Vector:
    """Khronos PBR Neutral."""
    color = in_range(color)
    return compress_highlights(subtracted(color, splat(toe(color))))


def toe(color: Vector) -> Floats:
    """The grey that the curve subtracts, so that a dielectric shows its base colour."""
    least = np.minimum(np.minimum(color[0], color[1]), np.minimum(color[2], 2 * _REFLECTANCE))
    return least - least * least * (0.25 / _REFLECTANCE)


def restored_toe(shown: Vector) -> Floats:
    """The grey that `toe` has taken from a colour."""
    least = np.minimum(np.minimum(shown[0], shown[1]), np.minimum(shown[2], _REFLECTANCE))
    grey: Floats = np.sqrt(np.maximum(least, 0) * (4 * _REFLECTANCE)) - least
    return grey


def compress_highlights(color: Vector) -> Vector:
    """The curve's shoulder. What lies below the knee is unchanged."""
    peak = np.maximum(largest(color), _KNEE)
    new_peak = np.where(peak > _KNEE, 1 - (1 - _KNEE) ** 2 / (peak + (1 - 2 * _KNEE)), peak)
    kept = 1 / (_DESATURATION * (peak - new_peak) + 1)
    return mixed(splat(new_peak), scaled(color, new_peak / peak), kept)


def in_range(color: Vector) -> Vector:
    """Within the range in which the curve stays finite."""
    return _in_range(color[0]), _in_range(color[1]), _in_range(color[2])


def exposed(color: Vector, exposure: float) -> Vector:
    return in_range(scaled(color, exposure))


def _in_range(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, 0), _BRIGHTEST)


def beyond_white(color: Vector, brightest: float) -> Vector:
    """The part of a colour that passes white, in its own hue, and no more than `brightest`."""
    peak = np.maximum(largest(color), 1)
    return scaled(color, np.minimum(peak - 1, brightest) / peak)
