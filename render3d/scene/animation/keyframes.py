"""From `from`/`to` and `keys`, whose numbers may differ by copy, to tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.scene.animation.tracks import BEZIER, REPEAT_CODES, SPLINE, TrackArrays
from render3d.scene.copies import Copies
from render3d.scene.schema.values import EASES, Color, Ease, Keys, Tween, Value

_NO_HANDLES = (0.0, 0.0, 0.0, 0.0)


class BoundKeys(NamedTuple):
    """An animation bound to slots: component c of copy n goes to `first_slot + c * copies + n`."""

    animation: Tween | Keys
    first_slot: int
    copies: Copies
    width: int
    # The slots of the first copy's `operands`, on a timeline of their own, and which of them differ by copy.
    operands: list[int]
    strided: list[int]


class Disorder(NamedTuple):
    """The first copy of an animation whose computed times run backwards."""

    use: BoundKeys
    copy: int
    earlier: float
    later: float


def operands(animation: Tween | Keys, width: int) -> list[tuple[Value, int]]:
    """The delay, then each key's time and value, with their widths."""
    times = (
        [0.0, animation.over or 0.0] if isinstance(animation, Tween) else [key[0] for key in animation.keys]
    )
    found: list[tuple[Value, int]] = [(animation.delay or 0.0, 1)]
    for time, value in zip(times, animation.values, strict=True):
        found += (time, 1), (value, width)
    return found


def build_tracks(
    uses: Sequence[BoundKeys], numbers: Floats, duration: float, loop: bool
) -> tuple[list[TrackArrays], list[Disorder]]:
    """A track for each component of each copy. `numbers` are what the operands' slots hold."""
    alike: dict[tuple[int, int], list[BoundKeys]] = {}
    for use in uses:
        alike.setdefault((use.width, len(use.operands)), []).append(use)
    disorders: list[Disorder] = []
    return [_tracks(some, numbers, duration, loop, disorders) for some in alike.values()], disorders


def _tracks(
    uses: list[BoundKeys], numbers: Floats, duration: float, loop: bool, disorders: list[Disorder]
) -> TrackArrays:
    """Of animations that have one width and one number of keys. Arrays have a row for each copy of each."""
    width, sizes = uses[0].width, np.array([len(use.copies.i) for use in uses])
    owner, copy = np.repeat(np.arange(len(uses)), sizes), joined_ranges(np.zeros_like(sizes), sizes)
    firsts = np.array([use.operands for use in uses])
    strides = np.zeros_like(firsts)
    for row, use in enumerate(uses):
        if use.strided:
            strides[row, use.strided] = 1
    table = numbers[firsts[owner] + strides[owner] * copy[:, None]]
    delay, keys = table[:, :1], table[:, 1:].reshape(len(owner), -1, 1 + width)
    times, values = keys[..., 0], keys[..., 1:]

    animations = [use.animation for use in uses]
    repeat = np.array([REPEAT_CODES[each.repeat] for each in animations])[owner]
    open_ended = np.array([isinstance(each, Tween) and each.over is None for each in animations])[owner]
    rest = np.maximum(duration - np.maximum(delay[:, 0], 0), 0)
    times[open_ended, -1] = np.where(repeat == REPEAT_CODES["ping-pong"], rest / 2, rest)[open_ended]
    rows, places = np.nonzero(times[:, 1:] < times[:, :-1])
    for first in np.flatnonzero(np.diff(owner[rows], prepend=-1)).tolist():
        row, place = rows[first], places[first]
        disorders.append(Disorder(uses[owner[row]], int(copy[row]), *times[row, place : place + 2].tolist()))
    times = np.maximum.accumulate(times, axis=1) + delay

    closed = (values[:, 0] == values[:, -1]).all(axis=1) & (loop | (repeat == REPEAT_CODES["loop"]))
    written = list(map(_eases, animations))
    eases = np.array([[EASES.index(e) if isinstance(e, str) else BEZIER for e in row] for row in written])
    handles = np.zeros((*eases.shape, 4))
    for row in np.flatnonzero((eases == BEZIER).any(axis=1)).tolist():
        handles[row] = [_NO_HANDLES if isinstance(ease, str) else ease for ease in written[row]]
    rows_of_keys = [times, values, eases[owner], handles[owner]]
    slots = np.array([use.first_slot for use in uses])[owner] + copy
    slots = slots[:, None] + sizes[owner, None] * np.arange(width)

    fades = np.zeros(len(owner), bool)
    if width == len(Color._fields):
        fades = (np.array(list(map(_is_color, animations))) & (eases != SPLINE).all(axis=1))[owner]
        fades &= (values[..., 3] <= 0).any(axis=1)
    parts = [_flattened(slots, repeat, closed, *rows_of_keys, np.flatnonzero(~fades))]
    if fades.any():
        doubled = [np.repeat(each, 2, axis=1) for each in rows_of_keys]
        _fade_in_own_color(doubled[1])
        parts.append(_flattened(slots, repeat, closed, *doubled, np.flatnonzero(fades)))
    return TrackArrays.joined(parts)


def _flattened(slots: Ints, *arrays: np.ndarray) -> TrackArrays:
    """The tracks of the rows that the last array names, a component after another."""
    repeat, closed, times, values, eases, handles, chosen = arrays
    rows, width = np.repeat(chosen, slots.shape[1]), slots.shape[1]
    return TrackArrays(
        slots[chosen].reshape(-1),
        np.full(len(chosen) * width, times.shape[1]),
        repeat[rows],
        closed[rows],
        times[rows].reshape(-1),
        values[chosen].transpose(0, 2, 1).reshape(-1),
        eases[rows].reshape(-1),
        handles[rows].reshape(-1, 4),
    )


def _eases(animation: Tween | Keys) -> list[Ease]:
    """For each key, the shape of the way to it."""
    if isinstance(animation, Tween):
        return [animation.ease] * 2
    return [key[2] if len(key) > 2 else animation.ease for key in animation.keys]


def _is_color(animation: Tween | Keys) -> bool:
    first = animation.values[0]
    return isinstance(first, Color) or getattr(first, "is_color", False)


def _fade_in_own_color(colors: Floats) -> None:
    """Give an invisible key each neighbour's colour in turn: `transparent` is black, and would darken.

    `colors` is (rows, keys, 4) with every key twice, and is changed in place.
    """
    count = colors.shape[1]
    beside = np.clip(np.arange(count) + np.tile([-1, 1], count // 2), 0, count - 1)
    colors[..., :3] = np.where(colors[..., 3:] > 0, colors[..., :3], colors[:, beside, :3])
