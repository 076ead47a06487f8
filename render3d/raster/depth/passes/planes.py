"""The record of the kernels that find what lies at each pixel's centre."""

import numpy as np

from render3d.jit.lanes import Lanes, ints, load, store_where
from render3d.jit.records import Record, inline, pointer
from render3d.raster.depth.records.tile import DEPTH_TIE

SOLID = 0.5  # the least alpha of what counts
NO_FACE = -1


class Hits(Record):
    """Planes with rows of `stride` pixels, a multiple of LANES. The first three start as zeros."""

    stride: int
    nearness: Lanes = pointer(np.int32)
    owner: Lanes = pointer(np.int32)  # 1 + the `order` of the object
    face: Lanes = pointer(np.int32)  # twice the face, plus 1 if it is smooth; or NO_FACE
    labels: bool  # whether those two are wanted
    depth: Lanes = pointer(np.float32)
    normal: Lanes = pointer(np.float32)  # three values a pixel
    to_world: Lanes = inline(np.float32, 9)
    unit: Lanes = inline(np.float64, 2)  # the view's, and its first depth


def keep_nearest(hits: Hits, at: int, inside: Lanes, nearness: Lanes, order: int, face: int) -> None:
    """Of two things at one depth, the later in the scene wins."""
    lead = nearness - load(hits.nearness, at)
    wins = inside & (lead >= -DEPTH_TIE)
    if hits.labels:
        wins &= (lead > DEPTH_TIE) | (load(hits.owner, at) <= order + 1)
        store_where(hits.owner, at, wins, ints(order + 1))
        store_where(hits.face, at, wins, ints(face))
    store_where(hits.nearness, at, wins, nearness)
