"""Vertex welding: finding equal vertices, and splitting those whose corners have different attributes."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Floats, Ints

Keys: TypeAlias = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FEW_KEYS = 512
_BITS_IN_CACHE = 18
_FACES_IN_CACHE = 1 << 14


def row_keys(columns: Iterable[Ints]) -> Keys:
    """A 64-bit hash of each row of some integer columns."""
    keys = np.zeros(0, np.uint64)
    for column in columns:
        if len(keys):
            keys ^= keys >> np.uint64(32)
            np.add(keys, column, out=keys, dtype=np.uint64, casting="unsafe")
        else:
            keys = column.astype(np.uint64)
        keys *= _MIXER
    return keys


def first_equal(keys: Keys, tries: int = 4) -> Ints:
    """For each key, the index of the first one that equals it."""
    count = len(keys)
    if count < _FEW_KEYS or not tries:
        order = keys.argsort(kind="stable")
        return order.take(keys.take(order).searchsorted(keys)).astype(np.int32)
    # A hash table is several times as fast as sorting. Keys that find their slot taken try another table.
    bits = max(count.bit_length(), min(count.bit_length() + 3, _BITS_IN_CACHE))
    slots = (keys >> np.uint64(64 - bits)).view(np.int64)
    table = np.full(1 << bits, count, np.int32)
    np.minimum.at(table, slots, np.arange(count, dtype=np.int32))
    first = table.take(slots)
    del table
    slots[:] = first
    strays = np.flatnonzero(keys.take(slots) != keys)
    del slots
    first[strays] = strays.take(first_equal(keys.take(strays) * _MIXER, tries - 1))
    return first


def distinct(keys: Keys) -> tuple[Ints, Ints]:
    """Where each different key first appears, and each key's place in that list."""
    first = first_equal(keys)
    leaders = np.flatnonzero(first == np.arange(len(first), dtype=np.int32))
    numbers = np.empty(len(first), np.int32)
    numbers[leaders] = np.arange(len(leaders), dtype=np.int32)
    return leaders, numbers.take(first)


def value_keys(rows: Floats) -> Keys:
    """Keys that are equal for equal rows of numbers."""
    # Adding zero turns -0 into 0.
    return row_keys((column + 0).view(f"u{rows.itemsize}") for column in rows.T)


def split_vertices(corners: Ints, wanted: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """Copy those of `count` vertices whose corners want different values of an attribute.

    Gives the corners' new vertices and, for each new vertex, the old one and the value. Old vertices keep
    their numbers, and one that no corner uses gets the value 0.
    """
    values = np.zeros(count, wanted.dtype)
    for start in range(0, len(corners), _FACES_IN_CACHE):
        block = slice(start, start + _FACES_IN_CACHE)
        values[corners[block].astype(np.intp)] = wanted[block]  # other index types take a slow path
    others = np.flatnonzero(values.take(corners) != wanted)
    vertices, wishes = corners.take(others), wanted.take(others)
    leaders, numbers = distinct(row_keys([vertices, wishes]))
    corners = corners.astype(np.int32)
    corners[others] = count + numbers
    sources = np.concatenate([np.arange(count), vertices[leaders]])
    return corners, sources, np.concatenate([values, wishes[leaders]])


def used_vertices(faces: Ints, count: int) -> tuple[Ints, Ints | slice]:
    """Renumber the vertices without those that no face uses. Gives the faces, and which vertices stay."""
    if faces.size * 8 < count:
        kept, renumbered = np.unique(faces, return_inverse=True)
        return renumbered.reshape(faces.shape), kept
    used = np.zeros(count, bool)
    for start in range(0, len(faces), _FACES_IN_CACHE):
        used[faces[start : start + _FACES_IN_CACHE].ravel().astype(np.intp)] = True
    if used.all():
        return faces, slice(None)
    return (np.cumsum(used, dtype=np.int32) - 1).take(faces), np.flatnonzero(used)
