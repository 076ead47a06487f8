"""Trails: a fading after-image under each frame.

Each pixel remembers one earlier colour, the one that still shows the strongest. That makes a frame in a run
cost one pass, however long the trails. Anything older than `HALF_LIVES` has fallen below `_FAINTEST` and
counts for nothing, so a frame is the same whether the run began long ago or just that many half-lives ago.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.image.frame import Frame
from render3d.image.packing import Color, packed_bytes, premultiplied_words, straightened, unpacked
from render3d.image.texture import Texture
from render3d.jit.lanes import LANES, Lanes, load, mask_bits, store
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Pixels
from render3d.numeric.elementary import power
from render3d.post.request import Draw, FrameRequest

HALF_LIVES = 9
_FAINTEST = 0.5  # levels; just above 255 / 2**HALF_LIVES
_BLOCK = 2**14  # pixels at a time in numpy, to stay in the cache
_NOTHING = Texture(np.zeros((1, 1, 4), np.uint8))


class Trail(Record):
    layer: Lanes = pointer(np.int32)  # premultiplied RGBA8; becomes the finished frame
    background: Lanes = pointer(np.int32)
    ghost: Lanes = pointer(np.int32)
    weight: Lanes = pointer(np.float32)
    decay: float
    straighten: bool


def trail_frames(half_life_frames: float) -> int:
    """For how many frames an after-image can show."""
    return math.ceil(min(HALF_LIVES * half_life_frames, 2.0**40))


class Trails:
    """The post pass. Frames are drawn side by side, and then take turns at the after-image."""

    def __init__(self, half_life_frames: float, compiled: bool) -> None:
        self._half_life_frames, self._compiled = half_life_frames, compiled

    def __call__(self, request: FrameRequest, draw: Draw) -> Frame:
        snapshot = request.snapshot
        layer = draw(replace(request, snapshot=replace(snapshot, background=_NOTHING), premultiplied=True))
        if request.previous_state is None:
            afterimage = Afterimage(snapshot.size, self._half_life_frames, self._compiled)
        else:
            afterimage = request.previous_state.result()
        color = afterimage.add(layer.color, snapshot.background)
        request.state.set_result(afterimage)
        return replace(layer, color=color)


class Afterimage:
    def __init__(self, size: tuple[int, int], half_life_frames: float, compiled: bool) -> None:
        self._ghost = np.zeros(size[0] * size[1], np.int32)
        self._weight = np.zeros(size[0] * size[1], np.float32)
        self._decay = float(np.float32(power(np.array(0.5), np.array(1 / half_life_frames))))
        self._compiled = compiled
        self._background: tuple[Texture, NDArray[np.int32]] | None = None

    def add(self, layer: Pixels, background: Texture) -> Pixels:
        """Take the next frame's objects, premultiplied on nothing, and turn them into the finished frame."""
        if self._background is None or self._background[0] is not background:
            height, width = layer.shape[:2]
            rows = premultiplied_words(background)
            self._background = background, np.broadcast_to(rows, (height, width)).flatten()
        words, behind, straighten = (
            layer.view(np.int32).reshape(-1),
            self._background[1],
            not background.opaque,
        )
        done = 0
        if self._compiled:
            from render3d.jit.loader import run

            fields: dict[str, Any] = {"layer": words, "background": behind, "ghost": self._ghost}
            fields |= {"weight": self._weight, "decay": self._decay, "straighten": straighten}
            run(fade_trail, Trail.row(fields))
            done = len(words) - len(words) % LANES
        with np.errstate(all="ignore"):
            for start in range(done, len(words), _BLOCK):
                part = slice(start, start + _BLOCK)
                words[part], self._ghost[part], self._weight[part] = _faded(
                    words[part], behind[part], self._ghost[part], self._weight[part] * self._decay, straighten
                )
        return layer


def fade_trail(trail: Trail) -> None:
    for at in range(0, len(trail.layer) - LANES + 1, LANES):
        layer, ghost, behind = load(trail.layer, at), load(trail.ghost, at), load(trail.background, at)
        if trail.straighten or mask_bits((layer | ghost) != 0):
            behind, ghost, weight = _faded(
                layer, behind, ghost, load(trail.weight, at) * trail.decay, trail.straighten
            )
            store(trail.ghost, at, ghost)
            store(trail.weight, at, weight)
        store(trail.layer, at, behind)


def _strength(color: Color) -> Lanes:
    strongest: Lanes = np.maximum(np.maximum(color[0], color[1]), np.maximum(color[2], color[3]))
    return strongest


def _faded(
    layer: Lanes, background: Lanes, ghost: Lanes, weight: Lanes, straighten: bool
) -> tuple[Lanes, Lanes, Lanes]:
    """The finished pixels, and the ghost and its weight for the next frame."""
    now, old, behind = unpacked(layer), unpacked(ghost), unpacked(background)
    strength, old_strength = _strength(now), _strength(old)
    replaced = (strength >= old_strength * weight) | (old_strength * weight < _FAINTEST)
    # A ghost shows only by what it exceeds the present, so that what stands still keeps its colour.
    share = np.where(replaced, 0, weight - strength / old_strength)
    clear = 1 - (now[3] + old[3] * share) * (1 / 255)
    color = (
        np.minimum(now[0] + old[0] * share + behind[0] * clear, 255),
        np.minimum(now[1] + old[1] * share + behind[1] * clear, 255),
        np.minimum(now[2] + old[2] * share + behind[2] * clear, 255),
        now[3] + old[3] * share + behind[3] * clear,
    )
    finished = packed_bytes(straightened(color) if straighten else color)
    return finished, np.where(replaced, layer, ghost), np.where(replaced, 1, weight)
