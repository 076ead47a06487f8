"""Runs the kernels over one pass: bins its primitives, then draws its rows of tiles on some threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.jit.kernels import Kernel
from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import Triangles
from render3d.raster.depth.composite.discs import bin_discs
from render3d.raster.depth.composite.strokes import bin_strokes
from render3d.raster.depth.patterns import Offsets, pack_patterns
from render3d.raster.depth.records.job import Job, Layer, geometry_fields
from render3d.raster.depth.records.tile import BINS_A_TILE, TILE_HEIGHT, TILE_WIDTH, Tile
from render3d.raster.depth.visibility.binning import bin_faces, sort_bins
from render3d.workers import in_parallel

_MOST_BIN_ENTRIES = 2**23  # with more, rows are drawn in two halves, to bound the memory


def draw_pass(
    triangles: Triangles,
    draw: Kernel,
    offsets: Offsets,
    fields: dict[str, Any],
    scratch: Scratch,
    threads: int,
    *arguments: NDArray[Any],
) -> None:
    """`fields` are those of the Job that are particular to the pass.

    `draw` is its kernel for tiles, which takes the job, a tile and `arguments`.
    """

    def draw_tiles(job: NDArray[Any], tile: NDArray[Any]) -> None:
        run(draw, job, tile, *arguments)

    patterns, margin = pack_patterns(offsets)
    job = Job.row(
        {
            "columns": -(-fields["width"] // TILE_WIDTH),
            **geometry_fields(triangles),
            "patterns": patterns,
            "sample_margin": margin,
            **fields,
        }
    )
    binned: dict[str, Kernel] = {"strokes": bin_strokes, "discs": bin_discs}
    binners = [bin_faces, *(binner for name, binner in binned.items() if len(fields.get(name, ())))]
    rows = range(fields.get("first_row", 0), fields.get("end_row", -(-fields["height"] // TILE_HEIGHT)))
    threads = min(threads, len(rows))
    if threads == 1:
        _draw_rows(job, binners, draw_tiles, rows, scratch)
        return

    def draw_share(share: int) -> None:
        own = rows[len(rows) * share // threads : len(rows) * (share + 1) // threads]
        _draw_rows(job.copy(), binners, draw_tiles, own, scratch.child(share))

    in_parallel(draw_share, range(threads))


def _draw_rows(
    job: NDArray[Any], binners: list[Kernel], draw: Callable[..., None], rows: range, scratch: Scratch
) -> None:
    capacity = max(scratch.room("bin entries", np.int32) // 3 - LANES, 2**18)
    bins, items, runs = scratch.array("bin entries", (3, capacity + LANES), np.int32)
    Job.assign(
        job,
        {
            "first_row": rows.start,
            "end_row": rows.stop,
            "next_tile": 0,
            "unsorted_bins": bins,
            "unsorted_items": items,
            "unsorted_runs": runs,
            "entry_count": 0,
        },
    )
    tile = scratch.array("tile", (1,), Tile.dtype)
    for binner in binners:
        run(binner, job, tile)
    count = int(job["entry_count"][0])
    if count > capacity:
        if count > _MOST_BIN_ENTRIES and len(rows) > 1:
            _draw_rows(job, binners, draw, rows[: len(rows) // 2], scratch)
            rows = rows[len(rows) // 2 :]
        else:
            scratch.array("bin entries", (3, count + LANES), np.int32)
        _draw_rows(job, binners, draw, rows, scratch)
        return

    tiles = len(rows) * int(job["columns"][0])
    bin_starts = scratch.array("bins", (tiles * BINS_A_TILE + 1,), np.int32)
    entries = scratch.array("entries", (5, count + LANES), np.int32)
    slopes = entries[3:].view(np.float32)
    Job.assign(
        job,
        {
            "items": entries[0],
            "item_runs": entries[1],
            "entry_surfaces": entries[2],
            "slopes_x": slopes[0],
            "slopes_y": slopes[1],
            "bin_starts": bin_starts,
        },
    )
    run(sort_bins, job)
    layers = max(scratch.room("layers", Layer.dtype) * 3 // 4, 2**14)
    while job["next_tile"][0] < tiles:
        room = {
            "layers": scratch.array("layers", (layers,), Layer.dtype),
            "sort_keys": scratch.array("sort keys", (max(layers, count),), np.int64),
            "stack": scratch.array("stack", (layers, 2 * LANES), np.int32),
        }
        if job["overexposure_plane"].any():
            room["layer_light"] = scratch.array("layer light", (layers, LANES), np.float32)
        Job.assign(job, room)
        draw(job, tile)
        layers = 2 * int(tile["layer_count"][0])
