"""The layers over a surface: sheen and clearcoat. Each dims what is under it by what it reflects."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, gather, load, store
from render3d.raster.depth.pbr.maps import ALPHA_ROW, GREEN_ROW, read_map
from render3d.raster.depth.pbr.tangent_space import bend_normals
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import (
    COLOR,
    DIELECTRIC,
    DIFFUSE,
    GRAZING,
    METALLIC,
    NORMAL,
    POSITION,
    REFLECTED,
    ROUGHNESS,
    SMOOTH_NORMAL,
    SPARE,
    TO_EYE,
    TRANSMITTED,
    VARIANCE,
    VISIBILITY,
    load_vector,
    store_vector,
)
from render3d.shading.albedo_tables import look_up_albedo
from render3d.shading.ibl.octahedral import irradiance
from render3d.shading.lights import AMBIENT, incidence
from render3d.shading.sheen import sheen_brdf
from render3d.shading.vectors import (
    Vector,
    added,
    dot,
    largest,
    multiplied,
    rotated,
    scaled,
    splat,
    tinted,
    unit_vector,
)

_VARNISH = 0.04  # its reflectance head on


def add_sheen(job: Job, tile: Tile, queue: Queue) -> None:
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    read_map(job, tile, queue, layers.sheen_roughness_map)
    for at in range(0, queue.count, LANES):
        store(rows, SPARE + at, load(tile.texel, ALPHA_ROW + at) * layers.sheen_roughness)
    read_map(job, tile, queue, layers.sheen_color_map)
    for at in range(0, queue.count, LANES):
        color, roughness = (
            multiplied(load_vector(tile.texel, at), tinted(layers.sheen_color, floats(1))),
            load(rows, SPARE + at),
        )
        eye_cosine = np.abs(dot(load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at)))
        albedo, _ = look_up_albedo(job.sheen_albedo, eye_cosine, roughness)
        light = multiplied(color, _sheen_light(job, tile, at, eye_cosine, roughness, albedo))
        _lay_over(job, tile, queue, at, light, 1 - largest(color) * albedo)


def _sheen_light(job: Job, tile: Tile, at: int, eye_cosine: Lanes, roughness: Lanes, albedo: Lanes) -> Vector:
    rows, total = tile.shading, splat(floats(0))
    normal, to_eye = load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at)
    if job.lit_by_environment:
        # The lobe is wide, and leans toward the eye.
        total = scaled(
            irradiance(
                job.environment, rotated(job.environment.rotation, added(normal, scaled(to_eye, 0.5)))
            ),
            albedo,
        )
        if len(job.occlusion.sets):
            total = multiplied(total, load_vector(rows, VISIBILITY + at))
    for index in range(len(job.lights)):
        light, strength = job.lights[index], albedo
        if light.kind != AMBIENT:
            toward, strength = incidence(light, load_vector(rows, POSITION + at))
            cosine, halfway = np.maximum(dot(normal, toward), 0), unit_vector(added(toward, to_eye))
            strength *= cosine * sheen_brdf(dot(normal, halfway), cosine, eye_cosine, roughness)
        if light.shadow >= 0:
            strength *= load(tile.unshadowed, light.shadow * STRIDE + at)
        total = added(total, tinted(light.color, strength))
    return total


def add_clearcoat(job: Job, tile: Tile, queue: Queue) -> None:
    """It is a clear dielectric of its own, which takes the base layer's rows once that is done."""
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    read_map(job, tile, queue, layers.clearcoat_roughness_map)
    for at in range(0, queue.count, LANES):
        store(rows, ROUGHNESS + at, load(tile.texel, GREEN_ROW + at) * layers.clearcoat_roughness)
        store(rows, VARIANCE + at, gather(tile.surfaces.normal_variance, load(queue.surface, at)))
        store(rows, METALLIC + at, floats(0))
        store(rows, GRAZING + at, floats(1))
        store_vector(rows, DIELECTRIC + at, splat(floats(_VARNISH)))
        store_vector(tile.main, NORMAL + at, load_vector(rows, SMOOTH_NORMAL + at))
    if layers.clearcoat_normal_map.used:
        bend_normals(job, tile, queue, layers.clearcoat_normal_map, layers.clearcoat_normal_scale)
    tile.anisotropic = False
    call(job.stages.reflect_light, job, tile, queue)
    read_map(job, tile, queue, layers.clearcoat_map)
    for at in range(0, queue.count, LANES):
        amount = load(tile.texel, at) * layers.clearcoat_factor
        light = scaled(load_vector(rows, REFLECTED + at), amount)
        _lay_over(job, tile, queue, at, light, 1 - amount * (1 - load(rows, DIFFUSE + at)))


def _lay_over(job: Job, tile: Tile, queue: Queue, at: int, light: Vector, clear: Lanes) -> None:
    store_vector(tile.main, COLOR + at, added(scaled(load_vector(tile.main, COLOR + at), clear), light))
    if job.materials[queue.material].has_transmission:
        store_vector(
            tile.shading, TRANSMITTED + at, scaled(load_vector(tile.shading, TRANSMITTED + at), clear)
        )
