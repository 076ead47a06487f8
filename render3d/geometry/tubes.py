"""Tubes around polylines: rings of vertices, with round bends and ends.

Arrays hold many tubes, one along their first axis. A *joint* is a point of the polyline. Each segment's
normal is the last one turned by no more than the bend between them, so that a tube does not twist.
"""

from typing import NamedTuple

import numpy as np

from render3d.geometry.grids import grid_faces
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import cross, dot, length, normalized
from render3d.numeric import elementary
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.numeric.portable import sincos

_NEGLIGIBLE = 1e-9  # of the whole length: a shorter segment has no direction of its own
_MOST_MITRED = 15.0  # degrees; a sharper bend takes a fan of rings
_MOST_FAN_VERTICES = 1_000_000  # past this, fans are coarser, so that no frame far outgrows the first
_MOST_TWIST = 5.0  # degrees a segment, with which a loop may bring its texture's ends together


class _Bends(NamedTuple):
    """The turn at each joint."""

    before: Floats  # the direction that arrives
    inward: Floats  # at right angles to it, towards the one that leaves
    angle: Floats  # degrees

    def turned(self, vectors: Floats, sine: Floats, cosine: Floats) -> Floats:
        """Vectors at right angles to `before`, carried through an angle of the bend."""
        way = (cosine - 1)[..., None] * self.inward - sine[..., None] * self.before
        return vectors + dot(vectors, self.inward)[..., None] * way


