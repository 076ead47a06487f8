"""From the files, folders and globs of a command line to the scenes and models that they name."""

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from render3d.errors import Render3dError, log
from render3d.models.reading import holds_model
from render3d.scene import SCENE_SUFFIXES

_MAIN_KEYS = {"objects", "camera", "lights", "background"}
_SETTING_KEYS = {
    "size",
    "fps",
    "duration",
    "samples",
    "raster",
    "quality",
    "fog",
    "ground",
    "trails",
    "params",
}
_DISTINCT_TYPES = {"box", "sphere", "cylinder", "cone", "torus", "plane", "starfield", "confetti", "maze"}
_COMMON_TYPES = {
    "text",
    "model",
    "mesh",
    "group",
    "lines",
    "tube",
    "surface",
    "points",
    "sprite",
    "particles",
}  # other files have these too
# A key at the margin or in braces, and the bracket or line end that would open a list as its value.
_KEY = re.compile(
    r"""(?:^|[{,]\s*|^[ \t]+(?=objects\b))["']?(\w{1,20})["']?\s*:[ \t]*(\[|#|$)?""", re.MULTILINE
)
_TYPE = re.compile(r"""(?:-|[{,])\s*["']?type["']?\s*:\s*["']?(\w+)["']?[ \t]*(?:[,}#]|$)""", re.MULTILINE)
_LIKE_OBJECTS = 0.85  # takes "object" and "objetcs", but not "projects" or "subjects"
_MOST_NAMED = 5


@dataclass(frozen=True)
class Input:
    path: Path
    relative: Path  # from the folder that was named, or from the part of a glob before its first wildcard


class Inputs(list[Input]):
    """The scenes and models found."""

    skipped: dict[str, int]  # how many other files the folders and globs held, by suffix, most first


def find_inputs(
    arguments: Iterable[str | os.PathLike[str]],
    known: Callable[[Path], bool] = lambda path: False,
    own_folder: Path | None = None,
) -> Inputs:
    """Each scene and model once, in the order of the arguments and then by name. Other files get a notice.

    A file that is named outright is always taken, and so is one `known` to have been a scene, whatever it
    holds now. An argument that finds nothing is an error. What is skipped in `own_folder`, where the command
    keeps its outputs, is not counted.
    """
    inputs: dict[tuple[str, str], Input] = {}
    others: dict[tuple[str, str], Path] = {}
    real = cache(os.path.realpath)
    for argument in (os.fspath(given) for given in arguments):
        found, skipped = _expand(argument, known)
        if not found:
            exists = Path(argument).exists() or glob.has_magic(argument)
            cause = "no scenes or models found" if exists else "no such file or folder"
            raise Render3dError(f"{argument}: {cause}" + (f"; {_skip_notice(skipped)}" if skipped else ""))
        for item in found:
            inputs.setdefault((real(item.path.parent), item.path.name), item)
        # A folder that is both read and written holds the user's own files too.
        is_apart = own_folder and not Path(real(found[0].path)).is_relative_to(real(own_folder))
        for path in skipped:
            if not (own_folder and is_apart and Path(real(path.parent)).is_relative_to(real(own_folder))):
                others[real(path.parent), path.name] = path
    result = Inputs(inputs.values())
    skipped = [path for place, path in others.items() if place not in inputs]
    result.skipped = _by_suffix(skipped)
    if skipped:
        log.info("%s", _skip_notice(skipped))
    return result


def _by_suffix(paths: list[Path]) -> dict[str, int]:
    return dict(Counter(sorted(path.suffix.lower() for path in paths)).most_common())


def _skip_notice(paths: list[Path]) -> str:
    counts = [f"{count:,} {suffix or 'without a suffix'}" for suffix, count in _by_suffix(paths).items()]
    notice = f"skipped as neither scenes nor models that can be read: {', '.join(counts)}"
    texts = [str(path) for path in paths if path.suffix.lower() in SCENE_SUFFIXES]
    return f"{notice} ({', '.join(texts)})" if 0 < len(texts) <= _MOST_NAMED else notice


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


def _expand(argument: str, known: Callable[[Path], bool]) -> tuple[list[Input], list[Path]]:
    """The inputs that one argument finds, and its other files."""
    path = Path(argument)
    if path.is_file():
        return [Input(path, Path(path.name))], []
    if path.is_dir():
        root, matches = path, [path]
    else:
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        matches = sorted(map(Path, glob.glob(argument, recursive=True)))  # noqa: PTH207 (may be absolute)
    files = (file for match in matches for file in (walk_files(match) if match.is_dir() else [match]))
    taken = {file: _is_input(file, known) for file in dict.fromkeys(files)}
    inputs = [Input(file, file.relative_to(root)) for file in taken if taken[file]]
    return inputs, [file for file in taken if not taken[file]]


def _is_input(path: Path, known: Callable[[Path], bool]) -> bool:
    suffix = path.suffix.lower()
    return holds_model(path) or (suffix in SCENE_SUFFIXES and (known(path) or _looks_like_a_scene(path)))


def _looks_like_a_scene(path: Path) -> bool:
    """Tells scenes from baselines, manifests and settings. A broken scene counts, so that it is reported."""
    try:
        data = path.read_bytes()
    except OSError:
        return True
    keys, types = _outline(data.decode(json.detect_encoding(data), errors="replace"))
    if keys.keys() & _MAIN_KEYS or types & _DISTINCT_TYPES:
        return True
    if types & _COMMON_TYPES and keys.keys() & _SETTING_KEYS:
        return True
    from difflib import get_close_matches

    return bool(get_close_matches("objects", [key for key in keys if keys[key]], 1, _LIKE_OBJECTS))


def _outline(text: str) -> tuple[dict[str, bool], set[str]]:
    """A file's top-level keys in lower case, each with whether it may hold a list, and its items' types.

    YAML and broken JSON are only searched, since a broken file must have an outline too.
    """
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        text = text.replace("\r", "\n")
        keys = {found[1].lower(): found[2] is not None for found in _KEY.finditer(text)}
        return keys, set() if keys.keys() & _MAIN_KEYS else set(_TYPE.findall(text))
    if not isinstance(document, dict):
        return {}, set()
    items = (item for value in document.values() if isinstance(value, list) for item in value)
    keys = {key.lower(): isinstance(value, list) for key, value in document.items()}
    return keys, {str(item.get("type")) for item in items if isinstance(item, dict)}
