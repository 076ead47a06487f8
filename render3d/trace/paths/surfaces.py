"""From hits to surfaces: position, normals, UVs, colour, alpha and glow.

They are laid out as the rasterizer's fragments are, so that its own stages can read their textures and
materials. Each hit is a surface there, whose planes are flat.
"""

import numpy as np

from render3d.jit.lanes import (
    LANES,
    Lanes,
    call,
    floats,
    load,
    store,
    store_columns,
)
from render3d.raster.depth.records.materials import IGNORE_ALPHA, MASK_ALPHA, PackedMaterial
from render3d.raster.depth.records.tile import FIRST_UV, GROUP_SIZE, SLOPES, STRIDE
from render3d.raster.depth.shade.interpolation import planes_of
from render3d.raster.depth.shade.rows import (
    ALPHA,
    COLOR,
    NORMAL,
    SMOOTH_NORMAL,
    TO_EYE,
    load_vector,
    store_vector,
)
from render3d.raster.depth.shade.shader import apply_texture, glow_at
from render3d.shading.sampling import Basis, into_basis
from render3d.shading.vectors import (
    Vector,
    added,
    chosen,
    cross,
    dot,
    largest,
    multiplied,
    saturate,
    scaled,
    splat,
    subtracted,
    unit_vector,
)
from render3d.trace.bvh.records import Geometry
from render3d.trace.paths.rows import (
    CONE_SPREAD,
    CONE_WIDTH,
    DIRECTION,
    DISTANCE,
    FACE,
    FACE_AREA,
    FACE_NORMAL,
    FACING,
    GLOW,
    INSTANCE,
    LIFT,
    MARGIN,
    ORIGIN,
    POSITION,
    WEIGHTS,
    column_vector,
    load_ints,
)
from render3d.trace.records import Trace, Work

# Rows of Work.columns: three corners, then the instance, then the extras at the hit.
_SQUARE = LANES * LANES
_CORNER_NORMAL, _CORNER_UV = 3 * LANES, 6 * LANES
_MATRIX, _TINT, _VERTEX_COLOR, _TANGENT = (row * LANES for row in (24, 36, 40, 44))
_PLAIN = (1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0)
_ROUNDING = 2.0**-20  # of a coordinate: rays start this far off a surface
_FOOTPRINT = 0.5  # of a ray's width; the spread of a pixel's paths does the rest of the filtering
_OPACITY = GLOW  # until the glow is read


def read_surfaces(trace: Trace, work: Work) -> None:
    job, tile, rows = trace.shading[0], work.tile, work.rows
    queue = tile.queues[0]
    material = job.materials[queue.material]
    for at in range(0, queue.count, LANES):
        _gather(trace, work, at, material)
        _read_geometry(work, at, material)
    if material.color_map.used:
        call(job.stages.sample_map, tile, queue, material.color_map)
        apply_texture(tile, queue)
    if material.emissive_map.used:
        call(job.stages.sample_map, tile, queue, material.emissive_map)
    for at in range(0, queue.count, LANES):
        alpha = saturate(load(tile.main, ALPHA + at))
        if material.alpha_mode == MASK_ALPHA:
            alpha = np.where(alpha >= material.alpha_cutoff, 1.0, 0.0)
        elif material.alpha_mode == IGNORE_ALPHA:
            alpha = floats(1)
        store(tile.main, ALPHA + at, alpha * load(rows, _OPACITY + at))
        store_vector(rows, GLOW + at, glow_at(tile, material, at))


def _gather(trace: Trace, work: Work, at: int, material: PackedMaterial) -> None:
    """Bring the corners and instances of eight hits into `work.columns`."""
    rows, squares = work.rows, work.squares
    numbers, faces = load_ints(rows, INSTANCE + at), load_ints(rows, FACE + at) * 3
    for lane in range(LANES):
        instance = trace.instances[numbers[lane]]
        geometry, first = trace.geometries[instance.geometry], instance.first_vertex
        a, b = geometry.faces[faces[lane]] + first, geometry.faces[faces[lane] + 1] + first
        c, extras = geometry.faces[faces[lane] + 2] + first, floats(_PLAIN)
        store(squares[0].values, lane * LANES, load(geometry.vertices, a * LANES))
        store(squares[1].values, lane * LANES, load(geometry.vertices, b * LANES))
        store(squares[2].values, lane * LANES, load(geometry.vertices, c * LANES))
        store(squares[3].values, lane * LANES, load(instance.placing, 0))
        store(squares[4].values, lane * LANES, load(instance.placing, LANES))
        if len(geometry.extras):
            extras = load(geometry.extras, a * LANES)
            step = (load(geometry.extras, b * LANES) - extras) * rows[WEIGHTS + at + lane]
            extras += step + (load(geometry.extras, c * LANES) - extras) * rows[WEIGHTS + STRIDE + at + lane]
        store(squares[5].values, lane * LANES, extras)
        work.distances[lane] = instance.planar
        if material.uv_sets > 1:
            _read_second_uv(work, geometry, at + lane, a, b, c)
    for square in range(6):
        store_columns(work.columns, square * _SQUARE, LANES, squares[square].values)


