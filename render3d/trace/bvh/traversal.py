"""Finds what rays hit: one ray at a time, against eight boxes or eight triangles at once.

Distances are compared by their bits. A ray that has passed through a surface goes on unchanged, from that
hit's distance and instance, so it meets each of several surfaces in one plane exactly once.
"""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    float_bits,
    floats,
    from_bits,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    shuffle,
    store,
)
from render3d.shading.vectors import Vector
from render3d.trace.bvh.records import Instance, Node, Packet
from render3d.trace.records import PATH_SIZE, Trace, Wave, Work

_SLACK = 1 + 2.0**-20  # on the distance at which a ray leaves a box, so that rounding loses no hit
_LEAST_SLOPE = 1e-18
_NO_LEAF = 0

# The origin, the inverse direction, and for each axis where in a node the planes that the ray enters lie.
_Slabs = tuple[Vector, Vector, tuple[int, int, int]]
# The origin along the ray's own axes, the shear that takes the ray onto the last, and where each lies.
_Shear = tuple[Vector, Vector, tuple[int, int, int]]


def find_hits(trace: Trace, work: Work, wave: Wave) -> None:
    """The nearest hit of each ray, or for shadow rays any opaque one. A miss has an instance of -1."""
    for at in range(0, wave.count * PATH_SIZE, PATH_SIZE):
        ray, last = load(wave.paths, at), load(wave.paths, at + LANES)
        left, start = float_bits(last)[3], float_bits(last)[4]
        best, rays, found = float_bits(ray)[3], float_bits(ray)[7], -1
        slabs, work.stack[0], top = _slabs(ray), 0, 1
        while True:
            leaf, top = _next_leaf(trace.nodes, work, slabs, 0, top, best, rays)
            if leaf == _NO_LEAF:
                break
            instance = trace.instances[~leaf]
            if ~leaf == left and instance.planar:
                continue
            nearest, limit = start - (start > 0 and ~leaf > left), best + (~leaf < found)
            stops = wave.shadows and instance.opaque
            hit = _hit_in(trace, work, instance, _in_part(instance, ray), top, nearest, limit, rays, stops)
            if hit < limit:
                best, found = hit, ~leaf
                if stops:
                    break
        last = shuffle(load(work.hit, 0), last, (0, 1, 2, 3, 4, 13, 14, 15))
        store(wave.paths, at + LANES, np.where(ints(LANE_NUMBERS) == 3, from_bits(ints(found)), last))


def _in_part(instance: Instance, ray: Lanes) -> Lanes:
    """Its direction is not made a unit vector again, so that distances stay those of the world."""
    ray = ray - load(instance.to_part, 3 * LANES)
    x, y = shuffle(ray, ray, (0, 0, 0, 0, 4, 4, 4, 4)), shuffle(ray, ray, (1, 1, 1, 1, 5, 5, 5, 5))
    z, columns = shuffle(ray, ray, (2, 2, 2, 2, 6, 6, 6, 6)), instance.to_part
    placed: Lanes = x * load(columns, 0) + y * load(columns, LANES) + z * load(columns, 2 * LANES)
    return placed


def _hit_in(
    trace: Trace,
    work: Work,
    instance: Instance,
    ray: Lanes,
    bottom: int,
    nearest: int,
    limit: int,
    rays: int,
    any_hit: bool,
) -> int:
    """The distance of a hit between two others, or the farther of those. The hit is left in `work.hit`."""
    geometry, culls = trace.geometries[instance.geometry], instance.culls & rays
    slabs, shear = _slabs(ray), _shear(ray)
    work.stack[bottom], top = instance.root, bottom + 1
    while True:
        leaf, top = _next_leaf(geometry.nodes, work, slabs, bottom, top, limit, rays)
        if leaf == _NO_LEAF:
            return limit
        hit = _hit_in_packet(work, geometry.packets[~leaf], shear, nearest, limit, culls)
        if any_hit and hit < limit:
            return hit
        limit = hit


def _slabs(ray: Lanes) -> _Slabs:
    inverse = 1 / np.where(np.abs(ray) > _LEAST_SLOPE, ray, _LEAST_SLOPE)
    backward = mask_bits(inverse < 0) >> 1
    return (
        (floats(ray[0]), floats(ray[1]), floats(ray[2])),
        (floats(inverse[4]), floats(inverse[5]), floats(inverse[6])),
        (backward & LANES, 2 * LANES + (backward >> 1 & LANES), 4 * LANES + (backward >> 2 & LANES)),
    )


