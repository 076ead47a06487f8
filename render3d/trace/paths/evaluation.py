"""The value of a surface's lobes for a direction, and the density with which they would draw it."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, load, store
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.rows import (
    TO_EYE,
    load_vector,
    store_vector,
)
from render3d.shading.microfacet import (
    anisotropic_ggx,
    fresnel_weight,
    mirrored,
    representative_direction,
    round_light_share,
    visible_normal_density,
)
from render3d.shading.sampling import into_basis
from render3d.shading.sheen import sheen_brdf
from render3d.shading.vectors import (
    Vector,
    added,
    dot,
    mixed,
    saturate,
    scaled,
    unit_vector,
)
from render3d.trace.paths.lobes import lobe_basis, sheet_blur
from render3d.trace.paths.rows import (
    ALPHA_ACROSS,
    ALPHA_ALONG,
    ASLANT,
    COAT,
    GLASS,
    HEAD_ON,
    LEAF,
    LEAF_CHANCE,
    LEAST_ALPHA,
    LIGHT_CENTER,
    LIGHT_RADIUS,
    LOBE_CHANCE,
    LOBE_DENSITY,
    LOBE_NORMAL,
    MATTE,
    MATTE_CHANCE,
    MATTE_VALUE,
    OTHER_VALUE,
    SHEEN,
    SHEEN_ROUGHNESS,
    TOWARD,
)
from render3d.trace.records import Trace, Work

_CLEAR, _FROSTED = 0.005, 0.02  # alphas; a lamp is no more seen through clear glass than without it
_TINY = 1e-12  # keeps a sun straight ahead of an orthographic camera from dividing by 0
_SLAB = 0.5**0.5  # times (ior - 1): how far two faces turn a ray, beside one that mirrors it


def evaluate_lobes(trace: Trace, work: Work) -> None:
    """The value and density of the lobes for the direction TOWARD. Glass counts only for punctual lights."""
    rows, queue = work.rows, work.tile.queues[0]
    material = trace.shading[0].materials[queue.material]
    for at in range(0, queue.count, LANES):
        toward, to_eye = load_vector(rows, TOWARD + at), load_vector(work.tile.shading, TO_EYE + at)
        normal = load_vector(rows, LOBE_NORMAL + at)
        cosine = dot(normal, toward)
        front, back = np.maximum(cosine, 0), np.maximum(0 - cosine, 0)
        other = scaled(load_vector(rows, LEAF + at), back)
        density = load(rows, MATTE_CHANCE + at) * front + load(rows, LEAF_CHANCE + at) * back
        if material.has_sheen:
            between, roughness = (
                dot(normal, unit_vector(added(toward, to_eye))),
                load(rows, SHEEN_ROUGHNESS + at),
            )
            sheen = sheen_brdf(between, front, dot(normal, to_eye), roughness) * front
            other = added(other, scaled(load_vector(rows, SHEEN + at), sheen))
        for lobe in range(at, at + work.lobes * COAT, COAT):
            value, own_density = _evaluate_specular(work, at, lobe, toward, to_eye)
            other, density = added(other, value), density + own_density
        if work.round_lights and material.has_transmission:
            other = added(other, _through_frost(rows, at, material, toward, to_eye))
        store_vector(rows, MATTE_VALUE + at, scaled(load_vector(rows, MATTE + at), front))
        store_vector(rows, OTHER_VALUE + at, other)
        store(rows, LOBE_DENSITY + at, density)


def _through_frost(rows: Lanes, at: int, material: PackedMaterial, toward: Vector, to_eye: Vector) -> Vector:
    """The glow of a lamp behind rough glass. Shadow rays go straight, so only a path's first blur has it."""
    blur = (material.layers[0].ior - 1) * _SLAB if material.refracts else sheet_blur(material)
    alpha, basis = np.maximum(load(rows, ALPHA_ACROSS + at) * blur, _CLEAR), lobe_basis(rows, at)
    share = saturate(_frost(alpha) - _frost(2 * load(rows, LEAST_ALPHA + at)))
    eye, (x, y, z) = into_basis(basis, to_eye), into_basis(basis, toward)
    density = visible_normal_density(unit_vector(added(eye, (x, y, np.abs(z)))), eye, alpha, alpha)
    return scaled(load_vector(rows, GLASS + at), np.where(z < 0, density * share, 0))


def _frost(alpha: Lanes) -> Lanes:
    return saturate((alpha - _CLEAR) * (1 / (_FROSTED - _CLEAR)))


def _evaluate_specular(
    work: Work, at: int, lobe: int, toward: Vector, to_eye: Vector
) -> tuple[Vector, Lanes]:
    rows, basis = work.rows, lobe_basis(work.rows, lobe)
    along, across = load(rows, ALPHA_ALONG + lobe), load(rows, ALPHA_ACROSS + lobe)
    cosine = np.maximum(dot(basis[2], toward), 0)
    if work.round_lights:  # no path can hit one, so it gets its shape as in the rasterizer
        radius = load(rows, LIGHT_RADIUS + at)
        toward = representative_direction(
            load_vector(rows, LIGHT_CENTER + at), radius, mirrored(to_eye, basis[2])
        )
        cosine *= round_light_share(across, radius)
    eye, light = into_basis(basis, to_eye), into_basis(basis, toward)
    x, y, z = added(eye, light)
    halfway, light = unit_vector((x, y, z + _TINY)), (light[0], light[1], np.maximum(light[2], _TINY))
    fresnel = mixed(
        load_vector(rows, HEAD_ON + lobe), load_vector(rows, ASLANT + lobe), fresnel_weight(dot(halfway, eye))
    )
    value = scaled(fresnel, anisotropic_ggx(halfway, light, eye, along, across) * cosine)
    return value, visible_normal_density(halfway, eye, along, across) * load(rows, LOBE_CHANCE + lobe)
