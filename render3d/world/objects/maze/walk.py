"""The shortest way through a maze, and a smooth walk along it. Places are (column, row), in cells."""

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.world.objects.maze.grid import Cell

# The walker faces along the chord between two points of the way, so turns begin before the corner.
LOOK_BEHIND, LOOK_AHEAD = 0.4, 1.6
_RUN_OUT = 4  # cells by which the way is extended at each end, for the spline and the chord


def shortest_path(walls: Bools, start: Cell, end: Cell) -> Ints | None:
    """The (n, 2) cells from one open cell to another by breadth-first search, or None if there is no way."""
    stride = walls.shape[1] + 2
    steps = (1, stride, -1, -stride)
    # 0: not reached yet; 1: a wall or the end; 2 and up: the step by which the search came here.
    came_by = bytearray(np.pad(walls, 1, constant_values=True).tobytes())
    origin, goal = ((row + 1) * stride + column + 1 for column, row in (start, end))
    came_by[goal] = 1
    frontier, marked_steps = [goal], tuple(enumerate(steps, 2))
    while frontier and not came_by[origin]:
        reached = []
        for cell in frontier:
            for mark, step in marked_steps:
                if not came_by[cell + step]:
                    came_by[cell + step] = mark
                    reached.append(cell + step)
        frontier = reached
    if not came_by[origin]:
        return None
    path = [origin]
    while path[-1] != goal:
        path.append(path[-1] - steps[came_by[path[-1]] - 2])
    rows, columns = np.divmod(path, stride)
    return np.column_stack([columns - 1, rows - 1])


class Walk:
    """A cubic B-spline through the centres of a path's cells.

    It cuts a corner by a sixth of a cell each way, so it keeps a third of a cell from every wall.
    """

    def __init__(self, path: Ints) -> None:
        self.length = len(path) - 1
        self._steps = np.diff(path, axis=0) if self.length else np.array([[0, 1]])
        beyond = np.arange(1, _RUN_OUT + 1)[:, None]
        before, after = path[0] - self._steps[0] * beyond[::-1], path[-1] + self._steps[-1] * beyond
        self._centres = np.concatenate([before, path, after]) + 0.5

    def pose(self, progress: float) -> tuple[Floats, Floats]:
        """The place and the heading (of any length) when the given share of the way is done."""
        distance = min(max(progress, 0.0), 1.0) * self.length
        return self._place(distance), self._place(distance + LOOK_AHEAD) - self._place(distance - LOOK_BEHIND)

    def best_view(self) -> float:
        """The progress at which the walk's longest straight begins."""
        turns = np.flatnonzero((self._steps[1:] != self._steps[:-1]).any(axis=1)) + 1
        corners = np.concatenate([[0], turns, [self.length]])
        return float(corners[np.argmax(np.diff(corners))]) / max(self.length, 1)

    def _place(self, distance: float) -> Floats:
        cell, u = divmod(distance + _RUN_OUT, 1)
        a, b, c, d = self._centres[int(cell) - 1 : int(cell) + 3]
        v = 1 - u
        place: Floats = (
            a * (v * v * v) + b * (4 - 3 * u * u * (1 + v)) + c * (4 - 3 * v * v * (1 + u)) + d * (u * u * u)
        ) / 6
        return place
