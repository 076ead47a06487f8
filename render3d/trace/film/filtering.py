"""The denoiser's kernels: an edge-avoiding a-trous wavelet filter that is steered by variance, as in SVGF.

Neighbours count less as their normal, depth, roughness or albedo differs, and as their light differs by more
than its noise explains. A pixel that no path reached takes the light of those around it.
"""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, ints, load, mask_bits, store
from render3d.jit.records import Record, pointer, single
from render3d.shading.lens import Lens
from render3d.shading.vectors import Vector, added, dot, scaled, subtracted

LEVELS = 5
MARGIN = 2 << LEVELS - 1  # the reach of the widest level; planes have this many empty columns on each side
REACH = 2 * MARGIN  # of all levels together
NORMAL, DEPTH, PER_DEPTH, ROUGHNESS, ALBEDO, TINT, GUIDES = 0, 3, 4, 5, 6, 7, 10  # planes
VARIANCE, CHANNELS = 3, 4  # after the colour. It is negative where there is no light yet.
_POLISHED = 0.3  # of the tolerance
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
    results: Lanes = pointer(np.float32)
    result: int  # its first plane among them
    lens: Lens = single(Lens)
    guides: Lanes = pointer(np.float32)
    source: Lanes = pointer(np.float32)
    target: Lanes = pointer(np.float32)
    fine: Lanes = pointer(np.float32)  # the signal after the narrow levels
    step: int  # between taps; 0 smooths only the variance
    tolerance: float  # how many variances apart two lights may be
    pair_share: float  # of that, for the mean of two opposite taps
    sharpness: float  # of the test of normals
    gloss: float  # of the tests of roughness and albedo


def filter_signal(job: Filter) -> None:
    """One level, from `source` to `target`."""
    plane = job.plane
    for y in range(job.first_row, job.end_row):
        for x in range(0, job.width, LANES):
            at = y * job.stride + MARGIN + x
            variance = load(job.source, at + VARIANCE * plane)
            total, weights, noise = _weighted_sums(job, at, y)
            scale = 1 / np.maximum(weights, 1e-15)
            if job.step:
                light, noise = scaled(total, scale), noise * scale * scale
            else:  # an outlier keeps its own variance, and so gives way
                light = load_planes(job.source, at, plane)
                noise = np.where(variance < 0, -1, np.maximum(noise * scale, variance))
            store_planes(job.target, at, plane, light)
            has_light = (ints(LANE_NUMBERS) < job.width - x) & (weights > 0)
            store(job.target, at + VARIANCE * plane, np.where(has_light, noise, -1))


def _weighted_sums(job: Filter, at: int, y: int) -> tuple[Vector, Lanes, Lanes]:
    """Of the light, the weights and the variance. Taps are taken in opposite pairs.

    A pair whose mean is like the centre counts even if neither is, so that a gradient is as smooth as a flat.
    """
    source, plane, step = job.source, job.plane, max(job.step, 1)
    light, variance = load_planes(source, at, plane), load(source, at + VARIANCE * plane)
    weights = np.where(variance >= 0, 1.0, 0.0)
    total, noise, floor = scaled(light, weights), variance * weights, 1e-5 * dot(light, light) + 1e-12
    tolerance = floats(job.tolerance)
    if job.gloss and step > 1:  # what is polished shows images, whose detail no guide knows of
        tolerance *= np.minimum(_POLISHED + 2.5 * load(job.guides, at + ROUGHNESS * plane), 1)
    pair_tolerance = tolerance * job.pair_share
    for tap in range(13, 25):
        row, column = tap // 5 - 2, tap % 5 - 2
        # Past the top or bottom, a tap is in the empty margin instead.
        first = at + (row * job.stride + column) * step if y + row * step < job.height else 0
        second = at - (row * job.stride + column) * step if y >= row * step else 0
        variances = load(source, first + VARIANCE * plane), load(source, second + VARIANCE * plane)
        if not mask_bits(np.maximum(variances[0], variances[1]) >= 0):
            continue
        lights = load_planes(source, first, plane), load_planes(source, second, plane)
        spacing = (row * row + column * column + 0.5) * step * step
        one, other = _unlikeness(job, at, first, spacing), _unlikeness(job, at, second, spacing)
        if job.step:
            change, other_change = subtracted(lights[0], light), subtracted(lights[1], light)
            bend, spread = added(change, other_change), 4 * variance + variances[0] + variances[1]
            both = np.maximum(one, other) + dot(bend, bend) / (spread * pair_tolerance + floor)
            both = np.where(np.minimum(variances[0], variances[1]) >= 0, both, 1e9)
            one += dot(change, change) / ((variance + variances[0]) * tolerance + floor)
            other += dot(other_change, other_change) / ((variance + variances[1]) * tolerance + floor)
            one, other = np.minimum(one, both), np.minimum(other, both)
        for side in range(2):
            weight = np.maximum(1 - 0.25 * (other if side else one), 0)
            weight = np.where(variance < 0, 1.0, (weight * weight) * (weight * weight))
            weight = np.where(variances[side] >= 0, weight * (_TAPS[row + 2] * _TAPS[column + 2]), 0)
            total, weights = added(total, scaled(lights[side], weight)), weights + weight
            noise += variances[side] * (weight * weight if job.step else weight)
    return total, weights, noise


def _unlikeness(job: Filter, at: int, to: int, spacing: float) -> Lanes:
    """Of the surfaces in two pixels, whose distance is the root of `spacing`. At 4 they share nothing."""
    guides, plane = job.guides, job.plane
    turn = subtracted(
        load_planes(guides, to + NORMAL * plane, plane), load_planes(guides, at + NORMAL * plane, plane)
    )
    apart = (_change(job, at, to, DEPTH)) * load(guides, at + PER_DEPTH * plane)
    rougher, paler = _change(job, at, to, ROUGHNESS), _change(job, at, to, ALBEDO)
    finish = (rougher * rougher + paler * paler) * job.gloss
    unlikeness: Lanes = dot(turn, turn) * job.sharpness + finish + apart * apart * (0.25 / spacing)
    return unlikeness


def _change(job: Filter, at: int, to: int, guide: int) -> Lanes:
    change: Lanes = load(job.guides, to + guide * job.plane) - load(job.guides, at + guide * job.plane)
    return change


def load_planes(planes: Lanes, at: int, plane: int) -> Vector:
    return load(planes, at), load(planes, at + plane), load(planes, at + 2 * plane)


def store_planes(planes: Lanes, at: int, plane: int, vector: Vector) -> None:
    store(planes, at, vector[0])
    store(planes, at + plane, vector[1])
    store(planes, at + 2 * plane, vector[2])
