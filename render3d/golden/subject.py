"""The subject of a check: a scene, a model, or frames from anywhere."""

import shlex
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np

from render3d.compare.measure import with_channels
from render3d.errors import Render3dError
from render3d.golden.baseline import SIDES, PictureKey
from render3d.golden.model_facts import ModelFacts, model_facts, scene_model_facts
from render3d.models.reading import MODEL_SUFFIXES
from render3d.numeric.arrays import Pixels, Samples
from render3d.world.options import VIEWS, Options

if TYPE_CHECKING:
    from render3d.render.source import FrameSource
    from render3d.world.scene import Scene

T = TypeVar("T")
Convert: TypeAlias = Callable[[PictureKey, Pixels], T]
_SIDE_FOV = 30


class Draw(Protocol):
    def __call__(self, keys: Sequence[PictureKey], convert: Convert[T]) -> Generator[T, None, None]:
        """`convert(key, pixels)` of each frame and then each side. The pixels are the same every time."""


@dataclass(frozen=True)
class Subject:
    """What is checked against a baseline."""

    size: tuple[int, int]
    frame_count: int
    fps: Fraction | None
    draw: Draw
    source: Path | None = None
    options: str = ""
    sides: tuple[str, ...] = ()
    model: ModelFacts | None = None
    scene_models: Mapping[str, ModelFacts] = field(default_factory=dict)  # by file name


def source_subject(frames: "FrameSource") -> Subject:
    """The frames of any frame source."""

    def draw(keys: Sequence[PictureKey], convert: Convert[T]) -> Generator[T, None, None]:
        return frames.draw(list(map(int, keys)), convert)

    return Subject(frames.size, frames.frame_count, frames.fps if frames.frame_count > 1 else None, draw)


def scene_subject(
    scene: "Scene", options: Options, source: Path | None = None, jobs: int | None = None
) -> Subject:
    """Each model gets its facts; a lone one also all sides, unless a view is chosen.

    `options` are only recorded.
    """
    from render3d.render.renderer import Renderer

    renderer, context = Renderer(scene, jobs=jobs), scene.shots[0].graph.context  # shots share their assets
    subject = replace(source_subject(renderer), source=source, options=shlex.join(option_words(options)))
    file = next((file for file in scene.files[:1] if file.stem == scene.name), None)
    if file is None or file.suffix.lower() not in MODEL_SUFFIXES:
        return replace(subject, scene_models=scene_model_facts(context.assets.models))

    def draw(keys: Sequence[PictureKey], convert: Convert[T]) -> Generator[T, None, None]:
        yield from renderer.draw([key for key in keys if isinstance(key, int)], convert)
        for side in (key for key in keys if isinstance(key, str)):
            azimuth, elevation = VIEWS[side]
            camera = {"orbit": {"azimuth": azimuth, "elevation": elevation}, "fov": _SIDE_FOV}
            yield convert(side, renderer.render(camera=camera).color)

    facts = model_facts(context.assets.model(file, context.options.strict, context.options.variant))
    return replace(subject, draw=draw, model=facts, sides=() if context.options.view else SIDES)


def frames_subject(frames: Sequence[Samples]) -> Subject:
    if len({frame.shape[:2] for frame in frames}) != 1:
        raise Render3dError("a baseline needs one frame or more, all of one size")
    if any(frame.dtype != np.uint8 for frame in frames):
        raise Render3dError("a baseline holds 8 bits a channel; compare_images takes 16-bit pictures")

    def draw(keys: Sequence[PictureKey], convert: Convert[T]) -> Generator[T, None, None]:
        return (convert(key, with_channels(frames[int(key)], 4)) for key in keys)

    return Subject((frames[0].shape[1], len(frames[0])), len(frames), None, draw)


def option_words(options: Options) -> list[str]:
    """The options as a command line gives them."""
    words: list[str] = []
    for option in fields(Options):
        value: Any = getattr(options, option.name)
        if value == option.default or option.name == "strict":
            continue
        if option.name == "overrides":
            words += [word for override in value for word in ("--set", override)]
        elif option.name == "size":
            words += ["--size", "{}x{}".format(*value)]
        else:
            words += [f"--{option.name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words
