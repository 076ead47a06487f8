"""Punctual lights and the matte formula, for arrays and lanes alike.

Positions are in view space, in the view's unit.
"""

import numpy as np

from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Floats
from render3d.shading.vectors import Vector, added, dot, saturate, subtracted, tinted, unit_vector

AMBIENT, SUN, POINT = range(3)  # a spot is a POINT with a cone


class ViewLight(Record):
    """A light, as shading reads it."""

    kind: int
    color: Floats = inline(np.float32, 3)
    vector: Floats = inline(np.float32, 3)  # toward a sun, or a point's position
    inverse_range: float
    radius: float  # of a sun, the tangent of its angular radius; else its radius
    shadow: int  # its place among the lights that cast shadows, or -1
    inverse_square: bool  # it falls off as KHR_lights_punctual says
    world_unit: float  # the distance at which such a light has its `color`
    axis: Floats = inline(np.float32, 3)  # of a spot
    # A cone is measured in versines, 1 - cosine, which stay exact for narrow beams.
    cone_edge: float
    cone_scale: float  # 1 over the width of the part that fades, or 0 without a cone


def incidence(light: ViewLight, position: Vector) -> tuple[Vector, Floats]:
    """The unit direction toward a light, and its falloff with distance and across a spot's cone."""
    one = np.full_like(position[0], 1)
    toward = tinted(light.vector, one)
    if light.kind != POINT:
        return toward, one
    toward = subtracted(toward, position)
    square = dot(toward, toward)
    of_range = np.minimum(square * light.inverse_range * light.inverse_range, 1)
    if light.inverse_square:
        nearness = np.minimum(light.world_unit / np.sqrt(np.maximum(square, 1e-36)), 1e9)
        falloff = (1 - of_range * of_range) * nearness * nearness
    else:
        falloff = (1 - of_range) * (1 - of_range)
    toward = unit_vector(toward)
    if light.cone_scale > 0:
        chord = added(toward, tinted(light.axis, one))
        inside = saturate((light.cone_edge - 0.5 * dot(chord, chord)) * light.cone_scale)
        falloff = falloff * inside * inside
    return toward, falloff


def angular_radius(light: ViewLight, position: Vector) -> Floats:
    """The tangent of half the angle that a light spans, which widens its highlights. It is at most 1."""
    one = np.full_like(position[0], 1)
    if light.kind != POINT:
        return one * light.radius
    toward, square = subtracted(tinted(light.vector, one), position), light.radius * light.radius
    tangent: Floats = light.radius / np.sqrt(np.maximum(dot(toward, toward) - square, square + 1e-36))
    return tangent


def matte_strength(light: ViewLight, normal: Vector, position: Vector) -> Floats:
    """How much of a light's colour a matte surface shows."""
    if light.kind == AMBIENT:
        return np.full_like(position[0], 1)
    toward, falloff = incidence(light, position)
    facing = dot(normal, toward)
    return np.maximum(facing, 0) * falloff
