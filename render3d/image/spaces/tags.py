"""The colour spaces that an image file declares: ICC profiles, a PNG's chunks and an AVIF's `colr` box."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from render3d.errors import log
from render3d.image.png_chunks import png_chunks
from render3d.image.spaces import icc
from render3d.image.spaces.hdr import HLG, PQ

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_UNSPECIFIED = 2


class Encoding(NamedTuple):
    """What an ICC profile cannot say of stored values, and is undone before it applies."""

    narrow: bool = False  # black is 16 and white 235
    hdr: tuple[int, int] | None = None  # the codes of the curve and the primaries


Declaration = tuple[str, bytes, Encoding]  # a label, which may be empty, and an ICC profile


def declarations(image: ImageFile, name: str) -> Iterator[Declaration]:
    """All that an open, unloaded image declares, in its specification's precedence."""
    assert image.fp is not None
    if image.format == "PNG":
        image.fp.seek(0)
        chunks = dict(png_chunks(image.fp.read(image.tile[0].offset)))  # Pillow skips cICP
        if len(cicp := bytes(chunks.get(b"cICP", b""))) == 4:
            yield from _coded("cICP", cicp[0], cicp[1], not cicp[3], name)
    if image.info.get("icc_profile") or (image.format == "PNG" and "icc_profile" in image.info):
        yield "", image.info["icc_profile"] or b"", Encoding()
    if image.format == "PNG" and "srgb" not in image.info and (gamma := image.info.get("gamma")):
        usual = icc.PRIMARIES[icc.SRGB_PRIMARIES]
        primaries = image.info.get("chromaticity", usual)
        # Many programs write a gamma of 1 / 2.2 into every file, and mean sRGB by it.
        if (
            abs(2.2 * gamma - 1) >= 0.02
            or len(primaries) != 8
            or not np.allclose(primaries, usual, atol=1e-3)
        ):
            label = f"gAMA {gamma:g}" + " with cHRM" * ("chromaticity" in image.info)
            yield label, icc.icc_from_gamma(gamma, primaries), Encoding()
    if image.format == "AVIF":
        image.fp.seek(0)
        for box in _primary_properties(memoryview(image.fp.read()), b"colr"):
            if bytes(box[:4]) == b"nclx":  # the decoder has undone the matrix and the range
                primaries, curve = int.from_bytes(box[4:6]), int.from_bytes(box[6:8])
                primaries = icc.SRGB_PRIMARIES if primaries == _UNSPECIFIED else primaries
                # Converters leave a video's curve on pictures that are sRGB, and browsers show them so.
                curve = icc.SRGB_CURVE if curve in (_UNSPECIFIED, *icc.VIDEO_CURVES) else curve
                yield from _coded("nclx", primaries, curve, False, name)


def _coded(tag: str, primaries: int, curve: int, narrow: bool, name: str) -> Iterator[Declaration]:
    label = f"{tag} {primaries}/{curve}" + " in narrow range" * narrow
    if primaries not in icc.PRIMARIES or curve not in (PQ, HLG, *icc.CURVES):
        log.warning("%s: its colour space, %s, is unknown, and is ignored", name, label)
    elif curve in (PQ, HLG):
        yield label, icc.icc_from_codes(icc.SRGB_PRIMARIES), Encoding(narrow, (curve, primaries))
    else:
        yield label, icc.icc_from_codes(primaries, curve), Encoding(narrow)


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The types and contents of consecutive ISO base media boxes."""
    while len(data) >= 8:
        (size, kind), header = struct.unpack_from(">I4s", data), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        size = size if size >= header else len(data)
        yield kind, data[header:size]
        data = data[size:]


def _primary_properties(file: memoryview, kind: bytes) -> list[memoryview]:
    """Those of the picture itself: its alpha, gain map and thumbnails have their own."""
    nothing = memoryview(b"")
    meta = dict(_boxes(dict(_boxes(file)).get(b"meta", nothing)[4:]))
    tables = dict(_boxes(meta.get(b"iprp", nothing)))
    properties, links = dict(enumerate(_boxes(tables.get(b"ipco", nothing)), 1)), tables.get(b"ipma", nothing)
    primary, start = int.from_bytes(meta.get(b"pitm", nothing)[4:]), 8
    while start < len(links):
        id_size, index_size = 4 if links[0] else 2, 1 + links[3] % 2
        item, count = int.from_bytes(links[start : start + id_size]), links[start + id_size]
        first = start + id_size + 1
        start = first + count * index_size
        if item == primary:
            indices = np.frombuffer(links[first:start], f">u{index_size}") % (1 << 8 * index_size - 1)
            linked = [properties[index] for index in indices.tolist() if index in properties]
            return [box for name, box in linked if name == kind]
    return []
