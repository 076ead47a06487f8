"""Drops whole instances by their bounding boxes, before any vertex is touched."""

from dataclasses import dataclass

import numpy as np

from render3d.geometry.arrays import Bools, Floats, Ints
from render3d.geometry.primitives import Instances
from render3d.pipeline.view import LARGEST_DISTANCE, View, view_axes
from render3d.snapshot import Camera

_MARGIN_PIXELS = 64  # the edges of an object just outside the frame may reach into it


@dataclass(frozen=True)
class Placed:
    """Instances in view space. Arrays have the instance as their last axis."""

    instances: Instances
    matrix: Floats  # (3, 4, n)
    center: Floats  # (3, n), of a box along the view's axes
    half_size: Floats  # (3, n)
    drawable: Bools

    @property
    def reach(self) -> float:
        return float((np.abs(self.center) + self.half_size).max(where=self.drawable, initial=0))


@dataclass(frozen=True)
class Visible:
    """The instances of a batch that may show."""

    instances: Instances
    index: Ints  # into instances
    part: Ints
    matrix: Floats  # (3, 4, n), to view space
    needs_clipping: Bools


def place(instances: Instances, camera: Camera) -> Placed:
    world = instances.matrix.transpose(1, 2, 0).copy()
    world[:, 3] -= camera.position[:, None]
    matrix = combine_columns(view_axes(camera)[:, :, None, None], world)
    low, high = (corner.T for corner in instances.meshes.bounds)
    if low.shape[1] > 1:
        low, high = low.take(instances.part, axis=1), high.take(instances.part, axis=1)
    center = combine_columns(matrix, (low + high) / 2) + matrix[:, 3]
    half_size = combine_columns(np.abs(matrix[:, :3]), (high - low) / 2)
    drawable = ((np.abs(center) + half_size).max(axis=0) < LARGEST_DISTANCE) & (instances.color[:, 3] > 0)
    return Placed(instances, matrix, center, half_size, drawable)


def cull(placed: Placed, view: View) -> Visible:
    width, height = (side + 2 * _MARGIN_PIXELS for side in view.size)
    middle, spread = _plane_distances(placed, view.planes(width, height))
    index = np.flatnonzero(placed.drawable & (middle + spread >= 0).all(axis=0))
    middle, spread = _plane_distances(placed, view.guard_planes)
    crossing = (middle - spread).min(axis=0) <= 0
    matrix = placed.matrix if len(index) == len(crossing) else placed.matrix.take(index, axis=2)
    return Visible(placed.instances, index, placed.instances.part[index], matrix, crossing[index])


def combine_columns(matrix: Floats, vectors: Floats, out: Floats | None = None) -> Floats:
    """The first three columns of `matrix` (rows, 3+, ...), weighted by `vectors` (3, ...) and summed."""
    total: Floats = np.multiply(matrix[:, 0], vectors[0], out=out)
    term = matrix[:, 1] * vectors[1]
    total += term
    total += np.multiply(matrix[:, 2], vectors[2], out=term)
    return total


def _plane_distances(placed: Placed, planes: Floats) -> tuple[Floats, Floats]:
    """Each box centre's distance inside each plane, and how far the box's corners differ from it."""
    normals = planes[:, :3, None]
    middle = combine_columns(normals, placed.center) + planes[:, 3:]
    return middle, combine_columns(np.abs(normals), placed.half_size)
