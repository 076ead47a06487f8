"""Cuts triangles and segments at planes, in view space.

A cut always runs from the inside end to the outside one, so triangles that share an edge get the very same
new vertex and stay watertight.
"""

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.view import plane_distance


def outside_codes(points: Floats, planes: Floats) -> Ints:
    """For each point (3, ...), a bit for each plane that it lies outside."""
    codes = np.zeros(points.shape[1:], np.uint8)
    for bit, plane in enumerate(planes):
        codes |= (plane_distance(plane, points) < 0).view(np.uint8) << np.uint8(bit)
    return codes


def clip_triangles(corners: Floats, planes: Floats) -> tuple[Floats, Ints]:
    """Clip triangles of shape (values, n, 3), whose first three values are the position.

    Gives the pieces, in order and wound as before, and the triangle that each came from.
    """
    source: Ints = np.arange(corners.shape[1])
    for plane in planes:
        inside = plane_distance(plane, corners) >= 0
        if inside.all():
            continue
        count = inside.sum(axis=1)
        whole, cut = np.flatnonzero(count == 3), np.flatnonzero(count % 3)
        tip_inside = count[cut] == 1
        # Turn each triangle so that the corner alone on its side comes first.
        tip = np.argmax(inside[cut] == tip_inside[:, None], axis=1)
        turned = corners[:, cut[:, None], (tip[:, None] + np.arange(3)) % 3]
        crossings = _crossing(turned[..., :1], turned[..., 1:], tip_inside[:, None], plane)
        # Corners 0 to 2 are the triangle's; 3 and 4 lie on its edges from the tip.
        five = np.concatenate([turned, crossings], axis=2)
        tips, bases = five[:, tip_inside], five[:, ~tip_inside]
        pieces = [corners[:, whole], tips[..., [0, 3, 4]], bases[..., [3, 1, 2]], bases[..., [3, 2, 4]]]
        corners = np.concatenate(pieces, axis=1)
        source = source[np.concatenate([whole, cut[tip_inside], cut[~tip_inside], cut[~tip_inside]])]
    in_order = np.argsort(source, kind="stable")
    return corners[:, in_order], source[in_order]


def clip_segments(start: Floats, end: Floats, planes: Floats) -> Bools:
    """Clip segments (3, n) in place, and tell which have a part left."""
    kept = np.ones(start.shape[1], bool)
    for plane in planes:
        start_inside, end_inside = plane_distance(plane, start) >= 0, plane_distance(plane, end) >= 0
        kept &= start_inside | end_inside
        cut = np.flatnonzero(kept & (start_inside != end_inside))
        if len(cut):
            forward = start_inside[cut]
            crossing = _crossing(start[:, cut], end[:, cut], forward, plane)
            end[:, cut[forward]] = crossing[:, forward]
            start[:, cut[~forward]] = crossing[:, ~forward]
    return kept


def _crossing(first: Floats, second: Floats, first_inside: Bools, plane: Floats) -> Floats:
    inner, outer = np.where(first_inside, first, second), np.where(first_inside, second, first)
    inner_distance, outer_distance = plane_distance(plane, inner), plane_distance(plane, outer)
    crossing: Floats = inner + (outer - inner) * (inner_distance / (inner_distance - outer_distance))
    return crossing
