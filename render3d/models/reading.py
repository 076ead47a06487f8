"""The way in to every model format. Importing this module loads neither numpy nor any reader."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from render3d.errors import AssetError
from render3d.garbage import without_collection

if TYPE_CHECKING:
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


@without_collection()
def read_model(path: str | os.PathLike[str], strict: bool = False, pixels_spent: int = 0) -> Model:
    """Read a model, or raise AssetError. A missing material file or texture only warns, unless `strict`.

    `pixels_spent` are those of other models' textures, which count toward the same limit.
    """
    from render3d.models.files import ModelFiles
    from render3d.models.limits import ModelFault
    from render3d.models.model import Model

    path = Path(path)
    if path.suffix.lower() not in _READERS:
        raise AssetError(f"{path}: not a model format that can be read; use {', '.join(MODEL_SUFFIXES)}")
    reader = import_module(f"render3d.models.{_READERS[path.suffix.lower()]}")
    files = ModelFiles(path, strict, pixels_spent)
    try:
        content = reader.read(files)
        return Model(content, list(files.paths_read), list(files.paths_missing), files.pixels - pixels_spent)
    except ModelFault as fault:
        error = AssetError(f"{path}:{fault.line}: {fault}" if fault.line else f"{path}: {fault}")
        error.files = (*files.paths_read, *files.paths_missing)
        raise error from None
    except MemoryError:
        raise AssetError(f"{path}: there is not enough memory to read it") from None
