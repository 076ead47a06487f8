"""KHR_lights_punctual."""

import math
from typing import Literal

from render3d.models.content import ModelLight
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.physical import rgb
from render3d.shading.material import WHITE

_KINDS: dict[str, Literal["sun", "point", "spot"]] = {"directional": "sun", "point": "point", "spot": "spot"}


def read_light(light: JsonObject, node: int) -> ModelLight:
    kind = _KINDS[light.choice("type", _KINDS)]
    # Pi lux show a matte colour as written.
    strength = max(light.number("intensity", 1), 0) / math.pi
    red, green, blue = (channel * strength for channel in rgb(light, "color", WHITE))
    reach, spot = light.number("range", 0, bounded=False), light.child("spot")
    outer = min(max(math.degrees(spot.number("outerConeAngle", math.pi / 4)), 0), 90)
    inner = min(max(math.degrees(spot.number("innerConeAngle", 0)), 0), outer)
    limited = kind != "sun" and 0 < reach < math.inf
    return ModelLight(node, kind, (red, green, blue), reach if limited else None, (inner, outer))
