"""MTL texture statements: options, and then a file name."""

import math
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from render3d.image.texture import Texture, TextureMap, Wrap
from render3d.models.files import ModelFiles

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{NUMBER}(?=\s)){{1,3}})"
    r"|(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+))\s+",
    re.IGNORECASE,
)


def as_number(word: str) -> float:
    """The value of a word that matches NUMBER."""
    return float(word.replace(",", "."))


class MapStatement(NamedTuple):
    name: str
    options: dict[str, list[str]]

    @staticmethod
    def parse(text: str) -> "MapStatement":
        options, position = {}, 0
        while option := _OPTION.match(text, position):
            options[(option[1] or option[3]).lower()] = (option[2] or option[4]).lower().split()
            position = option.end()
        name, _, trailing = re.sub(r"\s#\s.*", "", text[position:]).partition(" -bm ")
        if re.fullmatch(NUMBER, trailing):
            options["bm"] = [trailing]
        return MapStatement(name.strip('" \t').replace("\\ ", " "), options)

    def pair(self, option: str, default: float) -> tuple[float, float]:
        given = [min(max(as_number(word), -1e9), 1e9) for word in self.options.get(option, [])]
        first, second, *_ = *given, default, default
        return first, second


class TextureMaps:
    """Reads and combines a model's texture maps. `tiling` tells whether its UVs leave the image."""

    def __init__(self, files: ModelFiles, tiling: bool) -> None:
        self.files, self._tiling = files, tiling
        self._merged = cache(self._merge)

    def read(self, statement: MapStatement, folder: Path, stored: bool) -> TextureMap | None:
        texture = self.files.texture(statement.name, folder, stored=stored)
        if not texture:
            return None
        (scale_u, scale_v), (offset_u, offset_v) = statement.pair("s", 1), statement.pair("o", 0)
        transform = (scale_u, 0, offset_u, 0, scale_v, 1 - scale_v - offset_v)  # v is flipped on both sides
        repeats = (self._tiling or transform != (1, 0, 0, 0, 1, 0)) and statement.options.get("clamp") != [
            "on"
        ]
        wrap: Wrap = "repeat" if repeats else "clamp"
        return TextureMap(texture, (wrap, wrap), transform=transform)

    def with_channel(
        self, base: TextureMap | None, channel: int, source: TextureMap | None
    ) -> TextureMap | None:
        """`base`, or else white placed as `source` is, with one channel taken from `source`."""
        if not source or (base and base.texture is source.texture and not base.texture.opaque):
            return base
        return replace(base or source, texture=self._merged(base and base.texture, channel, source.texture))

    def _merge(self, base: Texture | None, channel: int, source: Texture) -> Texture:
        from PIL import Image

        values = source.pixels[..., 3 if channel == 3 and not source.opaque else 0]
        height, width = max(values.shape, (base or source).pixels.shape[:2], key=math.prod)
        self.files.budget.spend(width * height)
        start = Image.fromarray(base.pixels) if base else Image.new("RGBA", (1, 1), "white")
        pixels = np.array(start.resize((width, height), Image.Resampling.NEAREST))
        pixels[..., channel] = np.asarray(
            Image.fromarray(values).resize((width, height), Image.Resampling.NEAREST)
        )
        return Texture(pixels)
