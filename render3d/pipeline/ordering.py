"""Depth ordering."""

import numpy as np

from render3d.numeric.arrays import Floats, Ints


def far_to_near(nearness: Floats, order: Ints) -> Ints:
    """The indices that sort by positive nearness, then by scene order, then by index."""
    by_order = np.argsort(order, kind="stable") if (order[1:] < order[:-1]).any() else None
    depths = nearness if by_order is None else nearness[by_order]
    # Positive floats sort as their bits do. With the index in the low half no two keys are equal, so numpy's
    # fastest sort, ten times as fast as its stable one, gives the same result on every CPU.
    keys = depths.astype(np.float32).view(np.int32).astype(np.int64) << 32
    keys |= np.arange(len(keys))
    keys.sort()
    index: Ints = keys & 0xFFFFFFFF
    return index if by_order is None else by_order[index]
