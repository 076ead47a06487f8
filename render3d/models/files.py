"""The files that a model may read. Models come from strangers, so the names in them are not trusted."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from render3d.errors import AssetError, log
from render3d.image.reading import claimed_pixels, read_image
from render3d.image.texture import Texture
from render3d.limits import MAX_FILE_NAME_LENGTH, MAX_MODEL_FILE_BYTES, MAX_MODEL_TEXTURE_PIXELS
from render3d.models.checks import ModelError, check_count
from render3d.models.ktx2 import KTX2_HEADER_BYTES, is_ktx2, ktx2_pixels, read_ktx2
from render3d.models.reading import Strictness
from render3d.models.spelling import folded_name
from render3d.models.storage import Storage
from render3d.workers import core_count

# A scheme has two letters or more: one is a Windows drive.
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_BLOCK_BYTES = 1 << 18
_MOST_NAMED = 20
_LONGEST_TAIL = 8  # names in a path
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_QUICKLY_DECODED = 2**25  # pixels; with fewer, it is not worth reading every model twice


class TextureBudget:
    """The limit on texture pixels that all the models of a scene share.

    `total_claimed` adds up what the headers of all their images claim, so that too much is refused undecoded.
    """

    def __init__(self, total_claimed: Callable[[], int] = lambda: 0) -> None:
        self.spent = 0
        self._total_claimed = cache(total_claimed)

    def spend(self, pixels: int) -> None:
        self.spent += pixels
        total = max(self.spent, self._total_claimed()) if self.spent > _QUICKLY_DECODED else self.spent
        check_count(total, MAX_MODEL_TEXTURE_PIXELS, "pixels of textures")


class Unavailable(ModelError):
    """A named file is missing, or lies where a model may not read."""


class ModelFiles:
    """Finds, reads and records a model and the files that it names."""

    def __init__(
        self,
        path: Path,
        strict: Strictness,
        budget: TextureBudget,
        variant: str | int | None = None,
    ) -> None:
        self.storage = Storage()  # all access to files goes through it, since they may be in an archive
        self.path, self._strict, self.budget = path, strict, budget
        self.variant = variant  # of the materials to read, if the model has it
        self.ignored: dict[str, None] = {}
        self.paths_read: dict[Path, None] = {}
        self.paths_missing: dict[Path, None] = {}  # where a named file was sought in vain
        self._textures: dict[tuple[Path | bytes, bool], Texture | None] = {}
        self._counted: set[Path | bytes] = set()
        self.bytes_read = 0
        self._warnings: set[str] = set()
        self._spellings = cache(lambda folder: _spellings(self.storage.names_in(folder)))

    def size(self, path: Path | None = None) -> int:
        """The size in bytes of the model itself, or of a file that `locate` has found."""
        with _reading(path) as subject:
            path = path or self.path
            size = self.storage.size(path)
            if not self.storage.is_file(path):
                raise ModelError(f"{subject}: it is not a regular file")
        self.paths_read[path] = None
        check_count(size, MAX_MODEL_FILE_BYTES, "bytes in one file")
        return size

    def read(self, path: Path | None = None, *, start: int = 0, most: int = MAX_MODEL_FILE_BYTES) -> bytes:
        length = max(min(self.size(path) - start, most), 0)
        with _reading(path), self.storage.open(path or self.path) as file:
            file.seek(start)
            data = file.read(length)
        self.bytes_read += len(data)
        return data

    def blocks(self, start: int = 0) -> Iterator[bytes]:
        """The model in pieces that fit the CPU's cache, and end with a line unless that is very long."""
        with _reading(None), self.storage.open(self.path) as file:
            file.seek(start)
            while block := file.read(_BLOCK_BYTES):
                yield block + file.readline(_BLOCK_BYTES)

    def locate(self, name: str, what: str, folder: Path | None = None) -> Path:
        """Find a file that the model names relative to `folder`, by default its own."""
        check_count(len(name), MAX_FILE_NAME_LENGTH, f"characters in the name of a {what}")
        if _URL.match(name) and not name.lower().startswith("file:"):
            raise Unavailable(f"{what} {name!r} is a URL, and URLs are never fetched")
        named, folder = PureWindowsPath(re.sub(r"(?i)^file:/+", "/", name)), folder or self.path.parent
        # The path may be another computer's, so ever shorter tails of it are tried.
        own = named.parts[bool(named.anchor) :][-_LONGEST_TAIL:]
        tails = [own[first:] for first in range(len(own)) if ".." not in own[first:]]
        candidates = [(start, tail) for tail in tails for start in (folder, self.path.parent)]
        if not named.anchor:
            candidates.insert(0, (folder, named.parts))
        cause = "was not found"
        for start, parts in dict.fromkeys(candidates):
            with suppress(OSError, ValueError):
                path = self._walk(start, parts)
                if not self.storage.may_read(path, self.path):
                    cause = "lies outside both the model's folder and the working folder"
                elif self.storage.is_file(path):
                    return path
                else:
                    self.paths_missing[path] = None
        raise Unavailable(f"{what} {name!r} {cause}")

    def find(self, name: str, folder: Path | None = None) -> Path | None:
        with suppress(Unavailable):
            return self.locate(name, "file", folder)
        return None

    def _walk(self, folder: Path, parts: tuple[str, ...]) -> Path:
        """Follow a path as Windows and macOS would, where letter case and accents' encoding do not matter."""
        for part in parts:
            if not self.storage.exists(folder / part):
                part = _respelled(part, self._spellings(folder))
            folder = folder / part
        return folder

    def texture(
        self, name: str, folder: Path | None = None, *, upright: bool = True, stored: bool = False
    ) -> Texture | None:
        """The image in a file that the model names; None, after a warning, if it is unavailable.

        `upright` and `stored` are as in `read_image`.
        """
        try:
            path = self.locate(name, "texture", folder)
        except Unavailable as fault:
            self.warn(str(fault))
            return None
        self.paths_read[path] = None
        return self.decode(path, f"texture {name!r}", upright=upright, stored=stored)

    def decode(self, source: Path | bytes, label: str, *, upright: bool, stored: bool) -> Texture | None:
        """None, after a warning, for an image that cannot be read."""
        if (source, stored) not in self._textures:
            self.expect_image(source, label)
            self._textures[source, stored] = None
            try:
                pixels = (
                    read_ktx2(self._bytes(source), label)
                    if is_ktx2(self._head(source))
                    else read_image(self._image(source), label, upright=upright, stored=stored)
                )
            except AssetError as error:
                if isinstance(error.__context__, MemoryError):  # no fault of the file
                    raise ModelError(str(error)) from None
                self.warn(str(error))
            else:
                self._textures[source, stored] = Texture(pixels)
        return self._textures[source, stored]

    def decode_all(self, labels: Mapping[Path | bytes, str], *, upright: bool, stored: bool) -> None:
        """Decode images that have been expected, on all cores. `decode` then finds them ready."""
        if len(labels) > 1:
            largest_first = sorted(
                labels, key=lambda each: -(self.size(each) if isinstance(each, Path) else len(each))
            )
            with ThreadPoolExecutor(core_count()) as pool:
                list(
                    pool.map(
                        lambda each: self.decode(each, labels[each], upright=upright, stored=stored),
                        largest_first,
                    )
                )

    def expect_textures(self, names: Iterable[str], folder: Path | None = None) -> None:
        for name in names:
            if path := self.find(name, folder):
                self.paths_read[path] = None
                self.expect_image(path, f"texture {name!r}")

    def expect_image(self, source: Path | bytes, label: str) -> None:
        """Count an image by its header, so that too much is refused before anything is decoded."""
        if source not in self._counted:
            self._counted.add(source)
            with _decoding():
                self.budget.spend(
                    ktx2_pixels(head, label)
                    if is_ktx2(head := self._head(source))
                    else claimed_pixels(self._image(source), label)
                )

    def _bytes(self, source: Path | bytes) -> bytes:
        return self.read(source) if isinstance(source, Path) else source

    def _head(self, source: Path | bytes) -> bytes:
        if isinstance(source, bytes):
            return source
        with suppress(OSError), self.storage.open(source) as file:  # the decoder will say what is wrong
            return file.read(KTX2_HEADER_BYTES)
        return b""

    def _image(self, source: Path | bytes) -> Path | bytes:
        return self.storage.image(source) if isinstance(source, Path) else source

    def warn(self, message: str) -> None:
        """Report, once, something that the picture will lack."""
        if self._strict:
            raise ModelError(message)
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning("%s: %s", self.path, message)

    def ignore(self, feature: str) -> None:
        """Note something that the model uses and that is not supported."""
        self.ignored[feature] = None

    def report_ignored(self) -> None:
        if names := list(self.ignored):
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            message = f"not supported, and so left out: {', '.join(names[:_MOST_NAMED])}{more}"
            if self._strict is True:
                raise ModelError(message)
            log.warning("%s: %s", self.path, message)


