"""Typesetting: the glyphs of each copy of each text, at any time."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from render3d.limits import MAX_SCENE_CHARACTERS
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.scene.schema.objects.text import TextNode
from render3d.scene.templates import NumberFormat
from render3d.typography.counters import counter_layout, put_digits
from render3d.typography.font_stack import FontStack
from render3d.typography.layout import SHARE_BEFORE, UNBOUNDED, Align, lay_out, origins_at
from render3d.typography.wrapping import Bounds
from render3d.world.emitter import EPSILON
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.fonts import read_fonts

OVERLAY_SIZE = 1 / 15  # of the frame's height


class Setting(NamedTuple):
    """All that decides a row's layout: the arguments of `lay_out`."""

    fonts: FontStack
    text: str
    align: Align
    tabular: bool
    bounds: Bounds


class Glyphs(NamedTuple):
    """The glyphs of many texts. Each array has an entry for each glyph, and a text's glyphs are together."""

    stacks: list[FontStack]
    stack: Ints
    glyph: Ints
    row: Ints  # of the NodeSet
    places: Floats  # as in a Layout
    boxes: Floats
    scale: Floats

    @property
    def lines(self) -> Ints:
        """A number that rises from each line to the next, and from each text to the next."""
        return np.cumsum((np.diff(self.row, prepend=-1) != 0) | (np.diff(self.places[:, 2], prepend=0) != 0))

    def only(self, chosen: Ints) -> "Glyphs":
        if len(chosen) == len(self.row):
            return self
        arrays: list[Any] = [each[chosen] for each in self[1:]]
        return Glyphs(self.stacks, *arrays)


class Typesetter:
    def __init__(self, node_set: NodeSet[TextNode]) -> None:
        self._context = context = node_set.context
        lengths = [node.text.length for node in node_set.nodes]
        node_set.check_total(lengths, "characters of text", MAX_SCENE_CHARACTERS)
        fonts = read_fonts(node_set)
        formats = [
            None if node.value is None else NumberFormat.parse(node.text.field, node.decimals)
            for node in node_set.nodes
        ]
        each_node = list(zip(node_set.nodes, fonts, formats, strict=True))
        self._rows = [each_node[owner] for owner in node_set.owner.tolist()]

        self.size = node_set.bind_size(OVERLAY_SIZE, 1)[:, 0]
        self.line_height = node_set.bind(lambda node: node.line_height, 1)[:, 0]
        value = node_set.bind(lambda node: node.value or 0.0, 1)
        weight = node_set.bind(lambda node: node.weight or 0.0, 1)
        max_width = node_set.bind(lambda node: node.max_width or 0.0, 1)
        context.timeline.held += [value[:, 0], weight[:, 0], max_width[:, 0]]
        wraps = np.repeat([node.max_width is not None for node in node_set.nodes], node_set.counts)
        self._inputs = np.column_stack(
            [value, weight, max_width, np.where(wraps, self.size, max_width[:, 0])]
        )
        self.in_world = np.repeat([node.overlay is None for node in node_set.nodes], node_set.counts)

    def settings(self, rows: Ints, values: Floats) -> Iterator[Setting]:
        columns = values[self._inputs[rows]].T.tolist()
        for row, value, weight, width, size in zip(rows.tolist(), *columns, strict=True):
            node, fonts, number_format = self._rows[row]
            bounds = UNBOUNDED
            if node.max_width is not None or node.max_lines:
                ems = math.inf if node.max_width is None else max(width, EPSILON) / max(size, EPSILON)
                bounds = Bounds(ems, node.max_lines or math.inf)
            yield Setting(
                fonts.at(None if node.weight is None else round(min(max(weight, 100), 900))),
                node.text.showing(number_format and number_format.show(value)),
                node.align,
                number_format is not None,
                bounds,
            )

    def world_glyphs(self, values: Floats) -> Iterator[Glyphs]:
        """Those of the texts in the world whose layout never changes, then those of the others."""
        fixed, changing = self._fixed_and_changing
        yield fixed
        if len(changing):
            yield self._glyphs(changing, values)

    def origins(self, glyphs: Glyphs, values: Floats) -> Floats:
        """(n, 2): each glyph's origin, in ems from its text's position, with Y down."""
        return origins_at(glyphs.places, values[self.line_height[glyphs.row]])

    @cached_property
    def _fixed_and_changing(self) -> tuple[Glyphs, Ints]:
        timeline = self._context.timeline
        varies = timeline.varies(self._inputs).any(axis=1)
        fixed = self._glyphs(np.flatnonzero(self.in_world & ~varies), timeline.at(0))
        return fixed, np.flatnonzero(self.in_world & varies)

    def _glyphs(self, rows: Ints, values: Floats) -> Glyphs:
        stacks: dict[FontStack, int] = {}
        counters: dict[FontStack, list[int]] = {}  # the places of those whose layout has zeros
        # No container is kept for a row: many of them would set off the garbage collector again and again.
        layouts, numbers, texts, shares_before = [], [], [], []
        for place, setting in enumerate(self.settings(rows, values)):
            fonts, text, align, tabular, bounds = setting
            if zeros := counter_layout(fonts, text, align, bounds) if tabular else None:
                counters.setdefault(fonts, []).append(place)
            texts.append(text)
            shares_before.append(SHARE_BEFORE[align])
            layouts.append(zeros or lay_out(*setting))
            numbers.append(stacks.setdefault(fonts, len(stacks)))
        counts = np.array([len(layout.glyphs) for layout in layouts], np.intp)
        glyphs = Glyphs(
            list(stacks),
            np.repeat(np.array(numbers, np.intp), counts),
            np.concatenate([np.zeros(0, np.intp), *(layout.glyphs for layout in layouts)]),
            np.repeat(rows, counts),
            np.concatenate([np.zeros((0, 3)), *(layout.places for layout in layouts)]),
            np.concatenate([np.zeros((0, 4)), *(layout.boxes for layout in layouts)]),
            np.repeat([layout.scale for layout in layouts], counts),
        )
        for fonts, places in counters.items():
            own = counts[places]
            at = joined_ranges((np.cumsum(counts) - counts)[places], own)
            glyph, x = glyphs.glyph[at], glyphs.places[at, 0]
            before = np.repeat(np.take(shares_before, places), own)
            put_digits(fonts, "".join(texts[place] for place in places), glyph, x, glyphs.lines[at], before)
            glyphs.glyph[at], glyphs.places[at, 0] = glyph, x
        return glyphs
