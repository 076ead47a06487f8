"""From the files, folders and globs of a command line to the scenes and models that they name."""

import glob
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from render3d.errors import Render3dError
from render3d.models.reading import MODEL_SUFFIXES
from render3d.scene import SCENE_SUFFIXES

_SCENE_KEYS = ("objects", "camera", "lights", "background")
_SCENE_KEY_IN_TEXT = re.compile(
    rf"""(?:^|[{{,]\s*)["']?(?:{"|".join(_SCENE_KEYS)})["']?\s*:|^\s*objects\s*:""", re.MULTILINE
)


@dataclass(frozen=True)
class Input:
    path: Path
    relative: Path  # from the folder that was named, or from the part of a glob before its first wildcard


def find_inputs(
    arguments: Iterable[str | os.PathLike[str]], known: Callable[[Path], bool] = lambda path: False
) -> list[Input]:
    """Each scene and model once, in the order of the arguments and then by name.

    A file that is named outright is always taken, and so is one `known` to have been a scene, whatever it
    holds now. An argument that finds nothing is an error.
    """
    inputs: dict[tuple[str, str], Input] = {}
    real = cache(os.path.realpath)
    for argument in (os.fspath(given) for given in arguments):
        found = _expand(argument, known)
        if not found:
            exists = Path(argument).exists() or glob.has_magic(argument)
            cause = "no scenes or models found" if exists else "no such file or folder"
            raise Render3dError(f"{argument}: {cause}")
        for item in found:
            folder, name = os.path.split(item.path)
            inputs.setdefault((real(folder), name), item)
    return list(inputs.values())


def walk_files(folder: Path) -> Iterator[Path]:
    """Every file below a folder, by name, except hidden ones. Links to folders are followed."""
    return _walk(folder, frozenset())


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise Render3dError(f"{folder}: cannot list the folder: {error.strerror}") from error
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        else:
            yield folder / entry.name


def _expand(argument: str, known: Callable[[Path], bool]) -> list[Input]:
    path = Path(argument)
    if path.is_file():
        return [Input(path, Path(path.name))]
    if path.is_dir():
        root, matches = path, [path]
    else:
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        matches = sorted(map(Path, glob.glob(argument, recursive=True)))  # noqa: PTH207 (may be absolute)
    files = (file for match in matches for file in (walk_files(match) if match.is_dir() else [match]))
    return [Input(file, file.relative_to(root)) for file in dict.fromkeys(files) if _is_input(file, known)]


def _is_input(path: Path, known: Callable[[Path], bool]) -> bool:
    suffix = path.suffix.lower()
    return suffix in MODEL_SUFFIXES or (
        suffix in SCENE_SUFFIXES and (known(path) or _looks_like_a_scene(path))
    )


def _looks_like_a_scene(path: Path) -> bool:
    """Tells scenes from baselines, manifests and settings. A broken scene counts, so that it is reported."""
    try:
        data = path.read_bytes()
    except OSError:
        return True
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return _SCENE_KEY_IN_TEXT.search(text.replace("\r", "\n")) is not None
    return isinstance(document, dict) and any(key in document for key in _SCENE_KEYS)
