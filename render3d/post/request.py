"""What a post pass is given, and what it must return."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from render3d.image.frame import Frame, Plane
from render3d.snapshot import Snapshot


@dataclass(frozen=True)
class FrameRequest:
    """One frame to draw. A pass hands on a changed copy to get what it needs from the passes before it."""

    snapshot: Snapshot
    time: float
    snapshot_at: Callable[[float], Snapshot]  # the same scene and camera at another time
    planes: frozenset[Plane] = frozenset()
    premultiplied: bool = False
    # For the pass with a history: what it left in the frame before, if that was drawn, and leaves in this.
    previous_state: Future[Any] | None = None
    state: Future[Any] = field(default_factory=Future)


Draw: TypeAlias = Callable[[FrameRequest], Frame]


class PostPass(Protocol):
    def __call__(self, request: FrameRequest, draw: Draw) -> Frame:
        """Call `draw`, which is the rasterizer and all earlier passes, and work on its frame."""
