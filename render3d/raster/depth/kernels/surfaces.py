"""Turns a visible face's corners into planes across the tile, and evaluates them at queued fragments."""

from typing import TypeAlias

from render3d.pipeline.drawlist import COLOR, NORMAL, UV, Run
from render3d.pipeline.lighting import Lens
from render3d.raster.depth.kernels.edges import slopes, snapped
from render3d.raster.depth.lanes import (
    ALL,
    LANES,
    Lanes,
    doubles,
    floats,
    load,
    mask_bits,
    store,
    store_columns,
)
from render3d.raster.depth.state import (
    FIRST_UV,
    GROUP_SIZE,
    MAIN,
    SLOPES,
    STRIDE,
    SUBPIXELS,
    Job,
    Queue,
    Surface,
    Tile,
)

Triple: TypeAlias = tuple[int, int, int]
Three: TypeAlias = tuple[float, float, float]
Plane: TypeAlias = Three
"""The value at the tile's corner, and its steps in x and y."""

_THICK_PIXELS = 3
_STEEP = 0.25  # of the smallest nearness, a pixel: the face comes close to its horizon


def set_up_surface(job: Job, tile: Tile, surface: Surface) -> None:
    run, face = job.runs[job.item_runs[surface.entry]], job.items[surface.entry]
    paint, lens = job.paints[run.material], job.lens[0]
    corners = job.faces[3 * face], job.faces[3 * face + 1], job.faces[3 * face + 2]
    xs, ys, nearness = _at(job.x, corners), _at(job.y, corners), _at(job.nearness, corners)
    # The weights of the second and third corners. Snapped corners keep them in range at each covered sample.
    exact = snapped(doubles((xs[0], xs[1], xs[2], 0, ys[0], ys[1], ys[2], 0)))
    x1, y1, x2, y2 = exact[1] - exact[0], exact[5] - exact[4], exact[2] - exact[0], exact[6] - exact[4]
    x, y = tile.left * SUBPIXELS - exact[0], tile.top * SUBPIXELS - exact[4]
    area = x1 * y2 - x2 * y1
    facing = 1.0 if area < 0 else -1.0
    scale = 1 / area
    second = (x * y2 - y * x2) * scale, y2 * SUBPIXELS * scale, -x2 * SUBPIXELS * scale
    third = (y * x1 - x * y1) * scale, -y1 * SUBPIXELS * scale, x1 * SUBPIXELS * scale

    weights = nearness if lens.perspective else (1.0, 1.0, 1.0)
    own_normal = 0.0, 0.0, 0.0
    smooth = run.has_normals and not paint.flat and _has_normal(job, corners[0])
    if paint.lit and not smooth:
        own_normal = _face_normal(lens, xs, ys, nearness)
    tint = floats((1, facing, facing, facing, run.color[0], run.color[1], run.color[2], 1))
    if not smooth:
        tint *= floats(
            (1, own_normal[0] * facing, own_normal[1] * facing, own_normal[2] * facing, 1, 1, 1, 1)
        )
    a = _corner_values(job, run, smooth, corners[0], weights[0]) * tint
    b = _corner_values(job, run, smooth, corners[1], weights[1]) * tint - a
    c = _corner_values(job, run, smooth, corners[2], weights[2]) * tint - a
    _store_group(
        surface,
        MAIN,
        a + b * second[0] + c * third[0],
        b * second[1] + c * third[1],
        b * second[2] + c * third[2],
    )

    for uv_set in range(paint.uv_sets):
        row = UV + 2 * min(uv_set, run.uv_sets - 1) if run.uv_sets else -1
        uv_weights = (1.0, 1.0, 1.0) if paint.affine else weights
        _set_up_uvs(job, surface, FIRST_UV + uv_set, row, corners, uv_weights, second, third)
    _, slope_x, slope_y = _plane(nearness, second, third)
    if paint.normal_map.used:
        _store_group(surface, SLOPES, floats((slope_x, slope_y, facing, 0, 0, 0, 0, 0)), floats(0), floats(0))

    extent = max(abs(x1), abs(x2)) + max(abs(y1), abs(y2))
    steepness = (abs(slope_x) + abs(slope_y)) / _STEEP
    steep = (steepness > nearness[0]) | (steepness > nearness[1]) | (steepness > nearness[2])
    surface.small = steep | (abs(area) < extent * _THICK_PIXELS * SUBPIXELS)
    surface.material, surface.opacity = run.material, run.color[3]


