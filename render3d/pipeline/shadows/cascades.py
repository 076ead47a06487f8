"""Fits shadow maps to a light: cascades around the subject, on one face for a sun and up to six otherwise.

A shadow's softness comes from the picture and the light's size alone, and texels are merely fine enough for
it. They lie on a grid that is fixed in the world. So a still thing's shadow stays put, whatever else moves.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.transforms import cross, length, perpendicular, transform_directions
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.portable import sincos
from render3d.pipeline.culling import Placed, place
from render3d.pipeline.drawlist import ShadowPass
from render3d.pipeline.lighting import half_size
from render3d.pipeline.shadows.casters import Casters, find_casters
from render3d.pipeline.view import View, to_view, view_axes
from render3d.primitives import cleared
from render3d.snapshot import Camera, Light

# The radius of the sharpest shadow's blur, in heights of the frame, and the texels that it spans at most.
_BLUR, _BLUR_TEXELS = 1 / 270, 3.2
_GROUND_BLUR, _GROUND_BLUR_TEXELS = 1 / 130, 5.0  # a product on a ground wants softer shadows
_PENUMBRA_BLUR_TEXELS = 2.6  # a light with a size shows its sharpest blur only where things touch
_FINEST_BLUR = 1.6  # pixels: an edge is then wide enough not to look jagged
_BLUR_BY_SIZE = 1 / 30  # times the tangent of the light's angular radius: a large light needs few texels

# In texels:
_CASCADE_SIDE = 960
_LARGEST_SIDE = 1536  # of the last cascade, which holds all that is left
_FADE = 24  # the band in which a map gives way to the next, at the least
_BORDER = 8  # empty, so that a filter that leaves the map finds nothing
_GRID = 32  # maps move in these steps, so that the texels of their pyramids stay in place too
_APRON, _WIDEST_APRON = (
    16,
    160,
)  # room for the blur and for a penumbra, past a side at which casters are cut off
_FARTHEST_FROM_AXIS = 15_000  # within the rasterizer's range

_CASCADES, _CASCADE_RATIO = 4, 3
_COARSEST_PERSPECTIVE = 1 / 256  # a texel's angle; shadows grow with their distance from the light
_WIDEST_FACE = 50  # degrees from the axis, for a spot with a single face


@frozen()
class _Face:
    """A view from a light. Rectangles are (2, 2): the low and the high corner, in its projection."""

    camera: Camera  # of zoom 1
    limit: float  # how far from the axis it must reach


def shadow_passes(placed: Sequence[Placed], lights: Sequence[Light], view: View) -> list[ShadowPass]:
    """Each light's maps in turn, and of each face from the finest cascade to the coarsest."""
    casters = find_casters(placed, view) if lights else None
    if casters is None:
        return []
    return [
        shadow
        for index, light in enumerate(lights)
        for face in _faces(light)
        for shadow in _cascades(casters, light, index, face, view)
    ]


def footprints(batch: Placed, camera: Camera) -> Floats:
    """(2, 2, n): a rectangle around each instance in a light's projection, at zoom 1."""
    corners = np.stack([batch.center[:2] - batch.half_size[:2], batch.center[:2] + batch.half_size[:2]])
    if camera.orthographic:
        return corners
    front, back = batch.center[2] - batch.half_size[2], batch.center[2] + batch.half_size[2]
    near, far = corners / np.maximum(front, 1e-200), corners / np.maximum(back, 1e-200)
    return np.where(back > 0, [np.minimum(near[0], far[0]), np.maximum(near[1], far[1])], np.nan)


def _faces(light: Light) -> list[_Face]:
    def facing(forward: Floats, side: Floats) -> Floats:
        return np.stack([side, cross(side, forward), forward])

    vector = np.asarray(light.vector)
    if light.kind == "sun":
        return [_Face(Camera(np.zeros(3), facing(vector, perpendicular(vector)), 1, True), math.inf)]
    axes = np.eye(3) if light.axis is None else facing(light.axis, perpendicular(light.axis))
    if light.axis is not None and light.cone[1] <= _WIDEST_FACE:
        sine, cosine = sincos(light.cone[1])
        return [_Face(Camera(vector, axes, 1), float(sine / cosine))]
    cube = [facing(sign * axes[axis], axes[axis - 1]) for axis in (2, 1, 0) for sign in (1, -1)]
    if light.axis is not None:
        del cube[1]  # behind the spot
    return [_Face(Camera(vector, each, 1), 1) for each in cube]


