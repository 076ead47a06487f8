"""Takes a signal from the film's sums to the filter, and from the filter to its results."""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, mask_bits, store
from render3d.raster.depth.records import traced
from render3d.shading.ibl.equirect import luminance
from render3d.shading.vectors import (
    Vector,
    chosen,
    dot,
    multiplied,
    scaled,
    splat,
    subtracted,
    unit_vector,
)
from render3d.trace.film import layout
from render3d.trace.film.filtering import (
    ALBEDO,
    DEPTH,
    MARGIN,
    NORMAL,
    PER_DEPTH,
    ROUGHNESS,
    TINT,
    VARIANCE,
    Filter,
    load_planes,
    store_planes,
)

_UNREACHED = 0.5  # the diffuse light on a speck that is far from any path's hit
_FOUND = 0.01  # an IMAGE_WEIGHT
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
            if job.signal == layout.SPECULAR:
                if job.pixel_size > layout.WITHOUT_IMAGES:
                    _read_image_guides(job, at, _nearest_image(job, pixel, x, y))
                tint = _image_tint(job, at)
                light = _ratio(light[0], tint[0]), _ratio(light[1], tint[1]), _ratio(light[2], tint[2])
                variance *= np.where(square > 0, dot(light, light) / square, 1)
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


def _nearest_image(job: Filter, pixel: Lanes, x: int, y: int) -> Lanes:
    """Each pixel itself, or a neighbour where it has an image that none of its paths has reached."""
    most, best = gather(job.film, pixel + layout.IMAGE_WEIGHT), pixel
    lacks = (most > 0) & (most < _FOUND)
    if mask_bits(lacks):
        for row in range(max(y - 1, 0), min(y + 2, job.height)):
            for step in range(-1, 2):
                column = np.minimum(np.maximum(ints(LANE_NUMBERS) + (x + step), 0), job.width - 1)
                other = (column + row * job.width) * job.pixel_size
                weight = gather(job.film, other + layout.IMAGE_WEIGHT)
                best, most = np.where(lacks & (weight > most), other, best), np.maximum(weight, most)
    return best


def _read_image_guides(job: Filter, at: int, pixel: Lanes) -> None:
    """The surface that a pixel shows in a sharp image takes the place of its own."""
    guides, plane, weight = job.guides, job.plane, gather(job.film, pixel + layout.IMAGE_WEIGHT)
    found, share = weight >= _FOUND, 1 / weight
    normal = scaled(_gathered(job, pixel + layout.IMAGE_NORMAL), share)
    own = load_planes(guides, at + NORMAL * plane, plane)
    store_planes(guides, at + NORMAL * plane, plane, chosen(found, normal, own))
    tint = scaled(_gathered(job, pixel + layout.IMAGE_TINT), share)
    store_planes(guides, at + TINT * plane, plane, chosen(found, tint, splat(floats(1))))
    roughness = np.sqrt(gather(job.film, pixel + layout.IMAGE_ROUGHNESS) * share)
    for guide, value in ((ROUGHNESS, roughness), (ALBEDO, floats(1))):
        store(guides, at + guide * plane, np.where(found, value, load(guides, at + guide * plane)))


def _image_tint(job: Filter, at: int) -> Vector:
    """A second weight of the specular signal, which keeps the textures and outlines in an image."""
    if job.pixel_size == layout.WITHOUT_IMAGES:
        return splat(floats(1))
    return load_planes(job.guides, at + TINT * job.plane, job.plane)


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
                _add_result(job, x, y, traced.BASE, base / np.maximum(count, 1))
                _add_result(job, x, y, traced.DEPTH, load(job.guides, at + DEPTH * job.plane))
            elif job.signal == layout.SPECULAR:
                light = multiplied(light, scaled(weight, 1 / np.maximum(count, 1)))
                light = multiplied(light, _image_tint(job, at))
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
            if job.signal == layout.SPECULAR:
                weight *= luminance(_image_tint(job, at))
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
