"""A texture at the sizes that it is read at, kept for as long as it lives."""

from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from render3d.geometry.arrays import Ints, Pixels
from render3d.geometry.material import Texture, Wrap
from render3d.raster.painter.patches import as_image


class Reductions:
    """Threads may share one: at worst two of them make the same image."""

    def __init__(self, pixels: Pixels, premultiply: bool) -> None:
        self._pixels = {(0, 0): np.ascontiguousarray(premultiplied(pixels) if premultiply else pixels)}
        self.size = pixels.shape[1], pixels.shape[0]

    def pixels(self, across: int, down: int) -> Pixels:
        """Halved so many times in width and in height, rounding up."""
        if (across, down) not in self._pixels:
            larger = self.pixels(across - (across >= down), down - (down >= across))
            size = -(-self.size[0] >> across), -(-self.size[1] >> down)
            self._pixels[across, down] = np.asarray(as_image(larger).resize(size, Image.Resampling.BOX))
        return self._pixels[across, down]


_reductions: WeakKeyDictionary[Texture, dict[bool, Reductions]] = WeakKeyDictionary()


def reductions_of(texture: Texture, premultiply: bool) -> Reductions:
    known = _reductions.setdefault(texture, {})
    if premultiply not in known:
        known[premultiply] = Reductions(texture.pixels, premultiply and not texture.opaque)
    return known[premultiply]


def premultiplied(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).convert("RGBa"))


def wrapped(index: Ints, length: int | Ints, wrap: Wrap) -> Ints:
    if wrap == "clamp":
        clamped: Ints = np.minimum(np.maximum(index, 0), length - 1)
        return clamped
    if wrap == "repeat":
        return index % length
    there_and_back = index % (2 * length)
    mirrored: Ints = np.minimum(there_and_back, 2 * length - 1 - there_and_back)
    return mirrored
