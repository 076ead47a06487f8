"""STL, binary and ASCII. Its stored normals are often wrong, so they are worked out afresh."""

import re
from collections.abc import Iterator

import numpy as np

from render3d.geometry.welding import distinct, value_keys
from render3d.geometry.winding import paired_sides
from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count, check_numbers
from render3d.models.content import Content, default_surface
from render3d.models.files import ModelFiles
from render3d.models.parsing.assembly import Attribute, assemble, linear_colors, smooth_normals
from render3d.models.parsing.polygons import triangulate
from render3d.models.parsing.repairs import Vertices
from render3d.models.parsing.text import (
    BadNumber,
    kept_pieces,
    parse_numbers,
    utf8_text,
    without_comments,
    word_starts,
)
from render3d.numeric.arrays import Floats, Ints

_HEADER_BYTES = 84
_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])
_BLOCK_BYTES = 1 << 20
_FACET_END = re.compile(rb"endfacet(?=\s)", re.IGNORECASE)


def read(files: ModelFiles) -> Content:
    head, size = files.read(most=4096), files.size()
    is_text = _is_text(head, size)
    corners, colors = (_read_text(utf8_text(files.read())), None) if is_text else _read_binary(files, head)
    if not len(corners):
        raise ModelError("nothing to draw: it has no facets")
    with np.errstate(invalid="ignore"):  # a signalling NaN
        firsts, numbers = distinct(value_keys(corners))
    vertices, faces = Vertices(corners.take(firsts, axis=0), files), numbers.reshape(-1, 3)
    del corners
    if (sound := vertices.sound(faces)) is not None:
        if not sound.any():
            raise ModelError("nothing to draw: every facet has a vertex that is not a finite number")
        faces = faces[sound]
        if colors and colors.choices is not None:
            colors = Attribute(colors.values, colors.choices[sound])
    positions = vertices.positions
    sides = paired_sides(positions, faces.ravel(), np.full(len(faces), 3))
    attributes = {"normals": smooth_normals(positions, faces, sides)} | ({"colors": colors} if colors else {})
    placements = assemble(positions, faces, attributes, [default_surface(bool(colors))], sides=sides)
    return Content("ASCII STL" if is_text else "binary STL", placements, up="z")


def _claimed_count(head: bytes) -> int:
    return int.from_bytes(head[80:_HEADER_BYTES], "little")


def _is_text(head: bytes, size: int) -> bool:
    """Whether the file is ASCII. Binary ones often start with "solid" too, so the size decides first."""
    if size == _HEADER_BYTES + _claimed_count(head) * _RECORD.itemsize:
        return False
    opening = utf8_text(head).lower()
    return b"\0" not in opening and (b"facet" in opening or opening.lstrip().startswith(b"solid"))


def _read_binary(files: ModelFiles, head: bytes) -> tuple[Floats, Attribute | None]:
    if len(head) < _HEADER_BYTES:
        raise ModelError(f"truncated, or not an STL file: it has only {len(head)} bytes")
    held, spare = divmod(files.size() - _HEADER_BYTES, _RECORD.itemsize)
    # Exporters that write to a stream leave the count at zero, and some others pad the end.
    count = _claimed_count(head) or (0 if spare else held)
    length = count * _RECORD.itemsize
    surplus = count < held and any(each.strip(b"\0 \r\n") for each in files.blocks(_HEADER_BYTES + length))
    if count > held or surplus:
        cause = "inconsistent" if surplus else "truncated, or not an STL file"
        raise ModelError(f"{cause}: the header claims {count:,} triangles, but there is data for {held:,}")
    check_count(count, MAX_MODEL_ELEMENTS, "triangles")
    data = files.read(start=_HEADER_BYTES, most=length)
    if len(data) < length:
        raise ModelError("truncated while it was being read")
    records = np.frombuffer(data, _RECORD)
    return records["corners"].reshape(-1, 3), _facet_colors(head[:80], records["color"].copy())


def _facet_colors(header: bytes, codes: Ints) -> Attribute | None:
    """The colours in facets' attribute words, by either convention; None for other exporters' junk."""
    base = header.partition(b"COLOR=")[2][:3]
    flagged = codes >= 0x8000
    if len(base) == 3 and codes.any():  # Materialise: red is lowest, and the flag means the header's colour
        shifts = [0, 5, 10]
    elif len(codes) and flagged.all() and codes.min() != codes.max():  # VisCAM: the flag means a colour
        shifts, base = [10, 5, 0], b""
    else:
        return None
    used, index = np.unique(codes, return_inverse=True)
    palette = (used[:, None] >> shifts & 31) / 31
    if base:
        palette[used >= 0x8000] = np.frombuffer(base, np.uint8) / 255
    return Attribute(linear_colors(palette), index[:, None])


def _read_text(text: bytes) -> Floats:
    tail = text[-4096:].lower()
    if not re.search(rb"end\s?solid", tail.rpartition(b"endloop")[2]):
        raise ModelError('truncated: it does not end with "endsolid"')
    blocks = []
    for start, end in _whole_facets(text):
        block = text[start:end].lower()
        try:
            blocks.append(_read_facets(block))
        except ModelError as fault:
            if isinstance(fault, BadNumber):
                fault.line = block.count(b"\n", 0, block.find(fault.word)) + 1
            fault.line += text.count(b"\n", 0, start) if fault.line else 0
            raise
    check_count(sum(map(len, blocks)) // 3, MAX_MODEL_ELEMENTS, "triangles")
    return np.concatenate(blocks)


def _whole_facets(text: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while cut := _FACET_END.search(text, start + _BLOCK_BYTES):
        yield start, cut.end()
        start = cut.end()
    yield start, len(text)


def _read_facets(text: bytes) -> Floats:
    if b"solid" in text:  # its name may hold any word
        text = re.sub(rb"solid(?:(?!facet\s+normal)[^\n])*", b"", text)
    text = without_comments(text) if b"1.#" in text else text
    text += b" . . . ."
    characters, starts = np.frombuffer(text, np.uint8), word_starts(text)
    initials = characters.take(starts)
    vertices = np.flatnonzero(initials == ord("v"))
    following = initials.take(vertices + 4)
    closes = following == ord("e")
    counts = np.diff(np.flatnonzero(closes), prepend=-1)
    wrong = ~closes & (following != ord("v"))
    wrong[closes] |= counts < 3
    if wrong.any():
        line = text.count(b"\n", 0, starts[vertices[wrong.argmax()]]) + 1
        raise ModelError('a facet needs three lines of "vertex X Y Z", and then "endloop"', line)
    if len(counts) != text.count(b"endfacet"):
        raise ModelError('inconsistent: not every facet has one loop of vertices and its "endfacet"')
    keep = np.zeros(len(starts) - 1, bool)
    keep[vertices[:, None] + np.arange(1, 4)] = True
    corners = parse_numbers(kept_pieces(characters, starts, keep), 3 * len(vertices)).reshape(-1, 3)
    triangles, _ = triangulate(
        check_numbers(np.nan_to_num(corners, posinf=0, neginf=0), "a vertex"), np.arange(len(corners)), counts
    )
    return corners.take(triangles.ravel(), axis=0)
