"""What a PLY header declares."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from render3d.models.checks import ModelError
from render3d.models.parsing.text import decode_file_name
from render3d.numeric.arrays import Ints

_TYPES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"}
_TYPES |= {"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"}
_TYPES |= {"int64": "q", "uint64": "Q", "float": "f", "double": "d", "float32": "f", "float64": "d"}
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
INDEX_NAMES = ("vertex_indices", "vertex_index")


class Property(NamedTuple):
    type: str  # a code of the struct module
    count_type: str | None  # only a list has one


@dataclass
class Element:
    name: str
    count: int
    properties: dict[str, Property] = field(default_factory=dict)
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)  # a list's rows are joined
    lengths: dict[str, Ints] = field(default_factory=dict)  # of each list's rows


class PlyFile(NamedTuple):
    encoding: str
    elements: dict[str, Element]
    textures: list[str]
    notes: list[str]  # oddities that do not spoil the picture


def read_header(text: bytes) -> PlyFile:
    encoding, textures = "", []
    elements: dict[str, Element] = {}
    element = None
    for number, line in enumerate(map(decode_file_name, text.split(b"\n")), 1):
        match line.lower().split():
            case ["format", name, *_] if name in BYTE_ORDERS:
                encoding = name
            case ["comment", "texturefile", _, *_]:
                textures.append(line.split(maxsplit=2)[2])
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count) and name not in elements:
                element = elements[name] = Element(name, int(count))
            case ["property", *kinds, name] if (
                element and name not in element.properties and _property(kinds)
            ):
                element.properties[name] = Property(*_property(kinds))
            case ["format" | "element" | "property", *_]:
                raise ModelError(f"cannot understand the header line {line[:80]!r}", number)
    if not encoding:
        raise ModelError('the header has no "format" line')
    return PlyFile(encoding, elements, textures, [])


def _property(words: list[str]) -> tuple[Any, ...]:
    match words:
        case [kind] if kind in _TYPES:
            return _TYPES[kind], None
        case ["list", count_kind, kind] if count_kind in _TYPES and kind in _TYPES:
            return _TYPES[kind], _TYPES[count_kind]
    return ()
