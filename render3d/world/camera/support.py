"""The support function of primitives: for a direction d, the largest d . p over all their points p.

It is all that framing needs to know of them. Meshes are searched by branch and bound, down a tree of three
levels: the bounding boxes of parts, those of grid cells of vertices, and the vertices. A box gives an upper
bound on the answer and, being tight, a lower one too. Only boxes whose upper bound beats the best lower bound
so far are opened.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import dot, length, transform_directions, transform_points
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.primitives import Discs, Instances, Primitives

# When more boxes than this tie for outermost, each is a small share of the whole, and stands in for its
# contents.
_SEARCH_WIDTH = 100_000
_MOST_VIEWS_WIDENING = 10
_FEW_PARTS = 16
_CELLS_COST = 24  # sorting a vertex into a cell takes as long as measuring it in this many directions
_SEARCH_COST = 200_000  # any search takes as long as measuring this many pairs of a vertex and a direction
_BLOCK = 1 << 16  # pairs of a sphere and a direction that are measured at once


@frozen(eq=False)
class _Boxes:
    """Tight boxes, each around a run of the next level's items."""

    middle: Floats  # (3, n)
    half: Floats  # (3, n)
    starts: Ints  # (n + 1,)

    @staticmethod
    def between(low: Floats, high: Floats, starts: Ints) -> "_Boxes":
        return _Boxes((low + high).T / 2, (high - low).T / 2, starts)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)


@frozen(eq=False)
class _BoxTree:
    """A bounding volume hierarchy over the vertices of a mesh set."""

    levels: list[_Boxes]  # the parts, then their cells if any part is large
    vertices: Floats  # (3, n)


class SupportFunction:
    """Evaluates support functions, and caches the box tree of each mesh set for as long as that lives."""

    def __init__(self) -> None:
        self._trees: WeakKeyDictionary[MeshSet, _BoxTree] = WeakKeyDictionary()
        self._seen: WeakSet[MeshSet] = WeakSet()

    def evaluate(self, primitives: Iterable[Primitives], directions: Floats) -> Floats:
        """For each direction d of shape (k, 3), the largest d . p of any point p; -inf if there is none."""
        best = np.full(len(directions), -np.inf)
        for batch in primitives:
            if isinstance(batch, Instances):
                self.extend(best, batch.meshes, batch.part, batch.matrix, directions)
            elif isinstance(batch, Discs):
                radius = np.broadcast_to(0.0 if batch.in_pixels else batch.radius, len(batch.center))
                _extend_by_spheres(best, batch.center, radius, directions)
            else:
                ends = np.concatenate([batch.start, batch.end])
                _extend_by_spheres(best, ends, np.zeros(len(ends)), directions)
        return best

    def extend(
        self, best: Floats, meshes: MeshSet, part: Ints, matrix: Floats, directions: Floats, views: int = 1
    ) -> None:
        """Raise `best` to the support of placed parts, which may be those of several `views` together."""
        is_new = meshes not in self._seen
        self._seen.add(meshes)
        # A mesh that bends is another in each frame, so nothing that is learnt of it would be used again.
        is_brief = is_new and len(part) <= _FEW_PARTS and len(directions) * _repeats(part) <= _CELLS_COST
        if is_brief or (len(part) == 1 and meshes.positions.shape[1] * len(directions) <= _SEARCH_COST):
            _extend_by_vertices(best, meshes, part, matrix, directions)
            return
        if meshes not in self._trees:
            self._trees[meshes] = _build_tree(meshes)
        tree = self._trees[meshes]
        width = _SEARCH_WIDTH * min(views, _MOST_VIEWS_WIDENING)
        width += len(directions) * min(tree.vertices.shape[1], _SEARCH_WIDTH)
        direction, instance = _candidates(best, part, matrix, tree.levels[0], directions)
        pairs = _in_local_space(matrix[instance], directions[direction])
        item = part[instance, None]  # (pairs, 1), or (1, n) when every pair has the same n items
        for boxes in tree.levels:
            middle = _along(boxes.middle.take(item, axis=1), pairs)
            x, y, z = boxes.half.take(item, axis=1) * np.abs(pairs[:3])
            spread = x + y + z
            most = middle + spread
            # A vertex touches every side of a tight box.
            np.maximum.at(
                best, direction, (middle + 2 * np.maximum(np.maximum(x, y), z) - spread).max(axis=1)
            )
            open_ = np.flatnonzero(most > best[direction, None])
            if not len(open_):
                return
            pair, column = np.divmod(open_, most.shape[1])
            direction, pairs = direction[pair], pairs.take(pair, axis=1)
            item = item.take(pair if len(item) > 1 else column)
            sizes = boxes.sizes[item]
            if sizes.sum() > width:
                np.maximum.at(best, direction, most.take(open_))
                return
            if (item == item[0]).all():
                item = joined_ranges(boxes.starts[item[:1]], sizes[:1])[None]
            else:
                direction, pairs = np.repeat(direction, sizes), np.repeat(pairs, sizes, axis=1)
                item = joined_ranges(boxes.starts[item], sizes)[:, None]
        np.maximum.at(best, direction, _along(tree.vertices.take(item, axis=1), pairs).max(axis=1))


