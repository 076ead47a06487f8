"""Shades each opaque face once for each pixel in which it owns a sample.

Which face owns a sample is as good as random, so the lists here are built without branching on it.
"""

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    call,
    gather,
    ints,
    load,
    mask_bits,
    permuted,
    set_lanes,
    shuffle,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import BACK_FACES, FRONT_FACES, TILE_WIDTH, Tile
from render3d.raster.depth.resolve import background_at
from render3d.raster.depth.samples import store_at_samples
from render3d.raster.depth.shade.queues import flush_queues, queue_fragments, queue_span
from render3d.raster.depth.visibility.coverage import bin_range

_SAMPLE_BITS = (1, 2, 4, 8, 1, 2, 4, 8)


def shade_opaque(job: Job, tile: Tile) -> None:
    listed = tile.fragments
    spans = _list_whole_spans(job, tile)
    count = _list_mixed_spans(job, tile, spans)
    if not count:
        return
    _set_up_visible_faces(job, tile, count)
    for at in range(spans):
        queue_span(job, tile, job.entry_surfaces[listed.face_id[at]], listed.place[at])
    flush_queues(job, tile)  # the spans first, since they decide which faces are dithered
    store(listed.face_id, count, ints(listed.face_id[0]))
    for at in range(spans, count, LANES):
        surface, place = gather(job.entry_surfaces, load(listed.face_id, at)), load(listed.place, at)
        queue_fragments(job, tile, count - at, surface, place >> 4, place & 15, place >> 4 << 2)
    flush_queues(job, tile)


def _list_whole_spans(job: Job, tile: Tile) -> int:
    """List the face and first pixel of each span that one face covers, and set the other spans aside."""
    listed, whole, mixed = tile.fragments, 0, 0
    for row in range(0, tile.height * TILE_WIDTH, TILE_WIDTH):
        for pixel in range(row, row + tile.width, LANES):
            face_id = tile.face_id[4 * pixel]
            same = load(tile.face_id, 4 * pixel) == face_id
            for cell in range(LANES, 4 * LANES, LANES):
                same &= load(tile.face_id, 4 * pixel + cell) == face_id
            uniform = mask_bits(same) == ALL
            listed.face_id[whole], listed.place[whole], tile.mixed_spans[mixed] = face_id, pixel, pixel
            whole += uniform & (face_id >= 0)
            mixed += not uniform
            if not tile.plain:
                store_at_samples(tile.packed, 4 * pixel, background_at(job, tile, pixel))
    tile.mixed_count = mixed
    return whole


def _list_mixed_spans(job: Job, tile: Tile, count: int) -> int:
    """Append the face, pixel and sample mask of each fragment, once: at the first sample that it covers."""
    listed = tile.fragments
    for index in range(tile.mixed_count):
        first = tile.mixed_spans[index]
        if tile.plain:  # any other tile has the background at all its samples by now
            store_at_samples(tile.packed, 4 * first, background_at(job, tile, first))
        for cell in range(0, 4 * LANES, LANES):
            face_ids, pixel = load(tile.face_id, 4 * first + cell), ((ints(LANE_NUMBERS) + cell) >> 2) + first
            masks = _samples_with_same_face(face_ids)
            first_samples = mask_bits((face_ids >= 0) & ((masks & (ints(_SAMPLE_BITS) - 1)) == 0))
            store(listed.face_id, count, permuted(face_ids, set_lanes(first_samples)))
            store(listed.place, count, permuted(pixel << 4 | masks, set_lanes(first_samples)))
            count += bit_count(first_samples)
    return count


def _samples_with_same_face(face_ids: Lanes) -> Lanes:
    masks = bits = ints(_SAMPLE_BITS)
    others = face_ids
    for _ in range(3):
        others = shuffle(others, others, (1, 2, 3, 0, 5, 6, 7, 4))
        bits = shuffle(bits, bits, (1, 2, 3, 0, 5, 6, 7, 4))
        masks = masks | np.where(others == face_ids, bits, 0)
    return masks


def _set_up_visible_faces(job: Job, tile: Tile, count: int) -> None:
    """Set up interpolation for the listed faces only, since most faces in a tile's bins are hidden."""
    surfaces, (first, _), (_, end) = (
        tile.surfaces,
        bin_range(job, tile, FRONT_FACES),
        bin_range(job, tile, BACK_FACES),
    )
    for at in range(first, end, LANES):
        store(job.entry_surfaces, at, ints(-1))
    for at in range(count):
        job.entry_surfaces[tile.fragments.face_id[at]] = 0
    total = 0
    for at in range(first, end, LANES):
        visible = mask_bits(load(job.entry_surfaces, at) == 0)
        store(surfaces.entry, total, set_lanes(visible) + at)
        total += bit_count(visible)
    for surface in range(total):
        job.entry_surfaces[surfaces.entry[surface]] = surface
    surfaces.count = total
    call(job.stages.set_up_surfaces, job, tile)
