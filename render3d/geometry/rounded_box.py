"""Unit cubes with rounded edges, whose corners become round once each cube is scaled to its box's size."""

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.grids import grid_faces
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import cross, normalized
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.portable import sincos

_SMALLEST_SHARE = 1e-12


def corner_shares(sizes: Floats, radii: Floats) -> Floats:
    """(n, 3): the share of each side that a corner takes.

    The radius stops at half of the second longest side, so a slab's outline keeps circular corners. Across
    the slab it stops at half of the thickness.
    """
    radii = np.minimum(radii, np.sort(sizes, axis=1)[:, 1] / 2)[:, None]
    shares: Floats = np.minimum(radii / np.maximum(sizes, 1e-100), 0.5)
    return shares


def slab_axes(sizes: Floats, radii: Floats) -> Ints:
    """The axis across each box that is all rim between two broad faces, and -1 for any other box."""
    thickness, width, _ = np.sort(sizes, axis=1).T
    return np.where((2 * radii >= thickness) & (thickness < width), sizes.argmin(axis=1), -1)


class RoundedCube:
    """What all rounded cubes of one fineness share. `segments` counts the faces around a full circle."""

    def __init__(self, segments: int) -> None:
        steps = -(-segments // 8)  # each side has half of an edge's quarter turn
        sine, cosine = sincos(np.arange(steps + 1) / steps * 45)
        slopes = np.append((sine / cosine)[:-1], 1.0)
        slope, half = np.concatenate([-slopes[::-1], slopes]), np.repeat([-1.0, 1.0], steps + 1)
        sides = np.array(shapes.BOX_SIDES, np.float64)[:, :, None, None]
        right, up = sides[:, 0], sides[:, 1]

        def on_sides(along: Floats) -> Floats:
            spread: Floats = cross(right, up) + right * along[:, None] + up * along[:, None, None]
            return spread.reshape(-1, 3)

        self._corner = np.ascontiguousarray(on_sides(half).T)[:, None]
        self._direction = np.ascontiguousarray(normalized(on_sides(slope)).T)[:, None]
        self._uv_axes = np.stack([right, -up]).reshape(2, 6, 3)
        self._outwards = cross(right, up).reshape(6, 3)
        per_side = len(slope) ** 2
        faces = grid_faces(len(slope), len(slope))
        self._faces = np.concatenate([faces + side * per_side for side in range(6)])
        self.vertices, self.triangles = 6 * per_side, len(self._faces)

    def meshes(self, shares: Floats, slabs: Ints) -> MeshSet:
        """A part for each row of `corner_shares` and `slab_axes`.

        A texture lies on each side as on a sharp box. On a slab, each broad face's goes on over the rim.
        """
        count, share = len(shares), np.ascontiguousarray(shares.T)[..., None]
        positions = (self._direction - self._corner) * share
        positions += self._corner / 2
        floored = np.maximum(share, _SMALLEST_SHARE)
        normals = self._direction.astype(np.float32) * (floored.min(axis=0) / floored).astype(np.float32)
        normals /= np.sqrt(normals[0] * normals[0] + normals[1] * normals[1] + normals[2] * normals[2])
        by_side = positions.reshape(3, count, 6, -1)
        uvs = np.empty((2, *by_side.shape[1:]), np.float32)
        for row, side, axis in np.argwhere(self._uv_axes):
            uvs[row, :, side] = 0.5 + self._uv_axes[row, side, axis] * by_side[axis, :, side]
        for side, axis in np.argwhere(self._outwards):
            if len(parts := np.flatnonzero(slabs == axis)):
                half = np.ix_(parts, self._corner[axis, 0] == self._outwards[side, axis])
                for row, along in np.argwhere(self._uv_axes[:, side]):
                    spread = 0.5 + self._uv_axes[row, side, along] * positions[along][half]
                    uvs[row].reshape(count, -1)[half] = spread
        return MeshSet.alike(positions, self._faces, normals, uvs)
