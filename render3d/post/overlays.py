"""Lays screen-space images over a finished frame."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from render3d.image.frame import Frame
from render3d.numeric.arrays import Pixels
from render3d.post.request import Draw, FrameRequest
from render3d.snapshot import Fades, Overlay


def draw_overlays(request: FrameRequest, draw: Draw) -> Frame:
    frame = draw(request)
    overlays, fades = request.snapshot.overlays, request.snapshot.fades
    apply_overlays(frame.color, overlays if fades is None else (_faded(each, fades) for each in overlays))
    return frame


def _faded(overlay: Overlay, fades: Fades) -> Overlay:
    if (group := int(fades.innermost(np.array([overlay.order]))[0])) < 0:
        return overlay
    pixels = overlay.pixels.copy()
    pixels[..., 3] = pixels[..., 3] * fades.nested_opacity[group] + 0.5
    return replace(overlay, pixels=pixels)


def apply_overlays(frame: Pixels, overlays: Iterable[Overlay]) -> Pixels:
    """In place."""
    for overlay in overlays:
        from PIL import Image

        source = overlay.pixels[max(-overlay.top, 0) :, max(-overlay.left, 0) :]
        target = frame[max(overlay.top, 0) :, max(overlay.left, 0) :][: source.shape[0], : source.shape[1]]
        if target.size:
            above = Image.fromarray(source[: target.shape[0], : target.shape[1]])
            target[:] = np.asarray(Image.alpha_composite(Image.fromarray(target), above))
    return frame
