"""`lines`: unlit paths whose width is in pixels."""

from collections.abc import Hashable, Iterator

import numpy as np

from render3d.geometry.transforms import length, transform_points
from render3d.limits import MAX_LINE_WIDTH
from render3d.numeric.arrays import Floats, joined_ranges
from render3d.primitives import Lines
from render3d.scene.schema.objects.plots import LinesNode
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet
from render3d.world.objects.plots.curve import Curve, point_count


class Paths(ViewIndependentEmitter):
    def __init__(self, node_set: NodeSet[LinesNode], context: Context) -> None:
        self._node_set = node_set
        nodes, owner = node_set.nodes, node_set.owner
        lengths = np.array([point_count(node) for node in nodes])[owner]
        context.add_vertices(nodes[owner[np.argmax(lengths)]], int(lengths.sum()))
        lists = [node.points for node in nodes if isinstance(node.points, tuple)]
        self._curve = None if lists else Curve(context, nodes[0], node_set.copies[0])
        if self._curve:
            self._curve.choose(np.arange(len(owner)))
        else:
            self._points = context.bind_vertices(lists, 3, node_set.copies)
        self._reveal = node_set.bind(lambda node: node.reveal, 1)[:, 0]
        self._width = node_set.bind(lambda node: node.width, 1)[:, 0]
        self._material_table = MaterialTable.of(node_set)
        self._row_of_point = np.repeat(np.arange(len(owner)), lengths)

        closed = np.array([node.closed and point_count(node) > 2 for node in nodes])[owner]
        counts = lengths - 1 + closed
        first_point, first = np.cumsum(lengths) - lengths, np.cumsum(counts) - counts
        last = first + counts - 1
        self._row = np.repeat(np.arange(len(owner)), counts)
        self._start = joined_ranges(first_point, counts)
        self._end = self._start + 1
        self._end[last[closed]] = first_point[closed]
        self._previous = np.arange(len(self._row)) - 1
        self._previous[first] = np.where(closed, last, -1)
        self._first, self._last = first, last

    def prepare(self) -> None:
        if self._curve:
            self._curve.check()

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Lines]:
        return self._lines(state, state.values[self._reveal].clip(0, 1))

    def extent(self, state: SceneState) -> Iterator[Lines]:
        """The whole paths, however little is revealed."""
        return self._lines(state, np.ones(len(self._reveal)))

    def _lines(self, state: SceneState, reveal: Floats) -> Iterator[Lines]:
        node_set, values = self._node_set, state.values
        matrices = state.matrices[
            node_set.state_rows[self._row_of_point] if len(node_set.state_rows) > 1 else node_set.state_rows
        ]
        local = self._curve.at(values).reshape(-1, 3) if self._curve else values[self._points].T
        points = transform_points(matrices, local)
        starts, ends, links = points[self._start], points[self._end], self._previous
        if (reveal < 1).any():
            self._shorten(starts, ends, length(local[self._end] - local[self._start]), reveal)
            links = links.copy()
            links[self._first[reveal < 1]] = -1
        width = np.minimum(values[self._width], MAX_LINE_WIDTH) * node_set.context.pixel_scale
        color, (materials, material) = (
            self._material_table.srgb(values),
            self._material_table.materials(values),
        )
        adds = np.array([each.blend == "add" for each in materials])[material]
        shown = node_set.visible(state) & (width > 0) & (reveal > 0)
        for additive in (False, True):
            kept = np.flatnonzero((shown & (adds == additive))[self._row])
            if len(kept):
                row, previous = self._row[kept], links[kept]
                # Paths are kept whole, so a segment and the one before it move up by the same number.
                previous = np.where(previous < 0, -1, previous - kept + np.arange(len(kept)))
                start, end = starts[kept], ends[kept]
                yield Lines(start, end, width[row], color[row], node_set.order[row], previous, additive)

    def _shorten(self, starts: Floats, ends: Floats, lengths: Floats, reveal: Floats) -> None:
        """Gather what is not revealed at each path's tip. Motion blur needs every segment kept."""
        row, after = self._row, np.cumsum(lengths)
        before = np.append(0, after[:-1])
        cut = before[self._first] + reveal * (after[self._last] - before[self._first])
        last = np.searchsorted(after, cut).clip(self._first, self._last)
        share = ((cut - before[last]) / np.maximum(lengths[last], 1e-100)).clip(0, 1)
        tip = starts[last] + share[:, None] * (ends[last] - starts[last])
        beyond = np.where(reveal[row] < 1, np.arange(len(row)) - last[row], -1)
        starts[beyond > 0], ends[beyond >= 0] = tip[row[beyond > 0]], tip[row[beyond >= 0]]


def batch_key(node: LinesNode) -> Hashable:
    return None if isinstance(node.points, tuple) else node


def build(node_set: NodeSet[LinesNode], context: Context) -> Emitter:
    return Paths(node_set, context)
