"""`points`: unlit dots whose size is in pixels."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import transform_points
from render3d.limits import MAX_LINE_WIDTH
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Discs, Instances
from render3d.scene.colormaps import mapped, stops_of
from render3d.scene.schema.objects.plots import AXES, PointsNode
from render3d.scene.schema.values import Value
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import DEFAULT_COLOR, WHITE, MaterialTable
from render3d.world.node_set import NodeSet

_RANGE_FRAMES = 100  # in which the extremes of changing values are sought


class Points(ViewIndependentEmitter):
    """The copies of one node. Arrays have the shape (components, copies, points), or one copy for all."""

    def __init__(self, node_set: NodeSet[PointsNode], context: Context) -> None:
        self._node_set, self._node = node_set, node_set.nodes[0]
        node, copies = self._node, len(node_set.order)
        self._read: dict[str, Floats] = {}
        self._slots: dict[str, Ints] = {}
        if node.file is not None:
            from render3d.world.objects.plots.point_files import read_cloud

            if (cloud := read_cloud(context, node, node.file)) is None:
                return
            self._read = {name: each[:, None] for name, each in cloud._asdict().items() if each is not None}
        count = self._read["positions"].shape[2] if node.positions is None else len(node.positions)
        context.add_vertices(node, count * copies)
        for name, width in (("positions", 3), ("colors", 4), ("values", 1)):
            if isinstance(listed := getattr(node, name), tuple | np.ndarray):
                if len(listed) != count:
                    message = f"expected one for each of the {count:,} points, not {len(listed):,}"
                    context.problem(node, name, message)
                if isinstance(listed, np.ndarray):
                    self._read[name] = np.asarray(listed).reshape(len(listed), width).T[:, None].copy()
                else:
                    self._bind(name, listed, width)
        if isinstance(node.colormap, tuple):
            self._bind("colormap", node.colormap, 4)
        else:
            self._read["colormap"] = stops_of(node.colormap or "viridis").T[:, None]
        if node.range is not None:
            self._bind("range", [node.range], 2)
        self._size = node_set.bind(lambda node: node.size, 1)[:, 0]
        self._painted = node.values is not None or node.colors is not None or "colors" in self._read
        self._material_table = MaterialTable.of(node_set, WHITE if self._painted else DEFAULT_COLOR)
        self._fixed_colors: Floats | None = None
        self._fixed_meshes: MeshSet | None = None

    def prepare(self) -> None:
        context, node = self._node_set.context, self._node
        values = context.timeline.at(0)
        if not self._varies("positions"):
            self._fixed_meshes = self._meshes(values)
        changes = self._varies("values") or (
            isinstance(node.values, str) and node.values in AXES and self._varies("positions")
        )
        if node.values is not None and node.range is None:
            frames = context.sample_frames(_RANGE_FRAMES, context.timeline) if changes else [0]
            found = (self._values(context.timeline.at(context.time_of(frame))) for frame in frames)
            extremes = [extreme for each in found for extreme in (each.min(), each.max())]
            low, high = min(extremes), max(extremes)
            if node.colormap == "diverging" and low < 0 < high:
                low, high = min(low, -high), max(-low, high)
            self._read["range"] = np.array([low, high])[:, None, None]
        if not changes and not self._varies("colors", "colormap", "range"):
            self._fixed_colors = self._colors(values)

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Discs]:
        node_set, values = self._node_set, state.values
        positions = np.moveaxis(self._array("positions", values), 0, 2)
        colors = self._colors(values) if self._fixed_colors is None else self._fixed_colors
        tint = self._material_table.srgb(values).T[..., None]
        radius = np.minimum(values[self._size], MAX_LINE_WIDTH) * node_set.context.pixel_scale / 2
        materials, material = self._material_table.materials(values)
        adds = np.array([each.blend == "add" for each in materials])[material]
        shown, matrices = node_set.visible(state) & (radius > 0), node_set.matrices(state)
        for additive in (False, True):
            if len(rows := np.flatnonzero(shown & (adds == additive))):
                shape = (len(rows), positions.shape[1])
                centers = transform_points(
                    matrices[rows, None], positions[rows] if len(positions) > 1 else positions
                )
                color = (colors[:, rows] if colors.shape[1] > 1 else colors) * tint[:, rows]
                yield Discs(
                    centers.reshape(-1, 3),
                    np.broadcast_to(radius[rows, None], shape).reshape(-1),
                    np.broadcast_to(color, (4, *shape)).reshape(4, -1).T,
                    np.broadcast_to(node_set.order[rows, None], shape).reshape(-1),
                    additive,
                    in_pixels=True,
                )

    def extent(self, state: SceneState) -> Iterator[Instances]:
        """Meshes with no faces, which framing can search by their boxes."""
        node_set, meshes = self._node_set, self._fixed_meshes or self._meshes(state.values)
        part = np.arange(len(node_set.order)) % (len(meshes.vertex_starts) - 1)
        yield self._material_table.instances(node_set, state, meshes, part)

    def _bind(self, name: str, listed: Sequence[Value], width: int) -> None:
        slots = self._node_set.context.bind_vertices([listed], width, self._node_set.copies)
        slots = slots.reshape(width, -1, len(listed))
        self._slots[name] = slots[:, :1] if (slots == slots[:, :1]).all() else slots

    def _varies(self, *names: str) -> bool:
        return self._node_set.context.varies(*(self._slots[name] for name in names if name in self._slots))

    def _array(self, name: str, values: Floats) -> Floats:
        return values[self._slots[name]] if name in self._slots else self._read[name]

    def _meshes(self, values: Floats) -> MeshSet:
        return MeshSet.alike(self._array("positions", values), np.zeros((0, 3), np.int32))

    def _values(self, values: Floats) -> Floats:
        """(copies, points)."""
        by_axis = isinstance(self._node.values, str) and "values" not in self._read
        name, row = ("positions", AXES.index(self._node.values)) if by_axis else ("values", 0)
        numbers: Floats = self._array(name, values)[row]
        return numbers

    def _colors(self, values: Floats) -> Floats:
        if self._node.values is None:
            return self._array("colors", values).clip(0, 1) if self._painted else np.ones((4, 1, 1))
        (low, high), stops = self._array("range", values), self._array("colormap", values).clip(0, 1)
        with np.errstate(all="ignore"):
            shares = np.where(low == high, 0.5, (self._values(values) - low) / (high - low))
        if stops.shape[1] == 1:
            return np.array([mapped(channel[0], shares) for channel in stops])
        shares = np.broadcast_to(shares, (stops.shape[1], shares.shape[1]))
        return np.array([list(map(mapped, channel, shares)) for channel in stops])


def batch_key(node: PointsNode) -> Hashable:
    return node


def build(node_set: NodeSet[PointsNode], context: Context) -> Emitter:
    return Points(node_set, context)
