"""Finds and smooths the grids of visibility that span a frame: the floor's, and that of large flat faces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import dot, transform_directions
from render3d.jit.kernels import Kernel
from render3d.jit.lanes import LANES
from render3d.jit.loader import load_kernels, run
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.view import view_axes
from render3d.raster.depth.occlusion.flats import CLEARANCE, PLANES, fill_flat_grid, measure_clearance
from render3d.raster.depth.occlusion.floor import fill_floor_grid, finish_floor_grid
from render3d.raster.depth.occlusion.smoothing import Smoothing, smooth_visibility
from render3d.raster.depth.records.job import Job, geometry_fields
from render3d.raster.depth.records.occlusion import GRID_BITS, FlatGrid, FloorGrid
from render3d.raster.depth.records.tile import Probes
from render3d.shading.lens import Lens
from render3d.workers import in_parallel

_FLOOR_ROWS = 150  # at most, and no closer than four pixels
_FLOOR_BLUR, _FLAT_BLUR = 1 / 16, 1 / 9  # of the frame's height: the widest step of smoothing
_LARGE = 1e30


def add_floor_grid(
    record: NDArray[Any],
    draw_list: DrawList,
    floor: tuple[Floats, float],
    fields: dict[str, Any],
    scratch: Scratch,
    threads: int,
) -> None:
    view, lens = draw_list.view, Lens.read(draw_list.lens)
    normal = transform_directions(view_axes(view.camera), floor[0])
    drop = (floor[1] - dot(floor[0], view.camera.position)) / view.unit
    if (drop if lens.perspective else normal[2]) > -1e-12:
        return  # seen from below
    slopes = normal[:2] * (lens.pixel_width, lens.pixel_size) / (drop if lens.perspective else normal[2])
    middle = normal[2] / drop if lens.perspective else 2 + lens.first_depth - drop / normal[2]
    corner = middle - slopes[0] * lens.center_x - slopes[1] * lens.center_y
    spacing = max(min(view.size) / _FLOOR_ROWS, 4.0)
    columns, rows = (int(side / spacing) + 3 for side in view.size)
    columns += -columns % LANES
    size = rows * columns
    planes = scratch.array("floor grid", (6 * size + LANES,), np.float32)
    grid = record["floor"] = FloorGrid.row(
        {
            "visibility": planes,
            "rows": rows,
            "columns": columns,
            "spacing": spacing,
            "nearness": np.clip([*slopes, corner], -_LARGE, _LARGE),
            "normal": normal,
        }
    )
    _fill(fill_floor_grid, {"occlusion": record, **fields}, rows, threads)
    planes[5 * size : 6 * size] = planes[size : 2 * size]
    _smooth(planes, (rows, columns), planes[:0], min(view.size) * _FLOOR_BLUR / spacing, scratch)
    run(finish_floor_grid, grid)


def add_flat_grid(
    record: NDArray[Any], draw_list: DrawList, fields: dict[str, Any], scratch: Scratch, threads: int
) -> None:
    load_kernels([fill_flat_grid, measure_clearance, smooth_visibility])
    columns, rows = ((side >> GRID_BITS) + 2 for side in draw_list.size)
    columns += -columns % LANES
    size = rows * columns
    planes = scratch.array("flat grid", (PLANES * size + LANES,), np.float32)
    record["flats"] = FlatGrid.row({"planes": planes, "rows": rows, "columns": columns})
    fields = {"occlusion": record, **fields, **geometry_fields(draw_list.triangles)}
    _fill(fill_flat_grid, fields, rows, threads)
    run(measure_clearance, Job.row(fields))
    widest = min(draw_list.size) * _FLAT_BLUR / (1 << GRID_BITS)
    _smooth(planes, (rows, columns), planes[CLEARANCE * size :], widest, scratch)


def _fill(kernel: Kernel, fields: dict[str, Any], rows: int, threads: int) -> None:
    def fill(share: int) -> None:
        own = {"first_row": rows * share // threads, "end_row": rows * (share + 1) // threads}
        run(kernel, Job.row(fields | own), Probes.zeros(1))

    in_parallel(fill, range(threads))


def _smooth(
    planes: Floats, shape: tuple[int, int], clearance: Floats, widest: float, scratch: Scratch
) -> None:
    rows, columns = shape
    blurred, half_blurred = spare = scratch.array("smoothing", (2, 4 * rows * columns + LANES), np.float32)
    spare[:, -LANES:] = 0
    arrays = {"visibility": planes, "clearance": clearance, "blurred": blurred, "half_blurred": half_blurred}
    run(
        smooth_visibility,
        Smoothing.row({"rows": rows, "columns": columns, "widest_step": int(widest), **arrays}),
    )
