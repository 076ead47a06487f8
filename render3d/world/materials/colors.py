"""The `colors` key of particles, stars and confetti: a list that their pieces take in turn."""

from collections.abc import Sequence

from render3d.numeric.arrays import Ints
from render3d.scene.copies import Copies
from render3d.scene.schema.values import Color, Paint
from render3d.world.context import Context
from render3d.world.materials.style import Style


def from_hex(*codes: int) -> tuple[Color, ...]:
    """Colours from 0xRRGGBB numbers."""
    return tuple(Color(*(level / 255 for level in code.to_bytes(3))) for code in codes)


def bind_colors(
    context: Context, given: Sequence[Paint] | None, default: Sequence[Paint], style: Style, copies: Copies
) -> Ints:
    """Slots of shape (colours, copies, 4). If the material has a colour, the default list is just white."""
    colors = given or (from_hex(0xFFFFFF) if "color" in style else default)
    return context.bind_each(colors, 4, [copies] * len(colors)).reshape(len(colors), -1, 4)
