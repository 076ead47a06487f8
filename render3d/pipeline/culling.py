"""Drops whole instances by their bounding boxes, before any vertex is touched."""

import numpy as np

from render3d.frozen import frozen
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.view import LARGEST_DISTANCE, View, view_axes
from render3d.primitives import Instances
from render3d.snapshot import Camera

_MARGIN_PIXELS = 64  # the edges of an object just outside the frame may reach into it


@frozen()
class Placed:
    """Instances in view space. Arrays have the instance as their last axis."""

    instances: Instances
    matrix: Floats  # (3, 4, n)
    center: Floats  # (3, n), of a box along the view's axes
    half_size: Floats  # (3, n)
    drawable: Bools
    reach: float  # of the drawable ones, along any axis


@frozen()
class Visible:
    """The instances of a batch that may show."""

    instances: Instances
    index: Ints  # into instances
    part: Ints
    matrix: Floats  # (3, 4, n), to view space
    needs_clipping: Bools


def place(instances: Instances, camera: Camera) -> Placed:
    world, axes = instances.matrix.transpose(1, 2, 0), view_axes(camera)[:, :, None]
    matrix = np.empty(world.shape)
    for column in range(4):  # a column at a time stays in the cache
        vectors = world[:, column] - camera.position[:, None] if column == 3 else world[:, column]
        combine_columns(axes, vectors, matrix[:, column])
    low, high = (corner.T for corner in instances.meshes.bounds)
    if low.shape[1] > 1:
        low, high = low.take(instances.part, axis=1), high.take(instances.part, axis=1)
    middle, center = (low + high) / 2, matrix[:, 3]
    if middle.any():
        center = combine_columns(matrix, middle) + center
    half_size = combine_columns(np.abs(matrix[:, :3]), (high - low) / 2)
    reaches = (np.abs(center) + half_size).max(axis=0)
    shows = instances.color[:, 3] > 0
    if not shows.all():  # a wireframe is edges on a clear surface
        shows |= np.array([each.edges is not None for each in instances.materials])[instances.material]
    drawable = (reaches < LARGEST_DISTANCE) & shows
    return Placed(instances, matrix, center, half_size, drawable, float(reaches[drawable].max(initial=0)))


def cull(placed: Placed, view: View) -> Visible:
    width, height = (side + 2 * _MARGIN_PIXELS for side in view.size)
    (x, y, depth), (half_x, half_y, half_depth) = view.centred(placed.center, placed.half_size)
    x, y, front, back = np.abs(x), np.abs(y), depth - half_depth, depth + half_depth
    far = view.camera.far or np.inf
    in_view = (x - half_x <= view.half_extent(width, back)) & (y - half_y <= view.half_extent(height, back))
    index = (placed.drawable & in_view & (back >= view.near) & (front <= far)).nonzero()[0]
    outermost = np.maximum(x + half_x, y + half_y)
    crossing = (
        (outermost >= view.half_extent(view.guard_pixels, front)) | (front <= view.near) | (back >= far)
    )
    matrix = placed.matrix if len(index) == len(crossing) else placed.matrix.take(index, axis=2)
    return Visible(placed.instances, index, placed.instances.part[index], matrix, crossing[index])


def combine_columns(matrix: Floats, vectors: Floats, out: Floats | None = None) -> Floats:
    """The first three columns of `matrix` (rows, 3+, ...), weighted by `vectors` (3, ...) and summed."""
    total: Floats = np.multiply(matrix[:, 0], vectors[0], out=out)
    term = matrix[:, 1] * vectors[1]
    total += term
    total += np.multiply(matrix[:, 2], vectors[2], out=term)
    return total
