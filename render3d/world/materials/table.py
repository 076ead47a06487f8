"""The materials and colours of many surfaces, at any time.

Colour and opacity travel with each instance, so surfaces that differ only in those share a material.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import axis_scales
from render3d.image.color import linear_rgba, to_srgb
from render3d.image.texture import Texture
from render3d.limits import MAX_COPIED_MATERIALS
from render3d.models.content import default_surface
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.primitives import Instances
from render3d.scene.copies import Copies
from render3d.scene.schema.values import Color
from render3d.shading.material import Material
from render3d.world.context import Context
from render3d.world.emitter import SceneState
from render3d.world.materials.factory import NUMERIC_KEYS, PLAIN_KEYS, MaterialFactory, MaterialSpec
from render3d.world.materials.physical import PHYSICAL_KEYS, SATIN
from render3d.world.materials.style import IMAGE_KEYS, Setting, Style
from render3d.world.node_set import NodeSet

DEFAULT_COLOR = Color(0.7, 0.79, 0.9)
WHITE = Color(1.0, 1.0, 1.0)

_MATTE = Material()
_MODEL_GREY = Color(*to_srgb(np.array(default_surface(False).color[:3])).tolist())
_PER_INSTANCE_KEYS = frozenset({"color", "opacity"})
_FINISHING_KEYS = frozenset({"color", "texture", "normal_map", *PHYSICAL_KEYS})
_CHOICES = (*PLAIN_KEYS, "filter", "wrap")


class Surface(NamedTuple):
    """A request for a material: a style and its defaults. It takes a row of the table for each copy."""

    style: Style
    copies: Copies
    # What shows where the style is silent. The colour is white if the style has a texture.
    color: Color = DEFAULT_COLOR
    base: Material = _MATTE
    tiles: bool = False  # its UVs leave the range from 0 to 1, so a texture repeats by default

    @property
    def bare(self) -> bool:
        """Whether `color` and `base` only stand in for a material that nobody gave."""
        return (self.color is DEFAULT_COLOR and self.base is _MATTE) or self.color == _MODEL_GREY


class _SpecRows(NamedTuple):
    """The rows that share a spec."""

    spec: MaterialSpec
    rows: Ints
    slots: Ints  # (rows, numbers)


class MaterialTable:
    """A material and a colour for each row. Those that never change are built once."""

    def __init__(self, context: Context, surfaces: Sequence[Surface]) -> None:
        self._context = context
        self._factory = MaterialFactory(context.pixel_scale)
        root = context.root
        self._satin = root.raster == "depth" and root.has_environment
        colors = list(map(_default_color, surfaces))
        opaque = [color if color.alpha == 1 else color._replace(alpha=1.0) for color in colors]
        self._color = self._bind(surfaces, "color", opaque, 4)
        self._opacity = self._bind(surfaces, "opacity", [color.alpha for color in colors], 1)[:, 0]
        self._groups = self._group_by_spec(surfaces)

    @staticmethod
    def of(node_set: NodeSet[Any], color: Color = DEFAULT_COLOR) -> "MaterialTable":
        """A table with a row for each row of the NodeSet."""
        pairs = zip(node_set.styles, node_set.copies, strict=True)
        return MaterialTable(node_set.context, [Surface(style, copies, color) for style, copies in pairs])

    def srgb(self, values: Floats) -> Floats:
        """(rows, 4): sRGB and straight alpha, as discs and lines take them."""
        colors = np.clip(values[self._color.T], 0, 1)
        colors[3] *= np.clip(values[self._opacity], 0, 1)
        return colors.T

    def linear(self, values: Floats) -> Floats:
        """(rows, 4): linear RGB and straight alpha, as instances take them. Do not write to it."""
        return linear_rgba(self.srgb(values)) if self._fixed_colors is None else self._fixed_colors

    def materials(self, values: Floats) -> tuple[Sequence[Material], Ints]:
        """The distinct materials, and which of them each row has."""
        fixed, index, changing = self._fixed_materials
        return (
            self._build_materials(changing, values, list(fixed), index.copy()) if changing else (fixed, index)
        )

    def rebased(self, values: Floats, bases: Mapping[int, Material]) -> tuple[Sequence[Material], Ints]:
        """As `materials`, where some rows have their styles laid over other base materials."""
        groups = []
        for spec, rows, slots in self._groups:
            places: dict[Material, list[int]] = {}
            for place, row in enumerate(rows.tolist()):
                if row in bases:
                    places.setdefault(bases[row], []).append(place)
            groups += [
                _SpecRows(spec._replace(base=base), rows[at], slots[at]) for base, at in places.items()
            ]
        materials, index = self.materials(values)
        return self._build_materials(groups, values, list(materials), index.copy())

    def instances(
        self,
        node_set: NodeSet[Any],
        state: SceneState,
        meshes: MeshSet,
        part: Ints,
        size: Floats | None = None,
        only: Bools | bool = True,
    ) -> Instances:
        """The visible rows as instances, with their materials. Each array has an entry for every row.

        Unit meshes are scaled by `size`, of shape (rows,) or (3, rows). `only` leaves out further rows.
        """
        matrix, visible = node_set.matrices(state), node_set.visible(state) & only
        materials, material = self.materials(state.values)
        color = self.linear(state.values)
        shown = slice(None) if visible.all() else np.flatnonzero(visible)
        mesh_scale = None
        if size is not None:
            if any(each.pbr and each.pbr.volume for each in materials):
                scales = axis_scales(matrix).T
                mesh_scale = ((scales * size).sum(axis=0) / np.maximum(scales.sum(axis=0), 1e-100))[shown]
            np.moveaxis(matrix, 0, 2)[:, :3] *= size
        return Instances(
            meshes,
            materials,
            part[shown],
            material[shown],
            matrix[shown],
            color[shown],
            node_set.order[shown],
            mesh_scale,
        )

    @cached_property
    def _fixed_colors(self) -> Floats | None:
        if self._context.varies(self._color, self._opacity):
            return None
        return linear_rgba(self.srgb(self._context.timeline.at(0)))

    @cached_property
    def _fixed_materials(self) -> tuple[list[Material], Ints, list[_SpecRows]]:
        """The materials that never change, their rows, and the groups that remain."""
        fixed: list[_SpecRows] = []
        changing: list[_SpecRows] = []
        for spec, rows, slots in self._groups:
            varies = self._context.timeline.varies(slots).any(axis=1) & (self._context.frame_count > 1)
            for groups, chosen in ((fixed, ~varies), (changing, varies)):
                if chosen.any():
                    groups.append(_SpecRows(spec, rows[chosen], slots[chosen]))
        index = np.zeros(len(self._color), np.intp)
        return *self._build_materials(fixed, self._context.timeline.at(0), [], index), changing

    def _build_materials(
        self, groups: list[_SpecRows], values: Floats, materials: list[Material], index: Ints
    ) -> tuple[list[Material], Ints]:
        for spec, rows, slots in groups:
            distinct, which = _distinct_rows(values[slots])
            index[rows] = len(materials) + which
            materials += [self._factory.material(spec, numbers) for numbers in distinct.tolist()]
        return materials, index

    def _bind(self, surfaces: Sequence[Surface], name: str, defaults: Sequence[Any], width: int) -> Ints:
        values, copies = [], []
        for surface, default in zip(surfaces, defaults, strict=True):
            setting = _setting(surface.style, name)
            values.append(default if setting is None else setting.value)
            copies.append(surface.copies if setting is None else setting.copies_for(surface.copies))
        return self._context.bind_each(values, width, copies)

    def _group_by_spec(self, surfaces: Sequence[Surface]) -> list[_SpecRows]:
        members: dict[MaterialSpec, list[int]] = {}
        known: dict[object, list[int]] = {}  # spares hashing a whole spec for each of many like surfaces
        for number, surface in enumerate(surfaces):
            plain = _PER_INSTANCE_KEYS.issuperset(surface.style)
            bare = surface.bare
            satin = bare and self._satin and _FINISHING_KEYS.isdisjoint(surface.style)
            identity = (None if plain else id(surface.style), id(surface.base), surface.tiles, bare, satin)
            if identity not in known:
                known[identity] = members.setdefault(self._spec(surface, satin), [])
            known[identity].append(number)

        counts = np.array([len(surface.copies.i) for surface in surfaces], np.intp)
        starts = np.cumsum(counts) - counts
        groups, from_copies = [], 0
        for spec, numbers in members.items():
            some, rows = [surfaces[n] for n in numbers], joined_ranges(starts[numbers], counts[numbers])
            columns = [self._bind(some, name, [0.0] * len(some), NUMERIC_KEYS[name]) for name in spec.numeric]
            groups.append(_SpecRows(spec, rows, np.hstack([np.zeros((len(rows), 0), np.intp), *columns])))
            if columns and len(rows) > len(some):
                # Copies that have the same slots always have the same material.
                sums = np.sort(groups[-1].slots.sum(axis=1))
                from_copies += int(np.count_nonzero(np.diff(sums))) + 1 - len(some)
                if from_copies >= MAX_COPIED_MATERIALS:
                    setting = _setting(some[0].style, spec.numeric[0])
                    message = f"differs in over {MAX_COPIED_MATERIALS:,} copies; only color and opacity may"
                    self._context.refuse(setting.node if setting else self._context.root, message)
        return groups

    def _spec(self, surface: Surface, satin: bool) -> MaterialSpec:
        style, base = surface.style, surface.base
        if surface.bare:
            base = replace(base, pbr=SATIN if satin else None)
        images = {
            name: self._context.texture(style[name].node, name, style[name].value, name == "normal_map")
            for name in IMAGE_KEYS
            if name in style
        }
        texture, normal_map = map(images.get, IMAGE_KEYS)
        if "region" in style and all(images.values()):
            self._check_region(style["region"], texture or getattr(base.color_map, "texture", normal_map))
        choices = [(name, style[name].value) for name in _CHOICES if name in style]
        if "edges" in style:
            choices.append(("edge_mode", style["edges"].value.mode))
        numeric = tuple(name for name in NUMERIC_KEYS if _setting(style, name))
        return MaterialSpec(base, surface.tiles, texture, normal_map, tuple(choices), numeric)

    def _check_region(self, region: Setting, texture: Texture | None) -> None:
        if texture is None:
            self._context.problem(region.node, "region", "needs a texture to take the region from")
        elif isinstance(region.value, tuple) and all(isinstance(each, float | int) for each in region.value):
            left, top, width, height = map(round, region.value)
            columns, rows = map(round, texture.size)
            if left + width > columns or top + height > rows:
                message = (
                    f"reaches ({left + width}, {top + height}), but the texture is {columns}x{rows} pixels"
                )
                self._context.problem(region.node, "region", message)
            elif not width or not height:
                self._context.problem(region.node, "region", "is under a pixel in size; give it in pixels")


def _default_color(surface: Surface) -> Color:
    is_white = "texture" in surface.style or (surface.bare and "transmission" in surface.style)
    return WHITE._replace(alpha=surface.color.alpha) if is_white else surface.color


def _setting(style: Style, name: str) -> Setting | None:
    """As `style.get`, where "edge_color" and "edge_width" are looked up in `edges`."""
    if "edges" in style and name.startswith("edge_"):
        edges = style["edges"]
        return edges._replace(value=getattr(edges.value, name.removeprefix("edge_")))
    return style.get(name)


def _distinct_rows(table: Floats) -> tuple[Floats, Ints]:
    if (table == table[0]).all():
        return table[:1], np.zeros(len(table), np.intp)
    distinct, which = np.unique(table, axis=0, return_inverse=True)
    return distinct, which.reshape(-1)
