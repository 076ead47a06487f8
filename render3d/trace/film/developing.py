"""Denoises a film's signals, into the planes that the rasterizer reads and a measure of the noise left."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.jit.kernels import Kernel
from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.raster.depth.records import traced
from render3d.shading.ibl.equirect import luminance
from render3d.shading.lens import Lens
from render3d.trace.film import filtering, layout
from render3d.trace.film.filtering import MARGIN, Filter, filter_signal, read_signal
from render3d.workers import in_parallel


class _Signal(NamedTuple):
    place: int
    weight: int
    plane: int  # of the result
    tolerance: float
    sharpness: float
    gloss: float


_SIGNALS = (
    _Signal(layout.DIFFUSE, layout.DIFFUSE_ALBEDO, traced.DIFFUSE, 12, 20, 0),
    _Signal(layout.SPECULAR, layout.SPECULAR_ALBEDO, traced.SPECULAR, 8, 40, 100),
    _Signal(layout.TRANSMITTED, layout.COUNT, traced.TRANSMITTED, 8, 40, 100),
    _Signal(layout.BEHIND, layout.TRANSMITTED, traced.BEHIND, 8, 40, 100),
    _Signal(layout.CLEAR, layout.TRANSMITTED, traced.CLEAR, 8, 40, 100),
)
_UNREACHED = {traced.DIFFUSE: 0.5}  # the light on a speck that is far from any path's hit


def develop(film: Floats, lens: Lens, scratch: Scratch, threads: int) -> tuple[Floats, Floats]:
    """The planes of `records/traced.py`, and the variance that is left in each pixel's sRGB value."""
    height, width, pixel_size = film.shape
    shape = height, width + -width % LANES + 2 * MARGIN
    guides = scratch.array("guides", (filtering.GUIDES, *shape), np.float32)
    buffers = scratch.array("signals", (2, filtering.CHANNELS, *shape), np.float32)
    for margin in np.s_[..., :MARGIN], np.s_[..., MARGIN + width :]:
        guides[margin], buffers[margin] = 0, -1
    job = Filter.row(
        {"film": film, "pixel_size": pixel_size, "width": width, "height": height, "guides": guides}
        | {
            "stride": shape[1],
            "plane": guides[0].size,
            "footprint": lens.pixel_size,
            "perspective": lens.perspective,
        }
    )
    has_glass = pixel_size > layout.WITHOUT_GLASS
    planes = np.zeros((traced.PLANES if has_glass else traced.WITHOUT_GLASS, height, width), np.float32)
    count = film[..., layout.COUNT]
    share, shown, noise = 1 / np.maximum(count, 1), np.zeros_like(count), np.zeros_like(count)
    for signal in _SIGNALS[: 5 if has_glass else 2]:
        if not film[..., signal.place + 3].any():
            continue
        result = _denoised(job, signal, buffers, threads)[..., MARGIN : MARGIN + width]
        light = np.where(result[3] < 0, np.float32(_UNREACHED.get(signal.plane, 0)), result[:3])
        weight = np.moveaxis(film[..., signal.weight : signal.weight + 3], 2, 0) * share
        brightness = luminance(weight)
        if signal.plane in (traced.DIFFUSE, traced.SPECULAR):
            brightness *= lens.exposure
        if signal.plane != traced.TRANSMITTED:
            shown += luminance(light) * brightness
        noise += np.maximum(result[3], 0) * brightness * brightness / 3
        if signal.plane == traced.DIFFUSE:  # the rasterizer multiplies it by the base colour
            base = film[..., layout.BASE_LUMINANCE]
            light *= np.where(base > 0, luminance(weight) * count / np.maximum(base, 1e-12), 1)
        elif signal.plane == traced.SPECULAR:
            light *= weight
        planes[signal.plane : signal.plane + 3] = light
    planes[traced.DEPTH] = film[..., layout.DEPTH] * share
    # sRGB goes about as the square root of light, and tone flattens what is past white.
    return planes, noise * (count > 0) / ((4 * shown + 0.04) * (1 + shown * shown))


def _denoised(job: NDArray[Any], signal: _Signal, buffers: Floats, threads: int) -> Floats:
    settings = {name: getattr(signal, name) for name in ("weight", "tolerance", "sharpness", "gloss")}
    Filter.assign(job, settings | {"signal": signal.place, "target": buffers[0]})
    _by_rows(read_signal, job, threads)
    source: Floats = buffers[0]
    target = buffers[1]
    for step in (0, *(1 << level for level in range(filtering.LEVELS))):
        Filter.assign(job, {"source": source, "target": target, "step": step})
        _by_rows(filter_signal, job, threads)
        source, target = target, source
    return source


def _by_rows(kernel: Kernel, job: NDArray[Any], threads: int) -> None:
    height = int(job["height"][0])

    def run_share(share: int) -> None:
        own = job.copy()
        Filter.assign(
            own, {"first_row": height * share // threads, "end_row": height * (share + 1) // threads}
        )
        run(kernel, own)

    in_parallel(run_share, range(threads))
