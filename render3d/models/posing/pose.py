"""A model at one moment."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from render3d.models.posing.batches import PartBatch
from render3d.models.posing.rig import Rig
from render3d.numeric.arrays import Bools, Floats
from render3d.primitives import Instances

T = TypeVar("T")


class ModelPose:
    """A model in one state of its rig. Each part of it is worked out when it is first asked for."""

    def __init__(
        self,
        rig: Rig,
        batches: Sequence[PartBatch],
        state: Floats,
        variations: Mapping[object, Callable[[Floats], Any]],
    ) -> None:
        self._rig, self._batches, self._state, self._variations = rig, batches, state, variations

    @cached_property
    def world(self) -> Floats:
        """(nodes, 3, 4)"""
        return self._rig.world_matrices(self._state)

    @cached_property
    def visible_nodes(self) -> Bools:
        return self._rig.visible_nodes(self._state)

    @cached_property
    def instances(self) -> list[Instances]:
        """The visible parts of each batch, with their materials as they are at rest."""
        return [batch.pose(self._state, self.world, self.visible_nodes) for batch in self._batches]

    def varied(self, at_rest: T) -> T:
        """One of the model's surfaces, lights or cameras, as it is now."""
        vary = self._variations.get(at_rest)
        return (vary and vary(self._state)) or at_rest
