"""Packs materials for the kernels, once each."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.image.texture import TextureMap
from render3d.raster.depth.state import (
    BLEND_ALPHA,
    IGNORE_ALPHA,
    MASK_ALPHA,
    PackedMaterial,
)
from render3d.raster.depth.textures import pack_texture
from render3d.shading.material import Material, Pbr

_ALPHA_MODES = {"blend": BLEND_ALPHA, "mask": MASK_ALPHA, "opaque": IGNORE_ALPHA}

_materials: WeakKeyDictionary[Material, bytes] = WeakKeyDictionary()
_lock = threading.Lock()


def pack_materials(materials: Sequence[Material]) -> NDArray[Any]:
    with _lock:
        rows = [_materials.get(each) or _materials.setdefault(each, _material(each)) for each in materials]
    return np.frombuffer(b"".join(rows), PackedMaterial.dtype)


def _material(material: Material) -> bytes:
    lit = material.shading != "unlit" or material.shadow_catcher
    pbr = material.pbr if lit and material.pbr else Pbr()
    maps = {
        "color_map": material.color_map,
        "emissive_map": material.emissive_map,
        "metallic_roughness_map": pbr.metallic_roughness_map,
        "normal_map": pbr.normal_map,
        "occlusion_map": pbr.occlusion_map,
    }
    values = {
        "lit": lit,
        "flat": material.shading == "flat",
        "affine": material.mapping == "affine",
        "additive": material.blend == "add",
        "alpha_mode": _ALPHA_MODES[material.alpha_mode],
        "alpha_cutoff": material.alpha_cutoff
        - 1e-5,  # an alpha of exactly the cutoff shows, despite rounding
        "shadow_catcher": material.shadow_catcher,
        "uv_sets": max((_uv_set(each) + 1 for each in maps.values() if each), default=0),
        "glows": any(material.emissive),
        "emissive": material.emissive,
        "physical": pbr is material.pbr,
        "metallic": pbr.metallic,
        "roughness": pbr.roughness,
        "normal_scale": pbr.normal_scale,
        "occlusion_strength": pbr.occlusion_strength,
    }
    with np.errstate(over="ignore"):
        for name, image in maps.items():
            if image:
                values[name] = pack_texture(
                    image,
                    name in ("color_map", "emissive_map"),
                    "coverage" if name == "color_map" and material.alpha_mode != "opaque" else "ignored",
                )
        return PackedMaterial.row(values).tobytes()


def _uv_set(image: TextureMap) -> int:
    return min(image.uv_set, 1)
