"""The checks on a model's counts, numbers and indices, and the error that they raise."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

import numpy as np

from render3d.limits import MAX_MODEL_MAGNITUDE, MAX_MODEL_PARTS
from render3d.numeric.arrays import Floats, Ints

T = TypeVar("T")


class ModelError(Exception):
    """What is wrong with a model. `read_model` adds the file's name and raises it as an AssetError."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ModelError(f"{count:,} {what} are past the limit of {limit:,}")


def check_nesting(children: Mapping[T, Sequence[T]], what: str) -> None:
    """Count the parts that nested copies come to, without making them: each level may double the last."""
    parts: dict[T, int] = {}
    try:
        for each in TopologicalSorter(children).static_order():
            parts[each] = 1 + sum(parts[child] for child in children.get(each, ()))
            check_count(parts[each], MAX_MODEL_PARTS, "placed parts")
    except CycleError:
        raise ModelError(f"the {what} form a cycle") from None


def check_numbers(values: Floats, what: str) -> Floats:
    # Any NaN makes both comparisons false.
    if values.size and not (values.min() >= -MAX_MODEL_MAGNITUDE and values.max() <= MAX_MODEL_MAGNITUDE):
        culprit = values[~(np.abs(values) <= MAX_MODEL_MAGNITUDE)][0]
        raise ModelError(f"{what}: {culprit:g} is not a finite number within ±{MAX_MODEL_MAGNITUDE:g}")
    return values


def check_indices(indices: Ints, count: int, what: str) -> Ints:
    if indices.size and (indices.min() < 0 or indices.max() >= count):
        culprit = indices.min() if indices.min() < 0 else indices.max()
        raise ModelError(f"{what}: index {culprit} is out of range, as there are only {count:,}")
    return indices


def clamped(values: Floats) -> Floats:
    """Values clamped to the limit, for posing, which may not fail: nested scales can pass any bound."""
    return values.clip(-MAX_MODEL_MAGNITUDE, MAX_MODEL_MAGNITUDE)
