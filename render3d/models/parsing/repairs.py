"""Repairs of what exporters get wrong: vertices that are not numbers, and normals that point inward."""

import numpy as np

from render3d.geometry.transforms import cross, dot
from render3d.models.checks import ModelError, check_numbers
from render3d.models.files import ModelFiles
from render3d.models.parsing.assembly import Attribute
from render3d.numeric.arrays import Bools, Floats, Ints

_FACES_IN_CACHE = 1 << 13


class Vertices:
    """Positions in which each vertex that is NaN or infinite has the place of a sound one."""

    def __init__(self, positions: Floats, files: ModelFiles, what: str = "a vertex") -> None:
        self._files, self._what = files, what
        self._broken: Bools | None = None
        if not np.isfinite(positions).all():
            self._broken = broken = np.asarray(~np.isfinite(positions).all(axis=1))
            if broken.all():
                raise ModelError(f"{what}: no position is a finite number")
            positions = np.where(broken[:, None], positions[broken.argmin()], positions)
        self.positions = check_numbers(positions, what)

    def sound(self, corners: Ints, counts: Ints | None = None, lines: Ints | None = None) -> Bools | None:
        """Which faces have no broken vertex, after a warning; None if all. `lines` are theirs, from 0.

        `corners` has a row a face, or else is flat, with `counts` of them to each face.
        """
        if self._broken is None or not (hit := self._broken.take(corners)).any():
            return None
        if counts is None:
            lost = np.asarray(hit.any(axis=1))
        else:
            lost = np.bincount(np.repeat(np.arange(len(counts)), counts)[hit], minlength=len(counts)) > 0
        where = "" if lines is None else f", the first on line {lines[lost.argmax()] + 1}"
        count = f"{lost.sum():,} of {len(lost):,}{where}"
        self._files.warn(f"{self._what}: a coordinate is not a finite number; faces left out: {count}")
        return ~lost


def facing_normals(positions: Floats, triangles: Ints, normals: Attribute) -> Attribute:
    """A file's own normals, turned round on each face that all three of them point behind."""
    choices = triangles if normals.choices is None else normals.choices
    points, values = np.ascontiguousarray(positions.T, np.float64), np.ascontiguousarray(normals.values.T)
    behind = np.zeros(len(triangles), bool)
    for start in range(0, len(triangles), _FACES_IN_CACHE):
        block = slice(start, start + _FACES_IN_CACHE)
        a, b, c = (points.take(corner, axis=1).T for corner in triangles[block].T)
        front = cross(b - a, c - a)
        behind[block] = True
        for corner in choices[block].T:
            behind[block] &= dot(front, values.take(corner, axis=1).T) < 0
            if not behind[block].any():
                break
    if not behind.any():
        return normals
    both = np.concatenate([normals.values, -normals.values])
    return Attribute(both, choices + (behind * np.int32(len(normals.values)))[:, None])
