"""What a kernel can do with *lanes*: eight numbers or truth values in a SIMD register.

Lanes also have the arithmetic, bit and comparison operators, indexing, and np.abs, np.floor, np.frexp,
np.full_like, np.ldexp, np.maximum, np.minimum, np.sqrt and np.where; a scalar stands for eight equal values.
Each function here states its meaning in numpy, and `lane_type.py` and `lane_memory.py` give it its machine
code. All of it is exact IEEE arithmetic, so every CPU computes the same bits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[Any]

LANES = 8
ALL = 0xFF  # `mask_bits` of a mask that is true in every lane
LANE_NUMBERS = (0, 1, 2, 3, 4, 5, 6, 7)
LANE_BITS = (1, 2, 4, 8, 16, 32, 64, 128)


def floats(values: Any) -> Lanes:
    """From a scalar, a tuple of eight scalars, or int lanes."""
    return np.asarray(values).astype(np.float32)


def doubles(values: Any) -> Lanes:
    """Like `floats`, in float64: two registers."""
    return np.asarray(values).astype(np.float64)


def ints(values: Any) -> Lanes:
    """From a scalar, a tuple of eight scalars, or float lanes, which must be in range and are truncated."""
    return np.asarray(values).astype(np.int32)


def float_bits(values: Lanes) -> Lanes:
    return values.view(np.int32)


def from_bits(bits: Lanes) -> Lanes:
    """The inverse of `float_bits`."""
    return bits.view(np.float32)


def reversed_bits(bits: Lanes) -> Lanes:
    """Each lane's 32 bits in the opposite order."""
    digits = np.unpackbits(bits[..., None].view(np.uint8), axis=-1, bitorder="little")
    return np.packbits(digits[..., ::-1], axis=-1, bitorder="little").view(np.int32)[..., 0]


def load(array: NDArray[Any], start: int) -> Lanes:
    """Bytes come as ints."""
    return array[start : start + LANES].astype(np.int32 if array.dtype == np.uint8 else array.dtype)


def store(array: NDArray[Any], start: int, values: Lanes) -> None:
    """An array of bytes gets the low byte of each int."""
    array[start : start + LANES] = values


def store_where(array: NDArray[Any], start: int, mask: Lanes, values: Lanes) -> None:
    store(array, start, np.where(mask, values, load(array, start)))


def gather(array: NDArray[Any], index: Lanes) -> Lanes:
    values: Lanes = array[index]
    return values


def gather_pairs(array: NDArray[Any], index: Lanes) -> tuple[Lanes, Lanes]:
    """The elements at `index` and just after it, for the price of one gather."""
    return array[index], array[index + 1]


def gather_squares(array: NDArray[np.uint8], start: int, width: int, indices: Lanes, at: int) -> Lanes:
    """Squares of 2 x 2 bytes, a word each, from a picture at `start`. Their indices are loaded from `at`."""
    index = start + load(indices, at)
    return ints(
        sum(ints(array[index + step]) << 8 * byte for byte, step in enumerate((0, 1, width, width + 1)))
    )


def prefetch(array: NDArray[Any] | Sequence[Any], index: int) -> None:
    """Start bringing an element into the cache."""


def store_columns(array: NDArray[Any], start: int, stride: int, square: NDArray[Any]) -> None:
    """Store column k of an 8 x 8 square at `start + k * stride`."""
    for column in range(LANES):
        store(array, start + column * stride, square[column::LANES])


def shuffle(first: Lanes, second: Lanes, picks: tuple[int, ...]) -> Lanes:
    """Pick from the 16 lanes of both. Constant picks compile to one or two instructions."""
    picked: Lanes = np.concatenate([first, second])[list(picks)]
    return picked


def permuted(values: Lanes, picks: Lanes) -> Lanes:
    """Like `shuffle`, for picks that are not constant. Only their low three bits count."""
    picked: Lanes = values[picks & 7]
    return picked


def set_lanes(bits: int) -> Lanes:
    """The numbers of the bits that are set, then the others. As picks, they move lanes to the front."""
    return ints(sorted(LANE_NUMBERS, key=lambda lane: ~bits >> lane & 1))


def mask_bits(mask: Lanes) -> int:
    """Bit k is lane k."""
    return int(np.packbits(mask, bitorder="little")[0])


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def bit_count(bits: int) -> int:
    return bits.bit_count()


def call(stage: Any, *arguments: Any) -> None:
    """Run a kernel that was compiled on its own. In a kernel, `stage` is its address."""
    stage(*arguments)
