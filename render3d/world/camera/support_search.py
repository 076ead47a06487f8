"""The support function of a scene over many frames and views."""

from collections.abc import Iterable

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import compose, dot, transform_directions
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances, Primitives
from render3d.world.camera.support import SupportFunction

# What one search takes on. An instance weighs more the larger its mesh is.
_MOST_VIEWS, _MOST_WEIGHT, _VERTICES_A_UNIT = 64, 16_000, 64


class SupportSearch:
    """A running maximum of support values. Meshes are queued, and searched many frames at a time."""

    def __init__(self, support: SupportFunction, directions: Floats) -> None:
        self._support, self._directions = support, directions
        self._best = np.full(len(directions), -np.inf)
        self._waiting: dict[MeshSet, list[tuple[Ints, Floats]]] = {}
        self._views, self._weight = 0, 0.0

    def add(self, primitives: Iterable[Primitives], views: Floats) -> None:
        """Take in the primitives as each of `views`, of shape (n, 3, 4), transforms them."""
        for batch in primitives:
            if isinstance(batch, Instances):
                self._add_instances(batch, views)
            else:  # a view may shear a sphere, so the directions are transformed instead
                local = transform_directions(np.swapaxes(views[:, None, :, :3], 2, 3), self._directions)
                support = self._support.evaluate([batch], local.reshape(-1, 3)).reshape(len(views), -1)
                support += dot(views[:, None, :, 3], self._directions)
                np.maximum(self._best, support.max(axis=0), out=self._best)

    def result(self) -> Floats:
        """The support in each direction of all that was added, once the queue has been searched."""
        for meshes, placed in self._waiting.items():
            parts, matrices = zip(*placed, strict=True)
            part, matrix = np.concatenate(parts), np.concatenate(matrices)
            self._support.extend(self._best, meshes, part, matrix, self._directions, self._views)
        self._waiting, self._views, self._weight = {}, 0, 0.0
        return self._best

    def _add_instances(self, batch: Instances, views: Floats) -> None:
        starts = batch.meshes.vertex_starts
        vertices = int((starts.take(batch.part + 1) - starts.take(batch.part)).sum())
        weight = len(batch.part) + vertices / _VERTICES_A_UNIT
        step = min(max(int(_MOST_WEIGHT / weight), 1), _MOST_VIEWS)
        for start in range(0, len(views), step):
            some = views[start : start + step]
            if self._views + len(some) > _MOST_VIEWS or self._weight + weight * len(some) > _MOST_WEIGHT:
                self.result()
            placed = (
                np.concatenate([batch.part] * len(some)),
                compose(some[:, None], batch.matrix).reshape(-1, 3, 4),
            )
            self._waiting.setdefault(batch.meshes, []).append(placed)
            self._views += len(some)
            self._weight += weight * len(some)
