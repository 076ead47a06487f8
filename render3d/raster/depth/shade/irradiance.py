"""The light that falls on fragments, as what a white matte surface would show."""

import numpy as np

from render3d.image.color import to_srgb
from render3d.jit.lanes import LANES, Lanes, call, floats, load, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import (
    ALPHA,
    BAKED_OCCLUSION,
    COLOR,
    IRRADIANCE,
    NORMAL,
    VISIBILITY,
    fragment_position,
    load_vector,
    store_vector,
)
from render3d.shading.ibl.equirect import luminance
from render3d.shading.ibl.octahedral import irradiance
from render3d.shading.lights import AMBIENT, POINT, matte_strength
from render3d.shading.occlusion import with_bounces
from render3d.shading.vectors import added, multiplied, rotated, saturate, splat, tinted

_TRACE = 0.03


def gather_irradiance(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills the rows of IRRADIANCE."""
    baked = job.materials[queue.material].occlusion_map.used
    has_points = False
    for index in range(len(job.lights)):
        has_points |= job.lights[index].kind == POINT
    for at in range(0, queue.count, LANES):
        normal, total = load_vector(tile.main, NORMAL + at), splat(floats(0))
        position = fragment_position(job, tile, queue, at) if has_points else splat(floats(0))
        for index in range(len(job.lights)):
            light = job.lights[index]
            strength = matte_strength(light, normal, position)
            if light.shadow >= 0:
                strength *= load(tile.unshadowed, light.shadow * STRIDE + at)
            elif baked and light.kind == AMBIENT:
                strength *= load(tile.shading, BAKED_OCCLUSION + at)
            total = added(total, tinted(light.color, strength))
        store_vector(tile.shading, IRRADIANCE + at, total)
    if job.lit_by_environment:
        call(job.stages.add_environment_irradiance, job, tile, queue)


def add_environment_irradiance(job: Job, tile: Tile, queue: Queue) -> None:
    baked = job.materials[queue.material].occlusion_map.used
    for at in range(0, queue.count, LANES):
        light = irradiance(
            job.environment, rotated(job.environment.rotation, load_vector(tile.main, NORMAL + at))
        )
        share = splat(floats(1))
        if len(job.occlusion.sets):
            share = with_bounces(
                load_vector(tile.shading, VISIBILITY + at), load_vector(tile.main, COLOR + at)
            )
        if baked:  # it shows the same creases, so the two do not multiply
            limit = load(tile.shading, BAKED_OCCLUSION + at)
            share = np.minimum(share[0], limit), np.minimum(share[1], limit), np.minimum(share[2], limit)
        total = added(load_vector(tile.shading, IRRADIANCE + at), multiplied(light, share))
        store_vector(tile.shading, IRRADIANCE + at, total)


def catch_shadows(job: Job, tile: Tile, queue: Queue) -> None:
    """A shadow catcher's alpha: the share that is blocked of all the light that can cast shadows."""
    for at in range(0, queue.count, LANES):
        normal, position = load_vector(tile.main, NORMAL + at), fragment_position(job, tile, queue, at)
        total, blocked = floats(0), floats(0)
        if job.lit_by_environment:
            total = luminance(irradiance(job.environment, rotated(job.environment.rotation, normal)))
            if len(job.occlusion.sets):
                blocked = total * (1 - luminance(load_vector(tile.shading, VISIBILITY + at)))
        for index in range(len(job.lights)):
            light = job.lights[index]
            if light.shadow >= 0:
                strength = luminance(tinted(light.color, matte_strength(light, normal, position)))
                total += strength
                blocked += strength * (1 - load(tile.unshadowed, light.shadow * STRIDE + at))
        store(tile.main, ALPHA + at, catcher_alpha(job, saturate(blocked / np.maximum(total, 1e-30))))


def catcher_alpha(job: Job, blocked: Lanes) -> Lanes:
    if not job.lit_by_environment:
        return blocked
    # As dark as on a white floor, but with an end: a real shadow's last trace would fill the frame.
    share = np.maximum(1 - to_srgb(1 - blocked), 0)
    alpha: Lanes = share * share * (1 + _TRACE) / (share + _TRACE)
    return alpha
