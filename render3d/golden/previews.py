"""Previews: small lossy copies of frames, which let a report show "before" where no PNG is stored.

NAME.previews is a ZIP archive of WebP files, each named by its frame's hash. Video would be about a third of
the size, but separate files keep their bytes when other frames change, which suits git and lets an update of
some frames keep the rest without encoding them again.
"""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from render3d.golden.baseline import Baseline, previews_path
from render3d.numeric.arrays import Pixels

LONGER_SIDE = 160
_NAME_DIGITS = 16


def shrink(pixels: Pixels) -> Pixels:
    """A frame at the size of its preview."""
    from PIL import Image

    image = Image.fromarray(pixels)
    scale = min(LONGER_SIDE / max(image.size), 1)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2))


def encode_preview(pixels: Pixels, quality: int = 40) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(shrink(pixels)).save(file, "WEBP", quality=quality, alpha_quality=30)
    return file.getvalue()


def pack_previews(by_hash: Mapping[str, bytes]) -> bytes:
    """The archive, with nothing in it that depends on the time or the system."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for digest, preview in by_hash.items():
            entry = zipfile.ZipInfo(_entry_name(digest))
            entry.create_system = 3
            archive.writestr(entry, preview)
    return file.getvalue()


def read_previews(path: Path, baseline: Baseline) -> dict[str, bytes] | None:
    """A baseline's previews by frame hash, or None if their file is missing or is not the one recorded."""
    if baseline.previews is None:
        return {}
    with suppress(OSError, zipfile.BadZipFile):
        data = previews_path(path).read_bytes() if previews_path(path).is_file() else b""
        if hashlib.sha256(data).hexdigest() == baseline.previews:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                names = {entry.filename for entry in archive.infolist() if not entry.compress_type}
                wanted = {digest: _entry_name(digest) for digest in baseline.hashes.values()}
                return {digest: archive.read(name) for digest, name in wanted.items() if name in names}
    return None


def _entry_name(digest: str) -> str:
    return f"{digest[:_NAME_DIGITS]}.webp"
