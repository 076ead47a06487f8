"""Draws the scene as a sun sees it, on the part of the world where its shadows can show."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.geometry.arrays import Floats
from render3d.geometry.primitives import Instances
from render3d.geometry.transforms import cross, normalized, transform_directions
from render3d.pipeline.culling import Placed, combine_columns, cull, place
from render3d.pipeline.drawlist import ShadowPass
from render3d.pipeline.lighting import describe_lens
from render3d.pipeline.scratch import Scratch
from render3d.pipeline.triangles import assemble, lay_out
from render3d.pipeline.view import View, to_view, view_axes
from render3d.snapshot import Camera, Light

# The same at every output size, so that shadows are equally soft in a thumbnail. A pixel is 2 x 2 texels.
MAP_PIXELS = 512
_BORDER_PIXELS = 8  # room for the soft edge
_BOX_FACES = 12


def shadow_pass(batches: Sequence[Instances], sun: Light, view: View, scratch: Scratch) -> ShadowPass:
    direction = np.asarray(sun.vector)
    side = normalized(cross(direction, np.eye(3)[np.argmin(np.abs(direction))]))
    at_eye = Camera(view.camera.position, np.stack([side, cross(side, direction), direction]), 1, True)
    casters = [_casters(batch) for batch in batches]
    camera = _fitted(at_eye, [place(batch, at_eye) for batch in casters], view)

    placed = [place(batch, camera) for batch in casters]
    sun_view = View.around(camera, (MAP_PIXELS, MAP_PIXELS), [batch.reach for batch in placed])
    triangles = assemble(lay_out([cull(batch, sun_view) for batch in placed]), sun_view, scratch)
    triangles.runs["double_sided"] = True
    sun_view.project(triangles.points)

    texels = 2 * camera.zoom * np.array([[1], [1], [-1]])  # depth is in texels too, toward the sun
    turn = transform_directions(view_axes(camera), view_axes(view.camera)).T
    transform = np.hstack([turn * view.unit, to_view(camera, view.camera.position[None])]) * texels
    transform[:2, 3] += MAP_PIXELS
    lens = describe_lens(sun_view, None)
    return ShadowPass(triangles, lens, MAP_PIXELS, transform, 1 / (2 * camera.zoom * sun_view.unit))


def _casters(batch: Instances) -> Instances:
    casts = np.array([not each.shadow_catcher and each.blend != "add" for each in batch.materials])
    return batch if casts.all() else replace(batch, color=batch.color * casts[batch.material, None])


def _fitted(at_eye: Camera, batches: Sequence[Placed], view: View) -> Camera:
    centers = np.hstack([batch.center[:, batch.drawable] for batch in batches])
    if not centers.size:
        return at_eye
    radii = np.hstack([_radii(batch)[batch.drawable] for batch in batches])
    face_counts = np.hstack(
        [
            np.diff(batch.instances.meshes.face_starts)[batch.instances.part[batch.drawable]]
            for batch in batches
        ]
    )
    front = (centers[2] - 1.01 * radii).min()
    # A floor is often huge, and a plane or box cannot shade itself: the rest decides where shadows fall.
    largest = np.argmax(radii)
    if len(radii) > 1 and face_counts[largest] <= _BOX_FACES:
        centers, radii = np.delete(centers, largest, axis=1), np.delete(radii, largest)
    seen = to_view(at_eye, _frustum_corners(view))[:2]
    low = np.maximum((centers[:2] - radii).min(axis=1), seen.min(axis=1))
    high = np.minimum((centers[:2] + radii).max(axis=1), seen.max(axis=1))

    # Size and place move in whole steps, so that the shadows of things at rest do not crawl.
    mantissa, exponent = math.frexp(max((high - low).max(), view.unit * 1e-9))
    pixel = math.ldexp(math.ceil(mantissa * 16) / 16, exponent) / (MAP_PIXELS - 2 * _BORDER_PIXELS)
    origin = transform_directions(view_axes(at_eye), at_eye.position)[:2]
    middle = np.rint(((low + high) / 2 + origin) / pixel) * pixel - origin
    position = at_eye.position + transform_directions(view_axes(at_eye).T, np.array([*middle, front]))
    return replace(at_eye, position=position, zoom=1 / pixel)


def _radii(batch: Placed) -> Floats:
    """Of spheres around the instances, which unlike their boxes stay the same as they turn."""
    low, high = (corner[batch.instances.part].T for corner in batch.instances.meshes.bounds)
    squares = combine_columns(batch.matrix * batch.matrix, (high - low) * (high - low) / 4)
    radii: Floats = np.maximum(np.sqrt(squares[0] + squares[1] + squares[2]), batch.half_size.max(axis=0))
    return radii


def _frustum_corners(view: View) -> Floats:
    camera = view.camera
    corners = np.array(
        list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, min(camera.far or np.inf, view.unit))))
    )
    corners[:, :2] *= np.array(view.size) / camera.zoom * (1 if camera.orthographic else corners[:, 2:])
    world: Floats = camera.position + transform_directions(camera.axes.T, corners)
    return world
