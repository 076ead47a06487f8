"""Normal maps and the direction of anisotropy, which both lie in a surface's tangent space."""

import numpy as np

from render3d.jit.lanes import LANES, call, floats, load, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedTexture
from render3d.raster.depth.records.tile import FIRST_UV, SLOPES, STRIDE, Queue, Tile
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.rows import (
    ANISOTROPY,
    NORMAL,
    POSITION,
    SMOOTH_NORMAL,
    TANGENT,
    VARIANCE,
    load_vector,
    store_vector,
)
from render3d.raster.depth.shade.texturing import DU_DX, DU_DY, DV_DX, DV_DY
from render3d.shading.vectors import (
    Vector,
    added,
    chosen,
    cross,
    dot,
    saturate,
    scaled,
    subtracted,
    unit_vector,
)


def read_tangent_space(job: Job, tile: Tile, queue: Queue) -> None:
    material = job.materials[queue.material]
    if material.normal_map.used:
        bend_normals(job, tile, queue, material.normal_map, material.normal_scale)
    if material.has_anisotropy:
        call(job.stages.read_anisotropy, job, tile, queue)


def bend_normals(job: Job, tile: Tile, queue: Queue, image: PackedTexture, scale: float) -> None:
    """From SMOOTH_NORMAL to NORMAL."""
    call(job.stages.sample_map, tile, queue, image)
    interpolate(tile, queue, SLOPES, tile.slopes)
    for at in range(0, queue.count, LANES):
        red, green, blue = load_vector(tile.texel, at)
        mean = 2 * red - 1, 2 * green - 1, 2 * blue - 1
        tangent, bitangent = _tangents(job, tile, at)
        tilt = scaled(added(scaled(tangent, mean[0]), scaled(bitangent, mean[1])), scale)
        bent = added(tilt, scaled(load_vector(tile.shading, SMOOTH_NORMAL + at), mean[2]))
        store_vector(tile.main, NORMAL + at, unit_vector(bent))
        # Toksvig: the more the normals within a pixel differ, the shorter their mean.
        spread = np.minimum(saturate(0.985 - dot(mean, mean)) * (0.5 * scale * scale), 0.1)
        store(tile.shading, VARIANCE + at, load(tile.shading, VARIANCE + at) + spread)


def read_anisotropy(job: Job, tile: Tile, queue: Queue) -> None:
    layers = job.materials[queue.material].layers[0]
    mapped, cosine, sine = layers.anisotropy_map.used, layers.anisotropy_cosine, layers.anisotropy_sine
    if mapped:
        call(job.stages.sample_map, tile, queue, layers.anisotropy_map)
    else:
        interpolate(tile, queue, FIRST_UV, tile.extra)
    interpolate(tile, queue, SLOPES, tile.slopes)
    for at in range(0, queue.count, LANES):
        red, green, blue = load_vector(tile.texel, at) if mapped else (floats(1), floats(0.5), floats(1))
        x, y, (tangent, bitangent) = 2 * red - 1, 2 * green - 1, _tangents(job, tile, at)
        along = added(scaled(tangent, x * cosine - y * sine), scaled(bitangent, x * sine + y * cosine))
        along = _across(load_vector(tile.main, NORMAL + at), along)
        store_vector(tile.shading, TANGENT + at, along)
        store(
            tile.shading,
            ANISOTROPY + at,
            np.where(dot(along, along) > 0.5, blue * layers.anisotropy_strength, 0),
        )


def _tangents(job: Job, tile: Tile, at: int) -> tuple[Vector, Vector]:
    """The mesh's own or, where it has none, from how position and UV change across the screen."""
    lens, normal = job.lens[0], load_vector(tile.shading, SMOOTH_NORMAL + at)
    slope_x, slope_y, facing = load_vector(tile.slopes, at)
    away = load_vector(tile.shading, POSITION + at) if lens.perspective else (floats(0), floats(0), floats(1))
    step, zero = floats(lens.pixel_size), floats(0)
    along_x, along_y = (
        subtracted((floats(lens.pixel_width), zero, zero), scaled(away, slope_x)),
        subtracted((zero, step, zero), scaled(away, slope_y)),
    )
    du_dx, dv_dx = load(tile.extra, DU_DX + at), load(tile.extra, DV_DX + at)
    du_dy, dv_dy = load(tile.extra, DU_DY + at), load(tile.extra, DV_DY + at)
    sign = np.where(du_dx * dv_dy < du_dy * dv_dx, 0 - facing, facing)
    right = scaled(subtracted(scaled(along_x, dv_dy), scaled(along_y, dv_dx)), sign)
    up = scaled(subtracted(scaled(along_x, du_dy), scaled(along_y, du_dx)), sign)

    stored, handedness = load_vector(tile.slopes, 3 * STRIDE + at), load(tile.slopes, 6 * STRIDE + at)
    given = dot(stored, stored) > 0
    right = chosen(given, scaled(stored, facing), right)
    up = chosen(given, scaled(cross(normal, stored), np.where(handedness < 0, -1.0, 1.0)), up)
    return _across(normal, right), _across(normal, up)


def _across(normal: Vector, vector: Vector) -> Vector:
    return unit_vector(subtracted(vector, scaled(normal, dot(normal, vector))))
