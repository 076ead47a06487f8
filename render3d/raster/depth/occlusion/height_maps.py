"""Builds the height maps of a set of occluders."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import cross, dot, normalized
from render3d.jit.lanes import LANES, Lanes, ints, load, store
from render3d.jit.loader import run
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.occluders.sets import OccluderSet
from render3d.raster.depth.occlusion.voxels import BRICK, VoxelJob, voxelize
from render3d.raster.depth.records.occlusion import TEXEL, HeightMap
from render3d.shading.vectors import Vector
from render3d.shading.vectors import dot as dot_lanes
from render3d.workers import in_parallel

_MOST_VOXELS = 1 << 21
_MOST_AREA = 400_000  # in voxels' sides; a set with more surface gets larger voxels
_SOLID_AREA = 0.3  # of a voxel's side; with less surface in it, a voxel blocks only some directions
_SPECK = 4  # voxels of radius
_MARGIN = 2  # empty texels around a map, which lookups beyond it read
_RADIUS_STEP = 16  # voxels
CHUNK = 256


class HeightMaps(NamedTuple):
    maps: NDArray[Any]  # of HeightMap
    heights: NDArray[np.uint8]
    origin: Floats  # (3,), of the voxels in the world
    voxel: float  # its side in the world
    points: Floats  # (4, n): x, y, z and solidity, in whole chunks
    largest_face: float  # its area, as a share of that of a circle around the set


class SplatJob(Record):
    points: Lanes = pointer(np.float32)  # rows of x, y, z and solidity
    maps: Sequence[HeightMap] = pointer(HeightMap)
    heights: Lanes = pointer(np.uint8)
    # Two chunks of projected points: one is filled while the other is splatted, so no unit of the CPU idles.
    texels: Lanes = inline(np.int32, 2 * CHUNK)
    tops: Lanes = inline(np.uint8, 2 * CHUNK)


def build_height_maps(
    occluders: OccluderSet, directions: Floats, base: Floats, resolution: int, scratch: Scratch, threads: int
) -> HeightMaps:
    """`directions` are (n, 3), and `resolution` is the number of texels across the set.

    `base` is a point of the floor, which so cuts the voxels alike whatever their size.
    """
    # Scale and place move in whole steps, so that the shadows of things at rest do not crawl.
    span = 2 * occluders.radius * occluders.coarseness
    wanted = max(span / (resolution * TEXEL), math.sqrt(occluders.area / _MOST_AREA))
    mantissa, exponent = math.frexp(wanted)
    voxel = math.ldexp(math.ceil(mantissa * 16) / 16, exponent)
    anchor = base if occluders.anchor is None else occluders.anchor
    corner = np.floor((occluders.low - anchor) / voxel) - 0.5
    origin = corner * voxel + anchor
    sides = np.clip((occluders.high - origin) / voxel + 1, 1, 2 * resolution).astype(np.int32)
    points, largest_face = _voxel_points(occluders, origin, voxel, sides, scratch)
    maps = _lay_out(directions, corner, sides, (occluders.center - origin) / voxel, occluders.radius / voxel)
    heights = np.zeros(int((maps["width"] * maps["height"]).sum()), np.uint8)
    jobs = [
        SplatJob.row({"points": points, "maps": some, "heights": heights})
        for some in np.array_split(maps, min(threads, len(maps)))
    ]
    in_parallel(lambda job: run(splat_voxels, job), jobs)
    radius = occluders.radius / voxel
    return HeightMaps(
        maps,
        heights,
        origin,
        voxel,
        points,
        largest_face / (math.pi * radius * radius),
    )


def _voxel_points(
    occluders: OccluderSet, origin: Floats, voxel: float, sides: Any, scratch: Scratch
) -> tuple[Floats, float]:
    """(4, n): the centroid of the surface in each voxel, and how solid it is; and the largest face."""
    starts = np.zeros(int(((sides + 3) // 4).prod()), np.int32)
    bricks = scratch.array("voxel bricks", ((len(starts) + 1) * BRICK,), np.int32)
    sums = scratch.array("voxel sums", (min(len(bricks), _MOST_VOXELS) + 1, LANES), np.float32)
    job = VoxelJob.row({"brick_starts": starts, "bricks": bricks, "sides": sides, "sums": sums})
    for meshes, part, matrix, opacity, radius in occluders.batches:
        matrices = np.array(matrix, order="C")
        matrices[:, :, 3] -= origin
        matrices /= voxel
        ranges = [meshes.vertex_starts[part], meshes.face_starts[part], meshes.face_starts[part + 1]]
        # Whatever it holds, a point blocks a whole texel. That is too much for a speck, such as confetti.
        size = np.square(np.minimum(radius / (_SPECK * voxel), 1))
        arrays = {
            "positions": np.ascontiguousarray(meshes.positions),
            "faces": np.ascontiguousarray(meshes.faces),
            "ranges": np.stack(ranges, axis=1).astype(np.int32),
            "matrices": matrices,
            "opacities": (opacity * size).astype(np.float32),
        }
        VoxelJob.assign(job, arrays)
        run(voxelize, job)
    found = sums[1 : 1 + job["count"][0]].T
    points = np.zeros((4, len(found[0]) + -len(found[0]) % CHUNK), np.float32)
    np.divide(found[:3], np.maximum(found[3], np.float32(1e-20)), out=points[:3, : len(found[0])])
    np.divide(found[4], np.maximum(found[3], np.float32(_SOLID_AREA)), out=points[3, : len(found[0])])
    return points, float(job["largest_face"][0])


def _height_scale(radius: float) -> float:
    """In steps too, or every height would round anew whenever anything moved."""
    return 253 / (2 * _RADIUS_STEP * math.ceil(radius / _RADIUS_STEP) + 2)


def _lay_out(directions: Floats, corner: Floats, sides: Any, center: Floats, radius: float) -> NDArray[Any]:
    """Each map covers what both the grid's box and the set's sphere cover."""
    # A skew axis, so that no map's texels line up with the voxels.
    across = normalized(cross(directions, np.array([0.3713, 0.8123, 0.4497])))
    axes = np.stack([across, cross(directions, across), directions], axis=1)
    middle, half = dot(axes, sides / 2), dot(np.abs(axes), sides / 2)
    low = np.maximum(middle - half, dot(axes, center) - radius - 1)
    high = np.minimum(middle + half, dot(axes, center) + radius + 1)
    scale = np.full((len(directions), 3), 1 / TEXEL)
    scale[:, 2] = _height_scale(radius)
    whole = dot(axes, corner) * scale
    shift = whole - np.floor(low * scale + whole) + (_MARGIN, _MARGIN, 1)
    maps = HeightMap.zeros(len(directions))
    maps["transform"] = np.concatenate([axes * scale[..., None], shift[..., None]], axis=2).reshape(-1, 12)
    sizes = np.maximum(high * scale + shift, 0)[:, :2].astype(np.int32) + (_MARGIN + 1)
    maps["width"], maps["height"] = sizes.T
    maps["start"] = np.cumsum(sizes.prod(axis=1)) - sizes.prod(axis=1)
    maps["threshold"] = (np.arange(len(directions)) * (math.sqrt(2) - 1) + 0.3) % 1 * 0.98 + 0.01
    return maps


def in_map(height_map: HeightMap, point: Vector) -> Vector:
    """A point of the grid as a column, a row and a height."""
    m = height_map.transform
    return (
        dot_lanes(point, (m[0], m[1], m[2])) + m[3],
        dot_lanes(point, (m[4], m[5], m[6])) + m[7],
        dot_lanes(point, (m[8], m[9], m[10])) + m[11],
    )


def clamped(values: Lanes, low: float, high: float) -> Lanes:
    return np.minimum(np.maximum(values, low), high)


def splat_voxels(job: SplatJob) -> None:
    points, heights, count, filling = job.points, job.heights, len(job.points) // 4, 0
    for at in range(CHUNK, 2 * CHUNK, LANES):
        store(job.texels, at, ints(job.maps[0].start))  # another thread's map must not even be rewritten
    for index in range(len(job.maps)):
        height_map = job.maps[index]
        start, width, height = height_map.start, height_map.width, height_map.height
        for first in range(0, count, CHUNK):
            for step in range(CHUNK // LANES):
                at = first + step * LANES
                x, y, z = in_map(
                    height_map, (load(points, at), load(points, count + at), load(points, 2 * count + at))
                )
                texel = ints(clamped(y, 1, height - 2)) * width + ints(clamped(x, 1, width - 2))
                top = np.where(load(points, 3 * count + at) > height_map.threshold, clamped(z, 1, 255), 0)
                store(job.texels, filling + step * LANES, texel + start)
                store(job.tops, filling + step * LANES, ints(top))
                _splat_some(job, heights, CHUNK - filling + step)
            filling = CHUNK - filling
    for step in range(CHUNK // LANES):
        _splat_some(job, heights, CHUNK - filling + step)


def _splat_some(job: SplatJob, heights: Lanes, first: int) -> None:
    """Eight points far apart: neighbours often share a texel, and each would wait for the other's store."""
    for part in range(0, CHUNK, CHUNK // LANES):
        texel = job.texels[first + part]
        heights[texel] = max(heights[texel], job.tops[first + part])
