"""Textures, and how a surface reads them."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, TypeAlias

from render3d.caching import MEGABYTE, bounded_cache
from render3d.frozen import frozen
from render3d.image.color import linear_rgba
from render3d.numeric.arrays import Floats, Pixels

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


@frozen(eq=False)
class Texture:
    """An image, compared by identity: rasterizers keep what they derive from it for as long as it lives.

    A region of an atlas is a texture of its own, so it never bleeds.
    """

    pixels: Pixels

    @property
    def size(self) -> tuple[float, float]:
        """The width and height in which a scene gives a `region`."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def mean_color(self) -> Floats:
        """Linear RGB and alpha, from a few thousand of its pixels."""
        mean: Floats = linear_rgba(self._some_values()).mean(axis=0)
        return mean

    @cached_property
    def mean_values(self) -> Floats:
        """Likewise of a map that holds numbers, not colours."""
        mean: Floats = self._some_values().mean(axis=0)
        return mean

    def _some_values(self) -> Floats:
        rows, columns = (-(-side // 61) | 1 for side in self.pixels.shape[:2])
        return self.pixels[::rows, ::columns].reshape(-1, 4) / 255

    @cached_property
    def opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)

    def region(self, left: int, top: int, width: int, height: int) -> "Texture":
        """A rectangle of this texture, which shares its pixels. One that would leave it stops at its side."""
        rows, columns = self.pixels.shape[:2]
        width, height = min(max(width, 1), columns), min(max(height, 1), rows)
        if (width, height) == (columns, rows):
            return self
        return self._crop(min(max(left, 0), columns - width), min(max(top, 0), rows - height), width, height)

    # A crop costs its mipmaps. The budget has room for all the cells of an atlas.
    @bounded_cache(4096, lambda whole: 2 * whole.pixels.nbytes + MEGABYTE, lambda crop: crop.pixels.nbytes)
    def _crop(self, left: int, top: int, width: int, height: int) -> "Texture":
        return self._part(left, top, width, height)

    def _part(self, left: int, top: int, width: int, height: int) -> "Texture":
        return Texture(self.pixels[top : top + height, left : left + width])


@frozen(eq=False)
class VaryingTexture(Texture):
    """A video or a drawing, whose `pixels` only stand in for it. No snapshot holds one."""

    pick: Callable[[float, float], Texture]  # its picture at a time, to be shown so many pixels wide
    always_opaque: bool
    moves: bool = False
    own_size: tuple[float, float] | None = None  # of a drawing
    verify: Callable[[float], None] = lambda seconds: None  # decodes all pictures up to a time, or raises

    @property
    def size(self) -> tuple[float, float]:
        return self.own_size or super().size

    @cached_property
    def opaque(self) -> bool:
        return self.always_opaque

    def _part(self, left: int, top: int, width: int, height: int) -> "Texture":
        pick_whole, (rows, columns, _) = self.pick, self.pixels.shape

        def pick(time: float, shown_width: float) -> Texture:
            whole = pick_whole(time, shown_width * columns / width)
            scales = (whole.size[0] / columns, whole.size[1] / rows) * 2
            box = zip((left, top, width, height), scales, strict=True)
            return whole.region(*(round(number * scale) for number, scale in box))

        pixels = super()._part(left, top, width, height).pixels
        return VaryingTexture(pixels, pick, self.always_opaque, self.moves)


@frozen()
class TextureMap:
    """A texture, and how a surface reads it."""

    texture: Texture
    wrap: tuple[Wrap, Wrap] = ("clamp", "clamp")
    filter: Literal["linear", "nearest"] = "linear"
    uv_set: int = 0
    # (a, b, c, d, e, f) reads the image at (a u + b v + c, d u + e v + f).
    transform: tuple[float, float, float, float, float, float] = (1, 0, 0, 0, 1, 0)
    # Where it is drawn smaller than it is. None: "mipmap" if `filter` is "linear", else "nearest".
    min_filter: Literal["mipmap", "linear", "nearest"] | None = None
