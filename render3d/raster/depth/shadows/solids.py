"""Draws solid casters straight from their meshes into a shadow map.

Most faces of a dense mesh touch a texel or none, so eight are tested at once, with no bins or tiles. A texel
on an edge belongs to both faces, whose edge functions are exact opposites, so a mesh has no cracks.
"""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    floats,
    gather_pairs,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    set_lanes,
    shuffle,
    store,
    store_where,
)
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.corners import highest, lowest
from render3d.pipeline.shadows.geometry import SolidCaster
from render3d.raster.depth.records.shadows import DITHER
from render3d.raster.depth.visibility.setup import Corners, at_corners

_SMALL = 4  # texels a side; a larger face is drawn on its own, eight texels at once
_BATCH = 256
_ROOM = _BATCH + (_SMALL * _SMALL + 1) * LANES


class SolidsJob(Record):
    """Instances of one mesh set, and the map that they go into."""

    casters: Sequence[SolidCaster] = pointer(SolidCaster)
    positions: Lanes = pointer(np.float64)
    faces: Lanes = pointer(np.int32)
    texels: Lanes = pointer(np.float32)
    width: int  # a multiple of LANES
    height: int
    # Of the instance being drawn, with room for whole lanes: x and y in turn, from the first texel's centre.
    points: Lanes = pointer(np.float32)
    nearness: Lanes = pointer(np.float32)
    # Texels that small faces cover, and that wait to be written. Listing them needs no branches.
    hit_texels: Lanes = inline(np.int32, _ROOM)
    hit_nearness: Lanes = inline(np.float32, _ROOM)


def draw_solid_casters(job: SolidsJob) -> None:
    hits = 0
    for index in range(len(job.casters)):
        caster = job.casters[index]
        _project(job, caster)
        for first in range(0, caster.face_count, LANES):
            hits = _draw_faces(job, caster, first, hits)
            if hits >= _BATCH:
                _write_hits(job, hits)
                hits = 0
    _write_hits(job, hits)


def _project(job: SolidsJob, caster: SolidCaster) -> None:
    row, matrix = len(job.positions) // 3, caster.matrix
    for at in range(0, caster.vertex_count, LANES):
        first = caster.first_vertex + at
        if first + LANES <= row:
            point = (
                load(job.positions, first),
                load(job.positions, first + row),
                load(job.positions, first + 2 * row),
            )
        else:
            point = at_corners(job.positions, _in_rows(np.minimum(ints(LANE_NUMBERS) + first, row - 1), row))
        scale = 1 / _row_times(matrix, 12, point)
        x, y = (
            floats(_row_times(matrix, 0, point) * scale - 0.5),
            floats(_row_times(matrix, 4, point) * scale - 0.5),
        )
        store(job.points, 2 * at, shuffle(x, y, (0, 8, 1, 9, 2, 10, 3, 11)))
        store(job.points, 2 * at + LANES, shuffle(x, y, (4, 12, 5, 13, 6, 14, 7, 15)))
        store(job.nearness, at, floats(_row_times(matrix, 8, point) * scale))


def _row_times(matrix: Lanes, at: int, point: Corners) -> Lanes:
    product: Lanes = (
        point[0] * matrix[at] + point[1] * matrix[at + 1] + point[2] * matrix[at + 2] + matrix[at + 3]
    )
    return product


def _in_rows(index: Lanes, step: int) -> Corners:
    return index, index + step, index + 2 * step


def _corners(job: SolidsJob, caster: SolidCaster, first: int) -> Corners:
    """Of eight faces. The last one stands in for those past the end."""
    if first + LANES > caster.face_count:
        faces = np.minimum(ints(LANE_NUMBERS) + first, caster.face_count - 1) + caster.first_face
        return at_corners(job.faces, _in_rows(3 * faces, 1))
    at = 3 * (caster.first_face + first)
    a, b, c = load(job.faces, at), load(job.faces, at + LANES), load(job.faces, at + 2 * LANES)
    return (
        shuffle(shuffle(a, b, (0, 3, 6, 9, 12, 15, 0, 0)), c, (0, 1, 2, 3, 4, 5, 10, 13)),
        shuffle(shuffle(a, b, (1, 4, 7, 10, 13, 0, 0, 0)), c, (0, 1, 2, 3, 4, 8, 11, 14)),
        shuffle(shuffle(a, b, (2, 5, 8, 11, 14, 0, 0, 0)), c, (0, 1, 2, 3, 4, 9, 12, 15)),
    )


def _texel_range(values: Corners, size: int) -> tuple[Lanes, Lanes]:
    """The first texel whose centre lies between the values, and how many do."""
    first = np.minimum(np.maximum(0 - np.floor(0 - lowest(values)), 0), size)
    return first, np.minimum(np.maximum(np.floor(highest(values)), -1), size - 1) + 1 - first


