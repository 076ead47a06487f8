"""Feeds the tracer extreme input: `NUMBA_BOUNDSCHECK=1 python -m tests.trace.extremes EXAMPLES`."""

import contextlib
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import render3d
from render3d.numeric.scratch import Scratch
from tests.raster.depth.extremes import EXTREME, NOT_FINITE, SCRATCH, Dice, crowd, scene, search, snapshot
from tests.raster.drawing import save_image
from tests.trace.photos import draw_snapshot


def check_snapshot(dice, make=snapshot):
    made, samples = make(dice), dice.pick(1, 4)
    paths = dice.pick(1, 2, 7, 1024 if made.size == (1, 1) else 1)
    first = draw_snapshot(made, paths, samples, SCRATCH)
    assert first.shape == (*made.size[::-1], 4)
    again = draw_snapshot(made, paths, samples, Scratch(), threads=2)
    assert (first == again).all(), "the pixels depend on earlier frames or on the threads"


def finite_snapshots(seed, wildness):
    check_snapshot(Dice(seed, wildness, EXTREME))


def crowded_snapshots(seed, _wildness):
    check_snapshot(Dice(seed, 0, EXTREME), crowd)


def broken_snapshots(seed, wildness):
    """No scene gives these, so Python's arithmetic may refuse them; the kernels must stay in bounds."""
    with np.errstate(all="ignore"), contextlib.suppress(ArithmeticError, ValueError):
        check_snapshot(Dice(seed, wildness, EXTREME + NOT_FINITE))


def scenes(seed, wildness):
    dice = Dice(seed, wildness, EXTREME)
    with tempfile.TemporaryDirectory() as folder:
        source = scene(dice, save_image(Path(folder) / "a.png", dice.random.integers(0, 256, (5, 7, 4))))
        try:
            loaded = render3d.load_scene(source, quality="photo", paths=2)
        except render3d.Render3dError:
            return
        assert render3d.render_frame(loaded).shape == (*source["size"][::-1], 4)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    for each in (finite_snapshots, broken_snapshots, scenes):
        search(each, int(sys.argv[1]))
    search(crowded_snapshots, int(sys.argv[1]) // 16)
