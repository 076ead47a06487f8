"""An element's geometry: its outline as polylines, and its transforms."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import tinycss2
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path

from render3d.geometry.strokes import Polyline
from render3d.image.svg.document import lengths
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos
from render3d.world.objects.svg.styles import Properties

Point: TypeAlias = tuple[float, float]

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")

_LARGEST_TURN = 0.12  # radians between a curve's steps, on average
_MOST_STEPS = 64
_DEGREES = {"rad": 180 / math.pi, "grad": 0.9, "turn": 360}
_ALIGNMENTS = {"Min": 0.0, "Mid": 0.5, "Max": 1.0}


def length_of(properties: Properties, name: str, whole: float, default: float = 0.0) -> float:
    return next(iter(lengths(properties.get(name, ""), whole)), default)


def outline(tag: str, properties: Properties, viewport: Point, tolerance: float) -> list[Polyline]:
    """`tolerance` is how far the polylines may stray from a curve."""
    pen = _Flattener(tolerance)
    try:
        parse_path(_path_data(tag, properties, viewport), pen)
    except (ValueError, IndexError, TypeError, ArithmeticError):
        raise ValueError("its path data is damaged") from None
    return [Polyline(np.array(points, float), closed) for points, closed in pen.lines if closed or points[1:]]


def transformed(points: Floats, matrix: Transform) -> Floats:
    a, b, c, d, e, f = matrix
    moved: Floats = points[:, :1] * (a, b) + points[:, 1:] * (c, d) + (e, f)
    return moved


def magnification(matrix: Transform) -> float:
    """About the most that it stretches anything."""
    a, b, c, d, _, _ = matrix
    return max(math.sqrt(max(a * a + b * b, c * c + d * d)), 1e-30)


def own_transform(properties: Properties, viewport: Point) -> Transform:
    matrix = Identity
    for call in tinycss2.parse_component_value_list(properties.get("transform", "")):
        if call.type == "function":
            numbers = [each for each in call.arguments if hasattr(each, "int_value")]
            values = [each.value * _DEGREES.get(getattr(each, "lower_unit", ""), 1) for each in numbers]
            matrix = matrix.transform(_step(call.lower_name, values))
    words = properties.get("transform-origin", "0 0").split()[:2]
    if words[0] in ("top", "bottom") or words[-1] in ("left", "right"):
        words = [*words, "center"][1::-1]
    shares = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}
    x, y = (
        next(iter(lengths(shares.get(word, word), side)), 0)
        for word, side in zip([*words, "center"], viewport, strict=False)
    )
    return Identity.translate(x, y).transform(matrix).translate(-x, -y)


def view_transform(properties: Properties, size: Point) -> tuple[Transform, Point]:
    """What fits an element's viewBox into a viewport of this size, and the size of the space inside."""
    box = lengths(properties.get("viewBox", ""))
    if len(box) != 4 or min(box[2:]) <= 0:
        return Identity, size
    left, top, width, height = box
    across, down = size[0] / width, size[1] / height
    align, *rest = properties.get("preserveAspectRatio", "xMidYMid").split()
    if align != "none":
        across = down = (max if "slice" in rest else min)(across, down)
    x = (size[0] - width * across) * _ALIGNMENTS.get(align[1:4], 0.5)
    y = (size[1] - height * down) * _ALIGNMENTS.get(align[5:8], 0.5)
    return Transform(across, 0, 0, down, x, y).translate(-left, -top), (width, height)


def diagonal(viewport: Point) -> float:
    """What a percentage that is neither across nor down is taken of."""
    return math.sqrt((viewport[0] * viewport[0] + viewport[1] * viewport[1]) / 2)


