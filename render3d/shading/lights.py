"""Punctual lights and the matte formula, for arrays and lanes alike.

Positions are in view space, in the view's unit.
"""

import numpy as np

from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Floats
from render3d.shading.vectors import Vector, dot, unit_vector

AMBIENT, ENVIRONMENT, SUN, POINT = range(4)


class ViewLight(Record):
    kind: int
    color: Floats = inline(np.float32, 3)
    vector: Floats = inline(np.float32, 3)  # toward a sun, up for the environment, or a point's position
    inverse_range: float
    size: float  # of a sun, the tangent of its angular radius; else its radius
    shadow: int  # its place among the suns that cast shadows, or -1


def incidence(light: ViewLight, position: Vector) -> tuple[Vector, Floats]:
    """The unit direction toward a light, and its falloff."""
    like = position[0]
    toward = (
        np.full_like(like, light.vector[0]),
        np.full_like(like, light.vector[1]),
        np.full_like(like, light.vector[2]),
    )
    if light.kind != POINT:
        return toward, np.full_like(like, 1)
    toward = (toward[0] - position[0], toward[1] - position[1], toward[2] - position[2])
    left = np.maximum(1 - dot(toward, toward) * light.inverse_range * light.inverse_range, 0)
    return unit_vector(toward), left * left


def angular_radius(light: ViewLight, position: Vector) -> Floats:
    """The tangent of half the angle that a light spans, which widens its highlights."""
    return np.full_like(position[0], light.size)


def matte_strength(light: ViewLight, normal: Vector, position: Vector) -> Floats:
    """How much of a light's colour a matte surface shows."""
    if light.kind == AMBIENT:
        return np.full_like(position[0], 1)
    toward, falloff = incidence(light, position)
    facing = dot(normal, toward)
    if light.kind == ENVIRONMENT:
        return 0.75 + 0.25 * facing
    return np.maximum(facing, 0) * falloff
