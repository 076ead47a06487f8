"""How a surface's tilt changes its light, before shadows. The denoiser divides by it, and so keeps bumps."""

import numpy as np

from render3d.jit.lanes import Lanes, floats
from render3d.shading.ibl.equirect import luminance
from render3d.shading.lights import incidence
from render3d.shading.vectors import Vector, dot, rotated, tinted
from render3d.trace.records import Trace

_TRUST = 0.8  # in the unshadowed light, as a guide to the true one
_FLATTEST = 0.3


def relief(trace: Trace, position: Vector, normal: Vector) -> Lanes:
    """Around 1: the irradiance, to first order in the normal, over its mean."""
    mean, lean = _first_order(trace, position, normal)
    shading: Lanes = np.maximum(1 + _TRUST * lean / mean, _FLATTEST)
    return shading


def unshadowed_light(trace: Trace, position: Vector, normal: Vector) -> Lanes:
    """About the luminance of a white surface."""
    mean, lean = _first_order(trace, position, normal)
    light: Lanes = mean + lean
    return light


def _first_order(trace: Trace, position: Vector, normal: Vector) -> tuple[Lanes, Lanes]:
    one, sky = floats(1), trace.sky
    mean, lean = luminance(tinted(trace.ambient, one)) + 1e-30, floats(0)
    if len(sky.samples):
        turned, brightness = rotated(sky.axes, normal), luminance(tinted(sky.color, one))
        for axis in range(3):
            front, back = (
                brightness / sky.inverse_totals[2 * axis],
                brightness / sky.inverse_totals[2 * axis + 1],
            )
            mean, lean = mean + (front + back) * (1 / 6), lean + (front - back) * 0.5 * turned[axis]
    for index in range(len(trace.lights)):
        toward, falloff = incidence(trace.lights[index], position)
        strength = luminance(tinted(trace.lights[index].color, falloff))
        mean, lean = mean + 0.25 * strength, lean + 0.5 * strength * dot(normal, toward)
    return mean, lean
