"""Builds eight-wide trees over boxes, top down, by the surface area heuristic (SAH) on binned centres.

A box is eight values: its low corner, its item's number, its high corner negated, and 0. So the union of two
boxes is one minimum.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, float_bits, floats, ints, load, shuffle, store
from render3d.jit.loader import run
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.scratch import aligned
from render3d.trace.bvh.records import Node

ITEM_BIAS = 1 << 23  # added to an item's number, so that its bits are those of a normal float
# Below this many levels, ranges are halved as they lie. That bounds the depth, and so a ray's stack.
_DEEPEST_SAH = 24
DEEPEST = _DEEPEST_SAH + 12
_BINS, _FEW_BINS = 16, 8
_BINNED = 256  # a larger range is judged by an even sample of its boxes
_EMPTY = 1e30


class _Range(Record):
    """Consecutive boxes, which will be one child."""

    box: Lanes = inline(np.float32, LANES)
    first: int
    end: int
    node: int
    depth: int


class TreeBuilder(Record):
    boxes: Lanes = pointer(np.float32)
    starts: Lanes = pointer(np.int32)  # of each tree's boxes
    rays: Lanes = pointer(np.int32)  # that can hit each item; empty for any
    leaf_size: int  # 1 or LANES
    nodes: Sequence[Node] = pointer(Node)
    node_count: int
    roots: Lanes = pointer(np.int32)
    leaves: Lanes = pointer(np.int32)  # eight items each, unless a leaf is one item
    leaf_count: int
    pending: Sequence[_Range] = inline(_Range, LANES * DEEPEST)
    children: Sequence[_Range] = inline(_Range, LANES)
    bins: Lanes = inline(np.float32, 3 * _BINS * LANES)
    counts: Lanes = inline(np.int32, 3 * _BINS)
    costs: Lanes = inline(np.float32, _BINS)


class Trees(NamedTuple):
    nodes: NDArray[Any]
    roots: Ints
    leaves: Ints


def trees_over(boxes: Floats, starts: Ints, leaf_size: int, rays: Ints | None = None) -> Trees:
    """A tree for each run of boxes (n, 8), which are reordered."""
    # Room for the worst case. Pages that are never written cost nothing.
    most_nodes = len(boxes) // (leaf_size + 1) + len(boxes) // (LANES - 1) + len(starts)
    arrays = {
        "boxes": boxes,
        "starts": starts.astype(np.int32),
        "rays": np.zeros(0, np.int32) if rays is None else rays.astype(np.int32),
        "nodes": aligned((most_nodes,), Node.dtype),
        "roots": np.zeros(len(starts) - 1, np.int32),
        "leaves": np.empty((len(boxes) * (leaf_size > 1), LANES), np.int32),
    }
    builder = TreeBuilder.row(arrays | {"leaf_size": leaf_size})
    run(build_trees, builder)
    built = TreeBuilder.read(builder)
    nodes = aligned((built.node_count,), Node.dtype)
    nodes.view(np.uint8)[:] = arrays["nodes"][: built.node_count].view(np.uint8)
    return Trees(nodes, arrays["roots"], arrays["leaves"][: built.leaf_count])


def build_trees(builder: TreeBuilder) -> None:
    for tree in range(len(builder.roots)):
        whole = builder.pending[0]
        whole.first, whole.end, whole.depth = builder.starts[tree], builder.starts[tree + 1], 0
        if whole.end - whole.first <= builder.leaf_size:
            builder.roots[tree] = _leaf(builder, whole) if whole.end > whole.first else 0
            continue
        builder.roots[tree] = whole.node = builder.node_count
        builder.node_count += 1
        waiting = 1
        while waiting:
            waiting = _fill_node(builder, waiting - 1)
    if len(builder.rays):
        _gather_rays(builder)


def _fill_node(builder: TreeBuilder, waiting: int) -> int:
    """Take a range from `pending`, and put there those of its children that need nodes of their own."""
    children, whole = builder.children, builder.pending[waiting]
    node, depth = builder.nodes[whole.node], whole.depth
    _copy(whole, children[0])
    count, widest = 1, 0
    while widest >= 0 and count < LANES:
        _split(builder, children[widest], children[count], depth < _DEEPEST_SAH)
        count += 1
        widest, largest = -1, -1.0
        for slot in range(count):
            items = children[slot].end - children[slot].first
            size = _area(load(children[slot].box, 0)) if depth < _DEEPEST_SAH else items
            if items > builder.leaf_size and size > largest:
                widest, largest = slot, size
    for slot in range(LANES):
        child = children[min(slot, count - 1)]
        for axis in range(3):
            node.bounds[2 * axis * LANES + slot] = child.box[axis]
            node.bounds[(2 * axis + 1) * LANES + slot] = -child.box[4 + axis]
        node.rays[slot], node.children[slot] = -1 if slot < count else 0, 0
        if slot < count and child.end - child.first <= builder.leaf_size:
            node.children[slot] = _leaf(builder, child)
        elif slot < count:
            pending = builder.pending[waiting]
            _copy(child, pending)
            pending.depth = depth + 1
            node.children[slot] = pending.node = builder.node_count
            builder.node_count += 1
            waiting += 1
    return waiting


def _copy(source: _Range, target: _Range) -> None:
    store(target.box, 0, load(source.box, 0))
    target.first, target.end = source.first, source.end


def _leaf(builder: TreeBuilder, items: _Range) -> int:
    if builder.leaf_size == 1:
        return ~_item(builder, items.first)
    for lane in range(LANES):
        builder.leaves[builder.leaf_count * LANES + lane] = _item(
            builder, min(items.first + lane, items.end - 1)
        )
    builder.leaf_count += 1
    return ~(builder.leaf_count - 1)


def _item(builder: TreeBuilder, at: int) -> int:
    number: int = float_bits(load(builder.boxes, at * LANES))[3] - ITEM_BIAS
    return number


def _split(builder: TreeBuilder, left: _Range, right: _Range, by_area: bool) -> None:
    """Move some of the boxes of `left` to `right`."""
    boxes, first, end, middle = builder.boxes, left.first, left.end, left.first
    axis, threshold = _best_plane(builder, first, end) if by_area else (-1, 0.0)
    if axis >= 0:
        for at in range(first * LANES, end * LANES, LANES):  # without a branch, which would be a toss-up
            box, goes_left = load(boxes, at), boxes[at + axis] - boxes[at + 4 + axis] < threshold
            store(boxes, at, load(boxes, middle * LANES))
            store(boxes, middle * LANES, box)
            middle += goes_left
    if not first < middle < end:
        middle = (first + end) >> 1
    left.end, right.first, right.end = middle, middle, end
    _enclose(boxes, left)
    _enclose(boxes, right)


def _enclose(boxes: Lanes, items: _Range) -> None:
    union = floats(_EMPTY)
    for at in range(items.first * LANES, items.end * LANES, LANES):
        union = np.minimum(union, load(boxes, at))
    store(items.box, 0, union)


def _best_plane(builder: TreeBuilder, first: int, end: int) -> tuple[int, float]:
    """The axis, and twice the coordinate, that part the centres most cheaply; -1 if none does."""
    step, bins = (end - first + _BINNED - 1) // _BINNED, _BINS if end - first > 4 * _BINS else _FEW_BINS
    low = floats(_EMPTY)
    for at in range(first * LANES, end * LANES, step * LANES):
        low = np.minimum(low, _doubled_center(load(builder.boxes, at)))
    width = np.maximum((0 - _halves_swapped(low) - low) * (1.001 / bins), 1e-30)
    for at in range(3 * bins):
        store(builder.bins, at * LANES, floats(_EMPTY))
        builder.counts[at] = 0
    scale, offsets, total = 1 / width, ints(LANE_NUMBERS) * bins, 0
    for at in range(first * LANES, end * LANES, step * LANES):
        box = load(builder.boxes, at)
        places = ints(np.minimum((_doubled_center(box) - low) * scale, bins - 1)) + offsets
        for axis in range(3):
            store(
                builder.bins, places[axis] * LANES, np.minimum(box, load(builder.bins, places[axis] * LANES))
            )
            builder.counts[places[axis]] += step
        total += step

    best, best_axis, best_plane = np.inf, -1, 0.0
    for axis in range(3):
        union, count = floats(_EMPTY), 0
        for plane in range(1, bins):
            union = np.minimum(union, load(builder.bins, (axis * bins + plane - 1) * LANES))
            count += builder.counts[axis * bins + plane - 1]
            builder.costs[plane] = _cost(builder, union, count) if 0 < count < total else np.inf
        union, count = floats(_EMPTY), 0
        for plane in range(bins - 1, 0, -1):
            union = np.minimum(union, load(builder.bins, (axis * bins + plane) * LANES))
            count += builder.counts[axis * bins + plane]
            cost = builder.costs[plane] + _cost(builder, union, count)
            if cost < best:
                best, best_axis, best_plane = cost, axis, low[axis] + width[axis] * plane
    return best_axis, best_plane


def _cost(builder: TreeBuilder, box: Lanes, count: int) -> float:
    """A leaf costs the same however full it is."""
    return _area(box) * (count if builder.leaf_size == 1 else (count + LANES - 1) >> 3)


def _area(box: Lanes) -> float:
    sides = box + _halves_swapped(box)
    faces = sides * shuffle(sides, sides, (1, 2, 0, 7, 5, 6, 4, 7))
    area: float = faces[0] + faces[1] + faces[2]
    return area


def _doubled_center(box: Lanes) -> Lanes:
    """And then its negative, so that a minimum over boxes gives both bounds."""
    return np.where((ints(LANE_NUMBERS) & 3) == 3, 0.0, box - _halves_swapped(box))


def _halves_swapped(box: Lanes) -> Lanes:
    return shuffle(box, box, (4, 5, 6, 7, 0, 1, 2, 7))


def _gather_rays(builder: TreeBuilder) -> None:
    """From the leaves up: a child always comes after its parent."""
    for index in range(builder.node_count - 1, -1, -1):
        node = builder.nodes[index]
        for slot in range(LANES):
            child, rays = node.children[slot], 0
            if child < 0:
                rays = builder.rays[~child]
            elif node.rays[slot]:
                for other in range(LANES):
                    rays |= builder.nodes[child].rays[other]
            node.rays[slot] = rays
