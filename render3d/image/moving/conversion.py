"""A decoded video frame as upright RGBA pixels, the same on every CPU."""

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from render3d.numeric.arrays import Pixels

_EXACT = Interpolation.BILINEAR | Interpolation.BITEXACT | Interpolation.ACCURATE_RND
_UNSPECIFIED = 2
_HDR_CURVES = (16, 18)  # PQ and HLG, by their numbers in H.273


def has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in _HDR_CURVES


def to_pixels(frame: av.VideoFrame, size: tuple[int, int]) -> Pixels:
    """`size` is the width and height before any turn."""
    matrix = None
    if frame.colorspace == _UNSPECIFIED:  # guessed from the size, as players do
        matrix = Colorspace.ITU709 if frame.width >= 1280 or frame.height > 576 else Colorspace.ITU601
    rgba = VideoReformatter().reformat(frame, *size, "rgba", matrix, interpolation=_EXACT, threads=1)
    return np.ascontiguousarray(_upright(np.asarray(rgba.to_ndarray(), np.uint8), frame))


def _upright(pixels: Pixels, frame: av.VideoFrame) -> Pixels:
    """Turned and mirrored by the display matrix, which takes (x, y) to (a x + c y, b x + d y)."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    words = pixels.view(np.uint32)[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(words).view(np.uint8)
