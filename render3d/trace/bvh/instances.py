"""The upper level: every instance in a snapshot, in view or not, and the tree over them.

The tracer's space has the world's axes. Its origin is near the camera and its unit fits what is nearest, so
that float32 serves for a world of any size. Both seldom change, so a camera can move over one tree.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.frozen import frozen
from render3d.geometry.transforms import cross, dot, length, transform_directions, transform_points
from render3d.jit.lanes import LANES
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.scratch import aligned
from render3d.pipeline.triangles import varies_in_alpha
from render3d.primitives import Instances
from render3d.shading.material import Material
from render3d.trace.bvh.building import ITEM_BIAS, trees_over
from render3d.trace.bvh.meshes import MeshTrees, mesh_trees
from render3d.trace.bvh.records import (
    FROM_CAMERA,
    MIRRORED,
    SCATTERED,
    TO_CATCHER,
    TO_SOLID,
    TO_TRANSLUCENT,
    Instance,
)

_LARGEST, _SMALLEST = 1e12, 1e-12  # in the space's unit; what lies beyond either is not traced
_THINNEST = 2.0**-16  # of its length: an instance that is scaled flat gets this thickness
_MARGIN = 2.0**-20
_GAP, _LEAST_GAP = 2.0**-13, 2.0**-18  # around glass, as shares of its coordinates
_WIDEST_GAP = 2.0**-9  # of its size


class Space(NamedTuple):
    origin: tuple[float, float, float]
    unit: float


class _Placing(NamedTuple):
    """Of each instance of a batch."""

    linear: Floats
    center: Floats
    sides: Floats  # half those of its part's box
    is_glass: Bools

    @property
    def half(self) -> Floats:
        """The sides of its box in the space."""
        return transform_directions(np.abs(self.linear), self.sides)


@frozen(eq=False)
class Hierarchy:
    fields: dict[str, Any]  # of a Trace
    materials: Sequence[Material]
    rays: Ints  # the kinds that can hit each instance
    faces: Ints  # (instances, 2): the first of each in its mesh set, and their number
    bounds: Floats  # (instances, 2, 3)
    meshes: Sequence[MeshTrees]


@np.errstate(all="ignore")
def space_around(eye: Floats, batches: Sequence[Instances]) -> Space:
    """Its unit is several times the distance within which the nearest instance lies whole."""
    nearest = math.inf
    for batch in batches:
        low, high = (each[batch.part] for each in batch.meshes.bounds)
        center = transform_points(batch.matrix, (low + high) / 2)
        half = transform_directions(np.abs(batch.matrix), (high - low) / 2)
        nearest = min(nearest, np.fmin.reduce((np.abs(center - eye) + half).max(axis=1), initial=math.inf))
    # In steps of 16, so that it stays the same for most of an animation.
    unit = math.ldexp(1, math.frexp(min(max(nearest, 1e-90), 1e90))[1] // 4 * 4 + 8)
    x, y, z = (np.rint(eye / unit) * unit + 0.0).tolist()
    return Space((x, y, z), unit)


def hierarchy_of(batches: Sequence[Instances], marks: Sequence[Instances], space: Space) -> Hierarchy:
    """`marks` show only in mirrors and glass. What stands still is the very same batch in every frame."""
    first, *others = *batches, *marks
    return _hierarchy(first, space, len(batches), *others)


@bounded_cache(entries=1)
@np.errstate(all="ignore")
def _hierarchy(first: Instances, space: Space, solid: int, *others: Instances) -> Hierarchy:
    batches, materials = [first, *others], list[Material]()
    meshes = [mesh_trees(batch.meshes) for batch in batches]
    records = aligned((sum(len(batch.order) for batch in batches),), Instance.dtype)
    placings = [_placing(batch, trees, space) for batch, trees in zip(batches, meshes, strict=True)]
    _shrink_glass(placings)
    rays, faces, bounds, orders, end = [], [], [], [], 0
    for number, (batch, trees) in enumerate(zip(batches, meshes, strict=True)):
        own = records[end : (end := end + len(batch.order))]
        own["geometry"], own["material"] = number, batch.material + len(materials)
        box, is_placed = _place(own, batch, trees, placings[number])
        kinds = _describe(own, batch, is_mark=number >= solid)
        starts = batch.meshes.face_starts
        faces.append(np.stack([starts[batch.part], np.diff(starts)[batch.part]], axis=1))
        rays.append(kinds * (is_placed & (faces[-1][:, 1] > 0) & (batch.color[:, 3] > 0)))
        bounds.append(box)
        orders.append(batch.order)
        materials += batch.materials
    # Of two hits at one distance the lower number wins, which is the later object, as in the rasterizer.
    all_rays = np.concatenate(rays)
    kept = np.flatnonzero(all_rays)[::-1]
    kept = kept[np.argsort(-np.concatenate(orders)[kept], kind="stable")]
    instances = aligned((len(kept),), Instance.dtype)
    whole = f"V{Instance.dtype.itemsize}"  # numpy copies bytes far faster than fields
    instances.view(whole)[:] = records.view(whole)[kept]
    all_bounds = np.concatenate(bounds)[kept]
    top = trees_over(
        _boxes(all_bounds), np.array([0, max(len(kept), 2)]), 1, np.append(all_rays[kept], [0, 0])
    )
    geometries = np.concatenate([each.record for each in meshes])
    fields = {"nodes": top.nodes, "instances": instances, "geometries": geometries}
    return Hierarchy(fields, materials, all_rays[kept], np.concatenate(faces)[kept], all_bounds, meshes)


def _boxes(bounds: Floats) -> Floats:
    """At least two, so that the tree's root is a node."""
    boxes = np.zeros((max(len(bounds), 2), LANES), np.float32)
    margin = np.abs(bounds).max(axis=(1, 2))[:, None] * _MARGIN
    boxes[: len(bounds), :3], boxes[: len(bounds), 4:7] = bounds[:, 0] - margin, -bounds[:, 1] - margin
    boxes.view(np.int32)[:, 3] = np.arange(len(boxes)) + ITEM_BIAS
    return boxes


