"""Takes a signal from the film's sums to the filter, and from the filter to its results."""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, store
from render3d.raster.depth.records import traced
from render3d.shading.ibl.equirect import luminance
from render3d.shading.vectors import Vector, chosen, dot, multiplied, scaled, splat, subtracted, unit_vector
from render3d.trace.film import layout
from render3d.trace.film.filtering import (
    ALBEDO,
    DEPTH,
    MARGIN,
    NORMAL,
    PER_DEPTH,
    ROUGHNESS,
    VARIANCE,
    Filter,
    load_planes,
    store_planes,
)

_UNREACHED = 0.5  # the diffuse light on a speck that is far from any path's hit
_SPECK = 6  # standard deviations
_DETAIL = 0.3  # of the squared change by the wide levels, which counts as error


def read_signal(job: Filter) -> None:
    """Into `target`. The first signal brings the guides."""
    for y in range(job.first_row, job.end_row):
        for x in range(0, job.width, LANES):
            at, (pixel, count) = y * job.stride + MARGIN + x, _pixels(job, x, y)
            weight, sums = _gathered(job, pixel + job.weight), _gathered(job, pixel + job.signal)
            light = _ratio(sums[0], weight[0]), _ratio(sums[1], weight[1]), _ratio(sums[2], weight[2])
            total, square = weight[0] + weight[1] + weight[2], dot(light, light)
            spread = np.maximum(gather(job.film, pixel + job.signal + 3) / total - square, 0)
            variance = np.where(count > 1, spread / np.maximum(count - 1, 1), square)
            store_planes(job.target, at, job.plane, light)
            store(job.target, at + VARIANCE * job.plane, np.where((count > 0) & (total > 1e-5), variance, -1))
            if job.signal == layout.DIFFUSE:
                _read_guides(job, at, pixel, np.where(count > 0, 1 / count, 0))


def _read_guides(job: Filter, at: int, pixel: Lanes, share: Lanes) -> None:
    film, guides, plane = job.film, job.guides, job.plane
    depth = gather(film, pixel + layout.DEPTH) * share
    footprint = depth * job.lens.pixel_size if job.lens.perspective else floats(job.lens.pixel_size)
    store_planes(guides, at + NORMAL * plane, plane, unit_vector(_gathered(job, pixel + layout.NORMAL)))
    store(guides, at + DEPTH * plane, depth)
    store(
        guides, at + PER_DEPTH * plane, 1 / (footprint * gather(film, pixel + layout.SLANT) * share + 1e-15)
    )
    store(guides, at + ROUGHNESS * plane, np.sqrt(gather(film, pixel + layout.ROUGHNESS) * share))
    store(
        guides,
        at + ALBEDO * plane,
        np.sqrt(luminance(_gathered(job, pixel + layout.SPECULAR_ALBEDO)) * share),
    )


def write_signal(job: Filter) -> None:
    """From `source` to the planes of `records/traced.py`."""
    for y in range(job.first_row, job.end_row):
        for x in range(0, job.width, LANES):
            at, (pixel, count) = y * job.stride + MARGIN + x, _pixels(job, x, y)
            weight, unreached = (
                _gathered(job, pixel + job.weight),
                load(job.source, at + VARIANCE * job.plane) < 0,
            )
            usual = floats(_UNREACHED if job.signal == layout.DIFFUSE else 0)
            light = chosen(unreached, splat(usual), _without_specks(job, at, y))
            if job.signal == layout.DIFFUSE:  # the rasterizer multiplies it by the base colour
                base = gather(job.film, pixel + layout.BASE_LUMINANCE)
                light = scaled(light, np.where(base > 0, luminance(weight) / base, 1))
                _add_result(job, x, y, traced.DEPTH, load(job.guides, at + DEPTH * job.plane))
            elif job.signal == layout.SPECULAR:
                light = multiplied(light, scaled(weight, 1 / np.maximum(count, 1)))
            for channel in range(3):
                _add_result(job, x, y, job.result + channel, light[channel])


def _without_specks(job: Filter, at: int, y: int) -> Vector:
    """A pixel beyond all eight neighbours is brought back toward them, as far as its noise allows."""
    source, plane = job.source, job.plane
    if not 0 < y < job.height - 1:
        return load_planes(source, at, plane)
    most = _SPECK * np.sqrt(np.maximum(load(source, at + VARIANCE * plane), 0))
    return _tamed(job, at, 0, most), _tamed(job, at, plane, most), _tamed(job, at, 2 * plane, most)


def _tamed(job: Filter, at: int, channel: int, most: Lanes) -> Lanes:
    own, low, high = load(job.source, at + channel), floats(np.inf), floats(-np.inf)
    for middle in (at - job.stride, at, at + job.stride):
        for to in range(middle - 1, middle + 2):
            if to != at:
                other = load(job.source, to + channel)
                low, high = np.minimum(low, other), np.maximum(high, other)
                most = np.where(load(job.source, to + VARIANCE * job.plane) < 0, 0, most)
    change = np.minimum(np.maximum(own, low), high) - own
    tamed: Lanes = own + np.minimum(np.maximum(change, 0 - most), most)
    return tamed


def measure_error(job: Filter) -> None:
    """Add to two planes the light that the signal shows, and its squared error."""
    is_light = job.signal <= layout.SPECULAR
    for y in range(job.first_row, job.end_row):
        for x in range(0, job.width, LANES):
            at, (pixel, count) = y * job.stride + MARGIN + x, _pixels(job, x, y)
            variance, light = (
                load(job.source, at + VARIANCE * job.plane),
                load_planes(job.source, at, job.plane),
            )
            weight = luminance(_gathered(job, pixel + job.weight)) * (job.lens.exposure if is_light else 1.0)
            weight = np.where((count > 0) & (variance >= 0), weight / count, 0)
            change = subtracted(light, load_planes(job.fine, at, job.plane))
            if job.signal != layout.TRANSMITTED:
                _add_result(job, x, y, 0, luminance(light) * weight)
            _add_result(job, x, y, 1, (variance + _DETAIL * dot(change, change)) * weight * weight * (1 / 3))


def _add_result(job: Filter, x: int, y: int, plane: int, values: Lanes) -> None:
    at = (plane * job.height + y) * job.width + x
    if x + LANES <= job.width:
        store(job.results, at, load(job.results, at) + values)
    else:
        for lane in range(job.width - x):
            job.results[at + lane] += values[lane]


def _pixels(job: Filter, x: int, y: int) -> tuple[Lanes, Lanes]:
    """Where eight pixels lie in the film, and how many paths each has."""
    columns = ints(LANE_NUMBERS) + x
    pixel = (np.minimum(columns, job.width - 1) + y * job.width) * job.pixel_size
    return pixel, np.where(columns < job.width, gather(job.film, pixel + layout.COUNT), 0)


def _ratio(light: Lanes, weight: Lanes) -> Lanes:
    return np.maximum(light, 0) / np.maximum(weight, 1e-12)


def _gathered(job: Filter, at: Lanes) -> Vector:
    return gather(job.film, at), gather(job.film, at + 1), gather(job.film, at + 2)
