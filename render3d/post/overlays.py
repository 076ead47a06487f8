"""Lays screen-space images over a finished frame."""

from collections.abc import Iterable

import numpy as np

from render3d.image.frame import Frame
from render3d.numeric.arrays import Pixels
from render3d.post.request import Draw, FrameRequest
from render3d.snapshot import Overlay


def draw_overlays(request: FrameRequest, draw: Draw) -> Frame:
    frame = draw(request)
    apply_overlays(frame.color, request.snapshot.overlays)
    return frame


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
