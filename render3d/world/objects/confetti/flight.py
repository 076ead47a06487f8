"""The flight of confetti in closed form. Vectors are (3, n): one row a coordinate, one column a piece."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.mesh import Mesh
from render3d.geometry.transforms import cross, normalized, perpendicular, placement
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.portable import sincos, uniform
from render3d.world.billboards import card
from render3d.world.node_set import RandomKey

Range = tuple[float, float]
T = TypeVar("T", bound=np.generic)

_AT_ONCE = 32768  # pieces; bounds the temporary arrays, and shorter calls only make threads trade the GIL
CIRCLE_SIDES = 14
SLOWEST_FLUTTER = 1e-6  # radians a second; sin(w t) / w is then t, with no case for w = 0


@dataclass(frozen=True)
class Launch:
    """How one burst is shot."""

    height: float
    rise: float
    direction: tuple[float, float, float] = (0, 1, 0)
    spread: float = 15
    variation: float = 0.05
    fall: Range | None = None  # None: 0.25 to 0.33 of the height, each second
    flutter: Range = (0, 12)
    spin: Range = (70, 140)
    wind: tuple[float, float, float] = (0, 0, 0)


class Flight(NamedTuple):
    """The trajectories of pieces shot from the origin: ballistic, then fluttering down at terminal speed.

    The last axis of each array is the piece.
    """

    velocity: Floats
    gravity: Floats
    ballistic_time: Floats  # until it falls at its terminal speed
    fall: Floats
    flutter: Floats
    wind: Floats
    orientation: Floats
    spin: Floats

    @staticmethod
    def of(key: RandomKey, count: int, launch: Launch) -> "Flight":
        def drawn(name: str, low: float, high: float, *shape: int) -> Floats:
            return np.ascontiguousarray(low + (high - low) * uniform((*key, name), count, *shape).T)

        speed = 2 * launch.height / launch.rise * drawn("speed", 1 - launch.variation, 1 + launch.variation)
        gravity = np.full(count, 2 * launch.height / (launch.rise * launch.rise))
        velocity = speed * _in_cone(launch.direction, launch.spread, drawn("direction", 0, 1, 2))
        fall = drawn("fall", *(launch.fall or (0.25 * launch.height, 0.33 * launch.height)))
        return Flight(
            velocity,
            gravity,
            np.maximum((velocity[1] + fall) / gravity, 0),
            fall,
            np.maximum(drawn("flutter", *launch.flutter), SLOWEST_FLUTTER),
            np.repeat(np.array(launch.wind, dtype=np.float64)[:, None], count, axis=1),
            drawn("orientation", 0, 360, 3),
            drawn("spin", *launch.spin, 3) * np.where(drawn("sense", 0, 1, 3) < 0.5, -1, 1),
        )

    @staticmethod
    def joined(flights: Sequence["Flight"]) -> "Flight":
        return Flight(*(np.concatenate(arrays, axis=-1) for arrays in zip(*flights, strict=True)))

    def take(self, pieces: Ints | slice) -> "Flight":
        return Flight(*(pick(array, pieces) for array in self))

    def positions(self, age: Floats | float) -> Floats:
        flown = np.minimum(self.ballistic_time, age)
        fallen = age - flown
        sway, _ = sincos(self.flutter * fallen * (180 / math.pi))
        positions: Floats = self.velocity * (flown + sway / self.flutter)
        positions[1] = (self.velocity[1] - 0.5 * self.gravity * flown) * flown - self.fall * fallen
        positions += self.wind * age
        return positions

    def rotations(self, age: Floats | float) -> Floats:
        """Degrees about X, Y and Z."""
        return self.orientation + self.spin * age

    def placed(self, age: Floats, size: Floats) -> Floats:
        """The pieces' (n, 3, 4) transforms, for an age each or one for all, and a size each."""
        if len(size) <= _AT_ONCE:
            return placement(self.positions(age).T, self.rotations(age).T, size[:, None], np.float32)
        entries, age = np.empty((3, 4, len(size))), np.broadcast_to(age, len(size))
        for start in range(0, len(size), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            entries[..., some] = self.take(some).placed(age[some], size[some]).transpose(1, 2, 0)
        return entries.transpose(2, 0, 1)

    def descent(self) -> tuple[float, float, float]:
        """The age by which all fall at terminal speed, their greatest height then, and the slowest fall."""
        age = float(self.ballistic_time.max())
        return age, float(self.positions(age)[1].max()), float((self.fall - self.wind[1]).min())


def pick(array: NDArray[T], pieces: Ints | slice) -> NDArray[T]:
    """Some entries of the last axis, with each row contiguous."""
    return array[..., pieces] if isinstance(pieces, slice) else array.take(pieces, axis=-1)


def _in_cone(direction: tuple[float, float, float], spread: float, draws: Floats) -> Floats:
    """Unit vectors spread evenly within `spread` degrees of a direction."""
    axis = normalized(np.array(direction, dtype=np.float64))
    side = perpendicular(axis)
    along = 1 - draws[0] * (1 - sincos(spread)[1])
    sine, cosine = sincos(360 * draws[1])
    outward = side[:, None] * cosine + cross(axis, side)[:, None] * sine
    vectors: Floats = axis[:, None] * along + outward * np.sqrt(np.maximum(1 - along * along, 0))
    return vectors


def piece_mesh(shape: str, aspect: float = 1.0) -> Mesh:
    """A piece of size 1. `aspect` is the width of an image over its height."""
    if shape == "strip":
        return card(0.4, 2.2)
    if shape == "image":
        return card(min(aspect, 1), min(1 / aspect, 1))
    if shape == "square":
        return card()
    sine, cosine = sincos(np.arange(CIRCLE_SIDES) * (360 / CIRCLE_SIDES))
    rim = 0.5 * np.column_stack([cosine, sine, np.zeros(CIRCLE_SIDES)])
    fan = np.array([[0, corner, corner + 1] for corner in range(1, CIRCLE_SIDES - 1)])
    return Mesh(rim, fan, uvs=0.5 + rim[:, :2] * (1, -1))
