"""The seal: a note at the end of a file that says which job wrote it, with a checksum of all before it.

It stands where each format lets readers ignore it, and needs no second file to travel with the first.
"""

import hashlib
import os
import re
import struct
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

_SEAL = re.compile(rb"render3d-seal ([0-9a-f]{8}) ([0-9a-f]{8}) ([0-9a-f]{32})")
_TAIL_BYTES = 128  # the seal lies within this many of the end
_BLOCK_BYTES = 1 << 20
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


class Seal(NamedTuple):
    role: str
    source: str
    is_intact: bool  # the file is as it was when it was sealed


def seal_tag(text: str) -> str:
    """A short digest, so that a published file gives away no name."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def add_seal(path: Path, role: str, source: str) -> None:
    with path.open("r+b") as file:
        opening = file.read(8)
        length = file.seek(-len(_ending(opening, b"")[0]), os.SEEK_END)
        note = f"render3d-seal {role} {source} {_checksum(file, length, _is_text(opening))}".encode()
        file.seek(length)
        file.write(_ending(opening, note)[1])


def read_seal(file: BinaryIO) -> Seal | None:
    file.seek(0)
    opening = file.read(8)
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _TAIL_BYTES, 0))
    tail = file.read()
    found = _SEAL.search(tail)
    if not found:
        return None
    role, source, checksum = (group.decode() for group in found.groups())
    ending = _ending(opening, found[0])[1]
    if _is_text(opening) and tail.endswith(b"\r\n"):
        ending = ending.replace(b"\n", b"\r\n")
    is_intact = tail.endswith(ending) and _checksum(file, size - len(ending), _is_text(opening)) == checksum
    return Seal(role, source, is_intact)


def _is_text(opening: bytes) -> bool:
    return opening.startswith((b"<", b"{"))


def _ending(opening: bytes, note: bytes) -> tuple[bytes, bytes]:
    """The last bytes of a file of this format, and what takes their place to hold `note`."""
    if opening.startswith(b"\x89PNG"):
        chunk = b"tEXtSoftware\0" + note
        length, crc = struct.pack(">I", len(chunk) - 4), struct.pack(">I", zlib.crc32(chunk))
        return _PNG_END, length + chunk + crc + _PNG_END
    if opening.startswith(b"\xff\xd8"):  # JPEG: a comment segment
        return b"\xff\xd9", b"\xff\xfe" + struct.pack(">H", len(note) + 2) + note + b"\xff\xd9"
    if opening.endswith(b"ftyp"):  # MP4: a box of free space
        return b"", struct.pack(">I", len(note) + 8) + b"free" + note
    if opening.startswith(b"PK"):  # ZIP: the archive's comment
        return b"\0\0", struct.pack("<H", len(note)) + note
    if opening.startswith(b"{"):
        return b"\n}\n", b',\n "seal": "' + note + b'"\n}\n'
    return b"", b"<!-- " + note + b" -->\n"


def _checksum(file: BinaryIO, length: int, is_text: bool) -> str:
    """Of the first `length` bytes. Carriage returns do not count in text, as Git on Windows adds them."""
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, length, _BLOCK_BYTES):
        block = file.read(min(_BLOCK_BYTES, length - start))
        digest.update(block.replace(b"\r", b"") if is_text else block)
    return digest.hexdigest()[:32]
