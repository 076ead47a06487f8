"""Plays a video or an animation in a loop, for many threads, in flat memory."""

import threading
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Protocol

import numpy as np
from cachetools import LRUCache

from render3d.caching import MEGABYTE
from render3d.image.texture import Texture, VaryingTexture
from render3d.numeric.arrays import Floats, Pixels
from render3d.workers import core_count

# WebM keeps times to a millisecond, so a picture may seem to start that much after the frame that shows it.
_EARLY_SECONDS = 0.001
_KEPT_BYTES = 32 * MEGABYTE  # a short loop that fits is decoded only once


class Decoder(Protocol):
    times: Floats  # seconds from 0 at which each picture starts, and then the end of the last
    opaque: bool

    def pictures(self, first: int, last: int) -> Iterator[tuple[int, Any]]: ...

    def pixels(self, picture: Any, /) -> Pixels: ...


def moving_texture(decoder: Decoder) -> VaryingTexture:
    player = _Player(decoder)
    return VaryingTexture(player.at(0, 0).pixels, player.at, decoder.opaque, moves=True, verify=player.verify)


class _Player:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._lock = decoder, threading.Lock()
        self._count = len(decoder.times) - 1
        # Threads ask a little out of order, and going back costs all the frames since a keyframe.
        self._behind = 2 * core_count() + 2
        self._decoded: LRUCache[int, Any] = LRUCache(2 * self._behind)
        self._textures: LRUCache[int, Any] = LRUCache(1)
        room = _KEPT_BYTES // self._picture(0).pixels.nbytes
        self._textures = LRUCache(self._count if self._count <= room else core_count() + 1)

    def at(self, time: float, _width: float) -> Texture:
        times = self._decoder.times
        number = int(np.searchsorted(times, (time + _EARLY_SECONDS) % times[-1], "right")) - 1
        return self._picture(min(number, self._count - 1))

    def verify(self, seconds: float) -> None:
        reached = int(np.searchsorted(self._decoder.times, seconds + _EARLY_SECONDS, "right"))
        with self._lock:
            for number in range(min(reached, self._count)):
                list(self._decoder.pictures(number, number))

    def _picture(self, number: int) -> Texture:
        with self._lock:
            if number not in self._textures:
                if number not in self._decoded:
                    self._decoded.update(self._decoder.pictures(max(number - self._behind, 0), number))
                self._textures[number] = cache(partial(_texture, self._decoder, self._decoded[number]))
            convert = self._textures[number]
        texture: Texture = convert()  # outside the lock, so that threads convert side by side
        return texture


def _texture(decoder: Decoder, picture: Any) -> Texture:
    texture = Texture(decoder.pixels(picture))
    if decoder.opaque:
        vars(texture)["opaque"] = True  # spares a pass over the pixels
    return texture
