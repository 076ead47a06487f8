"""The rows in which a batch keeps a value for each of its paths, and moves between them and waves.

In a wave, a path is the values of the first PATH_SIZE rows, side by side. Whole numbers are kept as bits.
"""

from itertools import accumulate

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    float_bits,
    from_bits,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    set_lanes,
    store,
    store_columns,
)
from render3d.raster.depth.records.tile import STRIDE
from render3d.shading.sampling import Pair, sample_pair
from render3d.shading.vectors import Vector
from render3d.trace.records import PATH_SIZE, SAMPLE_SIZE, Wave, Work

_taken = [0]


def _rows(*widths: int) -> list[int]:
    *starts, _taken[0] = accumulate(widths, initial=_taken[0])
    return [start * STRIDE for start in starts]


ORIGIN, REACH, DIRECTION, RAY_KIND = _rows(3, 1, 3, 1)
# The last hit: its barycentric weights and so on. The cone is the ray's width, for filtering textures.
WEIGHTS, FACE, INSTANCE, DISTANCE, SLOT, CONE_WIDTH, CONE_SPREAD = _rows(2, 1, 1, 1, 1, 1, 1)
# The density with which the direction was drawn, and the diffuse signal's share of the throughput.
THROUGHPUT, DENSITY, DIFFUSE_SHARE, STATE = _rows(3, 1, 3, 1)
ABSORPTION, INDEX, AMBIENT_LEFT, ENTRY_NORMAL, LEAST_ALPHA, TRAVELLED = _rows(3, 1, 1, 1, 1, 1)
# A shadow ray has instead the light that it brings to each signal, and the distance of its hit before last.
DIFFUSE_LIGHT, ENTERED, SPECULAR_LIGHT = THROUGHPUT, DENSITY, DIFFUSE_SHARE
SPREAD_SHARE = AMBIENT_LEFT  # of its light, which gets through a lens although it is bent
(NEXT,) = _rows(PATH_SIZE)  # added to a row above, gives that of the path's successor

# The face's normal is on the ray's side. The lift leads from the face to the smooth surface.
POSITION, FACE_NORMAL, LIFT, MARGIN, FACING, FACE_AREA, GLOW, LIVE = _rows(3, 3, 3, 1, 1, 1, 3, 1)
# Its lobes: the colour of each, and the chance of drawing from it.
MATTE, MATTE_CHANCE, GLASS, GLASS_CHANCE, LEAF, LEAF_CHANCE, SHEEN, SHEEN_ROUGHNESS = _rows(*[3, 1] * 4)
LOBE_NORMAL, LOBE_TANGENT, ALPHA_ALONG, ALPHA_ACROSS, HEAD_ON, ASLANT, LOBE_CHANCE = _rows(
    3, 3, 1, 1, 3, 3, 1
)
COAT = _rows(15)[0] - LOBE_NORMAL  # added to a row of the base's specular lobe, gives the clearcoat's
(ALBEDO,) = _rows(3)  # of all lobes but the matte one
# A direction, and what the lobes give for it. Values are times the cosine; densities are times pi.
TOWARD, MATTE_VALUE, OTHER_VALUE, LOBE_DENSITY = _rows(3, 3, 3, 1)
# The light from there, over the density with which it was drawn.
LIGHT, LIGHT_DENSITY, LIGHT_DISTANCE, LIGHT_CENTER, LIGHT_RADIUS, SKY_TABLE = _rows(3, 1, 1, 3, 1, 1)
DRAWN, DRAWN_ALPHA, ROULETTE, SPARE_CHOICE = _rows(1, 1, 1, 1)

# The bits of STATE.
STEPS, BOUNCES_SHIFT, TABLE_SHIFT, CHANNEL_SHIFT = 255, 8, 13, 16
CAMERA = 1 << 18  # it has not yet met a surface of the layer
SKIPPED = 1 << 19  # it has passed a translucent surface
THROUGH = 1 << 20  # it has only gone through glass
MATTE_BOUNCE = 1 << 21  # its last bounce
IMAGE = 1 << 22  # it has only taken the main way off sharp mirrors and through clear glass
MOST_STEPS = 250

