"""Colour glyphs: COLR layers and paint graphs through HarfBuzz's paint API, and CBDT or sbix bitmaps.

HarfBuzz only says what to paint. The pixels are made here, in sRGB, and so are the same on every CPU.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz as hb

from render3d.image.reading import read_image
from render3d.numeric.arrays import Floats, Pixels
from render3d.typography import paints
from render3d.typography.font import LARGEST_GLYPH
from render3d.typography.outlines import GlyphBitmap, fill

_MATRIX_STEPS = 2**16  # the font's own precision; it hides the last bit of the system's sine
_FOREGROUND = hb.Color(255, 255, 255, 255)


class _Fill(NamedTuple):
    clips: tuple[Floats, ...]  # the edges of each, in ems
    shader: paints.Shader
    matrix: Floats  # (2, 3), from the shader's space to ems


@dataclass
class _Group:
    items: list["_Fill | _Group"] = field(default_factory=list)
    mode: str = "SRC_OVER"

    def fills(self) -> Iterator[_Fill]:
        for item in self.items:
            yield from item.fills() if isinstance(item, _Group) else [item]


@dataclass(frozen=True, eq=False)
class ColorGlyph:
    bounds: Floats  # (2, 2): its top left and bottom right, in ems
    content: _Group | Pixels
    shapes: Sequence[int] = ()  # the glyphs whose union is its silhouette, if it has plain layers

    def image(self, em: float, offset: Sequence[float] = (0, 0), margin: int = 0) -> tuple[Pixels, int, int]:
        """RGBA for an origin at `offset` pixels, and the left and top of that picture."""
        corners = self.bounds * em + offset
        low = np.floor(corners[0]).astype(int) - margin
        width, height = np.floor(corners[1]).astype(int) + 1 + margin - low
        if isinstance(self.content, _Group):
            canvas = _paint(self.content, (height, width), em, offset - low)
            canvas[..., :3] /= np.maximum(canvas[..., 3:], np.float32(1e-6))
            return np.rint(np.clip(canvas, 0, 1) * 255).astype(np.uint8), int(low[0]), int(low[1])
        from PIL import Image

        (left, top), (right, bottom) = np.rint(corners - low).astype(int).tolist()
        size, picture = (max(right - left, 1), max(bottom - top, 1)), Image.new("RGBA", (width, height))
        picture.paste(Image.fromarray(self.content).resize(size, Image.Resampling.BILINEAR), (left, top))
        return np.array(picture), int(low[0]), int(low[1])


def color_glyph(font: hb.Font, glyph: int, outline: Callable[[int], Floats]) -> ColorGlyph | None:
    """None if the glyph has no colours, or none that can be drawn."""
    face = font.face
    layers = [] if face.glyph_has_color_paint(glyph) else face.get_glyph_color_layers(glyph)
    if layers or face.glyph_has_color_paint(glyph):
        recorder = _Recorder(face.upem, outline)
        font.paint_glyph(glyph, _paint_functions(), recorder, 0, _FOREGROUND)
        boxes = [_common_box(each.clips) for each in recorder.groups[0].fills()]
        if not (boxes := [box for box in boxes if (box[0] < box[1]).all()]) or recorder.unsupported:
            return None
        bounds = np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))])
        return ColorGlyph(bounds, recorder.groups[0], [layer.glyph for layer in layers])
    if (png := font.get_glyph_color_png(glyph).data) and (extents := font.get_glyph_extents(glyph)):
        left, top, width, height = np.array(extents) / face.upem
        bounds = np.clip([[left, -top], [left + width, -top - height]], -LARGEST_GLYPH, LARGEST_GLYPH)
        return ColorGlyph(bounds, read_image(png, "an emoji of the font"))
    return None


class _Recorder:
    """Gathers HarfBuzz's calls into groups of fills. Each public method answers the call of its name."""

    def __init__(self, units: int, outline: Callable[[int], Floats]) -> None:
        self._units, self._outline = units, outline
        self._matrices = [np.array([[1.0, 0, 0], [0, -1, 0]]) / units]
        self._clips: list[Floats] = []
        self.groups = [_Group()]
        self.unsupported = False

    def push_transform(self, *columns: float) -> None:
        inner = np.rint(np.array(columns).reshape(3, 2).T * _MATRIX_STEPS) / _MATRIX_STEPS
        outer = self._matrices[-1]
        self._matrices.append(outer[:, :1] * inner[0] + outer[:, 1:2] * inner[1] + outer * (0, 0, 1))

    def pop_transform(self) -> None:
        self._matrices.pop()

    def push_clip_glyph(self, glyph: int) -> None:
        self._clip(self._outline(glyph) * (self._units, -self._units))

    def push_clip_rectangle(self, left: float, low: float, right: float, high: float) -> None:
        corners = np.rint([(left, low), (right, low), (right, high), (left, high)])
        self._clip(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))

    def pop_clip(self) -> None:
        self._clips.pop()

    def color(self, color: hb.Color, _foreground: bool) -> None:
        self._fill(partial(paints.solid, paints.premultiplied(color)))

    def linear_gradient(self, line: hb.ColorLine, *geometry: float) -> None:
        self._fill(partial(paints.linear, paints.Ramp.of(line), geometry))

    def radial_gradient(self, line: hb.ColorLine, *geometry: float) -> None:
        self._fill(partial(paints.radial, paints.Ramp.of(line), geometry))

    def sweep_gradient(self, line: hb.ColorLine, *geometry: float) -> None:
        self._fill(partial(paints.sweep, paints.Ramp.of(line), geometry))

    def push_group(self) -> None:
        self.groups.append(_Group())

    def pop_group(self, mode: int) -> None:
        group = self.groups.pop()
        group.mode = hb.PaintCompositeMode(mode).name
        self.unsupported |= group.mode not in paints.MODES
        self.groups[-1].items.append(group)

    def _clip(self, edges: Floats) -> None:
        matrix = self._matrices[-1]
        placed = edges[..., :1] * matrix[:, 0] + edges[..., 1:] * matrix[:, 1] + matrix[:, 2]
        self._clips.append(np.clip(placed, -LARGEST_GLYPH, LARGEST_GLYPH))

    def _fill(self, shader: paints.Shader) -> None:
        if self._clips and all(map(len, self._clips)):
            self.groups[-1].items.append(_Fill(tuple(self._clips), shader, self._matrices[-1]))


