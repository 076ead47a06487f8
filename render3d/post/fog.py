"""Fog that has no colour of its own, over a background that is transparent or an image.

The frame is drawn twice, with a black and with a white world beyond it. How far the two differ at a pixel
is how much of that world shows there, whichever rasterizer drew them.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from render3d.image.texture import Texture
from render3d.numeric.arrays import Pixels
from render3d.primitives import Instances, Primitives, cleared
from render3d.raster.depth.composite.samples import packed_bytes, straightened, unpacked
from render3d.raster.depth.paints import pack_background
from render3d.snapshot import Fog, Snapshot

_BLACK, _WHITE = (Texture(np.array([[[level] * 3 + [255]]], np.uint8)) for level in (0, 255))


def draw_fading(
    snapshot: Snapshot, fog: Fog, draw: Callable[[Snapshot], Pixels], premultiplied: bool
) -> Pixels:
    def words_of(primitives: Sequence[Primitives], beyond: Texture) -> NDArray[np.int32]:
        haze = replace(fog, color=beyond.pixels[0, 0, :3] / 255)
        frame = draw(replace(snapshot, primitives=primitives, background=beyond, fog=haze))
        return frame.view(np.int32)[..., 0]

    # Added light hides nothing, and a white world has no room for it.
    hiding = list(map(_without_added_light, snapshot.primitives))
    words = words_of(snapshot.primitives, _BLACK)
    on_black = words if all(map(operator.is_, hiding, snapshot.primitives)) else words_of(hiding, _BLACK)
    clear = np.maximum((words_of(hiding, _WHITE) & 255) - (on_black & 255), 0) / np.float32(255)

    behind = unpacked(pack_background(snapshot.background)[:, : snapshot.background.pixels.shape[1]])
    red, green, blue = (
        np.minimum(own + back * clear, 255) for own, back in zip(unpacked(words)[:3], behind, strict=False)
    )
    color = red, green, blue, 255 - (255 - behind[3]) * clear
    with np.errstate(all="ignore"):
        return packed_bytes(color if premultiplied else straightened(color))[..., None].view(np.uint8)


def _without_added_light(batch: Primitives) -> Primitives:
    if isinstance(batch, Instances):
        return cleared(batch, np.array([each.blend == "add" for each in batch.materials])[batch.material])
    return cleared(batch, np.array(batch.additive))
