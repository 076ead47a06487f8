"""Images, animations, videos and arrays, all read as sequences of frames. A still has one."""

from __future__ import annotations

import io
import os
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.compare.files import VIDEO_SUFFIXES, read_file
from render3d.errors import AssetError, Render3dError
from render3d.image.reading import IMAGE_FORMATS, decode_image
from render3d.image.spaces.profiles import WIDE_GAMUT, Profile, convert, equivalent
from render3d.limits import MAX_IMAGE_PIXELS
from render3d.numeric.arrays import Samples

if TYPE_CHECKING:
    from PIL.Image import Image

Source: TypeAlias = "str | os.PathLike[str] | NDArray[Any] | Image"
Frame: TypeAlias = tuple[Samples, Fraction]  # with its length in seconds


@dataclass(frozen=True)
class FrameSequence:
    frames: Generator[Frame, None, None]
    plays: int | None = None  # 0 for ever; None where the format does not say
    profile: Profile | None = None  # None for an array, a Pillow image or a video, taken as the other side's


def open_sequence(source: Source) -> FrameSequence:
    if isinstance(source, str | os.PathLike):
        return _open_file(Path(source))
    return _still(as_samples(source))


def profile_change(sequences: Sequence[FrameSequence]) -> tuple[Profile, Profile] | None:
    """The profiles of two sequences, if the same stored values would look different in them."""
    first, second = (sequence.profile for sequence in sequences)
    return (first, second) if first and second and not equivalent(first, second) else None


def in_one_profile(pictures: Sequence[Samples], sequences: Sequence[FrameSequence]) -> Sequence[Samples]:
    """A frame of each of two sequences, as values that can be compared: the stored ones, if possible."""
    if not (profiles := profile_change(sequences)):
        return pictures
    pairs = list(zip(pictures, profiles, strict=True))
    in_srgb = [convert(*pair) for pair in pairs]
    # Colours that sRGB sequences to the same value still differ on a screen with a wider gamut.
    return (
        [convert(*pair, WIDE_GAMUT) for pair in pairs] if np.array_equal(in_srgb[0], in_srgb[1]) else in_srgb
    )


def as_samples(picture: NDArray[Any] | Image) -> Samples:
    """An array, or the current frame of a Pillow image, as RGB or RGBA."""
    array = picture if isinstance(picture, np.ndarray) else _from_pillow(picture)
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise Render3dError(f"a picture's array must be uint8 or uint16, not {array.dtype}")
    if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
        raise Render3dError(
            f"a picture's array must be (height, width) with up to 4 channels, not {array.shape}"
        )
    array = np.atleast_3d(array).astype(f"u{array.itemsize}", copy=False)
    if array.shape[2] < 3:
        array = array[..., [0, 0, 0, 1][: array.shape[2] + 2]]
    return np.ascontiguousarray(array)


def _from_pillow(image: Image) -> NDArray[Any]:
    from PIL.Image import Image

    if not isinstance(image, Image):
        raise Render3dError(f"expected a path, an array or a Pillow image, not {type(image).__name__}")
    # Converting deep grey to RGBA would clip it, and so hide differences.
    return np.asarray(image if image.mode[0] in "IF" else image.convert("RGBA"))


def _still(samples: Samples, profile: Profile | None = None) -> FrameSequence:
    return FrameSequence(((samples, Fraction(0)) for _ in range(1)), profile=profile)


def _open_file(path: Path) -> FrameSequence:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return FrameSequence(_read_video(path))
    data = read_file(path)
    from PIL import Image

    first, profile = decode_image(data, str(path))
    try:
        image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
        animated = getattr(image, "is_animated", False) and image.format != "MPO"
    except Exception as error:
        raise AssetError(f"{path}: cannot read the animation: {error}") from error
    if not animated:
        return _still(first, profile)
    plays = image.info.get("loop")
    if image.format == "GIF":  # it counts repeats, where the others count plays
        plays = 1 if plays is None else plays and plays + 1
    deep = image.format == "PNG" and first.dtype == np.uint16
    return FrameSequence(_read_video(path) if deep else _read_animation(image, path), plays, profile)


def _read_video(path: Path) -> Generator[Frame, None, None]:
    from render3d.compare.video import read_video

    return read_video(path)


def _read_animation(image: Image, path: Path) -> Generator[Frame, None, None]:
    from PIL import ImageSequence

    try:
        for number, frame in enumerate(ImageSequence.Iterator(image)):
            if frame.width * frame.height > MAX_IMAGE_PIXELS:
                raise ValueError(f"a frame is past the limit of {MAX_IMAGE_PIXELS:,} pixels")
            # An APNG may begin with a still for other viewers, which is no part of the animation.
            if number or not image.info.get("default_image"):
                yield as_samples(frame), Fraction(frame.info.get("duration", 0)).limit_denominator() / 1000
    except Exception as error:  # Pillow's decoders raise many types for a damaged file.
        raise AssetError(f"{path}: cannot read the animation: {error}") from error
