"""Billboards: textured quads ("cards") that face the camera, for sprites, stars, text and confetti."""

import numpy as np

from render3d.geometry.mesh import Mesh, MeshSet
from render3d.geometry.shapes import plane
from render3d.geometry.transforms import UP, cross, dot, length
from render3d.image.texture import Texture
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.portable import sincos
from render3d.snapshot import Camera


def card(width: float = 1.0, height: float = 1.0) -> Mesh:
    """A plane of this size, without normals."""
    square = plane()
    return Mesh(square.positions * (width, height, 1), square.faces, uvs=square.uvs)


CARD = MeshSet.pack([card()])

_SHORT = np.sqrt(2) - 1  # the octagon's sides touch a level circle of radius 1
_OCTAGON = np.array([(x, 0, z) for a in (-1, 1) for b in (-_SHORT, _SHORT) for x, z in ((a, b), (b, a))])


def depth_of(points: Floats, camera: Camera) -> Floats:
    """How far in front of the camera each point of (n, 3) lies, along the view axis."""
    return dot(points - camera.position, camera.axes[2])


def near_fade(depth: Floats, distance: Floats | float) -> Floats:
    """Opacity that falls from 1 at `distance` to 0 at the camera. A distance of 0 fades nothing."""
    fades = np.greater(distance, 0)
    return np.where(fades, np.clip(depth, 0, distance) / np.where(fades, distance, 1), 1.0)


def facing(camera: Camera, position: Floats, size: Floats, upright: Bools, roll: Floats) -> Floats:
    """Transforms that turn `CARD` to the camera, for (n, 3) centres and (n, 2) sizes.

    Cards lie parallel to the screen, so perspective scales them and never skews them. An upright one
    turns about Y alone. `roll` is in degrees, counter-clockwise.
    """
    right, up, forward = camera.axes
    level = cross(forward, UP)
    # Seen from straight above, every level direction faces the camera as well as any other.
    level = level / length(level) if length(level) > 1e-9 else right
    across = np.where(upright, level[:, None], right[:, None])
    along = np.where(upright, UP[:, None], up[:, None])
    sine, cosine = sincos(roll)
    entries = np.empty((3, 4, len(position)))
    entries[:, 0] = (across * cosine + along * sine) * size[:, 0]
    entries[:, 1] = (along * cosine - across * sine) * size[:, 1]
    entries[:, 2] = np.where(upright, cross(level, UP)[:, None], -forward[:, None])
    entries[:, 3] = position.T
    return np.moveaxis(entries, 2, 0)


def swept_spheres(centers: Floats, half_width: Floats, radius: Floats) -> tuple[Floats, Floats]:
    """The centres and radii of spheres that hold cards however they turn about Y.

    A wide card sweeps a ring. One larger sphere would reach below it, and lower the ground.
    """
    wide = half_width > radius
    ring = centers[wide, None] + (half_width - radius)[wide, None, None] * _OCTAGON
    radii = np.concatenate([radius, np.repeat(radius[wide], len(_OCTAGON))])
    return np.concatenate([centers, ring.reshape(-1, 3)]), radii


def sheet_picture(sheet: Texture, columns: int, rows: int, number: int) -> Texture:
    """One picture of a sprite sheet, counted in reading order."""
    (row, column), (height, width) = divmod(number, columns), sheet.pixels.shape[:2]
    return sheet.region(column * width // columns, row * height // rows, width // columns, height // rows)
