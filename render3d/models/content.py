"""What a reader finds in a file, checked and in the same terms for every format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np

from render3d.geometry.mesh import Mesh
from render3d.geometry.transforms import normalized
from render3d.models.clips import Clip
from render3d.models.rig import Rig
from render3d.numeric.arrays import Floats, Ints
from render3d.shading.material import Material


@dataclass(frozen=True, eq=False)
class Surface:
    name: str  # empty where the file gives no material
    material: Material
    color: tuple[float, ...] = (1, 1, 1, 1)  # linear RGB and straight alpha


@cache
def default_surface(has_colors: bool, opaque: bool = False) -> Surface:
    """Matte light grey for a part with no material, or white beneath colours of its own."""
    material = Material(alpha_mode="opaque" if opaque else "blend")
    return Surface("", material, (1, 1, 1, 1) if has_colors else (0.56, 0.58, 0.62, 1))


def unit_normals(normals: Floats) -> Floats:
    """Normals from a file, at unit length. Exporters write NaN for a face with no area: that becomes zero."""
    with np.errstate(all="ignore"):
        unit = normalized(normals).astype(np.float32, copy=False)
    finite = np.isfinite(unit)
    return unit if finite.all() else np.where(finite.all(axis=1, keepdims=True), unit, np.float32(0))


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """What a weight of 1 adds to each of a mesh's arrays, by the name of the array; transposed."""

    offsets: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Shape:
    """Triangles, or line segments or points if the mesh's faces have two corners or one."""

    mesh: Mesh  # every vertex is used
    surface: Surface
    targets: Sequence[MorphTarget] = ()
    joints: Ints | None = None  # (vertices, influences), into the skin's joints
    joint_weights: Floats | None = None  # (vertices, influences), each row summing to 1


@dataclass(frozen=True, eq=False)
class Skin:
    joints: Ints  # nodes
    inverse_binds: Floats  # (joints, 3, 4)


@dataclass(frozen=True, eq=False)
class Placement:
    shape: Shape
    node: int = 0
    skin: Skin | None = None
    first_weight: int = 0  # where the weights of the shape's morph targets start in the rig's state
    copies: Floats | None = None  # (copies, 3, 4), within the node


@dataclass(frozen=True)
class ModelCamera:
    """It looks along its node's -Z, with +Y up. Exactly one of `fov` and `ortho` is set."""

    name: str
    node: int
    fov: float | None  # vertical, in degrees
    ortho: float | None  # the height of the view
    near: float
    far: float | None


@dataclass(frozen=True, eq=False)
class Content:
    format: str
    placements: Sequence[Placement]
    up: Literal["y", "z"] = "y"
    rig: Rig = field(default_factory=Rig.single_node)
    clips: Sequence[Clip] = ()
    cameras: Sequence[ModelCamera] = ()
