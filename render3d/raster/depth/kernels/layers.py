"""Translucency: layers gather over each cell, and blend far to near at each sample."""

import numpy as np

from render3d.raster.depth.kernels.coverage import bin_range, cover_face
from render3d.raster.depth.kernels.queues import flush_queues, queue_fragment, surface_for
from render3d.raster.depth.kernels.samples import Color
from render3d.raster.depth.lanes import (
    ALL,
    LANE_BITS,
    LANES,
    Lanes,
    ints,
    load,
    lowest_bit,
    mask_bits,
    shuffle,
    store,
)
from render3d.raster.depth.state import DEPTH_TIE, TILE_SAMPLES, TRANSLUCENT, Job, Tile


def unhidden(job: Job, tile: Tile, cell: int, wanted: Lanes, depth: Lanes, order: int) -> int:
    """The bits of the wanted samples at which no opaque face is in front."""
    lead = depth - load(tile.depth, cell)
    bits = mask_bits(wanted & (lead >= -DEPTH_TIE))
    ties = bits & mask_bits(lead <= DEPTH_TIE)
    while ties:
        lane = lowest_bit(ties)
        owner = tile.owner[cell + lane]
        if owner >= 0 and job.runs[job.entries[owner].run].order > order:
            bits -= 1 << lane
        ties &= ties - 1
    return bits


def add_layer(job: Job, tile: Tile, cell: int, depth: Lanes, mask: int, order: int) -> int:
    """Gives the new layer, or -1 if there is no room; the tile is then drawn again with more."""
    index = tile.layer_count
    tile.layer_count = index + 1
    if index >= len(job.layers):
        return -1
    layer = job.layers[index]
    store(layer.depth, 0, depth)
    layer.mask, layer.order, layer.below = mask, order, tile.top_layer[cell // LANES]
    tile.top_layer[cell // LANES] = index
    return index


def cover_translucent(job: Job, tile: Tile) -> None:
    first, end = bin_range(job, tile, TRANSLUCENT)
    for entry in range(first, end):
        cover_face(job, tile, entry, _queue_layer)
    flush_queues(job, tile)


def _queue_layer(job: Job, tile: Tile, entry: int, cell: int, inside: Lanes, depth: Lanes) -> None:
    order = job.runs[job.entries[entry].run].order
    mask = unhidden(job, tile, cell, inside, depth, order)
    if not mask:
        return
    layer = add_layer(job, tile, cell, depth, mask, order)
    if layer >= 0:
        surface = surface_for(job, tile, entry)
        for pixel in range(2):
            own = (mask >> 4 * pixel) & 15
            if own:
                queue_fragment(job, tile, surface, cell // 4 + pixel, own, 2 * layer + pixel)


def load_blended(tile: Tile, cell: int) -> Color:
    at, blended = 4 * cell, tile.blended
    return (
        load(blended, at),
        load(blended, at + LANES),
        load(blended, at + 2 * LANES),
        load(blended, at + 3 * LANES),
    )


def store_blended(tile: Tile, cell: int, color: Color) -> None:
    for channel in range(4):
        store(tile.blended, 4 * cell + channel * LANES, color[channel])


def blend_over(below: Color, color: Color, mask: Lanes) -> Color:
    """`below` is in levels, and `color` premultiplied from 0 to 1."""
    kept = 1 - color[3]
    return (
        np.where(mask, below[0] * kept + color[0] * 255, below[0]),
        np.where(mask, below[1] * kept + color[1] * 255, below[1]),
        np.where(mask, below[2] * kept + color[2] * 255, below[2]),
        np.where(mask, below[3] * kept + color[3] * 255, below[3]),
    )


def blend_layers(job: Job, tile: Tile) -> None:
    for cell in range(0, TILE_SAMPLES, LANES):
        top = tile.top_layer[cell // LANES]
        if top < 0:
            continue
        color = load_blended(tile, cell)
        if job.layers[top].below < 0:
            color = _blend_layer(job, color, top, ints(0) == 0)
        else:
            for place in range(_stack_layers(job, top)):
                # Where surfaces cross, the samples of a cell have different layers at one place.
                indices, left = load(job.stack, (2 * place + 1) * LANES), ALL
                while left:
                    index = job.stack[(2 * place + 1) * LANES + lowest_bit(left)]
                    color = _blend_layer(job, color, index, indices == index)
                    left -= mask_bits(indices == index)
        store_blended(tile, cell, color)


def _blend_layer(job: Job, below: Color, index: int, wanted: Lanes) -> Color:
    layer = job.layers[index]
    both = load(layer.color, 0)
    color = (
        shuffle(both, both, (0, 0, 0, 0, 4, 4, 4, 4)),
        shuffle(both, both, (1, 1, 1, 1, 5, 5, 5, 5)),
        shuffle(both, both, (2, 2, 2, 2, 6, 6, 6, 6)),
        shuffle(both, both, (3, 3, 3, 3, 7, 7, 7, 7)),
    )
    return blend_over(below, color, wanted & ((ints(LANE_BITS) & layer.mask) != 0))


def _stack_layers(job: Job, top: int) -> int:
    """Sort a cell's layers far to near, each sample on its own, into `job.stack`: depths, then indices."""
    keys, stack, count = job.sort_keys, job.stack, 0
    while top >= 0:
        keys[count] = (job.layers[top].depth[0] << 32) + top
        top = job.layers[top].below
        count += 1
    # Sorting by one sample first leaves little for the insertion sort to do, however deep the stack.
    _sort_descending(keys, count)
    for placed in range(count):
        index = keys[count - 1 - placed] & 0xFFFFFFFF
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
    behind: Lanes = lead < -DEPTH_TIE
    ties = mask_bits((lead >= -DEPTH_TIE) & (lead <= DEPTH_TIE))
    while ties:
        index, other = indices[lowest_bit(ties)], others[lowest_bit(ties)]
        same_pair = (indices == index) & (others == other) & ((ints(LANE_BITS) & ties) != 0)
        order, other_order = job.layers[index].order, job.layers[other].order
        if order < other_order or (order == other_order and index < other):
            behind |= same_pair
        ties -= mask_bits(same_pair)
    return behind


def _sort_descending(keys: Lanes, count: int) -> None:
    """Shell sort."""
    gap = 1
    while gap < count // 4:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            key, at = keys[start], start
            while at >= gap and keys[at - gap] < key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key
        gap //= 3
