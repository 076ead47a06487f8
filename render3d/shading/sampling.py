"""Low-discrepancy samples, and the directions that are drawn with them. For arrays and lanes alike.

Samples are Sobol pairs, shuffled and scrambled by hashes (Burley, 2020). A shuffle keeps aligned runs of
indices together, so pixels that are numbered along a Z curve share one even set (Ahmed and Wonka, 2020).
"""

import numpy as np

from render3d.jit.lanes import Lanes, floats, reversed_bits
from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import cos_of_turns
from render3d.shading.vectors import Vector, added, cross, dot, saturate, scaled, unit_vector

Pair = tuple[Floats, Floats]
Basis = tuple[Vector, Vector, Vector]  # tangent, bitangent, normal


def sample_pair(index: Lanes, seed: Lanes) -> Pair:
    """From 0 up to 1. Each seed gives an independent sequence."""
    first_seed = hashed(seed)
    second_seed = hashed(first_seed)
    first = reversed_bits(_scrambled(reversed_bits(index), hashed(second_seed)))
    # The second dimension's matrix is Pascal's triangle, modulo 2.
    second = first ^ (first >> 1 & 0x55555555)
    second = second ^ (second >> 2 & 0x33333333)
    second = second ^ (second >> 4 & 0x0F0F0F0F)
    second = second ^ (second >> 8 & 0x00FF00FF)
    second = second ^ (second >> 16 & 0x0000FFFF)
    return _fraction(_scrambled(first, first_seed)), _fraction(_scrambled(second, second_seed))


def hashed(bits: Lanes) -> Lanes:
    bits = (bits ^ (bits >> 16 & 0xFFFF) ^ 0x3C6EF372) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15 & 0x1FFFF)) * 0x735A2D97
    return bits ^ (bits >> 15 & 0x1FFFF)


def _scrambled(bits: Lanes, seed: Lanes) -> Lanes:
    """Owen scrambling: each bit is flipped or not by the seed and the bits below it."""
    bits = ((bits ^ bits * 0x3D20ADEA) + seed) * (seed >> 16 | 1)
    bits = bits ^ bits * 0x05526C56
    return bits ^ bits * 0x53A22864


def _fraction(digits: Lanes) -> Floats:
    return floats(reversed_bits(digits) >> 8 & 0xFFFFFF) * 2.0**-24


def in_disc(pair: Pair) -> Pair:
    """Evenly spread over the unit disc."""
    radius, cosine = np.sqrt(pair[0]), cos_of_turns(pair[1])
    sine = np.sqrt(saturate(1 - cosine * cosine))
    return radius * cosine, radius * np.where(pair[1] < 0.5, sine, 0 - sine)


def cosine_direction(disc: Pair) -> Vector:
    """Around +Z, with a density that goes as the cosine."""
    return disc[0], disc[1], np.sqrt(saturate(1 - disc[0] * disc[0] - disc[1] * disc[1]))


def visible_normal(eye: Vector, along: Floats, across: Floats, disc: Pair) -> Vector:
    """A GGX microfacet, by how much of it the eye sees: the spherical caps of Dupuy and Benyoub (2023)."""
    view = unit_vector((eye[0] * along, eye[1] * across, eye[2]))
    square = disc[0] * disc[0] + disc[1] * disc[1]
    height = 1 - square * (1 + view[2])
    scale = np.sqrt(np.maximum(1 + height, 0) * (1 + view[2]))
    x, y, z = added((disc[0] * scale, disc[1] * scale, height), view)
    return unit_vector((x * along, y * across, np.maximum(z, 0)))


def any_tangent(normal: Vector) -> Vector:
    """Of unit length (Duff and others, 2017)."""
    sign = np.where(normal[2] < 0, -1.0, 1.0)
    lean = normal[0] / (sign + normal[2])
    return 1 - sign * normal[0] * lean, 0 - sign * normal[1] * lean, 0 - sign * normal[0]


def basis_from(matrix: Floats) -> Basis:
    """From its three vectors, given as nine numbers."""
    return (
        (floats(matrix[0]), floats(matrix[1]), floats(matrix[2])),
        (floats(matrix[3]), floats(matrix[4]), floats(matrix[5])),
        (floats(matrix[6]), floats(matrix[7]), floats(matrix[8])),
    )


def basis_of(normal: Vector, tangent: Vector) -> Basis:
    return tangent, cross(normal, tangent), normal


def into_basis(basis: Basis, vector: Vector) -> Vector:
    return dot(basis[0], vector), dot(basis[1], vector), dot(basis[2], vector)


def out_of_basis(basis: Basis, vector: Vector) -> Vector:
    return added(added(scaled(basis[0], vector[0]), scaled(basis[1], vector[1])), scaled(basis[2], vector[2]))


def power_heuristic(own_density: Floats, other_density: Floats) -> Floats:
    """The weight of a sample that another strategy could have drawn too."""
    ratio = np.minimum(other_density / np.maximum(own_density, 1e-30), 1e9)
    return 1 / (1 + ratio * ratio)
