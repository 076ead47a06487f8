"""Shapes, groups and models."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from render3d.frozen import frozen
from render3d.geometry.shapes import DEFAULT_SEGMENTS
from render3d.limits import MAX_BOX_SEGMENTS, MAX_COPIES, MAX_SEGMENTS, MAX_TABLE_ROWS
from render3d.scene import UP_AXES
from render3d.scene.schema.fields import (
    COLOR,
    DATUM,
    FILE,
    FLAG,
    FRACTION,
    INDEX,
    NAME,
    NAME_OR_INDEX,
    NON_NEGATIVE,
    XYZ,
    one_or,
    vector,
    whole,
)
from render3d.scene.schema.kinds import (
    Animated,
    Choice,
    Either,
    Faults,
    ListOf,
    MapOf,
    Node,
    TaggedUnion,
    key,
    node,
)
from render3d.scene.schema.material import MATERIAL, MaterialNode
from render3d.scene.schema.matrices import PLACEMENT, Matrix
from render3d.scene.schema.values import Number, Paint, Vector

if TYPE_CHECKING:
    from render3d.scene.table import Table

_LENGTH = Animated(NON_NEGATIVE)
_SEGMENTS = whole(3, MAX_SEGMENTS)


@frozen(eq=False)
class Variants:
    """The node that each row of a table makes of an object, by filling in `${column}`."""

    table: "Table"
    columns: tuple[str, ...]
    nodes: Mapping[int, "ObjectNode"]  # rows that fill it in alike share one


@node
class ObjectNode(Node):
    """The keys of every object.

    A subclass that sets `type` is an object type, once schema/__init__.py imports its module.
    """

    type: ClassVar[str]
    name: str | None = key(NAME, "Lets the camera, --set and poses refer to the object.", default=None)
    position: Vector = key(Animated(XYZ), "Where the object's origin goes.", default=(0.0, 0.0, 0.0))
    rotation: Vector = key(Animated(XYZ), "Degrees about X, then Y, then Z.", default=(0.0, 0.0, 0.0))
    scale: Number | Vector = key(Animated(one_or(XYZ)), "Applied before the rotation.", default=1.0)
    matrix: Matrix | None = key(PLACEMENT, "4x4, in place of position, rotation and scale.", default=None)
    # Binds as a number, and shows the object where that is above 0.
    visible: Number = key(Animated(FLAG), "false hides the object and its children.", default=True)
    material: MaterialNode | None = key(MATERIAL, "How the surface looks.", default=None)
    variants: Variants | None = None  # if there are any, this node's keys are those of the first


OBJECTS = ListOf(TaggedUnion(ObjectNode))


@node
class BoxNode(ObjectNode):
    """A box around its origin."""

    type = "box"
    size: Number | Vector = key(
        Animated(one_or(vector("x, y, z", NON_NEGATIVE))), "Lengths of the sides.", default=(1.0, 1.0, 1.0)
    )
    radius: Number = key(_LENGTH, "Rounds the edges and corners, in the units of size.", default=0.0)
    segments: int = key(whole(3, MAX_BOX_SEGMENTS), "Faces around four rounded corners.", default=48)


@node
class PlaneNode(ObjectNode):
    """A rectangle in XY that faces +Z."""

    type = "plane"
    size: Number | Vector = key(
        Animated(one_or(vector("width, height", NON_NEGATIVE))), "Lengths of the sides.", default=(1.0, 1.0)
    )


@node
class SphereNode(ObjectNode):
    """A ball around its origin."""

    type = "sphere"
    radius: Number = key(_LENGTH, "In world units.", default=0.5)
    segments: int = key(_SEGMENTS, "Faces around the equator.", default=DEFAULT_SEGMENTS)


@node
class CylinderNode(ObjectNode):
    """A closed cylinder along Y, centred on its origin."""

    type = "cylinder"
    radius: Number = key(_LENGTH, "In world units.", default=0.5)
    height: Number = key(_LENGTH, "Length along Y.", default=1.0)
    segments: int = key(_SEGMENTS, "Faces around the axis.", default=DEFAULT_SEGMENTS)


@node
class ConeNode(ObjectNode):
    """A closed cone that points along +Y, with its origin at half its height."""

    type = "cone"
    radius: Number = key(_LENGTH, "Of the base.", default=0.5)
    height: Number = key(_LENGTH, "Length along Y.", default=1.0)
    segments: int = key(_SEGMENTS, "Faces around the axis.", default=DEFAULT_SEGMENTS)


@node
class TorusNode(ObjectNode):
    """A ring around the Y axis."""

    type = "torus"
    radius: Number = key(_LENGTH, "From the origin to the middle of the tube.", default=0.5)
    tube: Number = key(_LENGTH, "Radius of the tube.", default=0.2)
    segments: int = key(_SEGMENTS, "Faces around the ring.", default=DEFAULT_SEGMENTS)


@node
class MeshNode(ObjectNode):
    """A surface given vertex by vertex."""

    type = "mesh"
    vertices: tuple[Vector, ...] = key(ListOf(Animated(XYZ), 3), "Positions.")
    faces: tuple[tuple[int, ...], ...] = key(
        ListOf(ListOf(INDEX, 3), 1), "Three or more vertex numbers each, from 0, counter-clockwise."
    )
    uvs: tuple[Vector, ...] | None = key(
        ListOf(Animated(vector("u, v"))), "One a vertex; [0, 0] is the texture's top left.", default=None
    )
    colors: tuple[Paint, ...] | None = key(ListOf(Animated(COLOR)), "One a vertex.", default=None)
    normals: tuple[Vector, ...] | None = key(ListOf(Animated(XYZ)), "One a vertex.", default=None)

    def faults(self) -> Faults:
        count = len(self.vertices)
        for name, values in (("uvs", self.uvs), ("colors", self.colors), ("normals", self.normals)):
            if values is not None and len(values) != count:
                yield name, f"expected one for each of the {count} vertices, not {len(values)}"
        faces: Any = self.faces
        suspects = (
            range(len(faces)) if isinstance(faces, tuple) else (faces.max(axis=1) >= count).nonzero()[0]
        )
        for number in suspects:
            if (last := max(faces[number])) >= count:
                yield (
                    ("faces", int(number), list(faces[number]).index(last)),
                    f"index {last} is out of range; the {count} vertices are numbered 0 to {count - 1}",
                )


@node
class GroupNode(ObjectNode):
    """Objects that move together."""

    type = "group"
    children: tuple[ObjectNode, ...] = key(OBJECTS, "Placed relative to the group.")
    count: int | None = key(
        whole(0, MAX_COPIES), "Makes this many copies, told apart by i in expressions.", default=None
    )
    # Validation leaves a Table here.
    rows: Any = key(
        Either((FILE, ListOf(MapOf(DATUM), 1, MAX_TABLE_ROWS))),
        "A CSV or JSON table, or a list of maps: a copy for each row, whose columns are names.",
        default=None,
    )
    opacity: Number | None = key(Animated(FRACTION), "Fades the group as one picture.", default=None)

    @property
    def table(self) -> "Table | None":
        table: Table | None = self.rows
        return table

    @property
    def repeats(self) -> int | None:
        """How many copies it makes of itself, if it has a `count` or `rows`."""
        return self.count if self.rows is None else len(self.rows)


@node
class ModelNode(ObjectNode):
    """A model file, such as a GLB, OBJ, STL, 3MF or FBX, with its own origin and units."""

    type = "model"
    file: Path = key(FILE, "The model file.")
    up: Literal["y", "z"] | None = key(
        Choice(UP_AXES),
        "The file's upward axis: by default z for STL, 3MF, STEP, AMF and XYZ, otherwise y.",
        default=None,
    )
    animation: str | int | None = key(NAME_OR_INDEX, "The clip to play, by name or number.", default=None)
    variant: str | int | None = key(
        NAME_OR_INDEX, "The set of materials to show, by name or number.", default=None
    )
    dim_lights: bool = key(FLAG, "false keeps the file's own lights as bright as it says.", default=True)
