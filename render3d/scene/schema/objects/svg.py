"""An SVG drawing as shapes."""

from pathlib import Path

from render3d.scene.schema.fields import FILE, NON_NEGATIVE
from render3d.scene.schema.kinds import Animated, Faults, key, node
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.values import Number


@node
class SvgNode(ObjectNode):
    """A drawing's shapes in their own colours, centred in XY and facing +Z."""

    type = "svg"
    file: Path = key(FILE, "An SVG file.")
    size: Number = key(Animated(NON_NEGATIVE), "The height of its shapes, in world units.", default=1.0)
    depth: Number = key(Animated(NON_NEGATIVE), "Makes it a lit solid this thick.", default=0.0)
    bevel: Number = key(Animated(NON_NEGATIVE), "The radius that rounds a solid's edges.", default=0.0)

    def faults(self) -> Faults:
        if self.bevel != 0 and self.depth == 0:
            yield "bevel", "rounds the edges of a solid; give a depth too, as in depth: 0.2"
