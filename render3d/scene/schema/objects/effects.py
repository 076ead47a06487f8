"""Particles, stars, sprites, confetti and mazes."""

from pathlib import Path
from typing import Literal

from render3d.limits import MAX_BURSTS, MAX_PARTICLES, MAX_SHEET_SIDE
from render3d.scene.schema.fields import (
    COLOR,
    FILE,
    FLAG,
    FRACTION,
    INDEX,
    NON_NEGATIVE,
    NUMBER,
    POSITIVE,
    XYZ,
    one_or,
    vector,
    whole,
)
from render3d.scene.schema.kinds import (
    Animated,
    Choice,
    Converted,
    Either,
    Faults,
    ListOf,
    Nested,
    Node,
    Num,
    Row,
    Text,
    key,
    node,
)
from render3d.scene.schema.material import MATERIAL, MaterialNode
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.values import Number, Paint, Vector

Span = Number | Vector  # one number, or the [low, high] from which each piece draws its own


def _span(bound: Num = NUMBER) -> Animated:
    return Animated(one_or(vector("low, high", bound)))


_COUNT = whole(0, MAX_PARTICLES)
_COLORS = ListOf(Animated(COLOR), shortest=1)
_DISTANCE = Animated(NON_NEGATIVE)
_CELL = vector("column, row", INDEX)


@node
class ParticlesNode(ObjectNode):
    """A swarm of discs that circle the Y axis."""

    type = "particles"
    count: int | None = key(_COUNT, "How many discs; 300 by default.", default=None)
    volume: Literal["box", "sphere", "shell"] = key(
        Choice(("box", "sphere", "shell")), "The shape that they fill.", default="sphere"
    )
    extent: Number | Vector = key(
        Animated(one_or(vector("x, y, z", NON_NEGATIVE))), "The volume's full width.", default=4.0
    )
    points: tuple[Vector, ...] | None = key(
        ListOf(Animated(XYZ), 1, MAX_PARTICLES), "A place for each disc, in place of a volume.", default=None
    )
    radius: Span | None = key(_span(NON_NEGATIVE), "In world units; suits the extent if unset.", default=None)
    colors: tuple[Paint, ...] | None = key(_COLORS, "The discs take these in turn.", default=None)
    spin: Span = key(_span(), "Degrees a second about the Y axis.", default=(20.0, 150.0))
    velocity: Vector = key(Animated(XYZ), "World units a second.", default=(0.0, 0.0, 0.0))
    drift: Span = key(_span(), "World units a second, each disc in a direction of its own.", default=0.0)
    fade: Number | None = key(_DISTANCE, "The depth past which discs grow fainter; 0 for none.", default=None)

    def faults(self) -> Faults:
        if self.points is not None and self.count not in (None, len(self.points)):
            yield "count", f"must be left out, or match the {len(self.points)} points"


@node
class StarfieldNode(ObjectNode):
    """Stars that stand still, repeated around the camera without end."""

    type = "starfield"
    count: int = key(_COUNT, "Stars in one box of the field.", default=12000)
    extent: Number | Vector = key(
        Animated(one_or(vector("x, y, z", POSITIVE))), "The width of the box that repeats.", default=40.0
    )
    radius: Span | None = key(_span(NON_NEGATIVE), "In world units; suits the extent if unset.", default=None)
    colors: tuple[Paint, ...] | None = key(_COLORS, "The stars take these in turn.", default=None)
    image: Path | None = key(FILE, "A picture for each star, in place of a disc.", default=None)
    near_fade: Number | None = key(_DISTANCE, "The depth from which passing stars fade out.", default=None)


@node
class SheetNode(Node):
    """An image that holds the pictures of an animation, in reading order."""

    columns: int = key(whole(1, MAX_SHEET_SIDE), "Pictures across.", default=1)
    rows: int = key(whole(1, MAX_SHEET_SIDE), "Pictures down.", default=1)
    fps: Number = key(Animated(NUMBER), "Pictures a second.", default=12.0)
    frames: int | None = key(whole(1, MAX_SHEET_SIDE**2), "How many, if the last row is short.", default=None)
    first: Number = key(Animated(NUMBER), "The picture at time 0, counted from 0.", default=0.0)

    def faults(self) -> Faults:
        if self.frames is not None and self.frames > self.columns * self.rows:
            yield "frames", f"the sheet has only {self.columns * self.rows} pictures"


def _as_sheet(row: tuple[int, int, float]) -> SheetNode:
    return SheetNode(columns=row[0], rows=row[1], fps=row[2])


_SHEET_ROW = Row((whole(1, MAX_SHEET_SIDE), whole(1, MAX_SHEET_SIDE), NUMBER), "[columns, rows, fps]")


