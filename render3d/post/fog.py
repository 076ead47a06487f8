"""Fog that has no colour of its own, over a background that is transparent or an image.

The frame is drawn twice, with a black and with a white world beyond it. How far the two differ at a pixel
is how much of that world shows there, whichever rasterizer drew them.
"""

import operator
from dataclasses import replace

import numpy as np

from render3d.image.frame import Frame
from render3d.image.packing import packed_bytes, premultiplied_words, straightened, unpacked
from render3d.image.texture import Texture
from render3d.post.request import Draw, FrameRequest
from render3d.primitives import adds_light, cleared

_BLACK, _WHITE = (Texture(np.array([[[level] * 3 + [255]]], np.uint8)) for level in (0, 255))


def fade_into_background(request: FrameRequest, draw: Draw) -> Frame:
    snapshot, fog = request.snapshot, request.snapshot.fog
    if fog is None or fog.color is not None:
        return draw(request)

    def against(beyond: Texture, request: FrameRequest) -> Frame:
        colored = replace(fog, color=beyond.pixels[0, 0, :3] / 255)
        return draw(replace(request, snapshot=replace(request.snapshot, background=beyond, fog=colored)))

    # Added light hides nothing, and a white world has no room for it.
    hiding = [cleared(batch, adds_light(batch)) for batch in snapshot.primitives]
    frame = on_black = against(_BLACK, request.part(0, 2))
    probe = replace(request.part(1, 2), planes=frozenset())
    if not all(map(operator.is_, hiding, snapshot.primitives)):
        # Only the difference of these two counts, so they need no light and no shadows.
        probe = replace(probe, snapshot=replace(snapshot, primitives=hiding, lights=(), environment=None))
        on_black, probe = against(_BLACK, probe.part(0, 2)), probe.part(1, 2)
    lift = against(_WHITE, probe).color[..., 0].astype(np.int32) - on_black.color[..., 0]
    words, clear = frame.color.view(np.int32)[..., 0], np.maximum(lift, 0) / np.float32(255)

    behind = unpacked(premultiplied_words(snapshot.background))
    red, green, blue = (
        np.minimum(own + back * clear, 255) for own, back in zip(unpacked(words)[:3], behind, strict=False)
    )
    color = red, green, blue, 255 - (255 - behind[3]) * clear
    with np.errstate(all="ignore"):
        words = packed_bytes(color if request.premultiplied else straightened(color))
    return replace(frame, color=words[..., None].view(np.uint8))
