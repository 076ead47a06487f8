"""Matrices, written row by row. Each entry may be animated."""

from typing import TypeAlias

from render3d.scene.schema.fields import NUMBER
from render3d.scene.schema.kinds import Animated, Converted, Row
from render3d.scene.schema.values import Number

Matrix: TypeAlias = tuple[tuple[Number, ...], ...]

_ROUNDING = 2e-3  # what a matrix that was printed with a few digits may be off by


def square(side: int) -> Row:
    row = Row((Animated(NUMBER),) * side, f"a row of {side} numbers")
    return Row((row,) * side, f"a {side}x{side} matrix, as {side} rows")


def is_near(value: Number, wanted: float) -> bool:
    return isinstance(value, float) and abs(value - wanted) <= 1e-6


def affine(matrix: Matrix) -> Matrix:
    """The matrix, or a ValueError if its last row is not that of a placement."""
    if not all(map(is_near, matrix[3], (0, 0, 0, 1))):
        raise ValueError("the last row must be [0, 0, 0, 1]; if the position is there, transpose the matrix")
    return matrix


def _rigid(matrix: Matrix) -> Matrix:
    rows = [[each for each in row[:3] if isinstance(each, float)] for row in affine(matrix)[:3]]
    if sum(map(len, rows)) < 9:  # an animated one is squared up at each time
        return matrix
    for i, j in ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)):
        if abs(sum(row[i] * row[j] for row in rows) - (i == j)) > _ROUNDING:
            raise ValueError("a camera only turns and moves: its three axes must be unit long and square")
    (a, b, c), (d, e, f), (g, h, k) = rows
    if a * (e * k - f * h) - b * (d * k - f * g) + c * (d * h - e * g) < 0:
        raise ValueError("it mirrors; its columns are the camera's right, down and forward, as in OpenCV")
    return matrix


PLACEMENT = Converted(square(4), affine)
CAMERA_POSE = Converted(square(4), _rigid)