def _repeats(part: Ints) -> int:
    """The most times that any one part is placed."""
    return int(np.bincount(part).max(initial=0))


def _in_local_space(matrix: Floats, directions: Floats) -> Floats:
    """Directions in their instances' own spaces, as (4, n, 1): three components, and the shift."""
    pairs: Floats = dot(np.swapaxes(matrix, 1, 2), directions[:, None]).T[..., None]
    return np.ascontiguousarray(pairs)


def _extend_by_vertices(
    best: Floats, meshes: MeshSet, part: Ints, matrix: Floats, directions: Floats
) -> None:
    step = max(1, _BLOCK // len(directions))
    for number, placed in zip(part.tolist(), matrix, strict=True):
        pairs = _in_local_space(placed[None], directions)
        points = meshes.positions[:, meshes.vertex_starts[number] : meshes.vertex_starts[number + 1]]
        for start in range(0, points.shape[1], step):
            np.maximum(best, _along(points[:, start : start + step], pairs).max(axis=1), out=best)


def _along(points: Floats, pairs: Floats) -> Floats:
    """The dot products of points with directions in their own space, plus each instance's shift."""
    total: Floats = points[0] * pairs[0]
    total += points[1] * pairs[1]
    total += points[2] * pairs[2]
    total += pairs[3]
    return total


def _candidates(
    best: Floats, part: Ints, matrix: Floats, parts: _Boxes, directions: Floats
) -> tuple[Ints, Ints]:
    """The pairs of a direction and an instance whose bounding sphere could be outermost in it."""
    if len(part) == 1:
        return np.arange(len(directions)), np.zeros(len(directions), np.intp)
    centers = transform_points(matrix, parts.middle.take(part, axis=1).T)
    radii = length(transform_directions(np.abs(matrix), parts.half.take(part, axis=1).T))
    step = max(1, _BLOCK // len(radii))
    found = []
    for start in range(0, len(directions), step):
        block = directions[start : start + step, None]
        along, slack = dot(centers, block), radii * length(block)
        least = np.maximum(best[start : start + step], (along - slack).max(axis=1))
        found.append(np.flatnonzero(along + slack >= least[:, None]) + start * len(radii))
    return np.divmod(np.concatenate(found), len(radii))


def _extend_by_spheres(best: Floats, centers: Floats, radii: Floats, directions: Floats) -> None:
    step = max(1, _BLOCK // len(directions))
    for start in range(0, len(radii), step):
        block = slice(start, start + step)
        along = dot(centers[block], directions[:, None]) + radii[block] * length(directions)[:, None]
        np.maximum(best, along.max(axis=1), out=best)


def _build_tree(meshes: MeshSet) -> _BoxTree:
    starts = meshes.vertex_starts
    low, high = meshes.bounds
    large = np.flatnonzero(np.diff(starts) > 256)
    if not len(large):
        return _BoxTree([_Boxes.between(low, high, starts)], meshes.positions)
    vertices = meshes.positions.copy()
    cuts = [starts]
    for part in large:
        points = vertices[:, starts[part] : starts[part + 1]]
        cuts.append(starts[part] + _sort_into_cells(points, low[part], high[part]))
    cell_starts = np.flatnonzero(np.bincount(np.concatenate(cuts)))  # np.unique would import numpy.ma
    cells = _Boxes.between(
        np.minimum.reduceat(vertices, cell_starts[:-1], axis=1).T,
        np.maximum.reduceat(vertices, cell_starts[:-1], axis=1).T,
        cell_starts,
    )
    return _BoxTree([_Boxes.between(low, high, np.searchsorted(cell_starts, starts)), cells], vertices)


def _sort_into_cells(points: Floats, low: Floats, high: Floats) -> Ints:
    """Reorder `points`, of shape (3, n), by the cell of a grid; return where the cell changes."""
    side = min(32, math.isqrt(math.isqrt(points.shape[1])))
    cell = np.zeros(points.shape[1], np.uint16)  # sorted by radix, in linear time
    for row, first, last in zip(points, low, high, strict=True):
        if 0 < last - first < np.inf:
            cell *= side
            cell += ((row - first) / (last - first) * (side - 0.001)).astype(np.uint16)
    order = np.argsort(cell, kind="stable")
    for row in points:
        row[:] = row[order]
    return np.flatnonzero(np.diff(cell[order])) + 1
