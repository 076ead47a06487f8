"""Sums the area of triangles into the voxels that they cross."""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    floats,
    gather,
    ints,
    load,
    mask_bits,
    permuted,
    set_lanes,
    store,
    store_columns,
)
from render3d.jit.records import Record, inline, pointer
from render3d.raster.depth.samples import across_lanes
from render3d.shading.vectors import Vector, added, chosen, cross, dot, scaled, subtracted

BRICK = 64  # voxels
_STEP = 0.6  # voxels between the points that stand for a large triangle
_LONGEST = 2048.0  # no finite edge inside the grid is longer
_QUEUE_LENGTH = 256
_STRIDE = _QUEUE_LENGTH + LANES


class VoxelJob(Record):
    # A batch of instances.
    positions: Lanes = pointer(np.float64)
    faces: Lanes = pointer(np.int32)
    ranges: Lanes = pointer(np.int32)  # for each: its first vertex, its first face and the end of its faces
    matrices: Lanes = pointer(np.float64)  # to voxels
    opacities: Lanes = pointer(np.float32)
    # A sparse grid of bricks of 4 x 4 x 4 voxels, since clearing a whole one would cost more than filling it.
    brick_starts: Lanes = pointer(np.int32)  # each brick's place in `bricks`, or 0
    bricks: Lanes = pointer(np.int32)  # from the second on: each voxel's place in `sums`, or 0
    brick_count: int
    sides: Lanes = inline(np.int32, 3)  # in voxels
    # Lanes for each voxel, from the second on: its area times x, y, z, 1 and opacity.
    sums: Lanes = pointer(np.float32)
    count: int
    largest_face: float  # its area
    # Points that wait to be summed: rows of x, y, z and area.
    queue: Lanes = inline(np.float32, 4 * _STRIDE)
    queued: int
    square: Lanes = inline(np.float32, LANES * LANES)  # eight points' terms of the sums, a row a term
    terms: Lanes = inline(np.float32, LANES * LANES)  # the same, a row a point


def voxelize(job: VoxelJob) -> None:
    for instance in range(len(job.opacities)):
        first_vertex, end = job.ranges[3 * instance], job.ranges[3 * instance + 2]
        for first in range(job.ranges[3 * instance + 1], end, LANES):
            corner = np.minimum(ints(LANE_NUMBERS) + first, end - 1) * 3
            a = _placed(job, instance, gather(job.faces, corner) + first_vertex)
            b = _placed(job, instance, gather(job.faces, corner + 1) + first_vertex)
            c = _placed(job, instance, gather(job.faces, corner + 2) + first_vertex)
            _add_faces(job, a, b, c, end - first, job.opacities[instance])
        if instance + 1 == len(job.opacities) or job.opacities[instance + 1] != job.opacities[instance]:
            _sum_queue(job, job.opacities[instance])


def _placed(job: VoxelJob, instance: int, vertex: Lanes) -> Vector:
    count, m, at = len(job.positions) // 3, job.matrices, 12 * instance
    x, y, z = (
        gather(job.positions, vertex),
        gather(job.positions, vertex + count),
        gather(job.positions, vertex + 2 * count),
    )
    return (
        floats(x * m[at] + y * m[at + 1] + z * m[at + 2] + m[at + 3]),
        floats(x * m[at + 4] + y * m[at + 5] + z * m[at + 6] + m[at + 7]),
        floats(x * m[at + 8] + y * m[at + 9] + z * m[at + 10] + m[at + 11]),
    )


