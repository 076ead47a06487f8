"""Finds the floor that reflects the environment's light: a wide, level slab with something small over it.

It recolours all that is in the frame, so every test is a ramp, and no object's size or place switches it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import dot, length, transform_points
from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.occluders.bounds import SIZE_GAP, Bounds, ramp
from render3d.primitives import Instances
from render3d.shading.ibl.sky import Floor

_MOST_FACES = 2000
_MOST_CANDIDATES = 8
_SHARE_STEPS = 32  # since each value prefilters the sky anew
# Ramps: where each is 0, and where it is 1.
_LEVEL = 0.98, 0.999  # the cosine of its tilt
_BROAD = 1 / 8, 1 / 5  # its width to its length
_SMALL = SIZE_GAP, 3.2  # its radius to the size of a thing
_OVER = -1.0, -0.5  # the height of a thing's middle, in halves of its own height
_NOTABLE = 0.03, 0.18  # a thing's size to the largest one's, so that one that grows from nothing fades in
_WALL = 0.6, 0.8  # a thing's size to its radius
_DWARFED = 1.5, SIZE_GAP  # likewise
_DEEP = 0.2, 0.6  # the depth of a thing's foot to its radius; what is less deep, it hides
_OUTVOTED = 0.5, 0.9  # the share of the things' area that is deep
_RIVAL = 0.7, 1.0  # its claim to the best one


class FoundFloor(NamedTuple):
    floor: Floor
    height: float  # along `up`
    row: int  # of the bounds


class _Slab(NamedTuple):
    radius: float  # of its top
    top: float
    flatness: float  # how level and broad it is
    color: Floats


def find_floor(batches: Sequence[Instances], starts: Ints, bounds: Bounds, up: Floats) -> FoundFloor | None:
    """`starts` are the batches' first rows in `bounds`."""
    present = bounds.opacity > 0
    sizes = bounds.size[present]
    least = max(sizes.min(initial=np.inf) * _SMALL[0], sizes.max(initial=0) / _DWARFED[1])
    wide = np.flatnonzero(present & (bounds.radius > least))
    found = []
    for row in wide[np.argsort(-bounds.radius[wide], kind="stable")[:_MOST_CANDIDATES]].tolist():
        number = int(starts.searchsorted(row, side="right")) - 1
        slab = _as_slab(batches[number], row - starts[number], up)
        if slab and (share := slab.flatness * bounds.opacity[row] * _support(slab, row, bounds, up)):
            found.append((row, slab, share))
    if not found:
        return None
    rows, slabs, shares = zip(*found, strict=True)
    # Rivals are mixed, or one that outgrew another would change the light at once.
    claims = np.multiply(shares, [each.radius for each in slabs])
    weights, best = ramp(claims / claims.max(), *_RIVAL), int(claims.argmax())
    color = (weights[:, None] * [each.color for each in slabs]).sum(axis=0) / weights.sum()
    red, green, blue = (np.rint(np.sqrt(np.clip(color, 0, 1)) * 128) / 128).tolist()
    share = round((weights * shares).max() * _SHARE_STEPS) / _SHARE_STEPS
    floor = Floor((red * red, green * green, blue * blue), share)
    return FoundFloor(floor, slabs[best].top, rows[best]) if share else None


def _as_slab(batch: Instances, row: int, up: Floats) -> _Slab | None:
    """A plane, or the top of a box or a cylinder."""
    meshes, part, matrix = batch.meshes, batch.part[row], batch.matrix[row]
    if meshes.face_starts[part + 1] - meshes.face_starts[part] > _MOST_FACES:
        return None
    low, high = (corner[part] for corner in meshes.bounds)
    lengths = length(matrix[:, :3].T)
    cosines = np.abs(dot(matrix[:, :3].T, up)) / np.maximum(lengths, 1e-300)
    axis, vertices = int(np.argmax(cosines)), slice(*meshes.vertex_starts[part : part + 2])
    heights = meshes.positions[axis, vertices]
    short, long = sorted(np.delete((high - low) * lengths, axis).tolist())
    flatness = float(ramp(cosines[axis], *_LEVEL) * ramp(short / max(long, 1e-300), *_BROAD))
    if not (flatness and ((heights == low[axis]) | (heights == high[axis])).all()):
        return None
    color_map = batch.materials[batch.material[row]].color_map
    color = batch.color[row, :3] * (color_map.texture.mean_color[:3] if color_map else 1)
    if meshes.colors is not None:
        color = color * meshes.colors[:3, vertices].mean(axis=1)
    top = float(dot(transform_points(matrix, np.stack([low, high])), up).max())
    return _Slab(math.sqrt(short * short + long * long) / 2, top, flatness, color)


def _support(slab: _Slab, row: int, bounds: Bounds, up: Floats) -> float:
    """How far the other things make a floor of it. One small thing over it is enough."""
    others = np.flatnonzero((bounds.opacity > 0) & (bounds.order != bounds.order[row]))
    # In the slab's radii.
    size, radius = bounds.size[others] / slab.radius, bounds.radius[others] / slab.radius
    middle = (dot(bounds.center[others], up) - slab.top) / slab.radius
    half = np.maximum(dot(bounds.half_size[others], np.abs(up)) / slab.radius, radius / 50)
    seen = ramp(bounds.opacity[others], 0, 0.1)
    # Neither a rug nor a wall is what a scene is about.
    largest = (np.minimum(size, 3 * half) * seen * (1 - 0.95 * ramp(size, *_WALL))).max(initial=1e-300)
    over = ramp(middle / half, *_OVER)
    carried = (seen * over * ramp(1 / size, *_SMALL) * ramp(size / largest, *_NOTABLE)).max(initial=0)

    # Its own sides get a small say, so that a speck does not make a floor of a block.
    sides = float(dot(bounds.half_size[row], np.abs(up))) / slab.radius / 50
    area = radius * radius * seen
    deep = ((area * ramp(half - middle, *_DEEP)).sum() + sides * sides) / (
        area.sum() + sides * sides + 1e-300
    )
    # What lies under it dwarfs it as soon as it is larger.
    larger = seen * ramp(size * (1 + (_DWARFED[0] - 1) * (1 - over)), *_DWARFED)
    dwarfed = larger.max(initial=float(ramp(bounds.size[row] / slab.radius, *_DWARFED)))
    return float(carried * (1 - ramp(deep, *_OUTVOTED)) * (1 - dwarfed))
