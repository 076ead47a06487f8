"""Overlapping shapes cut into areas that only touch, so that all can lie in one plane."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from render3d.geometry.polygons import Polygon, intersect, rings_of, subtract, unite
from render3d.limits import MAX_SVG_POINTS
from render3d.numeric.arrays import Floats, Ints
from render3d.world.objects.svg.paints import Paint, is_opaque, stacked

_WORK_A_POINT = 10  # cutting may handle each of the allowed points this often
_WORK_A_CROSSING = 100
_SAMPLED_EDGES = 32
_FEW_EDGES = 256


class Area(NamedTuple):
    polygons: list[Polygon]
    paint: Paint


class TooDetailed(Exception):
    def __str__(self) -> str:
        return (
            f"its outlines pass the limit of {MAX_SVG_POINTS:,} points; simplify it, or show it as a sprite"
        )


class Cutter:
    """Cuts areas, and raises once a drawing has taken more work than the limit allows."""

    def __init__(self) -> None:
        self._work = 0

    def count(self, rings: Iterable[Floats], times: int = _WORK_A_POINT) -> None:
        self._spend(times * sum(map(len, rings)))

    def filled(self, contours: list[Floats], rule: str) -> list[Polygon]:
        self.count(contours)
        self._spend(_WORK_A_CROSSING * _crossings(contours))
        return unite(contours, "evenodd" if rule == "evenodd" else "nonzero")

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK_A_POINT * MAX_SVG_POINTS:
            raise TooDetailed

    def within(self, areas: Iterable[Area], region: list[Polygon]) -> list[Area]:
        return [Area(left, area.paint) for area in areas if (left := self._common(area.polygons, region))]

    def flattened(self, areas: Sequence[Area]) -> list[Area]:
        """What shows of areas that are painted in order, with one area for each paint."""
        boxes = np.array([bounds(area.polygons) for area in areas]).reshape(-1, 4)
        opaque = np.array([is_opaque(area.paint) for area in areas], bool)
        pieces: list[list[Area]] = []  # what lies within each area, once those before it are painted
        for number, (polygons, paint) in enumerate(areas):
            near = _overlapping(boxes, boxes[number])
            hiding = [
                each for above in near[(near > number) & opaque[near]] for each in areas[above].polygons
            ]
            shown = self._without(polygons, hiding)
            covered: list[Polygon] = []
            for below in near[near < number].tolist() if shown and not opaque[number] else ():
                cut = []
                for piece in pieces[below]:
                    if common := self._common(piece.polygons, shown):
                        covered += piece.polygons
                        rest = self._without(piece.polygons, shown)
                        cut += [Area(common, stacked(piece.paint, paint)), Area(rest, piece.paint)]
                    else:
                        cut.append(piece)
                pieces[below] = [piece for piece in cut if piece.polygons]
            pieces.append([Area(rest, paint)] if (rest := self._without(shown, covered)) else [])
        alike: dict[Paint, list[Polygon]] = {}
        for piece in (piece for each in pieces for piece in each):
            alike.setdefault(piece.paint, []).extend(piece.polygons)
        united = [Area(unite(rings_of(polygons)), paint) for paint, polygons in alike.items()]
        return [area for area in united if area.polygons]

    def _common(self, polygons: list[Polygon], others: list[Polygon]) -> list[Polygon]:
        self.count(rings_of(polygons + others), 1)
        return intersect(polygons, others)

    def _without(self, polygons: list[Polygon], others: list[Polygon]) -> list[Polygon]:
        self.count(rings_of(polygons + others), 1)
        return subtract(polygons, others) if others else polygons


def bounds(polygons: Sequence[Polygon]) -> Floats:
    """The lowest x and y, then the highest."""
    points = np.concatenate([polygon[0] for polygon in polygons])
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def _crossings(contours: list[Floats]) -> int:
    """About how often a long outline crosses itself: a scribble's crossings grow with its length squared."""
    if sum(map(len, contours)) < _FEW_EDGES:
        return 0
    start = np.concatenate(contours)
    way = np.concatenate([np.roll(each, -1, axis=0) for each in contours]) - start
    found, step = 0, len(start) // _SAMPLED_EDGES
    for point, (across, down) in zip(start[::step], way[::step], strict=True):
        x, y = (start - point).T
        side, turn = across * y - down * x, across * way[:, 1] - down * way[:, 0]
        other = x * way[:, 1] - y * way[:, 0]
        found += int(np.count_nonzero((side * (side + turn) < 0) & (other * (other - turn) < 0)))
    return found * step // 2


def _overlapping(boxes: Floats, box: Floats) -> Ints:
    return np.flatnonzero((boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1))
