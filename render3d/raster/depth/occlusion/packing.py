"""Prepares a frame's occlusion for the kernels."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.geometry.transforms import cross, dot, perpendicular, transform_directions
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.occluders.sets import Occluders, OccluderSet
from render3d.pipeline.view import View, view_axes
from render3d.raster.depth.occlusion.adaptation import occlusion_strength
from render3d.raster.depth.occlusion.frame_grids import add_flat_grid, add_floor_grid
from render3d.raster.depth.occlusion.height_maps import HeightMaps, build_height_maps
from render3d.raster.depth.occlusion.silhouettes import Silhouettes, build_silhouettes
from render3d.raster.depth.records.occlusion import (
    MOST_DIRECTIONS,
    LightDirection,
    OccluderMaps,
    Occlusion,
)
from render3d.shading.ibl.equirect import luminance
from render3d.shading.ibl.sky import Sky, sample_directions

_PIXELS_A_TEXEL = 4.0
_RESOLUTIONS = (48, 208)
_LARGE_FACE = 1 / 200  # see HeightMaps; smaller ones have no room for streaks
_LARGE = 1e30

_built: WeakKeyDictionary[OccluderSet, tuple[object, HeightMaps, Silhouettes | None]] = WeakKeyDictionary()
_last_sets: WeakKeyDictionary[Scratch, list[OccluderSet]] = WeakKeyDictionary()  # of each worker


class PackedOcclusion(NamedTuple):
    record: NDArray[Any]  # one Occlusion
    kept: object  # what it points into


def pack_occlusion(
    draw_list: DrawList, occluders: Occluders, fields: dict[str, Any], scratch: Scratch, threads: int
) -> PackedOcclusion:
    """`fields` are those of the frame's Job."""
    environment, view = draw_list.environment, draw_list.view
    assert environment is not None
    resolution = int(min(max(min(view.size) / _PIXELS_A_TEXEL, _RESOLUTIONS[0]), _RESOLUTIONS[1]))
    source, count = environment.source, 128 if resolution < 80 else MOST_DIRECTIONS
    toward, upward, directions = _directions(environment.sky, count, source.follows_camera, *source.axes.flat)

    floor = environment.floor
    built, outlines = _maps_of(occluders, toward, floor, resolution, scratch, threads)
    sets = OccluderMaps.zeros(len(built))
    for index, maps in enumerate(built):
        OccluderMaps.assign(sets[index:][:1], _placed(maps, view, upward))
    silhouettes = sets.copy()
    for index, outline in enumerate(outlines):
        coverage = {"maps": outline.maps, "heights": outline.coverage}
        OccluderMaps.assign(silhouettes[index:][:1], coverage)

    to_world = view_axes(view.camera).T.reshape(-1)
    record = Occlusion.row(
        {"sets": sets, "silhouettes": silhouettes, "directions": directions, "to_world": to_world}
    )
    if floor is not None:
        add_floor_grid(record, draw_list, floor, fields, scratch, threads)
    if any(maps.largest_face > _LARGE_FACE for maps in built):
        add_flat_grid(record, draw_list, fields, scratch, threads)
    return PackedOcclusion(record, (built, outlines, sets, silhouettes, directions))


def _maps_of(
    occluders: Occluders,
    toward: Floats,
    floor: tuple[Floats, float] | None,
    resolution: int,
    scratch: Scratch,
    threads: int,
) -> tuple[list[HeightMaps], list[Silhouettes]]:
    """Builds only those of the sets that have changed."""
    key = resolution, toward.tobytes(), floor and (floor[0].tobytes(), floor[1])
    base = floor[0] * floor[1] if floor else np.zeros(3)
    last = _last_sets.get(scratch, [])
    sets = _last_sets[scratch] = [next(filter(each.is_like, last), each) for each in occluders.sets]
    built, outlines = [], []
    for each in sets:
        kept = _built.get(each)
        if kept is None or kept[0] != key:
            maps = build_height_maps(each, toward, base, resolution, scratch, threads)
            outline = build_silhouettes(maps, _in_voxels(floor, maps), threads) if floor else None
            kept = _built[each] = key, maps, outline
        built.append(kept[1])
        outlines += [kept[2]] if kept[2] else []
    return built, outlines


def _placed(maps: HeightMaps, view: View, upward: Bools) -> dict[str, Any]:
    eye = (view.camera.position - maps.origin) / maps.voxel
    from_view = view_axes(view.camera).T * (view.unit / maps.voxel)
    return {
        "maps": maps.maps,
        "heights": maps.heights,
        "from_view": np.clip(from_view, -_LARGE, _LARGE).reshape(-1),
        "eye": np.clip(eye, -_LARGE, _LARGE),
        "strength": occlusion_strength(maps, eye, upward),
    }


def _in_voxels(floor: tuple[Floats, float], maps: HeightMaps) -> Floats:
    plane = np.append(floor[0], (dot(floor[0], maps.origin) - floor[1]) / maps.voxel)
    return np.clip(plane, -_LARGE, _LARGE)


@bounded_cache(entries=4)
def _directions(sky: Sky, count: int, any_azimuth: bool, *turn: float) -> tuple[Floats, Bools, NDArray[Any]]:
    """In the world, for a sky whose axes are `turn`; which of them lead up; and their LightDirections."""
    axes = sky_axes = np.reshape(turn, (3, 3))
    if any_azimuth:
        side = perpendicular(axes[1])
        axes = np.array([side, axes[1], cross(side, axes[1])])
    own, shares = sample_directions(sky, count, any_azimuth)
    toward = transform_directions(axes.T, own.T.astype(np.float64))
    # With a trace of every channel, each has a visibility, also one that the sky lacks.
    light = sky.light_around(transform_directions(sky_axes, toward).T) + 1e-4
    weights, directions = light * shares, LightDirection.zeros(count)
    directions["toward"], directions["weight"] = toward, weights.T
    directions["brightness"] = luminance(weights)
    return toward, own[1] > 0, directions
