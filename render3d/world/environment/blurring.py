"""A panorama at the resolution that a background needs, blurred evenly over the sphere."""

import math

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.image.panorama import Panorama
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos
from render3d.shading.ibl.equirect import HEIGHT, resized, texel_shares

_WIDEST = 40.0  # degrees: the standard deviation at a blur of 1
_TEXELS_A_DEVIATION = 2  # with fewer, interpolation would show
_BUILT_IN_SOFTNESS = 0.5  # degrees: at their low resolution, a sun would show its texels
_PASSES = 4  # of a box filter, which together are nearly a Gaussian
_ROW_STEP = 64  # heights are multiples of it, so that a zooming camera seldom needs another
_BRIGHTEST = 40  # times the mean, in a blurred one: or a sun would spread into a huge blot


def background_planes(panorama: Panorama, blur: float, pixels_a_radian: float) -> Floats:
    """Planes (3, height + 1, 2 height + 2). The last row repeats, and a column wraps round on each side.

    They hold the fourth root of the light, in which a bright texel's square shape shows less.
    """
    rows, columns = panorama.radiance.shape[:2]
    deviation = max(_WIDEST * blur * math.sqrt(blur), _BUILT_IN_SOFTNESS if rows == HEIGHT else 0)
    wanted = min(math.pi * pixels_a_radian, 180 * _TEXELS_A_DEVIATION / max(deviation, 1e-9))
    own, height = max(rows, columns // 2), _ROW_STEP
    while height < min(wanted, own):
        height += max(_ROW_STEP, height // 4)
    if deviation:
        height = min(height, max(own, _ROW_STEP))
    elif 2 * height > own:  # resampling would cost more sharpness than it saves memory
        height = own
    return _planes(panorama, height, deviation)


@bounded_cache(4, 256 * MEGABYTE, lambda planes: planes.nbytes)
def _planes(panorama: Panorama, height: int, deviation: float) -> Floats:
    planes = resized(panorama.radiance, height)
    if deviation:
        peak = planes.max(axis=0)
        ceiling = _BRIGHTEST * np.cumsum(peak * texel_shares(height), dtype=np.float64)[-1] + 1e-30
        planes *= ceiling / np.maximum(peak, ceiling)
        for plane in planes:
            plane[:] = _blurred(plane, deviation * height / 180)
    wrapped = np.pad(np.sqrt(np.sqrt(np.maximum(planes, 0))), ((0, 0), (0, 0), (1, 1)), "wrap")
    return np.pad(wrapped, ((0, 0), (0, 1), (0, 0)), "edge")


def _blurred(plane: Floats, deviation: float) -> Floats:
    """`deviation` is in rows. Each meridian is blurred as one circle with the one opposite."""
    height = len(plane)
    circles = np.concatenate([plane[:, :height], plane[::-1, height:]]).T
    meridians = _blurred_circles(circles, np.full((height, 1), deviation)).T
    parallels = np.concatenate([meridians[:height], meridians[: height - 1 : -1]], axis=1)
    radii = sincos((np.arange(height) + 0.5) * (180 / height))[0]
    return _blurred_circles(parallels, deviation / radii[:, None])


def _blurred_circles(circles: Floats, deviation: Floats) -> Floats:
    """Rows whose ends meet, each with its own deviation."""
    count, length = circles.shape
    # The box reaches this far from a texel's middle. At a half, it is that texel alone.
    reach = np.minimum(np.sqrt(deviation * deviation * (3 / _PASSES) + 0.25), length / 2)
    whole = np.floor(reach - 0.5).astype(np.intp)
    margin, rest, rows = int(whole.max()) + 2, reach - 0.5 - whole, np.arange(count)
    for _ in range(_PASSES):
        sums = np.cumsum(np.pad(circles, ((0, 0), (margin, margin)), "wrap"), axis=1, dtype=np.float64)
        windows = np.lib.stride_tricks.sliding_window_view(sums, length, axis=1)
        inner, outer = (
            windows[rows, margin + half] - windows[rows, margin - half - 1]
            for half in (whole[:, 0], whole[:, 0] + 1)
        )
        circles = (inner + (outer - inner) * rest) / (2 * reach)
    return circles
