"""The mark that tells files of ours, which may be replaced or removed, from a user's own."""

from pathlib import Path

SIGNATURE = b"render3d"
_SIGNED_BYTES = 64  # it lies within this many of the start


def is_signed(path: Path, opening: bytes = b"", within: int = _SIGNED_BYTES) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(within)
    return start.startswith(opening) and SIGNATURE in start
