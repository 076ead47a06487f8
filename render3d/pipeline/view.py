"""View space and its projection: x right, y down and z forward from the eye, in world units.

Depth is kept as *nearness*, which is linear across the screen and larger for nearer things.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.transforms import transform_directions
from render3d.numeric.arrays import Floats
from render3d.snapshot import Camera

# Triangles are cut only where they leave this band around the frame. Its width in pixels is what keeps the
# depth rasterizer's edge values within 32 bits.
GUARD_BAND_FRAMES = 4
GUARD_BAND_PIXELS = 2**15 - 2
# Nearness is a float, so a tiny near distance costs no precision.
NEAR_OVER_REACH = 2.0**-34
LARGEST_DISTANCE = 1e100  # beyond it, products of coordinates overflow
_Y_DOWN = np.array([[1.0], [-1.0], [1.0]])


def view_axes(camera: Camera) -> Floats:
    """The rotation from world directions to view directions."""
    axes: Floats = camera.axes * _Y_DOWN
    return axes


def to_view(camera: Camera, points: Floats) -> Floats:
    """World points (n, 3) in view space, transposed to (3, n)."""
    return transform_directions(view_axes(camera), points - camera.position).T


@frozen()
class View:
    camera: Camera
    size: tuple[int, int]
    reach: float  # no point to draw is farther from the eye, along any axis
    first_depth: float = 0.0  # see `narrowed`

    @staticmethod
    def around(camera: Camera, size: tuple[int, int], reaches: Iterable[float]) -> "View":
        return View(camera, size, max([*reaches, 1 / LARGEST_DISTANCE]))

    def narrowed(self, vertices: Floats, other_points: Iterable[Floats]) -> "View":
        """Spend an orthographic view's precision on the depths left after clipping, not on a huge floor's.

        Points are in view space. `reach` then counts from `first_depth`.
        """
        if not self.camera.orthographic:
            return self
        half = 1.01 * self.guard_planes[1, 3]
        in_band = (np.abs(vertices[0]) <= half) & (np.abs(vertices[1]) <= half)
        depths = np.concatenate([vertices[2, in_band], *(points[2] for points in other_points)])
        low = max(np.fmin.reduce(depths, initial=self.reach), self.near)
        high = min(np.fmax.reduce(depths, initial=low), self.reach)
        # No finer than a frame's height, or the rounding of coplanar faces would tell them apart.
        span = max(high - low, min(self.size[1] / self.camera.zoom, self.reach), 1 / LARGEST_DISTANCE)
        return replace(self, reach=float(span), first_depth=float(low))

    @cached_property
    def unit(self) -> float:
        """A power of two above `reach`. Lengths in this unit fit float32 in a world of any size."""
        return math.ldexp(1, math.frexp(self.reach)[1])

    @property
    def near(self) -> float:
        given = self.camera.near or 0.0
        return given if self.camera.orthographic else max(given, self.unit * NEAR_OVER_REACH)

    def half_extent(self, pixels: float, depth: Floats) -> Floats | float:
        """How far a centred window of this many pixels reaches at some depths, in terms of `centred`."""
        half = pixels / 2 / self.camera.zoom
        return half if self.camera.orthographic else depth * half

    @property
    def center(self) -> tuple[float, float]:
        """The principal point: where the camera's axis meets the frame, in pixels from its corner."""
        return self.size[0] / 2 + self.camera.shift[0], self.size[1] / 2 + self.camera.shift[1]

    def centred(self, center: Floats, half_size: Floats) -> tuple[Floats, Floats]:
        """Boxes (3, n) in a space where the frame is centred on the axis and its pixels are square."""
        camera = self.camera
        if camera.stretch == 1 and not any(camera.shift):
            return center, half_size
        scale = np.array([[camera.stretch], [1], [1]])
        shear = np.array([*camera.shift, 0])[:, None] / camera.zoom
        return center * scale + center[2] * shear, half_size * scale + half_size[2] * np.abs(shear)

    @property
    def guard_pixels(self) -> int:
        return min(GUARD_BAND_FRAMES * max(self.size), GUARD_BAND_PIXELS)

    @cached_property
    def guard_planes(self) -> Floats:
        return self.planes(self.guard_pixels, self.guard_pixels)

    def planes(self, width: float, height: float) -> Floats:
        """Rows (a, b, c, d), with a x + b y + c z + d >= 0 inside a centred window of this many pixels."""
        rows = [(0.0, 0.0, 1.0, -self.near)]
        for x, y, pixels in ((1, 0, width), (-1, 0, width), (0, 1, height), (0, -1, height)):
            half = pixels / 2 / self.camera.zoom
            half += (x * self.camera.shift[0] + y * self.camera.shift[1]) / self.camera.zoom
            rows.append(
                (x, y, 0, half) if self.camera.orthographic else (x * self.camera.stretch, y, half, 0)
            )
        if self.camera.far is not None:
            rows.append((0, 0, -1, self.camera.far))
        return np.array(rows)

    def project(self, points: Floats) -> None:
        """Turn view-space points (3, n) into pixel x, pixel y and nearness, in place."""
        if self.camera.orthographic:
            points[:2] *= self.camera.zoom
            points[2] -= self.first_depth
            points[2] /= -self.unit
            points[2] += 2
        else:
            np.divide(self.unit, points[2], out=points[2])
            points[:2] *= points[2]
            points[:2] *= np.array([[self.camera.stretch], [1]]) * (self.camera.zoom / self.unit)
        points[:2] += np.array(self.center)[:, None]

    def depth_of(self, nearness: Floats) -> Floats:
        """The distance along the camera's axis, in world units; 0 for a nearness of 0, which is nothing."""
        with np.errstate(all="ignore"):
            ortho = self.camera.orthographic
            depth = (2 - nearness) * self.unit + self.first_depth if ortho else self.unit / nearness
        return np.where(nearness > 0, depth, 0)


def plane_distance(plane: Floats, points: Floats) -> Floats:
    """How far inside a plane view-space points (3 or more, ...) are, in no fixed unit."""
    first, *others = (points[axis] * plane[axis] for axis in range(3) if plane[axis])
    for term in others:
        first += term
    first += plane[3]
    distance: Floats = first
    return distance
