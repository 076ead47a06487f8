"""Objects made from formulas and data: surfaces, curves and points."""

from pathlib import Path

from render3d.limits import MAX_CURVE_SAMPLES, MAX_SEGMENTS
from render3d.scene.colormaps import COLORMAPS
from render3d.scene.schema.fields import (
    COLOR,
    FILE,
    FLAG,
    FRACTION,
    NON_NEGATIVE,
    NUMBER,
    XYZ,
    one_or,
    vector,
    whole,
)
from render3d.scene.schema.kinds import Animated, Choice, Either, Faults, ListOf, Text, key, node
from render3d.scene.schema.material import LINE_WIDTH
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.values import Animation, Expr, Number, Paint, Vector

DEFAULT_SAMPLES = 512
AXES = ("x", "y", "z")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_FORMULA = Either((Animated(XYZ), Text(gives=XYZ)))
_COLUMN = Text(fill=True)


@node
class SurfaceNode(ObjectNode):
    """A smooth surface, given by a formula."""

    type = "surface"
    point: Vector = key(_FORMULA, "An expression of u and v, which each run from 0 to 1.")
    segments: int | tuple[int, int] = key(
        one_or(vector("along u, along v", whole(1, MAX_SEGMENTS))), "Cells along u and v.", default=100
    )


@node
class CurveNode(ObjectNode):
    """The keys that lines and tubes share."""

    points: tuple[Vector, ...] | Animation = key(
        Either((ListOf(Animated(XYZ), 2), _FORMULA)),
        "Joined in order; or an expression of u, which runs from 0 to 1.",
    )
    samples: int | None = key(
        whole(2, MAX_CURVE_SAMPLES),
        f"How many points an expression gives; {DEFAULT_SAMPLES} by default.",
        default=None,
    )
    closed: bool = key(FLAG, "Joins the last point to the first.", default=False)
    reveal: Number = key(Animated(FRACTION), "The share of its length that is drawn.", default=1.0)

    def faults(self) -> Faults:
        if not isinstance(self.points, tuple | Expr):
            yield "points", "expected a list of points, each of which may be animated, or an expr of u"
        elif isinstance(self.points, tuple) and self.samples is not None:
            yield "samples", "is for points that an expr of u gives; a list is joined as it is"


@node
class LinesNode(CurveNode):
    """A line through some points, as wide on the screen at any distance."""

    type = "lines"
    width: Number = key(LINE_WIDTH, "Pixels, at the scene's own size.", default=2.0)


@node
class TubeNode(CurveNode):
    """A solid, round pipe through some points."""

    type = "tube"
    radius: Number = key(Animated(NON_NEGATIVE), "In the units of its points.", default=0.05)
    segments: int = key(whole(3, MAX_SEGMENTS), "Faces around the tube.", default=24)


@node
class PointsNode(ObjectNode):
    """Unlit dots, as large on the screen at any distance."""

    type = "points"
    file: Path | None = key(FILE, "A point cloud, or a CSV or JSON table.", default=None)
    positions: tuple[Vector, ...] | None = key(ListOf(Animated(XYZ), 1), "In place of a file.", default=None)
    columns: tuple[str, ...] | None = key(
        ListOf(_COLUMN, 2, 3),
        "The table's columns for x, y and perhaps z; [x, y, z] by default.",
        default=None,
    )
    colors: tuple[Paint, ...] | str | None = key(
        Either((ListOf(Animated(COLOR), 1), _COLUMN)), "One a point, or a column's name.", default=None
    )
    values: tuple[Number, ...] | str | None = key(
        Either((ListOf(Animated(NUMBER), 1), _COLUMN)),
        "Numbers for the colormap: one a point, a column's name, or x, y or z.",
        default=None,
    )
    colormap: tuple[Paint, ...] | str | None = key(
        Either((Choice(COLORMAPS), ListOf(Animated(COLOR), 2))),
        "A name, viridis by default, or evenly spaced colours.",
        default=None,
    )
    range: Vector | None = key(
        Animated(vector("low, high")),
        "The values at the colormap's ends; by default the extremes.",
        default=None,
    )
    size: Number = key(LINE_WIDTH, "Pixels across, at the scene's own size.", default=4.0)

    @property
    def has_table(self) -> bool:
        return self.file is not None and self.file.suffix.lower() in TABLE_SUFFIXES

    def faults(self) -> Faults:
        if (self.file is None) == (self.positions is None):
            yield (), 'needs either "file" or "positions"'
        if self.colors is not None and self.values is not None:
            yield "values", 'cannot go with "colors"'
        for name in ("colormap", "range"):
            if self.values is None and getattr(self, name) is not None:
                yield name, 'needs "values"; to colour by height, write values: y'
        if not self.has_table:
            if self.columns is not None:
                yield "columns", "needs a table as the file"
            if isinstance(self.colors, str):
                yield "colors", "expected a colour for each point; for one colour, set the material's color"
            if isinstance(self.values, str) and self.values not in AXES:
                yield "values", "without a table, expected x, y, z or a number for each point"