KIND_BIAS = 1 << 30  # added to a RAY_KIND, as arithmetic on a denormal is slow
UNSAMPLED = 1e30  # the density of a direction that no light sample could have taken
FAR = 1e18
ROUGH = 0.1  # from this LEAST_ALPHA on, a path shows no image

# The pairs of random numbers at each step.
COVERAGE_PAIR, LOBE_PAIR, ROULETTE_PAIR, SKY_PAIR, GLOW_PAIR, LIGHT_PAIR, CHOICE_PAIR, PIXEL_PAIR = range(8)


def load_ints(rows: Lanes, at: int) -> Lanes:
    return float_bits(load(rows, at))


def store_ints(rows: Lanes, at: int, values: Lanes) -> None:
    store(rows, at, from_bits(values))


def has_flag(rows: Lanes, at: int, flag: int) -> Lanes:
    has: Lanes = (load_ints(rows, STATE + at) & flag) != 0
    return has


def lacks_flag(rows: Lanes, at: int, flag: int) -> Lanes:
    lacks: Lanes = (load_ints(rows, STATE + at) & flag) == 0
    return lacks


def random_pair(work: Work, at: int, pair: int) -> Pair:
    step = load_ints(work.rows, STATE + at) & STEPS
    return sample_pair(load_ints(work.rows, INDEX + at), (step << 3) + (work.seed + pair))


def in_batch(work: Work, at: int) -> Lanes:
    inside: Lanes = ints(LANE_NUMBERS) < work.tile.queues[0].count - at
    return inside


def load_batch(work: Work, wave: Wave, count: int) -> None:
    """The paths that `work.batch` lists. Lanes past the last repeat it."""
    square = work.squares[0].values
    store(work.batch, count, ints(work.batch[count - 1]))
    work.tile.queues[0].count = count
    for at in range(0, count, LANES):
        for group in range(0, PATH_SIZE, LANES):
            for lane in range(LANES):
                store(square, lane * LANES, load(wave.paths, work.batch[at + lane] * PATH_SIZE + group))
            store_columns(work.rows, group * STRIDE + at, STRIDE, square)


def append(work: Work, wave: Wave, at: int, wanted: Lanes) -> None:
    """Add to a wave the wanted ones of eight paths, whose rows start at `at`."""
    bits, square = mask_bits(wanted), work.squares[0].values
    if bits:
        picks = set_lanes(bits)
        for group in range(0, PATH_SIZE, LANES):
            for row in range(LANES):
                store(square, row * LANES, permuted(load(work.rows, (group + row) * STRIDE + at), picks))
            store_columns(wave.paths, wave.count * PATH_SIZE + group, PATH_SIZE, square)
        wave.count += bit_count(bits)


def gather_entries(work: Work, table: Lanes, starts: Lanes) -> None:
    """Eight values from each of eight places in a table, into the first rows of `work.columns`."""
    square = work.squares[0].values
    for lane in range(LANES):
        store(square, lane * LANES, load(table, starts[lane]))
    store_columns(work.columns, 0, LANES, square)


def column_vector(columns: Lanes, at: int) -> Vector:
    return load(columns, at), load(columns, at + LANES), load(columns, at + 2 * LANES)


def deposit(
    work: Work, at: int, wanted: Lanes, place: int, first: Vector, fourth: Lanes, second: Vector, last: Lanes
) -> None:
    """Add eight values to the sample of each wanted path, at a place in `film/layout.py`."""
    bits, square = mask_bits(wanted), work.squares[0].values
    if bits:
        for channel in range(3):
            store(square, channel * LANES, first[channel])
            store(square, (4 + channel) * LANES, second[channel])
        store(square, 3 * LANES, fourth)
        store(square, 7 * LANES, last)
        store_columns(work.columns, 0, LANES, square)
        slots = load_ints(work.rows, SLOT + at) * SAMPLE_SIZE + place
        while bits:
            lane = lowest_bit(bits)
            store(
                work.samples, slots[lane], load(work.samples, slots[lane]) + load(work.columns, lane * LANES)
            )
            bits &= bits - 1


def finite(color: Vector) -> Vector:
    """Without NaN, which one degenerate face could otherwise spread over a frame."""
    return _finite(color[0]), _finite(color[1]), _finite(color[2])


def _finite(values: Lanes) -> Lanes:
    return np.minimum(np.maximum(values, 0), 1e15)
