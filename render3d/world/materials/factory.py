"""A Material from the keys of a style, laid over a base material."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from render3d.image.texture import Texture, TextureMap
from render3d.limits import MAX_LINE_WIDTH
from render3d.scene.schema.material import STRONGEST_EMISSION
from render3d.shading.material import Edges, Material
from render3d.world.materials.physical import PHYSICAL_KEYS, fraction, linear_light, physical_terms

# The keys that hold numbers, besides colour and opacity, and how many each.
NUMERIC_KEYS = {
    "region": 4,
    "uv_scale": 2,
    **PHYSICAL_KEYS,
    "emissive": 4,
    "emissive_strength": 1,
    "edge_color": 4,
    "edge_width": 1,
}
PLAIN_KEYS = ("shading", "mapping", "double_sided", "blend")


class MaterialSpec(NamedTuple):
    """All that a material takes from a style, except for its numbers."""

    base: Material
    tiles: bool  # the mesh's UVs leave the range from 0 to 1
    texture: Texture | None
    normal_map: Texture | None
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
        color_map = base.color_map if spec.texture is None else TextureMap(spec.texture)
        normal_map = None if spec.normal_map is None else TextureMap(spec.normal_map)
        if first := color_map or normal_map:
            color_map, normal_map = (
                each and _mapped(each, first.texture, spec.tiles, choices, given)
                for each in (color_map, normal_map)
            )
        changes |= {"color_map": color_map, "pbr": physical_terms(base.pbr, given, normal_map)}
        if spec.texture is not None:
            changes["alpha_mode"] = "blend"
        emissive = linear_light(given["emissive"]) if "emissive" in given else base.emissive
        strength = min(max(given.get("emissive_strength", [1.0])[0], 0.0), STRONGEST_EMISSION)
        changes["emissive"] = tuple(channel * strength for channel in emissive)
        if "edge_mode" in choices:
            red, green, blue, alpha = map(fraction, given["edge_color"])
            width = min(given["edge_width"][0], MAX_LINE_WIDTH) * self._pixel_scale
            if width > 0 and alpha > 0:
                changes["edges"] = Edges((red, green, blue, alpha), width, choices["edge_mode"])
        return replace(base, **changes)


def _mapped(
    found: TextureMap, atlas: Texture, tiles: bool, choices: dict[str, Any], given: dict[str, list[float]]
) -> TextureMap:
    """A map as the keys have it read. `region` counts the pixels of `atlas`, which may be of another size."""
    texture = found.texture
    if "region" in given:
        (rows, columns, _), (atlas_columns, atlas_rows) = texture.pixels.shape, atlas.size
        scales = (columns / atlas_columns, rows / atlas_rows) * 2
        texture = texture.region(
            *(round(n * scale) for n, scale in zip(given["region"], scales, strict=True))
        )
    across, down = given.get("uv_scale", (1.0, 1.0))
    a, b, c, d, e, f = found.transform
    u, v = (
        choices.get("wrap", "repeat" if tiles or not 0 <= scale <= 1 else wrap)
        for scale, wrap in zip((across, down), found.wrap, strict=True)
    )
    transform = (a * across, b * down, c, d * across, e * down, f)
    if "filter" in choices:
        found = replace(found, filter=choices["filter"], min_filter=None)
    return replace(found, texture=texture, wrap=(u, v), transform=transform)
