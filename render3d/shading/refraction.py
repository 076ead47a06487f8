"""Snell's law and Beer's law, for arrays and lanes alike."""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import exp
from render3d.shading.vectors import Vector, dot, saturate, scaled, subtracted


def refracted(to_eye: Vector, normal: Vector, ior: float) -> Vector:
    """The unit direction in which the eye's ray goes on inside a medium that is denser than air."""
    ratio, cosine = 1 / ior, dot(normal, to_eye)
    inner_cosine = np.sqrt(saturate(1 - (1 - cosine * cosine) * (ratio * ratio)))
    return subtracted(scaled(normal, cosine * ratio - inner_cosine), scaled(to_eye, ratio))


def transmittance(absorption: Floats, distance: Floats) -> Vector:
    """What is left of light after a distance, for the absorption of each channel over a distance of 1."""
    return exp(distance * -absorption[0]), exp(distance * -absorption[1]), exp(distance * -absorption[2])
