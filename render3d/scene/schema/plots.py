"""Objects made from formulas and data: surfaces, curves and points."""

from render3d.limits import MAX_CURVE_SAMPLES, MAX_SEGMENTS
from render3d.scene.schema.fields import FLAG, FRACTION, NON_NEGATIVE, XYZ, one_or, vector, whole
from render3d.scene.schema.kinds import Animated, Either, Faults, ListOf, key, node
from render3d.scene.schema.material import LINE_WIDTH
from render3d.scene.schema.objects import ObjectNode
from render3d.scene.schema.values import Animation, Expr, Number, Vector

DEFAULT_SAMPLES = 512


@node
class SurfaceNode(ObjectNode):
    """A smooth surface, given by a formula."""

    type = "surface"
    point: Vector = key(Animated(XYZ), "{expr: ...} of u and v, which each run from 0 to 1.")
    segments: int | tuple[int, int] = key(
        one_or(vector("along u, along v", whole(1, MAX_SEGMENTS))), "Cells along u and v.", default=100
    )


@node
class CurveNode(ObjectNode):
    """The keys that lines and tubes share."""

    points: tuple[Vector, ...] | Animation = key(
        Either((ListOf(Animated(XYZ), 2), Animated(XYZ))),
        "Joined in order; or {expr: ...} of u, which runs from 0 to 1.",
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
