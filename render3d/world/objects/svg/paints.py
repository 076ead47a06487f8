"""What an area is painted with. Gradients and patterns are drawn by resvg, into textures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from fontTools.misc.transform import Transform

from render3d.image.svg.document import NAMESPACE, Drawing, tag_of
from render3d.image.svg.raster import rasterize
from render3d.numeric.arrays import Floats, Pixels
from render3d.scene.schema.values import Color


@dataclass(frozen=True)
class Server:
    """A gradient or a pattern, as one shape uses it."""

    element: Element
    matrix: Transform  # from the shape's space to the page
    box: tuple[float, ...]  # the shape's lowest and highest corner, in its own space
    viewport: tuple[float, float]
    opaque: bool


@dataclass(frozen=True)
class Stack:
    """Paints over one another, the lowest first, which then fade as one."""

    paints: tuple["Paint", ...]
    opacity: float = 1.0


Paint: TypeAlias = Color | Server | Stack


def stacked(*paints: Paint, opacity: float = 1.0) -> Paint:
    """A plain colour if they all are. They mix in sRGB, as in a browser."""
    colors = [paint for paint in paints if isinstance(paint, Color)]
    if len(paints) == 1 and opacity == 1:
        return paints[0]
    if len(colors) < len(paints):
        return Stack(paints, opacity)
    total = np.zeros(4)
    for color in colors:
        total = total * (1 - color.alpha) + np.array([*color[:3], 1]) * color.alpha
    red, green, blue = (total[:3] / max(total[3], 1e-12)).tolist()
    return Color(red, green, blue, float(total[3]) * opacity)


def is_opaque(paint: Paint) -> bool:
    """Whether it surely hides what is beneath."""
    return paint.opaque if isinstance(paint, Server) else isinstance(paint, Color) and paint.alpha == 1


def servers(paint: Paint) -> Iterator[Server]:
    if isinstance(paint, Server):
        yield paint
    elif isinstance(paint, Stack):
        for each in paint.paints:
            yield from servers(each)


def has_pattern(paint: Paint) -> bool:
    return any(tag_of(server.element) == "pattern" for server in servers(paint))


def draw_paint(paint: Paint, drawing: Drawing, low: Floats, high: Floats, side: int) -> Pixels:
    """A square picture of a rectangle of the page, painted all over."""
    (left, top), (across, down) = low.tolist(), (side / (high - low)).tolist()
    root = Element(
        NAMESPACE + "svg", width=str(side), height=str(side), color=drawing.root.get("color", "black")
    )
    needed = dict.fromkeys(server.element for server in servers(paint))
    unread = list(needed)
    while unread:
        found = [used for each in unread.pop().iter() for used in drawing.linked(each) if used not in needed]
        needed |= dict.fromkeys(found)
        unread += found
    SubElement(root, NAMESPACE + "defs").extend([*drawing.styles, *needed])
    _add(root, paint, Transform(across, 0, 0, down, 0, 0).translate(-left, -top), side)
    return rasterize(root, drawing.name)


def _add(parent: Element, paint: Paint, view: Transform, side: int) -> None:
    """Styles are inline, and so outrank whatever the drawing's style sheets say of such elements."""
    if isinstance(paint, Stack):
        group = SubElement(parent, NAMESPACE + "g", style=f"opacity:{paint.opacity}")
        for each in paint.paints:
            _add(group, each, view, side)
    elif isinstance(paint, Color):
        red, green, blue = (round(channel * 255) for channel in paint[:3])
        style = f"fill:rgb({red},{green},{blue});fill-opacity:{paint.alpha};stroke:none;opacity:1"
        SubElement(parent, NAMESPACE + "path", d=f"M0 0H{side}V{side}H0Z", style=style)
    else:
        # A diagonal has the shape's bounding box, which a gradient may refer to. Its stroke covers all.
        matrix = view.transform(paint.matrix)
        corners = np.array(matrix.inverse().transformPoints([(0, 0), (side, 0), (0, side), (side, side)]))
        left, top, right, bottom = paint.box
        width = 4 * float(np.abs(corners - (left, top)).max())
        group = SubElement(parent, NAMESPACE + "g", transform="matrix({} {} {} {} {} {})".format(*matrix))
        size = {"width": str(paint.viewport[0]), "height": str(paint.viewport[1])}
        inner = SubElement(group, NAMESPACE + "svg", size, style="overflow:visible")
        stroke = f"stroke-width:{width};stroke-linecap:square;stroke-dasharray:none;stroke-opacity:1"
        style = f"fill:none;opacity:1;stroke:url(#{paint.element.get('id')});{stroke}"
        SubElement(inner, NAMESPACE + "path", d=f"M{left} {top}L{right} {bottom}", style=style)
