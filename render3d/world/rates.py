"""Animated rates, such as a spin or a speed, integrated over time."""

import math
from functools import cached_property

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.world.context import Context

# A changing rate is summed in these steps whatever the scene's fps, which therefore changes no position.
_STEPS_A_SECOND, _MOST_STEPS = 120, 4096
_MOST_TABLE_ENTRIES = 4_000_000


class IntegratedRate:
    """The integral over time of bound rates, so that changing a rate never makes a jump."""

    def __init__(self, context: Context, slots: Ints) -> None:
        self._context, self._slots = context, slots

    def at(self, time: float) -> Floats:
        """The integrals from 0 to `time`, in the shape of the slots."""
        step, rates, sums = self._table
        number = min(max(int(time / step), 0), len(rates) - 1)
        covered: Floats = sums[number] + rates[number] * (time - number * step)
        return covered

    @cached_property
    def _table(self) -> tuple[float, Floats, Floats]:
        timeline, duration = self._context.timeline, self._context.duration or 1.0
        steps = 1
        if self._context.varies(self._slots):
            affordable = max(_MOST_TABLE_ENTRIES // self._slots.size, 1)
            steps = min(math.ceil(duration * _STEPS_A_SECOND), _MOST_STEPS, affordable)
        step = duration / steps
        middles = (np.arange(steps) + 0.5) * step if steps > 1 else np.zeros(1)
        rates = np.array([timeline.at(time)[self._slots] for time in middles.tolist()])
        return step, rates, (np.cumsum(rates, axis=0) - rates) * step


def whole_turn_factor(degrees: Floats) -> Floats:
    """What to multiply each angle by to reach the nearest whole number of turns, which is never none."""
    turns = np.abs(degrees) / 360
    factor: Floats = np.maximum(np.rint(turns), 1) / np.where(turns > 1e-9, turns, np.inf)
    return factor