def _cascades(casters: Casters, light: Light, index: int, face: _Face, view: View) -> Iterator[ShadowPass]:
    camera, placed = face.camera, [place(batch, face.camera) for batch in casters.batches]
    rectangles = np.concatenate([footprints(batch, camera) for batch in placed], axis=2)
    left = casters.casts & ~np.isnan(rectangles[0, 0])
    if casters.floor and casters.floor.is_lit_by(light, view):
        left[casters.floor.index] = False
    bounded = left & casters.bounded
    if not bounded.any():
        return
    fronts = np.concatenate([batch.center[2] - batch.half_size[2] for batch in placed])
    backs = np.concatenate([batch.center[2] + batch.half_size[2] for batch in placed])
    blur, texel, frame = _sharpness(casters, light, view)
    reach = _penumbra_reach(light, camera, view, fronts[bounded].min(), backs[bounded].max(), frame)
    seen = _seen(face, view)
    bounded &= _overlaps(rectangles, _grown(seen, min(reach, face.limit) + _BORDER * texel))
    if not bounded.any():
        return
    # Shadows show only on what is in view, and only near the bounded casters.
    region = _grown(_around(rectangles, bounded), min(reach, _WIDEST_APRON * texel) + _APRON * texel)
    region = _within(_within(region, _around(rectangles, left)), seen)
    subject = to_view(camera, casters.subject)
    middle = subject[:2] / (1 if camera.orthographic else max(subject[2], 1e-200))
    if not camera.orthographic:
        texel = min(texel, _COARSEST_PERSPECTIVE * face.limit)
        texel = max(texel, np.abs(region).max() / _FARTHEST_FROM_AXIS, 1e-9)
    has_subject = camera.orthographic or np.abs(subject[:2]).max() < subject[2] + 2 * casters.subject_radius
    front = fronts[left].min() - 0.01 * (backs[left].max() - fronts[left].min())
    ends = np.cumsum([len(batch.order) for batch in casters.batches])[:-1]

    for number in range(1, _CASCADES + 1):
        extent = np.diff(region, axis=0).max()
        texel = _rounded_up(
            texel if has_subject and number < _CASCADES else max(texel, extent / _CASCADE_SIDE)
        )
        is_last = extent <= _LARGEST_SIDE * texel
        window = region if is_last else _window(region, middle, _CASCADE_SIDE * texel)
        apron = min(reach / texel, _WIDEST_APRON) + _APRON
        fade = _FADE + (apron - _APRON) / 4
        bounds, trusted = _map_over(window / texel, _around(rectangles, left) / texel, apron, fade)
        is_cut = np.isfinite(trusted).any()
        if not camera.orthographic:
            trusted = _within(trusted, _grown(seen / texel, fade))
        drawn = left & _overlaps(rectangles, bounds * texel)
        if drawn.any() and _fits(bounds):
            shares = zip(casters.batches, np.split(drawn, ends), strict=True)
            yield ShadowPass(
                index,
                *_camera_over(camera, bounds, texel, front),
                [cleared(batch, ~some) for batch, some in shares if some.any()],
                trusted - bounds[0],
                fade,
                blur,
                half_size(light),
                apron if is_cut else math.inf,
            )
        # A coarser map would blur the shadows of what this one holds whole out past its sides.
        low, high = _grown(trusted, -fade - apron)[..., None] * texel
        left = left & ~((rectangles[0] > low) & (rectangles[1] < high)).all(axis=0)
        if is_last or not left.any():
            return
        texel *= _CASCADE_RATIO


def _map_over(window: Floats, casters: Floats, apron: float, fade: float) -> tuple[Floats, Floats]:
    """The bounds of a map that answers for a window, and its trusted part. All are in texels.

    On a side where casters are cut off, the trusted part ends before a filter could reach the cut.
    """
    wanted = _within(_grown(window, apron + fade), casters)
    low, high = _grown(wanted, _BORDER) / _GRID
    trusted = np.where(wanted == casters, [[-np.inf], [np.inf]], _grown(wanted, -apron))
    return np.stack([np.floor(low), np.ceil(high)]) * _GRID, trusted


