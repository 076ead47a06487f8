"""Some of the items of a batch of primitives."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from render3d.numeric.arrays import Bools, Ints
from render3d.primitives import Lines, Primitives

_Batch = TypeVar("_Batch", bound=Primitives)


def subset(batch: _Batch, rows: Bools | Ints) -> _Batch:
    """Lines keep their joints with those that are among the rows."""
    arrays: dict[str, Any] = {
        name: each[rows] for name, each in vars(batch).items() if isinstance(each, np.ndarray)
    }
    if isinstance(batch, Lines):
        numbers = np.full(len(batch.order) + 1, -1)
        numbers[:-1][rows] = np.arange(len(arrays["order"]))
        arrays["previous"] = numbers[arrays["previous"]]
    return replace(batch, **arrays)
