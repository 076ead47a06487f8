"""The Python API. `render3d` exports it."""

import math
import operator
import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias

from render3d.errors import Render3dError, log
from render3d.numeric.arrays import Pixels
from render3d.output.targets import FORMATS, Target, parse_target
from render3d.output.writer import ClipSpec
from render3d.output.writing import Progress, write_clip
from render3d.render.renderer import Renderer
from render3d.render.source import FrameSource
from render3d.world import loading
from render3d.world.loading import Source
from render3d.world.options import Moment, Options
from render3d.world.scene import Scene

Frames: TypeAlias = int | range | slice | None


def load_scene(
    source: Source,
    *,
    size: tuple[int, int] | None = None,
    fps: float | Fraction | str | None = None,
    samples: Literal[1, 4, 16] | None = None,
    raster: Literal["depth", "pillow"] | None = None,
    quality: Literal["fast", "photo"] | None = None,
    paths: int | None = None,
    overrides: Iterable[str] = (),
    params: Mapping[str, object] | None = None,
    turntable: float | None = None,
    view: str | None = None,
    up: Literal["y", "z"] | None = None,
    animation: str | int | None = None,
    variant: str | int | None = None,
    background: str | None = None,
    environment: str | os.PathLike[str] | None = None,
    ground: bool = False,
    strict: bool | Literal["files"] = False,
) -> Scene:
    """Read and check a scene file, a model file, or a dict with a scene file's structure.

    The keywords are the options of `render3d render`. Each of `overrides` is a "PATH=VALUE", as for `--set`.
    """
    if not isinstance(turntable, Real | None):
        raise Render3dError(f"turntable is a number of seconds, not {turntable!r}")
    options = Options(
        size=None if size is None else _checked_size(size),
        fps=None if fps is None else _exact_rate(fps),
        samples=samples,
        raster=raster,
        quality=quality,
        paths=paths,
        overrides=(overrides,) if isinstance(overrides, str) else tuple(overrides),
        params=tuple((params or {}).items()),
        turntable=turntable,
        view=view,
        up=up,
        animation=None if animation is None else str(animation),
        variant=None if variant is None else str(variant),
        background=background,
        environment=None if environment is None else str(environment),
        ground=ground,
        strict=strict,
    )
    return loading.load_scene(source, options)


def render_frame(scene: Scene | Source, frame: int = 0, *, jobs: int | None = None) -> Pixels:
    """One frame, as a (height, width, 4) array of sRGB bytes with straight alpha."""
    (pixels,) = render_frames(scene, _whole_number(frame), jobs=jobs)
    return pixels


def render_frames(
    scene: Scene | Source, frames: Frames = None, *, jobs: int | None = None
) -> Generator[Pixels, None, None]:
    """All frames, or those of `frames`, in order. They are drawn on `jobs` cores, in bounded memory."""
    renderer = Renderer(scene, jobs=jobs)
    return renderer.draw(frame_numbers(renderer, frames), lambda number, pixels: pixels)


def render_to(
    scene: Scene | Source,
    output: str | os.PathLike[str],
    frames: Frames = None,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Write all frames, or those of `frames`, in the format that `output` names. Returns the files written.

    `progress` is called after each frame, with the number done and the total.
    """
    target = parse_target(output)
    renderer = Renderer(scene, jobs=jobs)
    numbers = frame_numbers(renderer, frames, target)
    write_frames(renderer, [target], numbers, jobs, progress)
    return target.files(numbers)


def frame_numbers(source: FrameSource, frames: Frames | Moment, target: Target | None = None) -> range:
    """The frames that a caller means, checked against the source, and against what `target` can hold."""
    count = source.frame_count
    if frames is None:
        numbers = range(count)
    elif isinstance(frames, Moment):
        nearest = math.floor(Fraction(frames.seconds) * source.fps + Fraction(1, 2))
        if count > 1 and nearest > count:
            lasts = f"the scene lasts {float(count / source.fps):g} s"
            raise Render3dError(f"{source.name}: there is no time {float(frames.seconds):g} s; {lasts}")
        numbers = range(count)[min(nearest, count - 1) :][:1]
    elif isinstance(frames, range | slice):
        start, stop = (
            0 if frames.start is None else frames.start,
            count if frames.stop is None else frames.stop,
        )
        step = 1 if frames.step is None else _whole_number(frames.step)
        if step < 1:
            raise Render3dError(f"frames go forwards; the step cannot be {step}")
        numbers = range(_whole_number(start), _whole_number(stop), step)
    else:
        numbers = range(_whole_number(frames), frames + 1)

    has = "is a still, with only frame 0" if count == 1 else f"has frames 0 to {count - 1}"
    for number in (numbers.start, *numbers[-1:]):
        if not 0 <= number < count:
            raise Render3dError(f"{source.name}: there is no frame {number}; the scene {has}")
    if not numbers:
        raise Render3dError(
            f"frames {numbers.start}:{numbers.stop} are none; A:B runs from A up to, not including, B"
        )
    if target and target.holds_one_frame and len(numbers) > 1:
        if frames is not None:
            raise Render3dError(
                f"{target.path}: this file holds one frame, not {len(numbers)}; "
                "for a sequence, name a folder (frames/) or a pattern (frames/%04d.png)"
            )
        log.info(
            "%s holds one frame, so it gets the first of %d; choose another with --frame or --time",
            target.path,
            count,
        )
        return numbers[:1]
    if target and target.format in ("mp4", "webm", "mov") and not source.animated:
        log.info("%s gets one frame of a still; for motion, set a duration or --turntable", target.path)
    return numbers


def describe_clip(source: FrameSource, numbers: range, jobs: int | None = None) -> ClipSpec:
    fps = source.fps / numbers.step  # skipping frames keeps the speed
    frames = source.size, fps, numbers, source.frame_count, source.transparent
    return ClipSpec(*frames, source.files, jobs, source.audio, source.compiled)


def write_frames(
    source: FrameSource,
    targets: Sequence[Target],
    numbers: range,
    jobs: int | None,
    progress: Progress | None = None,
) -> int:
    """Returns how many of `numbers` the targets took."""
    clip = describe_clip(source, numbers, jobs)
    draw: Callable[..., Any] = source.draw
    if any(FORMATS[target.format].passes for target in targets):
        if not isinstance(source, Renderer):
            raise Render3dError(f"{targets[0].path}: a sheet has no one camera or depth; name a .png or .jpg")
        draw = source.draw_data
    return write_clip(clip, targets, draw, progress)


def _whole_number(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise Render3dError(f"a frame number is a whole number, not {value!r}")
    return operator.index(value)


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        raise Render3dError(f"size is a width and a height in whole pixels, not {size!r}") from None
    return width, height


def _exact_rate(fps: float | Fraction | str) -> Fraction:
    try:
        return Fraction(str(fps))  # by its digits: 29.97 is 2997/100
    except (ValueError, ZeroDivisionError):
        raise Render3dError(f'fps is a number or a ratio such as "30000/1001", not {fps!r}') from None
