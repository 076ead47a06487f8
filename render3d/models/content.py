"""What a reader finds in a file, checked and in the same terms for every format."""

from collections.abc import Sequence
from dataclasses import field
from functools import cache
from typing import Literal

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import Mesh
from render3d.geometry.transforms import normalized
from render3d.models.posing.clips import AnimationClip
from render3d.models.posing.rig import Rig
from render3d.numeric.arrays import Floats, Ints
from render3d.shading.material import Material


@frozen(eq=False)
class SurfaceMaterial:
    """A material of the file, with its name and base colour."""

    name: str  # empty where the file gives no material
    material: Material
    color: tuple[float, ...] = (1, 1, 1, 1)  # linear RGB and straight alpha


@cache
def default_surface(has_colors: bool, material: Material | None = None) -> SurfaceMaterial:
    """Light grey for a part with no material, or white beneath colours of its own."""
    return SurfaceMaterial("", material or Material(), (1, 1, 1, 1) if has_colors else (0.56, 0.58, 0.62, 1))


def unit_normals(normals: Floats) -> Floats:
    """Normals from a file, at unit length. Exporters write NaN for a face with no area: that becomes zero."""
    with np.errstate(all="ignore"):
        unit = normalized(normals).astype(np.float32, copy=False)
    finite = np.isfinite(unit)
    return unit if finite.all() else np.where(finite.all(axis=1, keepdims=True), unit, np.float32(0))


@frozen(eq=False)
class MorphTarget:
    """What a weight of 1 adds to each of a mesh's arrays, by the name of the array; transposed."""

    offsets: dict[str, Floats]


@frozen(eq=False)
class Shape:
    """Triangles, or line segments or points if the mesh's faces have two corners or one."""

    mesh: Mesh  # every vertex is used
    surface: SurfaceMaterial
    targets: Sequence[MorphTarget] = ()
    joints: Ints | None = None  # (vertices, influences), into the skin's joints
    joint_weights: Floats | None = None  # (vertices, influences), each row summing to 1


@frozen(eq=False)
class Skin:
    """The joints that deform a mesh, and their inverse bind matrices."""

    joints: Ints  # nodes
    inverse_binds: Floats  # (joints, 3, 4)


@frozen(eq=False)
class Placement:
    """A shape attached to a node of the rig."""

    shape: Shape
    node: int = 0
    skin: Skin | None = None
    first_weight: int = 0  # where the weights of the shape's morph targets start in the rig's state
    copies: Floats | None = None  # (copies, 3, 4), within the node


@frozen()
class ModelCamera:
    """A camera in a model, looking along its node's -Z with +Y up. One of `fov` and `ortho` is set."""

    name: str
    node: int
    fov: float | None  # vertical, in degrees
    ortho: float | None  # the height of the view
    near: float
    far: float | None


@frozen(eq=False)
class ModelLight:
    """A light in a model, shining along its node's -Z. Its terms are those of a snapshot's Light."""

    node: int
    kind: Literal["sun", "point", "spot"]
    color: tuple[float, float, float]
    range: float | None
    cone: tuple[float, float]


@frozen(eq=False)
class Content:
    """What a reader returns: all that one file holds."""

    format: str
    placements: Sequence[Placement]
    up: Literal["y", "z"] = "y"
    rig: Rig = field(default_factory=Rig.single_node)
    clips: Sequence[AnimationClip] = ()
    cameras: Sequence[ModelCamera] = ()
    lights: Sequence[ModelLight] = ()
    variants: Sequence[str] = ()  # the names of its sets of materials


def find_named(names: Sequence[str], wanted: str | int | None) -> int | None:
    """The place of the one with this name or, failing that, this number. They count from 0.

    Letter case matters only between names that differ in nothing else.
    """
    if isinstance(wanted, str):
        alike = [name for name in names if name.casefold() == wanted.casefold()]
        wanted = alike[0] if len(alike) == 1 else wanted
    for labels in (names, [str(number) for number in range(len(names))]):
        if isinstance(wanted, str) and wanted in labels:
            return labels.index(wanted)
    return wanted if isinstance(wanted, int) and 0 <= wanted < len(names) else None
