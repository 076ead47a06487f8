"""Some of the items of a batch of primitives."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from render3d.numeric.arrays import Bools, Ints
from render3d.primitives import Primitives

_Batch = TypeVar("_Batch", bound=Primitives)


def subset(batch: _Batch, rows: Bools | Ints) -> _Batch:
    """Lines are not renumbered, so their joints no longer hold."""
    arrays: dict[str, Any] = {
        name: each[rows] for name, each in vars(batch).items() if isinstance(each, np.ndarray)
    }
    return replace(batch, **arrays)
