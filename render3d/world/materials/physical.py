"""A material's physical terms from the keys of a style, laid over those of a model's own material."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from render3d.image.color import to_linear
from render3d.image.texture import TextureMap
from render3d.limits import MAX_MAGNITUDE
from render3d.scene.schema.material import HIGHEST_IOR
from render3d.shading.material import Clearcoat, Iridescence, Pbr, Rgb, Sheen, Transmission, Volume

# The keys, and how many numbers each holds.
PHYSICAL_KEYS = {
    "metallic": 1,
    "roughness": 1,
    "transmission": 1,
    "ior": 1,
    "thickness": 1,
    "clearcoat": 1,
    "sheen": 4,
    "iridescence": 1,
}
SATIN = Pbr(roughness=0.4)  # the finish of a surface that nobody gave a material

_SHEEN_ROUGHNESS = 0.5
# Glass and a thin film would not show on a rough surface, so these keys bring a roughness of their own.
_IMPLIED_ROUGHNESS = {"transmission": 0.0, "iridescence": 0.2}
_LAYERS = {"transmission": Transmission, "clearcoat": Clearcoat, "iridescence": Iridescence}


def physical_terms(
    own: Pbr | None, given: Mapping[str, Sequence[float]], normal_map: TextureMap | None
) -> Pbr | None:
    """`own` with the keys that are given. Its maps, and whatever else it has, stay."""
    if normal_map is None and not given.keys() & PHYSICAL_KEYS:
        return own
    implied = (roughness for name, roughness in _IMPLIED_ROUGHNESS.items() if name in given)
    pbr = own or Pbr(roughness=next(implied, 1.0))
    changes: dict[str, Any] = {
        name: fraction(given[name][0]) for name in ("metallic", "roughness") if name in given
    }
    for name, layer in _LAYERS.items():
        if name in given:
            changes[name] = replace(getattr(pbr, name) or layer(0.0), factor=fraction(given[name][0]))
    if "ior" in given:
        changes["ior"] = min(max(given["ior"][0], 1.0), HIGHEST_IOR)
    if "thickness" in given:
        thickness = min(max(given["thickness"][0], 0.0), MAX_MAGNITUDE)
        changes["volume"] = replace(pbr.volume or Volume(0.0), thickness=thickness)
    if "sheen" in given:
        color = linear_light(given["sheen"])
        changes["sheen"] = replace(pbr.sheen or Sheen(color, _SHEEN_ROUGHNESS), color=color)
    if normal_map is not None:
        changes |= {"normal_map": normal_map, "normal_scale": 1.0}
    if (glossy := pbr.specular_glossiness) is not None:  # which would otherwise override these keys
        roughness = changes.setdefault("roughness", 1 - glossy.glossiness)
        stays = not changes.keys() & {"metallic", "ior"}
        changes["specular_glossiness"] = replace(glossy, glossiness=1 - roughness) if stays else None
    return replace(pbr, **changes)


def linear_light(srgba: Sequence[float]) -> Rgb:
    """A colour as an amount of light, which its alpha dims."""
    *color, alpha = map(fraction, srgba)
    red, green, blue = (to_linear(np.array(color)) * alpha).tolist()
    return red, green, blue


def fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)
