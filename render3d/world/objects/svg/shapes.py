"""Walks a drawing's elements, and gives the areas that they paint on its page."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import tinycss2
from fontTools.misc.transform import Identity, Transform

from render3d.errors import AssetError, log
from render3d.geometry.polygons import Polygon, rings_of, unite
from render3d.geometry.strokes import Polyline, Stroke, dashes, stroke_contours
from render3d.image.svg.document import NAMESPACE, Drawing, addresses, describe, href_of, lengths, tag_of
from render3d.image.svg.raster import page_size
from render3d.numeric.arrays import Floats
from render3d.scene.colors import parse_color
from render3d.scene.schema.values import Color
from render3d.world.objects.svg import outlines
from render3d.world.objects.svg.layers import Area, Cutter, TooDetailed
from render3d.world.objects.svg.outlines import Point, length_of, transformed
from render3d.world.objects.svg.paints import Paint, Server, draw_paint, stacked
from render3d.world.objects.svg.styles import INITIAL, Cascade, Properties

_TOLERANCE = 2e-4  # of the page's longer side: how far an outline may stray from its curve
_USUAL_PAGE = (300.0, 150.0)  # a browser's, for a drawing that states none
_GROUPS = ("svg", "g", "a", "switch", "use")
_NO_SHAPES = {
    "text": "convert it to outlines in your editor",
    "image": "trace it in your editor",
    "foreignObject": "remove it",
}
_EFFECTS = ("filter", "mix-blend-mode", "marker", "marker-start", "marker-mid", "marker-end")
_LUMINANCE = (0.2125, 0.7154, 0.0721)


class _Space(NamedTuple):
    """What an element takes from those around it."""

    properties: Properties
    matrix: Transform  # to the page
    viewport: Point
    clipping: bool = False  # inside a clipPath, where only outlines count


def painted_areas(drawing: Drawing) -> list[Area]:
    """Areas that do not overlap, in the page's pixels with Y down."""
    walker = _Walker(drawing)
    try:
        with np.errstate(all="raise", under="ignore"):
            areas = walker.cutter.flattened(
                walker.areas(drawing.root, _Space(INITIAL, Identity, walker.page))
            )
    except TooDetailed as error:
        raise AssetError(f"{drawing.name}: {error}") from None
    if drawing.is_animated:
        walker.left_out["its animation"] = None
    if walker.left_out:
        named = ", ".join(list(walker.left_out)[:5]) + ", and more" * (len(walker.left_out) > 5)
        log.warning("%s is made into shapes without %s", drawing.name, named)
    return areas


