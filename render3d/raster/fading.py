"""Fog that has no colour of its own, over a background that is transparent or an image.

The frame is drawn twice, with a black and with a white world beyond it. How far the two differ at a pixel
is how much of that world shows there, whichever rasterizer drew them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from render3d.geometry.arrays import Pixels
from render3d.geometry.material import Texture
from render3d.raster.depth.kernels.samples import packed_bytes, straightened, unpacked
from render3d.raster.depth.paints import pack_background
from render3d.snapshot import Fog, Snapshot

_BLACK, _WHITE = (Texture(np.array([[[level] * 3 + [255]]], np.uint8)) for level in (0, 255))


def draw_fading(
    snapshot: Snapshot, fog: Fog, draw: Callable[[Snapshot], Pixels], premultiplied: bool
) -> Pixels:
    dark, light = (
        draw(replace(snapshot, background=beyond, fog=replace(fog, color=np.full(3, level))))
        for beyond, level in ((_BLACK, 0.0), (_WHITE, 1.0))
    )
    words = dark.view(np.int32)[..., 0]
    behind = pack_background(snapshot.background)[:, : snapshot.background.pixels.shape[1]]
    on_black, on_white, (*back, back_alpha) = map(unpacked, (words, light.view(np.int32)[..., 0], behind))
    # The channels differ only under added light, which the white world has no room for.
    clear = [np.maximum(on_white[channel] - on_black[channel], 0) / 255 for channel in range(3)]
    red, green, blue = (on_black[channel] + back[channel] * clear[channel] for channel in range(3))
    color = red, green, blue, 255 - (255 - back_alpha) * np.minimum.reduce(clear)
    with np.errstate(all="ignore"):
        words[:] = packed_bytes(color if premultiplied else straightened(color))
    return dark
