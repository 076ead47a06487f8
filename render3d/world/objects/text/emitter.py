"""`text`: a textured quad for each glyph in the world, or an overlay on the screen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.errors import AssetError
from render3d.geometry.transforms import axis_scales
from render3d.image.texture import TextureMap
from render3d.limits import MAX_OVERLAY_EM, MAX_OVERLAYS
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.scene.schema.text import TextNode
from render3d.scene.schema.values import Color, Number
from render3d.scene.templates import NumberFormat, Template
from render3d.shading.material import Material
from render3d.snapshot import Camera, Overlay
from render3d.typography import glyph_images
from render3d.typography.font import Font, Layout, default_font, read_font
from render3d.world.billboards import CARD, depth_of
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, FRONT_VIEW, Emitter, Hints, SceneState
from render3d.world.materials.colors import from_hex
from render3d.world.materials.style import tint_only
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.wording import templates_of

OVERLAY_SIZE = 1 / 15  # of the frame's height
DARK_TEXT = from_hex(0x14161A)[0]
_FRAMING_RESOLUTION = 6  # fine enough that a glyph's card hugs it


class _Glyphs(NamedTuple):
    """The glyphs of many texts, and the row of the NodeSet that each belongs to."""

    row: Ints
    layout: Layout


class Texts(Emitter):
    reads_time = False

    def __init__(self, node_set: NodeSet[TextNode], context: Context) -> None:
        nodes = node_set.nodes
        self._templates = templates_of(node_set)
        node_set.check_total([int(node.overlay is not None) for node in nodes], "overlays", MAX_OVERLAYS)
        self._node_set, self._context = node_set, context
        fonts = _read_fonts(node_set, self._templates, context)
        self._fonts = list(dict.fromkeys(fonts))
        self._font = np.repeat([self._fonts.index(font) for font in fonts], node_set.counts)

        on_screen = context.root.size[1] * OVERLAY_SIZE
        self._size = node_set.bind(lambda node: _size(node, on_screen), 1)[:, 0]
        self._line_height = node_set.bind(lambda node: node.line_height, 1)[:, 0]
        self._anchor = node_set.bind(lambda node: node.overlay or 0.0, 2)
        self._value = node_set.bind(lambda node: node.value or 0.0, 1)[:, 0]
        context.timeline.held.append(self._value)
        color, base = _default_color(context.root.background), Material("unlit")
        each_node = zip(nodes, node_set.styles, node_set.copies, strict=True)
        self._material_table = MaterialTable(
            context,
            [Surface(tint_only(node, style), copies, color, base) for node, style, copies in each_node],
        )

        in_world = np.repeat([node.overlay is None for node in nodes], node_set.counts)
        counting = np.repeat([node.value is not None for node in nodes], node_set.counts)
        self._overlays, self._counters = np.flatnonzero(~in_world), np.flatnonzero(in_world & counting)
        self._fixed = self._lay_out(np.flatnonzero(in_world & ~counting), np.zeros(0))
        self.reads_camera = bool(in_world.any())

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances | Overlay]:
        if self.reads_camera:
            yield from self._in_world(state, camera)
        values, frame = state.values, self._context.size
        colors = self._material_table.srgb(values)
        for row in self._overlays[self._node_set.visible(state)[self._overlays]].tolist():
            em = min(values[self._size[row]] * self._context.pixel_scale, MAX_OVERLAY_EM)
            if em > 0 and colors[row, 3] > 0:
                anchor, color = tuple(values[self._anchor[row]] * frame), tuple(colors[row])
                font, layout = self._fonts[self._font[row]], self._layout(row, values)
                if found := _overlay(font, layout, values[self._line_height[row]], em, anchor, color, frame):
                    yield found

    def extent(self, state: SceneState) -> Iterator[Instances]:
        return self._in_world(state, None)

    def hints(self) -> Hints:
        return Hints(camera=FRONT_VIEW if self.reads_camera and self._node_set.is_alone() else None)

    def _in_world(self, state: SceneState, camera: Camera | None) -> Iterator[Instances]:
        node_set, values = self._node_set, state.values
        matrices, visible = node_set.matrices(state), node_set.visible(state)
        matrices[..., :3] *= np.maximum(values[self._size], 0)[:, None, None]
        bases, base = self._material_table.materials(values)
        for row, layout in (self._fixed, self._lay_out(self._counters, values)):
            shown = np.flatnonzero(visible[row])
            if not len(shown):
                continue
            glyph, origin = layout.glyphs[shown], layout.origins(values[self._line_height[row]])[shown]
            row = row[shown]
            matrix = matrices[row]
            matrix[..., 3] += matrix[..., 0] * origin[:, :1] - matrix[..., 1] * origin[:, 1:]

            limits = (len(bases), len(self._fonts), int(glyph.max()) + 1, len(glyph_images.RESOLUTIONS))
            variants = np.ravel_multi_index(
                (base[row], self._font[row], glyph, _resolutions(matrix, camera)), limits
            )
            variants, which = np.unique(variants, return_inverse=True)
            cards = [
                _card(bases[material], self._fonts[font], *rest)
                for material, font, *rest in np.column_stack(np.unravel_index(variants, limits)).tolist()
            ]
            box = np.array([box for _, box in cards])[which]
            matrix[..., 3] += matrix[..., 0] * box[:, :1] - matrix[..., 1] * box[:, 1:2]
            matrix[..., :2] *= box[:, None, 2:]
            materials, color = [material for material, _ in cards], self._material_table.linear(values)[row]
            yield Instances(CARD, materials, np.zeros_like(row), which, matrix, color, node_set.order[row])

    def _lay_out(self, rows: Ints, values: Floats) -> _Glyphs:
        layouts = [self._layout(row, values) for row in rows.tolist()]
        row = np.repeat(rows, np.array([len(layout.glyphs) for layout in layouts], np.intp))
        return _Glyphs(row, Layout.joined(layouts))

    def _layout(self, row: int, values: Floats) -> Layout:
        node = self._node_set.nodes[self._node_set.owner[row]]
        number = None
        if node.value is not None:
            number = NumberFormat.parse(node.text.field, node.decimals).show(float(values[self._value[row]]))
        text = self._templates[row].showing(number)
        font: Font = self._fonts[self._font[row]]
        return font.layout(text, node.align, node.value is not None)


def build(node_set: NodeSet[TextNode], context: Context) -> Emitter:
    return Texts(node_set, context)


def _read_fonts(node_set: NodeSet[TextNode], templates: Sequence[Template], context: Context) -> list[Font]:
    """Each node's font, checked to have every character that the node may show."""
    known: dict[Path | None, Font] = {None: default_font()}
    nodes = node_set.nodes
    for node, span in zip(nodes, node_set.spans, strict=True):
        key = "font"
        try:
            if node.font is not None and node.font not in known:
                context.assets.record(node.font)
                known[node.font] = read_font(node.font)
            key, digits = "text", "0123456789" + "." * bool(node.decimals) + "-"
            for template in dict.fromkeys(templates[span]):
                known[node.font].check(template.showing(None if node.value is None else digits))
        except AssetError as error:
            context.problem(node, key, str(error))
    return [known.get(node.font, known[None]) for node in nodes]


