"""A decoded video frame as upright RGBA pixels, the same on every CPU."""

from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from render3d.image.moving.yuv import yuv_to_rgba
from render3d.image.reading import to_8_bits
from render3d.image.spaces.hdr import HLG, PQ, tone_mapped
from render3d.image.spaces.icc import PRIMARIES, REC_2020_PRIMARIES, icc_from_codes
from render3d.image.spaces.profiles import Profile, convert
from render3d.numeric.arrays import Pixels

_EXACT = Interpolation.BILINEAR | Interpolation.BITEXACT | Interpolation.ACCURATE_RND
_USUAL_FORMATS = ("yuv420p", "yuvj420p")
_UNSPECIFIED = 2
# Red's and blue's shares of luma in BT.709 and BT.601, by the matrix's number in H.273.
_LUMA_SHARES = {1: (0.2126, 0.0722), 5: (0.299, 0.114), 6: (0.299, 0.114)}
_WIDE_PRIMARIES = (9, 11, 12)  # Rec. 2020, and P3, in which Apple's screens are recorded


def has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def to_pixels(frame: av.VideoFrame, size: tuple[int, int], compiled: bool) -> Pixels:
    """`size` is the width and height before any turn. `compiled` allows a kernel."""
    if frame.color_trc in (PQ, HLG):
        deep = VideoReformatter().reformat(
            frame, *size, "rgba64le", Colorspace.BT2020, interpolation=_EXACT, threads=1
        )
        primaries = frame.color_primaries if frame.color_primaries in PRIMARIES else REC_2020_PRIMARIES
        pixels = tone_mapped(np.asarray(deep.to_ndarray(), np.uint16), frame.color_trc, primaries)
    else:
        pixels = _stored_pixels(frame, size, compiled)
        if frame.color_primaries in _WIDE_PRIMARIES:
            icc = icc_from_codes(frame.color_primaries)
            pixels = to_8_bits(convert(pixels, Profile("wide gamut", icc)))
    return upright(pixels, frame)


def _stored_pixels(frame: av.VideoFrame, size: tuple[int, int], compiled: bool) -> Pixels:
    guess = None
    if frame.colorspace == _UNSPECIFIED:  # by the size, as players do
        guess = Colorspace.ITU709 if frame.width >= 1280 or frame.height > 576 else Colorspace.ITU601
    shares = _LUMA_SHARES.get(guess or frame.colorspace)
    if compiled and shares and frame.format.name in _USUAL_FORMATS and size == (frame.width, frame.height):
        planes = [
            np.frombuffer(memoryview(each), np.uint8).reshape(each.height, -1)[:, : each.width]
            for each in frame.planes
        ]
        full_range = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
        return yuv_to_rgba(planes, *shares, full_range)
    rgba = VideoReformatter().reformat(frame, *size, "rgba", guess, interpolation=_EXACT, threads=1)
    return np.asarray(rgba.to_ndarray(), np.uint8)


def upright(pixels: NDArray[Any], frame: av.VideoFrame) -> NDArray[Any]:
    """Turned and mirrored by the display matrix, which takes (x, y) to (a x + c y, b x + d y)."""
    pixels = np.ascontiguousarray(pixels)
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    words = pixels.view(f"u{4 * pixels.itemsize}")[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(words).view(pixels.dtype)
