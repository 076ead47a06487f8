"""Textures, and how a surface reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from render3d.numeric.arrays import Pixels

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, compared by identity: rasterizers keep what they derive from it for as long as it lives.

    A region of an atlas is a texture of its own, so it never bleeds.
    """

    pixels: Pixels

    @cached_property
    def opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)


@dataclass(frozen=True)
class TextureMap:
    """A texture, and how a surface reads it."""

    texture: Texture
    wrap: tuple[Wrap, Wrap] = ("clamp", "clamp")
    filter: Literal["linear", "nearest"] = "linear"
    uv_set: int = 0
    # (a, b, c, d, e, f) reads the image at (a u + b v + c, d u + e v + f).
    transform: tuple[float, float, float, float, float, float] = (1, 0, 0, 0, 1, 0)
