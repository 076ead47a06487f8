"""Occlusion culling inside a maze: the potentially visible set of a cell."""

import numpy as np

from render3d.numeric.arrays import Bools
from render3d.world.objects.maze.grid import Cell


class VisibleCells:
    """A conservative bound on the cells that can be seen from a cell.

    A line of sight never turns back along either axis, so it stays among the cells that can be reached by
    steps toward one quadrant. Each row is one integer with a bit set for each open cell.
    """

    def __init__(self, walls: Bools) -> None:
        self._columns = walls.shape[1]
        self._rightward, self._leftward = _as_bits(~walls), _as_bits(~walls[:, ::-1])

    def bounds(self, eye: Cell) -> tuple[Cell, Cell]:
        """The lowest and the highest cell of a rectangle with every open cell visible from an open one."""
        column, row = eye
        last = self._columns - 1
        right_down, right_up = (_spread(self._rightward, column, row, step) for step in (1, -1))
        left_down, left_up = (_spread(self._leftward, last - column, row, step) for step in (1, -1))
        return (
            (last - max(left_down[0], left_up[0]), min(right_up[1], left_up[1])),
            (max(right_down[0], right_up[0]), max(right_down[1], left_down[1])),
        )


def _as_bits(cells: Bools) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(cells, axis=1, bitorder="little")]


def _spread(rows: list[int], column: int, row: int, step: int) -> Cell:
    """The highest column and the last row reached by steps to higher columns and by `step` rows."""
    reached, seen = 1 << column, 0
    while 0 <= row < len(rows) and (entered := reached & rows[row]):
        # The carry of an addition runs to the end of each stretch of open cells.
        reached = ((rows[row] + entered) ^ rows[row]) & rows[row] | entered
        seen |= reached
        row += step
    return seen.bit_length() - 1, row - step
