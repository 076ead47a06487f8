"""Text, in the world or on the screen."""

from pathlib import Path
from typing import Literal

from render3d.limits import MAX_FONTS, MAX_TEXT_CHARACTERS
from render3d.scene.schema.fields import NON_NEGATIVE, NUMBER, POSITIVE, vector, whole
from render3d.scene.schema.kinds import Animated, Choice, Either, Faults, File, ListOf, Num, Text, key, node
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.values import Number, Vector
from render3d.scene.templates import NumberFormat, Template

_FONT = File(built_in=("default",))


@node
class TextNode(ObjectNode):
    """Lines of text, which lie in XY and face +Z unless they are an overlay."""

    type = "text"
    text: Template = key(
        Text(template=True), "What it says. ${name} fills in a param, and {} or {:,.1f} the value."
    )
    font: Path | str | tuple[Path | str, ...] | None = key(
        Either((_FONT, ListOf(_FONT, 1, MAX_FONTS))),
        "A TTF, OTF, TTC or WOFF2 file, or a list, tried in turn for each character. default is Inter.",
        default=None,
    )
    weight: Number | None = key(
        Animated(Num(100, 900)), "600 in the default font, and 400 in another variable font.", default=None
    )
    size: Number | None = key(
        Animated(NON_NEGATIVE),
        "The font size: world units (1 by default), or for an overlay pixels at the scene's own size.",
        default=None,
    )
    align: Literal["left", "center", "right"] = key(
        Choice(("left", "center", "right")), "Which part of each line is at the position.", default="center"
    )
    line_height: Number = key(Animated(POSITIVE), "From one line to the next, in font sizes.", default=1.25)
    max_width: Number | None = key(
        Animated(POSITIVE), "Wraps it, then shrinks it, to this width in the units of size.", default=None
    )
    max_lines: int | None = key(whole(1, MAX_TEXT_CHARACTERS), "Shrinks it to this many lines.", default=None)
    facing: Literal["camera"] | None = key(
        Choice(("camera",)), "Turns it so that it always reads forwards.", default=None
    )
    depth: Number | None = key(Animated(NON_NEGATIVE), "Makes it solid and lit: world units.", default=None)
    bevel: Number | None = key(Animated(NON_NEGATIVE), "The radius of a solid text's edges.", default=None)
    overlay: Vector | None = key(
        Animated(vector("x, y")), "Puts it on the screen: fractions of the frame from top left.", default=None
    )
    value: Number | None = key(Animated(NUMBER), "A number to show in place of {} in the text.", default=None)
    decimals: int = key(whole(0, 12), "Digits of the value after the point.", default=0)

    def faults(self) -> Faults:
        if self.depth is not None and self.overlay is not None:
            yield "depth", "an overlay is flat; remove overlay or depth"
        if self.bevel and self.depth is None:
            yield "bevel", "rounds the edges of solid text; add a depth, such as depth: 0.2"
        if self.value is not None and self.text.field:
            try:
                NumberFormat.parse(self.text.field, self.decimals)
            except ValueError as error:
                yield "text", str(error)
        elif self.value is not None:
            yield "value", 'has no place in the text; write {} where it goes, as in text: "{} points"'