def _add_faces(job: VoxelJob, a: Vector, b: Vector, c: Vector, count: int, opacity: float) -> None:
    """Points in rows along each face's longest edge, so that a sliver costs no more than its length."""
    ab, bc, ca = subtracted(b, a), subtracted(c, b), subtracted(a, c)
    normal = cross(ab, bc)
    area = 0.5 * np.sqrt(dot(normal, normal))
    squares = dot(ab, ab), dot(bc, bc), dot(ca, ca)
    square = np.maximum(np.maximum(squares[0], squares[1]), squares[2])
    longest, present = np.sqrt(square), (ints(LANE_NUMBERS) < count) & (area < _LONGEST * _LONGEST)
    small = mask_bits(present & (longest < 1.5 * _STEP))
    _queue(job, small, scaled(added(added(a, b), c), 1 / 3), area, opacity)
    large = present & (longest >= 1.5 * _STEP) & (longest < _LONGEST)
    if not mask_bits(large):
        return
    job.largest_face = max(job.largest_face, across_lanes(np.where(large, area, 0), np.maximum)[0])
    second, third = squares[1] == square, squares[2] == square
    start, edge = chosen(second, b, chosen(third, c, a)), chosen(second, bc, chosen(third, ca, ab))
    to_apex = subtracted(chosen(second, a, chosen(third, b, c)), start)
    rows = np.where(large, _steps(2 * area / longest), 0)
    for row in range(_most(rows)):
        rise = (row + 0.5) / rows
        points = np.where(rows > row, _steps(longest * (1 - rise)), 0)
        left, spacing = added(start, scaled(to_apex, rise)), (1 - rise) / points
        share = 2 * area * spacing / rows
        for point in range(_most(points)):
            place = added(left, scaled(edge, spacing * (point + 0.5)))
            _queue(job, mask_bits(points > point), place, share, opacity)


def _most(counts: Lanes) -> int:
    return int(across_lanes(counts, np.maximum)[0])


def _steps(length: Lanes) -> Lanes:
    return np.floor(length * (1 / _STEP)) + 1


def _queue(job: VoxelJob, lanes: int, place: Vector, area: Lanes, opacity: float) -> None:
    picks = set_lanes(lanes)
    for axis in range(3):
        store(job.queue, axis * _STRIDE + job.queued, permuted(place[axis], picks))
    store(job.queue, 3 * _STRIDE + job.queued, permuted(area, picks))
    job.queued += bit_count(lanes)
    if job.queued >= _QUEUE_LENGTH:
        _sum_queue(job, opacity)


def _sum_queue(job: VoxelJob, opacity: float) -> None:
    for at in range(0, job.queued, LANES):
        x, y, z = load(job.queue, at), load(job.queue, _STRIDE + at), load(job.queue, 2 * _STRIDE + at)
        area, cells = load(job.queue, 3 * _STRIDE + at), _cells(job, x, y, z)
        terms = x * area, y * area, z * area, area, area * opacity
        for row in range(len(terms)):
            store(job.square, row * LANES, terms[row])
        store_columns(job.terms, 0, LANES, job.square)
        for lane in range(min(LANES, job.queued - at)):
            _add(job, cells[lane], load(job.terms, lane * LANES))
    job.queued = 0


def _cells(job: VoxelJob, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    sides = job.sides
    x, y, z = _clamped(x, sides[0]), _clamped(y, sides[1]), _clamped(z, sides[2])
    brick = ((x >> 2) * (sides[1] + 3 >> 2) + (y >> 2)) * (sides[2] + 3 >> 2) + (z >> 2)
    return brick * BRICK + ((x & 3) << 4 | (y & 3) << 2 | z & 3)


def _clamped(values: Lanes, side: int) -> Lanes:
    return ints(np.minimum(np.maximum(values, 0), side - 1))


def _add(job: VoxelJob, cell: int, values: Lanes) -> None:
    """`sums` has room for any real surface; past that, new voxels go to its first row, which is not read."""
    start = job.brick_starts[cell >> 6]
    if not start:
        job.brick_count += 1
        start = job.brick_starts[cell >> 6] = job.brick_count * BRICK
        for first in range(start, start + BRICK, LANES):
            store(job.bricks, first, ints(0))
    voxel = start + (cell & BRICK - 1)
    # Whether a voxel is new is as good as random, so nothing branches on it.
    free = (job.count + 1) * LANES
    store(job.sums, free, floats(0))
    is_new = (job.bricks[voxel] == 0) & (free + LANES < len(job.sums))
    at = job.bricks[voxel] = job.bricks[voxel] + free * is_new
    job.count += is_new
    store(job.sums, at, load(job.sums, at) + values)
