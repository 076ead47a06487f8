"""The environment as a background: what each pixel's ray meets in the panorama.

Colours are worked out on a grid that is only as fine as the panorama's texels are on the screen. Pixels are
then interpolated from it, and dithered. Both steps run as kernels, or on numpy for the pillow rasterizer.
"""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from render3d.image.color import to_srgb
from render3d.image.dithering import threshold
from render3d.image.panorama import Panorama
from render3d.image.texture import Texture
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather_pairs, ints, store
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Pixels
from render3d.numeric.elementary import atan2
from render3d.shading.tone import exposed, neutral
from render3d.shading.vectors import Vector, multiplied, rotated, saturate
from render3d.world.environment.blurring import background_planes

_POINTS_A_TEXEL = 2
_COARSEST = 3  # the grid's step is at most 2**this pixels
_OPAQUE = -(1 << 24)
_BLOCK = 2**14  # points at a time in numpy, to stay in the cache


class BackdropView(NamedTuple):
    """All that the picture depends on."""

    panorama: Panorama
    size: tuple[int, int]
    rotation: tuple[float, ...]  # 3 x 3, from right, down and forward to the panorama's axes
    zoom: float  # the focal length in pixels
    color: tuple[float, ...]  # multiplies the light
    neutral_tone: bool
    blur: float
    compiled: bool
    shift: tuple[float, float] = (0.0, 0.0)  # as in Camera
    stretch: float = 1.0


class BackdropJob(Record):
    planes: Lanes = pointer(np.float32)  # see `background_planes`
    panorama_height: int
    rotation: Lanes = inline(np.float32, 9)
    color: Lanes = inline(np.float32, 3)
    neutral_tone: bool
    # Grid point (x, y) looks along (left + x spacing, top + y spacing, 1), and is pixel (x, y) << step_bits.
    left: float
    top: float
    spacing: float
    step_bits: int
    grid: Lanes = pointer(np.float32)  # three planes of levels
    grid_width: int  # a multiple of LANES, like `width`
    grid_size: int
    pixels: Lanes = pointer(np.int32)
    width: int


class Backdrop(Texture):
    """Drawn on first use, since not every snapshot is rasterized."""

    opaque = True

    def __init__(self, view: BackdropView) -> None:
        vars(self)["view"] = view

    @cached_property
    def pixels(self) -> Pixels:
        view: BackdropView = vars(self)["view"]
        fields = _job_fields(view)
        if view.compiled:
            from render3d.jit.loader import run

            run(draw_backdrop, BackdropJob.row(fields))
        else:
            _draw_on_numpy(SimpleNamespace(**fields))
        pixels: Pixels = fields["pixels"].view(np.uint8).reshape(view.size[1], -1, 4)[:, : view.size[0]]
        return pixels


def _job_fields(view: BackdropView) -> dict[str, Any]:
    planes = background_planes(view.panorama, view.blur, view.zoom)
    panorama_height, (width, height) = planes.shape[1] - 1, view.size
    texel = view.zoom * math.pi / panorama_height
    bits = min(max(math.frexp(texel / _POINTS_A_TEXEL)[1] - 1, 0), _COARSEST)
    stride = width + -width % LANES
    columns, rows = ((side - 1 >> bits) + 2 for side in (stride, height))
    columns += -columns % LANES
    return {
        "planes": planes.reshape(-1),
        "panorama_height": panorama_height,
        "rotation": floats(np.reshape(view.rotation, (3, 3)) / (view.stretch, 1, 1)).ravel(),
        "color": floats(view.color),
        "neutral_tone": view.neutral_tone,
        "left": (0.5 - width / 2 - view.shift[0]) / view.zoom,
        "top": (0.5 - height / 2 - view.shift[1]) / view.zoom,
        "spacing": (1 << bits) / view.zoom,
        "step_bits": bits,
        "grid": np.empty(3 * rows * columns, np.float32),
        "grid_width": columns,
        "grid_size": rows * columns,
        "pixels": np.empty(height * stride, np.int32),
        "width": stride,
    }


def draw_backdrop(job: BackdropJob) -> None:
    for y in range(job.grid_size // job.grid_width):
        for x in range(0, job.grid_width, LANES):
            levels = _levels(job, ints(LANE_NUMBERS) + x, ints(y))
            for channel in range(3):
                store(job.grid, channel * job.grid_size + y * job.grid_width + x, levels[channel])
    for y in range(len(job.pixels) // job.width):
        for x in range(0, job.width, LANES):
            store(job.pixels, y * job.width + x, _pixel(job, ints(LANE_NUMBERS) + x, ints(y)))


def _draw_on_numpy(job: Any) -> None:
    for results, width, function in (
        (job.grid.reshape(3, -1), job.grid_width, _levels),
        (job.pixels, job.width, _pixel),
    ):
        for start in range(0, results.shape[-1], _BLOCK):
            y, x = np.divmod(np.arange(start, min(start + _BLOCK, results.shape[-1]), dtype=np.int32), width)
            results[..., start : start + _BLOCK] = function(job, x, y)


def _levels(job: BackdropJob, column: Lanes, row: Lanes) -> Vector:
    """At points of the grid: sRGB from 0 to 255."""
    ray = floats(column) * job.spacing + job.left, floats(row) * job.spacing + job.top, floats(1)
    x, y, z = rotated(job.rotation, ray)
    height = floats(job.panorama_height)
    across = saturate(atan2(z, x) * (0.5 / math.pi) + 0.5) * 2 * height + 0.5
    down = np.maximum(saturate(atan2(np.sqrt(x * x + z * z), y) * (1 / math.pi)) * height - 0.5, 0)
    stride = 2 * job.panorama_height + 2
    root = _bilinear(job.planes, stride * (job.panorama_height + 1), stride, across, down)
    light = multiplied(multiplied(root, root), multiplied(root, root))
    light = exposed(
        multiplied(light, (floats(job.color[0]), floats(job.color[1]), floats(job.color[2]))), 1.0
    )
    red, green, blue = neutral(light) if job.neutral_tone else light
    return _level(red), _level(green), _level(blue)


def _level(light: Lanes) -> Lanes:
    level: Lanes = np.minimum(to_srgb(saturate(light)) * 255, 255)
    return level


def _pixel(job: BackdropJob, x: Lanes, y: Lanes) -> Lanes:
    step = 1 / floats(1 << job.step_bits)
    red, green, blue = _bilinear(job.grid, job.grid_size, job.grid_width, floats(x) * step, floats(y) * step)
    added = threshold(x, y)
    word: Lanes = ints(red + added) | ints(green + added) << 8 | ints(blue + added) << 16 | _OPAQUE
    return word


def _bilinear(planes: Lanes, size: int, stride: int, x: Lanes, y: Lanes) -> Vector:
    """In three planes of `size` values each, at places that are not negative."""
    at, right, lower = ints(y) * stride + ints(x), x - np.floor(x), y - np.floor(y)
    return (
        _between(planes, at, stride, right, lower),
        _between(planes, at + size, stride, right, lower),
        _between(planes, at + 2 * size, stride, right, lower),
    )


def _between(values: Lanes, at: Lanes, stride: int, right: Lanes, lower: Lanes) -> Lanes:
    (a, b), (c, d) = gather_pairs(values, at), gather_pairs(values, at + stride)
    above, below = a + (b - a) * right, c + (d - c) * right
    value: Lanes = above + (below - above) * lower
    return value