@node
class SpriteNode(ObjectNode):
    """A flat, unlit picture that faces the camera."""

    type = "sprite"
    image: Path = key(FILE, "An image file.")
    size: Number | Vector | None = key(
        Animated(one_or(vector("width, height", NON_NEGATIVE))),
        "World units (1 by default), or for an overlay pixels. One number is the height alone.",
        default=None,
    )
    overlay: Vector | None = key(
        Animated(vector("x, y")), "Puts it on the screen: fractions of the frame from top left.", default=None
    )
    anchor: Literal["center", "centre", "bottom"] = key(
        Choice(("center", "centre", "bottom")), "bottom stands it upright on its position.", default="center"
    )
    sheet: SheetNode | None = key(
        Either((Nested(SheetNode), Converted(_SHEET_ROW, _as_sheet))), "Plays a sprite sheet.", default=None
    )
    near_fade: Number = key(_DISTANCE, "The depth from which it fades out toward the camera.", default=0.0)


@node
class ConfettiNode(ObjectNode):
    """Bursts of spinning paper that rise, then sink and sway."""

    type = "confetti"
    count: int = key(_COUNT, "Pieces in each burst.", default=500)
    bursts: tuple[float, ...] | None = key(
        ListOf(NUMBER, 1, MAX_BURSTS), "Seconds at which pieces are shot; [0] by default.", default=None
    )
    height: Number = key(Animated(POSITIVE), "How high a piece shot straight up flies.", default=4.0)
    rise: Number = key(Animated(POSITIVE), "Seconds that it takes to get there.", default=0.8)
    direction: Vector = key(Animated(XYZ), "Where the burst is aimed.", default=(0.0, 1.0, 0.0))
    spread: Number = key(Animated(Num(0, 180)), "Degrees by which a piece may miss that aim.", default=15.0)
    variation: Number = key(Animated(FRACTION), "The share by which launch speeds differ.", default=0.05)
    fall: Span | None = key(
        _span(POSITIVE), "Terminal speed; 0.25 to 0.33 of the height a second by default.", default=None
    )
    flutter: Span = key(_span(NON_NEGATIVE), "Radians a second of the sideways swing.", default=(0.0, 12.0))
    spin: Span = key(_span(), "Degrees a second about each axis.", default=(70.0, 140.0))
    wind: Vector = key(Animated(XYZ), "World units a second, added to the flight.", default=(0.0, 0.0, 0.0))
    floor: Number | None = key(Animated(NUMBER), "The world Y below which pieces are removed.", default=None)
    size: Span | None = key(_span(NON_NEGATIVE), "A piece's side; suits the height if unset.", default=None)
    colors: tuple[Paint, ...] | None = key(_COLORS, "The pieces take these in turn.", default=None)
    shapes: tuple[str, ...] | None = key(
        ListOf(Choice(("square", "circle", "strip", "image")), 1),
        "Each piece has one of these.",
        default=None,
    )
    image: Path | None = key(FILE, "The picture on pieces of the shape image.", default=None)

    def faults(self) -> Faults:
        if self.direction == (0, 0, 0):
            yield "direction", "a direction cannot be [0, 0, 0]"
        if self.shapes is not None and "image" in self.shapes and self.image is None:
            yield "shapes", 'the shape image needs the key "image", with a file'
        if self.shapes is not None and "image" not in self.shapes and self.image is not None:
            yield "image", "no piece would show it; add image to shapes"


@node
class MazeNode(ObjectNode):
    """Wall blocks on a grid, with columns along +X and rows along +Z."""

    type = "maze"
    map: Path | tuple[str, ...] | None = key(
        Either((FILE, ListOf(Text(), 1))),
        "An image whose black pixels are open; or a .txt file or list of rows: # wall, S start, E end.",
        default=None,
    )
    generate: tuple[int, int] | None = key(
        vector("columns, rows", whole(3, 2**31 - 1)), "Makes a maze of this many cells.", default=None
    )
    start: tuple[int, int] | None = key(_CELL, "By default S, or the first open cell.", default=None)
    end: tuple[int, int] | None = key(_CELL, "By default E, or the last open cell.", default=None)
    cell: Number = key(Animated(POSITIVE), "The width of a cell, in world units.", default=1.0)
    height: Number | None = key(Animated(POSITIVE), "Of the walls; one cell by default.", default=None)
    walls: MaterialNode | None = key(MATERIAL, "Bricks by default.", default=None)
    floor: MaterialNode | None = key(MATERIAL, "Flagstones by default.", default=None)
    ceiling: MaterialNode | None = key(MATERIAL, "Without it the maze is open to the sky.", default=None)
    pixel_colors: bool = key(FLAG, "Gives each wall the colour of its pixel in the map.", default=False)

    def faults(self) -> Faults:
        if self.map is not None and self.generate is not None:
            yield "generate", 'cannot be given with "map"; remove one of them'
