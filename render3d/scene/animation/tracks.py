"""Keyframed numbers, all evaluated together."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from render3d.numeric import elementary
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.portable import sincos
from render3d.scene.schema.values import EASES

# A frame this close before a key or the end of a cycle has reached it: 0.3 is less than 3 * 0.1.
_SLACK = 1e-9
_BEZIER_HALVINGS = 32
_OPERATIONS = 20  # of an expression, that take about as long as one track
_SPRING_HALF_SWINGS = 3
_SPRING_DAMPING = 1 / math.sqrt(3)  # decay for each radian of swing, at half of critical damping

# An ease's code is its place in EASES, or BEZIER.
BEZIER, SPLINE, _STEP = len(EASES), EASES.index("spline"), EASES.index("step")
REPEAT_CODES = {None: 0, "loop": 1, "ping-pong": 2}


class TrackArrays(NamedTuple):
    """The keyframes of many numbers. The last four arrays have a row for each key of each track."""

    slots: Ints
    sizes: Ints  # how many keys each has
    repeats: Ints
    closed: Bools  # its end joins its start, so a spline passes smoothly through both
    times: Floats
    values: Floats
    eases: Ints  # of the way to the key
    handles: Floats  # (keys, 4), where that is a Bezier curve

    @staticmethod
    def joined(parts: Sequence["TrackArrays"]) -> "TrackArrays":
        return TrackArrays(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def first_values(self) -> Floats:
        return self.values.take(np.cumsum(self.sizes) - self.sizes)

    def changing(self) -> "TrackArrays":
        """Without the tracks whose keys all have one value."""
        differs = self.values != np.repeat(self.first_values, self.sizes)
        tracks = np.logical_or.reduceat(differs, np.cumsum(self.sizes) - self.sizes)
        keys = np.repeat(tracks, self.sizes)
        arrays: list[Any] = [each[tracks] for each in self[:4]] + [each[keys] for each in self[4:]]
        return TrackArrays(*arrays)


def _bounce(part: Floats) -> Floats:
    """A fall, then three hops that are each half as long as the one before."""
    time = part * 2.75
    hop = np.searchsorted([1, 2, 2.5], time, side="right")
    peak, half_length = np.array([0, 1.5, 2.25, 2.625])[hop], np.array([1, 0.5, 0.25, 0.125])[hop]
    eased: Floats = 1 - half_length * half_length + (time - peak) * (time - peak)
    return eased


def _spring(part: Floats) -> Floats:
    """A damped spring that is let go, scaled to end on its target at a moment when it is at rest."""

    def travel(share: Floats) -> Floats:
        sine, cosine = sincos(share * (180 * _SPRING_HALF_SWINGS))
        decay = elementary.exp(share * (-math.pi * _SPRING_HALF_SWINGS * _SPRING_DAMPING))
        return 1 - decay * (cosine + _SPRING_DAMPING * sine)

    travels = travel(np.append(part, 1.0))
    eased: Floats = travels[:-1] / travels[-1]
    return eased


def _bezier(part: Floats, handles: Floats) -> Floats:
    def curve(along: Floats, first: Floats, second: Floats) -> Floats:
        return along * (3 * (1 - along) * (first * (1 - along) + second * along) + along * along)

    x1, y1, x2, y2 = handles
    along = np.zeros_like(part)
    for halving in range(1, _BEZIER_HALVINGS + 1):
        further = along + 0.5**halving
        along = np.where(curve(further, x1, x2) <= part, further, along)
    return curve(along, y1, y2)


_EASES: dict[str, Callable[[Floats], Floats]] = {
    "in": lambda part: part * part,
    "out": lambda part: part * (2 - part),
    "in-out": lambda part: part * part * (3 - 2 * part),
    "step": np.floor,
    "bounce": _bounce,
    "spring": _spring,
}


class Tracks:
    """Tracks of at least two keys each."""

    def __init__(self, tracks: TrackArrays) -> None:
        self.slots, sizes, repeats, closed, self.times, self._values, self._eases, handles = tracks
        self.work = _OPERATIONS * len(sizes)
        self._last = np.cumsum(sizes) - 1
        self._first = self._last + 1 - sizes
        # Complex numbers sort by their real part first, so one search finds the time in every track.
        self._numbers = np.arange(len(sizes))
        self._search_keys = np.repeat(self._numbers, sizes) + 1j * self.times
        self._start = self.times[self._first]
        self._length = self.times[self._last] - self._start

        self._repeating = np.flatnonzero((repeats != REPEAT_CODES[None]) & (self._length > _SLACK))
        self._ping_pong = repeats[self._repeating] == REPEAT_CODES["ping-pong"]
        users = {
            code: np.flatnonzero(np.logical_or.reduceat(self._eases == code, self._first))
            for code in range(BEZIER + 1)
        }
        self._splines = users.pop(SPLINE)
        del users[EASES.index("linear")]
        self._eased = {code: tracks for code, tracks in users.items() if len(tracks)}
        self._handles = handles.T if BEZIER in self._eased else handles[:0]
        self._slopes = self._spline_slopes(np.flatnonzero(closed))

    def _spline_slopes(self, closed: Ints) -> Floats:
        """At each key, the slope of the line between the keys on either side of it, but across no jump."""
        starts = (np.diff(self.times, prepend=0) <= _SLACK) | (self._eases == _STEP)
        starts[self._first] = True
        keys = np.arange(len(starts))
        before, after = keys - ~starts, keys + ~np.roll(starts, -1)
        rise, run = self._values[after] - self._values[before], self.times[after] - self.times[before]
        first, last = self._first[closed], self._last[closed]
        for change in (rise, run):
            change[first] = change[last] = change[first] + change[last]
        slopes: Floats = rise / np.maximum(run, _SLACK)
        return slopes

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
        for code, chosen in self._eased.items():
            some, keys = part[..., chosen], right[..., chosen]
            # An ease leaves 0 and 1 as they are, and most tracks of a staggered scene are at one of them.
            due = (self._eases[keys] == code) & (some > 0) & (some < 1)
            if due.any():
                ease = (
                    partial(_bezier, handles=self._handles[:, keys[due]])
                    if code == BEZIER
                    else _EASES[EASES[code]]
                )
                some[due] = ease(some[due])
                part[..., chosen] = some

        start, end = self._values[left], self._values[right]
        values: Floats = np.where(part == 1, end, start + (end - start) * part)
        if len(self._splines):
            # A cubic Hermite curve, as its distance from the straight line.
            part, rise, left, gap = (each[..., self._splines] for each in (part, end - start, left, gap))
            leaving, arriving = self._slopes[left] * gap - rise, self._slopes[left + 1] * gap - rise
            bulge = part * (1 - part) * (leaving * (1 - part) - arriving * part)
            values[..., self._splines] += np.where(self._eases[left + 1] == SPLINE, bulge, 0)
        return [(self.slots, values)]
