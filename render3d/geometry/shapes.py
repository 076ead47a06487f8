"""The basic shapes at unit size, centred on the origin, with Y up.

Seams are watertight: vertices that share a place have the same bits. Seen from outside, a texture reads
upright, and on round shapes its middle faces +Z.
"""

import numpy as np
from numpy.typing import ArrayLike

from render3d.geometry.mesh import Mesh
from render3d.geometry.transforms import cross, normalized
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos

# The outline of a shape that fills a 1080p frame strays from its circle by about half a pixel.
DEFAULT_SEGMENTS = 64
# Which ways are right and up on each side of a box.
BOX_SIDES = [((0, 0, -1), (0, 1, 0)), ((0, 0, 1), (0, 1, 0)), ((1, 0, 0), (0, 0, -1))]
BOX_SIDES += [((1, 0, 0), (0, 0, 1)), ((1, 0, 0), (0, 1, 0)), ((-1, 0, 0), (0, 1, 0))]

_CORNER_UVS = np.array([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]])
_QUAD_FACES = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


def plane() -> Mesh:
    """A square of side 1 in XY that faces +Z."""
    return _square((1, 0, 0), (0, 1, 0), offset=0)


def box() -> Mesh:
    """A cube of side 1, with the whole texture on each side."""
    return _joined([_square(right, up, offset=0.5) for right, up in BOX_SIDES])


def sphere(segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """A sphere of radius 1, mapped by longitude and latitude."""
    rings = 2 * max(1, (segments + 2) // 4)  # even, so that one ring of vertices lies on the equator
    down = np.arange(rings + 1) / rings
    radius, height = sincos(180 * down)
    return _lathe(radius, height, radius, height, down, segments)


def cylinder(segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """A cylinder of radius 1 and height 1, closed at both ends."""
    side = _lathe([1, 1], [0.5, -0.5], [1, 1], [0, 0], [0, 1], segments)
    return _joined([side, _cap(0.5, segments), _cap(-0.5, segments)])


def cone(segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """A cone of radius 1 and height 1, with its tip at the top."""
    # No one normal suits the tip. Rings that crowd towards it keep the error to a speck.
    down = np.array([0, 1 / 64, 1 / 16, 1 / 4, 1])
    slope = np.ones(len(down))
    return _joined([_lathe(down, 0.5 - down, slope, slope, down, segments), _cap(-0.5, segments)])


def torus(tube: float, segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """A ring of radius 1 around Y, whose tube has the radius `tube`."""
    rings = 4 * max(1, segments // 8)
    down = np.arange(rings + 1) / rings
    up, outward = sincos(180 - 360 * down)
    return _lathe(1 + tube * outward, tube * up, outward, up, down, segments)


def _square(right: ArrayLike, up: ArrayLike, offset: float) -> Mesh:
    right, up = np.array(right, np.float64), np.array(up, np.float64)
    normal = cross(right, up)
    positions = (_CORNER_UVS[:, :1] - 0.5) * right + (0.5 - _CORNER_UVS[:, 1:]) * up + offset * normal
    return Mesh(positions + 0.0, _QUAD_FACES, np.tile(normal, (4, 1)), _CORNER_UVS)


def _lathe(
    radius: ArrayLike, height: ArrayLike, outward: ArrayLike, upward: ArrayLike, v: ArrayLike, segments: int
) -> Mesh:
    """The surface of revolution around Y of a profile, listed from the top down with its normals."""
    radius, height, outward, upward, v = np.array([radius, height, outward, upward, v], np.float64)[..., None]
    on_axis = radius[:, 0] == 0
    # A vertex on the axis serves one triangle, so it takes the middle of that triangle's angle.
    u = (np.arange(segments + 1) + np.where(on_axis, 0.5, 0)[:, None]) / segments
    sine, cosine = sincos(360 * u - 180)

    def turned(away: Floats, up: Floats) -> Floats:
        vectors = np.stack(np.broadcast_arrays(away * sine, up, away * cosine), axis=-1).reshape(-1, 3)
        return np.where(vectors == 0, 0.0, vectors)  # no negative zeros

    index = np.arange(u.size, dtype=np.int32).reshape(u.shape)
    top_left, top_right = index[:-1, :-1], index[:-1, 1:]
    low_left, low_right = index[1:, :-1], index[1:, 1:]
    low_end = np.where(on_axis[1:, None], low_left, low_right)
    faces = [
        np.stack([top_left, low_left, low_right], axis=-1)[~on_axis[1:]],
        np.stack([top_left, low_end, top_right], axis=-1)[~on_axis[:-1]],
    ]
    uvs = np.stack(np.broadcast_arrays(np.minimum(u, 1), v), axis=-1).reshape(-1, 2)
    normals = normalized(turned(outward, upward))
    return Mesh(turned(radius, height), np.concatenate(faces).reshape(-1, 3), normals, uvs)


def _cap(height: float, segments: int) -> Mesh:
    facing = 1.0 if height > 0 else -1.0
    disc = _lathe([0, 1] if height > 0 else [1, 0], [height] * 2, [0, 0], [facing] * 2, [0, 0], segments)
    return Mesh(disc.positions, disc.faces, disc.normals, 0.5 + disc.positions[:, ::2] * [0.5, 0.5 * facing])


def _joined(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uvs for mesh in meshes]),
    )
