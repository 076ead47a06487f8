"""Layout: a text's glyphs, wrapped and aligned around an anchor. Lengths are in ems, with Y down."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.numeric.arrays import Floats, Ints
from render3d.typography.font_stack import FontStack
from render3d.typography.segmentation import paragraphs
from render3d.typography.wrapping import Bounds, wrap

Align: TypeAlias = Literal["left", "center", "right"]

SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}  # of a line's width, left of the anchor
UNBOUNDED = Bounds()


@dataclass(frozen=True, eq=False)
class Layout:
    """The visible glyphs of a text, around an anchor midway from the capitals' top to the last baseline."""

    glyphs: Ints  # (n,), of a FontStack
    # (n, 3): the x of each glyph's origin from the anchor; its y, as if all lines lay on one another; and how
    # many lines it is below the middle of the text.
    places: Floats
    boxes: Floats  # (n, 4): the left, top, right and bottom of its ink, from its origin
    advance: float  # of the longest line
    scale: float = 1.0  # the factor on the font size that makes it fit

    def origins(self, line_height: float) -> Floats:
        """(n, 2): each glyph's origin, from the anchor."""
        return origins_at(self.places, line_height)

    def ink(self, line_height: float) -> Floats:
        """(2, 2): the top left and bottom right corners of all the ink, from the anchor."""
        corners = self.boxes.reshape(-1, 2, 2) + self.origins(line_height)[:, None]
        if not len(corners):
            return np.zeros((2, 2))
        return np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)])

    @cached_property
    def width(self) -> float:
        """Of its longest line, or of its ink where that overhangs."""
        left, right = self.ink(0)[:, 0].tolist()
        return float(max(self.advance, right - left))


def origins_at(places: Floats, line_height: Floats | float) -> Floats:
    return np.column_stack([places[:, 0], places[:, 1] + places[:, 2] * line_height])


@bounded_cache(16384, 32 * MEGABYTE, lambda layout: 2 * layout.boxes.nbytes)
def lay_out(
    fonts: FontStack, text: str, align: Align, tabular: bool = False, bounds: Bounds = UNBOUNDED, /
) -> Layout:
    """Shape, wrap and align a text. `tabular` digits have equal widths."""
    lines = paragraphs(text)
    layout = _aligned(fonts, lines, align, tabular)
    if bounds == UNBOUNDED or (layout.width <= bounds.width and len(lines) <= min(bounds[1:])):
        return layout
    lines, scale = wrap(fonts, lines, bounds, tabular)
    layout = _aligned(fonts, lines, align, tabular)
    # Shaped alone, a line may be a little wider than it was within its paragraph.
    return replace(layout, scale=min(scale, bounds.width / layout.width) if layout.width else scale)


def _aligned(fonts: FontStack, lines: list[str], align: Align, tabular: bool) -> Layout:
    glyphs, origins, boxes, longest = [], [], [], 0.0
    for number, line in enumerate(lines):
        shaped = fonts.shape(line, tabular)
        advance = 0.0
        for each in shaped:  # `sum` rounds differently from Python 3.12 on
            advance += each.advance
        x, longest = -SHARE_BEFORE[align] * advance, max(longest, advance)
        for each in shaped:
            if box := fonts.box(each.glyph):
                glyphs.append(each.glyph)
                boxes.append(box)
                origins.append((x + each.x, each.y, number - (len(lines) - 1) / 2))
            x += each.advance
    across, up, down = np.array(origins, np.float64).reshape(-1, 3).T
    em, capital = fonts.first.em, fonts.first.capital
    places = np.column_stack([across / em, capital / 2 - up / em, down])
    return Layout(np.array(glyphs, np.intp), places, np.array(boxes).reshape(-1, 4), longest / em)
