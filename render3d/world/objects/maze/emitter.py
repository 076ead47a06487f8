"""`maze`: the blocks that the camera may see, and the camera that walks among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import axis_scales, to_local, transform_directions, transform_points
from render3d.image.texture import TextureMap
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs, Instances
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.scene.schema.lights import AmbientNode, HeadlightNode
from render3d.scene.schema.objects.effects import MazeNode
from render3d.scene.schema.values import Tween
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, Emitter, Hints, Pose, SceneState, Viewpoint, bounding_spheres
from render3d.world.materials.colors import from_hex
from render3d.world.materials.style import inherit_style
from render3d.world.materials.table import DEFAULT_COLOR, WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.maze import textures
from render3d.world.objects.maze.blocks import BLOCK, MazeBlocks
from render3d.world.objects.maze.grid import Cell, MazeMap
from render3d.world.objects.maze.plan import cells_to_generate, read_plan
from render3d.world.objects.maze.visibility import VisibleCells
from render3d.world.objects.maze.walk import Walk, shortest_path

EYE_HEIGHT = 0.5  # of the walls
WALKING_FOV = 65.0
WALKING_SPEED = 2.5  # cells a second at most, for the camera that a maze brings
HEADLIGHT_RANGE = 11  # cells
INDOOR_BACKGROUND = from_hex(0x121624)[0]

_SOLID = Material(double_sided=False)


class _Layout(NamedTuple):
    plan: MazeMap
    blocks: MazeBlocks
    visible_cells: VisibleCells


class Mazes(Emitter):
    reads_time = False
    only_culls = True

    def __init__(self, node_set: NodeSet[MazeNode], context: Context) -> None:
        self._node_set, self._context = node_set, context
        self._layouts: dict[int, _Layout] = {}
        # Generating takes a while, so those mazes are all counted first.
        cells = [cells_to_generate(node) for node in node_set.nodes]
        context.add_triangles(node_set.nodes, 4 * np.array(cells) * node_set.counts)
        for number, node in enumerate(node_set.nodes):
            if plan := read_plan(node, context):
                context.add_triangles(
                    [node], [4 * (plan.walls.size - cells[number]) * int(node_set.counts[number])]
                )
                blocks = MazeBlocks(plan.walls, plan.pixels, node.ceiling is not None)
                self._layouts[number] = _Layout(plan, blocks, VisibleCells(plan.walls))
        self._size = node_set.bind(lambda node: (node.cell, node.height or node.cell, node.cell), 3)
        self._material_table = MaterialTable(
            context, [each for kind in range(3) for each in _surfaces(node_set, kind)]
        )
        self._casts_shadows = any(getattr(light, "shadows", False) for light in context.root.lights or ())

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        node_set, matrices = self._node_set, self._matrices(state)
        materials, which = self._material_table.materials(state.values)
        colors = self._material_table.linear(state.values)
        for row in np.flatnonzero(node_set.visible(state)).tolist():
            layout = self._layouts[node_set.owner[row]]
            opaque = colors[row, 3] == 1 and _is_opaque(materials[which[row]])
            whole = (0, 0), layout.plan.walls.shape[::-1]
            low, high = whole if state.traced else self._in_view(layout, matrices[row], camera, opaque)
            for chunk, parts in layout.blocks.within(low, high):
                painted = chunk.surface[parts] * len(matrices) + row
                matrix = np.broadcast_to(matrices[row], (len(parts), 3, 4))
                order = np.full(len(parts), node_set.order[row])
                yield Instances(
                    chunk.meshes, materials, parts, which[painted], matrix, colors[painted], order
                )

    def extent(self, state: SceneState) -> Iterator[Discs]:
        matrices = self._matrices(state)
        for row in np.flatnonzero(self._node_set.visible(state)).tolist():
            rows, columns = self._layouts[self._node_set.owner[row]].plan.walls.shape
            corners = np.array(list(product((0.0, columns), (0.0, 1.0), (0.0, rows))))
            yield bounding_spheres(transform_points(matrices[row], corners))

    def viewpoint(self, camera: CameraNode) -> Viewpoint | None:
        for number, node in enumerate(self._node_set.nodes):
            if camera.walk is None or node.name != camera.walk:
                continue
            if walk := self._walk(number):
                return partial(self._pose, number, walk, 0.0, 1 / (self._context.duration or 1))
            if number in self._layouts:
                self._context.problem(camera, "walk", _why_no_walk(self._layouts[number].plan, camera.walk))
            return lambda state: Pose(np.zeros(3), np.ones(3))  # never used: a problem has been noted
        return None

    def hints(self) -> Hints:
        context, camera = self._context, self._context.root.camera or CameraNode()
        indoors = Hints(CameraNode(fov=WALKING_FOV), None, self._headlight(), INDOOR_BACKGROUND)
        if not self._node_set.is_alone():
            return Hints()
        if camera.walk is not None:
            return indoors
        placings = (camera.position, camera.look_at, camera.direction, camera.orbit, camera.ortho)
        from_outside = any(placings) or context.options.turntable or context.options.view
        if from_outside or not (walk := self._walk(0)) or not walk.length:
            return Hints(CameraNode(orbit=OrbitNode(azimuth=25.0, elevation=55.0)))
        if context.duration is None:
            return replace(indoors, viewpoint=partial(self._pose, 0, walk, walk.best_view(), 0.0))
        if context.loop:  # a walk never ends where it began
            turn = Tween(start=25.0, end=385.0)
            return Hints(CameraNode(orbit=OrbitNode(azimuth=turn, elevation=55.0)))
        pace = min(1 / context.duration, WALKING_SPEED / walk.length)
        return replace(indoors, viewpoint=partial(self._pose, 0, walk, 0.0, pace))

    def _headlight(self) -> tuple[AmbientNode, HeadlightNode]:
        """The lights of a walk. The headlight has a range only if the size of a cell is a known constant."""
        node = self._node_set.nodes[0]
        plain = isinstance(node.cell, float) and node.scale == 1 and node.matrix is None
        plain = plain and node in self._context.root.objects
        light_range = HEADLIGHT_RANGE * node.cell if plain and isinstance(node.cell, float) else None
        return AmbientNode(intensity=0.15), HeadlightNode(intensity=1.1, range=light_range)

    def _matrices(self, state: SceneState) -> Floats:
        """Each row's transform from cells to the world."""
        matrices = self._node_set.matrices(state)
        matrices[..., :3] *= np.maximum(state.values[self._size], EPSILON)[:, None]
        return matrices

    def _in_view(self, layout: _Layout, matrix: Floats, camera: Camera, opaque: bool) -> tuple[Cell, Cell]:
        """A rectangle of cells outside which nothing shows."""
        walls = layout.plan.walls
        low, high = np.zeros(2), np.array(walls.shape[::-1], dtype=np.float64)
        eye = to_local(matrix, camera.position)
        if (
            camera.far is not None
            and (view := to_local(matrix, _corners(camera, self._context.size))) is not None
        ):
            low, high = np.maximum(low, view[:, ::2].min(axis=0)), np.minimum(high, view[:, ::2].max(axis=0))
        if opaque and eye is not None and not camera.orthographic:
            x, y, z = eye.tolist()
            # A distant near plane cuts walls away, and shows what they hid.
            intact = (camera.near or 0) < axis_scales(matrix).min() / 4
            if (
                intact
                and 0 < y < 1
                and 0 <= z < len(walls)
                and 0 <= x < walls.shape[1]
                and not walls[int(z), int(x)]
            ):
                nearest, farthest = layout.visible_cells.bounds((int(x), int(z)))
                low, high = np.maximum(low, nearest), np.minimum(high, farthest)
        margin = BLOCK if self._casts_shadows else 1
        left, top, right, bottom = np.clip([*low - margin, *high + margin], -1, max(walls.shape)).tolist()
        return (int(left), int(top)), (int(right), int(bottom))

    def _walk(self, number: int) -> Walk | None:
        plan = self._layouts[number].plan if number in self._layouts else None
        if plan is None or plan.start is None or plan.end is None:
            return None
        path = shortest_path(plan.walls, plan.start, plan.end)
        return None if path is None else Walk(path)

    def _pose(self, number: int, walk: Walk, start: float, pace: float, state: SceneState) -> Pose:
        matrix = self._matrices(state)[self._node_set.spans[number].start]
        (x, z), (across, along) = walk.pose(start + pace * state.time)
        position = transform_points(matrix, np.array([x, EYE_HEIGHT, z]))
        return Pose(position, transform_directions(matrix, np.array([across, 0.0, along])), matrix[:, 1])


