"""A binary space partition (BSP), which splits the scene into layers at the planes of its largest faces.

Sorting by centres paints a floor over the box that stands on it. But whatever the shapes, it is right to
paint what lies behind a plane, then what is in it, then what is in front. So each layer is split in three at
the plane of its largest face, pieces that cross the plane are cut, and the two outer layers are split in
their turn. Planes stay planes in (x, y, nearness), so this works on the canvas, where "in front" is "nearer".

No tree is stored: it is built breadth first, a whole level in each round of array operations, and only the
back-to-front sequence of its layers is kept. Splitting stops at a budget, and depth_sort.py orders the rest.
"""

from dataclasses import replace

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.numeric.corners import highest, lowest
from render3d.raster.pillow.pieces import NEARNESS, Pieces, X, Y, signed_area, slopes
from render3d.raster.pillow.shapes import LEAST_AREA, Shapes

_IN_PLANE = 1  # of three layers: behind, in and before the plane
# Past these budgets, what is left is sorted by centres.
_MOST_PLANES = 4096
_MOST_ROUNDS = 128
_VISITS, _VISITS_A_PIECE = 300_000, 8
# Among many faces, a plane is worth a round only if its face is many times the usual area, or large anyway.
_OUTSTANDING, _LARGE_AREA = 32, 1024
# On a curved surface each plane only peels off its own face. A layer is left to sorting once so many splits
# in a row have taken so few planes from it, if it has too many for the rounds and none of them stands out.
# It must hold one object alone, as another may cross the surface.
_PATIENCE, _PEELED, _ABOVE_THE_MEAN = 8, 4, 16
# How far from a plane still counts as in it: models and strokes come as float32.
_NEARNESS_TOLERANCE, _SAMPLE_TOLERANCE = 1e-6, 1 / 256


def partition(shapes: Shapes) -> Pieces:
    """The shapes' pieces, cut where they cross a plane, and with their layers."""
    active, splitters = shapes.pieces(), _splitters(np.abs(shapes.faces.area))
    rank = np.zeros(shapes.first_stroke + len(shapes.draw_list.strokes), np.intp)
    rank[splitters] = 1 + np.arange(len(splitters))
    done = []
    sequence: Ints = np.zeros(1, np.intp)  # the layers from far to near; each round numbers its own anew
    first, count, visits = 0, 1, _VISITS + _VISITS_A_PIECE * len(active)
    in_plane = [np.zeros(1, bool)]
    areas = np.append(0, np.abs(shapes.faces.area[splitters]))  # by rank
    order = shapes.per_shape("order")
    peelings, parents_planes = np.zeros(1, np.intp), np.full(1, np.inf)
    for _ in range(_MOST_ROUNDS):
        layer, ranks = active.layer - first, rank[active.shape_id]
        best = np.zeros(count, np.intp)
        np.maximum.at(best, layer, ranks)
        planes = np.bincount(layer, ranks > 0, count)
        ordinary = areas[best] * planes < _ABOVE_THE_MEAN * np.bincount(layer, areas[ranks], count)
        objects, one_of_them = order[active.shape_id], np.zeros(count, order.dtype)
        one_of_them[layer] = objects
        ordinary[layer[objects != one_of_them[layer]]] = False
        peelings = np.where(ordinary & (planes >= parents_planes - _PEELED), peelings + 1, 0)
        splits = (best > 0) & ((peelings < _PATIENCE) | (planes <= 2 * _MOST_ROUNDS))
        peelings, parents_planes = peelings[splits].repeat(3), planes[splits].repeat(3)
        visits -= len(active)
        if visits < 0 or not splits.any():
            break
        goes_on = splits[layer]
        done.append(active.where(~goes_on))
        active = active.where(goes_on)

        number = np.cumsum(splits) - 1
        active = replace(active, layer=number[active.layer - first])
        active = _split(shapes, active, splitters[best[splits] - 1])
        settled = active.layer % 3 == _IN_PLANE
        active = replace(active, layer=active.layer + first + count)
        done.append(active.where(settled))
        active = active.where(~settled)

        own = np.maximum(sequence - first, 0)
        parent = (sequence >= first) & splits[own]
        starts = np.where(parent, first + count + 3 * number[own], sequence)
        sequence = joined_ranges(starts, np.where(parent, 3, 1))
        first, count = first + count, 3 * int(number[-1] + 1)
        in_plane.append(np.arange(count) % 3 == _IN_PLANE)

    place = np.zeros(first + count, np.intp)
    place[sequence] = 2 * np.arange(len(sequence))
    pieces = Pieces.joined([*done, active])
    return replace(pieces, layer=(place + np.concatenate(in_plane))[pieces.layer])