def _fits(bounds: Floats) -> bool:
    """False only where coordinates are too large for their texels to be told apart."""
    sides = bounds[1] - bounds[0]
    return bool(((sides > 0) & (sides <= 2 * _LARGEST_SIDE)).all())


def _camera_over(
    camera: Camera, bounds: Floats, texel: float, front: float
) -> tuple[Camera, tuple[int, int], tuple[int, int]]:
    """A map's camera, its corner from that camera's axis, and its size."""
    corner, size, camera = bounds[0], bounds[1] - bounds[0], replace(camera, zoom=0.5 / texel)
    if camera.orthographic:
        center = np.array([*(corner + size / 2) * texel, front])
        corner, camera = (
            -size / 2,
            replace(camera, position=transform_directions(view_axes(camera).T, center)),
        )
    return camera, (int(corner[0]), int(corner[1])), (int(size[0]), int(size[1]))


def _sharpness(casters: Casters, light: Light, view: View) -> tuple[float, float, float]:
    """The least blur's radius in pixels, and at the subject the texel that it needs and the frame's side."""
    camera, side, size = view.camera, min(view.size), half_size(light)
    distance = 1.0
    if light.kind != "sun":
        distance = max(
            float(length(casters.subject - np.asarray(light.vector))), casters.subject_radius, 1e-100
        )
    soft = casters.has_ground and not size
    share, texels = (_GROUND_BLUR, _GROUND_BLUR_TEXELS) if soft else (_BLUR, _BLUR_TEXELS)
    if size:
        texels = _PENUMBRA_BLUR_TEXELS
    blur = max(side * share, _FINEST_BLUR)
    if light.kind == "sun":
        blur += side * size * _BLUR_BY_SIZE
    pixel = (1 if camera.orthographic else float(length(casters.subject - camera.position))) / camera.zoom
    return blur, max(blur * pixel / texels, view.unit * 1e-12) / distance, side * pixel


def _penumbra_reach(
    light: Light, camera: Camera, view: View, front: float, back: float, frame: float
) -> float:
    """About the most that a penumbra reaches past a caster, in the light's projection."""
    size = 1.3 * half_size(light)
    if not camera.orthographic:
        return size / max(front, size, 1e-200)
    eye = float(to_view(camera, view.camera.position)[2])
    return size * (max(back, eye) - front + frame)


def _seen(face: _Face, view: View) -> Floats:
    """A rectangle that holds all that the face must answer for."""
    if not face.camera.orthographic:
        return np.array([[-face.limit] * 2, [face.limit] * 2])
    camera, depth = view.camera, view.first_depth + view.unit
    corners = np.array(
        list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, min(camera.far or depth, depth))))
    )
    corners[:, :2] *= (
        np.array(camera.window(view.size)) / camera.zoom * (1 if camera.orthographic else corners[:, 2:])
    )
    points = to_view(face.camera, camera.position + transform_directions(camera.axes.T, corners))[:2]
    return np.where(np.isnan(points).any(), [[-np.inf], [np.inf]], [points.min(axis=1), points.max(axis=1)])


def _rounded_up(texel: float) -> float:
    """To one of a few sizes an octave, so that the grid seldom changes."""
    mantissa, exponent = math.frexp(min(texel, 1e200))
    return math.ldexp(next(step for step in (0.5, 0.625, 0.75, 0.875, 1) if step >= mantissa), exponent)


def _window(region: Floats, middle: Floats, side: float) -> Floats:
    """A square around a point, moved into a region and cut to it."""
    low = np.fmax(np.fmin(middle - side / 2, region[1] - side), region[0])
    return _within(np.stack([low, low + side]), region)


def _around(rectangles: Floats, chosen: Bools) -> Floats:
    low, high = rectangles[..., chosen]
    return np.stack([low.min(axis=1), high.max(axis=1)])


def _within(rectangle: Floats, bounds: Floats) -> Floats:
    inside: Floats = np.clip(rectangle, bounds[0], bounds[1])
    return inside


def _grown(rectangle: Floats, margin: float) -> Floats:
    return np.stack([rectangle[0] - margin, rectangle[1] + margin])


def _overlaps(rectangles: Floats, other: Floats) -> Bools:
    overlaps: Bools = ((rectangles[0] <= other[1, :, None]) & (rectangles[1] >= other[0, :, None])).all(
        axis=0
    )
    return overlaps
