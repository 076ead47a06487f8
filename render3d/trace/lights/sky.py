"""The panorama's light: looked up in any direction, and sampled by its brightness and the surface's side.

There is a table of directions for each of six sides that a normal can be on, so a floor wastes no samples
on the sky's lower half. A table is its inverse distribution on a grid, so stratified numbers stay so. An
entry is a direction, its density, and its light over that density.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.image.panorama import Panorama
from render3d.jit.lanes import LANES, Lanes, call, floats, ints, load, permuted, store
from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import atan2
from render3d.numeric.scratch import aligned
from render3d.raster.depth.shade.rows import load_vector, store_vector
from render3d.shading.ibl import equirect
from render3d.shading.ibl.octahedral import pack_texels, texel_pair
from render3d.shading.sampling import basis_from, out_of_basis
from render3d.shading.vectors import Vector, added, multiplied, rotated, saturate, tinted
from render3d.trace.paths.rows import (
    FAR,
    LIGHT,
    LIGHT_DENSITY,
    LIGHT_DISTANCE,
    LOBE_NORMAL,
    SKY_PAIR,
    SKY_TABLE,
    TOWARD,
    column_vector,
    gather_entries,
    random_pair,
    store_ints,
)
from render3d.trace.records import Sky, Trace, Work

_SIDE = 128  # of a table's grid
_FINEST = 1024  # rows of the panorama that mirrors show
_BEHIND = 0.06  # the weight of directions that a table's side does not face


@bounded_cache(entries=2)
def sky_fields(panorama: Panorama, sampled: bool) -> tuple[dict[str, Any], float]:
    """Those of a Sky that do not change from frame to frame, and the unit of their light."""
    own = max(len(panorama.radiance), equirect.HEIGHT)
    height = min(1 << own.bit_length() - 1, _FINEST)
    planes = equirect.resized(panorama.radiance, height)
    coarse = equirect.reduced(planes, equirect.HEIGHT)
    mean = float((equirect.luminance(coarse) * equirect.texel_shares(equirect.HEIGHT)).sum(dtype=np.float64))
    unit = math.ldexp(1, math.frexp(max(mean, 1e-20))[1])
    texels = pack_texels(planes.reshape(3, -1) * np.float32(1 / unit)).reshape(height, -1)
    texels = np.pad(np.pad(texels, ((0, 0), (1, 1)), "wrap"), ((1, 1), (0, 0)), "edge")
    fields: dict[str, Any] = {"texels": texels, "height": height}
    if sampled and mean > 0:
        fields["samples"], fields["inverse_totals"] = _tables(coarse * np.float32(1 / unit))
    return fields, unit


def _tables(planes: Floats) -> tuple[NDArray[Any], Floats]:
    height = planes.shape[1]
    brightness, colors = equirect.luminance(planes), planes.reshape(3, -1)
    tables, inverse_totals = aligned((6, _SIDE * _SIDE, LANES), np.float32), np.zeros(LANES, np.float32)
    numbers = np.arange(_SIDE * _SIDE)
    # A lattice: no two entries have the same quantile along either axis.
    down_quantiles = (numbers // _SIDE + (numbers * 49 % _SIDE + 0.5) / _SIDE) / _SIDE
    across_quantiles = (numbers % _SIDE + (numbers // _SIDE * 49 % _SIDE + 0.5) / _SIDE) / _SIDE
    for side, table in enumerate(tables):
        density = brightness * _facing(equirect.texel_directions(height)[side // 2] * (1 - 2 * (side % 2)))
        sums = np.concatenate([[0], np.cumsum(density * equirect.texel_shares(height), dtype=np.float64)])
        row_sums = sums[:: 2 * height]
        row, down = _inverse(row_sums, down_quantiles * sums[-1])
        cell, across = _inverse(sums, row_sums[row] + across_quantiles * (row_sums[row + 1] - row_sums[row]))
        table[:, :3] = equirect.direction_at(
            (cell % (2 * height) + across) / (2 * height), (row + down) / height
        ).T
        inverse_totals[side] = 1 / (4 * sums[-1])
        table[:, 3] = density.reshape(-1)[cell] * inverse_totals[side]
        table[:, 4:7], table[:, 7] = (colors[:, cell] / np.maximum(table[:, 3], 1e-30)).T, 0
    return tables, inverse_totals


def _inverse(sums: Floats, wanted: Floats) -> tuple[Any, Floats]:
    """The step of running sums in which each value lies, and how far along it."""
    step = np.minimum(np.searchsorted(sums, wanted, side="right") - 1, len(sums) - 2)
    return step, (wanted - sums[step]) / np.maximum(sums[step + 1] - sums[step], 1e-300)


def _facing(cosine: Floats) -> Floats:
    return np.maximum(cosine, 0) + _BEHIND


def sky_light(sky: Sky, direction: Vector, table: Lanes) -> tuple[Vector, Lanes]:
    """The radiance from a direction, and the density with which a table draws it."""
    x, y, z = rotated(sky.axes, direction)
    across = saturate(atan2(z, x) * (0.5 / math.pi) + 0.5) * (2 * sky.height) + 0.5
    down = saturate(atan2(np.sqrt(x * x + z * z), y) * (1 / math.pi)) * sky.height + 0.5
    column, row, stride = ints(across), ints(down), 2 * sky.height + 2
    index, right, lower = row * stride + column, across - floats(column), down - floats(row)
    light = added(
        texel_pair(sky.texels, index, right, 1 - lower), texel_pair(sky.texels, index + stride, right, lower)
    )
    cosine = np.where(table < 2, x, np.where(table < 4, y, z)) * floats(1 - 2 * (table & 1))
    density = equirect.luminance(light) * _facing(cosine) * permuted(load(sky.inverse_totals, 0), table)
    return multiplied(light, tinted(sky.color, floats(1))), density


def sample_sky(trace: Trace, work: Work) -> None:
    rows, sky = work.rows, trace.sky
    for at in range(0, work.tile.queues[0].count, LANES):
        x, y, z = rotated(sky.axes, load_vector(rows, LOBE_NORMAL + at))
        sideways, upright = np.maximum(np.abs(x), np.abs(z)), np.where(y < 0, 3, 2)
        table = np.where(np.abs(x) > np.abs(z), np.where(x < 0, 1, 0), np.where(z < 0, 5, 4))
        table = np.where(np.abs(y) >= sideways, upright, table)
        down, across = random_pair(work, at, SKY_PAIR)
        entries = ((table * _SIDE + ints(down * _SIDE)) * _SIDE + ints(across * _SIDE)) * LANES
        gather_entries(work, sky.samples, entries)
        store_vector(rows, TOWARD + at, out_of_basis(basis_from(sky.axes), column_vector(work.columns, 0)))
        store(rows, LIGHT_DENSITY + at, load(work.columns, 3 * LANES))
        light = column_vector(work.columns, 4 * LANES)
        store_vector(rows, LIGHT + at, multiplied(light, tinted(sky.color, floats(1))))
        store(rows, LIGHT_DISTANCE + at, floats(FAR))
        store_ints(rows, SKY_TABLE + at, table)
    work.round_lights = False
    call(trace.stages.cast_shadow_rays, trace, work)
