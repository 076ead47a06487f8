"""The space that a scene's objects take up over the whole animation."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from render3d.geometry.arrays import Floats
from render3d.objects.actor import Moment, balls
from render3d.objects.framing import BOX_DIRECTIONS
from render3d.objects.reach import Ruler
from render3d.objects.stage import Stage

# Every frame is measured, unless that would take more than these. Then a sample is, with the keyframes.
_MOST_FRAMES = 1200
_MOST_COPIES_TIMES_FRAMES = 3_000_000
_FEWEST_FRAMES = 24

_NOTHING = [balls(np.zeros((1, 3)), 0.5)]  # stands in for an empty scene


class Survey:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._ruler = Ruler()

    @cached_property
    def frames(self) -> list[int]:
        """The frames that stand for the whole animation."""
        affordable = _MOST_COPIES_TIMES_FRAMES // max(self.stage.copies, 1)
        context = self.stage.context
        return context.sample_frames(min(max(affordable, _FEWEST_FRAMES), _MOST_FRAMES), context.timeline)

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of all that is ever visible."""
        reach = self.reach_from_origin(BOX_DIRECTIONS, self.frames)
        return -reach[3:], reach[:3]

    @property
    def middle(self) -> Floats:
        return (self.box[0] + self.box[1]) / 2

    def reach_from_origin(self, directions: Floats, frames: Sequence[int]) -> Floats:
        return self.reach(lambda _: (directions, np.zeros(1)), frames if self.stage.changes else [0])

    def reach(self, aim: Callable[[Moment], tuple[Floats, Floats]], frames: Sequence[int]) -> Floats:
        """The greatest reach in any of the frames. `aim` gives directions, and where each one's 0 is."""
        found = []
        measured: Floats = np.zeros(0)
        fixed = measured
        for frame in frames:
            moment = self.stage.moment(frame)
            directions, zeros = aim(moment)
            if not np.array_equal(directions, measured):
                measured, fixed = directions, self._ruler.reach(self.stage.fixed_extent, directions)
            changing = self._ruler.reach(self.stage.changing_extent(moment), directions)
            found.append(np.maximum(fixed, changing) - zeros)
        reach: Floats = np.max(found, axis=0)
        return reach if np.isfinite(reach).all() else self._ruler.reach(_NOTHING, measured)
