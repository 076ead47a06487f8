"""Materials. A key left unset is None, so that a group's or a model's own value can show through."""

from pathlib import Path
from typing import Literal

from render3d.limits import MAX_LINE_WIDTH
from render3d.scene.schema.fields import COLOR, FILE, FLAG, FRACTION, NON_NEGATIVE, POSITIVE, one_or, vector
from render3d.scene.schema.kinds import Animated, Choice, Nested, Node, Num, Row, key, node
from render3d.scene.schema.values import Color, Number, Paint, Vector

LINE_WIDTH = Animated(Num(0, MAX_LINE_WIDTH))
_REGION = Row((NON_NEGATIVE, NON_NEGATIVE, POSITIVE, POSITIVE), "[x, y, width, height]")


@node
class EdgesNode(Node):
    """Lines along a surface's edges, hidden where the surface is."""

    color: Paint = key(Animated(COLOR), "Colour of the lines.", default=Color(0, 0, 0))
    width: Number = key(LINE_WIDTH, "Pixels, at the scene's own size.", default=1.5)
    mode: Literal["creases", "all"] = key(
        Choice(("creases", "all")), "Sharp edges and the outline, or every triangle's.", default="creases"
    )


@node
class MaterialNode(Node):
    """How a surface looks. By default it is matte and opaque, and shows both sides."""

    color: Paint | None = key(Animated(COLOR), "Multiplies the texture and vertex colours.", default=None)
    opacity: Number | None = key(Animated(FRACTION), "From 0, unseen, to 1 (default).", default=None)
    shading: Literal["smooth", "flat", "unlit"] | None = key(
        Choice(("smooth", "flat", "unlit")), "How light falls on it; smooth by default.", default=None
    )
    texture: Path | None = key(FILE, "An image file.", default=None)
    region: Vector | None = key(Animated(_REGION), "The pixels of the texture that UVs span.", default=None)
    uv_scale: Number | Vector | None = key(
        Animated(one_or(vector("u, v"))), "How many times the texture tiles.", default=None
    )
    mapping: Literal["perspective", "affine"] | None = key(
        Choice(("perspective", "affine")), "How UVs cross a triangle; perspective by default.", default=None
    )
    filter: Literal["linear", "nearest"] | None = key(
        Choice(("linear", "nearest")), "linear (default) is mipmapped; nearest shows texels.", default=None
    )
    wrap: Literal["repeat", "clamp", "mirror"] | None = key(
        Choice(("repeat", "clamp", "mirror")), "What lies past the texture's sides.", default=None
    )
    double_sided: bool | None = key(FLAG, "false hides back faces; true by default.", default=None)
    blend: Literal["normal", "add"] | None = key(
        Choice(("normal", "add")), "add brightens what lies behind; normal by default.", default=None
    )
    edges: EdgesNode | None = key(Nested(EdgesNode), "Draws lines along edges.", default=None)
    metallic: Number | None = key(Animated(FRACTION), "From 0 (default) to 1, bare metal.", default=None)
    roughness: Number | None = key(Animated(FRACTION), "From 0, polished, to 1 (default).", default=None)
    emissive: Paint | None = key(Animated(COLOR), "Light that the surface gives off.", default=None)


MATERIAL = Nested(MaterialNode)
