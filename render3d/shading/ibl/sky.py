"""A panorama made ready for lighting: its suns, and the rest of it as a prefiltered map."""

import math
import threading
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from render3d.caching import bounded_cache
from render3d.frozen import frozen
from render3d.image.panorama import Panorama
from render3d.numeric.arrays import Floats
from render3d.shading.ibl import equirect
from render3d.shading.ibl.equirect import HEIGHT
from render3d.shading.ibl.octahedral import (
    LEVEL_SIDES,
    ROUGHEST,
    EnvironmentMap,
    grid_directions,
    pack_texels,
    radiance,
)
from render3d.shading.ibl.prefilter import ggx_weight, prefiltered
from render3d.shading.ibl.suns import Sun, take_out_suns
from render3d.shading.material import Rgb

_SOURCE_HEIGHTS = (HEIGHT, 128, 64, 32, 32, 16, 16, 16)  # from which each level is made
_LEVEL_STARTS = np.cumsum([0, *((side + 1) ** 2 for side in LEVEL_SIDES)], dtype=np.int32)
_SPREAD = 2 / ROUGHEST
_UNIFORM_SHARE = 0.35  # of the directions for occlusion; the rest go where the light is
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


@frozen()
class Floor:
    """A matte floor without end, square to the panorama's Y. It takes the place of the lower half."""

    albedo: Rgb
    share: float  # how much of the lower half it hides


class Sky:
    """Levels of its map are made when first asked for."""

    def __init__(self, planes: Floats, suns: list[Sun]) -> None:
        self.suns = suns
        self._planes = {HEIGHT: planes}
        mean = float((equirect.luminance(self.planes(16)) * equirect.texel_shares(16)).sum())
        self.unit = math.ldexp(1, math.frexp(max(mean, 1e-20))[1])  # of the map's texels
        self._texels = np.zeros(_LEVEL_STARTS[-1], np.int32)
        self._made: set[int] = set()
        self._lock = threading.Lock()

    def planes(self, height: int) -> Floats:
        """The panorama without its suns."""
        if height not in self._planes:
            self._planes[height] = equirect.reduced(self.planes(2 * height), height)
        return self._planes[height]

    def map_fields(self, smoothest: float) -> dict[str, Any]:
        """The fields of an EnvironmentMap that is good for this roughness and all above it."""
        with self._lock:
            for level in sorted(set(range(int(smoothest * ROUGHEST), ROUGHEST + 1)) - self._made):
                texels = pack_texels(self._level(level) * np.float32(1 / self.unit))
                self._texels[_LEVEL_STARTS[level] : _LEVEL_STARTS[level + 1]] = texels
                self._made.add(level)
        sides = np.array(LEVEL_SIDES, np.int32)
        return {"texels": self._texels, "level_starts": _LEVEL_STARTS[:-1], "level_sides": sides}

    def map(self, smoothest: float, color: Floats) -> EnvironmentMap:
        """For lookups from numpy. The irradiance alone, at a roughness of 1, needs no compiled kernel."""
        return cast(EnvironmentMap, SimpleNamespace(**self.map_fields(smoothest), color=color * self.unit))

    def light_around(self, directions: Floats) -> Floats:
        """(3, ...): the light that one of some hundred directions stands for, in the map's own unit."""
        x, y, z = directions.astype(np.float32)
        blurred = radiance(self.map(_SPREAD, np.full(3, 1 / self.unit)), (x, y, z), np.full_like(x, _SPREAD))
        return np.array(blurred)

    def _level(self, level: int) -> Floats:
        planes, directions = self.planes(_SOURCE_HEIGHTS[level]), grid_directions(LEVEL_SIDES[level])
        if level == 0:
            return equirect.look_up(planes, directions)
        if level < ROUGHEST:
            return prefiltered(planes, level / ROUGHEST, directions)
        height = planes.shape[1]
        cosines = sum(
            a[:, None] * b.reshape(-1)
            for a, b in zip(directions, equirect.texel_directions(height), strict=True)
        )
        weights = ggx_weight(np.asarray(cosines), 1.0) * np.repeat(equirect.texel_shares(height), 2 * height)
        return np.array([(weights * plane.reshape(-1)).sum(axis=1) for plane in planes]) / weights.sum(axis=1)

    @cached_property
    def light_from_above(self) -> Floats:
        """What a white floor shows, suns included."""
        upward = np.maximum(equirect.texel_directions(32)[1], 0) * equirect.texel_shares(32)
        light = (self.planes(32) * upward).reshape(3, -1).sum(axis=1) / upward.sum()
        return light + sum(sun.color * max(sun.toward[1], 0) for sun in self.suns)


@bounded_cache(entries=4)
def sky_of(panorama: Panorama, floor: Floor | None) -> Sky:
    if floor is None:
        planes = equirect.resized(panorama.radiance, HEIGHT)
        return Sky(planes, take_out_suns(planes))
    bare = sky_of(panorama, None)
    planes = bare.planes(HEIGHT).copy()
    planes[:, HEIGHT // 2 :] *= np.float32(1 - floor.share)
    planes[:, HEIGHT // 2 :] += (bare.light_from_above * floor.albedo * floor.share).astype(np.float32)[
        :, None, None
    ]
    lit = [
        sun if sun.toward[1] > 0 else sun._replace(color=sun.color * (1 - floor.share)) for sun in bare.suns
    ]
    return Sky(planes, lit)


@bounded_cache(entries=4)
def sample_directions(sky: Sky, count: int, any_azimuth: bool) -> tuple[Floats, Floats]:
    """Directions (3, count), denser where the sky is brighter, and the share of the sphere of each.

    With `any_azimuth` they serve however the sky is turned about Y. They are a Fibonacci lattice, warped by
    the density's marginal and conditional distributions, so every second or fourth is spread evenly too.
    """
    height = 32
    brightness = equirect.luminance(sky.light_around(equirect.texel_directions(height))).astype(np.float64)
    if any_azimuth:
        brightness = np.broadcast_to(brightness.mean(axis=1, keepdims=True), brightness.shape)
    shares = equirect.texel_shares(height)
    density = _UNIFORM_SHARE + (1 - _UNIFORM_SHARE) * brightness / max((brightness * shares).sum(), 1e-30)
    numbers = np.arange(count)
    row, down = _inverse_cdf((density * shares).sum(axis=1)[None], (numbers + 0.5) / count)
    column, across = _inverse_cdf(density[row], numbers * _GOLDEN_RATIO % 1)
    return equirect.direction_at(across, down), 1 / (count * density[row, column])


def _inverse_cdf(weights: Floats, quantiles: Floats) -> tuple[Any, Floats]:
    """The cell of each quantile in its row of weights, and its place along the row from 0 to 1."""
    sums = np.cumsum(weights, axis=1)
    wanted = quantiles * sums[:, -1]
    cell, rows = (sums <= wanted[:, None]).sum(axis=1), np.arange(len(quantiles)) % len(weights)
    return cell, (cell + 1 - (sums[rows, cell] - wanted) / weights[rows, cell]) / weights.shape[1]
