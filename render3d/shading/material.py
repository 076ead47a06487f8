"""How a surface looks, with every default resolved. Its colour and opacity travel with each instance."""

from dataclasses import dataclass
from typing import Literal

from render3d.image.texture import TextureMap


@dataclass(frozen=True)
class Edges:
    color: tuple[float, float, float, float]  # sRGB and straight alpha
    width: float  # pixels of the output
    mode: Literal["creases", "all"] = "creases"


@dataclass(frozen=True)
class Finish:
    """The metallic-roughness terms of glTF."""

    metallic: float = 0.0
    roughness: float = 1.0
    metallic_roughness_map: TextureMap | None = None
    normal_map: TextureMap | None = None
    normal_scale: float = 1.0
    occlusion_map: TextureMap | None = None
    occlusion_strength: float = 1.0


@dataclass(frozen=True)
class Material:
    shading: Literal["smooth", "flat", "unlit"] = "smooth"
    color_map: TextureMap | None = None
    mapping: Literal["perspective", "affine"] = "perspective"
    double_sided: bool = True
    blend: Literal["normal", "add"] = "normal"
    # What the alpha of the colour map and the vertex colours does. An instance's alpha always blends.
    alpha_mode: Literal["blend", "mask", "opaque"] = "blend"
    alpha_cutoff: float = 0.5
    finish: Finish | None = None  # None is matte
    emissive: tuple[float, float, float] = (0, 0, 0)  # linear RGB
    emissive_map: TextureMap | None = None
    edges: Edges | None = None
    shadow_catcher: bool = False  # shows nothing but the shadows that fall on it, in its own colour

    @property
    def has_holes(self) -> bool:
        """Its texture lets something show through."""
        return self.alpha_mode != "opaque" and bool(self.color_map and not self.color_map.texture.opaque)

    @property
    def textured(self) -> bool:
        finish = self.finish
        finish_map = finish and (finish.metallic_roughness_map or finish.normal_map or finish.occlusion_map)
        return bool(self.color_map or self.emissive_map or finish_map)
