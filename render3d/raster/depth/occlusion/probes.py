"""Lists the points at which visibility is tested, and reads grids of the results."""

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANES,
    Lanes,
    bit_count,
    call,
    floats,
    gather_pairs,
    load,
    mask_bits,
    permuted,
    set_lanes,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import GRID_BITS
from render3d.raster.depth.records.tile import (
    PROBES,
    Probes,
    Queue,
)
from render3d.shading.lens import Lens
from render3d.shading.vectors import Vector


def add_probes(probes: Probes, lanes: int, target: Lanes, place: Vector, normal: Vector) -> None:
    """`place` is a pixel of the frame, and a nearness."""
    picks = set_lanes(lanes)
    store(probes.target, probes.count, permuted(target, picks))
    for axis in range(3):
        store(probes.place, axis * PROBES + probes.count, permuted(place[axis], picks))
        store(probes.normal, axis * PROBES + probes.count, permuted(normal[axis], picks))
    probes.count += bit_count(lanes)


def run_probes(job: Job, probes: Probes, on_floor: bool) -> None:
    probes.on_floor = on_floor
    if probes.count:
        for end in range(probes.count, 3 * PROBES, PROBES):
            store(probes.place, end, floats(probes.place[end - 1]))
            store(probes.normal, end, floats(probes.normal[end - 1]))
        call(job.stages.find_visibility, job, probes)


def depth_tolerance(lens: Lens, nearness: Lanes, normal: Vector) -> Lanes:
    """How far the nearness may differ across a grid's cell on one surface: more where that is seen aslant."""
    slant = np.maximum(np.abs(normal[2]), 0.1)
    return (3 << GRID_BITS) * lens.pixel_size * (nearness if lens.perspective else floats(1)) / slant


def queued_lanes(queue: Queue, at: int) -> int:
    """The bits of the lanes from `at` that hold a fragment."""
    return ALL >> max(LANES + at - queue.count, 0)


def are_close(point: Lanes) -> bool:
    return mask_bits((point >= point[0]) & (point < point[0] + LANES)) == ALL


def point_pairs(grid: Lanes, row: int, point: Lanes, close: bool) -> tuple[Lanes, Lanes]:
    """Most fragments of a queue lie side by side, and then two loads hold all their points."""
    if close:
        first = point[0]
        return permuted(load(grid, row + first), point - first), permuted(
            load(grid, row + first + 1), point - first
        )
    return gather_pairs(grid, point + row)
