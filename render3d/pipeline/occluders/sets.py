"""Sorts a frame's instances into what blocks the environment's light, and a floor that reflects it.

What blocks it comes in sets, each of which gets maps of its own. So neither a huge wall nor a ball that rolls
away costs a product the detail of its shadow. The camera plays no part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.occluders.bounds import Bounds, bounds_of
from render3d.pipeline.occluders.floor import find_floor
from render3d.pipeline.occluders.groups import Group, group_occluders
from render3d.primitives import Instances
from render3d.shading.ibl.sky import Floor


class OccluderBatch(NamedTuple):
    meshes: MeshSet
    part: Ints
    matrix: Floats  # (n, 3, 4)
    opacity: Floats
    radius: Floats


@frozen(eq=False)
class OccluderSet:
    batches: Sequence[OccluderBatch]
    low: Floats  # (3,), of its box
    high: Floats
    # A sphere around it, which stays the same as its instances turn.
    center: Floats
    radius: float
    coarseness: float  # its voxels, to those that it would have alone
    area: float  # a rough estimate
    anchor: Floats | None  # (3,): a lone object takes its voxels and texels along, so none crawl

    def is_like(self, other: "OccluderSet") -> bool:
        """Whether the same maps serve both."""
        return self is other or (
            (self.radius, self.coarseness, self.anchor is None, len(self.batches))
            == (other.radius, other.coarseness, other.anchor is None, len(other.batches))
            and all(
                a.meshes is b.meshes and all(map(np.array_equal, a[1:], b[1:]))
                for a, b in zip(self.batches, other.batches, strict=True)
            )
        )


@frozen(eq=False)
class Occluders:
    sets: Sequence[OccluderSet]
    floor: Floor | None
    floor_height: float  # along `up`


def find_occluders(
    batches: Sequence[Instances], changing: Ints, up: Floats, may_have_floor: bool
) -> Occluders:
    """`changing` holds the `order` of each object that ever moves or changes."""
    bounds, starts = bounds_of(batches), np.cumsum([0, *(len(batch.order) for batch in batches)])
    found = find_floor(batches, starts, bounds, up) if may_have_floor else None
    chosen, groups = bounds.opacity > 0, []
    if found:
        # What is left of it has a set of its own, so that no other changes with its share.
        row, chosen[found.row] = found.row, False
        bounds.opacity[row] *= 1 - found.floor.share
        if bounds.opacity[row]:
            groups.append(Group(np.array([row]), bounds.center[row], float(bounds.radius[row])))
    groups += group_occluders(bounds, chosen, np.isin(bounds.order, changing))
    sets = [_gathered(batches, starts, bounds, each) for each in groups]
    return Occluders(sets, found.floor, found.height) if found else Occluders(sets, None, 0.0)


def _gathered(batches: Sequence[Instances], starts: Ints, bounds: Bounds, group: Group) -> OccluderSet:
    parts, chosen = [], group.rows
    by_batch = np.split(chosen, chosen.searchsorted(starts[1:-1]))
    for batch, start, rows in zip(batches, starts, by_batch, strict=False):
        if len(rows):
            part, matrix = batch.part[rows - start], batch.matrix[rows - start]
            parts.append(OccluderBatch(batch.meshes, part, matrix, bounds.opacity[rows], bounds.radius[rows]))
    centers, halves, radii = bounds.center[chosen], bounds.half_size[chosen], bounds.radius[chosen]
    is_lone = np.ptp(bounds.order[chosen]) == 0
    # The first of equal parts, however their sizes round.
    largest = np.argmax(radii >= radii.max() * 0.999)
    return OccluderSet(
        parts,
        (centers - halves).min(axis=0),
        (centers + halves).max(axis=0),
        group.center,
        group.radius,
        group.coarseness,
        float(4 * (radii * radii).sum()),
        np.concatenate([each.matrix[:, :, 3] for each in parts])[largest] if is_lone else None,
    )
