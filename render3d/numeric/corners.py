"""The extremes of a face's three corners, for numpy arrays and a kernel's lanes alike."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Values: TypeAlias = NDArray[Any]


def lowest(corners: _Values | Sequence[_Values]) -> _Values:
    """The least of three corners, several times as fast as a reduction."""
    least: _Values = np.minimum(np.minimum(corners[0], corners[1]), corners[2])
    return least


def highest(corners: _Values | Sequence[_Values]) -> _Values:
    most: _Values = np.maximum(np.maximum(corners[0], corners[1]), corners[2])
    return most
