"""Vectors and RGB colours as triples of components, each a numpy array or the lanes of a kernel."""

from typing import Any, TypeAlias

import numpy as np

from render3d.numeric.arrays import Floats

Vector: TypeAlias = tuple[Floats, Floats, Floats]


def dot(a: Vector, b: Vector | tuple[float, float, float]) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def scaled(vector: Vector, factor: Any) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def added(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def unit_vector(vector: Vector) -> Vector:
    return scaled(vector, 1 / np.sqrt(np.maximum(dot(vector, vector), 1e-36)))


def saturate(values: Floats) -> Floats:
    """Clamp to [0, 1]. In a kernel, NaN becomes 0."""
    return np.minimum(np.maximum(values, 0), 1)


def subtracted(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def multiplied(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def tinted(color: Floats, strength: Floats) -> Vector:
    """One colour or vector, of a light or a material, scaled for each point."""
    return strength * color[0], strength * color[1], strength * color[2]


def splat(values: Floats) -> Vector:
    return values, values, values


def mixed(a: Vector, b: Vector, share: Any) -> Vector:
    return added(a, scaled(subtracted(b, a), share))


def chosen(mask: Any, a: Vector, b: Vector) -> Vector:
    return np.where(mask, a[0], b[0]), np.where(mask, a[1], b[1]), np.where(mask, a[2], b[2])


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def rotated(matrix: Floats, vector: Vector) -> Vector:
    """By a 3 x 3 matrix, given as nine numbers row by row."""
    return (
        dot(vector, (matrix[0], matrix[1], matrix[2])),
        dot(vector, (matrix[3], matrix[4], matrix[5])),
        dot(vector, (matrix[6], matrix[7], matrix[8])),
    )


def largest(vector: Vector) -> Floats:
    return np.maximum(vector[0], np.maximum(vector[1], vector[2]))
