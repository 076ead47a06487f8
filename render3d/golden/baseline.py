"""Baselines on disk: NAME.golden.json with a hash of every frame, and NAME.0000.png for a few."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from render3d.compare.files import read_file
from render3d.errors import AssetError, Render3dError
from render3d.image.reading import read_image
from render3d.numeric.arrays import Pixels
from render3d.version import __version__

FORMAT = 1
SUFFIX = ".golden.json"
DEFAULT_STORE = 3

Store: TypeAlias = int | Literal["all"]


class DamagedBaseline(Render3dError):
    """A file with a baseline's name and something else inside. Recording it again is the cure."""


@dataclass(frozen=True)
class Baseline:
    size: tuple[int, int]
    frame_count: int
    fps: Fraction | None  # None for a still
    hashes: Mapping[int, str]
    pictures: tuple[int, ...]  # the frames that are stored as PNG too
    store: Store = DEFAULT_STORE
    source: str | None = None  # the scene or model, from the baseline's own folder
    options: str = ""
    version: str = __version__

    def to_json(self) -> bytes:
        document = {
            "format": FORMAT,
            "render3d": self.version,
            "source": self.source,
            "options": self.options,
            "size": self.size,
            "frame_count": self.frame_count,
            "fps": self.fps and str(self.fps),
            "store": self.store,
            "pictures": self.pictures,
            "hashes": dict(sorted(self.hashes.items())),
        }
        return json.dumps(document, indent=1).encode() + b"\n"


def read_baseline(path: Path) -> Baseline:
    try:
        document = json.loads(read_file(path))
        if _typed(document["format"], int) > FORMAT:
            raise Render3dError(
                f"{path}: this baseline has format {document['format']}, from render3d "
                f"{document.get('render3d')}; render3d {__version__} reads format {FORMAT}, so upgrade it"
            )
        width, height = (_typed(side, int) for side in document["size"])
        baseline = Baseline(
            size=(width, height),
            frame_count=_typed(document["frame_count"], int),
            fps=None if document["fps"] is None else _rate(document["fps"]),
            hashes={int(number): _typed(digest, str) for number, digest in document["hashes"].items()},
            pictures=tuple(_typed(number, int) for number in document["pictures"]),
            store="all" if document["store"] == "all" else max(1, _typed(document["store"], int)),
            source=_typed(document["source"], str, type(None)),
            options=_typed(document["options"], str),
            version=_typed(document["render3d"], str),
        )
        if not baseline.hashes.keys() >= set(baseline.pictures):
            raise ValueError("it lists a picture of a frame that has no hash")
    except KeyError as error:
        raise DamagedBaseline(f"{path}: the baseline is damaged: it has no {error}") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedBaseline(f"{path}: the baseline is damaged: {error}") from error
    return baseline


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError(f"{value!r:.40} is not of type {types[0].__name__}")
    return value


def _rate(text: str) -> Fraction:
    if not re.fullmatch(r"\d+(/[1-9]\d*)?", text):
        raise ValueError(f"{text!r:.40} is not a frame rate")
    return Fraction(text)


def picture_path(path: Path, frame: int) -> Path:
    return path.with_name(f"{path.name.removesuffix(SUFFIX)}.{frame:04d}.png")


def stored_picture(path: Path, baseline: Baseline, frame: int) -> Pixels | None:
    """None unless the file is there and holds the pixels that the baseline has the hash of."""
    if frame not in baseline.pictures:
        return None
    try:
        pixels = read_image(read_file(picture_path(path, frame)))
    except AssetError:
        return None
    return pixels if pixel_hash(pixels) == baseline.hashes[frame] else None


def small_png(pixels: Pixels) -> bytes:
    """Pillow's encoder is slower than that of frames, and its files are smaller: these are kept and sent."""
    from PIL import Image

    image, file = Image.fromarray(pixels), io.BytesIO()
    opaque = pixels.shape[2] == 3 or pixels[..., 3].min() == 255
    (image.convert("RGB") if opaque else image).save(file, "PNG")
    return file.getvalue()


def pixel_hash(pixels: Pixels) -> str:
    """128 bits of the SHA-256 of the RGBA bytes, with fully transparent pixels as zeros."""
    words = np.ascontiguousarray(pixels).view("<u4")
    first_visible = 1 << 24  # alpha is the top byte
    if words.min() < first_visible:
        words = (words * (words >= first_visible)).astype("<u4", copy=False)
    return hashlib.sha256(words.data).hexdigest()[:32]


def frames_to_store(numbers: list[int], store: Store) -> tuple[int, ...]:
    """Evenly spread from first to last; a lone one is the middle, where more has happened than at first."""
    if store == "all" or store >= len(numbers):
        return tuple(numbers)
    if store == 1:
        return (numbers[len(numbers) // 2],)
    return tuple(numbers[index * (len(numbers) - 1) // (store - 1)] for index in range(store))
