"""Finds a panorama's small, bright lights. As suns they get exact highlights and crisp shadows."""

import math
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import asin
from render3d.numeric.portable import sincos
from render3d.shading.ibl.equirect import luminance, texel_directions, texel_shares

_MOST_SUNS = 3  # each costs a shadow map
_MOST_TRIES = 8
_BRIGHT = 8  # times the panorama's mean; only light above this level is taken out
_LEAST_SHARE = 0.06  # of all the panorama's light
_WITHIN, _AROUND = sincos([10, 17])[1].tolist()  # a sun lies within the first angle, and ends by the second
_MOST_AROUND = 0.2


class Sun(NamedTuple):
    toward: Floats  # (3,), a unit vector in the panorama's axes
    color: Floats  # (3,), what it adds to a white matte surface that faces it
    size: float  # degrees across


def take_out_suns(planes: Floats) -> list[Sun]:
    """Remove them from `planes`, brightest first."""
    height = planes.shape[1]
    brightness, shares = luminance(planes), texel_shares(height)
    mean = float((brightness * shares).sum(dtype=np.float64))
    rows, columns = np.nonzero(brightness > _BRIGHT * mean)
    taken = 1 - _BRIGHT * mean / brightness[rows, columns].astype(np.float64)
    light = planes[:, rows, columns] * (taken * shares[rows, 0])
    directions, power = texel_directions(height)[:, rows, columns].astype(np.float64), luminance(light)
    suns: list[Sun] = []
    for _ in range(_MOST_TRIES):
        if len(suns) == _MOST_SUNS or power.sum() <= _LEAST_SHARE * mean:
            break
        middle = directions[:, np.argmax(power)]
        for _ in range(3):
            middle = (directions * power * (_cosines(directions, middle) > _WITHIN)).sum(axis=1)
            middle /= math.sqrt((middle * middle).sum())
        cosines = _cosines(directions, middle)
        own, around = (cosines > _WITHIN) & (power > 0), cosines > _AROUND
        total = power[own].sum()
        if total > _LEAST_SHARE * mean and power[around].sum() < (1 + _MOST_AROUND) * total:
            # The mean of 1 - cos over a disc is a quarter of its squared radius.
            radius = math.sqrt(max(4 * (power * (1 - cosines))[own].sum() / total, 0))
            size = max(math.degrees(2 * float(asin(np.array(radius)))), 90 / height)
            suns.append(Sun(middle, 4 * light[:, own].sum(axis=1), size))
            planes[:, rows[own], columns[own]] *= (1 - taken[own]).astype(np.float32)
        power[around] = 0
    return suns


def _cosines(directions: Floats, toward: Floats) -> Floats:
    return directions[0] * toward[0] + directions[1] * toward[1] + directions[2] * toward[2]
