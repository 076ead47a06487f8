"""Feeds the tracer extreme input: `NUMBA_BOUNDSCHECK=1 python -m tests.trace.extremes EXAMPLES`."""

import sys

from render3d.numeric.scratch import Scratch
from tests.raster.depth.extremes import (
    SCRATCH,
    search_all,
    snapshot,
)
from tests.trace.photos import draw_snapshot


def check_snapshot(dice, make=snapshot):
    made, samples = make(dice), dice.pick(1, 4)
    paths = dice.pick(1, 2, 7, 1024 if made.size == (1, 1) else 1)
    first = draw_snapshot(made, paths, samples, SCRATCH)
    assert first.shape == (*made.size[::-1], 4)
    again = draw_snapshot(made, paths, samples, Scratch(), threads=2)
    assert (first == again).all(), "the pixels depend on earlier frames or on the threads"


if __name__ == "__main__":
    search_all(int(sys.argv[1]), check_snapshot, quality="photo", paths=2)
