"""The space that a scene's objects take up over the whole animation."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from render3d.geometry.transforms import IDENTITY
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances, Primitives
from render3d.world.camera.framing import BOX_DIRECTIONS
from render3d.world.camera.support import SupportFunction
from render3d.world.camera.support_search import SupportSearch
from render3d.world.emitter import balls
from render3d.world.scene_graph import SceneGraph

# Every frame is measured, unless that would take more than these. Then a sample is, with the keyframes.
_MOST_FRAMES = 1200
_MOST_COPIES_TIMES_FRAMES = 3_000_000
_FEWEST_FRAMES = 24
_PIVOT_FRAMES = 80
_MOST_KEPT = 150_000  # instances, vertices and balls, which then serve a second question

_NOTHING = [balls(np.zeros((1, 3)), 0.5)]  # stands in for an empty scene
_WORLD = IDENTITY[None, None]


class AnimatedBounds:
    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self._support = SupportFunction()
        self._extents: dict[int, list[Primitives]] = {}
        self._kept = 0

    @cached_property
    def frames(self) -> list[int]:
        """The frames that stand for the whole animation."""
        affordable = _MOST_COPIES_TIMES_FRAMES // max(self.graph.copies, 1)
        context = self.graph.context
        return context.sample_frames(min(max(affordable, _FEWEST_FRAMES), _MOST_FRAMES), context.timeline)

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of all that is ever visible."""
        return self._box(self.some_frames(len(self.frames)))

    @property
    def middle(self) -> Floats:
        """Near that of the box. It is only a pivot, which is not worth a pass over every frame."""
        low, high = self._box(self.some_frames(_PIVOT_FRAMES)) if self.graph.changes else self.box
        return (low + high) / 2

    def some_frames(self, most: int) -> list[int]:
        """Evenly picked from `frames`. One does, if no object changes."""
        return self.frames[:: -(-len(self.frames) // most)] if self.graph.changes else [0]

    def reach(self, directions: Floats, frames: Sequence[int], views: Floats = _WORLD) -> Floats:
        """The greatest reach in any of the frames, once the world is transformed by each of a frame's views.

        `views` is (frames, n, 3, 4), or (1, n, 3, 4) if all the frames have the same.
        """
        sweep = SupportSearch(self._support, directions)
        sweep.add(self.graph.fixed_extent, views.reshape(-1, 3, 4))
        if self.graph.changes:
            for number, frame in enumerate(frames):
                sweep.add(self._changing_extent(frame), views[number % len(views)])
        reach = sweep.reach()
        return reach if np.isfinite(reach).all() else self._support.reach(_NOTHING, directions)

    def _box(self, frames: Sequence[int]) -> tuple[Floats, Floats]:
        reach = self.reach(BOX_DIRECTIONS, frames)
        return -reach[3:], reach[:3]

    def _changing_extent(self, frame: int) -> list[Primitives]:
        if frame in self._extents:
            return self._extents[frame]
        extent = self.graph.changing_extent(self.graph.state(frame))
        if self._kept < _MOST_KEPT:
            known = {each.meshes for each in self._extents.get(0, ()) if isinstance(each, Instances)}
            fresh = {each.meshes for each in extent if isinstance(each, Instances)} - known
            self._kept += sum(len(each.order) for each in extent)
            self._kept += sum(meshes.positions.shape[1] for meshes in fresh) if frame else 0
            self._extents[frame] = extent
        return extent
