"""The grid of a maze: from a picture, from rows of text, or from a seed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from render3d.errors import AssetError
from render3d.limits import MAX_MAZE_SIDE
from render3d.numeric.arrays import Bools, Ints, Pixels
from render3d.numeric.portable import uniform
from render3d.world.node_set import RandomKey

Cell: TypeAlias = tuple[int, int]  # column, row


@dataclass(frozen=True, eq=False)
class MazeMap:
    """Which cells are walls, and where a walk starts and ends."""

    walls: Bools  # (rows, columns)
    pixels: Pixels | None = None  # the picture that it came from
    start: Cell | None = None
    end: Cell | None = None

    def first_and_last_open(self) -> tuple[Cell, Cell] | None:
        """In reading order; None if all is wall."""
        cells, columns = np.flatnonzero(~self.walls), self.walls.shape[1]
        if len(cells) == 0:
            return None
        first, last = int(cells[0]), int(cells[-1])
        return (first % columns, first // columns), (last % columns, last // columns)


def from_picture(pixels: Pixels) -> MazeMap:
    """Every pixel is a wall unless it is black or wholly transparent."""
    _check_size(pixels.shape[1], pixels.shape[0])
    return MazeMap((pixels[..., :3].max(axis=2) > 0) & (pixels[..., 3] > 0), pixels)


def from_jpeg(pixels: Pixels) -> MazeMap:
    """A JPEG's black is never pure, so a pixel is open if it is less than half as bright as the mean."""
    _check_size(pixels.shape[1], pixels.shape[0])
    luma = (pixels[..., :3] * np.array([77, 150, 29], np.int32)).sum(axis=2)  # as JPEG stores it
    return MazeMap(luma > luma.sum() // (2 * luma.size), pixels)


def from_rows(rows: Sequence[str]) -> MazeMap:
    """`#` is a wall, `S` the start and `E` the end. Short rows are open to the right."""
    rows = [row.rstrip() for row in rows]
    columns = max(map(len, rows), default=0)
    _check_size(columns, len(rows))
    marks: dict[str, Cell] = {}
    for number, row in enumerate(rows):
        for found in re.finditer(r"[^#. ]", row):
            mark, place = found[0].upper(), f"row {number + 1}, character {found.start() + 1}"
            if found[0] not in "SEse":
                raise AssetError(
                    f"{place}: {found[0]!r} has no meaning in a map; "
                    "use # for a wall, a space or . for an open cell, S for the start and E for the end"
                )
            if mark in marks:
                raise AssetError(f"{place}: a second {mark}; a map has one at most")
            marks[mark] = (found.start(), number)
    letters = np.frombuffer("".join(row.ljust(columns) for row in rows).encode(), np.uint8)
    return MazeMap(letters.reshape(-1, columns) == ord("#"), None, marks.get("S"), marks.get("E"))


def generate(key: RandomKey, columns: int, rows: int) -> MazeMap:
    """A maze with one way between any two cells. Rooms lie at odd columns and rows, doors between them."""
    _check_size(columns, rows)
    across, down = (columns - 1) // 2, (rows - 1) // 2
    rooms = np.arange(across * down).reshape(down, across)
    doors = np.stack(
        [
            np.concatenate([rooms[:, :-1].ravel(), rooms[:-1].ravel()]),
            np.concatenate([rooms[:, 1:].ravel(), rooms[1:].ravel()]),
        ]
    )
    doors = doors[:, np.argsort(uniform((*key, "doors"), doors.shape[1]), kind="stable")]
    opened = doors[:, _spanning_tree(doors, rooms.size)]
    walls = np.ones((rows, columns), dtype=bool)
    walls[1 : 2 * down : 2, 1 : 2 * across : 2] = False
    walls[(opened // across).sum(axis=0) + 1, (opened % across).sum(axis=0) + 1] = False
    return MazeMap(walls)


def _spanning_tree(doors: Ints, room_count: int) -> Bools:
    """Which of the (2, n) doors join all the rooms with no cycle, preferring earlier ones.

    Boruvka's method: each round, every group of rooms opens its first door to another group.
    """
    opened = np.zeros(doors.shape[1], dtype=bool)
    numbers, groups = np.arange(doors.shape[1]), np.arange(room_count)
    while len(numbers):
        first = np.full(len(groups), len(numbers))
        for side in doors:
            np.minimum.at(first, side, np.arange(len(numbers)))
        opened[numbers[first]] = True
        leader = doors[:, first].sum(axis=0) - groups
        # Two groups that chose the same door follow each other: the lower one leads.
        leader = np.where(leader[leader] == groups, np.minimum(leader, groups), leader)
        while not np.array_equal(leader, leader[leader]):
            leader = leader[leader]
        renumbered = np.cumsum(leader == groups) - 1
        doors, groups = renumbered[leader][doors], np.arange(renumbered[-1] + 1)
        between = doors[0] != doors[1]
        doors, numbers = doors[:, between], numbers[between]
    return opened


def _check_size(columns: int, rows: int) -> None:
    if min(columns, rows) == 0:
        raise AssetError("the map is empty")
    if max(columns, rows) > MAX_MAZE_SIDE:
        raise AssetError(f"the map is {columns} x {rows} cells, and the limit is {MAX_MAZE_SIDE} a side")
