"""The pictures of an animated GIF, WebP, PNG or AVIF."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import numpy as np

from render3d.errors import AssetError
from render3d.image.reading import to_8_bits
from render3d.image.spaces.profiles import Profile, convert
from render3d.limits import MAX_ANIMATION_PIXELS, MAX_FRAMES
from render3d.numeric.arrays import Pixels

# Browsers show a picture that asks for 10 ms or less for 100 ms, and files rely on it.
_TOO_SHORT_MS, _DEFAULT_MS = 10, 100


class Animation:
    """A decoder for one thread at a time. Every picture is decoded once on opening, to find its length."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self._path, self._profile = path, profile
        self.opaque = True
        lengths = []
        with self._reading(), self._open() as file:
            poster = int(file.metadata(index=0).get("default_image", 0))  # an APNG's stand-in, never played
            count, height, width = file.properties(index=...).shape[:3]
            if count > MAX_FRAMES or count * height * width > MAX_ANIMATION_PIXELS:
                limits = f"{MAX_FRAMES:,} pictures and {MAX_ANIMATION_PIXELS:,} pixels in all"
                raise ValueError(f"it is past the limit of {limits}; convert it to a video")
        with self._reading(), self._open() as file:
            self._shown = range(poster, count)
            for index in self._shown:
                self.opaque &= bool(file.read(index=index, mode="RGBA")[..., 3].min() == 255)
                length = file.metadata(index=index).get("duration", 0)
                lengths.append(length if length > _TOO_SHORT_MS else _DEFAULT_MS)
        self.times = np.cumsum([0, *lengths]) / 1000
        self._file: Any = None
        self._position = (0, 0)  # the process that opened the file, and the last picture read

    def pictures(self, first: int, last: int) -> Iterator[tuple[int, Pixels]]:
        """Picture `last`, after those from `first` on that have to be decoded on the way."""
        process, done = self._position
        if process != os.getpid() or last <= done:
            self._file, done = None, -1  # Pillow cannot rewind every APNG
        self._position = (0, 0)
        with self._reading():
            self._file = self._file or self._open()
            for number in range(max(first, done + 1), last + 1):
                pixels = self._file.read(index=self._shown[number], mode="RGBA", rotate=True)
                yield number, pixels
        self._position = os.getpid(), last

    def pixels(self, picture: Pixels) -> Pixels:
        return to_8_bits(convert(picture, self._profile))

    def _open(self) -> Any:
        return iio.imopen(self._path.absolute(), "r", plugin="pillow")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Pillow's decoders raise many types for a damaged file.
            raise AssetError(f"{self._path}: cannot read the animation: {error}") from error
