"""The three things that can be drawn, many at a time. Every object type reduces to them.

`order` is the place in the scene's list: at equal depth the higher one is on top. Per-item arrays may be
broadcast views, and all their values are finite.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import transform_directions, transform_points
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.shading.material import Material


@frozen(eq=False)
class Instances:
    """Placed copies of the parts of one mesh set. A mirrored copy keeps its front."""

    meshes: MeshSet
    materials: Sequence[Material]
    part: Ints  # (n,) into meshes
    material: Ints  # (n,) into materials
    matrix: Floats  # (n, 3, 4), to world space
    color: Floats  # (n, 4), linear RGB and straight alpha
    order: Ints  # (n,)
    # (n,): how much of the matrix's scale is a unit mesh's size, which does not scale a material's thickness.
    mesh_scale: Floats | None = None


@frozen(eq=False)
class Discs:
    """Unlit circles that face the camera."""

    center: Floats  # (n, 3)
    radius: Floats  # (n,), in world units unless `in_pixels`
    color: Floats  # (n, 4), sRGB and straight alpha
    order: Ints  # (n,)
    additive: bool = False
    in_pixels: bool = False


@frozen(eq=False)
class Lines:
    """Unlit segments with round ends."""

    start: Floats  # (n, 3)
    end: Floats  # (n, 3)
    width: Floats  # (n,), pixels of the output
    color: Floats  # (n, 4), sRGB and straight alpha
    order: Ints  # (n,)
    previous: Ints  # (n,), the segment that ends where this one starts, or -1; such a joint blends once
    additive: bool = False


Primitives: TypeAlias = Instances | Discs | Lines
_Batch = TypeVar("_Batch", bound=Primitives)


def cleared(batch: _Batch, which: Bools) -> _Batch:
    """With those items made transparent; the batch itself if there are none."""
    return replace(batch, color=batch.color * ~which[..., None]) if which.any() else batch


def box_corners(batch: Primitives, which: Bools | slice = slice(None)) -> Floats:
    """(n, 3): points whose box holds some items' meshes, lines or centres."""
    if isinstance(batch, Discs):
        return batch.center[which]
    if isinstance(batch, Lines):
        return np.concatenate([batch.start[which], batch.end[which]])
    low, high = (each[batch.part[which]] for each in batch.meshes.bounds)
    center = transform_points(batch.matrix[which], (low + high) / 2)
    half = transform_directions(np.abs(batch.matrix[which]), (high - low) / 2)
    return np.concatenate([center - half, center + half])


def is_shadow_catcher(batch: Primitives) -> bool:
    return isinstance(batch, Instances) and any(material.shadow_catcher for material in batch.materials)


def adds_light(batch: Primitives) -> Bools:
    """For each item, whether it only adds light, and so hides nothing."""
    if isinstance(batch, Instances):
        return np.array([each.blend == "add" for each in batch.materials])[batch.material]
    return np.full(len(batch.order), batch.additive)
