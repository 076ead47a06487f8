"""What a post pass is given, and what it must return."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.image.frame import Frame, Pass, Plane
from render3d.numeric.arrays import Ints
from render3d.snapshot import Snapshot
from render3d.world.shutter import Shutter


class SnapshotAt(Protocol):
    def __call__(self, time: float, *, shutter: Shutter | None = None) -> Snapshot:
        """The same scene and camera at another time; see `Scene.snapshot`."""


@dataclass
class PassOrder:
    """The depth, normal and id passes of a snapshot. If its colour is drawn as it is, the two share work."""

    snapshot: Snapshot
    passes: frozenset[Pass]
    ids: Ints | None  # 0, then the id of each order
    result: dict[str, NDArray[Any]] | None = None


class Sampling(NamedTuple):
    """The paths of a drawing in photo quality, and which random numbers they take."""

    paths: int
    seed: int


@frozen()
class FrameRequest:
    """One frame to draw. A pass hands on a changed copy to get what it needs from the passes before it."""

    snapshot: Snapshot
    time: float
    snapshot_at: SnapshotAt
    planes: frozenset[Plane] = frozenset()
    premultiplied: bool = False
    passes: PassOrder | None = None
    sampling: Sampling | None = None  # in place of the frame's own
    span: tuple[float, float] = (0, 1)  # of the frame's progress: where this drawing starts, and its share
    # For the pass with a history: what it left in the frame before, if that was drawn, and leaves in this.
    previous_state: Future[Any] | None = None
    state: Future[Any] = field(default_factory=Future)

    @property
    def straight(self) -> bool:
        """Whether the frame's colours are straight, and so differ from premultiplied ones."""
        return not (self.premultiplied or self.snapshot.background.opaque)

    def part(self, number: int, count: int) -> "FrameRequest":
        """As one of several drawings, which share its span of the progress."""
        start, share = self.span
        return replace(self, span=(start + share * number / count, share / count))

    def changed(self, change: Callable[[Snapshot], Snapshot]) -> "FrameRequest":
        """With a change to its snapshot, and to those of all other times."""

        def snapshot_at(time: float, *, shutter: Shutter | None = None) -> Snapshot:
            return change(self.snapshot_at(time, shutter=shutter))

        return replace(self, snapshot=change(self.snapshot), snapshot_at=snapshot_at)


Draw: TypeAlias = Callable[[FrameRequest], Frame]


class PostPass(Protocol):
    def __call__(self, request: FrameRequest, draw: Draw) -> Frame:
        """Call `draw`, which is the rasterizer and all earlier passes, and work on its frame."""