def _read_second_uv(work: Work, geometry: Geometry, hit: int, a: int, b: int, c: int) -> None:
    """Into spare rows of the tile: U, V, and twice the face's area in them."""
    uvs, out = geometry.second_uvs, work.tile.extra
    out[hit] = out[STRIDE + hit] = out[2 * STRIDE + hit] = 0
    if len(uvs):
        u, v = uvs[2 * a], uvs[2 * a + 1]
        du1, dv1, du2, dv2 = uvs[2 * b] - u, uvs[2 * b + 1] - v, uvs[2 * c] - u, uvs[2 * c + 1] - v
        first, second = work.rows[WEIGHTS + hit], work.rows[WEIGHTS + STRIDE + hit]
        out[hit], out[STRIDE + hit] = u + du1 * first + du2 * second, v + dv1 * first + dv2 * second
        out[2 * STRIDE + hit] = du1 * dv2 - du2 * dv1


def _read_geometry(work: Work, at: int, material: PackedMaterial) -> None:
    rows, tile, columns = work.rows, work.tile, work.columns
    weights, direction = _weights(rows, at), load_vector(rows, DIRECTION + at)
    matrix = (
        column_vector(columns, _MATRIX),
        column_vector(columns, _MATRIX + 4 * LANES),
        column_vector(columns, _MATRIX + 8 * LANES),
    )
    offset = (
        load(columns, _MATRIX + 3 * LANES),
        load(columns, _MATRIX + 7 * LANES),
        load(columns, _MATRIX + 11 * LANES),
    )
    a, b, c = column_vector(columns, 0), column_vector(columns, _SQUARE), column_vector(columns, 2 * _SQUARE)
    size = np.maximum(largest(_magnitudes(matrix[0])), largest(_magnitudes(matrix[1])))
    size = np.maximum(size, largest(_magnitudes(matrix[2])))
    cofactors, handedness = _cofactors(matrix, size)

    area = into_basis(cofactors, cross(subtracted(b, a), subtracted(c, a)))
    front = scaled(unit_vector(scaled(area, 2.0**20)), handedness)
    facing = np.where(dot(front, direction) > 0, -1.0, 1.0)
    face_normal, inside = scaled(front, facing), _blend(a, b, c, weights)
    normal, lift = face_normal, splat(floats(0))
    if not material.flat:
        normals = (
            column_vector(columns, _CORNER_NORMAL),
            column_vector(columns, _SQUARE + _CORNER_NORMAL),
            column_vector(columns, 2 * _SQUARE + _CORNER_NORMAL),
        )
        smooth = into_basis(cofactors, _blend(normals[0], normals[1], normals[2], weights))
        normal = chosen(
            dot(smooth, smooth) > 1e-30, scaled(unit_vector(smooth), handedness * facing), face_normal
        )
        lift = _blend(
            _above(a, normals[0], inside, facing),
            _above(b, normals[1], inside, facing),
            _above(c, normals[2], inside, facing),
            weights,
        )
    store_vector(rows, FACE_NORMAL + at, face_normal)
    store_vector(rows, LIFT + at, into_basis(matrix, lift))
    store(rows, FACING + at, facing)
    store(rows, FACE_AREA + at, np.sqrt(dot(area, area)) * size * size * 0.5)
    store_vector(tile.main, NORMAL + at, normal)
    store_vector(tile.shading, SMOOTH_NORMAL + at, normal)
    store_vector(tile.shading, TO_EYE + at, scaled(direction, -1))
    store_vector(
        tile.main,
        COLOR + at,
        multiplied(column_vector(columns, _TINT), column_vector(columns, _VERTEX_COLOR)),
    )
    store(tile.main, ALPHA + at, load(columns, _VERTEX_COLOR + 3 * LANES))
    store(rows, _OPACITY + at, load(columns, _TINT + 3 * LANES))
    _place(work, at, added(into_basis(matrix, inside), offset), offset, size)
    if material.uv_sets:
        _lay_out_uvs(work, at, material, matrix, scaled(normal, facing), handedness)


def _place(work: Work, at: int, on_face: Vector, offset: Vector, size: Lanes) -> None:
    """A point on a huge face is known far better from its ray and its plane than from its corners."""
    rows = work.rows
    normal, origin = load_vector(rows, FACE_NORMAL + at), load_vector(rows, ORIGIN + at)
    direction = load_vector(rows, DIRECTION + at)
    cosine = dot(direction, normal)
    on_ray = added(origin, scaled(direction, dot(subtracted(on_face, origin), normal) / cosine))
    on_ray = added(on_ray, scaled(normal, dot(subtracted(on_face, on_ray), normal)))
    position = chosen(cosine < -0.01, on_ray, on_face)
    reach = largest(_magnitudes(position)) + dot(_magnitudes(offset), _magnitudes(normal))
    store_vector(rows, POSITION + at, position)
    store(rows, MARGIN + at, (reach + np.where(load(work.distances, 0) != 0, 0.0, size)) * _ROUNDING)


