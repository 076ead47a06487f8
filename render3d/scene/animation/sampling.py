"""Finds the frames of a long animation that evenly spread samples would not stand for."""

from collections.abc import Callable

import numpy as np

from render3d.numeric.arrays import Floats, Ints

# A value is surprising if it is this many of its usual steps away from the line between two samples.
_SURPRISE = 2
_LEAST_STEP = 0.01  # of a value's range


def survey(
    values_at: Callable[[Floats], Floats], times: Floats, samples: Floats, chunk: int
) -> tuple[Ints, Floats]:
    """Which of `times` have some value's lowest or highest, and how surprising each is, or 0.

    `values_at` gives (times, values), and is asked for `chunk` times at once. `samples` are sorted times,
    at least two.
    """
    known = np.vstack([values_at(samples[at : at + chunk]) for at in range(0, len(samples), chunk)])
    steps = np.diff(known, axis=0)
    usual = np.sort(np.abs(steps), axis=0)[len(steps) // 2] + _LEAST_STEP * np.ptp(known, axis=0)
    usual += 1e-9 * np.abs(known[0]) + 1e-30  # rounding is no surprise

    record: Floats | float = -np.inf
    holder, surprise = np.zeros(1, np.intp), np.zeros(len(times))
    for start in range(0, len(times), chunk):
        some = times[start : start + chunk]
        values = values_at(some)
        left = np.clip(np.searchsorted(samples, some, side="right") - 1, 0, len(steps) - 1)
        part = (some - samples[left]) / (samples[left + 1] - samples[left])
        miss = np.abs(values - known[left] - steps[left] * part[:, None])
        surprise[start : start + chunk] = (miss / usual).max(axis=1)

        values = np.hstack([values, -values])
        highest = values.max(axis=0)
        holder = np.where(highest > record, start + values.argmax(axis=0), holder)
        record = np.maximum(record, highest)
    return holder, np.where(surprise > _SURPRISE, surprise, 0)
