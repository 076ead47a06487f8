"""Vectors of shape (..., 3) and affine transforms of shape (..., 3, 4), in float64 and without BLAS."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos

IDENTITY = np.eye(3, 4)
UP = np.array([0.0, 1.0, 0.0])
IDENTITY.flags.writeable = UP.flags.writeable = False


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def cross(a: Floats, b: Floats) -> Floats:
    pairs = ((1, 2), (2, 0), (0, 1))
    return np.stack([a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in pairs], axis=-1)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Floats) -> Floats:
    """Unit vectors; a zero vector stays zero."""
    lengths = length(vectors)
    return vectors / np.where(lengths > 0, lengths, 1)[..., None]


def perpendicular(direction: Floats) -> Floats:
    """Some unit vector at right angles to one direction."""
    return normalized(cross(direction, np.eye(3)[np.argmin(np.abs(direction))]))


def placement(
    position: ArrayLike = 0.0,
    rotation: ArrayLike = 0.0,
    scale: ArrayLike = 1.0,
    turn_in: DTypeLike = np.float64,
) -> Floats:
    """The TRS matrix: scale, then turn about the fixed X, Y and Z axes (degrees), then translate.

    Small things may `turn_in` float32, in half the time.
    """
    move, turn, size, _ = np.broadcast_arrays(position, rotation, scale, np.zeros(3))
    (sx, sy, sz), (cx, cy, cz) = sincos(np.ascontiguousarray(_axes_rolled(turn, 1)), turn_in)
    rows = (
        (cz * cy, cz * sy * sx - sz * cx, cz * sy * cx + sz * sx),
        (sz * cy, sz * sy * sx + cz * cx, sz * sy * cx - cz * sx),
        (-sy, cy * sx, cy * cx),
    )
    # Each entry is stored in one piece, so that arithmetic on many transforms runs at full speed.
    entries = np.empty((3, 4, *move.shape[:-1]))
    for i, row in enumerate(rows):
        for j, entry in enumerate(row):
            np.multiply(entry, size[..., j], out=entries[i, j, ...])
        entries[i, 3] = move[..., i]
    return _axes_rolled(entries, -2)


def compose(outer: Floats, inner: Floats) -> Floats:
    """The transform that applies `inner` first, then `outer`."""
    rank = max(outer.ndim, inner.ndim)
    a, b = (_axes_rolled(matrix[(None,) * (rank - matrix.ndim)], 2) for matrix in (outer, inner))
    entries = np.empty(np.broadcast(a, b).shape)
    for i in range(3):
        np.multiply(a[i, 0], b[0], out=entries[i])
        entries[i] += a[i, 1] * b[1]
        entries[i] += a[i, 2] * b[2]
    entries[:, 3] += a[:, 3]
    return _axes_rolled(entries, -2)


def transform_directions(matrix: Floats, directions: Floats) -> Floats:
    """Apply the first three columns of `matrix`."""
    return _axes_rolled(np.array([dot(matrix[..., i, :], directions) for i in range(3)]), -1)


def transform_points(matrix: Floats, points: Floats) -> Floats:
    return transform_directions(matrix, points) + matrix[..., 3]


def _axes_rolled(array: Floats, count: int) -> Floats:
    """Move the last axes to the front, or the first to the back. `np.moveaxis` takes ten times as long."""
    axes = tuple(range(array.ndim))
    return array.transpose(axes[-count:] + axes[:-count])


def axis_scales(matrices: Floats) -> Floats:
    """(..., 3): how much transforms stretch each of their own axes."""
    return length(np.swapaxes(matrices[..., :3], -1, -2))


def to_local(matrix: Floats, points: Floats) -> Floats | None:
    """Undo one transform on (..., 3) points; None if it flattens space."""
    x, y, z, origin = matrix.T
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)])
    volume = float(dot(rows[0], x))
    if not 1e-100 < abs(volume) < 1e100:
        return None
    return dot((points - origin)[..., None, :], rows) / volume
