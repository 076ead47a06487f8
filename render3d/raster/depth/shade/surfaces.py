"""Turns the corners of visible faces into planes across the tile."""

from typing import Any, TypeAlias

import numpy as np

from render3d.jit.lanes import LANES, Lanes, doubles, floats, gather, ints, load, store
from render3d.numeric.corners import lowest
from render3d.pipeline.drawlist import COLOR, NORMAL, TANGENT, UV, FaceRun
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import FIRST_UV, MAIN, SLOPES, SUBPIXELS, Surfaces, Tile
from render3d.raster.depth.shade.interpolation import planes_of
from render3d.raster.depth.visibility.setup import Corners, at_corners, corners_of, slopes, snapped_corners
from render3d.shading.lens import Lens

Triple: TypeAlias = tuple[int, int, int]
Three: TypeAlias = tuple[float, float, float]
Plane: TypeAlias = Three
"""The value at the tile's corner, and its steps in x and y."""

# Specular antialiasing: a highlight is spread by how far the normal turns within a pixel.
_NORMAL_FILTER, _MOST_VARIANCE = 0.12, 0.1
_THICK_PIXELS = 3
_STEEP = 0.25  # of the smallest nearness, a pixel: the face comes close to its horizon


def set_up_surfaces(job: Job, tile: Tile) -> None:
    surfaces = tile.surfaces
    store(surfaces.entry, surfaces.count, ints(surfaces.entry[0]))
    for first in range(0, surfaces.count, LANES):
        _measure_faces(job, tile, first)
        for lane in range(min(LANES, surfaces.count - first)):
            _set_up_planes(job, surfaces, first + lane, lane)


def _measure_faces(job: Job, tile: Tile, first: int) -> None:
    """Barycentric planes, nearness and face normals, for eight faces at once."""
    surfaces = tile.surfaces
    corners = corners_of(job, gather(job.items, load(surfaces.entry, first)))
    xs, ys, nearness = (
        at_corners(job.x, corners),
        at_corners(job.y, corners),
        at_corners(job.nearness, corners),
    )
    _store_three(surfaces.corners, 0, corners)
    store(surfaces.dither, first, floats(0))
    _store_three(surfaces.normal, 0, face_normal(job.lens[0], xs, ys, nearness))

    # Snapped corners keep the weights in range at each covered sample.
    xs, ys = snapped_corners(xs), snapped_corners(ys)
    x1, y1, x2, y2 = xs[1] - xs[0], ys[1] - ys[0], xs[2] - xs[0], ys[2] - ys[0]
    x, y = tile.left * SUBPIXELS - xs[0], tile.top * SUBPIXELS - ys[0]
    area = x1 * y2 - x2 * y1
    scale = 1 / area
    second = (x * y2 - y * x2) * scale, y2 * SUBPIXELS * scale, x2 * -SUBPIXELS * scale
    third = (y * x1 - x * y1) * scale, y1 * -SUBPIXELS * scale, x1 * SUBPIXELS * scale
    _, slope_x, slope_y = _plane(nearness, second, third)
    _store_three(surfaces.weights, 0, second)
    _store_three(surfaces.weights, 3 * LANES, third)
    _store_three(surfaces.slopes, 0, (floats(slope_x), floats(slope_y), np.where(area < 0, 1.0, -1.0)))

    extent = np.maximum(np.abs(x1), np.abs(x2)) + np.maximum(np.abs(y1), np.abs(y2))
    steep = np.abs(slope_x) + np.abs(slope_y) > lowest(nearness) * _STEEP
    store(surfaces.traits, first, np.where(steep | (np.abs(area) < extent * _THICK_PIXELS * SUBPIXELS), 1, 0))


def face_normal(lens: Lens, xs: Corners, ys: Corners, nearness: Corners) -> Corners:
    """On the side that the eye sees, and of moderate length."""
    slope_x, slope_y = slopes(xs, ys, nearness)
    z = doubles(1)
    if lens.perspective:
        z = nearness[0] + slope_x * (lens.center_x - xs[0]) + slope_y * (lens.center_y - ys[0])
    z *= lens.pixel_size
    slope_x *= lens.pixel_size / lens.pixel_width
    scale = -1 / (np.abs(slope_x) + np.abs(slope_y) + np.abs(z))
    return floats(slope_x * scale), floats(slope_y * scale), floats(z * scale)


def _store_three(rows: Lanes, at: int, values: Corners) -> None:
    store(rows, at, values[0])
    store(rows, at + LANES, values[1])
    store(rows, at + 2 * LANES, values[2])


def _three(rows: Lanes, at: int) -> tuple[Any, Any, Any]:
    return rows[at], rows[at + LANES], rows[at + 2 * LANES]


