"""From the share of the sky that a point sees to the light that it gets. For arrays and lanes alike."""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.shading.vectors import Vector, saturate

_BOUNCE = 0.7  # how bright what hides the sky is, next to a surface of the point's own colour and light
_PALEST = 0.6  # albedo; a whiter floor is shaded by things that are darker than itself
_LEAST = 0.03  # the light that finds its way into any hollow


def with_bounces(visibility: Vector, albedo: Vector) -> Vector:
    """What hides the sky is mostly the same object, and throws light back: a geometric series of bounces."""
    return (
        _summed(visibility[0], albedo[0]),
        _summed(visibility[1], albedo[1]),
        _summed(visibility[2], albedo[2]),
    )


def _summed(visibility: Floats, albedo: Floats) -> Floats:
    hidden = (1 - visibility) * (1 - _LEAST)
    return (1 - hidden) / (1 - _BOUNCE * np.minimum(saturate(albedo), _PALEST) * hidden)
