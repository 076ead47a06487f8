"""`sprite`: flat pictures that face the camera, or lie on the screen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from render3d.caching import bounded_cache
from render3d.geometry.transforms import axis_scales
from render3d.image.texture import Texture, TextureMap
from render3d.limits import MAX_OVERLAYS
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Discs, Instances
from render3d.scene.schema.objects.effects import SheetNode, SpriteNode
from render3d.scene.schema.values import Expr, Keys, Tween, Value
from render3d.shading.material import Material
from render3d.snapshot import Camera, Overlay
from render3d.world.billboards import CARD, depth_of, facing, near_fade, sheet_picture, swept_spheres
from render3d.world.context import Context
from render3d.world.emitter import FRONT_VIEW, Emitter, Hints, SceneState, bounding_spheres
from render3d.world.materials.style import tint_only
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.sprite_overlay import Placement, sprite_overlay
from render3d.world.rates import IntegratedRate, whole_turn_factor

OVERLAY_SIZE = 1 / 10  # of the frame's height

_WHOLE_IMAGE = SheetNode(fps=0.0)
_SLACK = 1e-9  # a frame this close before a sheet's next picture has reached it


class Sprites(Emitter):
    def __init__(self, node_set: NodeSet[SpriteNode], context: Context) -> None:
        self._node_set = node_set
        bases: dict[Texture | None, Material] = {None: Material()}
        surfaces = []
        for node, style, copies in zip(node_set.nodes, node_set.styles, node_set.copies, strict=True):
            texture = context.texture(node, "image", node.image)
            if texture is not None:
                _check_sheet(context, node, texture)
                if texture not in bases:
                    bases[texture] = Material("unlit", TextureMap(texture))
            surfaces.append(Surface(tint_only(node, style), copies, WHITE, bases[texture]))
        self._material_table = MaterialTable(context, surfaces)

        on_screen = [node.overlay is not None for node in node_set.nodes]
        node_set.check_total(on_screen, "overlays", MAX_OVERLAYS)
        self._on_screen = np.repeat(on_screen, node_set.counts)
        self._anchor = node_set.bind(lambda node: node.overlay or 0.0, 2)
        self._size = node_set.bind_size(OVERLAY_SIZE, 2)
        self._keeps_shape = np.repeat([_is_one_number(node.size) for node in node_set.nodes], node_set.counts)
        self._upright = np.repeat([node.anchor == "bottom" for node in node_set.nodes], node_set.counts)
        self._near_fade = node_set.bind(lambda node: node.near_fade, 1)[:, 0]
        # A billboard ignores how the groups around it turn, so its own turn and mirroring are read here.
        self._roll = node_set.bind(lambda node: node.rotation, 3)[:, 2]
        self._mirror = node_set.bind(lambda node: node.scale, 3)[:, :2]

        sheets = [node.sheet or _WHOLE_IMAGE for node in node_set.nodes]
        grids = [(sheet.columns, sheet.rows) for sheet in sheets]
        self._grids = list(dict.fromkeys(grids))
        self._grid = np.repeat([self._grids.index(grid) for grid in grids], node_set.counts)
        self._pictures = np.repeat(
            [each.frames or each.columns * each.rows for each in sheets], node_set.counts
        )
        self._played = IntegratedRate(
            context, node_set.bind(lambda node: (node.sheet or _WHOLE_IMAGE).fps, 1)[:, 0]
        )
        self._first = node_set.bind(lambda node: (node.sheet or _WHOLE_IMAGE).first, 1)[:, 0]
        context.timeline.held.append(self._first)
        self.reads_time = bool(self._pictures.max() > 1)

    def prepare(self) -> None:
        context = self._node_set.context
        self.reads_time |= bool(self._on_screen.any() and context.assets.varying)
        slots = np.column_stack([self._anchor, self._size, self._roll, self._mirror])
        self._at_rest = np.count_nonzero(context.timeline.varies(slots), axis=1) == 0

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances | Overlay]:
        node_set, values = self._node_set, state.values
        materials, which, position, size = self._cards(state)
        size *= np.where(values[self._mirror] < 0, -1, 1)
        matrix = facing(camera, position, size, self._upright, values[self._roll])
        matrix[..., 3] += matrix[..., 1] * (0.5 * self._upright)[:, None]
        color = self._material_table.linear(values).copy()
        for row in np.flatnonzero(node_set.visible(state) & self._on_screen).tolist():
            yield from self._overlay(state, row, materials[which[row]], size[row], color[row])
        color[:, 3] *= near_fade(depth_of(position, camera), np.maximum(values[self._near_fade], 0))
        shown = np.flatnonzero(node_set.visible(state) & ~self._on_screen & (color[:, 3] > 0))
        yield Instances(
            CARD,
            materials,
            np.zeros_like(shown),
            which[shown],
            matrix[shown],
            color[shown],
            node_set.order[shown],
        )

    def extent(self, state: SceneState) -> Iterator[Discs]:
        _, _, position, size = self._cards(state)
        width, height = size.T
        raised = 0.5 * height * self._upright
        rolled = state.values[self._roll] != 0
        position[:, 1] += raised * ~rolled
        radius = np.where(rolled, np.sqrt(width * width + height * height) / 2 + raised, height / 2)
        visible = self._node_set.visible(state) & ~self._on_screen
        level = np.where(rolled, radius, width / 2)
        yield bounding_spheres(*swept_spheres(position[visible], level[visible], radius[visible]))

    def hints(self) -> Hints:
        return Hints(camera=FRONT_VIEW if self._node_set.is_alone() and not self._on_screen.all() else None)

    def _overlay(
        self, state: SceneState, row: int, material: Material, size: Floats, tint: Floats
    ) -> Iterator[Overlay]:
        assert material.color_map is not None
        context = self._node_set.context
        placement = Placement(
            tuple(state.values[self._anchor[row]].tolist()),
            tuple((size * context.pixel_scale).tolist()),
            float(state.values[self._roll[row]]),
            bool(self._upright[row]),
            bool(self._at_rest[row]),
            tuple(tint.tolist()),
            context.size,
        )
        if overlay := sprite_overlay(material.color_map.texture, state.frame_time, placement):
            yield replace(overlay, order=int(self._node_set.order[row]))

    def _cards(self, state: SceneState) -> tuple[list[Material], Ints, Floats, Floats]:
        """The materials, and for each row which of them it has, its position and its size."""
        whole, which = self._material_table.materials(state.values)
        limits = (len(whole), len(self._grids), int(self._pictures.max()))
        variants = np.ravel_multi_index((which, self._grid, self._picture_numbers(state)), limits)
        variants, which = np.unique(variants, return_inverse=True)
        cards = [
            _with_picture(whole[material], self._grids[grid], picture)
            for material, grid, picture in np.column_stack(np.unravel_index(variants, limits)).tolist()
        ]
        size = np.maximum(state.values[self._size], 0)
        size[:, 0] *= np.where(self._keeps_shape, np.array([aspect for _, aspect in cards])[which], 1)
        matrices = self._node_set.matrices(state)
        return (
            [material for material, _ in cards],
            which,
            matrices[..., 3],
            size * axis_scales(matrices)[:, :2],
        )

    def _picture_numbers(self, state: SceneState) -> Ints:
        context, played = self._node_set.context, self._played.at(state.frame_time)
        if context.loop and context.duration:
            played *= whole_turn_factor(self._played.at(context.duration) * 360 / self._pictures)
        numbers: Ints = (np.floor(played + state.values[self._first] + _SLACK) % self._pictures).astype(
            np.intp
        )
        return numbers


def build(node_set: NodeSet[SpriteNode], context: Context) -> Emitter:
    return Sprites(node_set, context)


@bounded_cache(4096)
def _with_picture(material: Material, grid: tuple[int, int], number: int) -> tuple[Material, float]:
    """The material with one picture of its sheet, and that picture's width over its height."""
    assert material.color_map is not None
    picture = sheet_picture(material.color_map.texture, *grid, number)
    height, width = picture.pixels.shape[:2]
    return replace(material, color_map=replace(material.color_map, texture=picture)), width / height


def _check_sheet(context: Context, node: SpriteNode, texture: Texture) -> None:
    height, width = texture.pixels.shape[:2]
    if node.sheet is not None and (node.sheet.columns > width or node.sheet.rows > height):
        grid = f"{node.sheet.columns} x {node.sheet.rows}"
        context.problem(node, "sheet", f"an image of {width}x{height} pixels cannot hold {grid} pictures")


def _is_one_number(value: Value | None) -> bool:
    if isinstance(value, Expr):
        return len(value.program.outputs) == 1
    if isinstance(value, Tween | Keys):
        return _is_one_number(value.values[0])
    return not isinstance(value, tuple)
