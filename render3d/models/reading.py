"""Reading a model of any format. Importing this module loads neither numpy nor any reader."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, TypeAlias

from render3d.errors import AssetError

if TYPE_CHECKING:
    from render3d.models.content import Content
    from render3d.models.files import ModelFiles, TextureBudget
    from render3d.models.model import Model

# Each of these functions takes ModelFiles and gives Content.
# An archive with several models shows the one that comes first here.
_READERS = {
    ".glb": "gltf.reader:read",
    ".gltf": "gltf.reader:read",
    ".3mf": "imported.reader:read_3mf",
    ".obj": "obj.reader:read",
    ".fbx": "imported.reader:read_fbx",
    ".dae": "imported.reader:read_collada",
    ".ply": "ply.reader:read",
    ".stl": "stl:read",
    ".step": "imported.step:read",
    ".stp": "imported.step:read",
    ".amf": "imported.reader:read_amf",
    ".3ds": "imported.reader:read_3ds",
    ".off": "off:read",
    ".xyz": "xyz:read",
}
MODEL_SUFFIXES = (*_READERS, ".gz", ".zip")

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
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise AssetError(f"{path}: not a model format that can be read; use {', '.join(MODEL_SUFFIXES)}")
    files = ModelFiles(path, strict, budget or TextureBudget(), variant)
    try:
        model = Model(_content(files), *_paths(files), list(files.ignored))
        files.report_ignored()
        return model
    except ModelError as fault:
        error = AssetError(f"{files.path}{f':{fault.line}' if fault.line else ''}: {fault}")
        error.files = tuple(chain(*_paths(files)))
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


def holds_model(path: Path) -> bool:
    """Whether a file that was found in a folder is a model, or an archive with one."""
    suffix = path.suffix.lower()
    if suffix == ".gz":
        return _inner_suffix(path) in _READERS
    if suffix != ".zip" or not path.is_file():
        return suffix in _READERS
    import zipfile

    from render3d.models.archives import is_content

    try:
        with zipfile.ZipFile(path) as archive:
            return any(Path(n).suffix.lower() in _READERS and is_content(n) for n in archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return True  # so that it is reported


def _inner_suffix(path: Path) -> str:
    return Path(path.stem).suffix.lower()


def _paths(files: ModelFiles) -> tuple[list[Path], list[Path]]:
    """The real files that were read, and those that were sought in vain."""
    return files.storage.on_disk(files.paths_read), files.storage.on_disk(files.paths_missing, missing=True)


def _content(files: ModelFiles) -> Content:
    suffix = files.path.suffix.lower()
    if suffix not in _READERS:
        suffix = _open_archive(files)
    content: Content = resolve_name(f"render3d.models.{_READERS[suffix]}")(files)
    return content


def _open_archive(files: ModelFiles) -> str:
    """Point `files` at the model in the archive, and give that model's suffix."""
    from render3d.models.archives import ZipStorage, gunzip
    from render3d.models.checks import ModelError
    from render3d.models.storage import HeldModel

    if files.path.suffix.lower() == ".gz":
        if _inner_suffix(files.path) not in _READERS:
            raise ModelError("its name must say which format it holds, as part.stl.gz does")
        files.storage = HeldModel(files.path, gunzip(files.read()))
        return _inner_suffix(files.path)
    files.storage = archive = ZipStorage(files.path, files.read())
    if not (names := archive.models(list(_READERS))):
        raise ModelError(f"the archive holds no model: none of {', '.join(_READERS)}")
    archive.check_model(names[0])
    for name in names[1:]:
        files.ignore(f"another model in the archive ({name!r:.200})")
    files.path = files.path.joinpath(f"./{names[0]}")
    return files.path.suffix.lower()
