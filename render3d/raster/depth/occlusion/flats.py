"""Visibility on large flat faces, such as walls, found over the whole frame so that it can be smoothed.

They are rasterized at the points of the tiles' own grids, which take these values where they show the same.
"""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    doubles,
    floats,
    gather,
    ints,
    load,
    lowest_bit,
    mask_bits,
    store,
    store_where,
)
from render3d.numeric.corners import highest, lowest
from render3d.pipeline.drawlist import NORMAL, UV, FaceRun
from render3d.raster.depth.occlusion.floor_lookup import floor_likeness
from render3d.raster.depth.occlusion.probes import add_probes, depth_tolerance, run_probes
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import GRID_BITS, FlatGrid
from render3d.raster.depth.records.tile import GRID_POINTS, PROBES, Probes
from render3d.raster.depth.shade.surfaces import Three, face_normal
from render3d.raster.depth.visibility.setup import Corners, at_corners, corners_of, doubled_area, slopes
from render3d.shading.vectors import Vector, dot, unit_vector

# Planes of FlatGrid, after the four visibilities.
_NEARNESS, _NORMAL, CLEARANCE, PLANES = 4, 5, 8, 10
_STEP = 1 << GRID_BITS
_LEAST_SPAN = 5 * _STEP  # pixels
_SAME_NORMAL = 0.99995  # the cosine of half a degree
_OVERLAP = 1e-6  # of a step, so that no point falls between two faces
_FAR = 1e4


