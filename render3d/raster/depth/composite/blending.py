"""Blends each cell's layers, near to far at each sample, over the opaque colours."""

import operator
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from render3d.image.packing import Color, unpacked
from render3d.jit.lanes import (
    ALL,
    LANES,
    Lanes,
    floats,
    ints,
    load,
    lowest_bit,
    mask_bits,
    prefetch,
    store,
)
from render3d.raster.depth.composite.sorting import sort_keys
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    CLEAR,
    DEPTH_TIE,
    FRONT_STRIDE,
    NEAREST_DEPTH,
    TILE_PIXELS,
    Tile,
)
from render3d.raster.depth.samples import lanes_of_mask, layer_color, per_pixel

_HIGHEST_RANK = 2**62
_Total = TypeVar("_Total")


def blend_layers(job: Job, tile: Tile) -> None:
    """Where there are layers, the pixels' finished colours go under the front layer."""
    for pixel in range(0, TILE_PIXELS, LANES):
        if mask_bits(load(tile.top_layer, pixel >> 1) >= 0) & 15 == 0:
            continue
        for cell in range(4):
            red, green, blue, alpha = unpacked(load(tile.packed, 4 * pixel + cell * LANES))
            top, nothing = tile.top_layer[(pixel >> 1) + cell], (floats(0), floats(0), floats(0), floats(1))
            more_red, more_green, more_blue, clear = near_to_far(job, top, nothing, _with_color_behind)
            store(tile.extra, cell * LANES, np.minimum(red * clear + more_red * 255, 255))
            store(tile.extra, (4 + cell) * LANES, np.minimum(green * clear + more_green * 255, 255))
            store(tile.extra, (8 + cell) * LANES, np.minimum(blue * clear + more_blue * 255, 255))
            store(tile.extra, (12 + cell) * LANES, (255 - alpha) * clear)
        share = load(tile.front_layer, CLEAR + pixel) * 0.25
        for channel in range(4):
            at, sums = (
                channel * FRONT_STRIDE + pixel,
                per_pixel(tile.extra, 4 * LANES * channel, operator.add),
            )
            store(tile.front_layer, at, load(tile.front_layer, at) + sums * share)
        store(tile.front_layer, CLEAR + pixel, floats(0))


def near_to_far(
    job: Job, top: int, nothing: _Total, with_layer: Callable[[Job, _Total, int, Lanes], _Total]
) -> _Total:
    """Sums a cell's layers in each sample's order. `with_layer` adds one, by index, to some samples."""
    total, index = nothing, top
    depth, rank = ints(NEAREST_DEPTH), _HIGHEST_RANK
    while index >= 0:
        layer = job.layers[index]
        prefetch(job.layers, min(index + 2, len(job.layers) - 1))  # a face's layers lie cell after cell
        covered, own_depth = lanes_of_mask(layer.mask), load(layer.depth, 0)
        lead = own_depth - depth
        if mask_bits(covered & (lead < -DEPTH_TIE)) == ALL:
            rank = _HIGHEST_RANK  # no layer before this one can tie with one after it
        elif mask_bits(covered & (lead > (DEPTH_TIE if layer.rank < rank else -DEPTH_TIE - 1))):
            return _sorted_near_to_far(job, top, nothing, with_layer)
        total = with_layer(job, total, index, covered)
        depth, rank, index = np.where(covered, own_depth, depth), min(rank, layer.rank), layer.below
    return total


def _with_color_behind(job: Job, total: Color, index: int, covered: Lanes) -> Color:
    return with_behind(total, layer_color(job.layers[index]), covered)


def with_behind(total: Color, own: Color, covered: Lanes) -> Color:
    """A total is the light that layers add at each sample, and the share of what is behind that shows."""
    red, green, blue, clear = total
    share = np.where(covered, clear, 0)
    # Flushed well before it is denormal, where arithmetic is slow.
    clear = np.where(clear > 1e-9, clear - share * own[3], 0)
    return red + share * own[0], green + share * own[1], blue + share * own[2], clear


def _sorted_near_to_far(
    job: Job, top: int, total: _Total, with_layer: Callable[[Job, _Total, int, Lanes], _Total]
) -> _Total:
    for place in range(_stack_layers(job, top) - 1, -1, -1):
        # Where surfaces cross, the samples of a cell have different layers at one place.
        at, left = (2 * place + 1) * LANES, ALL
        while left:
            index = job.stack[at + lowest_bit(left)]
            layer, here = job.layers[index], load(job.stack, at) == index
            total = with_layer(job, total, index, here & lanes_of_mask(layer.mask))
            left -= mask_bits(here)
    return total


def _stack_layers(job: Job, top: int) -> int:
    """Sort a cell's layers far to near, each sample on its own, into `job.stack`: depths, then indices."""
    keys, stack, count = job.sort_keys, job.stack, 0
    while top >= 0:
        keys[count] = (job.layers[top].depth[0] << 32) + top
        top = job.layers[top].below
        count += 1
    # Sorting by one sample first leaves little for the insertion sort to do, however deep the stack.
    sort_keys(keys, count)
    for placed in range(count):
        index = keys[placed] & 0xFFFFFFFF
        depth, indices = load(job.layers[index].depth, 0), ints(index)
        at = 2 * placed * LANES
        while at > 0:
            other_depth, others = load(stack, at - 2 * LANES), load(stack, at - LANES)
            behind = _lies_behind(job, depth, indices, other_depth, others)
            if not mask_bits(behind):
                break
            store(stack, at, np.where(behind, other_depth, depth))
            store(stack, at + LANES, np.where(behind, others, indices))
            depth, indices = np.where(behind, depth, other_depth), np.where(behind, indices, others)
            at -= 2 * LANES
        store(stack, at, depth)
        store(stack, at + LANES, indices)
    return count


def _lies_behind(job: Job, depth: Lanes, indices: Lanes, other_depth: Lanes, others: Lanes) -> Lanes:
    lead = depth - other_depth
    behind = lead < -DEPTH_TIE
    ties = mask_bits((lead >= -DEPTH_TIE) & (lead <= DEPTH_TIE))
    while ties:
        index, other = indices[lowest_bit(ties)], others[lowest_bit(ties)]
        same_pair = (indices == index) & (others == other) & lanes_of_mask(ties)
        if job.layers[index].rank < job.layers[other].rank:
            behind |= same_pair
        ties -= mask_bits(same_pair)
    return behind