def _draw_faces(job: SolidsJob, caster: SolidCaster, first: int, hits: int) -> int:
    corners = _corners(job, caster, first)
    (x0, y0), (x1, y1) = gather_pairs(job.points, 2 * corners[0]), gather_pairs(job.points, 2 * corners[1])
    x2, y2 = gather_pairs(job.points, 2 * corners[2])
    xs, ys = (x0, x1, x2), (y0, y1, y2)
    (left, width), (top, height) = _texel_range(xs, job.width), _texel_range(ys, job.height)
    present = (width > 0) & (height > 0) & (ints(LANE_NUMBERS) < caster.face_count - first)
    if not mask_bits(present):
        return hits
    depths, small = at_corners(job.nearness, corners), present & (width <= _SMALL) & (height <= _SMALL)
    large = mask_bits(present) - mask_bits(small)
    while large:
        lane = lowest_bit(large)
        box = int(left[lane]), int(top[lane]), int(width[lane]), int(height[lane])
        _draw_large(job, _of_lane(xs, lane), _of_lane(ys, lane), _of_lane(depths, lane), box, caster.opacity)
        large &= large - 1
    row, in_row = 0, small
    while mask_bits(in_row):
        column, in_box = 0, in_row
        while mask_bits(in_box):
            x, y = left + column, top + row
            inside, nearness = _cover(xs, ys, depths, x, y, caster.opacity)
            covered = mask_bits(in_box & inside)
            store(job.hit_texels, hits, permuted(ints(y) * job.width + ints(x), set_lanes(covered)))
            store(job.hit_nearness, hits, permuted(nearness, set_lanes(covered)))
            hits, column = hits + bit_count(covered), column + 1
            in_box &= width > column
        row += 1
        in_row &= height > row
    return hits


def _of_lane(values: Corners, lane: int) -> Corners:
    return permuted(values[0], ints(lane)), permuted(values[1], ints(lane)), permuted(values[2], ints(lane))


def _cover(
    xs: Corners, ys: Corners, depths: Corners, x: Lanes, y: Lanes, opacity: float
) -> tuple[Lanes, Lanes]:
    """Whether faces block texels, and their nearness there."""
    x0, x1, x2, y0, y1, y2 = xs[0] - x, xs[1] - x, xs[2] - x, ys[0] - y, ys[1] - y, ys[2] - y
    weights = x1 * y2 - x2 * y1, x2 * y0 - x0 * y2, x0 * y1 - x1 * y0
    area = weights[0] + weights[1] + weights[2]
    inside = ((lowest(weights) >= 0) | (highest(weights) <= 0)) & (area != 0)
    if opacity < 1:
        sample = (ints(x) & 1) + (ints(y) & 1) * 2 + (ints(x) & 2) * 2
        inside &= permuted(floats(DITHER), sample) < opacity
    return inside, depths[0] + (
        weights[1] * (depths[1] - depths[0]) + weights[2] * (depths[2] - depths[0])
    ) / area


def _write_hits(job: SolidsJob, count: int) -> None:
    for hit in range(count):
        at = job.hit_texels[hit]
        job.texels[at] = np.maximum(floats(job.hit_nearness[hit]), floats(job.texels[at]))[0]


def _draw_large(
    job: SolidsJob, xs: Corners, ys: Corners, depths: Corners, box: tuple[int, int, int, int], opacity: float
) -> None:
    left, top, width, height = box
    for first_row in range(top, top + height, LANES):
        starts, ends = ints(left), ints(left + width)
        if width > 2 * LANES:
            starts, ends = _row_ends(xs, ys, floats(LANE_NUMBERS) + first_row, left, left + width)
        for lane in range(min(LANES, top + height - first_row)):
            row = first_row + lane
            for column in range(min(starts[lane], job.width - LANES), ends[lane], LANES):
                start = min(column, job.width - LANES)
                inside, nearness = _cover(xs, ys, depths, floats(LANE_NUMBERS) + start, floats(row), opacity)
                at = row * job.width + start
                store_where(job.texels, at, inside & (nearness > load(job.texels, at)), nearness)


def _row_ends(xs: Corners, ys: Corners, rows: Lanes, left: int, right: int) -> tuple[Lanes, Lanes]:
    """For each row, a span that holds all its texels inside a face."""
    first, last = floats(right), floats(left)
    for edge in range(3):
        x0, y0, x1, y1 = xs[edge], ys[edge], xs[(edge + 1) % 3], ys[(edge + 1) % 3]
        crosses = (np.minimum(y0, y1) <= rows) & (rows <= np.maximum(y0, y1)) & (y0 != y1)
        x = x0 + (rows - y0) / (y1 - y0) * (x1 - x0)
        first, last = (
            np.where(crosses, np.minimum(x, first), first),
            np.where(crosses, np.maximum(x, last), last),
        )
    return ints(np.maximum(first - 0.5, left)), ints(np.minimum(last + 1.5, right))
