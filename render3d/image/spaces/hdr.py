"""HDR pictures and video, brought to sRGB. The curves are those of ITU-R BT.2100."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.image.color import to_srgb
from render3d.image.spaces.icc import to_srgb_primaries
from render3d.numeric.arrays import Floats, Pixels
from render3d.numeric.elementary import exp, power

PQ, HLG = 16, 18  # their numbers in H.273

_WHITE_NITS = 203  # of paper or a caption, by BT.2408
_HLG_PEAK_NITS, _HLG_GAMMA = 1000, 1.2
_KNEE = 0.75  # of white: darker light is kept as it is, and all above shares the rest of the range
_LUMA = (0.2627, 0.678, 0.0593)
_TOP = 65535
_ROWS_AT_ONCE = 32  # stay in the CPU's cache


def tone_mapped(samples: NDArray[np.uint16], curve: int, primaries: int) -> Pixels:
    """From 16-bit RGBA."""
    matrix = to_srgb_primaries(primaries).tolist()
    pixels = np.empty(samples.shape, np.uint8)
    pixels[..., 3] = samples[..., 3] >> 8
    for top in range(0, len(samples), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        light: Any = _light(curve).take(np.moveaxis(samples[rows, :, :3], 2, 0))
        if curve == HLG:
            light *= _hlg_gain().take(_levels(_weighted(light, _LUMA)))
        light = np.maximum([_weighted(light, row) for row in matrix], 0)
        peak = np.maximum(light.max(axis=0), _KNEE)
        light *= (_KNEE + (1 - _KNEE) * (peak - _KNEE) / (peak + 1 - 2 * _KNEE)) / peak
        pixels[rows, :, :3] = np.moveaxis(_srgb_bytes().take(_levels(light)), 0, 2)
    return pixels


def _weighted(channels: Floats, weights: Sequence[float]) -> Any:
    return channels[0] * weights[0] + channels[1] * weights[1] + channels[2] * weights[2]


def _levels(shares: Floats) -> NDArray[np.uint16]:
    return np.asarray(np.minimum(shares * _TOP + 0.5, _TOP), np.uint16)


def _shares() -> Floats:
    return np.maximum(np.arange(_TOP + 1) / _TOP, 1e-12)


@cache
def _light(curve: int) -> Floats:
    """For each level: PQ's light in whites, or HLG's light in the scene, from 0 to 1."""
    signal = _shares()
    if curve == HLG:
        bright = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal * signal / 3, bright).astype(np.float32)
    root = power(signal, np.array(32 / 2523))
    ratio = np.maximum(root - 107 / 128, 1e-12) / (2413 / 128 - 2392 / 128 * root)
    return (power(ratio, np.array(8192 / 1305)) * (10_000 / _WHITE_NITS)).astype(np.float32)


@cache
def _hlg_gain() -> Floats:
    """For each level of the scene's luminance: what turns its light into whites on a display."""
    return (power(_shares(), np.array(_HLG_GAMMA - 1)) * (_HLG_PEAK_NITS / _WHITE_NITS)).astype(np.float32)


@cache
def _srgb_bytes() -> Pixels:
    return (to_srgb(_shares()) * 255 + 0.5).astype(np.uint8)