def build(node_set: NodeSet[MazeNode], context: Context) -> Emitter:
    return Mazes(node_set, context)


def _surfaces(node_set: NodeSet[MazeNode], kind: int) -> Sequence[Surface]:
    """The walls, the floors or the ceilings. They are brick and stone unless the scene styles them."""
    surfaces = []
    for node, outer, copies in zip(node_set.nodes, node_set.styles, node_set.copies, strict=True):
        own = (node.walls, node.floor, node.ceiling)[kind]
        style, tinted = inherit_style(outer, own, copies), node.pixel_colors and kind == 0
        if tinted or "color" in style or "texture" in style:
            surfaces.append(Surface(style, copies, WHITE if tinted else DEFAULT_COLOR, _SOLID))
        else:
            texture = textures.flagstones() if kind else textures.bricks()
            surfaces.append(Surface(style, copies, WHITE, replace(_SOLID, color_map=TextureMap(texture))))
    return surfaces


def _is_opaque(material: Material) -> bool:
    return material.blend == "normal" and (material.color_map is None or material.color_map.texture.opaque)


def _corners(camera: Camera, size: tuple[int, int]) -> Floats:
    """(8, 3): the corners of all that a camera with a far plane sees."""
    right, up, forward = camera.axes
    width, height = camera.window(size)
    extremes = product((-width, width), (-height, height), (0, camera.far))
    x, y, depth = np.array(list(extremes)).T[..., None]
    spread = (1 if camera.orthographic else depth) / (2 * camera.zoom)
    corners: Floats = camera.position + forward * depth + (right * x + up * y) * spread
    return corners


def _why_no_walk(plan: MazeMap, name: str) -> str:
    if plan.start is None or plan.end is None:
        return f'the maze "{name}" has no open cell; in an image only pure black is open'
    ends = f"the end {list(plan.end)} is unreachable from the start {list(plan.start)}"
    return f'no path leads through the maze "{name}": {ends}; open a wall, or set start and end'
