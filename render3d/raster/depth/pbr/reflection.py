"""The light that a GGX lobe reflects, from the lights and from the environment."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, load, mask_bits, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import (
    ANISOTROPY,
    BAKED_OCCLUSION,
    DIELECTRIC,
    DIFFUSE,
    GRAZING,
    IRRADIANCE,
    METAL,
    METALLIC,
    NORMAL,
    POSITION,
    REFLECTED,
    ROUGHNESS,
    SPECULAR_VISIBILITY,
    TANGENT,
    TO_EYE,
    VARIANCE,
    VISIBILITY,
    load_vector,
    store_vector,
)
from render3d.shading.albedo_tables import look_up_albedo
from render3d.shading.ibl.octahedral import radiance
from render3d.shading.lights import AMBIENT, angular_radius, incidence
from render3d.shading.microfacet import (
    anisotropic_ggx,
    bent_normal,
    dominant_direction,
    filtered_alpha,
    ggx_distribution,
    ggx_visibility,
    mirrored,
    representative_direction,
    round_light_share,
    schlick_weight,
    specular_albedo,
    stretched_alpha,
)
from render3d.shading.vectors import (
    Vector,
    added,
    cross,
    dot,
    largest,
    mixed,
    multiplied,
    rotated,
    saturate,
    scaled,
    splat,
    tinted,
    unit_vector,
)

_NEIGHBOURS = 0.6  # how bright the things that hide the sky look in a mirror, next to its own colour


def reflect_light(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills REFLECTED, and DIFFUSE with the share of the light that is left to enter the surface."""
    rows = tile.shading
    for at in range(0, queue.count, LANES):
        normal, to_eye = load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at)
        metallic, grazing = load(rows, METALLIC + at), load(rows, GRAZING + at)
        metal, dielectric = load_vector(rows, METAL + at), load_vector(rows, DIELECTRIC + at)
        alpha = filtered_alpha(load(rows, ROUGHNESS + at), load(rows, VARIANCE + at))
        scale, bias = look_up_albedo(job.ggx_albedo, np.abs(dot(normal, to_eye)), np.sqrt(alpha))
        dielectric_albedo, dielectric_gain = specular_albedo(dielectric, grazing, scale, bias)
        metal_albedo, metal_gain = specular_albedo(metal, floats(1), scale, bias)
        light = splat(floats(0))
        if job.reflects_environment:
            light = _from_environment(job, tile, queue, at, alpha)
        facing, aslant, ambient = _from_lights(job, tile, at, alpha)
        if job.lit_by_environment or not job.reflects_environment:  # else the environment stands for it
            light = added(light, ambient)
        total = multiplied(light, mixed(dielectric_albedo, metal_albedo, metallic))
        if len(job.lights):
            off_dielectric = added(multiplied(facing, dielectric), scaled(aslant, grazing))
            off_metal = multiplied(added(multiplied(facing, metal), aslant), metal_gain)
            total = added(total, mixed(multiplied(off_dielectric, dielectric_gain), off_metal, metallic))
        store_vector(rows, REFLECTED + at, total)
        store(rows, DIFFUSE + at, (1 - metallic) * saturate(1 - largest(dielectric_albedo)))


def _from_environment(job: Job, tile: Tile, queue: Queue, at: int, alpha: Lanes) -> Vector:
    rows, environment = tile.shading, job.environment
    normal, to_eye = load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at)
    roughness = np.sqrt(alpha)
    if tile.anisotropic:
        strength = load(rows, ANISOTROPY + at)
        normal = bent_normal(normal, load_vector(rows, TANGENT + at), to_eye, strength, roughness)
    toward = dominant_direction(normal, mirrored(to_eye, normal), alpha)
    light = radiance(environment, rotated(environment.rotation, toward), roughness)
    share = floats(1)
    if len(job.occlusion.sets):
        share = load(rows, SPECULAR_VISIBILITY + at)
        share += (load(rows, VISIBILITY + STRIDE + at) - share) * alpha
    if job.materials[queue.material].occlusion_map.used:
        share = np.minimum(share, load(rows, BAKED_OCCLUSION + at))
    neighbours = multiplied(load_vector(rows, METAL + at), load_vector(rows, IRRADIANCE + at))
    return mixed(scaled(neighbours, _NEIGHBOURS), light, share)


def _from_lights(job: Job, tile: Tile, at: int, alpha: Lanes) -> tuple[Vector, Vector, Vector]:
    """Highlights, in the parts that go by the reflectance head on and at a grazing angle; ambient light."""
    rows = tile.shading
    normal, to_eye = load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at)
    position, reflection = load_vector(rows, POSITION + at), mirrored(to_eye, normal)
    eye_cosine = np.maximum(np.abs(dot(normal, to_eye)), 1e-4)
    facing = aslant = ambient = splat(floats(0))
    for index in range(len(job.lights)):
        light = job.lights[index]
        if light.kind == AMBIENT:
            ambient = added(ambient, tinted(light.color, floats(1)))
            continue
        toward, strength = incidence(light, position)
        if light.shadow >= 0:
            strength *= load(tile.unshadowed, light.shadow * STRIDE + at)
        cosine = np.maximum(dot(normal, toward), 0)
        strength *= cosine
        if not mask_bits(strength > 0):
            continue
        if light.radius > 0:
            radius = angular_radius(light, position)
            toward = representative_direction(toward, radius, reflection)
            strength *= round_light_share(alpha, radius)
        halfway = unit_vector(added(toward, to_eye))
        if tile.anisotropic:
            strength *= _stretched(tile, at, halfway, toward, alpha)
        else:
            strength *= ggx_distribution(dot(normal, halfway), alpha) * ggx_visibility(
                cosine, eye_cosine, alpha
            )
        weight = schlick_weight(dot(halfway, to_eye))
        facing = added(facing, tinted(light.color, strength * (1 - weight)))
        aslant = added(aslant, tinted(light.color, strength * weight))
    return facing, aslant, ambient


def _stretched(tile: Tile, at: int, halfway: Vector, toward: Vector, alpha: Lanes) -> Lanes:
    normal, tangent = load_vector(tile.main, NORMAL + at), load_vector(tile.shading, TANGENT + at)
    frame, strength = (tangent, cross(normal, tangent), normal), load(tile.shading, ANISOTROPY + at)
    to_eye, along = load_vector(tile.shading, TO_EYE + at), stretched_alpha(alpha, strength)
    return anisotropic_ggx(
        _in_frame(frame, halfway), _in_frame(frame, toward), _in_frame(frame, to_eye), along, alpha
    )


def _in_frame(frame: tuple[Vector, Vector, Vector], vector: Vector) -> Vector:
    return dot(frame[0], vector), dot(frame[1], vector), np.maximum(np.abs(dot(frame[2], vector)), 1e-4)
