"""Styles: the material keys that hold for an object, its own over those that it inherits from groups."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from render3d.scene.copies import Copies
from render3d.scene.schema.material import MaterialNode
from render3d.scene.schema.objects.basic import ObjectNode

IMAGE_KEYS = ("texture", "normal_map")


class Setting(NamedTuple):
    """One key of a style, and where it came from."""

    value: Any
    node: MaterialNode  # where it was written
    copies: Copies  # of the object or group that it was written on

    def copies_for(self, copies: Copies) -> Copies:
        """`i` and `count` as they were where the key was written, for each of an inner object's copies."""
        return self.copies.repeated(len(copies.i) // len(self.copies.i))


Style: TypeAlias = Mapping[str, Setting]
"""By the names of MaterialNode. A key that was set nowhere is absent."""


def inherit_style(outer: Style, material: MaterialNode | None, copies: Copies) -> Style:
    """The style of an object that has `material`, in a group whose style is `outer`."""
    if material is None:
        return outer
    style = {**outer}
    for name, value in vars(material).items():
        if value is not None:
            style[name] = Setting(value, material, copies)
    return style


def image_keys(style: Style) -> list[str]:
    """Those of its keys that need texture coordinates."""
    return [name for name in IMAGE_KEYS if name in style]


def tint_only(node: ObjectNode, style: Style) -> Style:
    """The style of an object that is a picture: of the keys that it inherits, only those that tint it."""
    tinting = ("color", "opacity", "blend")
    return {name: each for name, each in style.items() if name in tinting or each.node is node.material}