class HeaderOnlyFiles(ModelFiles):
    """ModelFiles that count textures' pixels without decoding them."""

    def decode(self, source: Path | bytes, label: str, *, upright: bool, stored: bool) -> Texture:
        self.expect_image(source, label)
        return Texture(np.zeros((1, 1, 4), np.uint8))

    def warn(self, message: str) -> None:
        """Say nothing: the full reading gives the same warnings."""


@contextmanager
def _reading(path: Path | None) -> Iterator[str]:
    subject = f"cannot read {path.name!r}" if path else "cannot read the file"
    try:
        yield subject
    except (OSError, ValueError) as error:
        raise ModelError(f"{subject}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except AssetError as error:
        raise ModelError(str(error)) from None


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """The names in a folder, by their folded forms. Of those that fold alike, the first in order wins."""
    return {folded_name(name): name for name in sorted(names, reverse=True)}


def _respelled(name: str, spellings: Mapping[str, str]) -> str:
    """A name as its folder has it. One that was not UTF-8 takes the only one that agrees with its ASCII."""
    if "\N{REPLACEMENT CHARACTER}" not in name:
        return spellings.get(folded_name(name), name)
    wanted = _NOT_ASCII.split(_composed(name))
    found = [each for each in spellings.values() if _NOT_ASCII.split(_composed(each)) == wanted]
    return found[0] if len(found) == 1 else name


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()  # unlike folding, this keeps a sharp s
