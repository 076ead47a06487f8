"""Text, in the world or on the screen."""

from pathlib import Path
from typing import Literal

from render3d.scene.schema.fields import FILE, NON_NEGATIVE, NUMBER, POSITIVE, vector, whole
from render3d.scene.schema.kinds import Animated, Choice, Faults, Text, key, node
from render3d.scene.schema.objects import ObjectNode
from render3d.scene.schema.values import Number, Vector
from render3d.scene.templates import NumberFormat, Template


@node
class TextNode(ObjectNode):
    """Lines of text, which lie in XY and face +Z unless they are an overlay."""

    type = "text"
    text: Template = key(
        Text(template=True), "What it says. ${name} fills in a param, and {} or {:,.1f} the value."
    )
    font: Path | None = key(FILE, "A TTF or OTF file; Inter SemiBold by default.", default=None)
    size: Number | None = key(
        Animated(NON_NEGATIVE),
        "The font size: world units (1 by default), or for an overlay pixels at the scene's own size.",
        default=None,
    )
    align: Literal["left", "center", "right"] = key(
        Choice(("left", "center", "right")), "Which part of each line is at the position.", default="center"
    )
    line_height: Number = key(Animated(POSITIVE), "From one line to the next, in font sizes.", default=1.25)
    overlay: Vector | None = key(
        Animated(vector("x, y")), "Puts it on the screen: fractions of the frame from top left.", default=None
    )
    value: Number | None = key(Animated(NUMBER), "A number to show in place of {} in the text.", default=None)
    decimals: int = key(whole(0, 12), "Digits of the value after the point.", default=0)

    def faults(self) -> Faults:
        if self.value is not None and self.text.field:
            try:
                NumberFormat.parse(self.text.field, self.decimals)
            except ValueError as error:
                yield "text", str(error)
        elif self.value is not None:
            yield "value", 'has no place in the text; write {} where it goes, as in text: "{} points"'
