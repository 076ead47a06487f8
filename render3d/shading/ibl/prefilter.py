"""Blurs a panorama with the GGX lobe, taking the normal and the eye to lie along each direction.

The sum runs over every texel, so it has no noise. For a narrow lobe, far blocks of texels count as one.
"""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, load, lowest_bit, mask_bits
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos
from render3d.shading.ibl.equirect import block_sums, texel_directions, texel_shares
from render3d.shading.vectors import Vector, unit_vector

_BLOCK = 8  # texels a side
_ROWS = 7  # of a source: its direction, its light, and its share of the sphere
_NEAR_BLOCKS = 1.6  # how many sides of a block away from a direction its texels still count singly
_NARROW = 0.3  # the roughness up to which that is enough

Sums = tuple[Lanes, Lanes, Lanes, Lanes]


class Convolution(Record):
    # Sources come eight at a time, as _ROWS of lanes. A block's texels are together.
    texels: Lanes = pointer(np.float32)
    blocks: Lanes = pointer(np.float32)
    near_cosine: float
    alpha_squared: float
    directions: Lanes = pointer(np.float32)  # x, y and z of each result, which its colour replaces


def ggx_weight(cosine: Floats, alpha_squared: float) -> Floats:
    """Of light at an angle from the middle of the lobe, but for a constant factor."""
    spread = (1 - cosine) * (0.5 - 0.5 * alpha_squared) + alpha_squared
    return np.maximum(cosine, 0) / (spread * spread)


def prefiltered(planes: Floats, roughness: float, directions: Vector) -> Floats:
    """(3, n): the blurred light in each direction."""
    from render3d.jit.loader import run

    height = planes.shape[1]
    shares = np.broadcast_to(texel_shares(height), planes.shape[1:])
    sources = np.concatenate([texel_directions(height), planes * shares, shares[None]])
    blocks = block_sums(sources, _BLOCK)
    blocks[:3] = unit_vector(tuple(block_sums(sources[:3] * shares, _BLOCK)))
    by_block = sources.reshape(_ROWS, -1, _BLOCK, 2 * height // _BLOCK, _BLOCK).transpose(1, 3, 2, 0, 4)
    arrays = {
        "texels": np.ascontiguousarray(by_block),
        "blocks": np.ascontiguousarray(blocks.reshape(_ROWS, -1, LANES).swapaxes(0, 1)),
        "directions": np.stack(directions, axis=1),
    }
    near = sincos(_NEAR_BLOCKS * _BLOCK * 180 / height)[1] if roughness < _NARROW else -2
    alpha = roughness * roughness
    run(convolve_panorama, Convolution.row({**arrays, "near_cosine": near, "alpha_squared": alpha * alpha}))
    return arrays["directions"].T


def convolve_panorama(job: Convolution) -> None:
    for result in range(0, len(job.directions), 3):
        toward = job.directions[result], job.directions[result + 1], job.directions[result + 2]
        sums = floats(0), floats(0), floats(0), floats(0)
        for group in range(len(job.blocks) // (_ROWS * LANES)):
            cosine = _cosine(job.blocks, group * _ROWS * LANES, toward)
            far = np.where(cosine > job.near_cosine, 0, cosine)
            sums = _with_sources(sums, job.blocks, group * _ROWS * LANES, ggx_weight(far, job.alpha_squared))
            near = mask_bits(cosine > job.near_cosine)
            while near:
                first = (group * LANES + lowest_bit(near)) * _BLOCK * _ROWS * LANES
                for at in range(first, first + _BLOCK * _ROWS * LANES, _ROWS * LANES):
                    weight = ggx_weight(_cosine(job.texels, at, toward), job.alpha_squared)
                    sums = _with_sources(sums, job.texels, at, weight)
                near &= near - 1
        for channel in range(3):
            job.directions[result + channel] = _total(sums[channel]) / _total(sums[3])


def _cosine(sources: Lanes, at: int, toward: tuple[float, float, float]) -> Lanes:
    x, y, z = load(sources, at), load(sources, at + LANES), load(sources, at + 2 * LANES)
    return np.minimum(x * toward[0] + y * toward[1] + z * toward[2], 1)


def _with_sources(sums: Sums, sources: Lanes, at: int, weight: Lanes) -> Sums:
    return (
        sums[0] + load(sources, at + 3 * LANES) * weight,
        sums[1] + load(sources, at + 4 * LANES) * weight,
        sums[2] + load(sources, at + 5 * LANES) * weight,
        sums[3] + load(sources, at + 6 * LANES) * weight,
    )


def _total(lanes: Lanes) -> float:
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
