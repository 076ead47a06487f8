"""The record of a finished shadow map."""

import numpy as np

from render3d.jit.lanes import Lanes
from render3d.jit.records import Record, inline, pointer


class ShadowMap(Record):
    sun: int
    nearness: Lanes = pointer(np.float32)
    size: int
    nearness_step: float
    transform: Lanes = inline(np.float32, 12)
