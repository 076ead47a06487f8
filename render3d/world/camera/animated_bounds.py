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
from render3d.world.emitter import bounding_spheres
from render3d.world.graph.scene_graph import SceneGraph

# Every frame is measured, unless that would take more than these. Then a sample is, with the keyframes.
_MOST_FRAMES = 1200
_MOST_COPIES_TIMES_FRAMES = 3_000_000
_FEWEST_FRAMES = 24
_PIVOT_FRAMES = 80
_MOST_KEPT = 150_000  # instances, vertices and spheres that are cached for later queries

_NOTHING = [bounding_spheres(np.zeros((1, 3)), 0.5)]  # stands in for an empty scene
_WORLD = IDENTITY[None, None]


class AnimatedBounds:
    """The bounding box and support function of a scene's objects, over all its frames."""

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
    def is_empty(self) -> bool:
        """Whether nothing is ever visible, so that the box is only a stand-in."""
        return not (
            self.graph.fixed_extent or any(map(self._changing_extent, self.some_frames(len(self.frames))))
        )

    @property
    def middle(self) -> Floats:
        """About the centre of the box, from fewer frames: it only serves as the camera's pivot."""
        low, high = self._box(self.some_frames(_PIVOT_FRAMES)) if self.graph.changes else self.box
        return (low + high) / 2

    def some_frames(self, most: int) -> list[int]:
        """At most this many of `frames`, evenly picked; only the first if no object changes."""
        return self.frames[:: -(-len(self.frames) // most)] if self.graph.changes else [0]

    def support(self, directions: Floats, frames: Sequence[int], views: Floats = _WORLD) -> Floats:
        """The support function over these frames, with the world transformed by each of a frame's views.

        `views` is (frames, n, 3, 4), or (1, n, 3, 4) if all the frames have the same.
        """
        search = SupportSearch(self._support, directions)
        search.add(self.graph.fixed_extent, views.reshape(-1, 3, 4))
        if self.graph.changes:
            for number, frame in enumerate(frames):
                search.add(self._changing_extent(frame), views[number % len(views)])
        support = search.result()
        return support if np.isfinite(support).all() else self._support.evaluate(_NOTHING, directions)

    def _box(self, frames: Sequence[int]) -> tuple[Floats, Floats]:
        support = self.support(BOX_DIRECTIONS, frames)
        return -support[3:], support[:3]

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
