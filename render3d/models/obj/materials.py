"""An MTL material in the renderer's terms."""

import math
import re
from pathlib import Path

import numpy as np

from render3d.frozen import frozen
from render3d.image.color import to_linear
from render3d.image.texture import TextureMap
from render3d.limits import MAX_MODEL_MAGNITUDE
from render3d.models.checks import ModelError
from render3d.models.content import SurfaceMaterial
from render3d.models.obj.maps import NUMBER, MapStatement, TextureMaps, as_number
from render3d.shading.material import Material, Pbr

# Of the last three, which mean the same here, a later one wins.
_MAP_ROLES = {"map_kd": "color", "map_d": "alpha", "map_ke": "glow", "map_pr": "rough", "map_pm": "metal"}
_MAP_ROLES |= {"bump": "bump", "map_bump": "bump", "norm": "bump"}
_WHITE = (1.0, 1.0, 1.0)


@frozen()
class MtlDefinition:
    """The statements that follow one `newmtl`."""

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
            if not re.fullmatch(NUMBER, word):
                raise ModelError(f"{self.file.name}:{line}: {word[:40]!r} is not a number")
        return [min(max(as_number(word), 0), MAX_MODEL_MAGNITUDE) for word in words]

    def fraction(self, keyword: str, default: float) -> float:
        return min([*self.numbers(keyword), default][0], 1)

    def color(self, keyword: str) -> tuple[float, float, float] | None:
        """A colour in linear light. One number stands for a grey."""
        numbers = self.numbers(keyword)
        if not numbers:
            return None
        values = np.minimum(numbers[:3] if len(numbers) > 2 else numbers[:1] * 3, 1)
        red, green, blue = np.minimum(values if self.is_linear else to_linear(values), 1).tolist()
        return red, green, blue

    def maps(self) -> dict[str, MapStatement]:
        texts = {role: self.statements[key][1] for key, role in _MAP_ROLES.items() if key in self.statements}
        return {role: MapStatement.parse(text) for role, text in texts.items() if text}


def build_surface(
    source: MtlDefinition, maps: TextureMaps, has_uvs: bool, has_colors: bool
) -> SurfaceMaterial:
    statements = source.maps()
    # The other maps hold data, to which a colour profile does not apply.
    pictures = {statements[role].name for role in ("color", "glow") if role in statements}
    found = {
        role: maps.read(each, source.file.parent, stored=each.name not in pictures)
        for role, each in statements.items()
        if has_uvs
    }
    color = source.color("kd")
    # Maya and others write a black Kd for a colour that comes wholly from the texture.
    if (not color or not any(color)) and "color" in statements:
        color = _WHITE
    color = color or (_WHITE if has_colors else (0.6, 0.6, 0.6))
    emissive = source.color("ke") or (0, 0, 0)
    material = Material(
        color_map=maps.with_channel(found.get("color"), 3, found.get("alpha")),
        pbr=_pbr(source, maps, found),
        emissive=_WHITE if found.get("glow") and not any(emissive) else emissive,
        emissive_map=found.get("glow"),
    )
    # Exporters disagree on whether Tr 1 is clear or solid, and nobody means a wholly clear material.
    opacity = source.fraction("d", (1 - source.fraction("tr", 0)) or 1)
    return SurfaceMaterial(source.name, material, (*color, opacity))


def _pbr(source: MtlDefinition, maps: TextureMaps, found: dict[str, TextureMap | None]) -> Pbr | None:
    rough, metal, bump = found.get("rough"), found.get("metal"), found.get("bump")
    shininess = [*source.numbers("ns"), 0][0]
    glossy = shininess > 0 and any(source.numbers("ks")) and source.numbers("illum") not in ([0], [1])
    # The roughness whose highlight is as wide as a Blinn-Phong one of this exponent.
    roughness = source.fraction("pr", math.sqrt(math.sqrt(2 / (shininess + 2))) if glossy else 1)
    # Blender writes normal maps as bump maps. A true bump map, of heights, is grey.
    if bump and np.array_equal(bump.texture.pixels[..., 0], bump.texture.pixels[..., 2]):
        maps.files.ignore("grey bump maps")
        bump = None
    pbr = Pbr(
        1 if metal else source.fraction("pm", 0),
        1 if rough else roughness,
        maps.with_channel(maps.with_channel(None, 1, rough), 2, metal),
        bump,
        source.maps()["bump"].pair("bm", 1)[0] if bump else 1,
    )
    return None if pbr == Pbr() else pbr
