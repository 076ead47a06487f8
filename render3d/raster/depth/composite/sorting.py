"""A Shell sort: it needs no memory, and is quick on the short lists that are usual."""

from render3d.jit.lanes import Lanes


def sort_keys(keys: Lanes, count: int) -> None:
    gap = 1
    while gap < count >> 2:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            key, at = keys[start], start
            while at >= gap and keys[at - gap] > key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key
        gap //= 3
