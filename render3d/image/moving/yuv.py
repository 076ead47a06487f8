"""8-bit YUV 4:2:0, which nearly all video is, as RGBA: twice as quick as FFmpeg's exact conversion."""

from collections.abc import Sequence

import numpy as np

from render3d.image.packing import packed_bytes
from render3d.jit.lanes import LANES, Lanes, floats, load, shuffle, store
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Pixels

_STEP = 4 * LANES  # pixels at a time: a word holds four samples of luma


class YuvJob(Record):
    """Strides count words. The chroma planes have a row more above and below, and words to spare."""

    luma: Lanes = pointer(np.int32)
    blue: Lanes = pointer(np.int32)
    red: Lanes = pointer(np.int32)
    pixels: Lanes = pointer(np.int32)
    weights: Lanes = pointer(
        np.float32
    )  # luma's gain and offset; chroma's part in red, green twice, and blue
    luma_stride: int
    chroma_stride: int
    height: int


def yuv_to_rgba(planes: Sequence[Pixels], red: float, blue: float, full_range: bool) -> Pixels:
    """`red` and `blue` are their shares of luma, which define the matrix."""
    from render3d.jit.loader import run

    height, width = planes[0].shape
    stride = width + -width % _STEP
    luma = np.pad(planes[0], ((0, 0), (0, stride - width))) if stride > width else planes[0]
    chroma = [np.pad(each, ((1, 1), (0, stride // 2 + _STEP - each.shape[1])), "edge") for each in planes[1:]]
    words = [np.ascontiguousarray(each).view(np.int32).reshape(-1) for each in (luma, *chroma)]
    gain, black, spread = (1, 0, 2) if full_range else (255 / 219, 16, 2 * 255 / 224)
    to_red, to_blue, green = spread * (1 - red), spread * (1 - blue), 1 - red - blue
    weights = gain, -black * gain, to_red, to_red * red / green, to_blue * blue / green, to_blue
    pixels = np.empty(height * stride, np.int32)
    fields = {"luma_stride": stride // 4, "chroma_stride": chroma[0].shape[1] // 4, "height": height}
    arrays = dict(zip(("luma", "blue", "red"), words, strict=True)) | {"pixels": pixels}
    factors = floats(weights)
    run(convert_yuv, YuvJob.row({**fields, **arrays, "weights": factors}))
    return pixels.view(np.uint8).reshape(height, stride, 4)[:, :width]


def convert_yuv(job: YuvJob) -> None:
    """Chroma is interpolated from where MPEG puts it: on even columns, and between two rows."""
    weights = job.weights
    luma_weights = floats(weights[0]), floats(weights[1])
    chroma_weights = floats(weights[2]), floats(weights[3]), floats(weights[4]), floats(weights[5])
    for y in range(job.height):
        near, far = (y // 2 + 1) * job.chroma_stride, (y // 2 + y % 2 * 2) * job.chroma_stride
        for x in range(0, job.luma_stride, LANES):
            at = y * job.luma_stride + x
            luma = load(job.luma, at)
            u0, u2, u4 = _chroma(load(job.blue, near + x // 2), load(job.blue, far + x // 2))
            v0, v2, v4 = _chroma(load(job.red, near + x // 2), load(job.red, far + x // 2))
            first = _pixel(luma, u0, v0, luma_weights, chroma_weights)
            second = _pixel(luma >> 8, (u0 + u2) * 0.5, (v0 + v2) * 0.5, luma_weights, chroma_weights)
            third = _pixel(luma >> 16, u2, v2, luma_weights, chroma_weights)
            fourth = _pixel(luma >> 24, (u2 + u4) * 0.5, (v2 + v4) * 0.5, luma_weights, chroma_weights)
            even, odd = _interleaved(first, third), _interleaved(second, fourth)
            for half in range(2):
                left, right = _interleaved(even[half], odd[half])
                store(job.pixels, 4 * at + 2 * half * LANES, left)
                store(job.pixels, 4 * at + (2 * half + 1) * LANES, right)


def _chroma(near: Lanes, far: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """For each lane's four pixels: chroma at the first, at the third, and at the next lane's first."""
    a, b, c = _samples(near)
    d, e, f = _samples(far)
    return floats(a * 3 + d) * 0.25 - 128, floats(b * 3 + e) * 0.25 - 128, floats(c * 3 + f) * 0.25 - 128


def _samples(words: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    pair = shuffle(words, words >> 16, (0, 8, 1, 9, 2, 10, 3, 11))
    return pair & 255, (pair >> 8) & 255, shuffle(words, words >> 16, (8, 1, 9, 2, 10, 3, 11, 4)) & 255


def _pixel(luma: Lanes, u: Lanes, v: Lanes, grey: tuple[Lanes, ...], tint: tuple[Lanes, ...]) -> Lanes:
    level = floats(luma & 255) * grey[0] + grey[1]
    red, green, blue = level + v * tint[0], level - v * tint[1] - u * tint[2], level + u * tint[3]
    return packed_bytes((_clamped(red), _clamped(green), _clamped(blue), floats(255)))


def _clamped(level: Lanes) -> Lanes:
    clamped: Lanes = np.minimum(np.maximum(level, 0), 255)
    return clamped


def _interleaved(first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    return shuffle(first, second, (0, 8, 1, 9, 2, 10, 3, 11)), shuffle(
        first, second, (4, 12, 5, 13, 6, 14, 7, 15)
    )
