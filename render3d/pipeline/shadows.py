"""Draws the scene as a sun sees it, on the parts of the world where its shadows can show."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from render3d.geometry.transforms import cross, dot, length, perpendicular, transform_directions
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.culling import Placed, combine_columns, cull, place
from render3d.pipeline.drawlist import ShadowPass
from render3d.pipeline.expansion import lay_out
from render3d.pipeline.lighting import describe_lens
from render3d.pipeline.triangles import assemble
from render3d.pipeline.view import View, to_view, view_axes
from render3d.primitives import Instances, cleared
from render3d.snapshot import Camera, Light

# A map's pixel is 2 x 2 texels. The size does not grow with the output, so shadows keep their softness.
_MAP_PIXELS = 512
_GROUND_MAP_PIXELS = 208  # a product on a ground wants softer shadows
_BORDER_PIXELS = 8  # room for the soft edge
_FINEST = 0.8  # of a pixel of the frame: a shadow's edge is then wide enough not to look jagged
_BOX_FACES = 12


@dataclass(frozen=True)
class _Spheres:
    """Around the casters. Unlike their boxes, these stay the same as the casters turn."""

    center: Floats  # (3, n), in the sun's view from the eye
    radius: Floats
    matter: Bools  # all but a floor: it is often huge, and the rest decides where shadows fall


def shadow_passes(
    batches: Sequence[Instances], suns: Sequence[Light], view: View, scratch: Scratch
) -> list[ShadowPass]:
    """For each sun, its maps from the finest to the coarsest."""
    casters, passes = [_casters(batch) for batch in batches if suns], list[ShadowPass]()
    has_ground = any(material.shadow_catcher for batch in casters for material in batch.materials)
    most = _GROUND_MAP_PIXELS if has_ground else _MAP_PIXELS
    for index, sun in enumerate(suns):
        direction = np.asarray(sun.vector)
        side = perpendicular(direction)
        at_eye = Camera(view.camera.position, np.stack([side, cross(side, direction), direction]), 1, True)
        spheres = _spheres([place(batch, at_eye) for batch in casters], has_ground)
        left, maps = casters, _fitted(at_eye, spheres, view, most)
        for number, (camera, size) in enumerate(maps, start=1):
            placed = [place(batch, camera) for batch in left]
            passes.append(_draw(placed, index, camera, size, view, scratch.child(("shadow", len(passes)))))
            if number < len(maps):
                left = [_beyond(batch, (size - _BORDER_PIXELS) / 2 / camera.zoom) for batch in placed]
    return passes


def _casters(batch: Instances) -> Instances:
    shadowless = np.array([each.shadow_catcher or each.blend == "add" for each in batch.materials])
    return cleared(batch, shadowless[batch.material])


def _beyond(batch: Placed, reach: float) -> Instances:
    """Those that a map does not hold whole. A coarser one would blur the others' shadows past its sides."""
    beyond = (np.abs(batch.center[:2]) + batch.half_size[:2]).max(axis=0) > reach
    return cleared(batch.instances, ~beyond)


def _draw(
    placed: Sequence[Placed], sun: int, camera: Camera, size: int, view: View, scratch: Scratch
) -> ShadowPass:
    sun_view = View.around(camera, (size, size), [batch.reach for batch in placed])
    triangles = assemble(lay_out([cull(batch, sun_view) for batch in placed], lit=False), sun_view, scratch)
    triangles.runs["double_sided"] = True
    sun_view = sun_view.narrowed(triangles.points, [])
    sun_view.project(triangles.points)

    turn = transform_directions(view_axes(camera), view_axes(view.camera)).T
    transform = np.hstack([turn * view.unit, to_view(camera, view.camera.position[None])])
    transform[2, 3] -= sun_view.first_depth
    transform *= 2 * camera.zoom * np.array([[1], [1], [-1]])  # depth is in texels too, toward the sun
    transform[:2, 3] += size
    step = 1 / (2 * camera.zoom * sun_view.unit)
    return ShadowPass(sun, triangles, describe_lens(sun_view, None), size, transform, step)


def _spheres(batches: Sequence[Placed], has_ground: bool) -> _Spheres:
    centers, radii = [], []
    for batch in batches:
        low, high = (corner[batch.instances.part].T for corner in batch.instances.meshes.bounds)
        squares = combine_columns(batch.matrix * batch.matrix, (high - low) * (high - low) / 4)
        radius = np.maximum(np.sqrt(squares[0] + squares[1] + squares[2]), batch.half_size.max(axis=0))
        centers.append(batch.center[:, batch.drawable])
        radii.append(radius[batch.drawable])
    radius = np.hstack(radii)
    matter = np.ones(len(radius), bool)
    # Only the largest can be a floor, and not over a ground, where its own shadow shows.
    if len(radius) > 1 and not has_ground:
        largest, ends = np.argmax(radius), np.cumsum([len(each) for each in radii])
        number = int(ends.searchsorted(largest, side="right"))
        row = np.flatnonzero(batches[number].drawable)[largest - ends[number]]
        matter[largest] = _may_shade_itself(batches[number], row)
    return _Spheres(np.hstack(centers), radius, matter)


