"""How a surface looks, with every default resolved. Its colour and opacity travel with each instance."""

import math
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from render3d.frozen import frozen
from render3d.image.texture import TextureMap

Rgb: TypeAlias = tuple[float, float, float]

WHITE: Rgb = (1.0, 1.0, 1.0)
_CLEAREST = 0.7  # of the light that meets clear glass; the rest is reflected or bent out of its shadow


@frozen()
class Edges:
    color: tuple[float, float, float, float]  # sRGB and straight alpha
    width: float  # pixels of the output
    mode: Literal["creases", "all"] = "creases"


@frozen()
class Specular:
    """KHR_materials_specular: the strength and tint of a dielectric's reflection."""

    factor: float = 1.0
    color: Rgb = WHITE
    map: TextureMap | None = None  # alpha
    color_map: TextureMap | None = None


@frozen()
class SpecularGlossiness:
    """KHR_materials_pbrSpecularGlossiness. It takes the place of metallic, roughness, ior and specular."""

    color: Rgb = WHITE  # reflectance head on
    glossiness: float = 1.0
    color_map: TextureMap | None = None  # with the glossiness in alpha


@frozen()
class Clearcoat:
    """KHR_materials_clearcoat: a varnish over everything else."""

    factor: float
    roughness: float = 0.0
    map: TextureMap | None = None  # red
    roughness_map: TextureMap | None = None  # green
    normal_map: TextureMap | None = None
    normal_scale: float = 1.0


@frozen()
class Sheen:
    """KHR_materials_sheen: the glow of cloth at grazing angles."""

    color: Rgb
    roughness: float = 0.0
    color_map: TextureMap | None = None
    roughness_map: TextureMap | None = None  # alpha


@frozen()
class Iridescence:
    """KHR_materials_iridescence: interference in a thin film."""

    factor: float
    ior: float = 1.3
    thickness: tuple[float, float] = (100.0, 400.0)  # nanometres; without a map, the second
    map: TextureMap | None = None  # red
    thickness_map: TextureMap | None = None  # green


@frozen()
class Anisotropy:
    """KHR_materials_anisotropy: highlights stretched along a tangent, as on brushed metal."""

    strength: float
    rotation: float = 0.0  # degrees from the tangent toward the bitangent
    map: TextureMap | None = None  # the direction in red and green, the strength in blue


@frozen()
class Transmission:
    """KHR_materials_transmission and KHR_materials_dispersion: light that passes through, as in glass."""

    factor: float
    map: TextureMap | None = None  # red
    dispersion: float = 0.0  # 20 over the Abbe number


@frozen()
class DiffuseTransmission:
    """KHR_materials_diffuse_transmission: light that scatters through, as in a leaf."""

    factor: float
    color: Rgb = WHITE
    map: TextureMap | None = None  # alpha
    color_map: TextureMap | None = None


@frozen()
class Volume:
    """KHR_materials_volume: a solid that refracts and absorbs what it transmits."""

    thickness: float  # in the object's own units
    thickness_map: TextureMap | None = None  # green
    attenuation_color: Rgb = WHITE  # what is left of white after the distance
    attenuation_distance: float = math.inf  # in world units


@frozen()
class Pbr:
    """The physical terms of a glTF material. Colours are linear RGB; a map scales its factor."""

    metallic: float = 0.0
    roughness: float = 1.0
    metallic_roughness_map: TextureMap | None = None
    normal_map: TextureMap | None = None
    normal_scale: float = 1.0
    occlusion_map: TextureMap | None = None
    occlusion_strength: float = 1.0
    ior: float = 1.5  # 0 stands for infinity, as in glTF
    specular: Specular | None = None
    specular_glossiness: SpecularGlossiness | None = None
    clearcoat: Clearcoat | None = None
    sheen: Sheen | None = None
    iridescence: Iridescence | None = None
    anisotropy: Anisotropy | None = None
    transmission: Transmission | None = None
    diffuse_transmission: DiffuseTransmission | None = None
    volume: Volume | None = None


@frozen()
class Material:
    shading: Literal["smooth", "flat", "unlit"] = "smooth"
    color_map: TextureMap | None = None
    mapping: Literal["perspective", "affine"] = "perspective"
    double_sided: bool = True
    blend: Literal["normal", "add"] = "normal"
    # What the alpha of the colour map and the vertex colours does. An instance's alpha always blends.
    alpha_mode: Literal["blend", "mask", "opaque"] = "blend"
    alpha_cutoff: float = 0.5
    pbr: Pbr | None = None  # None is matte
    emissive: Rgb = (0, 0, 0)  # linear, and may pass 1
    emissive_map: TextureMap | None = None
    edges: Edges | None = None
    shadow_catcher: bool = False  # shows nothing but the shadows that fall on it, in its own colour

    @property
    def has_holes(self) -> bool:
        """Its texture lets something show through."""
        return self.alpha_mode != "opaque" and bool(self.color_map and not self.color_map.texture.opaque)

    @property
    def casts_shadows(self) -> bool:
        return not self.shadow_catcher and self.blend != "add"

    @property
    def clearness(self) -> float:
        """The share of light that it transmits into its shadow if it is white."""
        pbr, share = self.pbr, 0.0
        if pbr is None:
            return share
        for layer, channel in ((pbr.transmission, 0), (pbr.diffuse_transmission, 3)):
            if layer is not None:
                share += (1 - share) * layer.factor * _mean(layer.map, channel)
        return share and _CLEAREST * share * (1 - pbr.metallic * _mean(pbr.metallic_roughness_map, 2))

    @cached_property
    def maps(self) -> dict[str, TextureMap]:
        """All its texture maps by their paths, such as "pbr.sheen.color_map"."""
        return dict(_maps_in(self, ""))

    @property
    def textured(self) -> bool:
        """Whether it reads UVs, which also give anisotropy its direction."""
        return bool(self.maps or (self.pbr and self.pbr.anisotropy))

    @property
    def reads_tangents(self) -> bool:
        pbr = self.pbr
        return bool(
            pbr and (pbr.normal_map or pbr.anisotropy or (pbr.clearcoat and pbr.clearcoat.normal_map))
        )


def _mean(image: TextureMap | None, channel: int) -> float:
    return float(image.texture.mean_values[channel]) if image else 1.0


def _maps_in(part: Any, prefix: str) -> Iterator[tuple[str, TextureMap]]:
    for name in part.__dataclass_fields__:
        value = getattr(part, name)
        if isinstance(value, TextureMap):
            yield prefix + name, value
        elif value is not None and is_dataclass(value):
            yield from _maps_in(value, f"{prefix}{name}.")
