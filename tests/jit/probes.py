"""Tiny kernels, which the compiler's process imports by name."""

import numpy as np

from render3d.jit import lanes
from render3d.jit.lanes import Lanes, floats, ints, load, mask_bits, store
from render3d.jit.records import Record, pointer
from render3d.numeric.elementary import acos, atan2, exp, log, power


class Probe(Record):
    reals: Lanes = pointer(np.float32)
    whole: Lanes = pointer(np.int32)
    octets: Lanes = pointer(np.uint8)
    real_results: Lanes = pointer(np.float32)
    whole_results: Lanes = pointer(np.int32)


def double(probe: Probe):
    store(probe.whole, 0, load(probe.whole, 0) * 2)


def elementary_functions(probe: Probe):
    a, b = load(probe.reals, 0), load(probe.reals, 8)
    rows = exp(a * 0.3), log(np.abs(a)), power(np.abs(a), b * 0.05), atan2(a, b), acos(a / (np.abs(a) + 9))
    _keep(probe.real_results, 0, rows)


def _keep(results, at, rows):
    for row in range(len(rows)):
        store(results, at + 8 * row, rows[row])
    return at + 8 * len(rows)


def every_primitive(probe: Probe):
    a, b, i, j = load(probe.reals, 0), load(probe.reals, 9), load(probe.whole, 0), load(probe.whole, 9)
    index, out = i & 31, probe.real_results
    lanes.store_columns(out, 0, 9, probe.reals)
    at = _keep(
        out, 72, (a + b, a - b, a * b, a / b, 1 - a, a * 0.1, np.abs(a), np.floor(a), np.sqrt(a * a + 1))
    )
    at = _keep(out, at, (np.minimum(a, b), np.maximum(a, 0), np.where(a < b, a, 2.5), np.full_like(a, 3)))
    at = _keep(
        out, at, (floats(i), floats(a[5]), floats(lanes.LANE_NUMBERS), lanes.gather(probe.reals, index))
    )
    _keep(out, at, (lanes.shuffle(a, b, (15, 0, 3, 3, 8, 7, 1, 12)), lanes.permuted(a, j)))

    out = probe.whole_results
    at = _keep(out, 0, (i + j, i - j, i * j, i & j, i | j, i << 3, i >> (j & 7), np.minimum(i, j)))
    at = _keep(out, at, (ints(a), ints(i[2]), ints(lanes.LANE_BITS), lanes.float_bits(a), np.maximum(i, 0)))
    at = _keep(out, at, lanes.gather_pairs(probe.whole, index))
    store(probe.octets, 3, j)
    store(out, at, index)
    store(out, at, lanes.gather_squares(probe.octets, 2, 13, out, at))
    at = _keep(out, at + 8, (lanes.set_lanes(mask_bits(a > b)), lanes.permuted(i, j), lanes.reversed_bits(i)))
    masks = (a < b, a <= b, a > b, a >= b, a == b, i != j, (i > 0) & (j > 0), (i < j) | (a < 0))
    for row in range(len(masks)):
        out[at + row] = mask_bits(masks[row])
    out[at + 8] = lanes.lowest_bit(mask_bits(a > b) + 256)
    out[at + 9] = lanes.bit_count(mask_bits(a > b))
