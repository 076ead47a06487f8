"""`confetti`: the pieces of all bursts that are in the air."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import (
    IDENTITY,
    axis_scales,
    compose,
    length,
    transform_directions,
    transform_points,
)
from render3d.image.color import linear_rgba
from render3d.image.texture import TextureMap
from render3d.limits import MAX_CONFETTI, MAX_SCENE_BURSTS
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.primitives import Discs, Instances
from render3d.scene.schema.objects.effects import ConfettiNode
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, FRONT_VIEW, Emitter, Hints, SceneState
from render3d.world.environment.resting import airborne
from render3d.world.materials.colors import bind_colors, from_hex
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.confetti.bursts import Bursts, Launcher
from render3d.world.objects.confetti.flight import pick, piece_mesh

DEFAULT_COLORS = from_hex(0xFF5C7A, 0xFFC53D, 0x2EC4B6, 0x4D96FF, 0xA178F0, 0xFF8F4D)
DEFAULT_SIZE = (0.018, 0.026)  # of the height
_MOST_LAPS = 64  # earlier rounds of a loop whose pieces may still be falling

_PAPER = Material("flat")


class Confetti(Emitter):
    def __init__(self, node_set: NodeSet[ConfettiNode], context: Context) -> None:
        shots = [len(node.bursts or (0,)) for node in node_set.nodes]
        node_set.check_total(shots, "bursts", MAX_SCENE_BURSTS)
        pieces = [count * node.count for count, node in zip(shots, node_set.nodes, strict=True)]
        node_set.check_total(pieces, "pieces of confetti", MAX_CONFETTI)
        self._node_set, self._launcher = node_set, Launcher(node_set)
        self._size = node_set.bind(lambda node: node.size or 0.0, 2).T
        self._sized = np.repeat([node.size is not None for node in node_set.nodes], node_set.counts)
        self._floor = node_set.bind(lambda node: node.floor or 0.0, 1)[:, 0]
        self._floored = np.repeat([node.floor is not None for node in node_set.nodes], node_set.counts)

        parts: dict[tuple[str, float], int] = {}
        self._parts: list[list[int]] = []  # of each node's shapes
        plain, pictured, colors = [], [], []
        for node, style, copies in zip(node_set.nodes, node_set.styles, node_set.copies, strict=True):
            image = context.texture(node, "image", node.image) if node.image else None
            aspect = image.pixels.shape[1] / image.pixels.shape[0] if image else 1.0
            self._parts.append([parts.setdefault((shape, aspect), len(parts)) for shape in _shapes(node)])
            plain.append(Surface(style, copies, WHITE, _PAPER))
            pictured.append(
                plain[-1]._replace(base=replace(_PAPER, color_map=TextureMap(image) if image else None))
            )
            default = (WHITE,) if set(_shapes(node)) == {"image"} else DEFAULT_COLORS
            colors.append(bind_colors(context, node.colors, default, style, copies).swapaxes(0, 1))
        self._meshes = MeshSet.pack([piece_mesh(*part) for part in parts])
        self._is_image = np.array([shape == "image" for shape, _ in parts])
        self._material_table = MaterialTable(context, plain + pictured)
        # All rows' colours in one table.
        self._colors = np.concatenate([each.reshape(-1, 4) for each in colors])
        self._color_counts = np.repeat([each.shape[1] for each in colors], node_set.counts)

    def prepare(self) -> None:
        self.bursts = bursts = self._launcher.shoot()
        if bursts is None:
            return
        self._row = row = np.repeat(bursts.row, bursts.count)
        number = joined_ranges(np.zeros_like(bursts.count), bursts.count)
        first_color = np.cumsum(self._color_counts) - self._color_counts
        self._color = first_color[row] + number % self._color_counts[row]
        choices = np.array([len(parts) for parts in self._parts])
        owner = self._node_set.owner[row]
        chosen = (np.cumsum(choices) - choices)[owner] + (bursts.draws[0] * choices[owner]).astype(np.intp)
        self._part = np.concatenate(self._parts)[chosen]
        self._surface = row + len(self._node_set.order) * self._is_image[self._part]

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        if (bursts := self.bursts) is None:
            return
        matrices = self._node_set.matrices(state)
        floors = self._floors(bursts, state, matrices, camera)
        flying, ages = self._airborne(bursts, state, matrices, floors)
        if not len(flying):
            return

        def each_piece(values: Floats) -> Floats:
            return values if len(flying) == 1 else np.repeat(values, bursts.count[flying], axis=-1)

        first, count, rows = bursts.first[flying], bursts.count[flying], bursts.row[flying]
        pieces = slice(first[0], first[0] + count[0]) if len(flying) == 1 else joined_ranges(first, count)
        flight, age = bursts.flight.take(pieces), each_piece(ages)
        by_height = np.array(DEFAULT_SIZE)[:, None] * bursts.height[flying]
        low, high = each_piece(np.where(self._sized[rows], state.values[self._size[:, rows]], by_height))
        size = np.maximum(low + (high - low) * pick(bursts.draws[1], pieces), 0)
        matrix = flight.placed(age, size)
        if (matrices[rows, :, :3] == IDENTITY[:, :3]).all():
            matrix[..., 3] += each_piece(matrices[rows, :, 3].T).T
        else:
            matrix = compose(np.moveaxis(each_piece(np.moveaxis(matrices[rows], 0, 2)), 2, 0), matrix)

        above = matrix[:, 1, 3] >= each_piece(floors[flying])
        if not above.all():
            kept = np.flatnonzero(above)
            pieces = kept + pieces.start if isinstance(pieces, slice) else pieces[kept]
            matrix = np.moveaxis(pick(np.moveaxis(matrix, 0, 2), kept), 2, 0)
        yield self._instances(state, pieces, matrix)

    def extent(self, state: SceneState) -> Iterator[Discs]:
        if (bursts := self.bursts) is not None:
            shown = self._node_set.visible(state)[bursts.row]
            matrices = self._node_set.matrices(state)[bursts.row[shown]]
            size = np.maximum(
                state.values[self._size].max(axis=0)[bursts.row], DEFAULT_SIZE[1] * bursts.height
            )
            radii = np.repeat(size[shown] * axis_scales(matrices).max(axis=1), bursts.outline.shape[1])
            yield airborne(transform_points(matrices[:, None], bursts.outline[shown]).reshape(-1, 3), radii)

    def hints(self) -> Hints:
        return Hints(camera=FRONT_VIEW if self._node_set.is_alone() else None)

    def _floors(self, bursts: Bursts, state: SceneState, matrices: Floats, camera: Camera) -> Floats:
        """The world Y below which each burst's pieces are removed."""
        own = matrices[bursts.row]
        distance = length(own[..., 3] - camera.position)
        view_height = self._node_set.context.size[1] / camera.zoom * (1 if camera.orthographic else distance)
        unseen = np.minimum(own[:, 1, 3], camera.position[1]) - distance - view_height
        upward = transform_directions(own, bursts.direction)[:, 1] > EPSILON
        default = np.where(upward, own[:, 1, 3], unseen)
        return np.where(self._floored[bursts.row], state.values[self._floor[bursts.row]], default)

    def _airborne(
        self, bursts: Bursts, state: SceneState, matrices: Floats, floors: Floats
    ) -> tuple[Ints, Floats]:
        """The bursts in flight, and their ages. In a loop, one is listed for each lap with pieces left."""
        context, own = self._node_set.context, matrices[bursts.row]
        settled, top, sinking = bursts.descent.T
        # Only a level object's pieces are sure to stay below the floor once they are there.
        level = (own[:, 1, 0] == 0) & (own[:, 1, 2] == 0) & (own[:, 1, 1] > EPSILON) & (sinking > EPSILON)
        drop = np.maximum(top - (floors - own[:, 1, 3]) / np.where(level, own[:, 1, 1], 1), 0)
        lifetime = np.where(level, settled + drop / np.maximum(sinking, EPSILON), np.inf)
        ages = (state.time - bursts.time)[None]
        if context.loop and context.duration:
            laps = np.arange(min(max(MAX_CONFETTI // len(self._row), 1), _MOST_LAPS))[:, None]
            ages = ages % context.duration + laps * context.duration
        lap, flying = np.nonzero((ages >= 0) & (ages <= lifetime) & self._node_set.visible(state)[bursts.row])
        return flying, ages[lap, flying]

    def _instances(self, state: SceneState, pieces: Ints | slice, matrix: Floats) -> Instances:
        tints = np.repeat(
            self._material_table.linear(state.values)[: len(self._color_counts)], self._color_counts, axis=0
        )
        colors = linear_rgba(np.clip(state.values[self._colors], 0, 1)) * tints
        materials, which = self._material_table.materials(state.values)
        return Instances(
            self._meshes,
            materials,
            self._part[pieces],
            which.take(self._surface[pieces]),
            matrix,
            colors.take(self._color[pieces], axis=0),
            self._node_set.order.take(self._row[pieces]),
        )


def build(node_set: NodeSet[ConfettiNode], context: Context) -> Emitter:
    return Confetti(node_set, context)


def _shapes(node: ConfettiNode) -> tuple[str, ...]:
    return node.shapes or (("image",) if node.image else ("square",))
