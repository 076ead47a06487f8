"""CSS colours."""

import colorsys
import math
import re

from render3d.scene.hints import quoted, suggestion
from render3d.scene.schema.values import Color

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_FUNCTION = re.compile(r"(rgb|hsl)a?\((.*)\)", re.DOTALL)
_ARGUMENT = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)(%|deg|grad|rad|turn|)")
_FULL_TURN = {"": 360, "deg": 360, "grad": 400, "rad": math.tau, "turn": 1}
_LONGEST = 200


def parse_color(text: str) -> Color:
    """The colour of a name, hex digits, rgb() or hsl(). Raises a ValueError that says what is wrong."""
    css = text[:_LONGEST].strip().lower()
    if css == "transparent":
        return Color(0.0, 0.0, 0.0, 0.0)
    if _HEX.fullmatch(css):
        digits = css[1:] if len(css) > 5 else "".join(2 * digit for digit in css[1:])
        return Color(*[level / 255 for level in bytes.fromhex(digits)])
    if (call := _FUNCTION.fullmatch(css)) and (color := _from_function(call[1], call[2])):
        return color

    from PIL.ImageColor import colormap, getrgb

    if css in colormap:
        return Color(*(level / 255 for level in getrgb(css)))
    if _HEX.fullmatch(f"#{css}"):
        hint = f'did you mean "#{css}"?'
    else:
        hint = suggestion(
            css, [*colormap, "transparent"], 'write a CSS name, "#ff8000" or "rgb(255, 128, 0)"'
        )
    raise ValueError(f"{quoted(text)} is not a colour; {hint}")


def _from_function(name: str, arguments: str) -> Color | None:
    matches = [_ARGUMENT.fullmatch(part) for part in re.split(r"\s*[,/]\s*|\s+", arguments.strip())]
    if len(matches) not in (3, 4):
        return None
    channel = {"": 255 if name == "rgb" else 100, "%": 100}
    scales = [_FULL_TURN if name == "hsl" else channel, channel, channel, {"": 1, "%": 100}]
    values = []
    for match, scale in zip(matches, scales, strict=False):
        if match is None or match[2] not in scale:
            return None
        value = float(match[1]) / scale[match[2]]
        values.append(value % 1 if scale is _FULL_TURN else min(max(value, 0.0), 1.0))
    if name == "hsl":
        values[:3] = colorsys.hls_to_rgb(values[0], values[2], values[1])
    return Color(*values)