def _size(node: TextNode, on_screen: float) -> Number:
    if node.size is not None:
        return node.size
    return 1.0 if node.overlay is None else on_screen


def _default_color(background: object) -> Color:
    """White, or dark on a pale background."""
    colors = [background] if isinstance(background, Color) else getattr(background, "gradient", None) or []
    pale = [color.alpha * (0.3 * color.red + 0.6 * color.green + 0.1 * color.blue) > 0.65 for color in colors]
    return DARK_TEXT if pale and all(pale) else WHITE


def _resolutions(matrix: Floats, camera: Camera | None) -> Ints:
    """The texture resolution for each glyph, given its transform from ems to the world."""
    if camera is None:
        return np.full(len(matrix), _FRAMING_RESOLUTION)
    em = axis_scales(matrix)[:, :2].max(axis=1)
    if camera.orthographic:
        return glyph_images.resolution_for(em * camera.zoom)
    depth = depth_of(matrix[..., 3], camera)
    return glyph_images.resolution_for(
        np.where(depth < -2 * em, 0, em * camera.zoom / np.maximum(depth, EPSILON))
    )


@bounded_cache(2048, 256 * MEGABYTE, lambda card: card[0].color_map.texture.pixels.nbytes)
def _card(base: Material, font: Font, glyph: int, resolution: int) -> tuple[Material, tuple[float, ...]]:
    texture, box = glyph_images.glyph_card(font, glyph, resolution)
    return replace(base, color_map=TextureMap(texture), edges=None), box


@bounded_cache(16, 64 * MEGABYTE, lambda overlay: overlay.pixels.nbytes if overlay else 0)
def _overlay(
    font: Font,
    layout: Layout,
    line_height: float,
    em: float,
    anchor: tuple[float, ...],
    color: tuple[float, ...],
    frame: tuple[int, int],
) -> Overlay | None:
    return glyph_images.overlay(
        font, layout.glyphs, layout.origins(line_height) * em + anchor, em, color, frame
    )
