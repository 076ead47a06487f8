"""The after-image that each pixel keeps, as a kernel and in numpy.

Each pixel remembers one earlier colour, the one that still shows the strongest. That makes a frame in a run
cost one pass, however long the trails. Anything older than `HALF_LIVES` has fallen below `_FAINTEST` and
counts for nothing, so a frame is the same whether the run began long ago or just that many half-lives ago.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias, cast

import numpy as np

from render3d.image.packing import Color, faded, packed_bytes, straightened, unpacked
from render3d.jit.lanes import LANES, Lanes, float_bits, from_bits, load, mask_bits, store
from render3d.jit.records import Record, pointer

HALF_LIVES = 9
_FAINTEST = 0.5  # levels; just above 255 / 2**HALF_LIVES
_BLOCK = 2**14  # pixels at a time in numpy, to stay in the cache
_GHOST, _WEIGHT, _LAST, _BEFORE_LAST = range(MEMORY_PLANES := 4)

_Read: TypeAlias = Callable[[Lanes, int], Lanes]
_Write: TypeAlias = Callable[[Lanes, int, Lanes], None]


class Trail(Record):
    """Pictures are premultiplied RGBA8, drawn on nothing."""

    frame: Lanes = pointer(np.int32)  # becomes the finished frame
    background: Lanes = pointer(np.int32)
    memory: Lanes = pointer(np.int32)
    # Where a scene has both: its scenery alone, and the things that move alone. Else these are empty.
    scenery: Lanes = pointer(np.int32)
    movers: Lanes = pointer(np.int32)
    scenery_memory: Lanes = pointer(np.int32)
    decay: float
    straighten: bool
    joins: bool  # the streaks of motion blur
    first: bool


def finish_frame(fields: dict[str, Any], compiled: bool) -> None:
    """`fields` are those of a `Trail`."""
    count, done = len(fields["frame"]), 0
    if compiled:
        from render3d.jit.loader import run

        run(fade_trail, Trail.row(fields))
        done = count - count % LANES
    with np.errstate(all="ignore"):
        for at in range(done, count, _BLOCK):
            _fade_block(cast(Trail, SimpleNamespace(**fields)), at, min(count - at, _BLOCK))


def _fade_block(trail: Trail, at: int, size: int) -> None:
    _fade(
        trail,
        at,
        lambda array, start: array[start : start + size].copy(),
        lambda array, start, values: np.copyto(array[start : start + size], values),
    )


def fade_trail(trail: Trail) -> None:
    plain = not (trail.straighten or trail.joins or len(trail.scenery))
    for at in range(0, len(trail.frame) - LANES + 1, LANES):
        if plain and not mask_bits((load(trail.frame, at) | load(trail.memory, at)) != 0):
            store(trail.frame, at, load(trail.background, at))
        else:
            _fade(trail, at, _load, _store)


def _load(array: Lanes, at: int) -> Lanes:
    return load(array, at)


def _store(array: Lanes, at: int, values: Lanes) -> None:
    store(array, at, values)


def _fade(trail: Trail, at: int, read: _Read, write: _Write) -> None:
    """Movers' trails lie over the scenery. Its own, as the camera moves, lie over the background."""
    color = unpacked(read(trail.frame, at))
    if len(trail.scenery):
        scenery = unpacked(read(trail.scenery, at))
        movers = _visible(unpacked(read(trail.movers, at)), scenery, color)
        behind = _afterimage(trail, trail.scenery_memory, at, scenery, read, write)
        above = _afterimage(trail, trail.memory, at, movers, read, write)
        color = _plus(_plus(color, behind, 1 - movers[3] * (1 / 255)), above, 1.0)
        color = _plus(color, _plus(scenery, behind, 1.0), above[3] * (-1 / 255))
    else:
        color = _plus(color, _afterimage(trail, trail.memory, at, color, read, write), 1.0)
    color = _in_range(_plus(color, unpacked(read(trail.background, at)), 1 - color[3] * (1 / 255)))
    write(trail.frame, at, packed_bytes(straightened(color) if trail.straighten else color))


def _visible(movers: Color, scenery: Color, frame: Color) -> Color:
    """The movers as the frame shows them: in its light, and left out where they do not change the scenery."""
    unhidden = _difference(_plus(movers, scenery, 1 - movers[3] * (1 / 255)), scenery)
    alpha = movers[3] * np.minimum((_difference(frame, scenery) + 1e-3) / (unhidden + 1e-3), 1)
    red, green, blue, _ = _plus(frame, scenery, alpha * (1 / 255) - 1)
    most = _strength(movers)
    return _in_range((np.minimum(red, most), np.minimum(green, most), np.minimum(blue, most), alpha))


def _afterimage(trail: Trail, memory: Lanes, at: int, now: Color, read: _Read, write: _Write) -> Color:
    """What shows of earlier frames beside a layer, which is then remembered."""
    plane, words, own = len(trail.frame), packed_bytes(now), now
    if trail.joins:
        last = words if trail.first else read(memory, _LAST * plane + at)
        before_last = words if trail.first else read(memory, _BEFORE_LAST * plane + at)
        write(memory, _LAST * plane + at, words)
        write(memory, _BEFORE_LAST * plane + at, last)
        now = _joined(now, unpacked(last), unpacked(before_last), trail.decay)
        words = packed_bytes(now)
    ghost = read(memory, _GHOST * plane + at)
    weight, old = from_bits(read(memory, _WEIGHT * plane + at)) * trail.decay, unpacked(ghost)
    strength, old_strength = _strength(unpacked(words)), _strength(old)
    replaced = (strength >= old_strength * weight) | (old_strength * weight < _FAINTEST)
    write(memory, _GHOST * plane + at, np.where(replaced, words, ghost))
    write(memory, _WEIGHT * plane + at, float_bits(np.where(replaced, 1, weight)))
    # A ghost shows only by what it exceeds the present, so that what stands still keeps its colour.
    return _plus(_plus(now, own, -1.0), old, np.where(replaced, 0, weight - strength / old_strength))


def _joined(now: Color, last: Color, before_last: Color, decay: float) -> Color:
    """Over what passed in the last frame: where two streaks meet, each has only part of the light."""
    arrived = np.maximum(_strength(last) - np.minimum(_strength(before_last), _strength(now)), 0) * decay
    return _plus(now, last, arrived * (1 - _strength(now) * (1 / 255)) / np.maximum(_strength(last), 1))


def _strength(color: Color) -> Lanes:
    strongest: Lanes = np.maximum(np.maximum(color[0], color[1]), np.maximum(color[2], color[3]))
    return strongest


def _difference(first: Color, second: Color) -> Lanes:
    red, green, blue, alpha = _plus(first, second, -1.0)
    return _strength((np.abs(red), np.abs(green), np.abs(blue), np.abs(alpha)))


def _plus(color: Color, other: Color, share: Any) -> Color:
    red, green, blue, alpha = faded(other, share)
    return color[0] + red, color[1] + green, color[2] + blue, color[3] + alpha


def _in_range(color: Color) -> Color:
    return _level(color[0]), _level(color[1]), _level(color[2]), _level(color[3])


def _level(values: Lanes) -> Lanes:
    level: Lanes = np.minimum(np.maximum(values, 0), 255)
    return level
