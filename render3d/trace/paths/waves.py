"""The loop over a tile's paths: intersect a wave, sort it by material, shade each batch, and go on."""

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
    shuffle,
    store,
)
from render3d.raster.depth.records.tile import QUEUE_LENGTH
from render3d.trace.film.layout import (
    BEHIND,
    CLEAR,
    DIFFUSE,
    DIFFUSE_ALBEDO,
    IMAGE_NORMAL,
    NORMAL,
    WITHOUT_GLASS,
    WITHOUT_IMAGES,
)
from render3d.trace.paths.camera import add_camera_rays, clear_camera_rows
from render3d.trace.paths.rows import load_batch
from render3d.trace.records import BLOCK_BITS, PATH_SIZE, SAMPLE_SIZE, TILE_BITS, WAVE, Trace, Wave, Work

_BLOCKS_A_SIDE = 1 << TILE_BITS - BLOCK_BITS


def trace_tile(trace: Trace, work: Work, left: int, top: int) -> None:
    """Add to the film as many paths as `trace.counts` says."""
    work.seed = (trace.seed * 7919 + top * 8191 + left) * 2053
    columns = (trace.width + (1 << BLOCK_BITS) - 1) >> BLOCK_BITS
    clear_camera_rows(trace, work)
    for block in range(_BLOCKS_A_SIDE * _BLOCKS_A_SIDE):
        x, y = left + (_even_bits(block) << BLOCK_BITS), top + (_even_bits(block >> 1) << BLOCK_BITS)
        if x >= trace.width or y >= trace.end_row:
            continue
        bits = trace.counts[(y - trace.top >> BLOCK_BITS) * columns + (x >> BLOCK_BITS)] - 1
        if bits >= 0:
            for first in range(block << 2 * BLOCK_BITS + bits, block + 1 << 2 * BLOCK_BITS + bits, LANES):
                add_camera_rays(trace, work, left, top, first, bits)
                if work.waves[0].count == WAVE:
                    call(trace.stages.follow_paths, trace, work)
                    clear_camera_rows(trace, work)
    call(trace.stages.follow_paths, trace, work)


def _even_bits(block: int) -> int:
    return block & 1 | block >> 1 & 2 | block >> 2 & 4


def follow_paths(trace: Trace, work: Work) -> None:
    """From the rays that have just left the camera to the ends of their paths."""
    count = work.waves[0].count
    for slot in range(count):
        for group in range(0, trace.pixel_size, LANES):
            store(work.samples, slot * SAMPLE_SIZE + group, floats(0))
    paths, shadows = 0, 2
    while work.waves[paths].count or work.waves[shadows].count:
        # Shadow rays go first, so that those of the next paths find their wave empty.
        source = shadows if work.waves[shadows].count else paths
        work.target = source ^ 1
        _advance(trace, work, work.waves[source])
        if source == paths:
            paths, shadows = source ^ 1, 2
        else:
            shadows = source ^ 1
    _add_to_film(trace, work, count)


def _advance(trace: Trace, work: Work, wave: Wave) -> None:
    stages, missed = trace.stages, len(work.heads) - 1
    call(stages.find_hits, trace, work, wave)
    for number in range(_sort_by_material(trace, work, wave)):
        material = work.tile.queues[0].material = work.materials[number]
        index, work.heads[material] = work.heads[material], -1
        while index >= 0:
            count = 0
            while index >= 0 and count < QUEUE_LENGTH:
                work.batch[count], index = index, work.links[index]
                count += 1
            load_batch(work, wave, count)
            stage = stages.dim_shadow_rays if wave.shadows else stages.meet_surfaces
            call(stages.escape if material == missed else stage, trace, work)
    wave.count = 0


def _sort_by_material(trace: Trace, work: Work, wave: Wave) -> int:
    """Link the paths that need shading, and count their materials. A shadow ray that missed is done here."""
    count = 0
    for index in range(wave.count - 1, -1, -1):
        numbers = float_bits(load(wave.paths, index * PATH_SIZE + LANES))
        instance, slot = numbers[3], numbers[5]
        if wave.shadows:
            if instance < 0:
                at = slot * SAMPLE_SIZE + DIFFUSE
                store(
                    work.samples, at, load(work.samples, at) + load(wave.paths, index * PATH_SIZE + 2 * LANES)
                )
            if instance < 0 or trace.instances[instance].opaque:
                continue
        material = len(work.heads) - 1 if instance < 0 else trace.instances[instance].material
        work.materials[count], work.links[index] = material, work.heads[material]
        count += work.heads[material] < 0
        work.heads[material] = index
    return count


def _add_to_film(trace: Trace, work: Work, count: int) -> None:
    for slot in range(count):
        x, y, sample = work.pixel_x[slot], work.pixel_y[slot], slot * SAMPLE_SIZE
        guides, light = load(work.samples, sample + NORMAL), load(work.samples, sample + DIFFUSE)
        if x >= trace.width or y >= trace.end_row or guides[4] == 0:
            continue
        at, albedos = (
            ((y - trace.top) * trace.width + x) * trace.pixel_size,
            load(work.samples, sample + DIFFUSE_ALBEDO),
        )
        _add(trace.film, at + NORMAL, guides)
        _add(trace.film, at + DIFFUSE, _with_moments(light, albedos))
        _add(trace.film, at + DIFFUSE_ALBEDO, albedos)
        if trace.pixel_size > WITHOUT_IMAGES:
            _add(trace.film, at + IMAGE_NORMAL, load(work.samples, sample + IMAGE_NORMAL))
        if trace.pixel_size > WITHOUT_GLASS:
            behind = load(work.samples, sample + BEHIND)
            weights = shuffle(behind, guides, (4, 5, 6, 7, 12, 13, 14, 15))
            _add(trace.film, at + BEHIND, _with_moments(behind, weights))
            _add(trace.film, at + CLEAR, _with_moments(load(work.samples, sample + CLEAR), weights))


def _add(film: Lanes, at: int, values: Lanes) -> None:
    store(film, at, load(film, at) + values)


def _with_moments(signals: Lanes, weights: Lanes) -> Lanes:
    """After each of two signals, the squared length of its ratio to its weight, times that weight's sum."""
    is_moment = (ints(LANE_NUMBERS) & 3) == 3
    weights = np.where(is_moment, 0.0, weights)
    ratios = np.where(weights > 0, signals / weights, 0)
    return np.where(is_moment, _sums(ratios * ratios) * _sums(weights), signals)


def _sums(values: Lanes) -> Lanes:
    """Of each half."""
    pairs = values + shuffle(values, values, (1, 0, 3, 2, 5, 4, 7, 6))
    total: Lanes = pairs + shuffle(pairs, pairs, (2, 3, 0, 1, 6, 7, 4, 5))
    return total