def _set_up_planes(job: Job, surfaces: Surfaces, surface: int, lane: int) -> None:
    run = job.runs[job.item_runs[surfaces.entry[surface]]]
    material, corners = job.materials[run.material], _three(surfaces.corners, lane)
    second, third = _three(surfaces.weights, lane), _three(surfaces.weights, 3 * LANES + lane)
    slope_x, slope_y, facing = _three(surfaces.slopes, lane)
    weights = job.nearness[corners[0]], job.nearness[corners[1]], job.nearness[corners[2]]
    if not job.lens[0].perspective:
        weights = 1.0, 1.0, 1.0

    smooth = run.has_normals and not material.flat and _has_normal(job, corners[0])
    x, y, z = (facing, facing, facing) if smooth else _three(surfaces.normal, lane)
    tint = floats((1, x, y, z, run.color[0], run.color[1], run.color[2], 1))
    a = _corner_values(job, run, smooth, corners[0], weights[0]) * tint
    b = _corner_values(job, run, smooth, corners[1], weights[1]) * tint - a
    c = _corner_values(job, run, smooth, corners[2], weights[2]) * tint - a
    at_corner, step_x = a + b * second[0] + c * third[0], b * second[1] + c * third[1]
    step_y = b * second[2] + c * third[2]
    _store_group(surfaces, planes_of(surface, MAIN), at_corner, step_x, step_y)
    if material.physical:
        # Of the normal's steps, only the part across it turns it.
        size, along_x, along_y = _normal_dot(a, a) + 1e-30, _normal_dot(a, step_x), _normal_dot(a, step_y)
        steps = _normal_dot(step_x, step_x) + _normal_dot(step_y, step_y)
        variance = max(steps - (along_x * along_x + along_y * along_y) / size, 0.0) / size
        surfaces.normal_variance[surface] = min(variance * _NORMAL_FILTER, _MOST_VARIANCE) if smooth else 0.0

    for uv_set in range(material.uv_sets):
        row = UV + 2 * min(uv_set, run.uv_sets - 1) if run.uv_sets else -1
        uv_weights = (1.0, 1.0, 1.0) if material.affine else weights
        _set_up_uvs(
            job, surfaces, planes_of(surface, FIRST_UV + uv_set), row, corners, uv_weights, second, third
        )
    if material.has_slopes:
        a = b = c = floats(0)
        if run.has_tangents:
            a = _tangent(job, corners[0], weights[0])
            b, c = _tangent(job, corners[1], weights[1]) - a, _tangent(job, corners[2], weights[2]) - a
        a += floats((slope_x, slope_y, facing, 0, 0, 0, 0, run.thickness_scale))
        at_corner, step_x = a + b * second[0] + c * third[0], b * second[1] + c * third[1]
        _store_group(surfaces, planes_of(surface, SLOPES), at_corner, step_x, b * second[2] + c * third[2])
    surfaces.traits[surface] += 2 * run.material
    surfaces.opacity[surface] = run.color[3]


def _attribute(job: Job, row: int, vertex: int) -> float:
    value: float = job.attributes[row * len(job.x) + vertex]
    return value


def _normal_dot(a: Lanes, b: Lanes) -> float:
    products = a * b
    return products[1] + products[2] + products[3]


def _tangent(job: Job, vertex: int, weight: float) -> Lanes:
    x, y = _attribute(job, TANGENT, vertex), _attribute(job, TANGENT + 1, vertex)
    z, handedness = _attribute(job, TANGENT + 2, vertex), _attribute(job, TANGENT + 3, vertex)
    return floats((0, 0, 0, x, y, z, handedness, 0)) * weight


def _has_normal(job: Job, vertex: int) -> bool:
    x, y = _attribute(job, NORMAL, vertex), _attribute(job, NORMAL + 1, vertex)
    return (x != 0) | (y != 0) | (_attribute(job, NORMAL + 2, vertex) != 0)


def _corner_values(job: Job, run: FaceRun, smooth: bool, vertex: int, weight: float) -> Lanes:
    values = floats((job.nearness[vertex], weight, weight, weight, weight, weight, weight, weight))
    if smooth:
        x, y = _attribute(job, NORMAL, vertex), _attribute(job, NORMAL + 1, vertex)
        values *= floats((1, x, y, _attribute(job, NORMAL + 2, vertex), 1, 1, 1, 1))
    if run.has_colors:
        red, green = _attribute(job, COLOR, vertex), _attribute(job, COLOR + 1, vertex)
        blue, alpha = _attribute(job, COLOR + 2, vertex), _attribute(job, COLOR + 3, vertex)
        values *= floats((1, 1, 1, 1, red, green, blue, alpha))
    return values


def _plane(values: Any, second: Any, third: Any) -> Any:
    """Of one face, or of lanes of them."""
    b, c = values[1] - values[0], values[2] - values[0]
    return (
        values[0] + b * second[0] + c * third[0],
        b * second[1] + c * third[1],
        b * second[2] + c * third[2],
    )


def _weighted(job: Job, row: int, corners: Triple, weights: Three) -> Three:
    return (
        _attribute(job, row, corners[0]) * weights[0],
        _attribute(job, row, corners[1]) * weights[1],
        _attribute(job, row, corners[2]) * weights[2],
    )


def _set_up_uvs(
    job: Job,
    surfaces: Surfaces,
    at: int,
    row: int,
    corners: Triple,
    weights: Three,
    second: Plane,
    third: Plane,
) -> None:
    w, wx, wy = _plane(weights, second, third)
    u = ux = uy = v = vx = vy = 0.0
    if row >= 0:
        u, ux, uy = _plane(_weighted(job, row, corners, weights), second, third)
        v, vx, vy = _plane(_weighted(job, row + 1, corners, weights), second, third)
    # By the quotient rule du/dx = (ux w - u wx) / w^2, whose numerator is linear across the screen too.
    u_twist, v_twist = ux * wy - uy * wx, vx * wy - vy * wx
    _store_group(
        surfaces,
        at,
        floats((w, u, v, ux * w - u * wx, vx * w - v * wx, uy * w - u * wy, vy * w - v * wy, 0)),
        floats((wx, ux, vx, 0, 0, -u_twist, -v_twist, 0)),
        floats((wy, uy, vy, u_twist, v_twist, 0, 0, 0)),
    )


def _store_group(surfaces: Surfaces, at: int, corner: Lanes, step_x: Lanes, step_y: Lanes) -> None:
    store(surfaces.planes, at, corner)
    store(surfaces.planes, at + LANES, step_x)
    store(surfaces.planes, at + 2 * LANES, step_y)
