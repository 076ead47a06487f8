"""The emitter of flat text and overlays. Solid text has its own."""

from collections.abc import Iterator

from render3d.primitives import Instances, Primitives
from render3d.scene.schema.objects.text import TextNode
from render3d.scene.schema.values import Color
from render3d.shading.material import Material
from render3d.snapshot import Camera, Overlay
from render3d.world.context import Context
from render3d.world.emitter import FRONT_VIEW, Emitter, Hints, SceneState
from render3d.world.materials.colors import from_hex
from render3d.world.materials.style import tint_only
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.cards import glyph_cards
from render3d.world.objects.text.overlays import TextOverlays
from render3d.world.objects.text.placement import Placement
from render3d.world.objects.text.typesetting import Typesetter

DARK_TEXT = from_hex(0x14161A)[0]


class Texts(Emitter):
    reads_time = False

    def __init__(self, node_set: NodeSet[TextNode], color: Color) -> None:
        self._node_set = node_set
        typesetter, base = Typesetter(node_set), Material("unlit")
        self._overlays, self._placement = TextOverlays(node_set, typesetter), Placement(node_set, typesetter)
        each_node = zip(node_set.nodes, node_set.styles, node_set.copies, strict=True)
        self._material_table = MaterialTable(
            node_set.context,
            [Surface(tint_only(node, style), copies, color, base) for node, style, copies in each_node],
        )
        self.reads_camera = bool(typesetter.in_world.any())

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances | Overlay]:
        if self.reads_camera:
            yield from self._cards(state, camera)
        yield from self._overlays.draw(state, self._material_table.srgb(state.values))

    def extent(self, state: SceneState) -> Iterator[Primitives]:
        yield from self._cards(state, None)
        yield from self._placement.label_extent(state)

    def hints(self) -> Hints:
        return Hints(camera=FRONT_VIEW if self.reads_camera and self._node_set.is_alone() else None)

    def _cards(self, state: SceneState, camera: Camera | None) -> Iterator[Instances]:
        bases, colors = (
            self._material_table.materials(state.values),
            self._material_table.linear(state.values),
        )
        for glyphs, matrix in self._placement.glyphs(state, camera):
            yield glyph_cards(glyphs, matrix, camera, bases, colors, self._node_set.order)


def batch_key(node: TextNode) -> bool:
    return node.depth is not None


def build(node_set: NodeSet[TextNode], context: Context) -> Emitter:
    color = _default_color(context.root.background)
    if batch_key(node_set.nodes[0]):
        from render3d.world.objects.text.solid import SolidTexts

        return SolidTexts(node_set, color)
    return Texts(node_set, color)


def _default_color(background: object) -> Color:
    """White, or dark on a pale background."""
    colors = [background] if isinstance(background, Color) else getattr(background, "gradient", None) or []
    pale = [color.alpha * (0.3 * color.red + 0.6 * color.green + 0.1 * color.blue) > 0.65 for color in colors]
    return DARK_TEXT if pale and all(pale) else WHITE
