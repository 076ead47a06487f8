"""Meshes whose vertices form rows and columns."""

import numpy as np

from render3d.geometry.transforms import dot, normalized
from render3d.numeric.arrays import Floats, Ints

_WELD_CELLS = 2**22  # across a grid's box; border vertices in one cell are in one place
_CELL_OFFSET = 0.381966  # keeps round coordinates off the cells' walls
_MOST_AT_A_SEAM = 4  # vertices in one place; more make a pole
_SMOOTH_COSINE = 0.6  # a normal further than this from the mean in its place is on a crease or a tip


def grid_faces(rows: int, columns: int) -> Ints:
    """The triangles of a grid of vertices. They face the viewer if columns go right and rows go up."""
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    first, right, above, opposite = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    return np.stack([first, right, opposite, first, opposite, above], axis=-1).reshape(-1, 3)


def grid_normals(positions: Floats) -> Floats:
    """Smooth unit normals for positions of shape (3, grids, rows, columns), across seams and poles too."""
    rising = positions[..., 1:, 1:] - positions[..., :-1, :-1]
    falling = positions[..., 1:, :-1] - positions[..., :-1, 1:]
    cells = np.zeros((*positions.shape[:2], positions.shape[2] + 1, positions.shape[3] + 1), np.float32)
    pairs = ((1, 2), (2, 0), (0, 1))
    cells[..., 1:-1, 1:-1] = _unit(
        np.array([rising[i] * falling[j] - rising[j] * falling[i] for i, j in pairs])
    )
    beside = cells[..., 1:] + cells[..., :-1]
    normals = beside[..., 1:, :] + beside[..., :-1, :]
    _join_borders(positions, normals)
    return _unit(normals)


def _unit(vectors: Floats) -> Floats:
    """Normalizes in place, with the components first. A zero vector stays zero."""
    x, y, z = vectors
    vectors /= np.maximum(np.sqrt(x * x + y * y + z * z), np.finfo(vectors.dtype).tiny)
    return vectors


def _join_borders(positions: Floats, normals: Floats) -> None:
    """Give border vertices that are in one place the sum of their normals."""
    inner = np.zeros(positions.shape[2:], bool)
    inner[1:-1, 1:-1] = True
    rows, columns = np.nonzero(~inner)
    border = positions[..., rows, columns]
    low = positions.min(axis=(2, 3))[..., None]
    size = np.maximum((positions.max(axis=(2, 3))[..., None] - low).max(axis=0), 1e-100)
    cells = np.floor((border - low) / size * _WELD_CELLS + _CELL_OFFSET).reshape(3, -1)
    keys = np.vstack([cells, np.repeat(np.arange(border.shape[1]), len(rows))])
    order = np.lexsort(keys)
    is_first = np.append(True, np.diff(keys[:, order]).any(axis=0))
    if is_first.all():
        return
    place = np.empty_like(order)
    place[order] = np.cumsum(is_first) - 1
    own = normals[..., rows, columns].reshape(3, -1).T
    # The two sides of a Möbius strip's seam face opposite ways.
    flipped = (dot(own, own[order[is_first]][place]) < 0) & (np.bincount(place)[place] <= _MOST_AT_A_SEAM)
    sign = np.where(flipped, -1.0, 1.0)[:, None]
    mean = normalized(np.stack([np.bincount(place, each) for each in (own * sign).T], axis=-1))[place] * sign
    smooth = (dot(mean, normalized(own)) > _SMOOTH_COSINE) | ~own.any(axis=1)
    normals[..., rows, columns] = np.where(smooth[:, None], mean, own).T.reshape(border.shape)
