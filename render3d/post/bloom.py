"""Bloom: light beyond white spreads into a glow.

The light is filtered down to ever coarser grids and back up, and each grid adds its share. The filter is a
cubic B-spline, so a grid's blur is all but a Gaussian, wherever a source lies in its cells.
"""

import functools
import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from render3d.image.frame import Frame
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, store, store_where
from render3d.jit.loader import load_kernels, run
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Floats, Ints
from render3d.post.glow import add_glow, padded, with_glow
from render3d.post.request import Draw, FrameRequest

# Cells in the frame's height, and the share of the light that is blurred by about one such cell.
_GRIDS = ((256, 0.16), (128, 0.2), (64, 0.2), (32, 0.16), (16, 0.12), (8, 0.08))
_UNSPREAD = 0.08  # stays on the source, whose core it makes hot
_MARGIN = 3  # cells around the frame, for light that leaves it and returns


class _Axis(NamedTuple):
    """A row or column of a grid, centred on the frame."""

    cells: int
    cell: float  # pixels


class Resampling(Record):
    source: Lanes = pointer(np.float32)  # three padded planes, as is the target
    target: Lanes = pointer(np.float32)
    rows: Lanes = pointer(np.int32)  # (taps, padded height)
    row_weights: Lanes = pointer(np.float32)
    columns: Lanes = pointer(np.int32)  # (taps, padded width)
    column_weights: Lanes = pointer(np.float32)
    line: Lanes = pointer(np.float32)
    source_width: int
    width: int
    height: int
    kept: float  # of what the target holds


def add_bloom(request: FrameRequest, draw: Draw) -> Frame:
    frame = draw(replace(request, planes=request.planes | {"overexposure"}))
    if frame.overexposure is None or not frame.overexposure.any():
        return frame
    load_kernels([resample_light, add_glow])
    (width, height), strength = request.snapshot.size, request.snapshot.bloom
    cells = [max(height / count, 1.0) for count, _ in _GRIDS]
    grids = [(_Axis(height, 1.0), _Axis(width, 1.0))]
    grids += [(_axis(height, cell), _axis(width, cell)) for cell in cells]
    lights = [padded(frame.overexposure)]
    for fine, coarse in pairwise(grids):
        lights.append(np.zeros((3, coarse[0].cells * coarse[1].cells + LANES), np.float32))
        _resample(lights[-2], fine, lights[-1], coarse, 0)
    shares = [strength * share for share in (_UNSPREAD, *(share for _, share in _GRIDS))]
    lights[-1] *= np.float32(shares[-1])
    for level in reversed(range(len(_GRIDS))):
        _resample(lights[level + 1], grids[level + 1], lights[level], grids[level], shares[level])
    return replace(frame, color=with_glow(frame.color, lights[0], request.straight, "hot"))


def _axis(pixels: int, cell: float) -> _Axis:
    return _Axis(pixels if cell == 1 else math.ceil(pixels / cell) + 2 * _MARGIN, cell)


def _resample(
    source: Floats, old: tuple[_Axis, _Axis], target: Floats, new: tuple[_Axis, _Axis], kept: float
) -> None:
    (rows, row_weights), (columns, column_weights) = _taps(old[0], new[0]), _taps(old[1], new[1])
    fields = {
        "source": source,
        "target": target,
        "rows": rows,
        "row_weights": row_weights,
        "columns": columns,
        "column_weights": column_weights,
        "line": np.empty(old[1].cells + LANES, np.float32),
        "source_width": old[1].cells,
        "width": new[1].cells,
        "height": new[0].cells,
        "kept": kept,
    }
    run(resample_light, Resampling.row(fields))


@functools.lru_cache(64)
def _taps(old: _Axis, new: _Axis) -> tuple[Ints, Floats]:
    """The old cells that each new one reads, and their weights, as (taps, new cells + LANES)."""
    reach = max(new.cell / old.cell, 1.0)
    centers = (np.arange(new.cells + LANES) - (new.cells - 1) / 2) * new.cell / old.cell + (old.cells - 1) / 2
    cells = np.floor(centers - 2 * reach) + 1 + np.arange(math.ceil(4 * reach))[:, None]
    outer, inner = (np.maximum(end - np.abs(cells - centers) / reach, 0) for end in (2, 1))
    weights = outer * outer * outer - 4 * inner * inner * inner
    weights *= ((cells >= 0) & (cells < old.cells)) / weights.sum(axis=0)
    return np.clip(cells, 0, old.cells - 1).astype(np.int32), weights.astype(np.float32)


def resample_light(job: Resampling) -> None:
    for channel in range(3):
        source, target = channel * (len(job.source) // 3), channel * (len(job.target) // 3)
        for y in range(job.height):
            for x in range(0, job.source_width, LANES):
                total = floats(0)
                for tap in range(y, len(job.rows), job.height + LANES):
                    total += (
                        load(job.source, source + job.rows[tap] * job.source_width + x) * job.row_weights[tap]
                    )
                store(job.line, x, total)
            for x in range(0, job.width, LANES):
                at = target + y * job.width + x
                total = load(job.target, at) * job.kept
                for tap in range(x, len(job.columns), job.width + LANES):
                    total += gather(job.line, load(job.columns, tap)) * load(job.column_weights, tap)
                store_where(job.target, at, ints(LANE_NUMBERS) + x < job.width, total)
