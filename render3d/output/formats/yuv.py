"""RGBA as BT.709 YUV 4:2:0, several times as quick as FFmpeg's conversion."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, ints, load, shuffle, store
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Pixels
from render3d.output.pixels import padded_to_even

NARROWEST = 2 * LANES  # pixels: one step
_RED, _GREEN, _BLUE = 0.2126, 0.7152, 0.0722  # their shares of luma
_LUMA_GAIN = 219 / 255
_BLUE_GAIN, _RED_GAIN = (112 / 255 / (1 - share) / 4 for share in (_BLUE, _RED))  # for sums of four
_RED_BLUE = 0x00FF00FF


class PlanesJob(Record):
    pixels: Lanes = pointer(np.int32)
    planes: Lanes = pointer(np.uint8)
    width: int
    height: int


def to_yuv_planes(frame: Pixels) -> Pixels:
    """Luma, then blue and red chroma, in one flat array. Odd sides are padded."""
    from render3d.jit.loader import run

    pixels = np.ascontiguousarray(padded_to_even(frame)).view(np.int32)
    planes = np.empty(pixels.size * 3 // 2, np.uint8)
    fields = {"pixels": pixels, "planes": planes, "width": pixels.shape[1], "height": len(pixels)}
    run(write_yuv_planes, PlanesJob.row(fields))
    return planes


def write_yuv_planes(job: PlanesJob) -> None:
    """Chroma is the mean of each square of four pixels."""
    width, area = job.width, job.width * job.height
    for y in range(0, job.height, 2):
        for step in range(0, width, NARROWEST):
            x = min(step, width - NARROWEST)  # the last step may overlap the one before
            left, right = _write_luma(job, y * width + x), _write_luma(job, y * width + x + LANES)
            red_blue, green = _pair_sums(left[0], right[0]), _pair_sums(left[1], right[1])
            red, blue = floats(red_blue & 0xFFFF), floats(red_blue >> 16)
            luma = red * _RED + floats(green) * _GREEN + blue * _BLUE
            at = area + (y * width >> 2) + (x >> 1)
            store(job.planes, at, ints((blue - luma) * _BLUE_GAIN + 128.5))
            store(job.planes, at + (area >> 2), ints((red - luma) * _RED_GAIN + 128.5))


def _write_luma(job: PlanesJob, at: int) -> tuple[Lanes, Lanes]:
    """Of eight pixels and those below them. Gives each column's sums: red beside blue, and green."""
    upper, lower = load(job.pixels, at), load(job.pixels, at + job.width)
    store(job.planes, at, _luma(upper))
    store(job.planes, at + job.width, _luma(lower))
    return (upper & _RED_BLUE) + (lower & _RED_BLUE), (upper >> 8 & 255) + (lower >> 8 & 255)


def _luma(pixels: Lanes) -> Lanes:
    red, green, blue = floats(pixels & 255), floats(pixels >> 8 & 255), floats(pixels >> 16 & 255)
    return ints(
        red * (_RED * _LUMA_GAIN) + green * (_GREEN * _LUMA_GAIN) + blue * (_BLUE * _LUMA_GAIN) + 16.5
    )


def _pair_sums(left: Lanes, right: Lanes) -> Lanes:
    sums: Lanes = shuffle(left, right, (0, 2, 4, 6, 8, 10, 12, 14)) + shuffle(
        left, right, (1, 3, 5, 7, 9, 11, 13, 15)
    )
    return sums
