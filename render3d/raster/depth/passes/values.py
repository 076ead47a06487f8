"""Turns what was found at each pixel into depths and normals."""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    doubles,
    floats,
    from_bits,
    gather,
    load,
    mask_bits,
    store,
)
from render3d.pipeline.drawlist import NORMAL
from render3d.raster.depth.passes.planes import Hits
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.shade.surfaces import face_normal
from render3d.raster.depth.visibility.binning import row_limits
from render3d.raster.depth.visibility.setup import Corners, at_corners, corners_of, doubled_area
from render3d.shading.vectors import Vector, added, dot, rotated, scaled, unit_vector


def write_depths(job: Job, hits: Hits) -> None:
    """As `View.depth_of`."""
    (top, bottom), unit, first_depth = row_limits(job), hits.unit[0], hits.unit[1]
    for at in range(top * hits.stride, bottom * hits.stride, LANES):
        found = load(hits.nearness, at) > 0
        depth = floats(0)
        if mask_bits(found):
            nearness = doubles(from_bits(load(hits.nearness, at)))
            depth = floats(
                unit / nearness if job.lens[0].perspective else (2 - nearness) * unit + first_depth
            )
        store(hits.depth, at, np.where(found, depth, 0))


def write_normals(job: Job, hits: Hits) -> None:
    """Lines and points face the camera."""
    top, bottom = row_limits(job)
    for row in range(top, bottom):
        for column in range(0, hits.stride, LANES):
            at = row * hits.stride + column
            found = load(hits.nearness, at) > 0
            if not mask_bits(found):
                continue
            label = load(hits.face, at)
            normal, on_face = (floats(0), floats(0), floats(-1)), found & (label >= 0)
            if mask_bits(on_face):
                x, y = doubles(LANE_NUMBERS) + (column + 0.5), doubles(row + 0.5)
                normal = _chosen(on_face, _surface_normal(job, np.where(on_face, label, 0), x, y), normal)
            east, up, south = _chosen(
                found, rotated(hits.to_world, normal), (floats(0), floats(0), floats(0))
            )
            for lane in range(LANES):
                to = 3 * (at + lane)
                hits.normal[to], hits.normal[to + 1], hits.normal[to + 2] = east[lane], up[lane], south[lane]


def _surface_normal(job: Job, label: Lanes, x: Lanes, y: Lanes) -> Vector:
    """In view space, on the side that is seen."""
    corners = corners_of(job, label >> 1)
    xs, ys, nearness = (
        at_corners(job.x, corners),
        at_corners(job.y, corners),
        at_corners(job.nearness, corners),
    )
    flat = face_normal(job.lens[0], xs, ys, nearness)
    scale = 1 / doubled_area(xs, ys)
    # Snapping lets a face cover centres just outside of it.
    a = np.maximum(doubled_area((x, xs[1], xs[2]), (y, ys[1], ys[2])) * scale, 0)
    b = np.maximum(doubled_area((xs[0], x, xs[2]), (ys[0], y, ys[2])) * scale, 0)
    c = np.maximum(doubled_area((xs[0], xs[1], x), (ys[0], ys[1], y)) * scale, 0)
    if job.lens[0].perspective:
        a, b, c = a * nearness[0], b * nearness[1], c * nearness[2]
    facing = np.where(scale < 0, doubles(1), -1) / (a + b + c)
    smooth = added(_weighted(job, corners, 0, a * facing), _weighted(job, corners, 1, b * facing))
    smooth = added(smooth, _weighted(job, corners, 2, c * facing))
    return unit_vector(_chosen(((label & 1) == 1) & (dot(smooth, smooth) > 1e-24), smooth, flat))


def _weighted(job: Job, corners: Corners, corner: int, weight: Lanes) -> Vector:
    at, row = corners[corner] + NORMAL * len(job.x), len(job.x)
    normal = (
        gather(job.attributes, at),
        gather(job.attributes, at + row),
        gather(job.attributes, at + 2 * row),
    )
    return scaled(normal, floats(weight))


def _chosen(which: Lanes, first: Vector, second: Vector) -> Vector:
    return (
        np.where(which, first[0], second[0]),
        np.where(which, first[1], second[1]),
        np.where(which, first[2], second[2]),
    )
