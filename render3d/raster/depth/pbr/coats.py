"""The layers over a surface: sheen and clearcoat. Each dims what is under it by what it reflects."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, gather, load, store
from render3d.raster.depth.pbr.layers import AMOUNT, read_clearcoat, read_sheen
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import (
    COLOR,
    DIFFUSE,
    NORMAL,
    POSITION,
    REFLECTED,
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


def add_sheen(job: Job, tile: Tile, queue: Queue) -> None:
    rows = tile.shading
    read_sheen(job, tile, queue)
    for at in range(0, queue.count, LANES):
        color, roughness = load_vector(tile.texel, at), load(rows, AMOUNT + at)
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
    """Once the base layer is done."""
    rows = tile.shading
    for at in range(0, queue.count, LANES):
        store(rows, VARIANCE + at, gather(tile.surfaces.normal_variance, load(queue.surface, at)))
    read_clearcoat(job, tile, queue)
    tile.anisotropic = False
    call(job.stages.reflect_light, job, tile, queue)
    for at in range(0, queue.count, LANES):
        amount = load(rows, AMOUNT + at)
        light = scaled(load_vector(rows, REFLECTED + at), amount)
        _lay_over(job, tile, queue, at, light, 1 - amount * (1 - load(rows, DIFFUSE + at)))


def _lay_over(job: Job, tile: Tile, queue: Queue, at: int, light: Vector, clear: Lanes) -> None:
    store_vector(tile.main, COLOR + at, added(scaled(load_vector(tile.main, COLOR + at), clear), light))
    if job.materials[queue.material].has_transmission:
        store_vector(
            tile.shading, TRANSMITTED + at, scaled(load_vector(tile.shading, TRANSMITTED + at), clear)
        )
