"""Reading a model of any format. Importing this module loads neither numpy nor any reader."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from render3d.errors import AssetError

if TYPE_CHECKING:
    from render3d.models.content import Content
    from render3d.models.files import ModelFiles, TextureBudget
    from render3d.models.model import Model

# Each of these modules has `read(files: ModelFiles) -> Content`.
_READERS = {
    ".glb": "gltf.reader",
    ".gltf": "gltf.reader",
    ".obj": "obj.reader",
    ".ply": "ply.reader",
    ".stl": "stl",
}
MODEL_SUFFIXES = tuple(_READERS)

# True: whatever the picture would lack is an error. "files": except for features that are not supported.
Strictness: TypeAlias = bool | Literal["files"]


def read_model(
    path: str | os.PathLike[str],
    strict: Strictness = False,
    budget: TextureBudget | None = None,
    variant: str | int | None = None,
) -> Model:
    """Read a model, or raise AssetError. What is missing or not supported only warns, unless `strict`.

    Models that share a `budget` share the limit on textures. An unknown `variant` changes nothing.
    """
    from render3d.models.checks import ModelError
    from render3d.models.files import ModelFiles, TextureBudget
    from render3d.models.model import Model

    path = Path(path)
    if path.suffix.lower() not in _READERS:
        raise AssetError(f"{path}: not a model format that can be read; use {', '.join(MODEL_SUFFIXES)}")
    files = ModelFiles(path, strict, budget or TextureBudget(), variant)
    try:
        model = Model(_content(files), list(files.paths_read), list(files.paths_missing), list(files.ignored))
        files.report_ignored()
        return model
    except ModelError as fault:
        error = AssetError(f"{path}:{fault.line}: {fault}" if fault.line else f"{path}: {fault}")
        error.files = (*files.paths_read, *files.paths_missing)
        raise error from None
    except MemoryError:
        raise AssetError(f"{path}: there is not enough memory to read it") from None


def claimed_texture_pixels(paths: Iterable[Path]) -> int:
    """The pixels of models' textures, by their headers. Errors are left for `read_model` to report."""
    from render3d.limits import MAX_MODEL_TEXTURE_PIXELS
    from render3d.models.checks import ModelError
    from render3d.models.files import HeaderOnlyFiles, TextureBudget

    budget = TextureBudget()
    for path in paths:
        if budget.spent <= MAX_MODEL_TEXTURE_PIXELS:
            with suppress(ModelError):
                _content(HeaderOnlyFiles(path, strict=False, budget=budget))
    return budget.spent


def _content(files: ModelFiles) -> Content:
    content: Content = import_module(f"render3d.models.{_READERS[files.path.suffix.lower()]}").read(files)
    return content
