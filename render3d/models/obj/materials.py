"""An MTL material in the renderer's terms."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from render3d.geometry.arrays import Pixels
from render3d.geometry.color import to_linear
from render3d.geometry.material import Finish, Material, Texture, TextureMap, Wrap
from render3d.models.content import Surface
from render3d.models.files import ModelFiles
from render3d.models.limits import MAX_MAGNITUDE, ModelFault

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}(?=\s)){{1,3}})"
    r"|(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+))\s+",
    re.IGNORECASE,
)
_WHITE = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Definition:
    name: str
    file: Path
    is_linear: bool  # the format does not say, and most programs take its colours as sRGB
    statements: dict[str, tuple[int, str]]  # by lower-case keyword: the line's number, and the rest of it

    def numbers(self, keyword: str) -> list[float]:
        line, rest = self.statements.get(keyword, (0, ""))
        words = rest.partition("#")[0].lower().split()
        if words[:1] == ["spectral"]:
            return []
        words = [word for word in words if word not in ("xyz", "-halo")]
        for word in words:
            if not re.fullmatch(_NUMBER, word):
                raise ModelFault(f"{self.file.name}:{line}: {word[:40]!r} is not a number")
        return [min(max(float(word), 0), MAX_MAGNITUDE) for word in words]

    def fraction(self, keyword: str, default: float) -> float:
        return min([*self.numbers(keyword), default][0], 1)

    def color(self, keyword: str) -> tuple[float, float, float] | None:
        """In linear light. One number stands for a grey."""
        numbers = self.numbers(keyword)
        if not numbers:
            return None
        values = np.minimum(numbers[:3] if len(numbers) > 2 else numbers[:1] * 3, 1)
        red, green, blue = np.minimum(values if self.is_linear else to_linear(values), 1).tolist()
        return red, green, blue


def build_surface(
    source: Definition, files: ModelFiles, has_uvs: bool, has_colors: bool, tiling: bool
) -> Surface:
    def texture(*keywords: str) -> tuple[TextureMap | None, float]:
        statement = next((source.statements[key][1] for key in keywords if key in source.statements), "")
        return _read_map(statement, source.file.parent, files, tiling) if has_uvs and statement else (None, 1)

    color_map, emissive_map = texture("map_kd")[0], texture("map_ke")[0]
    color = source.color("kd")
    # Maya and others write a black Kd for a colour that comes wholly from the texture.
    if (not color or not any(color)) and "map_kd" in source.statements:
        color = _WHITE
    color = color or (_WHITE if has_colors else (0.6, 0.6, 0.6))
    if alpha_map := texture("map_d")[0]:
        same = color_map is not None and color_map.texture is alpha_map.texture
        if not (same and not alpha_map.texture.opaque):
            pixels = alpha_map.texture.pixels
            color_map = _with_channel(
                color_map, alpha_map, pixels[..., 0 if alpha_map.texture.opaque else 3], 3
            )
    emissive = source.color("ke") or (0, 0, 0)
    material = Material(
        color_map=color_map,
        finish=_finish(
            source, texture("map_pr")[0], texture("map_pm")[0], *texture("norm", "map_bump", "bump")
        ),
        emissive=_WHITE if emissive_map and not any(emissive) else emissive,
        emissive_map=emissive_map,
    )
    # Exporters disagree on whether Tr 1 is clear or solid, and nobody means a wholly clear material.
    opacity = source.fraction("d", (1 - source.fraction("tr", 0)) or 1)
    return Surface(source.name, material, (*color, opacity))


def _finish(
    source: Definition,
    rough: TextureMap | None,
    metal: TextureMap | None,
    bump: TextureMap | None,
    scale: float,
) -> Finish | None:
    shininess = [*source.numbers("ns"), 0][0]
    glossy = shininess > 0 and any(source.numbers("ks")) and source.numbers("illum") not in ([0], [1])
    # The roughness whose highlight is as wide as a Blinn-Phong one of this exponent.
    roughness = source.fraction("pr", math.sqrt(math.sqrt(2 / (shininess + 2))) if glossy else 1)
    packed = None
    for channel, part in ((1, rough), (2, metal)):
        if part:
            packed = _with_channel(packed, part, part.texture.pixels[..., 0], channel)
    # Blender writes normal maps as bump maps. A true bump map, of heights, is grey.
    if bump and np.array_equal(bump.texture.pixels[..., 0], bump.texture.pixels[..., 2]):
        bump = None
    metallic = 1 if metal else source.fraction("pm", 0)
    finish = Finish(metallic, 1 if rough else roughness, packed, bump, scale if bump else 1)
    return None if finish == Finish() else finish


def _read_map(
    statement: str, folder: Path, files: ModelFiles, tiling: bool
) -> tuple[TextureMap | None, float]:
    """Options and then a file name, which may hold spaces. Also gives the bump multiplier."""
    options, position = {}, 0
    while option := _OPTION.match(statement, position):
        options[(option[1] or option[3]).lower()] = (option[2] or option[4]).lower().split()
        position = option.end()

    def numbers(key: str, default: float) -> list[float]:
        return [*(min(max(float(word), -1e9), 1e9) for word in options.get(key, [])), default, default]

    name, _, trailing = statement[position:].partition(" -bm ")
    if re.fullmatch(_NUMBER, trailing):
        options["bm"] = [trailing]
    texture = files.texture(re.sub(r"\s+#\s.*", "", name).strip('" ').replace("\\ ", " "), folder)
    if not texture:
        return None, 1
    (scale_u, scale_v, *_), (offset_u, offset_v, *_) = numbers("s", 1), numbers("o", 0)
    transform = (scale_u, 0, offset_u, 0, scale_v, 1 - scale_v - offset_v)  # v is flipped on both sides
    repeats = (tiling or transform != (1, 0, 0, 0, 1, 0)) and options.get("clamp") != ["on"]
    wrap: Wrap = "repeat" if repeats else "clamp"
    return TextureMap(texture, (wrap, wrap), transform=transform), numbers("bm", 1)[0]


def _with_channel(base: TextureMap | None, source: TextureMap, values: Pixels, channel: int) -> TextureMap:
    """`base`, or else white placed as `source` is, with one channel replaced."""
    from PIL import Image

    pixels = base.texture.pixels.copy() if base else np.full((*values.shape, 4), 255, np.uint8)
    if values.size > pixels[..., 0].size:
        pixels = np.array(Image.fromarray(pixels).resize(values.shape[::-1], Image.Resampling.NEAREST))
    size = pixels.shape[1], pixels.shape[0]
    pixels[..., channel] = np.asarray(Image.fromarray(values).resize(size, Image.Resampling.NEAREST))
    return replace(base or source, texture=Texture(pixels))
