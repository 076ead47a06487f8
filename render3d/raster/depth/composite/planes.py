"""Fills a frame's optional planes: the nearest depth, and the light beyond white."""

import operator
from typing import TypeAlias

import numpy as np

from render3d.image.packing import Color
from render3d.jit.lanes import LANES, Lanes, bit_count, floats, ints, load, lowest_bit, mask_bits, store
from render3d.raster.depth.composite.blending import near_to_far, with_behind
from render3d.raster.depth.records.job import Job, Layer
from render3d.raster.depth.records.materials import IGNORE_ALPHA
from render3d.raster.depth.records.tile import DISCS, STRIDE, STROKES, TILE_PIXELS, TILE_WIDTH, Queue, Tile
from render3d.raster.depth.samples import lanes_of_mask, layer_color, per_pixel, store_in_pairs, unpaired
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
from render3d.shading.vectors import Vector, added, largest, multiplied, saturate, scaled

_BRIGHTEST = 64.0  # a glint that one sample catches would otherwise make its glow flash
_SOLID, _RIM, _FAINT = 0.5, 1 / 64, 1 / 255
_SMALL_DISC = 0.02  # a radius, in heights of the frame

# Totals of layers' light beyond white and of their added light, and the first entry that is not a face.
_Light: TypeAlias = tuple[Color, Color, int]


def collect_overexposure(job: Job, tile: Tile, queue: Queue) -> None:
    """Keep each shaded fragment's light beyond white."""
    for at in range(0, queue.count, LANES):
        excess = beyond_white(load_vector(tile.main, COLOR + at), _BRIGHTEST)
        if job.materials[queue.material].has_transmission:
            behind = load_vector(tile.shading, BEHIND_EXCESS + at)
            excess = added(excess, multiplied(behind, load_vector(tile.shading, TRANSMITTED + at)))
        bright = mask_bits(largest(excess) > 0) & ((1 << min(queue.count - at, LANES)) - 1)
        if bright and job.lens[0].foggy:
            excess = fogged(job.lens[0], excess, fragment_position(job, tile, queue, at), True)
        if tile.layered:
            _keep_in_layers(job, tile, queue, at, excess)
        elif bright:
            _add_to_pixels(tile, queue, at, excess, bright)


def _keep_in_layers(job: Job, tile: Tile, queue: Queue, at: int, excess: Vector) -> None:
    """What lies in front of them is not known yet."""
    if job.materials[queue.material].alpha_mode != IGNORE_ALPHA:
        excess = scaled(excess, saturate(load(tile.main, ALPHA + at)))
    store_in_pairs(tile.square, (excess[0], excess[1], excess[2], floats(0)))
    for first in range(at, min(at + LANES, queue.count), 2):
        light = load(tile.square, 4 * (first - at)) * tile.surfaces.opacity[queue.surface[first]]
        store(job.layer_light, queue.target[first] * LANES, light)


def _add_to_pixels(tile: Tile, queue: Queue, at: int, excess: Vector, bright: int) -> None:
    """Each of the `bright` lanes, by the share of its pixel that it covers."""
    store_vector(tile.texel, 0, excess)
    store(tile.masks, 0, ints(load(queue.y, at)) * TILE_WIDTH + ints(load(queue.x, at)))
    while bright:
        lane = lowest_bit(bright)
        share, pixel = 1.0 if queue.whole else bit_count(queue.mask[at + lane]) / 4, tile.masks[lane]
        for channel in range(3):
            tile.overexposure[channel * TILE_PIXELS + pixel] += tile.texel[channel * STRIDE + lane] * share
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
    planes = tile.overexposure
    light = load(planes, pixel), load(planes, TILE_PIXELS + pixel), load(planes, 2 * TILE_PIXELS + pixel)
    if not tile.layered:
        return light
    first_mark, none = job.bin_starts[tile.first_bin + STROKES], (floats(0), floats(0), floats(0), floats(1))
    for cell in range(4):
        top = tile.top_layer[(pixel >> 1) + cell]
        own, glow, _ = near_to_far(job, top, (none, none, first_mark), _with_light_behind)
        piled = beyond_white((glow[0], glow[1], glow[2]), _BRIGHTEST)
        store_vector(tile.texel, cell * LANES, added((own[0], own[1], own[2]), piled))
        store(tile.texel, 3 * STRIDE + cell * LANES, own[3])
    layered = _mean(tile, 0), _mean(tile, STRIDE), _mean(tile, 2 * STRIDE)
    return added(scaled(light, _mean(tile, 3 * STRIDE)), layered)


def _with_light_behind(job: Job, total: _Light, index: int, covered: Lanes) -> _Light:
    (own, glow, first_mark), layer = total, job.layers[index]
    red, green, blue, alpha = layer_color(layer)
    is_face = layer.rank & 0xFFFFFFFF < first_mark
    excess = unpaired(load(job.layer_light, index * LANES) if is_face else floats(0))
    more = scaled((red, green, blue), np.where(alpha > 0, 0.0, 1.0))
    return (
        with_behind(own, (excess[0], excess[1], excess[2], alpha), covered),
        with_behind(glow, (more[0], more[1], more[2], alpha), covered),
        first_mark,
    )


def _mean(tile: Tile, row: int) -> Lanes:
    return per_pixel(tile.texel, row, operator.add) * 0.25
