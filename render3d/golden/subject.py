"""What is held against a baseline: a scene, or frames from anywhere."""

import shlex
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from render3d.compare.measure import with_channels
from render3d.errors import Render3dError
from render3d.numeric.arrays import Pixels, Samples
from render3d.world.options import Options

if TYPE_CHECKING:
    from render3d.world.scene import Scene

T = TypeVar("T")


class Draw(Protocol):
    def __call__(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], T]
    ) -> Generator[T, None, None]:
        """`convert(number, frame)` of each frame, in order. A frame is the same every time."""


@dataclass(frozen=True)
class Subject:
    size: tuple[int, int]
    frame_count: int
    fps: Fraction | None
    draw: Draw
    source: Path | None = None
    options: str = ""


def scene_subject(
    scene: "Scene", options: Options, source: Path | None = None, jobs: int | None = None
) -> Subject:
    from render3d.render.renderer import Renderer

    draw = Renderer(scene, jobs=jobs).draw
    fps = scene.fps if scene.frame_count > 1 else None
    return Subject(scene.size, scene.frame_count, fps, draw, source, shlex.join(option_words(options)))


def frames_subject(frames: Sequence[Samples]) -> Subject:
    if len({frame.shape[:2] for frame in frames}) != 1:
        raise Render3dError("a baseline needs one frame or more, all of one size")
    if any(frame.dtype != np.uint8 for frame in frames):
        raise Render3dError("a baseline holds 8 bits a channel; compare_images takes 16-bit pictures")

    def draw(numbers: Sequence[int], convert: Callable[[int, Pixels], T]) -> Generator[T, None, None]:
        return (convert(number, with_channels(frames[number], 4)) for number in numbers)

    return Subject((frames[0].shape[1], len(frames[0])), len(frames), None, draw)


def option_words(options: Options) -> list[str]:
    """The options as a command line gives them."""
    words: list[str] = []
    for field in fields(Options):
        value: Any = getattr(options, field.name)
        if value == field.default or field.name == "strict":
            continue
        if field.name == "overrides":
            words += [word for override in value for word in ("--set", override)]
        elif field.name == "size":
            words += ["--size", "{}x{}".format(*value)]
        else:
            words += [f"--{field.name}", *([] if value is True else [str(value)])]
    return words
