"""The options by which `compare` and `test` forgive differences."""

import functools
import re
from typing import Any

import click

from render3d.cli.options import Command
from render3d.compare.tolerance import Rectangle, Tolerance


def _rectangle(text: str) -> Rectangle:
    if not re.fullmatch(r"\s*\d+\s*(,\s*\d+\s*){3}", text):
        raise ValueError(f"{text!r} is not a rectangle; write X,Y,W,H in pixels, as in 0,0,200,40")
    x, y, width, height = map(int, text.split(","))
    return x, y, width, height


def tolerance_options(command: Command) -> Command:
    """The command receives them as `tolerance: Tolerance`."""

    @click.option(
        "--tolerance",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Allow a channel to be off by N levels.",
    )
    @click.option(
        "--max-pixels",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Allow N differing pixels in each picture or frame.",
    )
    @click.option(
        "--perceptual",
        type=float,
        metavar="T",
        help="Count only visible changes, as pixelmatch does. T is from 0 to 1; 0.1 is usual.",
    )
    @click.option(
        "--ignore",
        type=_rectangle,
        multiple=True,
        metavar="X,Y,W,H",
        help="Leave this rectangle out. May be repeated.",
    )
    @functools.wraps(command)
    def gather(
        tolerance: int, max_pixels: int, perceptual: float | None, ignore: tuple[Rectangle, ...], **given: Any
    ) -> Any:
        return command(tolerance=Tolerance(tolerance, max_pixels, perceptual, ignore), **given)

    return gather


def tolerance_words(tolerance: Tolerance) -> list[str]:
    """The options that give this tolerance."""
    given = [
        ("--tolerance", tolerance.levels or None),
        ("--max-pixels", tolerance.max_pixels or None),
        ("--perceptual", tolerance.perceptual),
        *(("--ignore", ",".join(map(str, box))) for box in tolerance.ignore),
    ]
    return [word for flag, value in given if value is not None for word in (flag, str(value))]