def _lay_out_uvs(
    work: Work, at: int, material: PackedMaterial, matrix: Basis, normal: Vector, handedness: Lanes
) -> None:
    """`normal` is that of the front."""
    rows, columns, zero = work.rows, work.columns, floats(0)
    first = _uv(columns, 0)
    to_second, to_third = (
        subtracted(_uv(columns, _SQUARE), first),
        subtracted(_uv(columns, 2 * _SQUARE), first),
    )
    _, second, third = _weights(rows, at)
    u, v, _ = added(first, added(scaled(to_second, second), scaled(to_third, third)))
    uv_area = cross(to_second, to_third)[2]
    width = load(rows, CONE_WIDTH + at) + load(rows, CONE_SPREAD + at) * load(rows, DISTANCE + at)
    spread = _FOOTPRINT * width / np.sqrt(2 * load(rows, FACE_AREA + at) + 1e-37)
    _lay_out_uv(work, at, FIRST_UV, u, v, np.sqrt(np.abs(uv_area)) * spread)
    if material.uv_sets > 1:
        u, v, area = load_vector(work.tile.extra, at)
        _lay_out_uv(work, at, FIRST_UV + 1, u, v, np.sqrt(np.abs(area)) * spread)
    if material.has_slopes:
        corner = column_vector(columns, 0)
        b, c = (
            subtracted(column_vector(columns, _SQUARE), corner),
            subtracted(column_vector(columns, 2 * _SQUARE), corner),
        )
        sign = np.where(uv_area < 0, -1.0, 1.0)
        right = unit_vector(
            into_basis(
                matrix, scaled(subtracted(scaled(b, to_third[1]), scaled(c, to_second[1])), sign * 2.0**20)
            )
        )
        up = into_basis(matrix, scaled(subtracted(scaled(b, to_third[0]), scaled(c, to_second[0])), sign))
        stored, side = column_vector(columns, _TANGENT), load(columns, _TANGENT + 3 * LANES)
        given = dot(stored, stored) > 0
        tangent = chosen(given, unit_vector(into_basis(matrix, stored)), right)
        side = np.where(given, side * handedness, dot(cross(normal, right), up))
        _lay_out(work, at, SLOPES, (zero, zero, load(rows, FACING + at)), tangent, side)


def _lay_out_uv(work: Work, at: int, group: int, u: Lanes, v: Lanes, step: Lanes) -> None:
    step = np.minimum(step, 16)
    _lay_out(work, at, group, (floats(1), u, v), (step, floats(0), floats(0)), step)


def _lay_out(work: Work, at: int, group: int, first: Vector, second: Vector, seventh: Lanes) -> None:
    square = work.squares[0].values
    for row in range(3):
        store(square, row * LANES, first[row])
        store(square, (3 + row) * LANES, second[row])
    store(square, 6 * LANES, seventh)
    store(square, 7 * LANES, floats(0))
    store_columns(work.tile.surfaces.planes, planes_of(at, group), GROUP_SIZE, square)


def _cofactors(matrix: Basis, size: Lanes) -> tuple[Basis, Lanes]:
    """Of the matrix over its size, which turn normals; and -1 if it mirrors, else 1."""
    scale = 1 / size
    x, y, z = scaled(matrix[0], scale), scaled(matrix[1], scale), scaled(matrix[2], scale)
    first = cross(y, z)
    return (first, cross(z, x), cross(x, y)), np.where(dot(x, first) < 0, -1.0, 1.0)


def _above(corner: Vector, normal: Vector, point: Vector, facing: Lanes) -> Vector:
    """From a point up to a corner's tangent plane (Hanika, 2021), so that facets cast no jagged shadows."""
    return scaled(normal, np.maximum(dot(subtracted(corner, point), normal) * facing, 0) * facing)


def _weights(rows: Lanes, at: int) -> Vector:
    second, third = load(rows, WEIGHTS + at), load(rows, WEIGHTS + STRIDE + at)
    return 1 - second - third, second, third


def _blend(a: Vector, b: Vector, c: Vector, weights: Vector) -> Vector:
    return added(a, added(scaled(subtracted(b, a), weights[1]), scaled(subtracted(c, a), weights[2])))


def _uv(columns: Lanes, corner: int) -> Vector:
    return load(columns, corner + _CORNER_UV), load(columns, corner + _CORNER_UV + LANES), floats(0)


def _magnitudes(vector: Vector) -> Vector:
    return np.abs(vector[0]), np.abs(vector[1]), np.abs(vector[2])
