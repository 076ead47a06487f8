"""Decides which instances share a set of height maps.

A set's voxels grow with it, and whenever they change, all its shadows twitch. So what never changes is kept
apart from what does, and either kind is parted by size and then by place. Each set costs every pixel time.
"""

from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import length
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.occluders.bounds import SIZE_GAP, Bounds, ramp, sphere_around

_MOST_SIZES = 3
_MOST_GROUPS = 4  # of either kind
_CLOUD = 40  # an object of more instances may spread far, so it is kept apart from things of their size
_FEW = 3  # so many changing objects of one size part as soon as they do not touch
_FAR = 0.6  # of a group's reach: the gap at which any objects part
_ALIKE = 4.0, SIZE_GAP  # ratios of sizes: a ramp


class Group(NamedTuple):
    rows: Ints  # of the bounds
    center: Floats  # of a sphere around it
    radius: float
    coarseness: float = 1.0  # 1 to 2: its voxels, to those that it would have alone


def group_occluders(bounds: Bounds, chosen: Bools, changes: Bools) -> list[Group]:
    size = np.where(np.bincount(bounds.order)[bounds.order] > _CLOUD, bounds.size / SIZE_GAP**4, bounds.size)
    groups, yielding = [], []
    for moving in (False, True):
        classes = _by_size(np.flatnonzero(chosen & (changes == moving)), size)
        spare = _MOST_GROUPS - len(classes)
        for rows in classes:
            pieces, are_few = _by_place(rows, bounds, moving, spare)
            spare -= len(pieces) - 1
            groups += [
                Group(each, *sphere_around(bounds.center[each], bounds.radius[each])) for each in pieces
            ]
            yielding += [are_few, *[True] * (len(pieces) - 1)]
    sizes, radii = np.array([size[each.rows].max() for each in groups]), np.array([g.radius for g in groups])
    return [
        each._replace(coarseness=_coarseness(index, sizes, radii)) if yielding[index] else each
        for index, each in enumerate(groups)
    ]


def _coarseness(index: int, sizes: Floats, radii: Floats) -> float:
    """As if it lay beside another of its size, wherever that is. So parting the two costs little more."""
    alike = ramp(np.maximum(sizes / sizes[index], sizes[index] / sizes), *_ALIKE)
    return 1 + float(np.delete(alike * np.minimum(radii / radii[index], 1), index).max(initial=0))


def _by_size(rows: Ints, size: Floats) -> list[Ints]:
    """From large to small."""
    if not len(rows):
        return []
    ranked = np.sort(size[rows])[::-1]
    cuts = ranked[:-1][ranked[:-1] > SIZE_GAP * ranked[1:]][: _MOST_SIZES - 1]
    number = (size[rows] < cuts[:, None]).sum(axis=0)
    return [rows[number == index] for index in range(len(cuts) + 1)]


def _by_place(rows: Ints, bounds: Bounds, moving: bool, most_cuts: int) -> tuple[list[Ints], bool]:
    """Whole objects, outliers last; and whether they are a few that move."""
    order = bounds.order[rows]
    number = (np.cumsum(np.bincount(order) > 0) - 1)[order]
    count = int(number.max()) + 1
    are_few = moving and count <= _FEW
    if count == 1:
        return [rows], are_few
    # A sphere for each object, which turns with it.
    places, radii = bounds.center[rows], np.zeros(count)
    centers = np.array([np.bincount(number, each) for each in places.T]).T / np.bincount(number)[:, None]
    np.maximum.at(radii, number, length(places - centers[number]) + bounds.radius[rows])
    piece = np.minimum(_touching(centers, radii) if are_few else _outlying(centers, radii), most_cuts)
    return [rows[piece[number] == index] for index in range(piece.max() + 1)], are_few


def _touching(centers: Floats, radii: Floats) -> Ints:
    """A number for each of up to three spheres, which those share that touch, or that touch the same."""
    touch = length(centers[:, None] - centers) <= radii[:, None] + radii
    return np.unique((touch[:, None] & touch).any(axis=2).argmax(axis=1), return_inverse=True)[1]


def _outlying(centers: Floats, radii: Floats) -> Ints:
    """1 for the spheres beyond a wide empty shell around the midmost one, and 0 for those within all such."""
    distances = length(centers - centers[np.argmin(length(centers - centers.mean(axis=0)))])
    near, far = np.sort(distances - radii), np.sort(distances + radii)
    gaps = near[1:] - far[:-1]
    outlying = np.zeros(len(radii), np.intp)
    if gaps.max(initial=0) > _FAR * far[-1]:
        inner = distances + radii <= far[gaps.argmax()]
        outlying[~inner], outlying[inner] = 1, _outlying(centers[inner], radii[inner])
    return outlying
