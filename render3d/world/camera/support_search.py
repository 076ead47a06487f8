"""The greatest reach over many frames and views. Meshes wait, to be searched many frames at a time."""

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
            else:  # a view may shear a ball, so the directions are carried back to it instead
                ways = transform_directions(np.swapaxes(views[:, None, :, :3], 2, 3), self._directions)
                reach = self._support.reach([batch], ways.reshape(-1, 3)).reshape(len(views), -1)
                reach += dot(views[:, None, :, 3], self._directions)
                np.maximum(self._best, reach.max(axis=0), out=self._best)

    def reach(self) -> Floats:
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
                self.reach()
            placed = (
                np.concatenate([batch.part] * len(some)),
                compose(some[:, None], batch.matrix).reshape(-1, 3, 4),
            )
            self._waiting.setdefault(batch.meshes, []).append(placed)
            self._views += len(some)
            self._weight += weight * len(some)
