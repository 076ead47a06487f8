"""Takes the blurred foreground out of a snapshot, so that a second drawing shows what it hides."""

from dataclasses import replace

import numpy as np

from render3d.geometry.transforms import dot, transform_directions
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs, Instances, Primitives
from render3d.snapshot import Camera, Snapshot
from render3d.world.billboards import depth_of
from render3d.world.subsets import subset


def without_foreground(snapshot: Snapshot, depth: float) -> Snapshot | None:
    """Without the meshes and discs that lie wholly nearer than a depth; None if there are none."""
    farthest = [_farthest(batch, snapshot.camera) for batch in snapshot.primitives]
    kept = [(depths > depth) | (depths <= 0) for depths in farthest]
    if all(each.all() for each in kept):
        return None
    return replace(snapshot, primitives=list(map(subset, snapshot.primitives, kept)))


def _farthest(batch: Primitives, camera: Camera) -> Floats:
    if isinstance(batch, Discs):
        return depth_of(batch.center, camera)
    if not isinstance(batch, Instances):
        return np.full(len(batch.order), np.inf)
    low, high = (each[batch.part] for each in batch.meshes.bounds)
    forward = transform_directions(batch.matrix[..., :3].swapaxes(1, 2), camera.axes[2])
    return depth_of(batch.matrix[..., 3], camera) + dot(np.where(forward > 0, high, low), forward)
