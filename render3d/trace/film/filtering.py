"""The denoiser's kernels: an edge-avoiding a-trous wavelet filter that is steered by variance, as in SVGF.

Neighbours count less as their normal, depth, roughness or albedo differs, and as their light differs by more
than its noise explains. A pixel that no path reached takes the light of those around it.
"""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, mask_bits, store
from render3d.jit.records import Record, pointer
from render3d.shading.ibl.equirect import luminance
from render3d.shading.vectors import Vector, added, dot, scaled, splat, subtracted, unit_vector
from render3d.trace.film import layout

LEVELS = 5
MARGIN = 2 << LEVELS - 1  # the reach of the widest level; planes have this many empty columns on each side
REACH = 2 * MARGIN  # of all levels together
NORMAL, DEPTH, DEPTH_STEP, ROUGHNESS, ALBEDO, GUIDES = 0, 3, 4, 5, 6, 7  # planes
VARIANCE, CHANNELS = 3, 4  # after the colour. It is negative where there is no light yet.
_TAPS = (0.25, 0.7, 1.0, 0.7, 0.25)


class Filter(Record):
    """Some rows of one signal."""

    film: Lanes = pointer(np.float32)
    pixel_size: int
    width: int
    height: int
    stride: int
    plane: int
    first_row: int
    end_row: int
    signal: int  # its place in a pixel of the film
    weight: int
    footprint: float  # a pixel's height, at a depth of 1 if `perspective`
    perspective: bool
    guides: Lanes = pointer(np.float32)
    source: Lanes = pointer(np.float32)
    target: Lanes = pointer(np.float32)
    step: int  # between taps; 0 smooths only the variance
    tolerance: float  # how many variances apart two lights may be
    sharpness: float  # of the test of normals
    gloss: float  # of the tests of roughness and albedo


def read_signal(job: Filter) -> None:
    """From the film's sums to `target` and the guides."""
    film, plane = job.film, job.plane
    for y in range(job.first_row, job.end_row):
        for x in range(0, job.width, LANES):
            columns, at = ints(LANE_NUMBERS) + x, y * job.stride + MARGIN + x
            pixel = (np.minimum(columns, job.width - 1) + y * job.width) * job.pixel_size
            count = np.where(columns < job.width, gather(film, pixel + layout.COUNT), 0)
            share, weight = 1 / np.maximum(count, 1), _gathered(film, pixel + job.weight)
            total, light = weight[0] + weight[1] + weight[2], _gathered(film, pixel + job.signal)
            light = _ratio(light[0], weight[0]), _ratio(light[1], weight[1]), _ratio(light[2], weight[2])
            square = dot(light, light)
            spread = np.maximum(gather(film, pixel + job.signal + 3) / total - square, 0)
            variance = np.where(count > 1, spread / np.maximum(count - 1, 1), square)
            _store(job.target, at, plane, light)
            store(job.target, at + VARIANCE * plane, np.where((count > 0) & (total > 1e-5), variance, -1))
            depth = gather(film, pixel + layout.DEPTH) * share
            footprint = depth * job.footprint if job.perspective else floats(job.footprint)
            _store(
                job.guides, at + NORMAL * plane, plane, unit_vector(_gathered(film, pixel + layout.NORMAL))
            )
            store(job.guides, at + DEPTH * plane, np.where(count > 0, depth, 0))
            store(job.guides, at + DEPTH_STEP * plane, footprint * gather(film, pixel + layout.SLANT) * share)
            store(job.guides, at + ROUGHNESS * plane, np.sqrt(gather(film, pixel + layout.ROUGHNESS) * share))
            albedo = luminance(_gathered(film, pixel + layout.SPECULAR_ALBEDO)) * share
            store(job.guides, at + ALBEDO * plane, np.sqrt(albedo))


def filter_signal(job: Filter) -> None:
    """One level, from `source` to `target`."""
    guides, source, plane, step = job.guides, job.source, job.plane, max(job.step, 1)
    for y in range(job.first_row, job.end_row):
        for at in range(y * job.stride + MARGIN, y * job.stride + MARGIN + job.width, LANES):
            light, variance = _load(source, at, plane), load(source, at + VARIANCE * plane)
            normal, depth = _load(guides, at + NORMAL * plane, plane), load(guides, at + DEPTH * plane)
            roughness, albedo = load(guides, at + ROUGHNESS * plane), load(guides, at + ALBEDO * plane)
            empty, per_depth = variance < 0, 1 / (load(guides, at + DEPTH_STEP * plane) * step + 1e-30)
            floor = 1e-5 * dot(light, light) + 1e-12
            total, weights, noise = splat(floats(0)), floats(0), floats(0)
            for row in range(max(-2, -(y // step)), min(2, (job.height - 1 - y) // step) + 1):
                for column in range(-2, 3):
                    to = at + (row * job.stride + column) * step
                    other_variance = load(source, to + VARIANCE * plane)
                    if not mask_bits(other_variance >= 0):
                        continue
                    other = _load(source, to, plane)
                    apart = (load(guides, to + DEPTH * plane) - depth) * per_depth
                    rougher = load(guides, to + ROUGHNESS * plane) - roughness
                    paler = load(guides, to + ALBEDO * plane) - albedo
                    turn = subtracted(_load(guides, to + NORMAL * plane, plane), normal)
                    distance = (
                        dot(turn, turn) * job.sharpness + (rougher * rougher + paler * paler) * job.gloss
                    )
                    distance += apart * apart * (0.25 / (row * row + column * column + 0.5))
                    if job.step:
                        change = subtracted(other, light)
                        distance += dot(change, change) / (
                            (variance + other_variance) * job.tolerance + floor
                        )
                    weight = np.maximum(1 - 0.25 * distance, 0)
                    weight = np.where(empty, 1.0, (weight * weight) * (weight * weight))
                    weight = np.where(other_variance >= 0, weight * (_TAPS[row + 2] * _TAPS[column + 2]), 0)
                    total, weights = added(total, scaled(other, weight)), weights + weight
                    noise += other_variance * (weight * weight if job.step else weight)
            scale, inside = (
                1 / np.maximum(weights, 1e-15),
                ints(LANE_NUMBERS) + (at - y * job.stride) < MARGIN + job.width,
            )
            if job.step:
                light, noise = scaled(total, scale), noise * scale * scale
            else:
                noise = np.where(empty, -1, np.maximum(noise * scale, variance))  # so an outlier gives way
            _store(job.target, at, plane, light)
            store(job.target, at + VARIANCE * plane, np.where(inside & (weights > 0), noise, -1))


def _ratio(light: Lanes, weight: Lanes) -> Lanes:
    return np.maximum(light, 0) / np.maximum(weight, 1e-12)


def _gathered(film: Lanes, at: Lanes) -> Vector:
    return gather(film, at), gather(film, at + 1), gather(film, at + 2)


def _load(planes: Lanes, at: int, plane: int) -> Vector:
    return load(planes, at), load(planes, at + plane), load(planes, at + 2 * plane)


def _store(planes: Lanes, at: int, plane: int, vector: Vector) -> None:
    store(planes, at, vector[0])
    store(planes, at + plane, vector[1])
    store(planes, at + 2 * plane, vector[2])
