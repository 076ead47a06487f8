"""The options that `render`, `batch` and `test` share."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import click

from render3d.limits import MAX_JOBS, MAX_PATHS
from render3d.scene import ENVIRONMENTS, QUALITIES, RASTERS, SAMPLE_COUNTS, UP_AXES
from render3d.world.options import VIEWS, Moment, Options

Command: TypeAlias = Callable[..., Any]


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"0*([1-9]\d{0,8})\s*[x\u00d7]\s*0*([1-9]\d{0,8})", text.strip().lower())
    if not found:
        raise ValueError(f"{text!r} is not a size; write width and height in pixels, as in 1280x720")
    return int(found[1]), int(found[2])


def _rate(text: str) -> Fraction:
    if not re.fullmatch(r"\d*\.?\d+|\d+/0*[1-9]\d*", text.strip()) or not Fraction(text):
        raise ValueError(f"{text!r} is not a frame rate; write a number above 0 or a ratio, as in 30000/1001")
    return Fraction(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text.strip()) or not 0 < float(text) < math.inf:
        raise ValueError(f"{text!r} is not a duration; write a number of seconds above 0")
    return float(text)


def _span(text: str) -> slice:
    found = re.fullmatch(r"(\d*):(\d*)(?::(0*[1-9]\d*)?)?", text.strip())
    if not found:
        raise ValueError(f"{text!r} is not a range of frames; write A:B or A:B:STEP, as in 0:30 or ::2")
    return slice(*(int(end) if end else None for end in found.groups()))


def _moment(text: str) -> Moment:
    if not (found := re.fullmatch(r"(\d{1,12}\.?\d*|\.\d+) ?s?", text.strip())):
        raise ValueError(f"{text!r} is not a time; write a number of seconds from 0 up, as in 1.5")
    return Moment(Decimal(found[1]))


def byte_count(text: str) -> int:
    units = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
    found = re.fullmatch(r"(\d{0,15}\.?\d+) ?([kmg]i?|)b?", text.strip().lower())
    if not found or (count := int(Fraction(found[1]) * units[found[2]])) < 100:
        raise ValueError(f"{text!r} is not a file's size; write a number and a unit, as in 2MB or 500kB")
    return count


def _views(text: str) -> tuple[str, ...]:
    names = [word.strip() for word in text.lower().split(",")]
    for name in names:
        if name not in VIEWS:
            raise ValueError(f"{name!r} is not a view; choose from {', '.join(VIEWS)}")
    return tuple(dict.fromkeys(names))


def _word(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


_SCENE_OPTIONS = (
    click.option("--size", type=_size, metavar="WxH", help="Size in pixels. Another shape crops nothing."),
    click.option("--fps", type=_rate, metavar="R", help="Frames a second: a number or a ratio."),
    click.option("--samples", type=click.Choice(SAMPLE_COUNTS), help="Antialiasing samples a pixel."),
    click.option("--raster", type=_word(*RASTERS), help="The rasterizer."),
    click.option("--quality", type=_word(*QUALITIES), help="photo traces light, in seconds a frame."),
    click.option(
        "--paths", type=click.IntRange(1, MAX_PATHS), metavar="N", help="The effort a pixel in photo quality."
    ),
    click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="PATH=VALUE",
        help="Change one value of the scene, as in camera.fov=30. May be repeated.",
    ),
    click.option("--turntable", type=_seconds, metavar="SECONDS", help="Make one full turn in this time."),
    click.option("--view", type=_word(*VIEWS), help="Look from this side."),
    click.option("--up", type=_word(*UP_AXES), help="The axis that points up in a model file."),
    click.option("--animation", metavar="CLIP", help="Play a model's clip, by name or number."),
    click.option("--variant", metavar="NAME", help="Show a model in one of its sets of materials."),
    click.option("--background", metavar="COLOR", help='A CSS colour, "transparent" or "environment".'),
    click.option(
        "--environment", metavar="NAME|FILE", help=f"Light it with {', '.join(ENVIRONMENTS)} or a panorama."
    ),
    click.option("--ground", is_flag=True, help="Add a ground that catches shadows."),
    click.option(
        "--strict", is_flag=True, help="Fail if a model needs a missing file or an unsupported feature."
    ),
)

# `scene_options` gathers this one too, for the commands that take it.
views_option = click.option(
    "--views", type=_views, metavar="LIST", help="Several labelled views in one picture, as in front,top,iso."
)

jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="How many cores to use.  [default: all, within a container's quotas]",
)


def scene_options(command: Command) -> Command:
    """Add every option that changes pixels. The command receives them as `options: Options`."""

    @functools.wraps(command)
    def gather(**given: Any) -> Any:
        chosen = {field.name: given.pop(field.name) for field in fields(Options) if field.name in given}
        if chosen.get("view") and chosen.get("views"):
            raise click.UsageError("give either --view or --views")
        return command(options=Options(**chosen), **given)

    for option in reversed(_SCENE_OPTIONS):
        option(gather)
    return gather


def frame_options(command: Command) -> Command:
    """Add --frame, --time and --frames. The command receives `frames: Selection`, for `frame_numbers`."""

    @click.option("--frame", type=int, metavar="N", help="Only this frame. The first is 0.")
    @click.option("--time", type=_moment, metavar="SECONDS", help="Only the frame nearest to this time.")
    @click.option(
        "--frames", type=_span, metavar="A:B[:STEP]", help="Only the frames from A up to, not including, B."
    )
    @functools.wraps(command)
    def gather(frame: int | None, time: Moment | None, frames: slice | None, **given: Any) -> Any:
        chosen = [each for each in (frame, time, frames) if each is not None]
        if len(chosen) > 1:
            raise click.UsageError("give either --frame, --time or --frames")
        return command(frames=chosen[0] if chosen else None, **given)

    return gather
