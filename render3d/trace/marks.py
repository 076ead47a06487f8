"""Discs and lines as small unlit solids, by which they show in mirrors and through glass."""

import functools
from collections.abc import Iterator

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import cross, dot, length, normalized
from render3d.image.color import linear_rgba
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs, Instances, Lines
from render3d.shading.material import Material
from render3d.snapshot import Camera, Snapshot

_MATERIALS = [Material("unlit"), Material("unlit", blend="add")]
_BALL, _ROD = range(2)


def mark_solids(snapshot: Snapshot) -> Iterator[Instances]:
    """What has its size in pixels gets the size that it has where the camera would see it."""
    camera = snapshot.camera
    for batch in snapshot.primitives:
        if isinstance(batch, Discs) and len(batch.order):
            radius = batch.radius * (_pixel_size(camera, batch.center) if batch.in_pixels else 1)
            yield _solids(batch, _BALL, np.eye(3) * radius[:, None, None], batch.center)
        elif isinstance(batch, Lines) and len(batch.order):
            along, middle = batch.end - batch.start, (batch.start + batch.end) / 2
            radius = (batch.width / 2 * _pixel_size(camera, middle))[:, None]
            axis = normalized(along)
            across = normalized(cross(axis, np.eye(3)[np.abs(axis).argmin(axis=1)]))
            yield _solids(
                batch, _ROD, np.stack([across * radius, along, cross(across, axis) * radius], axis=2), middle
            )


def _pixel_size(camera: Camera, points: Floats) -> Floats:
    offsets = points - camera.position
    depth = np.maximum(dot(offsets, camera.axes[2]), length(offsets) / 2)
    return (np.ones(len(points)) if camera.orthographic else depth) / camera.zoom


def _solids(batch: Discs | Lines, part: int, linear: Floats, center: Floats) -> Instances:
    parts, materials = (np.full(len(center), each) for each in (part, int(batch.additive)))
    matrix = np.concatenate([linear, center[..., None]], axis=2)
    return Instances(_meshes(), _MATERIALS, parts, materials, matrix, linear_rgba(batch.color), batch.order)


@functools.cache
def _meshes() -> MeshSet:
    return MeshSet.pack([shapes.sphere(16), shapes.cylinder(8)])
