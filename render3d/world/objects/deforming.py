"""The base of objects whose vertices may move, so that their meshes are made again for each frame."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from render3d.geometry.mesh import MeshSet
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.snapshot import Camera
from render3d.world.emitter import SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet


class DeformingEmitter(ViewIndependentEmitter):
    _node_set: NodeSet[Any]
    _material_table: MaterialTable
    _part: Ints  # of each row
    _fixed: MeshSet | None = None  # the meshes, if they never change

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        meshes = self._fixed or self._meshes(state.values)
        yield self._material_table.instances(self._node_set, state, meshes, self._part)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        meshes = self._fixed or self._framed(state.values)
        yield self._material_table.instances(self._node_set, state, meshes, self._part)

    @abstractmethod
    def _meshes(self, values: Floats) -> MeshSet: ...

    @abstractmethod
    def _framed(self, values: Floats) -> MeshSet:
        """As much of the meshes as framing needs, made more quickly."""
