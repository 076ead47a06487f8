"""How large and how opaque each instance is, as far as occlusion cares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import length, transform_directions, transform_points
from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.view import LARGEST_DISTANCE
from render3d.primitives import Instances
from render3d.shading.material import Material

SIZE_GAP = 2.5  # the ratio from which two sizes are unlike


class Bounds(NamedTuple):
    """Of the instances of all batches, one after another."""

    center: Floats  # (n, 3)
    half_size: Floats  # (n, 3)
    radius: Floats  # stays the same as it turns
    opacity: Floats  # 0 for all that is left out
    order: Ints
    size: Floats  # the radius of its object's largest instance, so that a model is judged as one


def bounds_of(batches: Sequence[Instances]) -> Bounds:
    center, half_size, radius, opacity = map(np.concatenate, zip(*map(_measured, batches), strict=True))
    reach = (np.abs(center) + half_size).max(axis=1)
    # Next to its own distance, a smaller thing is lost in rounding.
    present = (opacity > 0) & (reach < LARGEST_DISTANCE) & (radius > reach * 1e-9 + 1 / LARGEST_DISTANCE)
    order = np.concatenate([batch.order for batch in batches])
    sizes = np.zeros(order.max() + 1)
    np.maximum.at(sizes, order[present], radius[present])
    return Bounds(center, half_size, radius, opacity * present, order, sizes[order])


def sphere_around(centers: Floats, radii: Floats) -> tuple[Floats, float]:
    center = ((centers - radii[:, None]).min(axis=0) + (centers + radii[:, None]).max(axis=0)) / 2
    return center, float((length(centers - center) + radii).max())


def ramp(value: Floats | float, zero: float, one: float) -> Floats:
    share: Floats = np.minimum(np.maximum((value - zero) / (one - zero), 0), 1)  # np.clip is slow to call
    return share


def _measured(batch: Instances) -> tuple[Floats, Floats, Floats, Floats]:
    low, high = (corner.take(batch.part, axis=0) for corner in batch.meshes.bounds)
    half, linear = (high - low) / 2, batch.matrix[..., :3]
    half_size = transform_directions(np.abs(linear), half)
    squares = transform_directions(linear * linear, half * half)
    radius = np.maximum(np.sqrt(squares[:, 0] + squares[:, 1] + squares[:, 2]), half_size.max(axis=1))
    opacity = batch.color[:, 3] * np.array(list(map(_opacity, batch.materials)))[batch.material]
    return transform_points(batch.matrix, (low + high) / 2), half_size, radius, opacity


def _opacity(material: Material) -> float:
    if not material.casts_shadows:
        return 0.0
    opacity = material.color_map.texture.mean_color[3] if material.color_map and material.has_holes else 1.0
    return float(opacity) * (1 - material.clearness)
