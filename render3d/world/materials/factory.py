"""A Material from the keys of a style, laid over a base material."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from render3d.image.color import to_linear
from render3d.image.texture import Texture, TextureMap
from render3d.limits import MAX_LINE_WIDTH
from render3d.shading.material import Edges, Material, Pbr

# The keys that hold numbers, besides colour and opacity, and how many each.
NUMERIC_KEYS = {
    "region": 4,
    "uv_scale": 2,
    "metallic": 1,
    "roughness": 1,
    "emissive": 4,
    "edge_color": 4,
    "edge_width": 1,
}
PLAIN_KEYS = ("shading", "mapping", "double_sided", "blend")


class MaterialSpec(NamedTuple):
    """All that a material takes from a style, except for its numbers."""

    base: Material
    tiles: bool  # the mesh's UVs leave the range from 0 to 1
    texture: Texture | None
    choices: tuple[tuple[str, Any], ...]  # of PLAIN_KEYS, "filter", "wrap" and "edge_mode"
    numeric: tuple[str, ...]  # those of NUMERIC_KEYS that are set


class MaterialFactory:
    """Makes materials for frames of one size."""

    def __init__(self, pixel_scale: float) -> None:
        self._pixel_scale = pixel_scale

    def material(self, spec: MaterialSpec, numbers: Sequence[float]) -> Material:
        """`numbers` holds those of each key of `spec.numeric` in turn."""
        rest = iter(numbers)
        given = {name: [next(rest) for _ in range(NUMERIC_KEYS[name])] for name in spec.numeric}
        choices, base = dict(spec.choices), spec.base
        changes = {name: choices[name] for name in PLAIN_KEYS if name in choices}
        changes["color_map"] = self._color_map(spec, choices, given)
        if spec.texture is not None:
            changes["alpha_mode"] = "blend"
        if pbr := {name: _fraction(given[name][0]) for name in ("metallic", "roughness") if name in given}:
            changes["pbr"] = replace(base.pbr or Pbr(), **pbr)  # type: ignore[arg-type]
        if "emissive" in given:
            *color, alpha = map(_fraction, given["emissive"])
            changes["emissive"] = tuple((to_linear(np.array(color)) * alpha).tolist())
        if "edge_mode" in choices:
            red, green, blue, alpha = map(_fraction, given["edge_color"])
            width = min(given["edge_width"][0], MAX_LINE_WIDTH) * self._pixel_scale
            if width > 0 and alpha > 0:
                changes["edges"] = Edges((red, green, blue, alpha), width, choices["edge_mode"])
        return replace(base, **changes)

    def _color_map(
        self, spec: MaterialSpec, choices: dict[str, Any], given: dict[str, list[float]]
    ) -> TextureMap | None:
        found = spec.base.color_map if spec.texture is None else TextureMap(spec.texture)
        if found is None:
            return None
        texture = found.texture
        if "region" in given:
            texture = texture.region(*map(round, given["region"]))
        across, down = given.get("uv_scale", (1.0, 1.0))
        a, b, c, d, e, f = found.transform
        u, v = (
            choices.get("wrap", "repeat" if spec.tiles or not 0 <= scale <= 1 else wrap)
            for scale, wrap in zip((across, down), found.wrap, strict=True)
        )
        transform = (a * across, b * down, c, d * across, e * down, f)
        return TextureMap(texture, (u, v), choices.get("filter", found.filter), found.uv_set, transform)


def _fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)
