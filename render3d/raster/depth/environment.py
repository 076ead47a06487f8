"""Packs a frame's environment for the kernels: its prefiltered map, and the maps that occlude it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.geometry.transforms import cross, dot, perpendicular, transform_directions
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.environment import ViewEnvironment
from render3d.pipeline.occluders import Occluders
from render3d.pipeline.view import view_axes
from render3d.raster.depth.materials import smoothest_roughness
from render3d.raster.depth.occlusion.height_maps import HeightMaps, build_height_maps
from render3d.raster.depth.occlusion.records import LightDirection, OccluderMaps, Occlusion
from render3d.shading.ibl.equirect import luminance
from render3d.shading.ibl.octahedral import EnvironmentMap
from render3d.shading.ibl.sky import Sky, sample_directions

_PIXELS_A_TEXEL = 4.5
_RESOLUTIONS = (48, 208)
# What an eye that sees so little of the sky, or so much, makes of the occlusion: it adapts to a room.
_OPENNESS, _STRENGTHS = (0.05, 0.4), (0.3, 1.0)


class PackedEnvironment(NamedTuple):
    fields: dict[str, Any]  # of a Job
    kept: object  # what they point into


def pack_environment(draw_list: DrawList, scratch: Scratch, threads: int) -> PackedEnvironment:
    environment = draw_list.environment
    if environment is None:
        return PackedEnvironment({}, None)
    sky, view = environment.sky, draw_list.view
    smoothest = smoothest_roughness(draw_list.triangles.materials)
    placing = {"rotation": environment.rotation, "color": environment.color * sky.unit}
    fields = {
        "environment": EnvironmentMap.row(sky.map_fields(smoothest) | placing),
        "reflects_environment": True,
        "lit_by_environment": not environment.source.only_reflected,
    }
    if not (environment.occluders and environment.occluders.sets):
        return PackedEnvironment(fields, None)

    axes = environment.source.axes
    if any_azimuth := environment.source.follows_camera:
        side = perpendicular(axes[1])
        axes = np.array([side, axes[1], cross(side, axes[1])])
    resolution = int(min(max(min(view.size) / _PIXELS_A_TEXEL, _RESOLUTIONS[0]), _RESOLUTIONS[1]))
    count = 128 if resolution < 80 else 192
    own, shares = sample_directions(sky, count, any_azimuth)
    toward = transform_directions(axes.T, own.T.astype(np.float64))
    built = _maps(environment.occluders, toward.tobytes(), resolution, _Unkeyed(scratch, threads))
    sets = OccluderMaps.zeros(len(built))
    for index, (maps, occluders) in enumerate(zip(built, environment.occluders.sets, strict=True)):
        eye = (view.camera.position - maps.origin) / maps.voxel
        turn = view_axes(view.camera).T * (view.unit / maps.voxel)
        floor = [0, 0, 0, 1.0]
        if environment.floor is not None and not occluders.holds_floor:
            up, height = environment.floor
            floor = [*up, float(dot(up, maps.origin) - height) / maps.voxel]
        placed = np.clip(np.hstack([turn, eye[:, None]]), -1e30, 1e30).reshape(-1)
        values = {
            "maps": maps.maps,
            "heights": maps.heights,
            "transform": placed,
            "floor": np.clip(floor, -1e30, 1e30),
        }
        OccluderMaps.assign(sets[index:][:1], values | {"strength": _strength(maps, eye, own[1] > 0)})
    directions = _weighted(environment, sky, toward, shares)
    fields["occlusion"] = Occlusion.row(
        {"sets": sets, "directions": directions, "to_world": view_axes(view.camera).T.reshape(-1)}
    )
    return PackedEnvironment(fields, (built, sets, directions))


class _Unkeyed(tuple[Scratch, int]):
    """Arguments that do not change a cached function's result."""

    def __new__(cls, scratch: Scratch, threads: int) -> "_Unkeyed":
        return super().__new__(cls, (scratch, threads))

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return True


@bounded_cache(entries=1)
def _maps(occluders: Occluders, directions: bytes, resolution: int, work: _Unkeyed) -> list[HeightMaps]:
    toward = np.frombuffer(directions).reshape(-1, 3)
    return [build_height_maps(each, toward, resolution, *work) for each in occluders.sets]


def _weighted(environment: ViewEnvironment, sky: Sky, toward: Floats, shares: Floats) -> NDArray[Any]:
    # With a trace of every channel, each has a visibility, also one that the sky lacks.
    weights = (sky.light_around(transform_directions(environment.source.axes, toward).T) + 1e-4) * shares
    directions = LightDirection.zeros(len(toward))
    directions["toward"], directions["weight"], directions["brightness"] = (
        toward,
        weights.T,
        luminance(weights),
    )
    return directions


def _strength(maps: HeightMaps, eye: Floats, upward: Any) -> float:
    """From the share of the upward directions that are open at the eye."""
    rows = maps.maps[upward]
    transform = rows["transform"].reshape(-1, 3, 4)
    x, y, z = (dot(transform[..., :3], np.clip(eye, -1e15, 1e15)) + transform[..., 3]).T
    column, row = (
        np.clip(at, 0, rows[side] - 1).astype(np.intp) for at, side in ((x, "width"), (y, "height"))
    )
    tops = maps.heights[rows["start"] + row * rows["width"] + column]
    openness = 1 - np.count_nonzero(tops > np.maximum(z, 0)) / max(len(rows), 1)
    share = min(max((openness - _OPENNESS[0]) / (_OPENNESS[1] - _OPENNESS[0]), 0), 1)
    return _STRENGTHS[0] + share * (_STRENGTHS[1] - _STRENGTHS[0])
