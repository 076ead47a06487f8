"""Keyframed numbers, all evaluated together."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.scene.schema.values import Ease

# A frame this close before a key or the end of a cycle has reached it: 0.3 is less than 3 * 0.1.
_SLACK = 1e-9
_BEZIER_HALVINGS = 32
_OPERATIONS = 20  # of an expression, that take about as long as one track


class Track(NamedTuple):
    """The keyframes of one number: at least two."""

    slot: int
    times: Sequence[float]
    values: Sequence[float]
    ease: Ease
    repeat: str | None
    closed: bool  # its end joins its start, so a spline passes smoothly through both


def _bounce(part: Floats) -> Floats:
    """A fall, then three hops that are each half as long as the one before."""
    time = part * 2.75
    hop = np.searchsorted([1, 2, 2.5], time, side="right")
    peak, half_length = np.array([0, 1.5, 2.25, 2.625])[hop], np.array([1, 0.5, 0.25, 0.125])[hop]
    eased: Floats = 1 - half_length * half_length + (time - peak) * (time - peak)
    return eased


def _bezier(part: Floats, handles: Floats) -> Floats:
    def curve(along: Floats, first: Floats, second: Floats) -> Floats:
        return along * (3 * (1 - along) * (first * (1 - along) + second * along) + along * along)

    x1, y1, x2, y2 = handles
    along = np.zeros_like(part)
    for halving in range(1, _BEZIER_HALVINGS + 1):
        further = along + 0.5**halving
        along = np.where(curve(further, x1, x2) <= part, further, along)
    return np.where(part >= 1, 1.0, curve(along, y1, y2))


_EASES: dict[str, Callable[[Floats], Floats]] = {
    "in": lambda part: part * part,
    "out": lambda part: part * (2 - part),
    "in-out": lambda part: part * part * (3 - 2 * part),
    "step": np.floor,
    "bounce": _bounce,
}


class Tracks:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self.slots = np.array([track.slot for track in tracks])
        self.times = np.array(list(chain.from_iterable(track.times for track in tracks)), dtype=np.float64)
        self._values = np.array(list(chain.from_iterable(track.values for track in tracks)), dtype=np.float64)
        self.work = _OPERATIONS * len(tracks)
        sizes = np.array([len(track.times) for track in tracks])
        self._last = np.cumsum(sizes) - 1
        self._first = self._last + 1 - sizes
        # Complex numbers sort by their real part first, so one search finds the time in every track.
        self._numbers = np.arange(len(tracks))
        self._search_keys = np.repeat(self._numbers, sizes) + 1j * self.times
        self._start = self.times[self._first]
        self._length = self.times[self._last] - self._start

        repeats = np.array([track.repeat or "" for track in tracks])
        self._repeating = np.flatnonzero((repeats != "") & (self._length > _SLACK))
        self._ping_pong = repeats[self._repeating] == "ping-pong"
        eases = np.array([track.ease if isinstance(track.ease, str) else "bezier" for track in tracks])
        self._eased = [
            (ease, np.flatnonzero(eases == name)) for name, ease in _EASES.items() if name in eases
        ]
        self._beziers = np.flatnonzero(eases == "bezier")
        self._handles = np.array([track.ease for track in tracks if not isinstance(track.ease, str)]).T
        self._splines = np.flatnonzero(eases == "spline")
        self._slopes = self._spline_slopes(np.flatnonzero([track.closed for track in tracks]))

    def _spline_slopes(self, closed: Ints) -> Floats:
        """At each key, the slope of the line between the keys on either side of it."""
        before, after = np.arange(len(self.times)) - 1, np.arange(len(self.times)) + 1
        before[self._first], after[self._last] = self._first, self._last
        rise, run = self._values[after] - self._values[before], self.times[after] - self.times[before]
        first, last = self._first[closed], self._last[closed]
        for change in (rise, run):
            change[first] = change[last] = change[first] + change[last]
        return rise / np.maximum(run, _SLACK)

    def changes(self, t: float | Floats) -> list[tuple[Ints, Floats]]:
        """The slots and their values, for one time or a column of them."""
        time = t + np.zeros(len(self.slots))
        if len(self._repeating):
            start, length = self._start[self._repeating], self._length[self._repeating]
            cycle = np.maximum(np.floor((t - start + _SLACK) / length), 0)
            within = t - start - cycle * length
            backwards = self._ping_pong & (cycle % 2 == 1)
            time[..., self._repeating] = start + np.where(backwards, length - within, within)

        passed = self._search_keys.searchsorted(self._numbers + 1j * (time + _SLACK), side="right")
        left = np.minimum(np.maximum(passed - 1, self._first), self._last - 1)
        right, begun = left + 1, self.times[left]
        gap = self.times[right] - begun
        part = np.minimum(np.maximum((time - begun) / np.maximum(gap, _SLACK), 0), 1)
        part[passed > self._last] = 1
        for ease, chosen in self._eased:
            part[..., chosen] = ease(part[..., chosen])
        if len(self._beziers):
            part[..., self._beziers] = _bezier(part[..., self._beziers], self._handles)

        start, end = self._values[left], self._values[right]
        values: Floats = np.where(part == 1, end, start + (end - start) * part)
        if len(self._splines):
            # A cubic Hermite curve, as its distance from the straight line.
            part, rise, left, gap = (each[..., self._splines] for each in (part, end - start, left, gap))
            leaving, arriving = self._slopes[left] * gap - rise, self._slopes[left + 1] * gap - rise
            values[..., self._splines] += part * (1 - part) * (leaving * (1 - part) - arriving * part)
        return [(self.slots, values)]
