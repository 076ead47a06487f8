"""Prepares a frame's occlusion for the kernels."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.geometry.transforms import cross, dot, perpendicular, transform_directions
from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.occluders import Occluders
from render3d.pipeline.view import View, view_axes
from render3d.raster.depth.occlusion.floor import Smoothing, fill_floor_grid, smooth_floor_grid
from render3d.raster.depth.occlusion.height_maps import HeightMaps, build_height_maps
from render3d.raster.depth.occlusion.silhouettes import Silhouettes, build_silhouettes
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import (
    MOST_DIRECTIONS,
    FloorGrid,
    LightDirection,
    OccluderMaps,
    Occlusion,
)
from render3d.raster.depth.records.tile import Probes
from render3d.shading.ibl.equirect import luminance
from render3d.shading.ibl.sky import Sky, sample_directions
from render3d.shading.lens import Lens
from render3d.workers import in_parallel

_PIXELS_A_TEXEL = 4.0
_RESOLUTIONS = (48, 208)
_FLOOR_ROWS = 150  # at most, and no closer than four pixels
_FLOOR_BLUR = 1 / 16  # of the frame's height: the widest step of its smoothing
# An eye adapts to a room: seeing this little of the sky, or this much, it takes occlusion at these strengths.
_OPENNESS, _STRENGTHS = (0.05, 0.4), (0.3, 1.0)
_LARGE = 1e30

_built: WeakKeyDictionary[Occluders, tuple[object, list[HeightMaps], list[Silhouettes]]] = WeakKeyDictionary()


class PackedOcclusion(NamedTuple):
    record: NDArray[Any]  # one Occlusion
    kept: object  # what it points into


def pack_occlusion(
    draw_list: DrawList, occluders: Occluders, stages: NDArray[Any], scratch: Scratch, threads: int
) -> PackedOcclusion:
    environment, view = draw_list.environment, draw_list.view
    assert environment is not None
    resolution = int(min(max(min(view.size) / _PIXELS_A_TEXEL, _RESOLUTIONS[0]), _RESOLUTIONS[1]))
    source, count = environment.source, 128 if resolution < 80 else MOST_DIRECTIONS
    toward, upward, directions = _directions(environment.sky, count, source.follows_camera, *source.axes.flat)

    floor = environment.floor
    key = resolution, toward.tobytes(), floor and (floor[0].tobytes(), floor[1])
    last_key, built, outlines = _built.get(occluders, (None, [], []))
    if key != last_key:
        base = floor[0] * floor[1] if floor else np.zeros(3)
        built = [
            build_height_maps(each, toward, base, resolution, scratch, threads) for each in occluders.sets
        ]
        outlines = [build_silhouettes(maps, _in_voxels(floor, maps), threads) for maps in built if floor]
        _built[occluders] = key, built, outlines
    sets = OccluderMaps.zeros(len(built))
    for index, (maps, each) in enumerate(zip(built, occluders.sets, strict=True)):
        placed = _placed(maps, view, None if each.holds_floor else floor, upward)
        OccluderMaps.assign(sets[index:][:1], placed)
    silhouettes = sets.copy()
    for index, outline in enumerate(outlines):
        fields = {"maps": outline.maps, "heights": outline.coverage, "height_scale": 0}
        OccluderMaps.assign(silhouettes[index:][:1], fields)

    to_world = view_axes(view.camera).T.reshape(-1)
    record = Occlusion.row(
        {"sets": sets, "silhouettes": silhouettes, "directions": directions, "to_world": to_world}
    )
    if environment.floor is not None:
        _add_floor(record, draw_list, environment.floor, stages, scratch, threads)
    return PackedOcclusion(record, (built, outlines, sets, silhouettes, directions))


def _placed(
    maps: HeightMaps, view: View, floor: tuple[Floats, float] | None, upward: Bools
) -> dict[str, Any]:
    eye = (view.camera.position - maps.origin) / maps.voxel
    transform = np.hstack([view_axes(view.camera).T * (view.unit / maps.voxel), eye[:, None]])
    return {
        "maps": maps.maps,
        "heights": maps.heights,
        "height_scale": maps.height_scale,
        "transform": np.clip(transform, -_LARGE, _LARGE).reshape(-1),
        "floor": _in_voxels(floor, maps) if floor else [0, 0, 0, 1],
        "strength": _strength(maps, eye, upward),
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


def _strength(maps: HeightMaps, eye: Floats, upward: Bools) -> float:
    """From the share of the upward directions that are open at the eye."""
    rows = maps.maps[upward]
    transform = rows["transform"].reshape(-1, 3, 4)
    x, y, z = (dot(transform[..., :3], np.clip(eye, -1e15, 1e15)) + transform[..., 3]).T
    column, row = np.clip(x, 0, rows["width"] - 1), np.clip(y, 0, rows["height"] - 1)
    tops = maps.heights[rows["start"] + row.astype(np.intp) * rows["width"] + column.astype(np.intp)]
    openness = 1 - np.count_nonzero(tops > np.maximum(z, 0)) / max(len(rows), 1)
    share = min(max((openness - _OPENNESS[0]) / (_OPENNESS[1] - _OPENNESS[0]), 0), 1)
    return float(_STRENGTHS[0] + share * (_STRENGTHS[1] - _STRENGTHS[0]))


def _add_floor(
    record: NDArray[Any],
    draw_list: DrawList,
    floor: tuple[Floats, float],
    stages: NDArray[Any],
    scratch: Scratch,
    threads: int,
) -> None:
    view, lens = draw_list.view, Lens.read(draw_list.lens)
    normal = transform_directions(view_axes(view.camera), floor[0])
    drop = (floor[1] - dot(floor[0], view.camera.position)) / view.unit
    if (drop if lens.perspective else normal[2]) > -1e-12:
        return  # seen from below
    slopes = normal[:2] * (lens.pixel_width, lens.pixel_size) / (drop if lens.perspective else normal[2])
    middle = normal[2] / drop if lens.perspective else 2 + lens.first_depth - drop / normal[2]
    corner = middle - slopes[0] * lens.center_x - slopes[1] * lens.center_y
    spacing = max(min(view.size) / _FLOOR_ROWS, 4.0)
    columns, rows = (int(side / spacing) + 3 for side in view.size)
    columns += -columns % LANES
    planes = scratch.array("floor grid", (3, 6 * rows * columns + LANES), np.float32)
    grid = record["floor"] = FloorGrid.row(
        {
            "visibility": planes[0],
            "rows": rows,
            "columns": columns,
            "spacing": spacing,
            "nearness": np.clip([*slopes, corner], -_LARGE, _LARGE),
            "normal": normal,
        }
    )

    def fill(share: int) -> None:
        own = {"first_row": rows * share // threads, "end_row": rows * (share + 1) // threads}
        job = Job.row({"lens": draw_list.lens, "occlusion": record, "stages": stages, **own})
        run(fill_floor_grid, job, Probes.zeros(1))

    in_parallel(fill, range(threads))
    widest = int(min(view.size) * _FLOOR_BLUR / spacing)
    run(
        smooth_floor_grid,
        grid,
        Smoothing.row({"blurred": planes[1], "half_blurred": planes[2], "widest_step": widest}),
    )
