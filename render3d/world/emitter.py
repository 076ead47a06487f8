"""What an object type implements.

The module that registry.py names for a type has one function,

    def build(node_set: NodeSet, context: Context) -> Emitter

which is called once a scene, with every node of that type. It binds values, reads files and notes problems.
If there were none, the emitter is then asked for primitives, for any state, in any order and from many
threads at once. By then it must not fail, and every number that it gives must be finite.

The module may also have `def batch_key(node) -> Hashable`. Then `build` is called once for each value that it
gives, with the nodes that gave it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from render3d.numeric.arrays import Bools, Floats
from render3d.primitives import Discs, Primitives
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.lights import LightNode
from render3d.scene.schema.root import BackgroundNode
from render3d.scene.schema.values import Color
from render3d.snapshot import Camera, Overlay


@dataclass(frozen=True, eq=False)
class SceneState:
    """The scene's numbers at one time. The arrays are shared: do not write to them."""

    time: float  # seconds; 0 in a still
    values: Floats  # indexed by the slots that binding gave
    # Of every copy of every object. NodeSet.matrices and NodeSet.visible pick out those of one type.
    matrices: Floats  # (copies, 3, 4), to world space
    visible: Bools  # (copies,)


class Pose(NamedTuple):
    """A camera that an object carries, in world space. The scene's own lens, near and far come first."""

    position: Floats
    direction: Floats  # of any length
    up: Floats | None = None
    fov: float | None = None
    ortho: float | None = None
    near: float | None = None
    far: float | None = None


Viewpoint: TypeAlias = Callable[[SceneState], Pose]


@dataclass(frozen=True)
class Hints:
    """Suggestions, each taken only where the scene and the options say nothing."""

    # Its lens and its placing are taken separately. An orbit with no distance is fitted to the extents.
    camera: CameraNode | None = None
    viewpoint: Viewpoint | None = None  # places the camera, in place of `camera`
    lights: tuple[LightNode, ...] | None = None
    background: Color | BackgroundNode | None = None


class Emitter(ABC):
    """All the objects of one type in a scene."""

    # An emitter that clears both flags is drawn only once, unless its objects move or a value that it bound
    # changes.
    reads_time = True  # uses SceneState.time
    reads_camera = True

    def prepare(self) -> None:  # noqa: B027
        """Called once all values are bound, so `context.timeline.at` and `.varies` are cheap from here on.

        It may still note problems.
        """

    @abstractmethod
    def draw(self, state: SceneState, camera: Camera) -> Iterable[Primitives | Overlay]:
        """What is visible at this state. Empty batches are dropped."""

    @abstractmethod
    def extent(self, state: SceneState) -> Iterable[Primitives]:
        """What an automatic camera must keep in view. It is asked for many moments, so keep it cheap.

        Only places count: a few `balls` may stand in for many pieces.
        """

    def hints(self) -> Hints:
        """`pieces.is_alone` tells whether this emitter is alone. The first to suggest a thing wins."""
        return Hints()

    def viewpoint(self, camera: CameraNode) -> Viewpoint | None:
        """The camera that `camera.walk` or `camera.model` asks for, if this emitter has it."""
        return None


class Solid(Emitter):
    """An emitter that looks the same to every camera, and changes only through its bound values."""

    reads_time = False
    reads_camera = False

    def draw(self, state: SceneState, camera: Camera) -> Iterable[Primitives | Overlay]:
        return self.extent(state)


def balls(centers: Floats, radii: Floats | float = 0.0) -> Discs:
    """An extent made of (n, 3) points in world space, each with room around it."""
    count = len(centers)
    white = np.broadcast_to(1.0, (count, 4))
    return Discs(centers, np.broadcast_to(radii, count), white, np.broadcast_to(0, count))
