"""Solid text: lit letters with a depth and a bevel. An emoji is a picture on its silhouette."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.geometry.mesh import MeshSet
from render3d.geometry.shapes import box
from render3d.limits import MAX_SOLID_CHARACTERS
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.primitives import Instances, Primitives
from render3d.scene.schema.objects.text import TextNode
from render3d.scene.schema.values import Color
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.typography.font_stack import FontStack
from render3d.typography.solids import Member, solid
from render3d.world.emitter import EPSILON, FRONT_VIEW, Emitter, Hints, SceneState
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.cards import glyph_cards
from render3d.world.objects.text.placement import Placement, shift
from render3d.world.objects.text.typesetting import Glyphs, Typesetter

_BOX = MeshSet.pack([box()])
_PICTURE = Material("unlit")
_PICTURE_LIFT = 0.002  # ems in front of its silhouette
_TOUCHING = 0.002  # ems between the boxes of glyphs that make one solid
_MOST_MEMBERS = 32


class _Form(NamedTuple):
    """The arguments of `solid`."""

    fonts: FontStack
    members: tuple[Member, ...]
    depth: float
    bevel: float


class SolidTexts(Emitter):
    reads_time = False

    def __init__(self, node_set: NodeSet[TextNode], color: Color) -> None:
        self._node_set = node_set
        lengths = [node.text.length for node in node_set.nodes]
        node_set.check_total(lengths, "characters of solid text", MAX_SOLID_CHARACTERS)
        self._typesetter = Typesetter(node_set)
        self._placement = Placement(node_set, self._typesetter)
        self._depth = node_set.bind(lambda node: node.depth or 0.0, 1)[:, 0]
        self._bevel = node_set.bind(lambda node: node.bevel or 0.0, 1)[:, 0]
        self._material_table = MaterialTable.of(node_set, color)

    def prepare(self) -> None:
        node_set, values = self._node_set, self._node_set.context.timeline.at(0)
        triangles, has_pictures = np.zeros(len(node_set.nodes), np.int64), False
        for glyphs in self._typesetter.world_glyphs(values):
            colored = _colored(glyphs)
            has_pictures |= bool(colored.any())
            if found := self._solids(glyphs, colored, values):
                meshes, first, part = found
                np.add.at(triangles, node_set.owner[glyphs.row[first]], np.diff(meshes.face_starts)[part])
        node_set.context.add_triangles(node_set.nodes, triangles)
        self.reads_camera = has_pictures or bool(self._placement.faces_camera.any())

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        values, order = state.values, self._node_set.order
        (materials, material), colors = (
            self._material_table.materials(values),
            self._material_table.linear(values),
        )
        for glyphs, matrix in self._placement.glyphs(state, camera):
            colored = _colored(glyphs)
            if found := self._solids(glyphs, colored, values):
                meshes, first, part = found
                row = glyphs.row[first]
                yield Instances(
                    meshes, materials, part, material[row], matrix[first], colors[row], order[row]
                )
            if colored.any():
                pictures, matrix = glyphs.only(np.flatnonzero(colored)), matrix[colored]
                front = self._in_ems(self._depth, pictures, values) / 2 + _PICTURE_LIFT
                matrix[..., 3] += matrix[..., 2] * front[:, None]
                yield glyph_cards(
                    pictures, matrix, camera, ([_PICTURE], np.zeros_like(material)), colors, order
                )

    def extent(self, state: SceneState) -> Iterator[Primitives]:
        """The box around each glyph, which needs no mesh for each size that a text takes."""
        values = state.values
        for glyphs, matrix in self._placement.glyphs(state, None):
            low, high = glyphs.boxes[:, :2], glyphs.boxes[:, 2:]
            shift(matrix, (low + high) / 2)
            matrix[..., :3] *= np.column_stack([high - low, self._in_ems(self._depth, glyphs, values)])[
                :, None
            ]
            first, white = np.zeros_like(glyphs.row), np.ones((len(matrix), 4))
            yield Instances(_BOX, [_PICTURE], first, first, matrix, white, self._node_set.order[glyphs.row])
        yield from self._placement.label_extent(state)

    def hints(self) -> Hints:
        return Hints(camera=FRONT_VIEW if self._node_set.is_alone() else None)

    def _in_ems(self, slots: Ints, glyphs: Glyphs, values: Floats) -> Floats:
        em = np.maximum(values[self._typesetter.size[glyphs.row]] * glyphs.scale, EPSILON)
        return np.maximum(values[slots[glyphs.row]], 0) / em

    def _solids(self, glyphs: Glyphs, colored: Bools, values: Floats) -> tuple[MeshSet, Ints, Ints] | None:
        """The meshes, and for each solid its first glyph and its part. None if there is nothing to draw."""
        depth = self._in_ems(self._depth, glyphs, values).tolist()
        bevel = (self._in_ems(self._bevel, glyphs, values) * ~colored).tolist()
        origins, numbers = self._typesetter.origins(glyphs, values), glyphs.glyph.tolist()
        starts = _solid_starts(glyphs, colored)
        forms: dict[_Form, int] = {}
        which = []
        for start, end in zip(starts, [*starts[1:], len(numbers)], strict=False):
            # Rounded, so that equal groups in other places share a mesh.
            offsets = (np.rint((origins[start:end] - origins[start]) * (2**20, -(2**20))) / 2**20).tolist()
            members = tuple(Member(glyph, *at) for glyph, at in zip(numbers[start:end], offsets, strict=True))
            form = _Form(glyphs.stacks[glyphs.stack[start]], members, depth[start], bevel[start])
            which.append(forms.setdefault(form, len(forms)))
        meshes, parts = self._packed(tuple(forms))
        drawn = np.flatnonzero(parts[which] >= 0)
        return None if meshes is None else (meshes, np.array(starts)[drawn], parts[which][drawn])

    @bounded_cache(8, 256 * MEGABYTE, lambda packed: 4 * packed[0].positions.nbytes if packed[0] else 0)
    def _packed(self, forms: tuple[_Form, ...]) -> tuple[MeshSet | None, Ints]:
        """The meshes that are not empty, and each form's part or -1."""
        meshes = [solid(*form) for form in forms]
        filled = np.array([len(mesh.faces) > 0 for mesh in meshes], bool)
        packed = MeshSet.pack([mesh for mesh in meshes if len(mesh.faces)]) if filled.any() else None
        return packed, np.where(filled, np.cumsum(filled) - 1, -1)


def _colored(glyphs: Glyphs) -> Bools:
    sources = (
        glyphs.stacks[stack].source(glyph)
        for stack, glyph in zip(glyphs.stack.tolist(), glyphs.glyph.tolist(), strict=True)
    )
    return np.array([font.color_glyph(glyph) is not None for font, glyph in sources], bool)


def _solid_starts(glyphs: Glyphs, colored: Bools) -> list[int]:
    """The first of each run of glyphs that may touch. Uniting them leaves no groove in a joined script."""
    spans = (glyphs.boxes[:, ::2] + glyphs.places[:, :1]).tolist()
    lines = np.column_stack([glyphs.lines, np.cumsum(colored), colored]).tolist()
    starts, reach = [0], -np.inf
    for number, (left, right) in enumerate(spans):
        apart = left > reach + _TOUCHING or lines[number] != lines[number - 1]
        if number and (apart or number - starts[-1] >= _MOST_MEMBERS):
            starts.append(number)
            reach = right
        reach = max(reach, right)
    return starts if spans else []
