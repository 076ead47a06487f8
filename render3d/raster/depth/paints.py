"""Packs materials and backgrounds for the kernels, once each."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.image.mipmaps import Mipmap, build_mipmap
from render3d.image.texture import Texture, TextureMap
from render3d.raster.depth.state import (
    BLEND_ALPHA,
    CLAMP,
    FIRST_UV,
    IGNORE_ALPHA,
    MASK_ALPHA,
    MIRROR,
    REPEAT,
    TILE_WIDTH,
    Map,
    Paint,
)
from render3d.shading.material import Finish, Material

_WRAPS = {"repeat": REPEAT, "mirror": MIRROR, "clamp": CLAMP}
_ALPHA_MODES = {"blend": BLEND_ALPHA, "mask": MASK_ALPHA, "opaque": IGNORE_ALPHA}

# A paint points into mipmaps, which live as long as the textures of its material.
_mipmaps: WeakKeyDictionary[Texture, dict[object, Mipmap]] = WeakKeyDictionary()
_paints: WeakKeyDictionary[Material, bytes] = WeakKeyDictionary()
_backgrounds: WeakKeyDictionary[Texture, NDArray[np.int32]] = WeakKeyDictionary()
_lock = threading.Lock()


def pack_paints(materials: Sequence[Material]) -> NDArray[Any]:
    with _lock:
        rows = [_paints.get(each) or _paints.setdefault(each, _paint(each)) for each in materials]
    return np.frombuffer(b"".join(rows), Paint.dtype)


def pack_background(background: Texture) -> NDArray[np.int32]:
    """Premultiplied, with rows of whole tiles."""
    if (packed := _backgrounds.get(background)) is None:
        pixels = np.array(background.pixels, order="C")
        if not background.opaque:
            pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
        words = pixels.view(np.int32)[..., 0]
        packed = _backgrounds[background] = np.pad(words, ((0, 0), (0, -words.shape[1] % TILE_WIDTH)), "edge")
    return packed


def _paint(material: Material) -> bytes:
    lit = material.shading != "unlit" or material.shadow_catcher
    finish = material.finish if lit and material.finish else Finish()
    maps = {
        "color_map": material.color_map,
        "emissive_map": material.emissive_map,
        "metallic_roughness_map": finish.metallic_roughness_map,
        "normal_map": finish.normal_map,
        "occlusion_map": finish.occlusion_map,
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
        "physical": finish is material.finish,
        "metallic": finish.metallic,
        "roughness": finish.roughness,
        "normal_scale": finish.normal_scale,
        "occlusion_strength": finish.occlusion_strength,
    }
    with np.errstate(over="ignore"):
        for name, image in maps.items():
            if image:
                values[name] = _map(image, uses_alpha=name == "color_map" and material.alpha_mode != "opaque")
        return Paint.row(values).tobytes()


def _uv_set(image: TextureMap) -> int:
    return min(image.uv_set, 1)


def _map(image: TextureMap, uses_alpha: bool) -> NDArray[Any]:
    texture = image.texture
    recipe = image.wrap, uses_alpha and not texture.opaque, image.filter == "linear"
    built = _mipmaps.setdefault(texture, {})
    mipmap = built.get(recipe) or built.setdefault(recipe, build_mipmap(texture.pixels, *recipe))
    levels = len(mipmap.level_starts)
    return Map.row(
        {
            "used": True,
            "texels": mipmap.texels,
            "level_starts": np.pad(mipmap.level_starts, (0, 16 - levels)),
            "width": texture.pixels.shape[1],
            "height": texture.pixels.shape[0],
            "last_level": levels - 1,
            "wrap_u": _WRAPS[image.wrap[0]],
            "wrap_v": _WRAPS[image.wrap[1]],
            "nearest": image.filter == "nearest",
            "weigh_by_alpha": recipe[1],
            "group": FIRST_UV + _uv_set(image),
            "transform": image.transform,
        }
    )
