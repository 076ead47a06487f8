"""Shades a queue of a physical material: reads its surface, lights the base layer, and adds the others."""

from render3d.jit.lanes import LANES, call, gather, load, store
from render3d.raster.depth.pbr.layers import read_base_layer, refine_base_layer
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.records.tile import Queue, Tile
from render3d.raster.depth.shade.rows import (
    BAKED_OCCLUSION,
    COLOR,
    DIFFUSE,
    IRRADIANCE,
    NORMAL,
    POSITION,
    REFLECTED,
    SMOOTH_NORMAL,
    TO_EYE,
    VARIANCE,
    fragment_position,
    load_vector,
    store_vector,
)
from render3d.shading.lens import to_eye_at
from render3d.shading.vectors import added, multiplied, scaled


def shade_physical(job: Job, tile: Tile, queue: Queue) -> None:
    material = job.materials[queue.material]
    _read_surface(job, tile, queue, material)
    refine_base_layer(job, tile, queue, material)
    call(job.stages.gather_irradiance, job, tile, queue)
    tile.anisotropic = material.has_anisotropy
    call(job.stages.reflect_light, job, tile, queue)
    if material.has_transmission:
        call(job.stages.transmit, job, tile, queue)
    if material.has_diffuse_transmission:
        call(job.stages.transmit_diffusely, job, tile, queue)
    for at in range(0, queue.count, LANES):
        scattered = multiplied(load_vector(tile.main, COLOR + at), load_vector(tile.shading, IRRADIANCE + at))
        color = added(
            scaled(scattered, load(tile.shading, DIFFUSE + at)), load_vector(tile.shading, REFLECTED + at)
        )
        store_vector(tile.main, COLOR + at, color)
    if material.has_sheen:
        call(job.stages.add_sheen, job, tile, queue)


def _read_surface(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    rows, mapped = tile.shading, material.metallic_roughness_map.used
    if mapped:
        call(job.stages.sample_map, tile, queue, material.metallic_roughness_map)
    for at in range(0, queue.count, LANES):
        position = fragment_position(job, tile, queue, at)
        read_base_layer(tile, material, at)
        store(rows, VARIANCE + at, gather(tile.surfaces.normal_variance, load(queue.surface, at)))
        store_vector(rows, SMOOTH_NORMAL + at, load_vector(tile.main, NORMAL + at))
        store_vector(rows, POSITION + at, position)
        store_vector(rows, TO_EYE + at, to_eye_at(job.lens[0], position))
    if material.occlusion_map.used:
        call(job.stages.sample_map, tile, queue, material.occlusion_map)
        for at in range(0, queue.count, LANES):
            store(rows, BAKED_OCCLUSION + at, 1 + (load(tile.texel, at) - 1) * material.occlusion_strength)
