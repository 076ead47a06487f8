"""Keyframe animation. Channels of the same kind are sampled together, however many there are."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np

from render3d.frozen import frozen
from render3d.models.checks import clamped
from render3d.models.posing.rig import quaternion_dot, unit_quaternions
from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import acos
from render3d.numeric.portable import sincos

INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")


@frozen(eq=False)
class Channel:
    """The keyframes of one property."""

    times: Floats  # (keys,), never falling
    values: Floats  # (keys, 1, width), or (keys, 3, width) for a spline: tangent in, value, tangent out
    interpolation: str
    is_rotation: bool
    target: int  # where its values start in the rig's state


@frozen(eq=False)
class AnimationClip:
    """A named animation of a model: channels that play together."""

    name: str
    duration: float  # seconds
    channels: Sequence[Channel] = field(repr=False)
    state_size: int = 0  # past the rig's own state come the animated numbers of materials, lights and cameras
    # For each of those that it animates, as it is at rest: what it is in a state.
    variations: Mapping[object, Callable[[Floats], Any]] = field(default_factory=dict, repr=False)

    def state_at(self, rest: Floats, t: float) -> Floats:
        """The rig's state at `t`. Each channel holds still before its first key and after its last."""
        state = np.concatenate([rest, np.zeros(max(self.state_size - len(rest), 0))])
        for group in self._groups:
            state[group.targets] = clamped(group.sample(t))
        return state

    def between_cuts(self, t: float) -> tuple[float, float]:
        """The first and last time of the stretch around `t` in which nothing jumps."""
        cuts, moment = self._cuts, float(np.float32(t))
        first, last = cuts[cuts <= moment].max(initial=0), cuts[cuts > moment].min(initial=self.duration)
        return float(first), max(float(last) * (1 - 2.0**-22), t)

    @cached_property
    def _cuts(self) -> Floats:
        cuts = [np.zeros(0)]
        for channel in self.channels:
            sudden = (np.diff(channel.times) == 0) | (channel.interpolation == "STEP")
            cuts.append(channel.times[1:][sudden & np.diff(channel.values, axis=0).any(axis=(1, 2))])
        return np.concatenate(cuts)

    @cached_property
    def _groups(self) -> list["_ChannelGroup"]:
        kinds = defaultdict(list)
        for channel in self.channels:
            kinds[channel.interpolation, channel.is_rotation, channel.values.shape[2]].append(channel)
        return [_ChannelGroup(channels) for channels in kinds.values()]


class _ChannelGroup:
    """Channels with the same interpolation and width, their keys end to end."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self.interpolation, self.is_rotation = channels[0].interpolation, channels[0].is_rotation
        self.times = np.concatenate([channel.times for channel in channels], dtype=np.float64)
        self.values = np.concatenate([channel.values for channel in channels], dtype=np.float64)
        self.targets = np.add.outer([channel.target for channel in channels], np.arange(self.values.shape[2]))
        counts = np.array([len(channel.times) for channel in channels])
        self.last = np.cumsum(counts) - 1
        self.first = self.last - counts + 1
        # Complex numbers sort by their real part first, so one search finds the time in every channel.
        self.numbers = np.arange(len(channels))
        self.search_keys = np.repeat(self.numbers, counts) + 1j * self.times

    def sample(self, t: float) -> Floats:
        # Keys are float32: without this rounding, a step at 0.1 s would come a frame late.
        moment = float(np.float32(min(max(t, -1e30), 1e30)))
        after = np.searchsorted(self.search_keys, self.numbers + 1j * moment, side="right")
        before, after = np.maximum(after - 1, self.first), np.minimum(after, self.last)
        start, end = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return np.asarray(start[:, 0])
        span = (self.times[after] - self.times[before])[:, None]
        share = np.clip((t - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
        if self.interpolation == "CUBICSPLINE":
            return _hermite(start[:, 1], start[:, 2] * span, end[:, 1], end[:, 0] * span, share)
        if self.is_rotation:
            return _slerp(unit_quaternions(start[:, 0]), unit_quaternions(end[:, 0]), share)
        blend: Floats = start[:, 0] + (end[:, 0] - start[:, 0]) * share
        return blend


def _hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: Floats) -> Floats:
    rest = 1 - share
    eased = share * share * (3 - 2 * share)
    blend: Floats = start + (end - start) * eased + share * rest * (leaving * rest - arriving * share)
    return blend


def _slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """Spherical linear interpolation, the shorter way round. The result is not of unit length."""
    cosine = quaternion_dot(start, end)[:, None]
    # The floor makes equal rotations blend linearly instead of dividing zero by zero.
    angle = np.maximum(acos(np.minimum(np.abs(cosine), 1)) * (180 / math.pi), 1e-6)
    start_weight, end_weight = sincos(np.array([1 - share, share]) * angle)[0]
    blend: Floats = start * start_weight + end * np.where(cosine < 0, -end_weight, end_weight)
    return blend
