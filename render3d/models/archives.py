"""Models inside gzip and ZIP files. They are unpacked in memory, within a limit, and never written out."""

import errno
import gzip
import io
import os
import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from render3d.limits import (
    MAX_ARCHIVE_ENTRIES,
    MAX_ARCHIVE_RATIO,
    MAX_FREELY_UNPACKED_BYTES,
    MAX_FREELY_UNPACKED_MODEL_BYTES,
    MAX_MODEL_FILE_BYTES,
)
from render3d.models.checks import ModelError, check_count
from render3d.models.storage import Storage

_BLOCK_BYTES = 1 << 20
# zipfile unpacks a block of bzip2 or LZMA whole, however large it grows.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 1


def check_unpacked(unpacked: int, packed: int, *, is_model: bool = False) -> None:
    free = MAX_FREELY_UNPACKED_MODEL_BYTES if is_model else MAX_FREELY_UNPACKED_BYTES
    limit = min(max(MAX_ARCHIVE_RATIO * packed, free), MAX_MODEL_FILE_BYTES)
    if unpacked > limit:
        raise ModelError(f"it unpacks to more than the limit of {limit:,} bytes for its size")


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"cannot unpack it: {str(error) or 'it is cut short'}") from None


def gunzip(packed: bytes) -> bytes:
    """The contents of a gzip file. Its size is not stored reliably, so a first pass only counts."""
    with _unpacking(), gzip.open(io.BytesIO(packed)) as file:
        while file.read(_BLOCK_BYTES):
            check_unpacked(file.tell(), len(packed), is_model=True)
        size = file.tell()
        file.seek(0)
        return file.read(size)


def is_content(name: str) -> bool:
    """Whether an entry is a file of the user's, and not a folder or what macOS adds."""
    hidden = (part.startswith(".") and part != ".." for part in PurePosixPath(name).parts)
    return not (name.endswith("/") or name.startswith("__MACOSX/") or any(hidden))


class ZipContents:
    """The files in a ZIP archive, by names that cannot lead out of it."""

    def __init__(self, packed: bytes) -> None:
        with _unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(packed))
        entries = self._zip.infolist()
        check_count(len(entries), MAX_ARCHIVE_ENTRIES, "files in an archive")
        check_unpacked(sum(entry.file_size for entry in entries), len(packed))
        self.entries = {
            posixpath.normpath("/" + entry.filename.replace("\\", "/")).lstrip("/"): entry
            for entry in entries
            if not entry.is_dir()
        }

    def read(self, name: str) -> bytes:
        entry = self.entries[name]
        if entry.flag_bits & _ENCRYPTED:
            raise ModelError(f"{name!r} is locked with a password; unpack the archive first")
        if entry.compress_type not in _BOUNDED_METHODS:
            raise ModelError(f"{name!r} is packed by a method other than Deflate; unpack the archive first")
        with _unpacking(), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)  # with no size, it would unpack all that is there


class ZipStorage(Storage):
    """A ZIP archive as a folder at its own path. A model in it can read nothing outside."""

    def __init__(self, archive: Path, packed: bytes) -> None:
        self._archive, self._contents = archive, ZipContents(packed)
        self._packed_size = len(packed)
        self._unpacked: dict[str, bytes] = {}
        self._folders: dict[str, set[str]] = {}
        for name in self._contents.entries:
            while name:
                name, _, last = name.rpartition("/")
                self._folders.setdefault(name, set()).add(last)

    def models(self, suffixes: Sequence[str]) -> list[str]:
        """The names with these suffixes: in their order, and then the largest first."""
        ranked = [
            (suffixes.index(suffix), -entry.file_size, name)
            for name, entry in self._contents.entries.items()
            if (suffix := PurePosixPath(name).suffix.lower()) in suffixes and is_content(name)
        ]
        return [name for *_, name in sorted(ranked)]

    def check_model(self, name: str) -> None:
        check_unpacked(self._contents.entries[name].file_size, self._packed_size, is_model=True)

    def _name(self, path: Path) -> str:
        """A path's name in the archive. One that leads out of it starts with "..", as no entry does."""
        if not path.is_relative_to(self._archive):
            return ".."
        name = posixpath.normpath(path.relative_to(self._archive).as_posix())
        return "" if name == "." else name

    def _bytes(self, path: Path) -> bytes:
        if not self.is_file(path):
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
        if (name := self._name(path)) not in self._unpacked:
            self._unpacked[name] = self._contents.read(name)
        return self._unpacked[name]

    def is_file(self, path: Path) -> bool:
        return self._name(path) in self._contents.entries

    def exists(self, path: Path) -> bool:
        return self.is_file(path) or self._name(path) in self._folders

    def names_in(self, folder: Path) -> list[str]:
        return list(self._folders.get(self._name(folder), ()))

    def size(self, path: Path) -> int:
        return len(self._bytes(path))

    def open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self._bytes(path))

    def image(self, path: Path) -> Path | bytes:
        return self._bytes(path)

    def may_read(self, path: Path, model: Path) -> bool:
        return True  # what lies outside is simply not there

    def on_disk(self, paths: Iterable[Path], *, missing: bool = False) -> list[Path]:
        return [] if missing else [self._archive]