class _Walker:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._cascade, self.cutter = drawing, Cascade(drawing), Cutter()
        self._stated_page = page_size(drawing.root)
        self.page = self._stated_page or _USUAL_PAGE
        self._opaque: dict[Element, bool] = {}
        self.left_out: dict[str, None] = {}

    def areas(self, element: Element, outer: _Space, user: Properties | None = None) -> list[Area]:
        """In the order of painting. `user` is the `use` that names the element."""
        tag = tag_of(element)
        if tag not in (*_GROUPS, *outlines.SHAPES, *_NO_SHAPES) and not (user and tag == "symbol"):
            return []
        own = self._cascade.properties(element, outer.properties)
        if own.get("display") == "none":
            return []
        try:
            matrix = outer.matrix.transform(outlines.own_transform(own, outer.viewport))
            if tag == "use":
                matrix = matrix.translate(*_corner(own, outer.viewport))
            if matrix[0] * matrix[3] == matrix[1] * matrix[2]:
                return []
            space = outer._replace(properties=own, matrix=matrix)
            return self._with_effects(element, self._content(element, space, user or {}), space)
        except (ValueError, ArithmeticError) as error:
            cause = error if isinstance(error, ValueError) else "its numbers are too large"
            raise AssetError(f"{self._drawing.name}: {describe(element)}: {cause}") from None

    def _content(self, element: Element, space: _Space, user: Properties) -> list[Area]:
        tag, own = tag_of(element), space.properties
        if tag in ("svg", "symbol"):
            return self._viewport(element, space, user)
        if tag == "use":
            used = self._drawing.ids.get(href_of(element)[1:])
            if used is None:
                self.left_out[f"{href_of(element)[:40]}, which it uses but lacks"] = None
            return [] if used is None else self.areas(used, space, own)
        if tag in _GROUPS:
            return self._children(element, space)
        if own["visibility"] != "visible" or (tag == "text" and not "".join(element.itertext()).strip()):
            return []
        if tag in _NO_SHAPES:
            raise ValueError(
                f"it cannot be made into shapes; {_NO_SHAPES[tag]}, or show the file as a sprite"
            )
        return [area for area in self._shape(element, space) if area.polygons]

    def _children(self, element: Element, space: _Space) -> list[Area]:
        children = [each for each in element if _applies(each)]
        chosen = children[:1] if tag_of(element) == "switch" else children
        return [area for child in chosen for area in self.areas(child, space)]

    def _viewport(self, element: Element, space: _Space, user: Properties) -> list[Area]:
        own, is_root = space.properties, element is self._drawing.root
        width, height = (
            side if is_root else length_of(user, name, side, length_of(own, name, side, side))
            for name, side in zip(("width", "height"), space.viewport, strict=True)
        )
        if min(width, height) <= 0:
            return []
        matrix = space.matrix if is_root else space.matrix.translate(*_corner(own, space.viewport))
        view, viewport = outlines.view_transform(own, (width, height))
        areas = self._children(element, space._replace(matrix=matrix.transform(view), viewport=viewport))
        if self._stated_page is None if is_root else own.get("overflow") in ("visible", "auto"):
            return areas
        window = np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
        return self.cutter.within(areas, unite([transformed(window, matrix)]))

    def _shape(self, element: Element, space: _Space) -> Iterator[Area]:
        own, matrix = space.properties, space.matrix
        tolerance = _TOLERANCE * max(self.page) / outlines.magnification(matrix)
        lines = outlines.outline(tag_of(element), own, space.viewport, tolerance)
        if not lines:
            return
        contours = [line.points for line in lines]
        if space.clipping:
            yield Area(self._filled(contours, matrix, own["clip-rule"]), Color(1.0, 1.0, 1.0))
            return
        order = [*own["paint-order"].split(), "fill", "stroke"]
        for kind in sorted(("fill", "stroke"), key=order.index):
            if paint := self._paint(kind, space, _box(contours)):
                is_fill = kind == "fill"
                yield Area(
                    self._filled(contours, matrix, own["fill-rule"])
                    if is_fill
                    else self._stroked(lines, space),
                    paint,
                )

    def _filled(self, contours: list[Floats], matrix: Transform, rule: str = "nonzero") -> list[Polygon]:
        return self.cutter.filled([transformed(each, matrix) for each in contours], rule)

    def _stroked(self, lines: list[Polyline], space: _Space) -> list[Polygon]:
        own, matrix, whole = space.properties, space.matrix, outlines.diagonal(space.viewport)
        if own.get("vector-effect") == "non-scaling-stroke":
            lines, matrix = (
                [Polyline(transformed(points, matrix), closed) for points, closed in lines],
                Identity,
            )
        width, limit = length_of(own, "stroke-width", whole, 1), length_of(own, "stroke-miterlimit", 1, 4)
        if width <= 0:
            return []
        stroke = Stroke(width, own["stroke-linejoin"], own["stroke-linecap"], limit)
        pattern, offset = lengths(own["stroke-dasharray"], whole), length_of(own, "stroke-dashoffset", whole)
        if (stated := length_of(own, "pathLength", 1)) > 0:
            scale = sum(line.length for line in lines) / stated
            pattern, offset = [each * scale for each in pattern], offset * scale
        if pattern and min(pattern) >= 0 and sum(pattern) > 0:
            count = sum(line.length for line in lines) / sum(pattern) * len(pattern)
            self.cutter.count([np.zeros(100)], int(count))  # a dash costs as much as 20 points
            lines = [dash for line in lines for dash in dashes(line, pattern, offset)]
        self.cutter.count(line.points for line in lines)
        return self._filled([each for line in lines for each in stroke_contours(line, stroke)], matrix)

    def _paint(self, kind: str, space: _Space, box: tuple[float, ...]) -> Paint | None:
        own = space.properties
        written, opacity = own[kind], _fraction(own, f"{kind}-opacity")
        if (server := self._named(written)) is not None:
            # A gradient that refers to a box with no area paints nothing.
            opaque = box[0] < box[2] and box[1] < box[3] and self._is_opaque(server)
            paint: Paint = Server(server, space.matrix, box, space.viewport, opaque)
        else:
            if written.lower().startswith("url("):
                missing, _, written = written.partition(")")
                self.left_out[f"{missing[4:44]}, which it uses but lacks"] = None
            written = written.partition("icc-color")[0].strip().lower()
            if written in ("none", "", "transparent"):
                return None
            paint = parse_color(own["color"] if written == "currentcolor" else written)
            opacity *= paint.alpha > 0
        return stacked(paint, opacity=opacity) if opacity else None

    def _is_opaque(self, server: Element) -> bool:
        """Whether it is a gradient of opaque stops."""
        if server not in self._opaque:
            # A gradient that borrows its stops shows them all. It can borrow none from a pattern.
            box = {"gradientUnits": "objectBoundingBox", "gradientTransform": "scale(1)"}
            ends = {
                "x1": "0",
                "x2": "1",
                "y1": "0",
                "y2": "0",
                "href": f"#{server.get('id')}",
                "id": "stops.probe",
            }
            probe = Server(
                Element(NAMESPACE + "linearGradient", box | ends), Identity, (0, 0, 1, 1), (1, 1), False
            )
            pixels = draw_paint(probe, self._drawing, np.zeros(2), np.ones(2), 64)
            self._opaque[server] = bool(pixels[..., 3].min() == 255)
        return self._opaque[server]

    def _with_effects(self, element: Element, areas: list[Area], space: _Space) -> list[Area]:
        own = space.properties
        if not areas:
            return []
        for name in _EFFECTS:
            if own.get(name, "none") not in ("none", "normal"):
                self.left_out[f"the {name} of {describe(element)}"] = None
        if "fill-box" in own.get("transform-box", "") and "transform" in own:
            raise ValueError(
                "transform-box is not supported; give the transform's origin in the page's units"
            )
        for name, units in (("clip-path", "clipPathUnits"), ("mask", "maskContentUnits")):
            if (cover := self._named(own.get(name, ""))) is not None:
                areas = self._covered(areas, cover, space, cover.get(units) == "objectBoundingBox")
            elif own.get(name, "none") != "none":
                self.left_out[f"the {name} of {describe(element)}"] = None
        opacity = 1 if space.clipping else _fraction(own, "opacity")
        if opacity == 1:
            return areas
        flat = self.cutter.flattened(areas) if opacity else []
        return [Area(polygons, stacked(paint, opacity=opacity)) for polygons, paint in flat]

    def _covered(self, areas: list[Area], cover: Element, space: _Space, relative: bool) -> list[Area]:
        """What a clip path or a mask leaves of some areas."""
        if not areas:
            return []
        own, clipping = self._cascade.in_place(cover), tag_of(cover) == "clipPath"
        matrix = space.matrix.transform(outlines.own_transform(own, space.viewport))
        if relative:
            rings = [
                transformed(ring, space.matrix.inverse())
                for each in areas
                for ring in rings_of(each.polygons)
            ]
            left, top, right, bottom = _box(rings)
            matrix = matrix.translate(left, top).scale(right - left, bottom - top)
        inner = _Space(own, matrix, space.viewport, clipping)
        windows = self._with_effects(cover, self._children(cover, inner), inner._replace(matrix=space.matrix))
        windows = self.cutter.flattened(windows)
        if not clipping and len(windows) > 1:
            areas = self.cutter.flattened(areas)
        left_over = []
        for polygons, paint in windows:
            if opacity := self._mask_opacity(paint, polygons, cover, own.get("mask-type") == "alpha"):
                shown = self.cutter.within(areas if opacity == 1 else self.cutter.flattened(areas), polygons)
                left_over += [Area(area.polygons, stacked(area.paint, opacity=opacity)) for area in shown]
        return left_over

    def _mask_opacity(self, paint: Paint, polygons: list[Polygon], mask: Element, by_alpha: bool) -> float:
        colors = np.array([paint] if isinstance(paint, Color) else [])
        if not isinstance(paint, Color):
            low, high = np.array(_box(rings_of(polygons))).reshape(2, 2)
            colors = draw_paint(paint, self._drawing, low, high, 16).reshape(-1, 4) / 255
        levels = colors[:, 3] * (1 if by_alpha else (colors[:, :3] * _LUMINANCE).sum(axis=1))
        if np.ptp(levels) > 0.01:
            self.left_out[f"the gradual fade of {describe(mask)}"] = None
        return round(float(levels.mean()), 3)

    def _named(self, value: str) -> Element | None:
        address = next(addresses(tinycss2.parse_component_value_list(value)), "") if "(" in value else ""
        return self._drawing.ids.get(address[1:]) if address else None


def _applies(element: Element) -> bool:
    """Whether a viewer in English, with no extensions, would consider the element."""
    languages = [each.strip().partition("-")[0] for each in element.get("systemLanguage", "en").split(",")]
    is_content = tag_of(element) not in ("title", "desc", "metadata")
    return is_content and "requiredExtensions" not in element.attrib and "en" in languages


def _corner(properties: Properties, viewport: Point) -> Point:
    return length_of(properties, "x", viewport[0]), length_of(properties, "y", viewport[1])


def _fraction(properties: Properties, name: str) -> float:
    return min(max(length_of(properties, name, 1, 1), 0), 1)


def _box(contours: list[Floats]) -> tuple[float, ...]:
    points = np.concatenate(contours)
    return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
