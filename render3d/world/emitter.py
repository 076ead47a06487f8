"""The emitter: the interface by which an object type turns its nodes into primitives.

The module that objects/registry.py names for a type has one function,

    def build(node_set: NodeSet, context: Context) -> Emitter

which is called once a scene, with every node of that type. It binds values, reads files and notes problems.
If there were none, the emitter is then asked for primitives, for any state, in any order and from many
threads at once. By then it must not fail, and every number that it gives must be finite.

The module may also have `def batch_key(node) -> Hashable`. Then `build` is called once for each value that it
gives, with the nodes that gave it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from render3d.frozen import frozen
from render3d.numeric.arrays import Bools, Floats
from render3d.primitives import Discs, Primitives
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.scene.schema.lights import LightNode
from render3d.scene.schema.root import BackgroundNode
from render3d.scene.schema.values import Color
from render3d.snapshot import Camera, Light, Overlay
from render3d.world.shutter import Shutter

EPSILON = 1e-12  # an animated length is kept above this, so that it can be divided by
FRONT_VIEW = CameraNode(orbit=OrbitNode(azimuth=0.0, elevation=0.0))  # what flat objects suggest


@frozen(eq=False)
class SceneState:
    """The scene's numbers at one time. The arrays are shared: do not write to them."""

    time: float  # seconds; 0 in a still
    values: Floats  # indexed by the slots that binding gave
    # Of every copy of every object. NodeSet.matrices and NodeSet.visible pick out those of one type.
    matrices: Floats  # (copies, 3, 4), to world space
    visible: Bools  # (copies,)
    shutter: Shutter | None = None  # given if this is one of the moments that a blurred frame averages
    posed: Bools | None = None  # (copies,): those that poses given after loading have moved
    traced: bool = False  # for photo quality, where mirrors and light reach what the camera does not see

    @property
    def frame_time(self) -> float:
        """The time by which to choose among pictures, which a blurred frame must not mix."""
        return self.time if self.shutter is None else self.shutter.time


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


@frozen()
class Hints:
    """Defaults that an emitter suggests, each taken only where the scene and the options say nothing."""

    # Its lens and its placing are taken separately. An orbit with no distance is fitted to the extents.
    camera: CameraNode | None = None
    viewpoint: Viewpoint | None = None  # places the camera, in place of `camera`
    lights: tuple[LightNode, ...] | None = None
    background: Color | BackgroundNode | None = None


class Emitter(ABC):
    """The source of primitives for one NodeSet."""

    # An emitter that clears both flags is drawn only once, unless its objects move or a value that it bound
    # changes.
    reads_time = True  # uses SceneState.time
    reads_camera = True
    only_culls = False  # it reads the camera only to leave things out, and not at all in a traced state

    def prepare(self) -> None:  # noqa: B027
        """Called once all values are bound, so `context.timeline.at` and `.varies` are cheap from here on.

        It may still note problems.
        """

    @abstractmethod
    def draw(self, state: SceneState, camera: Camera) -> Iterable[Primitives | Overlay]:
        """What is visible in this state. Empty batches are dropped."""

    @abstractmethod
    def extent(self, state: SceneState) -> Iterable[Primitives]:
        """What an automatic camera must keep in view. It is asked for many times, so keep it cheap.

        Only positions count: a few `bounding_spheres` may stand in for many pieces.
        """

    def lights(self, state: SceneState) -> Iterable[Light]:
        """The lights that these objects carry. They shine unless the scene has a `lights` key."""
        return ()

    def hints(self) -> Hints:
        """Defaults that suit these objects, most often if `NodeSet.is_alone`. The first suggestion wins."""
        return Hints()

    def viewpoint(self, camera: CameraNode) -> Viewpoint | None:
        """The camera that `camera.walk` or `camera.model` asks for, if this emitter has it."""
        return None


class ViewIndependentEmitter(Emitter):
    """An emitter that looks the same to every camera, and changes only through its bound values."""

    reads_time = False
    reads_camera = False

    def draw(self, state: SceneState, camera: Camera) -> Iterable[Primitives | Overlay]:
        return self.extent(state)


def bounding_spheres(centers: Floats, radii: Floats | float = 0.0) -> Discs:
    """An extent made of spheres, with (n, 3) centres in world space."""
    count = len(centers)
    white = np.broadcast_to(1.0, (count, 4))
    return Discs(centers, np.broadcast_to(radii, count), white, np.broadcast_to(0, count))