def _step(name: str, values: Sequence[float]) -> Transform:
    sine, cosine = map(float, sincos(values[0] if values else 0))
    match name, values:
        case "matrix", [_, _, _, _, _, _]:
            return Transform(*values)
        case "translate" | "translatex", [x, *rest]:
            return Identity.translate(x, *rest[:1])
        case "translatey", [y]:
            return Identity.translate(0, y)
        case "scale", [x, *rest]:
            return Identity.scale(x, *rest[:1])
        case "scalex" | "scaley", [factor]:
            return Identity.scale(*((factor, 1) if name == "scalex" else (1, factor)))
        case "rotate", [_, *center] if len(center) != 1:
            x, y = center[:2] or (0, 0)
            return Transform(cosine, sine, -sine, cosine, x, y).translate(-x, -y)
        case "skewx" | "skewy", [_] if cosine:
            slope = sine / cosine
            return Transform(1, 0, slope, 1, 0, 0) if name == "skewx" else Transform(1, slope, 0, 1, 0, 0)
    raise ValueError(f"its transform {name[:20]}() is not understood")


def _path_data(tag: str, properties: Properties, viewport: Point) -> str:
    def pair(across: str, down: str, default: float = 0.0) -> Point:
        return length_of(properties, across, viewport[0], default), length_of(
            properties, down, viewport[1], default
        )

    if tag == "path":
        return properties.get("d", "")
    if tag == "line":
        return "M{} {} {} {}".format(*pair("x1", "y1"), *pair("x2", "y2"))
    if tag in ("polyline", "polygon"):
        return f"M{properties['points']}{'Z' * (tag == 'polygon')}" if "points" in properties else ""
    rx, ry = pair("rx", "ry", -1)
    rx, ry = rx if rx >= 0 else ry, ry if ry >= 0 else rx
    if tag == "rect":
        (x, y), (width, height) = pair("x", "y"), pair("width", "height")
        if min(width, height) <= 0:
            return ""
        if min(rx, ry) <= 0:
            return f"M{x} {y}h{width}v{height}H{x}Z"
        rx, ry, right, bottom = min(rx, width / 2), min(ry, height / 2), x + width, y + height
        arc = f"A{rx} {ry} 0 0 1"
        top_right = (
            f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        )
        return f"{top_right}H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}Z"
    if tag == "circle":
        rx = ry = length_of(properties, "r", diagonal(viewport))
    x, y = pair("cx", "cy")
    ends = (x, y + ry), (x - rx, y), (x, y - ry), (x + rx, y)
    arcs = "".join(f"A{rx} {ry} 0 0 1 {end[0]} {end[1]}" for end in ends)
    return f"M{x + rx} {y}{arcs}Z" if min(rx, ry) > 0 else ""


class _Flattener(BasePen):  # type: ignore[misc]
    """The method names are the pen protocol's."""

    def __init__(self, tolerance: float) -> None:
        super().__init__()
        self._tolerance = tolerance
        self.lines: list[tuple[list[Point], bool]] = []

    def _moveTo(self, point: Point) -> None:
        self.lines.append(([point], False))

    def _lineTo(self, point: Point) -> None:
        self._open_line().append(point)

    def _curveToOne(self, *controls: Point) -> None:
        line = self._open_line()
        points = np.array([line[-1], *controls])
        legs = np.diff(points, axis=0)
        sizes = np.sqrt((legs * legs).sum(axis=1))
        ways = legs[sizes > 0] / sizes[sizes > 0, None]
        turn = np.sqrt(np.square(np.diff(ways, axis=0)).sum(axis=1)).sum()
        # Wang's bound on the error; and more steps for smooth shading, unless they would be tiny.
        close = math.sqrt(0.75 * np.abs(np.diff(legs, axis=0)).max() / self._tolerance)
        smooth = min(turn / _LARGEST_TURN, sizes.sum() / self._tolerance / 4)
        steps = int(min(max(close, smooth), _MOST_STEPS) + 1)
        along = np.arange(1, steps + 1)[:, None] / steps
        curve = points[:, None]
        while len(curve) > 1:
            curve = curve[:-1] * (1 - along) + curve[1:] * along
        line += curve[0].tolist()

    def _closePath(self) -> None:
        self.lines[-1] = self.lines[-1][0], True

    def _open_line(self) -> list[Point]:
        if self.lines[-1][1]:  # drawing on after a close starts from the same point
            self._moveTo(self.lines[-1][0][0])
        return self.lines[-1][0]
