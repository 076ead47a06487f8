"""The faces of a maze, in blocks of cells. A cell is 1 wide and 1 high, with columns on X and rows on Z.

The blocks of one chunk are the parts of one mesh set, which is built when the camera first comes near.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.image.color import to_linear
from render3d.numeric.arrays import Bools, Floats, Ints, Pixels
from render3d.world.billboards import card
from render3d.world.objects.maze.grid import Cell

BLOCK = 8  # cells a side
CHUNK = 96
KEPT_CHUNKS = 128
WALLS, FLOOR, CEILING = range(3)

# The corners of each kind of face, in the order of a card's.
_FACES = np.array(
    [
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],  # a wall's side toward +Z
        [(1, 0, 0), (0, 0, 0), (0, 1, 0), (1, 1, 0)],  # -Z
        [(1, 0, 1), (1, 0, 0), (1, 1, 0), (1, 1, 1)],  # +X
        [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)],  # -X
        [(0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)],  # its top
        [(0, 0, 1), (1, 0, 1), (1, 0, 0), (0, 0, 0)],  # floor
        [(0, 1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1)],  # ceiling
    ],
    dtype=np.float64,
).transpose(2, 0, 1)
_SURFACE_OF_FACE = np.array([WALLS] * 5 + [FLOOR, CEILING])
_CARD = card()


@dataclass(frozen=True, eq=False)
class Chunk:
    """The mesh set of a square of blocks."""

    meshes: MeshSet
    surface: Ints  # (parts,): WALLS, FLOOR or CEILING
    corner: Ints  # (parts, 2): the first cell of the part's block


class MazeBlocks:
    """A maze's geometry, built a chunk at a time and cached."""

    def __init__(self, walls: Bools, pixels: Pixels | None, ceiling: bool) -> None:
        """Walls take their colours from `pixels`, if given."""
        self._walls, self._pixels, self._ceiling = walls, pixels, ceiling
        self._bordered = np.pad(walls, 1)
        self._chunk = lru_cache(KEPT_CHUNKS)(self._build)

    def within(self, low: Cell, high: Cell) -> Iterator[tuple[Chunk, Ints]]:
        """The parts whose blocks touch a rectangle of cells, which may reach past the map."""
        spans = (
            range(max(first, 0) // CHUNK * CHUNK, min(last + 1, size), CHUNK)
            for first, last, size in zip(low, high, self._walls.shape[::-1], strict=True)
        )
        for left, top in product(*spans):
            chunk = self._chunk(left, top)
            parts = np.flatnonzero(((chunk.corner + BLOCK > low) & (chunk.corner <= high)).all(axis=1))
            if len(parts):
                yield chunk, parts

    def _build(self, left: int, top: int) -> Chunk:
        near = self._bordered[top : top + CHUNK + 2, left : left + CHUNK + 2]
        wall = near[1:-1, 1:-1]
        sides = [
            wall & ~other for other in (near[2:, 1:-1], near[:-2, 1:-1], near[1:-1, 2:], near[1:-1, :-2])
        ]
        kind, row, column = np.nonzero(np.stack([*sides, wall, ~wall, ~wall & self._ceiling]))
        part = (row // BLOCK * (CHUNK // BLOCK) + column // BLOCK) * 3 + _SURFACE_OF_FACE[kind]
        by_part = np.argsort(part.astype(np.int16), kind="stable")
        kind, row, column = kind[by_part], row[by_part] + top, column[by_part] + left
        firsts = np.flatnonzero(np.diff(part[by_part], prepend=-1))
        starts = np.append(firsts, len(kind))

        positions = _FACES.take(kind, axis=1)
        positions[0] += column[:, None]
        positions[2] += row[:, None]
        place_in_part = np.arange(len(kind)) - np.repeat(firsts, np.diff(starts))
        assert _CARD.uvs is not None
        meshes = MeshSet(
            positions.reshape(3, -1),
            (4 * place_in_part[:, None] + _CARD.faces.ravel()).astype(np.int32).reshape(-1, 3),
            4 * starts,
            2 * starts,
            uvs=np.tile(_CARD.uvs.T.astype(np.float32), len(kind)),
            colors=self._colors(row, column),
        )
        corner = np.column_stack([column[firsts], row[firsts]]) // BLOCK * BLOCK
        return Chunk(meshes, _SURFACE_OF_FACE[kind[firsts]], corner)

    def _colors(self, row: Ints, column: Ints) -> Floats | None:
        if self._pixels is None:
            return None
        colors = np.ones((4, len(row)), np.float32)
        colors[:3] = np.where(self._walls[row, column], to_linear(self._pixels[row, column, :3].T / 255), 1)
        return np.repeat(colors, 4, axis=1)
