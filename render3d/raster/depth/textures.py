"""Packs textures and backgrounds for the kernels, once each."""

from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.image.mipmaps import Mipmap, build_mipmap
from render3d.image.packing import premultiplied_words
from render3d.image.texels import ALPHA_DATA, COVERAGE, DATA, ROOTS, SRGB
from render3d.image.texture import Texture, TextureMap
from render3d.raster.depth.records.materials import CLAMP, MIRROR, REPEAT, PackedTexture
from render3d.raster.depth.records.tile import FIRST_UV, TILE_WIDTH

_WRAPS = {"repeat": REPEAT, "mirror": MIRROR, "clamp": CLAMP}

# A packed texture points into a mipmap, which lives as long as the texture.
_mipmaps: WeakKeyDictionary[Texture, dict[object, Mipmap]] = WeakKeyDictionary()
_backgrounds: WeakKeyDictionary[Texture, NDArray[np.int32]] = WeakKeyDictionary()


def background_fields(background: Texture) -> dict[str, Any]:
    """Those of a Job."""
    words = _pack_background(background)
    return {
        "background": words,
        "background_step_x": background.pixels.shape[1] > 1,
        "background_step_y": words.shape[1] * (len(words) > 1),
    }


def _pack_background(background: Texture) -> NDArray[np.int32]:
    """Premultiplied, with rows of whole tiles."""
    if (packed := _backgrounds.get(background)) is None:
        words = premultiplied_words(background)
        packed = _backgrounds[background] = np.pad(words, ((0, 0), (0, -words.shape[1] % TILE_WIDTH)), "edge")
    return packed


def pack_texture(
    image: TextureMap, srgb: bool, alpha: Literal["ignored", "coverage", "data"]
) -> NDArray[Any]:
    """`srgb`: it holds colours, which are read as linear light. Else it holds data, read as stored.

    `alpha`: "coverage" weighs the colours as they are filtered; "data" is filtered as a channel of its own.
    """
    texture = image.texture
    form = SRGB if srgb else DATA
    if alpha != "ignored" and not texture.opaque:
        form |= COVERAGE if alpha == "coverage" else ALPHA_DATA
    elif srgb:
        form = ROOTS
    reduction = image.min_filter or ("mipmap" if image.filter == "linear" else "nearest")
    recipe = image.wrap, form, reduction == "mipmap"
    built = _mipmaps.setdefault(texture, {})
    mipmap = built.get(recipe) or built.setdefault(recipe, build_mipmap(texture.pixels, *recipe))
    levels = len(mipmap.level_starts)
    return PackedTexture.row(
        {
            "used": True,
            "form": form,
            "texels": mipmap.texels,
            "level_starts": np.pad(mipmap.level_starts, (0, 16 - levels)),
            "bare_pixels": mipmap.bare_pixels,
            "bare_row_bits": (texture.pixels.shape[1] + 1).bit_length(),
            "width": texture.pixels.shape[1],
            "height": texture.pixels.shape[0],
            "last_level": levels - 1,
            "wrap_u": _WRAPS[image.wrap[0]],
            "wrap_v": _WRAPS[image.wrap[1]],
            "nearest_enlarged": image.filter == "nearest",
            "nearest_reduced": reduction == "nearest",
            "group": FIRST_UV + min(image.uv_set, 1),
            "transform": image.transform,
        }
    )
