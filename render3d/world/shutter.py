"""The time for which a frame's shutter is open, and a scene's values then, kept on one side of every cut.

A *cut* is a jump of a value. Cuts are found from the values alone, so keys, eases and expressions are all
treated alike. Past its cut, a value carries on at the speed that it had, which keeps streaks even.
"""

from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.scene.animation.timeline import Timeline

_STEPS = 8  # in each half of the shutter
_JUMP = 3  # a step is a cut if it is this many times as long as those beside it
_ROUNDING = 1e-9


class _Beyond(NamedTuple):
    """The slots that are cut on one side of the frame's time, and how they carry on."""

    slots: Ints
    time: Floats
    value: Floats
    speed: Floats


class Shutter:
    """It is open from `start` to `end`, around the frame's `time`. Use it from one thread."""

    def __init__(self, time: float, seconds: float, duration: float, loop: bool) -> None:
        self.time, self._duration, self._step = time, max(duration, time), seconds / 2 / _STEPS
        self.start, self.end = time - seconds / 2, time + seconds / 2
        if not loop:
            self.start, self.end = max(self.start, 0.0), min(self.end, self._duration)
        self._cuts: dict[Timeline, tuple[Floats, _Beyond, _Beyond]] = {}

    def values(self, timeline: Timeline, time: float) -> Floats:
        """Like `timeline.at`, for a time while the shutter is open."""
        if timeline not in self._cuts:
            self._cuts[timeline] = timeline.at(self.time), *self._find_cuts(timeline)
        own, before, after = self._cuts[timeline]
        values = timeline.at(time).copy()
        slots, since, value, speed = before if time < self.time else after
        past = (time - since) * (time - self.time) > 0
        values[slots[past]] = (value + speed * (time - since))[past]
        for held in timeline.held:
            values[held] = own[held]
        return values

    def between(self, first: float, last: float, time: float) -> float:
        """`time`, with the shutter's span squeezed to leave out what is before `first` or after `last`."""
        start, end = max(self.start, first), min(self.end, last)
        return start + (time - self.start) * ((end - start) / (self.end - self.start))

    def _find_cuts(self, timeline: Timeline) -> tuple[_Beyond, _Beyond]:
        times = self.time + np.arange(-_STEPS - 1, _STEPS + 2) * self._step
        slots, values = timeline.changing_over(times)
        steps = np.diff(values, axis=0)
        # The ends of the animation are cuts too: what keys do out there says nothing of a loop's other end.
        outside = ((times[:-1] < -_ROUNDING) | (times[1:] > self._duration + _ROUNDING))[:, None]
        sizes = np.where(outside, 0, np.abs(steps))
        beside = np.pad(sizes, ((1, 1), (0, 0)), "edge")
        cut = outside | (sizes > _JUMP * np.maximum(beside[:-2], beside[2:]) + _ROUNDING * np.abs(values[1:]))
        speeds = np.where(cut, 0, steps / self._step)
        return (
            _first_cuts(slots, times[::-1], values[::-1], cut[::-1], speeds[::-1]),
            _first_cuts(slots, times, values, cut, speeds),
        )


def _first_cuts(slots: Ints, times: Floats, values: Floats, cut: Floats, speeds: Floats) -> _Beyond:
    """From the middle row on. `cut` and `speeds` have a row for each step from one time to the next."""
    middle = len(times) // 2
    which = np.flatnonzero(cut[middle:].any(axis=0))
    row = middle + cut[middle:, which].argmax(axis=0)
    return _Beyond(slots[which], times[row], values[row, which], speeds[row - 1, which])


def values_at(timeline: Timeline, time: float, shutter: Shutter | None) -> Floats:
    return timeline.at(time, shown=True) if shutter is None else shutter.values(timeline, time)
