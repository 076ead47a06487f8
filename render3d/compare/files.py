"""The files that can be compared."""

import struct
from pathlib import Path

from render3d.errors import AssetError
from render3d.image.png_chunks import png_chunks
from render3d.limits import MAX_IMAGE_PIXELS

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi")
PICTURE_SUFFIXES = (
    *(".png", ".apng", ".gif", ".webp", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"),
    *(".ppm", ".pgm", ".pbm", ".tga", ".avif", ".dds"),
    *VIDEO_SUFFIXES,
)


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AssetError(f"{path}: cannot read the file: {error.strerror}") from error


def identical_png_size(data: bytes, other: bytes) -> tuple[int, int] | None:
    """The width and height of two still PNG files with the same bytes and sound checksums; else None.

    Most pairs in a folder of frames are like that, and need not be decoded.
    """
    if data != other:
        return None
    chunks = dict(png_chunks(data))
    is_whole = b"IDAT" in chunks and b"IEND" in chunks and len(chunks.get(b"IHDR", b"")) == 13
    if not is_whole or b"acTL" in chunks or b"eXIf" in chunks:  # animated, or perhaps rotated
        return None
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    return (width, height) if 0 < width * height <= MAX_IMAGE_PIXELS else None
