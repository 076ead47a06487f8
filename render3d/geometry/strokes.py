"""The outlines of stroked polylines, with SVG's joins, caps and dashes."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats

_FLAT_COSINE = 0.993  # arcs are halved until their steps turn by under 7 degrees


class Polyline(NamedTuple):
    points: Floats  # (n, 2)
    closed: bool

    @property
    def path(self) -> Floats:
        """The points, with the first again if it is closed."""
        return np.concatenate([self.points, self.points[:1]]) if self.closed else self.points

    @property
    def distances(self) -> Floats:
        """From the start to each point of `path`."""
        steps = np.diff(self.path, axis=0)
        return np.cumsum([0, *np.sqrt((steps * steps).sum(axis=1))])

    @property
    def length(self) -> float:
        return float(self.distances[-1])


class Stroke(NamedTuple):
    width: float
    join: str = "miter"  # or "round" or "bevel"
    cap: str = "butt"  # or "round" or "square"
    miter_limit: float = 4


def stroke_contours(line: Polyline, stroke: Stroke) -> list[Floats]:
    """Contours that fill the stroke by the nonzero rule."""
    points = _distinct(line, stroke.width * 1e-6)
    if len(points) == 1:  # a dot, which is all caps
        ends = [_cap(points[0], np.array([way, 0.0]), stroke) for way in (1, -1)]
        return [np.array(ends[0] + ends[1])]
    sides = [_side(each, line.closed, stroke) for each in (points, points[::-1])]
    return [np.array(side) for side in sides] if line.closed else [np.array(sides[0] + sides[1])]


def dashes(line: Polyline, pattern: Sequence[float], offset: float) -> Iterator[Polyline]:
    """`pattern` has the lengths of dashes and gaps in turn, and a positive sum."""
    points, along = line.path, line.distances
    pattern = [*pattern, *pattern]  # so that the count is even
    start, first = -(offset % float(np.sum(pattern))), None
    for number, length in enumerate(cycle(pattern)):
        if start >= along[-1]:
            break
        if number % 2 == 0 and (start + length > 0 or start == 0):
            # A dash of no length keeps a little, which gives its caps their direction.
            low, high = max(start, 0), min(start + max(length, along[-1] * 1e-5), along[-1])
            places = [low, *along[np.searchsorted(along, low, "right") : np.searchsorted(along, high)], high]
            dash = np.column_stack([np.interp(places, along, axis) for axis in points.T])
            if line.closed and low == 0:
                first = dash
            elif first is not None and high == along[-1]:  # it runs on through the start
                yield Polyline(np.concatenate([dash, first]), False)
                first = None
            else:
                yield Polyline(dash, False)
        start += length
    if first is not None:
        yield Polyline(first, False)


def _distinct(line: Polyline, near: float) -> Floats:
    points = line.points[np.r_[True, np.abs(np.diff(line.points, axis=0)).max(axis=1, initial=0) > near]]
    repeats_start = line.closed and len(points) > 1 and np.abs(points[-1] - points[0]).max() <= near
    return points[:-1] if repeats_start else points


def _side(points: Floats, closed: bool, stroke: Stroke) -> list[Floats]:
    """The right side of the stroke and, if the line is open, the cap at its end."""
    steps = np.roll(points, -1, axis=0) - points
    ways = steps / np.maximum(np.sqrt((steps * steps).sum(axis=1, keepdims=True)), 1e-300)
    normals = ways[:, ::-1] * (1, -1)
    corners = range(len(points)) if closed else range(1, len(points) - 1)
    side = [
        points[at] + offset * (stroke.width / 2)
        for at in corners
        for offset in _join(normals[at - 1], normals[at], stroke)
    ]
    return side if closed else side + _cap(points[-1], ways[-2], stroke)


def _join(before: Floats, after: Floats, stroke: Stroke) -> list[Floats]:
    """Offsets from a corner, in half widths, from the normals of its two sides."""
    cosine = before[0] * after[0] + before[1] * after[1]
    if before[0] * after[1] < before[1] * after[0]:
        return [before, before * 0, after]  # through the middle, so that a tight turn leaves no hole
    if cosine > _FLAT_COSINE or (
        stroke.join == "miter" and (1 + cosine) * stroke.miter_limit * stroke.miter_limit >= 2
    ):
        return [(before + after) / (1 + cosine)]
    return [before, *(_arc(before, after) if stroke.join == "round" or cosine > 0.96 else ()), after]


def _cap(point: Floats, way: Floats, stroke: Stroke) -> list[Floats]:
    right = way[::-1] * (1, -1)
    between = {"round": _arc(right, -right), "square": [right + way, way - right]}.get(stroke.cap, [])
    return [point + offset * (stroke.width / 2) for offset in (right, *between, -right)]


def _arc(start: Floats, end: Floats) -> list[Floats]:
    """Unit vectors between two others, counter-clockwise."""
    if start[0] * end[0] + start[1] * end[1] > _FLAT_COSINE:
        return []
    middle = (end - start)[::-1] * (1, -1)
    middle /= np.sqrt((middle * middle).sum())
    return [*_arc(start, middle), middle, *_arc(middle, end)]
