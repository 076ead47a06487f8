"""Shades a queue of fragments, a stage at a time, and delivers their colours."""

import numpy as np

from render3d.image.color import to_srgb
from render3d.image.dithering import dithered
from render3d.image.packing import packed_bytes
from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    call,
    floats,
    ints,
    load,
    store,
    store_where,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import IGNORE_ALPHA, MASK_ALPHA, PackedMaterial
from render3d.raster.depth.records.tile import MAIN, STRIDE, Queue, Tile
from render3d.raster.depth.resolve import put_span
from render3d.raster.depth.samples import lanes_of_mask, store_in_pairs
from render3d.raster.depth.shade.banding import dither_strength
from render3d.raster.depth.shade.cutouts import cut_out
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.merging import merge_fragments
from render3d.raster.depth.shade.rows import (
    ALPHA,
    BEHIND_ALPHA,
    COLOR,
    IRRADIANCE,
    NEARNESS,
    NORMAL,
    fragment_position,
    load_vector,
    store_vector,
)
from render3d.shading.lens import fogged
from render3d.shading.tone import neutral
from render3d.shading.vectors import Vector, added, multiplied, saturate, scaled, tinted, unit_vector


def shade_queue(job: Job, tile: Tile, queue: Queue) -> None:
    material = job.materials[queue.material]
    _fill_last_lanes(queue)
    interpolate(tile, queue, MAIN, tile.main)
    _undo_perspective(job, tile, queue, material)
    if material.lit and not (queue.whole or tile.layered or material.uv_sets or material.has_slopes):
        merge_fragments(job, tile, queue)
        _fill_last_lanes(queue)
    if material.color_map.used:
        call(job.stages.sample_map, tile, queue, material.color_map)
        apply_texture(tile, queue)
    if material.alpha_mode == MASK_ALPHA and tile.layered:
        cut_out(job, tile, queue, material)
    if job.shades_light:
        _light(job, tile, queue, material)
        _encode(job, tile, queue, material)
    if tile.layered:
        _deliver_to_layers(job, tile, queue, material)
    else:
        _deliver_to_samples(job, tile, queue, material)
    queue.count = 0


