"""Ripmaps: mipmaps whose width and height are halved separately, built on demand."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from render3d.image.packing import premultiplied_words
from render3d.image.texture import Texture, TextureMap, Wrap
from render3d.numeric.arrays import Ints, Pixels
from render3d.raster.pillow.core import Inks, Patch, as_image, as_inks, as_patch, channels

BORDER = 16  # texels


class Ripmap:
    """The levels of one texture. Threads may share it: at worst two of them make the same level."""

    def __init__(self, pixels: Pixels) -> None:
        self._inks = {(0, 0): as_inks(np.ascontiguousarray(pixels))}
        self._size = pixels.shape[1], pixels.shape[0]
        self.bordered: dict[object, Patch] = {}

    def inks(self, across: int, down: int) -> Inks:
        """The level that is halved so many times in width and in height, rounding up."""
        if (across, down) not in self._inks:
            larger = as_image(channels(self.inks(across - (across >= down), down - (down >= across))))
            size = -(-self._size[0] >> across), -(-self._size[1] >> down)
            self._inks[across, down] = as_inks(np.asarray(larger.resize(size, Image.Resampling.BOX)))
        return self._inks[across, down]


@dataclass(frozen=True)
class RipmapLevel:
    """One size of a texture, endlessly wrapped."""

    ripmap: Ripmap
    halvings: tuple[int, int]
    source: TextureMap

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.ripmap.inks(*self.halvings).shape
        return width, height

    def at(self, columns: Ints, rows: Ints) -> Inks:
        (width, height), wrap = self.size, self.source.wrap
        places = _wrapped(rows, height, wrap[1]) * width + _wrapped(columns, width, wrap[0])
        return self.ripmap.inks(*self.halvings).take(places)

    def window(self, left: int, top: int, right: int, bottom: int) -> Patch:
        return as_patch(self.at(np.arange(left, right), np.arange(top, bottom)[:, None]))

    def bordered(self) -> Patch:
        """The window that has all of it, and BORDER more on every side."""
        key, (width, height) = (self.halvings, self.source.wrap), self.size
        if key not in self.ripmap.bordered:
            inks = self.ripmap.inks(*self.halvings)
            for axis, length, wrap in zip((1, 0), (width, height), self.source.wrap, strict=True):
                inks = inks.take(_wrapped(np.arange(-BORDER, length + BORDER), length, wrap), axis)
            self.ripmap.bordered[key] = as_patch(inks)
        return self.ripmap.bordered[key]


_ripmaps: WeakKeyDictionary[Texture, dict[bool, Ripmap]] = WeakKeyDictionary()


def ripmap_of(texture: Texture, with_alpha: bool) -> Ripmap:
    """A texture's ripmap, kept as long as it lives: premultiplied `with_alpha`, and otherwise opaque."""
    known = _ripmaps.setdefault(texture, {})
    with_alpha &= not texture.opaque
    if with_alpha not in known:
        pixels = texture.pixels
        if with_alpha:
            pixels = channels(premultiplied_words(texture))
        elif not texture.opaque:
            pixels = pixels.copy()
            pixels[..., 3] = 255
        known[with_alpha] = Ripmap(pixels)
    return known[with_alpha]


def _wrapped(index: Ints, length: int, wrap: Wrap) -> Ints:
    if wrap == "clamp":
        clamped: Ints = np.minimum(np.maximum(index, 0), length - 1)
        return clamped
    if wrap == "repeat":
        return index % length
    there_and_back = index % (2 * length)
    mirrored: Ints = np.minimum(there_and_back, 2 * length - 1 - there_and_back)
    return mirrored