def _next_leaf(
    nodes: Sequence[Node], work: Work, slabs: _Slabs, bottom: int, top: int, limit: int, rays: int
) -> tuple[int, int]:
    """Walk on, nearest child first. An entry of the stack is a distance in its high half, plus a child."""
    (x, y, z), (slope_x, slope_y, slope_z), (enter_x, enter_y, enter_z) = slabs
    stack, farthest = work.stack, from_bits(ints(limit))
    while top > bottom:
        top -= 1
        entry = stack[top]
        if (entry >> 32) - 16 > limit:
            continue
        while entry << 32 >= 0:
            node = nodes[entry & 0x7FFFFFFF]
            bounds = node.bounds
            enters = np.maximum(
                np.maximum((load(bounds, enter_x) - x) * slope_x, (load(bounds, enter_y) - y) * slope_y),
                np.maximum((load(bounds, enter_z) - z) * slope_z, 0),
            )
            leaves = np.minimum(
                np.minimum(
                    (load(bounds, enter_x ^ LANES) - x) * slope_x,
                    (load(bounds, enter_y ^ LANES) - y) * slope_y,
                ),
                np.minimum((load(bounds, enter_z ^ LANES) - z) * slope_z, farthest),
            )
            hits = mask_bits((enters <= leaves * _SLACK) & ((load(node.rays, 0) & rays) != 0))
            if not hits:
                break
            store(work.distances, 0, float_bits(enters))
            entry = _entry(work, node, lowest_bit(hits))
            hits &= hits - 1
            while hits:
                other = _entry(work, node, lowest_bit(hits))
                stack[top], entry = max(entry, other), min(entry, other)
                top += 1
                hits &= hits - 1
        if entry << 32 < 0:
            return entry << 32 >> 32, top
    return _NO_LEAF, top


def _entry(work: Work, node: Node, slot: int) -> int:
    entry: int = (work.distances[slot] << 32) + node.children[slot]
    return entry


def _shear(ray: Lanes) -> _Shear:
    size = np.abs(ray)
    z = 2 if size[6] > max(size[4], size[5]) else 1 if size[5] > size[4] else 0
    x, y = 9 >> 2 * z & 3, 18 >> 2 * z & 3  # the two axes after it
    scale = 1 / permuted(ray, ints(4 + z))
    return (
        (permuted(ray, ints(x)), permuted(ray, ints(y)), permuted(ray, ints(z))),
        (permuted(ray, ints(4 + x)) * scale, permuted(ray, ints(4 + y)) * scale, scale),
        (x * LANES, y * LANES, z * LANES),
    )


def _hit_in_packet(work: Work, packet: Packet, shear: _Shear, nearest: int, limit: int, culls: int) -> int:
    """The watertight test of Woop, Benthin and Wald: faces that share an edge compute it alike."""
    a, b = _sheared(packet, 0, shear), _sheared(packet, 3 * LANES, shear)
    c = _sheared(packet, 6 * LANES, shear)
    u, v, w = c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0], b[0] * a[1] - b[1] * a[0]
    inside = mask_bits((np.minimum(np.minimum(u, v), w) >= 0) | (np.maximum(np.maximum(u, v), w) <= 0))
    if not inside:
        return limit
    scale = 1 / (u + v + w)
    facing = scale * shear[1][2]
    distances = float_bits((u * a[2] + v * b[2] + w * c[2]) * facing)
    inside &= mask_bits((distances > nearest) & (distances < limit))
    if culls:
        inside &= mask_bits(facing > 0)
    if not inside:
        return limit
    store(work.distances, 0, distances)
    best = limit << 3
    while inside:
        best = min(best, work.distances[lowest_bit(inside)] << 3 | lowest_bit(inside))
        inside &= inside - 1
    lane, places = ints(best), ints(LANE_NUMBERS)
    weights = np.where(places == 0, permuted(v * scale, lane), permuted(w * scale, lane))
    numbers = np.where(places == 2, permuted(load(packet.faces, 0), lane), best >> 3)
    store(work.hit, 0, np.where(places < 2, weights, from_bits(numbers)))
    hit: int = best >> 3
    return hit


def _sheared(packet: Packet, at: int, shear: _Shear) -> Vector:
    origin, slope, axes = shear
    along = load(packet.corners, at + axes[2]) - origin[2]
    return (
        load(packet.corners, at + axes[0]) - origin[0] - slope[0] * along,
        load(packet.corners, at + axes[1]) - origin[1] - slope[1] * along,
        along,
    )