def _light(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    """From a surface's colour to the linear light that is shown."""
    if job.shadow_count and material.lit:
        call(job.stages.sample_shadows, job, tile, queue)
    if len(job.occlusion.sets) and material.lit:
        call(job.stages.sample_visibility, job, tile, queue)
    if material.lit and len(job.traced):
        call(job.stages.read_traced_light, job, tile, queue)
    elif material.shadow_catcher:
        call(job.stages.catch_shadows, job, tile, queue)
    elif material.physical:
        call(job.stages.shade_physical, job, tile, queue)
    elif material.lit:
        call(job.stages.gather_irradiance, job, tile, queue)
        for at in range(0, queue.count, LANES):
            light = load_vector(tile.shading, IRRADIANCE + at)
            store_vector(tile.main, COLOR + at, multiplied(load_vector(tile.main, COLOR + at), light))
    if material.glows:
        _add_glow(job, tile, queue, material)
    if material.has_clearcoat:
        call(job.stages.add_clearcoat, job, tile, queue)
    is_light = material.lit and not material.shadow_catcher
    if is_light and job.lens[0].exposure != 1:
        for at in range(0, queue.count, LANES):
            store_vector(
                tile.main, COLOR + at, scaled(load_vector(tile.main, COLOR + at), job.lens[0].exposure)
            )
    if len(job.overexposure_plane):
        call(job.stages.collect_overexposure, job, tile, queue)
    if material.has_transmission:
        call(job.stages.show_backdrop, job, tile, queue)
    elif is_light and job.lens[0].neutral_tone:
        for at in range(0, queue.count, LANES):
            store_vector(tile.main, COLOR + at, neutral(load_vector(tile.main, COLOR + at)))


def _fill_last_lanes(queue: Queue) -> None:
    end = queue.count
    store(queue.surface, end, ints(queue.surface[end - 1]))
    store(queue.x, end, floats(queue.x[end - 1]))
    store(queue.y, end, floats(queue.y[end - 1]))


def _undo_perspective(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    perspective, lit = job.lens[0].perspective, material.lit
    for at in range(0, queue.count, LANES):
        depth = 1 / load(tile.main, NEARNESS + at) if perspective else floats(1)
        store_vector(tile.main, COLOR + at, scaled(load_vector(tile.main, COLOR + at), depth))
        store(tile.main, ALPHA + at, load(tile.main, ALPHA + at) * depth)
        if lit:
            store_vector(tile.main, NORMAL + at, unit_vector(load_vector(tile.main, NORMAL + at)))


def apply_texture(tile: Tile, queue: Queue) -> None:
    for at in range(0, queue.count, LANES):
        store_vector(
            tile.main, COLOR + at, multiplied(load_vector(tile.main, COLOR + at), load_vector(tile.texel, at))
        )
        store(tile.main, ALPHA + at, load(tile.main, ALPHA + at) * load(tile.texel, 3 * STRIDE + at))


def _add_glow(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    if material.emissive_map.used:
        call(job.stages.sample_map, tile, queue, material.emissive_map)
    for at in range(0, queue.count, LANES):
        glow = glow_at(tile, material, at)
        store_vector(tile.main, COLOR + at, added(load_vector(tile.main, COLOR + at), glow))


def glow_at(tile: Tile, material: PackedMaterial, at: int) -> Vector:
    """`tile.texel` holds the emissive map, if there is one."""
    glow = tinted(material.emissive, floats(1))
    return multiplied(glow, load_vector(tile.texel, at)) if material.emissive_map.used else glow


def _encode(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    """From linear light to sRGB, on which fog, blending and antialiasing work."""
    for row in range(COLOR, ALPHA, STRIDE):
        for at in range(row, row + queue.count, LANES):
            store(tile.main, at, to_srgb(saturate(load(tile.main, at))))
    if job.lens[0].foggy:
        for at in range(0, queue.count, LANES):
            color, position = load_vector(tile.main, COLOR + at), fragment_position(job, tile, queue, at)
            store_vector(tile.main, COLOR + at, fogged(job.lens[0], color, position, material.additive))


def _deliver_to_samples(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    for at in range(0, queue.count, LANES):
        red, green, blue = scaled(load_vector(tile.main, COLOR + at), 255)
        alpha = load(tile.shading, BEHIND_ALPHA + at) * 255 if material.has_transmission else floats(255)
        colors = packed_bytes(
            dithered(
                (red, green, blue, alpha), ints(load(queue.y, at)), dither_strength(job, tile, queue, at)
            )
        )
        if queue.whole:
            put_span(job, tile, queue.target[at] >> 2, colors)
            continue
        store(tile.colors, 0, colors)
        target, queued = load(queue.target, at), ints(LANE_NUMBERS) < queue.count - at
        store(tile.masks, 0, np.where(queued, target & -LANES, 0))
        store(tile.masks, LANES, np.where(queued, load(queue.mask, at) << (target & 4), 0))
        for lane in range(LANES):
            mine = lanes_of_mask(tile.masks[LANES + lane])
            store_where(tile.packed, tile.masks[lane], mine, ints(tile.colors[lane]))


def _deliver_to_layers(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    for at in range(0, queue.count, LANES):
        alpha = saturate(load(tile.main, ALPHA + at))
        if material.alpha_mode == IGNORE_ALPHA:
            alpha = floats(1)
        red, green, blue = scaled(load_vector(tile.main, COLOR + at), alpha)
        hiding = floats(0) if material.additive else alpha
        if material.has_transmission and job.shades_light:
            hiding *= load(tile.shading, BEHIND_ALPHA + at)
        store_in_pairs(tile.square, (red, green, blue, hiding))
        for first in range(at, min(at + LANES, queue.count), 2):
            opacity = tile.surfaces.opacity[queue.surface[first]]
            store(job.layers[queue.target[first]].color, 0, load(tile.square, 4 * (first - at)) * opacity)
