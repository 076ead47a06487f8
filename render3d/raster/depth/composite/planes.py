"""Fills a frame's optional planes: the nearest depth, and the light beyond white."""

import operator

import numpy as np

from render3d.jit.lanes import LANES, Lanes, bit_count, floats, ints, load, lowest_bit, mask_bits, store
from render3d.raster.depth.records.job import Job, Layer
from render3d.raster.depth.records.tile import DISCS, STRIDE, STROKES, TILE_PIXELS, TILE_WIDTH, Queue, Tile
from render3d.raster.depth.samples import lanes_of_mask, layer_color, per_pixel
from render3d.raster.depth.shade.rows import (
    ALPHA,
    BEHIND_EXCESS,
    COLOR,
    TRANSMITTED,
    fragment_position,
    load_vector,
    store_vector,
)
from render3d.shading.lens import fogged
from render3d.shading.tone import beyond_white
from render3d.shading.vectors import Vector, added, largest, multiplied, saturate, scaled, splat

_BRIGHTEST = 64.0  # a glint that one sample catches would otherwise make its glow flash
_SOLID, _RIM, _FAINT = 0.5, 1 / 64, 1 / 255
_SMALL_DISC = 0.02  # a radius, in heights of the frame
_LAYERED = 3 * TILE_PIXELS  # where translucent light starts in Tile.overexposure


def collect_overexposure(job: Job, tile: Tile, queue: Queue) -> None:
    """Add each shaded fragment's light beyond white to its pixel, by the share of it that it covers."""
    for at in range(0, queue.count, LANES):
        excess = beyond_white(load_vector(tile.main, COLOR + at), _BRIGHTEST)
        if job.materials[queue.material].has_transmission:
            behind = load_vector(tile.shading, BEHIND_EXCESS + at)
            excess = added(excess, multiplied(behind, load_vector(tile.shading, TRANSMITTED + at)))
        bright = mask_bits(largest(excess) > 0) & ((1 << min(queue.count - at, LANES)) - 1)
        if not bright:
            continue
        if job.lens[0].foggy:
            excess = fogged(job.lens[0], excess, fragment_position(job, tile, queue, at), True)
        if tile.layered:
            excess = scaled(excess, saturate(load(tile.main, ALPHA + at)))
        store_vector(tile.texel, 0, excess)
        store(tile.masks, 0, ints(load(queue.y, at)) * TILE_WIDTH + ints(load(queue.x, at)))
        while bright:
            lane = lowest_bit(bright)
            share = 1.0 if queue.whole else bit_count(queue.mask[at + lane]) / 4
            if tile.layered:
                share *= tile.surfaces.opacity[queue.surface[at + lane]]
            pixel = tile.masks[lane] + (_LAYERED if tile.layered else 0)
            for channel in range(3):
                tile.overexposure[channel * TILE_PIXELS + pixel] += (
                    tile.texel[channel * STRIDE + lane] * share
                )
            bright &= bright - 1


def write_planes(job: Job, tile: Tile) -> None:
    for y in range(tile.height):
        for x in range(0, tile.width, LANES):
            pixel, at = y * TILE_WIDTH + x, (tile.top + y) * job.columns * TILE_WIDTH + tile.left + x
            if len(job.nearness_plane):
                for cell in range(4):
                    store(tile.masks, cell * LANES, _nearness(job, tile, 4 * pixel + cell * LANES))
                nearest = per_pixel(tile.masks, 0, np.maximum)
                store(job.nearness_plane, at, np.maximum(nearest, load(job.nearness_plane, at)))
            if len(job.overexposure_plane):
                light = _overexposure(job, tile, pixel)
                for channel in range(3):
                    to = channel * (len(job.overexposure_plane) // 3) + at
                    total = load(job.overexposure_plane, to) if tile.pattern else floats(0)
                    store(job.overexposure_plane, to, total + light[channel] * (1 / len(job.patterns)))


def _nearness(job: Job, tile: Tile, cell: int) -> Lanes:
    """That of the nearest mark or mostly opaque thing or, where there is none, of the nearest that shows."""
    solid, faint = load(tile.depth, cell), ints(0)
    index = tile.top_layer[cell // LANES] if tile.layered else -1
    while index >= 0:
        layer = job.layers[index]
        red, green, blue, alpha = layer_color(layer)
        depth = np.where(lanes_of_mask(layer.mask), load(layer.depth, 0), 0)
        strength = np.maximum(largest((red, green, blue)), alpha)
        counts = strength > _RIM if _is_mark(job, tile, layer) else alpha > _SOLID
        solid = np.maximum(solid, np.where(counts, depth, 0))
        faint = np.maximum(faint, np.where(strength > _FAINT, depth, 0))
        index = layer.below
    return np.where(solid > 0, solid, faint)


def _is_mark(job: Job, tile: Tile, layer: Layer) -> bool:
    """Whether it is of a line, or of a disc that is small or mostly opaque. Their soft rims count too."""
    entry = layer.rank & 0xFFFFFFFF
    if entry < job.bin_starts[tile.first_bin + DISCS]:
        return bool(entry >= job.bin_starts[tile.first_bin + STROKES])
    disc = job.discs[job.items[entry]]
    return bool(disc.color[3] > _SOLID or disc.radius < _SMALL_DISC * job.height)


def _overexposure(job: Job, tile: Tile, pixel: int) -> Vector:
    """What layers let through of the opaque light, their own, and added light that sums past white."""
    light = _stored_light(tile, pixel)
    if not tile.layered:
        return light
    for cell in range(4):
        clear, glow, index = floats(1), splat(floats(0)), tile.top_layer[(pixel >> 1) + cell]
        while index >= 0:
            red, green, blue, alpha = layer_color(job.layers[index])
            covered = np.where(lanes_of_mask(job.layers[index].mask), 1.0, 0.0)
            clear = np.maximum(clear * (1 - alpha * covered), 1e-9)
            glow = added(glow, scaled((red, green, blue), np.where(alpha > 0, 0, covered)))
            index = job.layers[index].below
        store_vector(tile.texel, cell * LANES, beyond_white(glow, _BRIGHTEST))
        store(tile.texel, 3 * STRIDE + cell * LANES, clear)
    summed = _mean(tile, 0), _mean(tile, STRIDE), _mean(tile, 2 * STRIDE)
    return added(scaled(light, _mean(tile, 3 * STRIDE)), added(_stored_light(tile, _LAYERED + pixel), summed))


def _stored_light(tile: Tile, at: int) -> Vector:
    planes = tile.overexposure
    return load(planes, at), load(planes, TILE_PIXELS + at), load(planes, 2 * TILE_PIXELS + at)


def _mean(tile: Tile, row: int) -> Lanes:
    return per_pixel(tile.texel, row, operator.add) * 0.25
