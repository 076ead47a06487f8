"""Sorts a frame's instances into what blocks the environment's light, and a floor that reflects it.

Objects of very different sizes go into different sets, each of which gets maps of its own. So neither a huge
wall nor a wide cloud of confetti costs a product the detail of its shadow. The camera plays no part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import dot, length, transform_directions, transform_points
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.view import LARGEST_DISTANCE
from render3d.primitives import Instances
from render3d.shading.ibl.sky import Floor
from render3d.shading.material import Material

MOST_SETS = 3
_GAP = 2.5  # the ratio of sizes at which a new set begins
_FLOOR_RATIOS = (
    _GAP,
    3.2,
)  # to the next set's size: from these, something counts partly and wholly as a floor
_FLOOR_COSINES = (0.98, 0.999)
_CLOUD = 40  # an object of more instances may spread far, so it is kept apart from things of their size
_MOST_FLOOR_FACES = 2000
_MOST_FLOOR_CANDIDATES = 8


class OccluderBatch(NamedTuple):
    meshes: MeshSet
    part: Ints
    matrix: Floats  # (n, 3, 4)
    opacity: Floats
    radius: Floats


@frozen()
class OccluderSet:
    batches: Sequence[OccluderBatch]
    low: Floats  # (3,), of its box
    high: Floats
    # A sphere around it, which stays the same as its instances turn.
    center: Floats
    radius: float
    area: float  # a rough estimate
    anchor: Floats | None  # (3,): a lone object takes its voxels and texels along, so none crawl


@frozen(eq=False)
class Occluders:
    sets: Sequence[OccluderSet]
    floor: Floor | None
    floor_height: float  # along `up`


class _Bounds(NamedTuple):
    """Of the instances of all batches, one after another."""

    center: Floats  # (n, 3)
    half_size: Floats  # (n, 3)
    radius: Floats
    opacity: Floats
    order: Ints


def find_occluders(batches: Sequence[Instances], up: Floats, may_have_floor: bool) -> Occluders:
    bounds = _Bounds(*map(np.concatenate, zip(*map(_bounds_of, batches), strict=True)))
    reach = (np.abs(bounds.center) + bounds.half_size).max(axis=1)
    # Next to its own distance, a smaller thing is lost in rounding.
    present = (
        (bounds.opacity > 0)
        & (reach < LARGEST_DISTANCE)
        & (bounds.radius > reach * 1e-9 + 1 / LARGEST_DISTANCE)
    )
    classes = _size_classes(bounds, present)
    starts = np.cumsum([0, *(len(batch.order) for batch in batches)])
    floor, height = None, 0.0
    if may_have_floor and len(classes) > 1:
        largest = np.flatnonzero(classes[0])
        for row in largest[np.argsort(-bounds.radius[largest], kind="stable")[:_MOST_FLOOR_CANDIDATES]]:
            number = int(starts.searchsorted(row, side="right")) - 1
            ratio = bounds.radius[row] / bounds.radius[classes[1]].max()
            if found := _as_floor(
                batches[number], row - starts[number], up, ratio, bounds.center[classes[1]]
            ):
                floor, height = found
                bounds.opacity[row] *= 1 - floor.share
                break
    sets = [
        _gathered(batches, starts, bounds, chosen)
        for members in classes
        if (chosen := members & (bounds.opacity > 0)).any()
    ]
    return Occluders(sets, floor, height)


def _bounds_of(batch: Instances) -> _Bounds:
    low, high = (corner.take(batch.part, axis=0) for corner in batch.meshes.bounds)
    half, linear = (high - low) / 2, batch.matrix[..., :3]
    half_size = transform_directions(np.abs(linear), half)
    squares = transform_directions(linear * linear, half * half)
    radius = np.maximum(np.sqrt(squares[:, 0] + squares[:, 1] + squares[:, 2]), half_size.max(axis=1))
    opacity = batch.color[:, 3] * np.array(list(map(_opacity, batch.materials)))[batch.material]
    return _Bounds(transform_points(batch.matrix, (low + high) / 2), half_size, radius, opacity, batch.order)


def _opacity(material: Material) -> float:
    if not material.casts_shadows:
        return 0.0
    opacity = material.color_map.texture.mean_color[3] if material.color_map and material.has_holes else 1.0
    return float(opacity) * (1 - material.clearness)


def _size_classes(bounds: _Bounds, present: Bools) -> list[Bools]:
    """From large to small. An object counts by its largest instance, so that a model stays together."""
    if not present.any():
        return []
    sizes = np.zeros(bounds.order.max() + 1)
    np.maximum.at(sizes, bounds.order[present], bounds.radius[present])
    sizes[np.bincount(bounds.order) > _CLOUD] /= _GAP**4
    ranked = np.sort(sizes[sizes > 0])[::-1]
    cuts = ranked[:-1][ranked[:-1] > _GAP * ranked[1:]][: MOST_SETS - 1]
    number = (sizes[bounds.order] < cuts[:, None]).sum(axis=0)
    return [present & (number == index) for index in range(len(cuts) + 1)]


def _as_floor(
    batch: Instances, row: int, up: Floats, ratio: float, others: Floats
) -> tuple[Floor, float] | None:
    """A plane, or the top of a box or a cylinder, that is level and has the other things over it."""
    meshes, part, matrix = batch.meshes, batch.part[row], batch.matrix[row]
    if meshes.face_starts[part + 1] - meshes.face_starts[part] > _MOST_FLOOR_FACES:
        return None
    low, high = (corner[part] for corner in meshes.bounds)
    lengths = length(matrix[:, :3].T)
    cosines = np.abs(dot(matrix[:, :3].T, up)) / np.maximum(lengths, 1e-300)
    axis = int(np.argmax(cosines))
    heights = meshes.positions[axis, meshes.vertex_starts[part] : meshes.vertex_starts[part + 1]]
    widths = np.delete((high - low) * lengths, axis)
    top = float(dot(transform_points(matrix, np.stack([low, high])), up).max())
    is_prism = ((heights == low[axis]) | (heights == high[axis])).all() and widths.min() > widths.max() / 5
    share = _ramp(cosines[axis], *_FLOOR_COSINES) * _ramp(ratio, *_FLOOR_RATIOS) * batch.color[row, 3]
    material = batch.materials[batch.material[row]]
    share = round(share * _opacity(material) * 16) / 16  # in steps, since each value prefilters the sky anew
    if not (is_prism and share and (dot(others, up) > top).mean() >= 0.5):
        return None
    color = batch.color[row, :3] * (material.color_map.texture.mean_color[:3] if material.color_map else 1)
    if meshes.colors is not None:
        color = color * meshes.colors[:3, meshes.vertex_starts[part] : meshes.vertex_starts[part + 1]].mean(
            axis=1
        )
    red, green, blue = (np.rint(np.sqrt(np.clip(color, 0, 1)) * 128) / 128).tolist()
    return Floor((red * red, green * green, blue * blue), share), top


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _gathered(batches: Sequence[Instances], starts: Ints, bounds: _Bounds, chosen: Bools) -> OccluderSet:
    parts = []
    for batch, start in zip(batches, starts, strict=False):
        if len(rows := np.flatnonzero(chosen[start : start + len(batch.order)])):
            opacity, radius = bounds.opacity[start + rows], bounds.radius[start + rows]
            parts.append(OccluderBatch(batch.meshes, batch.part[rows], batch.matrix[rows], opacity, radius))
    centers, halves, radii = bounds.center[chosen], bounds.half_size[chosen], bounds.radius[chosen]
    center = ((centers - radii[:, None]).min(axis=0) + (centers + radii[:, None]).max(axis=0)) / 2
    is_lone = np.ptp(bounds.order[chosen]) == 0
    # The first of equal parts, however their sizes round.
    largest = np.argmax(radii >= radii.max() * 0.999)
    return OccluderSet(
        parts,
        (centers - halves).min(axis=0),
        (centers + halves).max(axis=0),
        center,
        float((length(centers - center) + radii).max()),
        float(4 * (radii * radii).sum()),
        np.concatenate([each.matrix[:, :, 3] for each in parts])[largest] if is_lone else None,
    )
