"""What a library found in a file, as plain data that can leave its process. Nothing here is checked yet."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from render3d.limits import MAX_MODEL_PARTS
from render3d.models.checks import check_count
from render3d.numeric.arrays import Floats, Ints

if TYPE_CHECKING:
    from render3d.image.texture import Wrap

PLAIN = (0.77, 0.785, 0.81, 1)  # the default grey in sRGB, for plain triangles beside coloured ones
SATIN = 0.4  # the roughness of a part whose file gives only a colour, as of one that has no material
OTHER_UV_SETS = "UV sets after the first"  # named only if a texture follows one


@dataclass(frozen=True)
class ImportedMap:
    """A texture, by its file's name or with its embedded bytes."""

    name: str
    data: bytes = b""
    wrap: "tuple[Wrap, Wrap]" = ("repeat", "repeat")
    nearest: bool = False
    transform: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # as a TextureMap's, but with V upward


@dataclass(frozen=True)
class ImportedMaterial:
    name: str = ""
    color: tuple[float, ...] = (1, 1, 1)
    opacity: float = 1
    emissive: tuple[float, ...] = (0, 0, 0)
    metallic: float = 0
    roughness: float = 1
    color_map: ImportedMap | None = None
    normal_map: ImportedMap | None = None
    emissive_map: ImportedMap | None = None


class CornerValues(NamedTuple):
    """Normals, UVs or colours, and which of them each corner has."""

    values: Floats
    choices: Ints | None = None  # None: one value a vertex


@dataclass(frozen=True, eq=False)
class ImportedMesh:
    """Polygons. One of two corners is a line, and one of a single corner a point."""

    positions: Floats
    corners: Ints  # into positions, polygon after polygon
    counts: Ints  # of each polygon's corners
    materials: list[ImportedMaterial | None]
    material_of_polygon: Ints | None = None
    normals: CornerValues | None = None
    uvs: CornerValues | None = None  # (0, 0) is bottom left
    colors: CornerValues | None = None  # RGBA


@dataclass(eq=False)
class ImportedScene:
    format: str
    up: Literal["y", "z"]
    is_linear: bool = False  # its colours; otherwise they are sRGB
    parents: list[int] = field(default_factory=list)  # of each node; -1 for a root
    matrices: list[Floats] = field(default_factory=list)  # (3, 4), of each node within its parent
    placed: list[tuple[int, ImportedMesh]] = field(default_factory=list)  # with their nodes
    ignored: list[str] = field(default_factory=list)

    def add_node(self, parent: int, matrix: Floats) -> int:
        check_count(len(self.parents) + 1, MAX_MODEL_PARTS, "placed parts")
        self.parents.append(parent)
        self.matrices.append(matrix)
        return len(self.parents) - 1
