"""Recognises the files of release 0.1.0, which have no seal, by their exact form.

Another program that saves a picture or a video lays it out in its own way, and so does every later release.
In a page, everything but the results is fixed.
"""

import hashlib
import os
import re
import struct
from typing import BinaryIO

_PNG_START = re.compile(
    rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR.{8}\x08\x06\0\0\0.{4}\0\0\0\x11tEXtSoftware\0render3d.{4}"
    rb"(.{4})IDAT(?=\x78\x5e)",  # one chunk of pixels, with the zlib header of ISA-L
    re.DOTALL,
)
_PNG_AFTER_PIXELS = 16  # their checksum, and the IEND chunk
_JPEG_START = (  # up to the first figures of the quantization table for quality 92
    b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xfe\0\nrender3d"
    b"\xff\xdb\0C\0\x03\x02\x02\x02\x02\x02\x03\x02\x02\x02\x03\x03\x03\x03\x04\x06"
)
_MP4_BOXES = (b"ftyp", b"moov", b"free", b"mdat")
_X264_SETTINGS = re.compile(rb"x264 - core [ -~]* subme=2 [ -~]* threads=\d [ -~]* crf=18\.0 ")
_MP4_BT709 = b"colrnclx\0\x01\0\x01\0\x01"

_TOTALS = rb'name="render3d" tests="\d+" failures="\d+" errors="\d+" time="[\d.]+"'
_DATA = {
    "junit": rb'<\?xml version="1.0" encoding="utf-8"\?>\n<testsuites %b>\n  <testsuite %b.*</testsuites>\n'
    % (_TOTALS, _TOTALS),
    "manifest": rb'\{\n "render3d": "0\.1\.0",\n "version": 1,\n "shard": [^\n]+\n "seconds": [^\n]+\n'
    rb' "counts": [^\n]+\n "jobs": \[\n(  (\{"name": [^\n]+)?\n)+ \]\n\}\n',
}
# A page's results, and the SHA-256 of what is left without them.
_PAGES = {
    "sheet": (
        rb"<small>[\w ,/]+</small></h1>\n<main>\n(?:(?>(?:<article.*?</article>)?\n))+</main>",
        "37ded2eb5971fa8b9c09747933c63b8aa05a2d3ad90c0596afe45753aa4956dd",
    ),
    "report": (
        rb'<script id="results" type="application/json">[^<]*',
        "61ef3fbb4102a08e649fbb837cd8fef3dd7f203ff7a293217ef901892c47a4ab",
    ),
}
_MOST_TEXT_BYTES = 1 << 30


def has_unsealed_form(file: BinaryIO, role: str) -> bool:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if role in _DATA or role in _PAGES:
        return size <= _MOST_TEXT_BYTES and _is_text_of(role, file.read().replace(b"\r\n", b"\n"))
    start = file.read(128)
    if png := _PNG_START.match(start):
        return size == png.end() + int.from_bytes(png[1]) + _PNG_AFTER_PIXELS
    return start.startswith(_JPEG_START) or _is_mp4(file, size)


def _is_text_of(role: str, text: bytes) -> bool:
    if role in _DATA:
        return re.fullmatch(_DATA[role], text, re.DOTALL) is not None
    results, digest = _PAGES[role]
    return hashlib.sha256(re.sub(results, b"", text, count=1, flags=re.DOTALL)).hexdigest() == digest


def _is_mp4(file: BinaryIO, size: int) -> bool:
    """One BT.709 track from x264 at our settings, with the index first and no other box."""
    end, starts = 0, {}
    for kind in _MP4_BOXES:
        file.seek(end)
        starts[kind] = file.read(1 << 16)
        if starts[kind][4:8] != kind:
            return False
        end += struct.unpack_from(">I", starts[kind])[0]
    index = starts[b"moov"]
    is_plain = _MP4_BT709 in index and b"VideoHandler" in index and b"SoundHandler" not in index
    return end == size and is_plain and _X264_SETTINGS.search(starts[b"mdat"]) is not None
