"""Rays from the camera."""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, ints, store
from render3d.raster.depth.records.tile import STRIDE
from render3d.raster.depth.shade.rows import store_vector
from render3d.shading.sampling import basis_from, out_of_basis
from render3d.shading.vectors import Vector, added, splat, tinted, unit_vector
from render3d.trace.film.layout import WITHOUT_IMAGES
from render3d.trace.paths.rows import (
    AMBIENT_LEFT,
    CAMERA,
    CONE_SPREAD,
    CONE_WIDTH,
    DENSITY,
    DIRECTION,
    DISTANCE,
    FAR,
    IMAGE,
    INDEX,
    INSTANCE,
    KIND_BIAS,
    ORIGIN,
    PIXEL_PAIR,
    RAY_KIND,
    REACH,
    SLOT,
    STATE,
    THROUGHPUT,
    UNSAMPLED,
    append,
    random_pair,
    store_ints,
)
from render3d.trace.records import PATH_SIZE, TILE_BITS, Trace, Work


def clear_camera_rows(trace: Trace, work: Work) -> None:
    """Set what all rays from the camera have in common."""
    rows, lens = work.rows, trace.lens
    for row in range(PATH_SIZE):
        store(rows, row * STRIDE, floats(0))
    store(rows, REACH, floats(FAR))
    store_ints(rows, RAY_KIND, ints(trace.layer + KIND_BIAS))
    store_ints(rows, INSTANCE, ints(-1))
    store(rows, CONE_SPREAD if lens.perspective else CONE_WIDTH, floats(lens.pixel_size))
    store_vector(rows, THROUGHPUT, splat(floats(1)))
    store(rows, DENSITY, floats(UNSAMPLED))
    store_ints(rows, STATE, ints(CAMERA | IMAGE * (trace.pixel_size > WITHOUT_IMAGES)))
    store(rows, AMBIENT_LEFT, floats(1))


def add_camera_rays(trace: Trace, work: Work, left: int, top: int, first: int, bits: int) -> None:
    """Eight more paths in a tile. An index is a pixel's place on the Z curve, then `bits` for its path."""
    rows, wave, index = work.rows, work.waves[0], ints(LANE_NUMBERS) + first
    x, y = _even_bits(index >> bits) + left, _even_bits(index >> bits + 1) + top
    store_ints(rows, INDEX, index)
    store_ints(rows, SLOT, ints(LANE_NUMBERS) + wave.count)
    store(work.pixel_x, wave.count, x)
    store(work.pixel_y, wave.count, y)
    across, down = random_pair(work, 0, PIXEL_PAIR)
    across, down = (
        floats(x) + 0.5 + (across - 0.5) * trace.jitter,
        floats(y) + 0.5 + (down - 0.5) * trace.jitter,
    )
    origin, direction = camera_ray(trace, across, down)
    basis = basis_from(trace.axes)
    store_vector(rows, ORIGIN, added(tinted(trace.eye, floats(1)), out_of_basis(basis, origin)))
    store_vector(rows, DIRECTION, out_of_basis(basis, direction))
    store(rows, DISTANCE, np.minimum(trace.near / direction[2], FAR))
    append(work, wave, 0, ints(LANE_NUMBERS) < LANES)


def camera_ray(trace: Trace, x: Lanes, y: Lanes) -> tuple[Vector, Vector]:
    """The origin and direction in view space."""
    lens, zero = trace.lens, floats(0)
    across, down = (x - lens.center_x) * lens.pixel_width, (y - lens.center_y) * lens.pixel_size
    if lens.perspective:
        return splat(zero), unit_vector((across, down, floats(1)))
    return (across, down, zero), (zero, zero, floats(1))


def pixel_index(place: Lanes, count: int) -> Lanes:
    """The nearest column or row within the frame."""
    return ints(np.minimum(np.maximum(place, 0), count - 1))


def _even_bits(place: Lanes) -> Lanes:
    packed = ints(0)
    for bit in range(TILE_BITS):
        packed |= place >> bit & 1 << bit
    return packed