def _may_shade_itself(batch: Placed, row: int) -> bool:
    """Anything may, but for a flat mesh and an opaque box that is seen from outside."""
    meshes, part = batch.instances.meshes, batch.instances.part[row]
    low, high = (corner[part] for corner in meshes.bounds)
    if (low == high).any():
        return False
    image = batch.instances.materials[batch.instances.material[row]].color_map
    is_clear = (
        batch.instances.color[row, 3] < 1 or meshes.see_through[part] or (image and not image.texture.opaque)
    )
    if is_clear or meshes.face_starts[part + 1] - meshes.face_starts[part] != _BOX_FACES:
        return True
    corners = meshes.positions[:, slice(*meshes.vertex_starts[part : part + 2])].T
    half_edges = (batch.matrix[:, :3, row] * (high - low) / 2).T
    normals = cross(half_edges[[1, 2, 0]], half_edges[[2, 0, 1]])
    eye_outside = (np.abs(dot(normals, batch.center[:, row])) > np.abs(dot(normals, half_edges))).any()
    return not (eye_outside and ((corners == low) | (corners == high)).all())


def _fitted(at_eye: Camera, spheres: _Spheres, view: View, most: int) -> list[tuple[Camera, int]]:
    """Most scenes need one map. One with far or huge things gets finer maps near what the camera shows."""
    if not len(spheres.radius):
        return []
    matter, farthest = spheres.matter, view.first_depth + view.unit
    regions = [_region(at_eye, spheres, matter, view, farthest)]

    distance = length(spheres.center.T)
    forward = transform_directions(view_axes(at_eye), view.camera.axes[2])
    ahead = combine_columns(forward[None, :, None], spheres.center)[0]
    things = matter & (spheres.radius < distance) & (ahead > distance / 2)  # not the surroundings
    focus = 0.0
    if things.any():
        focus = distance[np.argmax(np.where(things, spheres.radius / distance, -1))]
        for chosen, depth in ((matter, 10 * focus), (things, 2.5 * focus)):
            region = _region(at_eye, spheres, chosen, view, depth)
            if 0 < 2.5 * np.diff(region, axis=0).max() < np.diff(regions[0], axis=0).max():
                regions.insert(0, region)
    nearest = (distance - spheres.radius).min(where=things, initial=focus)
    finest = _FINEST / view.camera.zoom * (1 if view.camera.orthographic else nearest)
    front = (spheres.center[2] - 1.01 * spheres.radius).min()
    return [_camera_over(at_eye, region, front, max(finest, view.unit * 1e-12), most) for region in regions]


def _region(at_eye: Camera, spheres: _Spheres, chosen: Bools, view: View, depth: float) -> Floats:
    """The low and the high corner of the chosen spheres, within the camera's view up to a depth."""
    camera, centers, radii = view.camera, spheres.center[:2, chosen], spheres.radius[chosen]
    corners = np.array(
        list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, min(camera.far or depth, depth))))
    )
    corners[:, :2] *= np.array(view.size) / camera.zoom * (1 if camera.orthographic else corners[:, 2:])
    seen = transform_directions(view_axes(at_eye), transform_directions(camera.axes.T, corners))[:, :2]
    low = np.fmax((centers - radii).min(axis=1), seen.min(axis=0))
    return np.stack([low, np.fmin((centers + radii).max(axis=1), seen.max(axis=0))])


def _camera_over(
    at_eye: Camera, region: Floats, front: float, finest: float, most: int
) -> tuple[Camera, int]:
    """Scale and place move in whole steps, so that the shadows of things at rest do not crawl."""
    extent = max(np.diff(region, axis=0).max(), 0)
    mantissa, exponent = math.frexp(min(max(extent / (most - 2 * _BORDER_PIXELS), finest), 1e200))
    pixel = math.ldexp(math.ceil(mantissa * 16) / 16, exponent)
    size = min(math.ceil((extent / pixel + 2 * _BORDER_PIXELS) / 8) * 8, most)
    origin = transform_directions(view_axes(at_eye), at_eye.position)[:2]
    middle = np.rint(((region[0] + region[1]) / 2 + origin) / pixel) * pixel - origin
    position = at_eye.position + transform_directions(view_axes(at_eye).T, np.array([*middle, front]))
    return replace(at_eye, position=position, zoom=1 / pixel), size
