"""Finds visibility on a coarse grid over the tile, and upsamples it to fragments by depth and normal.

A fragment that matches none of the four grid points around it, as on a thin edge, is tested by itself.
"""

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    call,
    float_bits,
    floats,
    from_bits,
    gather,
    ints,
    load,
    lowest_bit,
    mask_bits,
    store,
    store_where,
)
from render3d.raster.depth.occlusion.flats import read_flats
from render3d.raster.depth.occlusion.floor_lookup import floor_likeness, read_floor
from render3d.raster.depth.occlusion.probes import (
    add_probes,
    are_close,
    depth_tolerance,
    point_pairs,
    queued_lanes,
    run_probes,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import GRID_BITS
from render3d.raster.depth.records.tile import (
    GRID_COLUMNS,
    GRID_POINTS,
    GROUP_SIZE,
    PROBES,
    SAMPLE_GRID,
    STRIDE,
    TILE_WIDTH,
    Queue,
    Tile,
)
from render3d.raster.depth.samples import lanes_of_mask
from render3d.raster.depth.shade.rows import NEARNESS, NORMAL, VISIBILITY, load_vector
from render3d.shading.vectors import Vector, dot, saturate, unit_vector

_STEP = 1 << GRID_BITS
# Rows of Tile.grid: nearness; the normal in 10 bits a component; and the four visibilities in 15 bits each.
_NEARNESS, _NORMAL, _RED_GREEN, _BLUE_SPECULAR = (row * PROBES for row in range(4))
_BAND = 3  # rows of the grid
_ONE = 2**15 - 1
_LEAST_WEIGHT = 0.04
_WORTH_A_GRID = 48  # fragments of one translucent face that no grid point matches
_Sums = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


def fill_visibility_grid(job: Job, tile: Tile, surface: int) -> None:
    """On the opaque faces, or on the plane of one surface if that is not -1."""
    probes, pattern, planes = tile.probes, job.patterns[tile.pattern], tile.surfaces.planes
    probes.count, probes.stride, flats = 0, 1, job.occlusion.flats
    for at in range(0, GRID_POINTS, LANES):
        store(tile.grid, _NEARNESS + at, ints(0))
    for at in range(0, GRID_POINTS, LANES):
        column, row = _in_bands(ints(LANE_NUMBERS) + at)
        # The last column and row lie on the tile's last pixels, beside the next tile's first.
        x, y = column << GRID_BITS, row << GRID_BITS
        wanted = (x < tile.width + _STEP) & (y < tile.height + _STEP)
        x, y = np.minimum(x, tile.width - 1), np.minimum(y, tile.height - 1)
        surfaces = ints(surface)
        if surface < 0:
            face_id = gather(tile.face_id, (y * TILE_WIDTH + x) * 4)
            wanted &= face_id >= 0
            surfaces = np.where(wanted, gather(job.entry_surfaces, np.maximum(face_id, 0)), 0)
        if not mask_bits(wanted):
            continue
        across, down = (
            floats(x) + pattern.grid_x[0] / SAMPLE_GRID,
            floats(y) + pattern.grid_y[0] / SAMPLE_GRID,
        )
        corner = surfaces * GROUP_SIZE
        nearness = _plane_at(planes, corner, across, down)
        normal = unit_vector(
            (
                _plane_at(planes, corner + 1, across, down),
                _plane_at(planes, corner + 2, across, down),
                _plane_at(planes, corner + 3, across, down),
            )
        )
        place, point = (across + tile.left, down + tile.top, nearness), row * GRID_COLUMNS + column
        lanes = mask_bits(
            wanted & (nearness > 0) & (floor_likeness(job, place[0], place[1], nearness, normal) < 1)
        )
        if lanes and len(flats.planes):
            shared = (y + (tile.top + _STEP - 1) >> GRID_BITS) * flats.columns + (
                x + (tile.left + _STEP - 1) >> GRID_BITS
            )
            found, visibility = read_flats(job, shared, nearness, normal)
            _write_points(tile, lanes & mask_bits(found), point, (nearness, normal), visibility)
            lanes &= ~mask_bits(found)
        add_probes(probes, lanes, point, place, normal)
    run_probes(job, probes, False)
    _copy_probes_to_grid(tile)
    tile.has_grid = True


def _in_bands(number: Lanes) -> tuple[Lanes, Lanes]:
    """The column and row of grid points, in an order that keeps each eight close, and so their texels."""
    place = ints((floats(number) + 0.5) * (1 / _BAND))
    band = ints((floats(place) + 0.5) * (1 / GRID_COLUMNS))
    return place - band * GRID_COLUMNS, number + (band - place) * _BAND


def _copy_probes_to_grid(tile: Tile) -> None:
    probes = tile.probes
    for at in range(0, probes.count, LANES):
        own, seen = probes.normal, probes.visibility
        normal = load(own, at), load(own, PROBES + at), load(own, 2 * PROBES + at)
        visibility = (
            load(seen, at),
            load(seen, PROBES + at),
            load(seen, 2 * PROBES + at),
            load(seen, 3 * PROBES + at),
        )
        lanes, nearness = ALL >> max(LANES + at - probes.count, 0), load(probes.place, 2 * PROBES + at)
        _write_points(tile, lanes, load(probes.target, at), (nearness, normal), visibility)


def _write_points(
    tile: Tile,
    lanes: int,
    points: Lanes,
    surface: tuple[Lanes, Vector],
    seen: tuple[Lanes, Lanes, Lanes, Lanes],
) -> None:
    nearness, (x, y, z) = float_bits(surface[0]), surface[1]
    normal = _ten_bits(x) | _ten_bits(y) << 10 | _ten_bits(z) << 20
    red_green, blue_specular = _paired(seen[0], seen[1]), _paired(seen[2], seen[3])
    while lanes:
        lane = lowest_bit(lanes)
        point = points[lane]
        tile.grid[_NEARNESS + point], tile.grid[_NORMAL + point] = nearness[lane], normal[lane]
        tile.grid[_RED_GREEN + point], tile.grid[_BLUE_SPECULAR + point] = (
            red_green[lane],
            blue_specular[lane],
        )
        lanes &= lanes - 1


def _paired(low: Lanes, high: Lanes) -> Lanes:
    return ints(low * _ONE) | ints(high * _ONE) << 16


def _plane_at(planes: Lanes, index: Lanes, x: Lanes, y: Lanes) -> Lanes:
    return gather(planes, index + LANES) * x + gather(planes, index + 2 * LANES) * y + gather(planes, index)


def _ten_bits(component: Lanes) -> Lanes:
    return ints(saturate(component * 0.5 + 0.5) * 1023 + 0.5)


def sample_visibility(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills the rows of VISIBILITY."""
    probes = tile.probes
    if len(job.occlusion.floor.visibility) and read_floor(job, tile, queue):
        return
    if not tile.has_grid and not tile.layered:
        call(job.stages.fill_visibility_grid, job, tile, -1)
    for attempt in range(2):
        _upsample(job, tile, queue)
        if attempt or not tile.layered or probes.count < _WORTH_A_GRID:
            break
        surface = queue.surface[probes.target[probes.count - _WORTH_A_GRID]]
        if surface != queue.surface[probes.target[probes.count - 1]]:
            break
        call(job.stages.fill_visibility_grid, job, tile, surface)
    probes.stride = 4 if tile.layered else 2
    run_probes(job, probes, False)
    for index in range(probes.count):
        for row in range(4):
            tile.shading[VISIBILITY + row * STRIDE + probes.target[index]] = probes.visibility[
                row * PROBES + index
            ]


def _upsample(job: Job, tile: Tile, queue: Queue) -> None:
    """Leaves the fragments that it cannot do among the probes."""
    lens, pattern = job.lens[0], job.patterns[tile.pattern]
    tile.probes.count = 0
    for at in range(0, queue.count, LANES):
        x, y = load(queue.x, at), load(queue.y, at)
        nearness, normal = load(tile.main, NEARNESS + at), load_vector(tile.main, NORMAL + at)
        missed = elsewhere = ALL - (tile.on_floor[at // LANES] if len(job.occlusion.floor.visibility) else 0)
        if tile.has_grid and elsewhere:
            across = np.maximum(x - pattern.grid_x[0] / SAMPLE_GRID, 0) * (1 / _STEP)
            down = np.maximum(y - pattern.grid_y[0] / SAMPLE_GRID, 0) * (1 / _STEP)
            column, row = ints(across), ints(down)
            right, lower, point = across - floats(column), down - floats(row), row * GRID_COLUMNS + column
            fragment = nearness, 1 / depth_tolerance(lens, nearness, normal), normal
            sums = floats(0), floats(0), floats(0), floats(0), floats(0)
            for side in range(2):
                weight = (lower if side else 1 - lower) + 0.02
                sums = _with_row(sums, tile.grid, point + side * GRID_COLUMNS, fragment, right, weight)
            scale = (1 / _ONE) / sums[4]
            for channel in range(4):
                store_where(
                    tile.shading,
                    VISIBILITY + channel * STRIDE + at,
                    lanes_of_mask(elsewhere),
                    saturate(sums[channel] * scale),
                )
            missed &= ALL - mask_bits(sums[4] > _LEAST_WEIGHT)
        missed &= queued_lanes(queue, at)
        if missed:
            add_probes(
                tile.probes, missed, ints(LANE_NUMBERS) + at, (x + tile.left, y + tile.top, nearness), normal
            )


def _with_row(
    sums: _Sums, grid: Lanes, point: Lanes, fragment: tuple[Lanes, Lanes, Vector], right: Lanes, weight: Lanes
) -> _Sums:
    close = are_close(point)
    nearness, normal = point_pairs(grid, _NEARNESS, point, close), point_pairs(grid, _NORMAL, point, close)
    red_green, blue_specular = (
        point_pairs(grid, _RED_GREEN, point, close),
        point_pairs(grid, _BLUE_SPECULAR, point, close),
    )
    for side in range(2):
        share = (
            weight
            * ((right if side else 1 - right) + 0.02)
            * _likeness(fragment, nearness[side], normal[side])
        )
        sums = (
            sums[0] + share * floats(red_green[side] & _ONE),
            sums[1] + share * floats(red_green[side] >> 16),
            sums[2] + share * floats(blue_specular[side] & _ONE),
            sums[3] + share * floats(blue_specular[side] >> 16),
            sums[4] + share,
        )
    return sums


def _likeness(fragment: tuple[Lanes, Lanes, Vector], nearness: Lanes, normal: Lanes) -> Lanes:
    own_nearness, strictness, own_normal = fragment
    packed = (
        floats(normal & 1023) - 511.5,
        floats(normal >> 10 & 1023) - 511.5,
        floats(normal >> 20 & 1023) - 511.5,
    )
    facing = saturate(dot(own_normal, packed) * (7 / 511.5) - 6)
    level = saturate(2 - 2 * np.abs(from_bits(nearness) - own_nearness) * strictness)
    return np.where(nearness > 0, facing * facing * level, 0)