@cache
def _paint_functions() -> hb.PaintFuncs:
    def forward(method: Callable[..., None], *arguments: Any) -> None:
        method(arguments[-1], *arguments[:-1])

    functions = hb.PaintFuncs()
    for name, method in vars(_Recorder).items():
        if not name.startswith("_"):
            getattr(functions, f"set_{name}_func")(partial(forward, method))
    return functions


def _common_box(clips: Sequence[Floats]) -> Floats:
    lows, highs = ([reduce(edges, axis=(0, 1)) for edges in clips] for reduce in (np.min, np.max))
    return np.array([np.max(lows, axis=0), np.min(highs, axis=0)])


def _paint(group: _Group, shape: tuple[int, int], em: float, origin: Floats) -> Floats:
    """Premultiplied RGBA."""
    canvas: Floats = np.zeros((*shape, 4), np.float32)
    for item in group.items:
        if isinstance(item, _Group):
            canvas = paints.composite(_paint(item, shape, em, origin), canvas, item.mode)
            continue
        masks = [fill(edges * em + origin) for edges in item.clips]
        left, top = max(0, *(mask.left for mask in masks)), max(0, *(mask.top for mask in masks))
        right = min(shape[1], *(mask.left + mask.coverage.shape[1] for mask in masks))
        bottom = min(shape[0], *(mask.top + mask.coverage.shape[0] for mask in masks))
        (a, b, c), (d, e, f) = item.matrix.tolist()
        if left >= right or top >= bottom or not (area := a * e - b * d):
            continue
        x = (np.arange(left, right) + 0.5 - origin[0]) / em - c
        y = (np.arange(top, bottom)[:, None] + 0.5 - origin[1]) / em - f
        color: Floats = item.shader((e * x - b * y) / area, (a * y - d * x) / area).astype(np.float32)
        for mask in masks:
            color = color * _share(mask, left, top, right, bottom)
        canvas[top:bottom, left:right] = color + canvas[top:bottom, left:right] * (1 - color[..., 3:])
    return canvas


def _share(mask: GlyphBitmap, left: int, top: int, right: int, bottom: int) -> Floats:
    coverage = mask.coverage[top - mask.top : bottom - mask.top, left - mask.left : right - mask.left, None]
    share: Floats = coverage / np.float32(255)
    return share
