"""Lights fragments from the tracer's planes, for photo quality."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, gather, ints, load, mask_bits, store
from render3d.raster.depth.records import traced
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import Queue, Tile
from render3d.raster.depth.shade.irradiance import catcher_alpha
from render3d.raster.depth.shade.rows import (
    ALPHA,
    BEHIND,
    BEHIND_ALPHA,
    BEHIND_EXCESS,
    COLOR,
    POSITION,
    TRANSMITTED,
    fragment_position,
    load_vector,
    store_vector,
)
from render3d.shading.ibl.equirect import luminance
from render3d.shading.vectors import Vector, added, chosen, multiplied, saturate, splat

_RELUCTANCE = 0.5  # a neighbour must be this much nearer in depth
_BARE = 0.02  # of a neighbour's diffuse light
_ALIKE = 0.1
_GLINT = 2.0  # times as bright as what lies on both sides


def read_traced_light(job: Job, tile: Tile, queue: Queue) -> None:
    """Each fragment takes the light of the layer whose depth at its pixel is nearest to its own."""
    material, rows, size = job.materials[queue.material], tile.shading, job.width * job.height
    for at in range(0, queue.count, LANES):
        x = np.minimum(ints(load(queue.x, at)) + tile.left, job.width - 1)
        y = np.minimum(ints(load(queue.y, at)) + tile.top, job.height - 1)
        position, color = fragment_position(job, tile, queue, at), load_vector(tile.main, COLOR + at)
        least, light = floats(np.inf), color
        for index in range(len(job.traced)):
            layer = job.traced[index]
            if layer.catcher != material.shadow_catcher or (index > 0 and not tile.layered):
                continue
            pixel = y * job.width + x
            if not (queue.whole or tile.layered):
                purest = _purest_pixel(job, layer.planes, x, y, position[2] / layer.depth_unit)
                beside = _beside_crease(job, layer.planes, x, y, luminance(color))
                purest = np.where(beside >= 0, beside, purest)
                if mask_bits(purest != pixel):
                    pixel = np.where(_is_glint(job, layer.planes, x, y), pixel, purest)
            depth = gather(layer.planes, pixel + traced.DEPTH * size)
            gap = np.minimum(np.where(depth > 0, np.abs(depth * layer.depth_unit - position[2]), 1e30), 1e30)
            nearer, least = gap < least, np.minimum(gap, least)
            if not mask_bits(nearer):
                continue
            diffuse = _read(layer.planes, pixel, traced.DIFFUSE, size)
            if material.shadow_catcher:
                blocked = saturate(1 - luminance(diffuse))
                store(tile.main, ALPHA + at, catcher_alpha(job, np.where(depth > 0, blocked, 0)))
                continue
            own = added(multiplied(color, diffuse), _read(layer.planes, pixel, traced.SPECULAR, size))
            light = chosen(nearer, own, light)
            if material.has_transmission:
                _keep(rows, TRANSMITTED + at, nearer, _read(layer.planes, pixel, traced.TRANSMITTED, size))
                _keep(rows, BEHIND + at, nearer, _read(layer.planes, pixel, traced.BEHIND, size))
                clear = saturate(luminance(_read(layer.planes, pixel, traced.CLEAR, size)))
                store(rows, BEHIND_ALPHA + at, np.where(nearer, 1 - clear, load(rows, BEHIND_ALPHA + at)))
        store_vector(tile.main, COLOR + at, light)
        store_vector(rows, POSITION + at, position)
        store_vector(rows, BEHIND_EXCESS + at, splat(floats(0)))


def _purest_pixel(job: Job, planes: Lanes, x: Lanes, y: Lanes, own: Lanes) -> Lanes:
    """A pixel on an outline mixes both sides, with noise, so a fragment takes a neighbour on its side."""
    first = traced.DEPTH * job.width * job.height
    best = middle = y * job.width + x
    depth = gather(planes, middle + first)
    least = np.abs(depth - own) * _RELUCTANCE
    for axis in range(2):
        before, after = _neighbours(job, x, y, axis, 1)
        low, high = gather(planes, before + first), gather(planes, after + first)
        # Something thin has the same behind it on both sides, and is in no pixel but this one.
        is_step = ((low - depth) * (depth - high) > 0) & (np.minimum(low, high) > 0)
        for pixel, gap in ((before, np.abs(low - own)), (after, np.abs(high - own))):
            best, least = (
                np.where(is_step & (gap < least), pixel, best),
                np.where(is_step, np.minimum(gap, least), least),
            )
    return best


def _is_glint(job: Job, planes: Lanes, x: Lanes, y: Lanes) -> Lanes:
    """Something thin and bright, such as a sunlit sill, for which no neighbour can stand."""
    size, around = job.width * job.height, floats(np.inf)
    for axis in range(2):
        before, after = _neighbours(job, x, y, axis, 2)
        around = np.minimum(
            around, np.maximum(_brightness(planes, before, size), _brightness(planes, after, size))
        )
    glint: Lanes = _brightness(planes, y * job.width + x, size) > _GLINT * around
    return glint


def _beside_crease(job: Job, planes: Lanes, x: Lanes, y: Lanes, own: Lanes) -> Lanes:
    """Where metal or glass stands on something matte, base colours tell the sides apart. Elsewhere -1."""
    size, best = job.width * job.height, ints(-1)
    diffuse, base = (traced.DIFFUSE + 1) * size, traced.BASE * size
    for axis in range(2):
        before, after = _neighbours(job, x, y, axis, 1)
        first, second = gather(planes, before + diffuse), gather(planes, after + diffuse)
        is_step = np.minimum(first, second) < _BARE * np.maximum(first, second)
        if mask_bits(is_step):
            first, second = gather(planes, before + base), gather(planes, after + base)
            gaps = np.abs(first - own), np.abs(second - own)
            is_step &= np.minimum(gaps[0], gaps[1]) < _ALIKE * np.abs(first - second)
            # Only between even surfaces: a thin rim or glint is in no pixel but its own.
            farther = _neighbours(job, x, y, axis, 2)
            is_step &= _is_even(planes, before, farther[0], size) & _is_even(planes, after, farther[1], size)
            best = np.where(is_step, np.where(gaps[0] < gaps[1], before, after), best)
    return best


def _is_even(planes: Lanes, pixel: Lanes, other: Lanes, size: int) -> Lanes:
    own, beyond = _brightness(planes, pixel, size), _brightness(planes, other, size)
    even: Lanes = np.abs(own - beyond) < _ALIKE * own
    return even


def _brightness(planes: Lanes, pixel: Lanes, size: int) -> Lanes:
    matte = gather(planes, pixel + traced.BASE * size) * luminance(_read(planes, pixel, traced.DIFFUSE, size))
    brightness: Lanes = matte + luminance(_read(planes, pixel, traced.SPECULAR, size))
    return brightness


def _neighbours(job: Job, x: Lanes, y: Lanes, axis: int, reach: int) -> tuple[Lanes, Lanes]:
    place, step, count = (y, job.width, job.height) if axis else (x, 1, job.width)
    middle = y * job.width + x
    return middle - np.minimum(place, reach) * step, middle + np.minimum(count - 1 - place, reach) * step


def _read(planes: Lanes, pixel: Lanes, first: int, size: int) -> Vector:
    at = pixel + first * size
    return gather(planes, at), gather(planes, at + size), gather(planes, at + 2 * size)


def _keep(rows: Lanes, at: int, wanted: Lanes, values: Vector) -> None:
    store_vector(rows, at, chosen(wanted, values, load_vector(rows, at)))
