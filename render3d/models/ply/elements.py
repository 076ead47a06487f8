"""A PLY file's elements, as named columns."""

import re
from collections.abc import Iterator

import numpy as np

from render3d.limits import MAX_PLY_HEADER_BYTES
from render3d.models.checks import ModelError
from render3d.models.files import ModelFiles
from render3d.models.parsing.text import (
    BadNumber,
    parse_numbers,
    utf8_text,
    without_comments,
    word_starts,
    words_a_line,
)
from render3d.models.ply.binary import BinaryRows
from render3d.models.ply.header import BYTE_ORDERS, PlyFile, Property, read_header
from render3d.models.ply.precheck import precheck
from render3d.numeric.arrays import Floats, Ints, joined_ranges

_HEADER_END = re.compile(rb"^[ \t]*end_header[ \t]*(?:\r?\n|\r|\Z)", re.MULTILINE | re.IGNORECASE)


def read_elements(files: ModelFiles) -> PlyFile:
    head = files.read(most=MAX_PLY_HEADER_BYTES)
    is_text = re.search(rb"(?i)format\s+ascii", utf8_text(head[:4096]))
    if not re.match(rb"(?i)\s*ply\s", utf8_text(head[:64])):
        raise ModelError('not a PLY file: it does not start with "ply"')
    end = _HEADER_END.search(utf8_text(head) if is_text else head)
    if not end:
        within = f" within the limit of {MAX_PLY_HEADER_BYTES:,} bytes"
        cause = 'the header has no "end_header"'
        raise ModelError(cause + within if len(head) == MAX_PLY_HEADER_BYTES else f"truncated: {cause}")
    ply = read_header(utf8_text(end.string[: end.start()]))
    precheck(ply, files, end.end())
    data = utf8_text(files.read()) if is_text else files.read()
    if ply.encoding != "ascii":
        rest = _read_stream(ply, memoryview(data)[end.end() :])
        surplus = len(bytes(rest).strip(b"\0 \r\n"))
    else:
        text = without_comments(data[end.end() :] + b"\n")
        starts = word_starts(text)
        try:
            numbers = parse_numbers(text, len(starts))
        except BadNumber as fault:
            fault.line += data.count(b"\n", 0, end.end())
            raise
        widths = words_a_line(text, starts)
        del text, starts
        if np.count_nonzero(widths) == sum(e.count for e in ply.elements.values() if e.properties):
            ply.notes.extend(_read_lines(ply, numbers, widths, data.count(b"\n", 0, end.end()) + 1))
            return ply
        # Rows need not be lines. Once parsed, text is a binary body in which every type is a double.
        surplus = len(_read_stream(ply, numbers.view(np.uint8).data))
    if surplus:
        raise ModelError("inconsistent: there is more data than the header declares")
    return ply


def _read_stream(ply: PlyFile, body: memoryview) -> memoryview:
    """Fill in every element's columns, and return what is left of the body."""
    for element in ply.elements.values():
        stored = element.properties
        if ply.encoding == "ascii":
            stored = {name: Property("d", count_type and "d") for name, (_, count_type) in stored.items()}
        if stored:
            body = body[BinaryRows(element, stored, BYTE_ORDERS[ply.encoding], body).read() :]
    return body


def _read_lines(ply: PlyFile, numbers: Floats, widths: Ints, first_line: int) -> Iterator[str]:
    """Read text that has one row a line. Yields a note on each element whose lines hold too much."""
    lines, line_ends = np.flatnonzero(widths), np.cumsum(widths)
    for element in ply.elements.values():
        if not element.properties:
            continue
        own, lines = lines[: element.count], lines[element.count :]
        ends = line_ends[own]
        places = ends - widths[own]
        for name, (_, count_type) in element.properties.items():
            values = numbers.take(places, mode="clip")
            places += 1
            fits = places <= ends
            if count_type:
                fits &= (values >= 0) & (values <= ends - places) & (np.floor(values) == values)
            if not fits.all():
                cause = f"truncated or inconsistent: this {element.name!r} lacks values for {name!r}"
                raise ModelError(cause, first_line + int(own[fits.argmin()]))
            if count_type:
                lengths = element.lengths[name] = values.astype(np.int64)
                values = numbers.take(joined_ranges(places, lengths))
                places += lengths
            element.columns[name] = values
        if (places < ends).any():
            yield f"each {element.name!r} is read only as far as the header declares, though some hold more"
