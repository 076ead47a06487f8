"""`lines`: unlit paths whose width is in pixels."""

from collections.abc import Iterator

import numpy as np

from render3d.geometry.transforms import transform_points
from render3d.limits import MAX_LINE_WIDTH
from render3d.numeric.arrays import joined_ranges
from render3d.primitives import Lines
from render3d.scene.schema.objects import LinesNode
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet


class Paths(ViewIndependentEmitter):
    def __init__(self, node_set: NodeSet[LinesNode], context: Context) -> None:
        self._node_set = node_set
        nodes, owner = node_set.nodes, node_set.owner
        lengths = np.array([len(node.points) for node in nodes])[owner]
        context.add_vertices(nodes[owner[np.argmax(lengths)]], int(lengths.sum()))
        self._points = context.bind_vertices([node.points for node in nodes], 3, node_set.copies)
        self._width = node_set.bind(lambda node: node.width, 1)[:, 0]
        self._material_table = MaterialTable.of(node_set)
        self._row_of_point = np.repeat(np.arange(len(owner)), lengths)

        closed = np.array([node.closed and len(node.points) > 2 for node in nodes])[owner]
        counts = lengths - 1 + closed
        first_point, first = np.cumsum(lengths) - lengths, np.cumsum(counts) - counts
        last = first + counts - 1
        self._row = np.repeat(np.arange(len(owner)), counts)
        self._start = joined_ranges(first_point, counts)
        self._end = self._start + 1
        self._end[last[closed]] = first_point[closed]
        self._previous = np.arange(len(self._row)) - 1
        self._previous[first] = np.where(closed, last, -1)

    def extent(self, state: SceneState) -> Iterator[Lines]:
        node_set, values = self._node_set, state.values
        matrices = state.matrices[
            node_set.places[self._row_of_point] if len(node_set.places) > 1 else node_set.places
        ]
        points = transform_points(matrices, values[self._points].T)
        width = np.minimum(values[self._width], MAX_LINE_WIDTH) * node_set.context.pixel_scale
        color, (materials, material) = (
            self._material_table.srgb(values),
            self._material_table.materials(values),
        )
        adds = np.array([each.blend == "add" for each in materials])[material]
        shown = node_set.visible(state) & (width > 0)
        for additive in (False, True):
            kept = np.flatnonzero((shown & (adds == additive))[self._row])
            if len(kept):
                row, previous = self._row[kept], self._previous[kept]
                # Paths are kept whole, so a segment and the one before it move up by the same number.
                previous = np.where(previous < 0, -1, previous - kept + np.arange(len(kept)))
                start, end = points[self._start[kept]], points[self._end[kept]]
                yield Lines(start, end, width[row], color[row], node_set.order[row], previous, additive)


def build(node_set: NodeSet[LinesNode], context: Context) -> Emitter:
    return Paths(node_set, context)
