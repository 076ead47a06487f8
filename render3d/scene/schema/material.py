"""Materials. A key left unset is None, so that a group's or a model's own value can show through."""

from pathlib import Path
from typing import Literal

from render3d.limits import MAX_LINE_WIDTH
from render3d.scene.schema.fields import COLOR, FILE, FLAG, FRACTION, NON_NEGATIVE, POSITIVE, one_or, vector
from render3d.scene.schema.kinds import Animated, Choice, Nested, Node, Num, Row, key, node
from render3d.scene.schema.values import Color, Number, Paint, Vector

LINE_WIDTH = Animated(Num(0, MAX_LINE_WIDTH))
HIGHEST_IOR = 10.0
STRONGEST_EMISSION = 1e6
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
    """How a surface looks. By default it is opaque and shows both sides; with a colour, it is matte."""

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
    roughness: Number | None = key(
        Animated(FRACTION),
        "From 0, polished, to 1 (default). With transmission the default is 0, and with iridescence 0.2.",
        default=None,
    )
    transmission: Number | None = key(
        Animated(FRACTION),
        "From 0 (default) to 1, glass: clear and white unless told otherwise.",
        default=None,
    )
    ior: Number | None = key(
        Animated(Num(1, HIGHEST_IOR)), "Index of refraction: water 1.33, glass 1.5 (default).", default=None
    )
    thickness: Number | None = key(
        Animated(NON_NEGATIVE),
        "How far light travels through glass, in the object's own units. 0 (default) is a thin wall.",
        default=None,
    )
    clearcoat: Number | None = key(Animated(FRACTION), "From 0 (default) to 1, a varnish.", default=None)
    sheen: Paint | None = key(
        Animated(COLOR), "The glow of cloth at grazing angles. Its own roughness is 0.5.", default=None
    )
    iridescence: Number | None = key(
        Animated(FRACTION), "From 0 (default) to 1, the colours of a thin film.", default=None
    )
    normal_map: Path | None = key(FILE, "An image of normals, as in glTF: green points up.", default=None)
    emissive: Paint | None = key(Animated(COLOR), "Light that the surface gives off.", default=None)
    emissive_strength: Number | None = key(
        Animated(Num(0, STRONGEST_EMISSION)), "Multiplies emissive; 1 by default.", default=None
    )


MATERIAL = Nested(MaterialNode)