def _placing(batch: Instances, trees: MeshTrees, space: Space) -> _Placing:
    part, scales, (low, high) = batch.part, trees.scales[batch.part], batch.meshes.bounds
    return _Placing(
        _thickened(batch.matrix[..., :3] * (scales / space.unit)[:, None, None]),
        (transform_points(batch.matrix, trees.centers[part]) - space.origin) / space.unit,
        (high / 2 - low / 2)[part] / scales[:, None],
        np.array([_transmits(each) for each in batch.materials])[batch.material],
    )


def _shrink_glass(placings: Sequence[_Placing]) -> None:
    """By a hair, so that rays find air between glass and what it touches, however they are rounded.

    All glass loses the same where it can, so that a drink shrinks by more than the inside of its glass.
    """
    glasses = [_Placing._make(each[placing.is_glass] for each in placing) for placing in placings]
    reaches = [(np.abs(glass.center) + glass.half).max(axis=1) for glass in glasses]
    common = np.fmax.reduce(np.concatenate(reaches), initial=0) * _GAP
    for placing, glass, reach in zip(placings, glasses, reaches, strict=True):
        lengths = length(glass.linear.transpose(0, 2, 1)) * glass.sides
        gap = np.maximum(np.minimum(common, lengths.max(axis=1) * _WIDEST_GAP), reach * _LEAST_GAP)
        shares = np.where(
            (lengths > 0).all(axis=1, keepdims=True), np.minimum(gap[:, None] / lengths, 1 / 16), 0
        )
        placing.linear[placing.is_glass] *= 1 - shares[:, None]


def _place(
    records: NDArray[Any], batch: Instances, trees: MeshTrees, placing: _Placing
) -> tuple[Floats, Bools]:
    """Fill in the matrices. Gives the boxes, and which instances have a size and place that can be traced."""
    part, linear, center, half = batch.part, placing.linear, placing.center, placing.half
    adjugate, determinant = _adjugate(linear)
    inverse = adjugate / determinant[:, None, None]
    columns = np.zeros((len(part), 4, LANES), np.float32)
    columns[:, :3, :3] = columns[:, :3, 4:7] = inverse.transpose(0, 2, 1)
    columns[:, 3, :3] = center
    records["to_part"] = columns.reshape(len(part), -1)
    records["placing"][:, :12] = np.concatenate([linear, center[..., None]], axis=2).reshape(-1, 12)
    records["placing"][:, 12:] = batch.color
    records["root"], records["first_vertex"] = trees.roots[part], batch.meshes.vertex_starts[part]
    records["planar"] = placing.sides.min(axis=1) == 0
    is_placed = ((np.abs(center) + half).max(axis=1) < _LARGEST) & (half.max(axis=1) > _SMALLEST)
    return np.stack([center - half, center + half], axis=1), is_placed & np.isfinite(columns).all(axis=(1, 2))


def _adjugate(linear: Floats) -> tuple[Floats, Floats]:
    """And the determinant, of each matrix of (n, 3, 3)."""
    x, y, z = linear.transpose(2, 0, 1)
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=1)
    return rows, dot(rows[:, 0], x)


def _thickened(linear: Floats) -> Floats:
    """With an inverse, where a scale of 0 has flattened it."""
    adjugate, determinant = _adjugate(linear)
    longest, area = np.abs(linear).max(axis=(1, 2)), np.abs(adjugate).max(axis=(1, 2))
    flat = np.abs(determinant) < area * longest * _THINNEST**2
    linear[flat] += adjugate[flat].transpose(0, 2, 1) * (longest / area * _THINNEST)[flat, None, None]
    return linear


def _describe(records: NDArray[Any], batch: Instances, is_mark: bool) -> Ints:
    """Fill in how rays treat each instance. Gives the kinds that can hit it."""
    traits = np.array([_traits(each) for each in batch.materials])[batch.material]
    lit, catcher, casts, blends, transmits, double_sided = traits.T
    faint, varies = batch.color[:, 3] < 1, varies_in_alpha(batch, np.arange(len(batch.order)))
    records["opaque"] = ~(faint | varies | transmits)
    records["culls"] = np.where(catcher | is_mark, -1, FROM_CAMERA * ~double_sided)
    if is_mark:
        return np.full(len(faint), MIRRORED)
    translucent = lit & (faint | (varies & blends) | ~casts)
    kinds = TO_SOLID * (casts & ~faint) + TO_TRANSLUCENT * translucent + SCATTERED * casts + MIRRORED
    rays: Ints = np.where(catcher, TO_CATCHER | MIRRORED, kinds)
    return rays


def _traits(material: Material) -> tuple[bool, ...]:
    lit = material.shading != "unlit"
    return (
        lit,
        material.shadow_catcher,
        material.casts_shadows,
        material.alpha_mode == "blend",
        _transmits(material),
        material.double_sided,
    )


def _transmits(material: Material) -> bool:
    return bool(material.shading != "unlit" and material.pbr and material.pbr.transmission)
