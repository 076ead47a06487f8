"""Which way faces are wound: against their neighbours, or against a face in the same place."""

import numpy as np

from render3d.geometry.welding import distinct, first_equal, row_keys, value_keys
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges

ALONE, FRONT, BACK = range(3)


def miswound(triangles: Ints) -> Bools:
    """The faces to turn over, so that each connected surface is wound as its first face is."""
    count = len(triangles)
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    firsts, edges = distinct(row_keys([np.minimum(starts, ends), np.maximum(starts, ends)]))
    # Only an edge of exactly two faces says how they belong together.
    is_second = (np.bincount(edges).take(edges) == 2) & (firsts.take(edges) != np.arange(len(edges)))
    second = np.flatnonzero(is_second & (starts != ends))
    first = firsts.take(edges.take(second))
    # Face n has the sides 2n and 2n + 1. Neighbours that run the same way join opposite sides.
    a, b = first // 3 * 2, second // 3 * 2 + (starts.take(first) == starts.take(second))
    sheets = _components(np.append(a, a ^ 1), np.append(b, b ^ 1), 2 * count)
    return sheets[::2] > sheets[1::2]


def _components(a: Ints, b: Ints, count: int) -> Ints:
    """For each node, the lowest one that the links from `a` to `b` join it to."""
    roots = np.arange(count)
    while len(a):
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := roots.take(roots), roots):
            roots = above
        a, b = roots.take(a), roots.take(b)
        a, b = a[a != b], b[a != b]
    return roots


def paired_sides(positions: Floats, corners: Ints, counts: Ints) -> Ints | None:
    """ALONE for each polygon, but FRONT or BACK if another has its corners in reverse. None if none has."""
    places = value_keys(positions)
    places = row_keys([places, places])  # mixed once more, so that their sums do not collide
    if (counts == 3).all():
        sums = places[corners[::3]] + places[corners[1::3]] + places[corners[2::3]]
    else:
        sums = np.diff(np.append(np.uint64(0), places[corners]).cumsum()[np.append(0, np.cumsum(counts))])
    if np.diff(np.sort(sums)).all():
        return None
    first, starts = first_equal(sums), np.cumsum(counts) - counts
    if not len(chosen := np.flatnonzero((np.bincount(first).take(first) > 1) & (counts > 2))):
        return None
    lengths = counts.take(chosen).astype(np.intp)
    here, offsets = joined_ranges(starts.take(chosen), lengths), np.cumsum(lengths) - lengths
    following = here + 1
    following[offsets + lengths - 1] = here[offsets]
    ends = places.take(corners.take(here)), places.take(corners.take(following))
    forward, backward = (np.add.reduceat(row_keys([a, b, a]), offsets) for a, b in (ends, ends[::-1]))
    first = first_equal(np.append(forward, backward)).reshape(2, -1)
    paired = (first[1] < len(chosen)) & (forward != backward)
    sides = np.zeros(len(counts), np.int32)
    sides[chosen[paired]] = np.where(first[0] < first[1], FRONT, BACK)[paired]
    return sides if paired.any() else None
