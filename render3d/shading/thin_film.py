"""Iridescence: the reflectance of a thin film, as KHR_materials_iridescence has it. For arrays and lanes.

It follows Belcour and Barla (2017). The light that bounces inside the film is a Fourier series in the optical
path difference, and each term is integrated against Gaussian fits of the eye's colour matching functions.
"""

import math

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import cos_of_turns, exp
from render3d.shading.microfacet import reflectance_of_ior, schlick_weight
from render3d.shading.vectors import Vector, dot, saturate


def _gaussian(height: float, mean: float, variance: float) -> tuple[float, float, float]:
    """The weight, turns a nanometre and decay of the Fourier transform of one fit over wave numbers."""
    return (
        height * math.sqrt(math.tau * variance) / 1.0685e-7,
        mean * 1e-9,
        variance * math.tau * math.tau * 1e-18,
    )


_X, _X_BLUE = _gaussian(5.4856e-13, 1.6810e6, 4.3278e9), _gaussian(9.7470e-14, 2.2399e6, 4.5282e9)
_Y, _Z = _gaussian(4.4201e-13, 1.7953e6, 9.3046e9), _gaussian(5.2481e-13, 2.2084e6, 6.6121e9)
_RED, _GREEN, _BLUE = (
    (3.2404542, -1.5371385, -0.4985314),
    (-0.969266, 1.8760108, 0.041556),
    (0.0556434, -0.2040259, 1.0572252),
)


def film_reflectance(eye_cosine: Floats, film_ior: float, thickness: Floats, base: Vector) -> Vector:
    """Of a film some nanometres thick, over a base with this reflectance head on."""
    thin = saturate(thickness * (1 / 0.03))
    ior = 1 + thin * thin * (3 - 2 * thin) * (film_ior - 1)
    inner_cosine = np.sqrt(saturate(1 - (1 - eye_cosine * eye_cosine) / (ior * ior)))
    path = 2 * ior * thickness * inner_cosine
    outer = _fresnel(reflectance_of_ior(ior, 1.0), eye_cosine)
    once, twice = _interference(path), _interference(2 * path)
    return (
        _series(outer, ior, inner_cosine, base[0], once[0], twice[0]),
        _series(outer, ior, inner_cosine, base[1], once[1], twice[1]),
        _series(outer, ior, inner_cosine, base[2], once[2], twice[2]),
    )


def _fresnel(head_on: Floats, cosine: Floats) -> Floats:
    return head_on + (1 - head_on) * schlick_weight(cosine)


def _interference(path: Floats) -> Vector:
    xyz = _term(_X, path) + _term(_X_BLUE, path), _term(_Y, path), _term(_Z, path)
    return dot(xyz, _RED), dot(xyz, _GREEN), dot(xyz, _BLUE)


def _term(fit: tuple[float, float, float], path: Floats) -> Floats:
    return fit[0] * cos_of_turns(path * fit[1]) * exp(path * path * -fit[2])


def _series(outer: Floats, ior: Floats, cosine: Floats, base: Floats, once: Floats, twice: Floats) -> Floats:
    """One channel, from the reflectances of the film's two sides."""
    root = np.sqrt(np.minimum(base, 0.9999))
    base_ior = (1 + root) / (1 - root)
    inner = _fresnel(reflectance_of_ior(base_ior, ior), cosine)
    bounce = np.minimum(np.maximum(outer * inner, 1e-5), 0.9999)
    returned = (1 - outer) * (1 - outer) * inner / (1 - bounce)
    # Reflecting off a denser medium turns the phase by half.
    sign = np.where(base_ior < ior, 1.0, -1.0)
    waves = sign * np.sqrt(bounce) * once + bounce * twice
    return saturate(outer + returned + 2 * (returned - (1 - outer)) * waves)
