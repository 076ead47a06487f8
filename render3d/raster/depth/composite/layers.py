"""The A-buffer: a linked list of translucent fragments, the layers, over each cell."""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    call,
    float_bits,
    floats,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    store,
)
from render3d.raster.depth.composite.hiding import begin_hiding, hide_behind_layers
from render3d.raster.depth.composite.sorting import sort_keys
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import BATCH, DEPTH_TIE, QUEUE_LENGTH, TILE_PIXELS, TRANSLUCENT, Tile
from render3d.raster.depth.shade.queues import flush_queues, queue_fragments
from render3d.raster.depth.visibility.coverage import bin_range, cover_batch


def rank_of(order: int, entry: int) -> int:
    """Of two layers at equal depth, the one of higher rank is on top."""
    return (order << 32) + entry


def unhidden(job: Job, tile: Tile, cell: int, wanted: Lanes, depth: Lanes, rank: int) -> int:
    """The bits of the wanted samples at which no opaque face is in front."""
    if tile.peeled:
        wanted &= depth < load(tile.glass_depth, cell)
    lead = depth - load(tile.depth, cell)
    bits = mask_bits(wanted & (lead >= -DEPTH_TIE))
    ties = bits & mask_bits(lead <= DEPTH_TIE)
    while ties:
        face_id = tile.face_id[cell + lowest_bit(ties)]
        if face_id >= 0 and job.runs[job.item_runs[face_id]].order > rank >> 32:
            bits -= ties & -ties
        ties &= ties - 1
    return bits


def add_layer(job: Job, tile: Tile, cell: int, depth: Lanes, mask: int, rank: int) -> int:
    """On top of the cell's list."""
    index = _new_layer(job, tile, depth, mask, rank)
    job.layers[index].below, tile.top_layer[cell >> 3] = tile.top_layer[cell >> 3], index
    return index


def _add_bottom_layer(job: Job, tile: Tile, cell: int, depth: Lanes, mask: int, rank: int) -> None:
    index = _new_layer(job, tile, depth, mask, rank)
    if tile.top_layer[cell >> 3] < 0:
        tile.top_layer[cell >> 3] = index
    else:
        job.layers[tile.bottom_layer[cell >> 3]].below = index
    job.layers[index].below, tile.bottom_layer[cell >> 3] = -1, index


def _new_layer(job: Job, tile: Tile, depth: Lanes, mask: int, rank: int) -> int:
    """Without room, the last layer is overwritten; the tile is then drawn again with more."""
    index = min(tile.layer_count, len(job.layers) - 1)
    tile.layer_count += 1
    layer = job.layers[index]
    store(layer.depth, 0, depth)
    layer.mask, layer.rank = mask, rank
    return index


def cover_translucent(job: Job, tile: Tile) -> None:
    """Rasterize translucent faces into layers. Near ones go first, so that most cells need no sorting."""
    first, end = bin_range(job, tile, TRANSLUCENT)
    keys, batch = job.sort_keys, tile.batch
    for entry in range(first, end):
        nearness = _nearness_in_tile(job, tile, job.items[entry])
        keys[entry - first] = (float_bits(floats(nearness))[0] << 32) + entry
    sort_keys(keys, end - first)
    begin_hiding(job, tile)
    for start in range(0, end - first, BATCH - LANES):
        batch.count = tile.surfaces.count = min(BATCH - LANES, end - first - start)
        for face in range(batch.count):
            batch.entry[face] = tile.surfaces.entry[face] = keys[end - first - 1 - start - face] & 0xFFFFFFFF
        call(job.stages.set_up_surfaces, job, tile)
        tile.queued_layers = tile.layer_count
        cover_batch(job, tile, _begin_face, _list_layer)
        _queue_layers(job, tile)
        flush_queues(job, tile)


def _nearness_in_tile(job: Job, tile: Tile, face: int) -> float:
    """A small face's at its own middle. A large one may cross others, so it is measured at the tile's."""
    a, b, c = job.faces[3 * face], job.faces[3 * face + 1], job.faces[3 * face + 2]
    at_a, at_b, at_c = job.nearness[a], job.nearness[b], job.nearness[c]
    bx, by, cx, cy = job.x[b] - job.x[a], job.y[b] - job.y[a], job.x[c] - job.x[a], job.y[c] - job.y[a]
    area, nearness = bx * cy - by * cx, (at_a + at_b + at_c) * (1 / 3)
    if abs(area) > 2 * TILE_PIXELS:
        x, y = tile.left + tile.width / 2 - job.x[a], tile.top + tile.height / 2 - job.y[a]
        nearness = at_a + ((x * cy - y * cx) * (at_b - at_a) + (y * bx - x * by) * (at_c - at_a)) / area
    return float(min(max(nearness, min(at_a, at_b, at_c)), max(at_a, at_b, at_c)))


def _begin_face(job: Job, tile: Tile, face: int) -> tuple[int, int]:
    if tile.layer_count - tile.queued_layers >= QUEUE_LENGTH:
        _queue_layers(job, tile)
    entry = tile.batch.entry[face]
    return face, rank_of(job.runs[job.item_runs[entry]].order, entry)


def _list_layer(job: Job, tile: Tile, face: tuple[int, int], cell: int, inside: Lanes, depth: Lanes) -> None:
    surface, rank = face
    mask = unhidden(job, tile, cell, inside, depth, rank)
    if mask:
        at = tile.layer_count - tile.queued_layers
        _add_bottom_layer(job, tile, cell, depth, mask, rank)
        tile.fragments.face_id[at], tile.fragments.place[at] = surface, cell << 6 | mask


def _queue_layers(job: Job, tile: Tile) -> None:
    """Both fragments of each listed layer, also if one of them is empty."""
    listed, first, count = tile.fragments, tile.queued_layers, tile.layer_count - tile.queued_layers
    pair, side = ints(LANE_NUMBERS) >> 1, ints(LANE_NUMBERS) & 1
    store(listed.face_id, count, ints(0))
    for at in range(0, count, LANES // 2):
        surface, place = permuted(load(listed.face_id, at), pair), permuted(load(listed.place, at), pair)
        pixel, mask = (place >> 8) + side, place >> 4 * side & 15
        layer = np.minimum(pair + (first + at), len(job.layers) - 1)
        queue_fragments(job, tile, 2 * (count - at), surface, pixel, mask, layer)
    if tile.layers_hide and tile.layer_count <= len(job.layers):
        flush_queues(job, tile)
        hide_behind_layers(job, tile)
    tile.queued_layers = tile.layer_count
