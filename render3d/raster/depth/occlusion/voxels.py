"""Sums the area of triangles into the voxels that they cross."""

import math

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, store
from render3d.jit.records import Record, inline, pointer
from render3d.shading.vectors import Vector, cross, dot, subtracted

BRICK = 64  # voxels
_STEP = 0.6  # voxels between the points that stand for a large triangle
_LONGEST = 2048.0  # no finite edge inside the grid is longer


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


def voxelize(job: VoxelJob) -> None:
    for instance in range(len(job.opacities)):
        first_vertex, end = job.ranges[3 * instance], job.ranges[3 * instance + 2]
        for first in range(job.ranges[3 * instance + 1], end, LANES):
            corner = np.minimum(ints(LANE_NUMBERS) + first, end - 1) * 3
            a = _placed(job, instance, gather(job.faces, corner) + first_vertex)
            b = _placed(job, instance, gather(job.faces, corner + 1) + first_vertex)
            c = _placed(job, instance, gather(job.faces, corner + 2) + first_vertex)
            _add_faces(job, a, b, c, min(LANES, end - first), job.opacities[instance])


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
    ab, bc, ca = subtracted(b, a), subtracted(c, b), subtracted(a, c)
    normal = cross(ab, bc)
    area = 0.5 * np.sqrt(dot(normal, normal))
    squares = dot(ab, ab), dot(bc, bc), dot(ca, ca)
    longest = np.sqrt(np.maximum(np.maximum(squares[0], squares[1]), squares[2]))
    x, y, z = (a[0] + b[0] + c[0]) * (1 / 3), (a[1] + b[1] + c[1]) * (1 / 3), (a[2] + b[2] + c[2]) * (1 / 3)
    cells = _cells(job, x, y, z)
    for lane in range(count):
        if longest[lane] < 1.5 * _STEP:
            _add(job, cells[lane], floats((x[lane], y[lane], z[lane], 1, opacity, 0, 0, 0)) * area[lane])
        elif longest[lane] < _LONGEST:
            start, end, apex = _corner(a, lane), _corner(b, lane), _corner(c, lane)
            if squares[1][lane] >= max(squares[0][lane], squares[2][lane]):
                start, end, apex = end, apex, start
            elif squares[2][lane] > squares[0][lane]:
                start, end, apex = apex, start, end
            _add_large_face(job, start, end, apex, longest[lane], area[lane], opacity)


def _corner(point: Vector, lane: int) -> Lanes:
    return floats((point[0][lane], point[1][lane], point[2][lane], 0, 0, 0, 0, 0))


def _add_large_face(
    job: VoxelJob, start: Lanes, end: Lanes, apex: Lanes, base: float, area: float, opacity: float
) -> None:
    """In rows along its longest edge, so that a sliver costs no more than its length."""
    rows = math.ceil(min(2 * area / (base * _STEP), _LONGEST)) or 1
    for row in range(rows):
        rise = (row + 0.5) / rows
        points = math.ceil(base * (1 - rise) / _STEP)
        left, step = start + (apex - start) * rise, (end - start) * ((1 - rise) / points)
        share = 2 * area * (1 - rise) / (rows * points)
        for first in range(0, points, LANES):
            along = floats(LANE_NUMBERS) + (first + 0.5)
            x, y, z = along * step[0] + left[0], along * step[1] + left[1], along * step[2] + left[2]
            cells = _cells(job, x, y, z)
            for lane in range(min(LANES, points - first)):
                _add(job, cells[lane], floats((x[lane], y[lane], z[lane], 1, opacity, 0, 0, 0)) * share)


def _cells(job: VoxelJob, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    sides = job.sides
    x, y, z = _clamped(x, sides[0]), _clamped(y, sides[1]), _clamped(z, sides[2])
    brick = ((x >> 2) * (sides[1] + 3 >> 2) + (y >> 2)) * (sides[2] + 3 >> 2) + (z >> 2)
    return brick * BRICK + ((x & 3) << 4 | (y & 3) << 2 | z & 3)


def _clamped(values: Lanes, side: int) -> Lanes:
    return ints(np.minimum(np.maximum(values, 0), side - 1))


def _add(job: VoxelJob, cell: int, values: Lanes) -> None:
    """`sums` has room for any real surface; past that, new voxels are left out."""
    start = job.brick_starts[cell >> 6]
    if not start:
        job.brick_count += 1
        start = job.brick_starts[cell >> 6] = job.brick_count * BRICK
        for first in range(start, start + BRICK, LANES):
            store(job.bricks, first, ints(0))
    voxel = start + (cell & BRICK - 1)
    at = job.bricks[voxel]
    if at:
        store(job.sums, at, load(job.sums, at) + values)
    elif (job.count + 1) * LANES < len(job.sums):
        job.count += 1
        job.bricks[voxel] = job.count * LANES
        store(job.sums, job.count * LANES, values)
