"""Names for the array types, and index arithmetic on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
"""(height, width, 4) sRGB with straight alpha, unless said otherwise."""
Samples: TypeAlias = NDArray[np.unsignedinteger[Any]]  # pixels of 8 or 16 bits a channel


def joined_ranges(starts: Ints, counts: Ints) -> Ints:
    """Each `range(start, start + count)`, one after another."""
    ends = np.cumsum(counts)
    indices: Ints = np.repeat(starts - (ends - counts), counts)
    indices += np.arange(len(indices))
    return indices
