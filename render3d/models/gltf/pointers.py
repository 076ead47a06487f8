"""KHR_animation_pointer: the property that a pointer names, and objects with such properties replaced."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from render3d.models.gltf.document import LIGHTS, Document
from render3d.models.gltf.json_object import JsonObject
from render3d.numeric.arrays import Floats

_PROPERTIES = {
    "materials": r"(\w+/)*(\w+Factor|scale|strength|offset|rotation|alphaCutoff|emissiveStrength"
    r"|ior|dispersion|attenuation(Color|Distance)|anisotropy(Strength|Rotation)"
    r"|iridescence(Ior|Thickness(Minimum|Maximum)))",
    "cameras": r"(perspective|orthographic)/(yfov|aspectRatio|xmag|ymag|znear|zfar)",
    f"extensions/{LIGHTS}/lights": r"color|intensity|range|spot/(inner|outer)ConeAngle",
}


class Edit(NamedTuple):
    """An animated property of a material, camera or light."""

    keys: Sequence[str]  # that lead to it
    place: range  # of its values in the rig's state


def find_property(pointer: str, document: Document) -> tuple[JsonObject, list[str]] | None:
    """The material, camera or light that has the property, and the keys to it; None if there is no such."""
    for kind, pattern in _PROPERTIES.items():
        if found := re.fullmatch(rf"/{kind}/([0-9]{{1,9}})/({pattern})", pointer):
            owners = document.lights if kind.endswith("lights") else document[kind]
            number, keys = int(found[1]), found[2].split("/")
            enclosing: Any = owners[number].fields if number < len(owners) else None
            for key in keys[:-1]:
                enclosing = enclosing.get(key) if isinstance(enclosing, dict) else None
            if isinstance(enclosing, dict) and not isinstance(enclosing.get(keys[-1]), dict):
                return owners[number], keys
    return None


def edited(owner: JsonObject, edits: Sequence[Edit], state: Floats) -> JsonObject:
    """A copy of the object with its animated properties as they are in `state`."""
    fields = dict(owner.fields)
    for keys, place in edits:
        enclosing = fields
        for key in keys[:-1]:
            enclosing[key] = enclosing = dict(enclosing[key])
        values = state[place.start : place.stop].tolist()
        enclosing[keys[-1]] = values if len(values) > 1 else values[0]
    return JsonObject(fields, owner.place)