def _splitters(area: Floats) -> Ints:
    """The faces whose planes may split the scene, the largest last."""
    index = np.arange(len(area))
    if len(area) > _MOST_PLANES:
        usual = np.partition(area, len(area) // 2)[len(area) // 2]
        index = np.flatnonzero(area > min(_OUTSTANDING * usual, _LARGE_AREA))
    return index[np.argsort(area[index], kind="stable")[-_MOST_PLANES:]]


def _split(shapes: Shapes, pieces: Pieces, splitters: Ints) -> Pieces:
    """Split layer n at the plane of `splitters[n]`, into the layers 3 n, 3 n + 1 and 3 n + 2."""
    corners = shapes.faces.corners.take(splitters, axis=2)
    planes = np.stack([*corners[:3, 0], *slopes(corners, corners[NEARNESS])])
    if len(splitters) > 1:
        planes = planes.take(pieces.layer, axis=1)
    height = _height(pieces.corners, planes)
    height[:, pieces.shape_id == splitters[pieces.layer]] = 0
    strokes = np.flatnonzero(pieces.shape_id >= shapes.first_stroke)
    if len(strokes):  # one that lies on the plane shows in its full width
        own_planes = planes.take(strokes, axis=1, mode="clip")
        height[:, strokes[~_height(shapes.stroke_ends(pieces.shape_id[strokes]), own_planes).any(axis=0)]] = 1

    before, behind = highest(height) > 0, lowest(height) < 0
    crosses = before & behind
    pieces = replace(pieces, layer=3 * pieces.layer + _IN_PLANE + before - behind)
    if not crosses.any():
        return pieces
    return Pieces.joined([pieces.where(~crosses), _cut(pieces.where(crosses), height[:, crosses])])


def _height(points: Floats, planes: Floats) -> Floats:
    """How much nearer than their planes points are; exactly 0 for those within the tolerance."""
    x, y, nearness, across, down = planes
    height: Floats = points[NEARNESS] - nearness - (points[X] - x) * across - (points[Y] - y) * down
    slack = _NEARNESS_TOLERANCE * points[NEARNESS] + _SAMPLE_TOLERANCE * (np.abs(across) + np.abs(down))
    height *= np.abs(height) > slack
    return height


def _cut(pieces: Pieces, height: Floats) -> Pieces:
    """Cut pieces that cross their plane into three triangles, in the layers on either side of it."""
    before: Bools = height > 0
    tip_before = before.sum(axis=0) == 1
    first = np.argmax(before == tip_before, axis=0)
    tip, left, right = pieces.turned(first).swapaxes(0, 1)
    at_tip, at_left, at_right = height[(first + np.arange(3)[:, None]) % 3, np.arange(len(pieces))]
    on_left = tip + (left - tip) * (at_tip / (at_tip - at_left))
    on_right = tip + (right - tip) * (at_tip / (at_tip - at_right))
    step = np.where(tip_before, 1, -1)
    tips, bases = replace(pieces, layer=pieces.layer + step), replace(pieces, layer=pieces.layer - step)
    parts = Pieces.joined(
        [
            tips.part(tip, on_left, on_right),
            bases.part(on_left, left, right),
            bases.part(on_left, right, on_right),
        ]
    )
    return parts.where(np.abs(signed_area(parts.corners)) > LEAST_AREA)
