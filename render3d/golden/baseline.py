"""The files of a baseline: NAME.golden.json with a hash of every frame, a few PNGs, and NAME.previews."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from render3d.errors import AssetError, Render3dError
from render3d.image.reading import read_image
from render3d.numeric.arrays import Pixels
from render3d.version import __version__

FORMAT = 2
SUFFIX = ".golden.json"
DEFAULT_STORE = 3
SIDES = ("front", "back", "left", "right", "top", "bottom")

Store: TypeAlias = int | Literal["all"]
PictureKey: TypeAlias = int | str
"""A frame's number, or one of a model's SIDES."""


class DamagedBaseline(Render3dError):
    """A file that has a baseline's name and does not parse as one."""


@dataclass(frozen=True)
class Baseline:
    """The contents of NAME.golden.json. docs/golden.md describes each key."""

    size: tuple[int, int]
    frame_count: int
    fps: Fraction | None  # None for a still
    hashes: Mapping[int, str]
    pictures: tuple[int, ...]  # the frames that are stored as PNG too
    store: Store = DEFAULT_STORE
    source: str | None = None  # the scene or model, from the baseline's own folder
    options: str = ""
    partial: bool = False  # recorded with --frame or --frames from the start
    previews: str | None = None  # the SHA-256 of NAME.previews
    sides: Mapping[str, str] = field(default_factory=dict)  # hashes; each side is stored as PNG too
    model: Mapping[str, Any] | None = None
    scene_models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by file name
    version: str = __version__
    format: int = FORMAT
    edited: bool = False  # the file has keys that render3d does not write

    @property
    def stored(self) -> tuple[PictureKey, ...]:
        """Everything that has a PNG."""
        return (*self.pictures, *self.sides)

    def hash_of(self, key: PictureKey) -> str | None:
        return self.sides.get(key) if isinstance(key, str) else self.hashes.get(key)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "render3d": self.version,
            "source": self.source,
            "options": self.options,
            "size": self.size,
            "frame_count": self.frame_count,
            "fps": self.fps and str(self.fps),
            "partial": self.partial,
            "store": self.store,
            "pictures": self.pictures,
            "previews": self.previews,
            "model": self.model,
            **({"scene_models": self.scene_models} if self.scene_models else {}),
            "sides": self.sides,
            "hashes": dict(sorted(self.hashes.items())),
        }

    def to_json(self) -> bytes:
        return json.dumps(self.as_json(), indent=1).encode() + b"\n"


def read_baseline(path: Path) -> Baseline:
    """Reads formats 1 and 2. The second only adds keys."""
    try:
        document = json.loads(path.read_bytes())
        if _typed(document["format"], int) > FORMAT:
            raise Render3dError(
                f"{path}: this baseline has format {document['format']}, from render3d "
                f"{document.get('render3d')}; render3d {__version__} reads format {FORMAT}, so upgrade it"
            )
        if document["format"] == 1:
            document = {"partial": False, "previews": None, "model": None, "sides": {}} | document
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
            partial=_typed(document["partial"], bool),
            previews=_typed(document["previews"], str, type(None)),
            sides={side: _typed(document["sides"][side], str) for side in SIDES if document["sides"]},
            model=None if document["model"] is None else _model(document["model"]),
            scene_models={name: _model(facts) for name, facts in document.get("scene_models", {}).items()},
            version=_typed(document["render3d"], str),
            format=document["format"],
        )
        if not baseline.hashes.keys() >= set(baseline.pictures):
            raise ValueError("it lists a picture of a frame that has no hash")
    except OSError as error:
        raise AssetError(f"{path}: cannot read the baseline: {error.strerror}") from error
    except KeyError as error:
        raise DamagedBaseline(f"{path}: the baseline is damaged: it has no {error}") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise DamagedBaseline(f"{path}: the baseline is damaged: {error}") from error
    return replace(baseline, edited=bool(document.keys() - baseline.as_json().keys()))


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError(f"{value!r:.40} is not of type {types[0].__name__}")
    return value


def _rate(text: str) -> Fraction:
    if not re.fullmatch(r"\d+(/[1-9]\d*)?", text):
        raise ValueError(f"{text!r:.40} is not a frame rate")
    return Fraction(text)


def _model(facts: Any) -> dict[str, Any]:
    (x, y, z), (right, top, front) = facts["bounds"]
    for material in facts["materials"].values():
        _typed(material, dict)
    return {**facts, "bounds": [list(map(float, corner)) for corner in ((x, y, z), (right, top, front))]}


def picture_path(path: Path, key: PictureKey) -> Path:
    label = key if isinstance(key, str) else f"{key:04d}"
    return path.with_name(f"{path.name.removesuffix(SUFFIX)}.{label}.png")


def previews_path(path: Path) -> Path:
    # Not ".zip", which many projects tell git to ignore.
    return path.with_name(f"{path.name.removesuffix(SUFFIX)}.previews")


def stored_picture(path: Path, baseline: Baseline, key: PictureKey) -> Pixels | None:
    """None unless the file is there and holds the pixels that the baseline has the hash of."""
    if key not in baseline.stored or not picture_path(path, key).is_file():
        return None
    try:
        pixels = read_image(picture_path(path, key))
    except AssetError:
        return None
    return pixels if pixel_hash(pixels) == baseline.hash_of(key) else None


def small_png(pixels: Pixels) -> bytes:
    """A PNG by Pillow's encoder, which is slower than the one for rendered frames and compresses better."""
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
    """`store` of the frames, evenly spaced from first to last. A single one is the middle frame."""
    if store == "all" or store >= len(numbers):
        return tuple(numbers)
    if store == 1:
        return (numbers[len(numbers) // 2],)
    return tuple(numbers[index * (len(numbers) - 1) // (store - 1)] for index in range(store))
