"""The material keys that hold for an object: its own, then those of the groups around it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from render3d.scene.schema.material import MaterialNode
from render3d.scene.timeline import Copies


class Setting(NamedTuple):
    value: Any
    node: MaterialNode  # where it was written
    copies: Copies  # of the object or group that it was written on

    def copies_for(self, copies: Copies) -> Copies:
        """`i` and `count` as they were where the key was written, for each of an inner object's copies."""
        if copies is self.copies:
            return copies
        i, count = self.copies
        return Copies(np.asarray(np.repeat(i, len(copies.i) // len(i)), np.float64), count)


Style: TypeAlias = Mapping[str, Setting]
"""By the names of MaterialNode. A key that was set nowhere is absent."""


def restyled(outer: Style, material: MaterialNode | None, copies: Copies) -> Style:
    """`outer` with the keys of `material` over it."""
    if material is None:
        return outer
    style = {**outer}
    for name, value in vars(material).items():
        if value is not None:
            style[name] = Setting(value, material, copies)
    return style
