"""Denoises a film's signals, into the planes that the rasterizer reads and a measure of the error left."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.jit.kernels import Kernel
from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.raster.depth.records import traced
from render3d.trace.film import filtering, layout
from render3d.trace.film.filtering import MARGIN, Filter, filter_signal
from render3d.trace.film.signals import measure_error, read_signal, write_signal
from render3d.workers import in_parallel


class _Signal(NamedTuple):
    """Its fields of a Filter."""

    signal: int
    weight: int
    result: int
    tolerance: float = 4
    sharpness: float = 40
    gloss: float = 100


_SIGNALS = (
    _Signal(layout.DIFFUSE, layout.DIFFUSE_ALBEDO, traced.DIFFUSE, tolerance=6, sharpness=20, gloss=0),
    _Signal(layout.TRANSMITTED, layout.COUNT, traced.TRANSMITTED),
    _Signal(layout.BEHIND, layout.TRANSMITTED, traced.BEHIND),
    _Signal(layout.CLEAR, layout.TRANSMITTED, traced.CLEAR),
    _Signal(layout.SPECULAR, layout.SPECULAR_ALBEDO, traced.SPECULAR),  # last, as it changes the guides
)
_PAIR_SHARES = (0, 1.0, 1.35, 1.75, 2.3, 3.0)  # wider levels trust opposite taps more
_FINE_STEP = 2  # what the levels after it change may be detail as well as noise


def denoise(film: Floats, lens: NDArray[Any], scratch: Scratch, threads: int) -> Floats:
    """The planes of `records/traced.py`."""
    has_glass = film.shape[2] > layout.WITHOUT_GLASS
    planes = np.zeros((traced.PLANES if has_glass else traced.WITHOUT_GLASS, *film.shape[:2]), np.float32)
    _develop(film, lens, scratch, threads, write_signal, planes)
    return planes


def error_left(film: Floats, lens: NDArray[Any], scratch: Scratch, threads: int) -> Floats:
    """An estimate of the squared error of each pixel's sRGB value, once it is denoised."""
    planes = np.zeros((2, *film.shape[:2]), np.float32)
    _develop(film, lens, scratch, threads, measure_error, planes)
    shown, error = planes
    # sRGB goes about as the square root of light, and tone flattens what is past white.
    in_srgb: Floats = error / ((4 * shown + 0.04) * (1 + shown * shown))
    return in_srgb


def _develop(
    film: Floats, lens: NDArray[Any], scratch: Scratch, threads: int, finish: Kernel, planes: Floats
) -> None:
    height, width, pixel_size = film.shape
    shape = height, width + -width % LANES + 2 * MARGIN
    guide_count = filtering.GUIDES if pixel_size > layout.WITHOUT_IMAGES else filtering.TINT
    guides = scratch.array("guides", (guide_count, *shape), np.float32)
    buffers = scratch.array("signals", (3, filtering.CHANNELS, *shape), np.float32)
    for margin in np.s_[..., :MARGIN], np.s_[..., MARGIN + width :]:
        guides[margin], buffers[margin] = 0, -1
    job = Filter.row(
        {
            "film": film,
            "pixel_size": pixel_size,
            "width": width,
            "height": height,
            "stride": shape[1],
            "plane": guides[0].size,
            "lens": lens,
            "guides": guides,
            "fine": buffers[2],
            "results": planes,
        }
    )
    for signal in _SIGNALS:
        if signal.signal == layout.DIFFUSE or (
            signal.signal < pixel_size and film[..., signal.signal + 3].any()
        ):
            Filter.assign(job, signal._asdict() | {"target": buffers[0]})
            _by_rows(read_signal, job, threads)
            Filter.assign(job, {"source": _filtered(job, buffers, threads)})
            _by_rows(finish, job, threads)


def _filtered(job: NDArray[Any], buffers: Floats, threads: int) -> Floats:
    """From the first buffer, through all levels. The last buffer keeps the fine level."""
    source = 0
    for level, pair_share in enumerate(_PAIR_SHARES):
        step = 1 << level >> 1
        target = 2 if step == _FINE_STEP else int(source == 0)
        Filter.assign(
            job,
            {"source": buffers[source], "target": buffers[target], "step": step, "pair_share": pair_share},
        )
        _by_rows(filter_signal, job, threads)
        source = target
    result: Floats = buffers[source]
    return result


def _by_rows(kernel: Kernel, job: NDArray[Any], threads: int) -> None:
    height = int(job["height"][0])

    def run_share(share: int) -> None:
        own = job.copy()
        Filter.assign(
            own, {"first_row": height * share // threads, "end_row": height * (share + 1) // threads}
        )
        run(kernel, own)

    in_parallel(run_share, range(threads))