def _attribute(job: Job, row: int, vertex: int) -> float:
    value: float = job.attributes[row * len(job.x) + vertex]
    return value


def _has_normal(job: Job, vertex: int) -> bool:
    x, y = _attribute(job, NORMAL, vertex), _attribute(job, NORMAL + 1, vertex)
    return (x != 0) | (y != 0) | (_attribute(job, NORMAL + 2, vertex) != 0)


def _at(values: Lanes, corners: Triple) -> Three:
    return values[corners[0]], values[corners[1]], values[corners[2]]


def _face_normal(lens: Lens, xs: Three, ys: Three, nearness: Three) -> Three:
    """On the side that the eye sees, and of moderate length."""
    slope_x, slope_y = slopes(xs, ys, nearness)
    z = 1.0
    if lens.perspective:
        z = nearness[0] + slope_x * (lens.center_x - xs[0]) + slope_y * (lens.center_y - ys[0])
    z *= lens.pixel_size
    scale = -1 / (abs(slope_x) + abs(slope_y) + abs(z))
    return slope_x * scale, slope_y * scale, z * scale


def _corner_values(job: Job, run: Run, smooth: bool, vertex: int, weight: float) -> Lanes:
    values = floats((job.nearness[vertex], weight, weight, weight, weight, weight, weight, weight))
    if smooth:
        x, y = _attribute(job, NORMAL, vertex), _attribute(job, NORMAL + 1, vertex)
        values *= floats((1, x, y, _attribute(job, NORMAL + 2, vertex), 1, 1, 1, 1))
    if run.has_colors:
        red, green = _attribute(job, COLOR, vertex), _attribute(job, COLOR + 1, vertex)
        blue, alpha = _attribute(job, COLOR + 2, vertex), _attribute(job, COLOR + 3, vertex)
        values *= floats((1, 1, 1, 1, red, green, blue, alpha))
    return values


def _plane(values: Three, second: Plane, third: Plane) -> Plane:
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
    surface: Surface,
    group: int,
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
        surface,
        group,
        floats((w, u, v, ux * w - u * wx, vx * w - v * wx, uy * w - u * wy, vy * w - v * wy, 0)),
        floats((wx, ux, vx, 0, 0, -u_twist, -v_twist, 0)),
        floats((wy, uy, vy, u_twist, v_twist, 0, 0, 0)),
    )


def _store_group(surface: Surface, group: int, corner: Lanes, step_x: Lanes, step_y: Lanes) -> None:
    store(surface.planes, group * GROUP_SIZE, corner)
    store(surface.planes, group * GROUP_SIZE + LANES, step_x)
    store(surface.planes, group * GROUP_SIZE + 2 * LANES, step_y)


def interpolate(tile: Tile, queue: Queue, group: int, rows: Lanes) -> None:
    """Write a group's eight values at each fragment into `rows`. Both ways give the same bits."""
    corner = group * GROUP_SIZE
    step_x, step_y = corner + LANES, corner + 2 * LANES
    for at in range(0, queue.count, LANES):
        if mask_bits(load(queue.surface, at) == queue.surface[at]) == ALL:
            planes, x, y = tile.surfaces[queue.surface[at]].planes, load(queue.x, at), load(queue.y, at)
            for row in range(LANES):
                store(
                    rows,
                    row * STRIDE + at,
                    x * planes[step_x + row] + y * planes[step_y + row] + planes[corner + row],
                )
        else:
            for lane in range(LANES):
                planes = tile.surfaces[queue.surface[at + lane]].planes
                steps = load(planes, step_x) * queue.x[at + lane] + load(planes, step_y) * queue.y[at + lane]
                store(tile.square, lane * LANES, steps + load(planes, corner))
            store_columns(rows, at, STRIDE, tile.square)
