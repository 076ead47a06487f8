"""Discs scattered in a volume, each circling the Y axis. Points are (3, n): one row a coordinate."""

from typing import Literal, TypeAlias

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos, uniform
from render3d.world.node_set import RandomKey

Volume: TypeAlias = Literal["box", "sphere", "shell"]

FADING_SHARE = 0.15  # of a recycled particle's life, at each end


def scatter(key: RandomKey, count: int, volume: Volume) -> Floats:
    """Points spread evenly through a volume that is 1 wide and centred on the origin."""
    draws = np.ascontiguousarray(uniform(key, count, 3).T)
    if volume == "box":
        return draws - 0.5
    height = 2 * draws[0] - 1
    ring = np.sqrt(1 - height * height)
    sine, cosine = sincos(360 * draws[1])
    on_shell: Floats = 0.5 * np.stack([ring * cosine, height, ring * sine])
    if volume == "shell":
        return on_shell
    # The largest of three draws is spread like a cube root, whose last bits would vary by CPU.
    inside: Floats = on_shell * uniform((*key, "distance"), count, 3).max(axis=1)
    return inside


def circled(points: Floats, degrees: Floats) -> Floats:
    """Turn each point about the Y axis by its own angle."""
    sine, cosine = sincos(degrees, np.float32)
    x, y, z = points
    return np.stack([x * cosine + z * sine, y, z * cosine - x * sine])


def recycled(phase: Floats, progress: float) -> tuple[Floats, Floats]:
    """Ages from -0.5 to 0.5 that wrap once a loop, and the opacities that hide each wrap."""
    age = phase + progress
    age -= np.floor(age) + 0.5
    return age, np.minimum((0.5 - np.abs(age)) / FADING_SHARE, 1)


def distance_fade(depth: Floats, fade: Floats | float) -> Floats:
    """The opacity min(1, fade / depth), for a positive `fade`."""
    opacity: Floats = fade / np.maximum(depth, fade)
    return opacity
