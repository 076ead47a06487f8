"""Snell's law and Beer's law, for arrays and lanes alike."""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import exp
from render3d.shading.vectors import Vector, dot, saturate, scaled, subtracted

_IN_PICTURE = 0.7  # the cosine of the bend from which a ray starts to leave it


def refracted(to_eye: Vector, normal: Vector, ior: Floats | float) -> Vector:
    """The unit direction in which the eye's ray goes on; `ior` is the far side's over its own."""
    ratio, cosine = 1 / ior, dot(normal, to_eye)
    inner_cosine = np.sqrt(saturate(1 - (1 - cosine * cosine) * (ratio * ratio)))
    return subtracted(scaled(normal, cosine * ratio - inner_cosine), scaled(to_eye, ratio))


def share_out_of_picture(bend_cosine: Floats) -> Floats:
    """Through glass, a ray that is bent far shows the environment, and no longer the background."""
    return saturate((_IN_PICTURE - bend_cosine) * 2)


def transmittance(absorption: Floats | Vector, distance: Floats) -> Vector:
    """What is left of light after a distance, for the absorption of each channel over a distance of 1."""
    back = 0 - distance
    return exp(back * absorption[0]), exp(back * absorption[1]), exp(back * absorption[2])
