"""Cuts away what lies below the ground, which a mirror in it cannot show."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from render3d.caching import bounded_cache
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import dot
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.pipeline.clipping import clip_segments, clip_triangles
from render3d.primitives import Discs, Instances, Primitives, cleared
from render3d.snapshot import Ground
from render3d.world.subsets import subset

_VERTEX_ARRAYS = ("positions", "normals", "uvs", "colors", "tangents")
_SLACK = 1e-6  # of the height of the reflection: what merely stands on the ground is not cut


def above_ground(batch: Primitives, ground: Ground) -> Iterator[Primitives]:
    level = ground.height - _SLACK * ground.fade
    if isinstance(batch, Instances):
        parts = _cut_instances(batch, tuple(ground.up.tolist()), level)
        yield from [batch] if parts is None else parts
    elif isinstance(batch, Discs):
        yield cleared(batch, dot(batch.center, ground.up) < level)
    else:
        start, end = batch.start.T.copy(), batch.end.T.copy()
        kept = clip_segments(start, end, np.array([[*ground.up, -level]]))
        yield cleared(replace(batch, start=start.T, end=end.T), ~kept)


@bounded_cache(entries=1)
def _cut_instances(batch: Instances, up: tuple[float, ...], level: float) -> list[Instances] | None:
    """The upper parts of those that cross, as new meshes, then those wholly above. None if all are above."""
    meshes, parts = batch.meshes, list[Instances]()
    rise = dot(
        np.swapaxes(batch.matrix, 1, 2), np.array(up)
    )  # (n, 4): the plane in each instance's own space
    rise[:, 3] -= level
    low, high = (corner[batch.part] for corner in meshes.bounds)
    middle, half = dot(rise[:, :3], low + high) / 2 + rise[:, 3], dot(np.abs(rise[:, :3]), high - low) / 2
    whole = middle >= half
    suspects = np.flatnonzero(~whole & (middle > -half))
    if len(suspects):
        sizes = np.diff(meshes.vertex_starts)[batch.part[suspects]]
        vertices = joined_ranges(meshes.vertex_starts[batch.part[suspects]], sizes)
        planes, starts = np.repeat(rise[suspects], sizes, axis=0), np.cumsum(sizes) - sizes
        heights = dot(planes[:, :3], meshes.positions.T[vertices]) + planes[:, 3]
        crosses = np.minimum.reduceat(heights, starts) < 0
        whole[suspects[~crosses]] = True
        if crosses.any():
            parts += _upper_parts(batch, suspects[crosses], heights, starts[crosses])
    return None if whole.all() else [*parts, subset(batch, whole)]


def _upper_parts(batch: Instances, rows: Ints, heights: Floats, starts: Ints) -> Iterator[Instances]:
    """The `heights` of each row's vertices begin at its entry of `starts`."""
    meshes, part = batch.meshes, batch.part[rows]
    counts = np.diff(meshes.face_starts)[part]
    faces = meshes.faces[joined_ranges(meshes.face_starts[part], counts)]
    owner = np.repeat(np.arange(len(rows)), counts)
    arrays = {name: each for name in _VERTEX_ARRAYS if (each := getattr(meshes, name)) is not None}
    corners = faces + meshes.vertex_starts[part][owner, None]
    values = [heights[faces + starts[owner, None]][None], *(each[:, corners] for each in arrays.values())]
    pieces, source = clip_triangles(np.concatenate(values), np.array([[1.0, 0, 0, 0]]))
    if not len(source):
        return
    kept, counts = np.unique(owner[source], return_counts=True)
    face_starts = np.concatenate([[0], np.cumsum(counts)])
    split = np.split(pieces.reshape(len(pieces), -1), np.cumsum([len(each) for each in values])[:-1])[1:]
    cut = {name: new.astype(old.dtype) for (name, old), new in zip(arrays.items(), split, strict=True)}
    new_faces = joined_ranges(0 * counts, 3 * counts).astype(np.int32).reshape(-1, 3)
    upper = MeshSet(faces=new_faces, vertex_starts=3 * face_starts, face_starts=face_starts, **cut)
    yield replace(subset(batch, rows[kept]), meshes=upper, part=np.arange(len(kept)))
