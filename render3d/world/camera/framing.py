"""Automatic framing: where a camera must stand to show everything, large and in the middle of the frame.

The camera's orientation is given, so only its position is sought, and that has a closed form:

1. A body is inside the view frustum if it is inside each of the frustum's four side planes.
2. The body's support function h(d), the largest d . p over its points p, tells where a plane with normal d
   touches it. `probes` lists the normals, and support.py evaluates h.
3. The left and right touching planes cross in a line, and so do the top and bottom ones. `fit` puts the eye
   at the depth of whichever line is farther back, then centres the body along the other axis.

The support function of a union is the largest of its members', so one fit serves a whole animation.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from render3d.geometry.transforms import length, transform_directions
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos

FILL = 0.9  # the share of the frame's width or height that a fit fills
CLEARANCE = 0.05  # of a body's size, or a needle that points at the camera would touch it
BOX_DIRECTIONS = np.concatenate([np.eye(3), -np.eye(3)])

# Azimuth and elevation: the usual view, then those tried for a body that it would show edge-on.
_VIEWS = np.array([(32.0, 22.0), (32.0, 46.0), (-32.0, 22.0), (62.0, 22.0)])
_AREA_GAIN_TO_TURN = 1.6  # how many times larger the body must look from another view
# Frustums this much narrower than the lens are measured too, to centre the body along the axis with room.
_NARROWING = (1.0, 0.5, 0.0)


def orbit_axes(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Right, up and forward, as rows, of a camera that looks inward. At (0, 0) it stands on +Z."""
    (sa, se), (ca, ce) = sincos(np.broadcast_arrays(azimuth, elevation))
    rows = ((ca, 0 * ca, -sa), (-se * sa, ce, -se * ca), (-ce * sa, -se, -ce * ca))
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def to_world(axes: Floats, vectors: Floats) -> Floats:
    """Vectors given as amounts of right, up and forward, in world space."""
    return transform_directions(np.swapaxes(axes, -1, -2), vectors)


@cache
def _silhouette_directions() -> tuple[Floats, float]:
    """Directions all round the frame of each of the views, and the cosine between neighbours."""
    sine, cosine = sincos(np.arange(16) * 22.5)
    fan = np.stack([cosine, sine, 0 * sine], axis=-1)
    return to_world(orbit_axes(*_VIEWS.T)[:, None], fan).reshape(-1, 3), float(cosine[1])


def three_quarter_view(support: Callable[[Floats], Floats]) -> tuple[float, float]:
    """The azimuth and elevation of a three-quarter view that does not show a flat body edge-on.

    It compares the areas of the body's silhouettes, estimated from their widths.
    """
    directions, cosine = _silhouette_directions()
    widths = support(directions).reshape(len(_VIEWS), 2, -1).sum(axis=1)
    # But for a factor, the area of the polygon that has these widths.
    areas = (widths * (np.roll(widths, 1, axis=1) - widths * cosine)).sum(axis=1)
    areas[0] *= _AREA_GAIN_TO_TURN
    azimuth, elevation = _VIEWS[np.argmax(areas) if np.isfinite(areas).all() else 0]
    return float(azimuth), float(elevation)


def side_zoom(box: Floats, size: tuple[int, int], turning: bool) -> float:
    """The pixels a unit at which a box this large fits the frame from all sides, even `turning` about Y."""
    x, y, z = box.tolist()
    if turning:
        x = z = float(length(np.array([x, 0, z])))
    return FILL / (max(max(x, z) / size[0], max(y, z) / size[1]) or 1 / size[1])


def probes(slopes: tuple[float, float]) -> Floats:
    """The directions, in the camera's own axes, in which `fit` needs the body's support function.

    `slopes` are the tangents of half the horizontal and vertical angles of view: 0 if orthographic.
    """
    across, high = (slope * FILL for slope in slopes)
    sides = [(1, 0, across), (-1, 0, across), (0, 1, high), (0, -1, high)]
    planes = [(x, y, -slope * share) for x, y, slope in sides for share in _NARROWING]
    return np.array([*planes, (0, 0, 1), (0, 0, -1)], np.float64)


def fit(
    support: Floats,
    slopes: tuple[float, float],
    near: float = 0.0,
    slide: bool = True,
    clearance: float = CLEARANCE,
) -> Floats:
    """The camera's position in its own axes, from the origin of `support`, which has a value for each probe.

    Unless it may `slide`, the camera keeps that origin in the middle of the frame.
    """
    sides = support[:-2].reshape(2, 2, len(_NARROWING))  # by axis, sign and narrowing
    size = float(length(np.array([*sides[:, :, -1].sum(axis=1), support[-2] + support[-1]]))) or 1.0
    depth = -support[-1] - max(clearance * size, 1.01 * near)
    if slopes[1]:
        for (positive, negative), slope in zip(sides[:, :, 0], slopes, strict=True):
            half = (positive + negative) / 2 if slide else max(positive, negative)
            depth = min(depth, -half / (slope * FILL))
    if not slide:
        return np.array([0, 0, depth])
    x, y = (_middle(side, slope * FILL * depth) for side, slope in zip(sides, slopes, strict=True))
    return np.array([x, y, depth])


def _middle(side: Floats, spread: float) -> float:
    """The sideways place from which the body spans the same angle to both sides."""
    overhang = side.sum(axis=0) / 2 + spread * np.array(_NARROWING)
    middle = (side[0] - side[1]) / 2
    for wide, narrow in pairwise(range(len(_NARROWING))):
        if overhang[wide] < 0 <= overhang[narrow]:
            share = overhang[wide] / (overhang[wide] - overhang[narrow])
            return float(middle[wide] + share * (middle[narrow] - middle[wide]))
    return float(middle[0])
