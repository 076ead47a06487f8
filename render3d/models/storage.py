"""Where the bytes of a model and of the files that it names are kept."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO


class Storage:
    """The file system. Its methods raise OSError as those of Path do."""

    def is_file(self, path: Path) -> bool:
        return path.is_file()

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def names_in(self, folder: Path) -> list[str]:
        return [entry.name for entry in folder.iterdir()] if folder.is_dir() else []

    def size(self, path: Path) -> int:
        return path.stat().st_size

    def open(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def image(self, path: Path) -> Path | bytes:
        """What an image's decoder should be given."""
        return path

    def may_read(self, path: Path, model: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(os.path.realpath(root)) for root in (model.parent, os.curdir))

    def on_disk(self, paths: Iterable[Path], *, missing: bool = False) -> list[Path]:
        """The real files behind paths that were read, or that were `missing`."""
        return list(paths)


class HeldModel(Storage):
    """The file system, with bytes in memory standing in for the model's own."""

    def __init__(self, model: Path, data: bytes) -> None:
        self._model, self._data = model, data

    def is_file(self, path: Path) -> bool:
        return path == self._model or super().is_file(path)

    def size(self, path: Path) -> int:
        return len(self._data) if path == self._model else super().size(path)

    def open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self._data) if path == self._model else super().open(path)