def fill_flat_grid(job: Job, probes: Probes) -> None:
    """Rows `first_row` to `end_row` of it."""
    grid = job.occlusion.flats
    size, first, end = grid.rows * grid.columns, job.first_row * grid.columns, job.end_row * grid.columns
    for plane in range(CLEARANCE):
        for at in range(plane * size + first, plane * size + end, LANES):
            store(grid.planes, at, floats(0))
    for index in range(len(job.runs)):
        run = job.runs[index]
        material = job.materials[run.material]
        if material.lit and not (run.translucent or material.has_transmission):
            for face in range(run.first, run.first + run.count, LANES):
                _draw_faces(job, run, face, run.has_normals and not material.flat)
    probes.count, probes.stride = 0, 1
    for at in range(first, end, LANES):
        nearness, normal = _surface(grid, at)
        x, y = (
            floats(ints(LANE_NUMBERS) + at % grid.columns) * _STEP + 0.5,
            floats(at // grid.columns * _STEP + 0.5),
        )
        wanted = (nearness > 0) & (floor_likeness(job, x, y, nearness, normal) < 1)
        store(grid.planes, _NEARNESS * size + at, np.where(wanted, nearness, 0))
        add_probes(probes, mask_bits(wanted), ints(LANE_NUMBERS) + at, (x, y, nearness), normal)
        if probes.count > GRID_POINTS - LANES or at + LANES == end:
            run_probes(job, probes, False)
            for index in range(probes.count):
                for plane in range(4):
                    grid.planes[plane * size + probes.target[index]] = probes.visibility[
                        plane * PROBES + index
                    ]
            probes.count = 0


def _draw_faces(job: Job, run: FaceRun, first: int, smooth: bool) -> None:
    faces, end = ints(LANE_NUMBERS) + first, run.first + run.count
    corners = corners_of(job, np.minimum(faces, end - 1))
    xs, ys = at_corners(job.x, corners), at_corners(job.y, corners)
    area, span = doubled_area(xs, ys), np.maximum(highest(xs) - lowest(xs), highest(ys) - lowest(ys))
    shown = area != 0 if run.double_sided else area < 0
    large = mask_bits((faces < end) & shown & (span > _LEAST_SPAN))
    if large and smooth:
        large &= mask_bits(_are_flat(job, corners))
    if not large:
        return
    nearness = at_corners(job.nearness, corners)
    normal = unit_vector(face_normal(job.lens[0], xs, ys, nearness))
    while large:
        lane = lowest_bit(large)
        x, y = _in_steps(_in_lane(xs, lane)), _in_steps(_in_lane(ys, lane))
        _draw_face(job, x, y, _in_lane(nearness, lane), _in_lane(normal, lane))
        large &= large - 1


def _are_flat(job: Job, corners: Corners) -> Lanes:
    """Whether the normals of their corners agree."""
    turn, size = floats(0), floats(0)
    for row in range(NORMAL, UV):
        start = row * len(job.x)
        a, b, c = at_corners(job.attributes, (corners[0] + start, corners[1] + start, corners[2] + start))
        turn, size = turn + (b - a) * (b - a) + (c - a) * (c - a), size + a * a
    return turn <= size * (8 * (1 - _SAME_NORMAL))


def _in_lane(values: Vector, lane: int) -> Three:
    return values[0][lane], values[1][lane], values[2][lane]


def _in_steps(pixels: Three) -> Three:
    return (pixels[0] - 0.5) / _STEP, (pixels[1] - 0.5) / _STEP, (pixels[2] - 0.5) / _STEP


def _draw_face(job: Job, xs: Three, ys: Three, values: Three, normal: Three) -> None:
    """By the span of each row, so that a sliver costs no more than its length."""
    grid, (slope_x, slope_y) = job.occlusion.flats, slopes(xs, ys, values)
    planes, size, sign = grid.planes, grid.rows * grid.columns, 1.0 if doubled_area(xs, ys) > 0 else -1.0
    top = int(np.ceil(max(min(ys[0], ys[1], ys[2]), job.first_row)))
    for row in range(top, int(np.floor(min(max(ys[0], ys[1], ys[2]), job.end_row - 1))) + 1):
        left, right = 0.0, grid.columns - 1.0
        for corner in range(3):
            rise = ys[corner] - ys[corner - 1]
            crossing = xs[corner] + (xs[corner] - xs[corner - 1]) * (row - ys[corner]) / rise
            left = max(left, crossing - _OVERLAP) if rise * sign < 0 else left
            right = min(right, crossing + _OVERLAP) if rise * sign > 0 else right
        if not left <= right:
            continue
        for column in range(int(left) & -LANES, int(right) + 1, LANES):
            at, x = row * grid.columns + column, doubles(LANE_NUMBERS) + column
            nearness = floats((x - xs[0]) * slope_x + (values[0] + (row - ys[0]) * slope_y))
            wins = (x >= left) & (x <= right) & (nearness > load(planes, _NEARNESS * size + at))
            store_where(planes, _NEARNESS * size + at, wins, nearness)
            for axis in range(3):
                store_where(planes, (_NORMAL + axis) * size + at, wins, floats(normal[axis]))


def _surface(grid: FlatGrid, at: int) -> tuple[Lanes, Vector]:
    planes, size = grid.planes, grid.rows * grid.columns
    first = _NORMAL * size + at
    return load(planes, _NEARNESS * size + at), (
        load(planes, first),
        load(planes, first + size),
        load(planes, first + 2 * size),
    )


def _are_alike(job: Job, own: tuple[Lanes, Vector], other: tuple[Lanes, Vector]) -> Lanes:
    is_level = np.abs(own[0] - other[0]) < depth_tolerance(job.lens[0], own[0], own[1])
    alike: Lanes = (other[0] > 0) & is_level & (dot(own[1], other[1]) > _SAME_NORMAL)
    return alike


def measure_clearance(job: Job) -> None:
    """How many steps each point is from its plane's rim, along its row and along its column."""
    grid = job.occlusion.flats
    planes, columns, size = grid.planes, grid.columns, grid.rows * grid.columns
    across, down = CLEARANCE * size, (CLEARANCE + 1) * size
    for at in range(0, size, LANES):
        own, places = _surface(grid, at), ints(LANE_NUMBERS) + at % columns
        # The frame's sides are no rim.
        inner = (places == 0) | _are_alike(job, own, _surface(grid, at - 1))
        inner &= (places == columns - 1) | _are_alike(job, own, _surface(grid, at + 1))
        store(planes, across + at, np.where(inner, _FAR, 0.0))
        inner = _are_alike(job, own, _surface(grid, at - columns * (at >= columns)))
        inner &= _are_alike(job, own, _surface(grid, at + columns * (at < size - columns)))
        above = load(planes, down + at - columns) + 1 if at >= columns else floats(_FAR)
        store(planes, down + at, np.where(inner, above, 0))
    for at in range(down + size - columns - LANES, down - 1, -LANES):
        store(planes, at, np.minimum(load(planes, at), load(planes, at + columns) + 1))
    for start in range(across, down, columns):
        distance = _FAR
        for at in range(start, start + columns):
            planes[at] = distance = min(distance + 1, planes[at])
        for at in range(start + columns - 1, start - 1, -1):
            planes[at] = distance = min(distance + 1, planes[at])


def read_flats(
    job: Job, point: Lanes, nearness: Lanes, normal: Vector
) -> tuple[Lanes, tuple[Lanes, Lanes, Lanes, Lanes]]:
    """Whether some points of the grid lie on these surfaces, and their visibilities."""
    planes, size = job.occlusion.flats.planes, job.occlusion.flats.rows * job.occlusion.flats.columns
    first = point + _NORMAL * size
    theirs = gather(planes, first), gather(planes, first + size), gather(planes, first + 2 * size)
    return _are_alike(job, (nearness, normal), (gather(planes, point + _NEARNESS * size), theirs)), (
        gather(planes, point),
        gather(planes, point + size),
        gather(planes, point + 2 * size),
        gather(planes, point + 3 * size),
    )