class Spines:
    """The middle lines of tubes, from points of shape (tubes, joints, 3), and the layout of their rings."""

    def __init__(self, points: Floats, closed: bool, sides: int) -> None:
        self._closed, self._sides = closed, sides
        self._points = points = np.concatenate([points, points[:, :1]], axis=1) if closed else points
        steps = np.diff(points, axis=1)
        self._along = np.cumsum(np.pad(length(steps), ((0, 0), (1, 0))), axis=1)
        directions = _directions(steps, self._along[:, -1:])
        ends = (directions[:, -1:], directions[:, :1]) if closed else (directions[:, :1], directions[:, -1:])
        self._directions = directions
        self._bends = _bends(np.hstack([ends[0], directions]), np.hstack([directions, ends[1]]))
        sharpest = self._bends.angle.max(axis=0)
        most = max(3, _MOST_FAN_VERTICES // (self._along.size * (sides + 1)))
        fans = np.minimum(np.ceil(sharpest * sides / 360) + 1, most)
        self._rings = np.where(sharpest > _MOST_MITRED, fans, 1).astype(np.intp)
        self._cap_rings = -(-sides // 4)
        self.vertices = len(points) * (int(self._rings.sum()) + 2 * self._cap_rings) * (sides + 1)

    def meshes(self, radius: Floats, reveal: Floats) -> MeshSet:
        """The first share `reveal` of each tube. The rings past it gather at its end, so none is dropped."""
        whole = self._along[:, -1:]
        drawn = whole * reveal[:, None]
        joined = self._closed & (reveal[:, None] >= 1)
        # A tube shorter than its radius is a bead, which grows from nothing.
        radius = np.where(reveal[:, None] < 1, np.minimum(radius[:, None], drawn), radius[:, None])
        joint = np.repeat(np.arange(len(self._rings)), self._rings)
        rings = self._rings[joint]
        share = np.where(
            rings > 1, joined_ranges(0 * self._rings, self._rings) / np.maximum(rings - 1, 1), 0.5
        )

        # Rings past the end take the frame that arrives at the first joint not reached.
        last = np.where(reveal < 1, (self._along < drawn).sum(axis=1), len(self._rings) - 1).clip(1)[:, None]
        past = (joint >= last) & ~joined
        opens = (joint == 0) & (~joined | (rings > 1))
        share = np.where(past, 0, np.where(opens, 1, share))
        source, tube = np.minimum(joint, last), np.arange(len(whole))[:, None]
        along = np.minimum(self._along[tube, source], drawn)
        bends = _Bends._make(each[tube, source] for each in self._bends)
        center = self._points[tube, source] - (self._along[tube, source] - along)[..., None] * bends.before

        normal, twist = self._normals()
        normal, progress = normal[tube, source], along / np.maximum(whole, 1e-100)
        normal = _rolled(normal, bends.before, twist * progress)
        sine, cosine = sincos(np.arange(self._sides + 1) * 360 / self._sides)
        around = (
            cosine[:, None] * normal[:, :, None] + sine[:, None] * cross(normal, bends.before)[:, :, None]
        )
        bend = _Bends._make(each[:, :, None] for each in bends)
        normals = bend.turned(around, *sincos(bend.angle * share[..., None]))

        # Where the segments have room for it, the inside of a bend lies on the plane that halves it.
        half_sine, half_cosine = sincos(bends.angle / 2)
        reached = np.diff(np.minimum(self._along, drawn), axis=1)
        room = np.minimum(np.hstack([reached[:, -1:], reached]), np.hstack([reached, reached[:, :1]]))
        creased = (2 * radius * half_sine < room[tube, source] * half_cosine) & ~past & (joined | (joint > 0))
        inner = dot(around, bend.inward)
        mitred = (creased[..., None] & (inner > 0)) | ((rings == 1) & (share == 0.5))[..., None]
        setback = inner * (half_sine / np.maximum(half_cosine, 1e-9))[..., None]
        offsets = np.where(mitred[..., None], around - setback[..., None] * bend.before, normals)

        start = self._cap(offsets[:, :1], normals[:, :1], -self._directions[:, :1], joined)[:, :, ::-1]
        end = self._cap(offsets[:, -1:], normals[:, -1:], bends.before[:, -1:], joined)
        offsets, normals = np.concatenate([start, np.stack([offsets, normals]), end], axis=2)
        caps = ((0, 0), (self._cap_rings, self._cap_rings))
        positions = np.pad(center, (*caps, (0, 0)), "edge")[:, :, None] + radius[..., None, None] * offsets
        uvs = np.empty((2, *positions.shape[:3]), np.float32)
        uvs[0], uvs[1] = np.pad(progress, caps, "edge")[..., None], np.arange(self._sides + 1) / self._sides
        faces = np.ascontiguousarray(grid_faces(*positions.shape[1:3])[:, ::-1])
        return MeshSet.alike(np.moveaxis(positions, 3, 0), faces, np.moveaxis(normals, 3, 0), uvs)

    def _normals(self) -> tuple[Floats, Floats]:
        """The normal that arrives at each joint, and the degrees that a loop must twist to meet itself."""
        bends = self._bends
        guess = _some_normals(bends.before)
        carried = bends.turned(guess, *sincos(bends.angle))[:, :-1]
        sideways = cross(bends.before, guess)
        slips = _degrees(dot(carried, sideways[:, 1:]), dot(carried, guess[:, 1:]))
        roll = np.cumsum(np.pad(slips, ((0, 0), (1, 0))), axis=1)
        # A few long segments would be wrung thin, so they only twist until their vertices meet.
        period = 360 if slips.shape[1] * _MOST_TWIST >= 180 else 360 / self._sides
        twist = (np.rint(roll[:, -1:] / period) * period - roll[:, -1:]) * self._closed
        return _rolled(guess, bends.before, roll), twist

    def _cap(self, offsets: Floats, normals: Floats, outward: Floats, joined: Bools) -> Floats:
        """The offsets and normals of a half ball, from its ring to its tip. A loop's stays on the ring."""
        angles = np.where(joined, 0, np.arange(1, self._cap_rings + 1) * 90 / self._cap_rings)
        sine, cosine = sincos(angles[..., None, None])
        cap: Floats = np.stack([offsets, normals]) * cosine + outward[:, :, None] * sine
        return cap


def _directions(steps: Floats, whole: Floats) -> Floats:
    """Each segment's direction. One of no length takes the one before it, or the first real one."""
    real = length(steps) > _NEGLIGIBLE * whole
    source: Ints = np.where(real, np.arange(real.shape[1]), real.argmax(axis=1)[:, None])
    steps = np.take_along_axis(steps, np.maximum.accumulate(source, axis=1)[..., None], axis=1)
    return np.where(real[..., None].any(axis=1, keepdims=True), normalized(steps), [1.0, 0.0, 0.0])


def _bends(before: Floats, after: Floats) -> _Bends:
    cosine = dot(before, after)
    aside = after - cosine[..., None] * before
    sine = length(aside)
    inward = np.where((sine > 1e-7)[..., None], normalized(aside), _some_normals(before))
    return _Bends(before, inward, _degrees(sine, cosine))


def _some_normals(directions: Floats) -> Floats:
    """Unit vectors at right angles to the directions, and upward unless those are upright."""
    up = np.where(np.abs(directions[..., 1:2]) > 0.9999, [0.0, 0.0, -1.0], [0.0, 1.0, 0.0])
    return normalized(up - dot(up, directions)[..., None] * directions)


def _rolled(normals: Floats, axes: Floats, degrees: Floats) -> Floats:
    sine, cosine = sincos(degrees[..., None])
    return cosine * normals + sine * cross(axes, normals)


def _degrees(sine: Floats, cosine: Floats) -> Floats:
    return np.copysign(elementary.atan2(np.abs(sine), cosine), sine) * (180 / np.pi)
