"""Accessors as arrays: interleaved, sparse, normalised or Draco-compressed."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.limits import MAX_GLTF_NUMBERS
from render3d.models.checks import check_count, check_numbers
from render3d.models.gltf.document import DRACO, Document
from render3d.models.gltf.draco import claimed_elements
from render3d.models.gltf.json_object import JsonObject
from render3d.models.parsing.repairs import Vertices
from render3d.numeric.arrays import Floats, Ints

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_INDEX_COMPONENTS = (5121, 5123, 5125)
_FREE_ZEROS = 2**20  # an accessor with no data of its own is all zeros
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    """Reads accessors. Each method takes the one that `owner[key]` refers to, as (count, width)."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._items = document["accessors"]
        self._stored: dict[int, NDArray[Any]] = {}
        self._vertices: dict[int, Vertices] = {}
        self._floats: dict[int, Floats] = {}
        # Any number of accessors may cover the same bytes, so the file's size does not bound their sum.
        check_count(
            sum(3 * item.integer("count") for item in self._items), MAX_GLTF_NUMBERS, "numbers in accessors"
        )

    def count(self, owner: JsonObject, key: str) -> int:
        return owner.follow(key, self._items).integer("count")

    def has_data(self, owner: JsonObject, key: str) -> bool:
        item = owner.follow(key, self._items)
        return "bufferView" in item or "sparse" in item or owner.index(key, self._items) in self._stored

    def floats(self, owner: JsonObject, key: str, types: Collection[str], *, checked: bool = True) -> Floats:
        number, item = self._typed(owner, key, types)
        if number not in self._floats:
            stored = self._read(number)
            values = stored.astype(np.float32, copy=False)
            if stored.dtype.kind != "f" and item.flag("normalized"):
                values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1)
            if not checked:
                return values
            self._floats[number] = check_numbers(values, item.place)
        return self._floats[number]

    def vertices(self, attributes: JsonObject) -> Vertices:
        number, item = self._typed(attributes, "POSITION", ["VEC3"])
        if number not in self._vertices:
            stored = self.floats(attributes, "POSITION", ["VEC3"], checked=False)
            self._vertices[number] = Vertices(stored, self._document.files, item.place)
        return self._vertices[number]

    def integers(self, owner: JsonObject, key: str, types: Collection[str]) -> Ints:
        number, item = self._typed(owner, key, types)
        item.choice("componentType", _INDEX_COMPONENTS)
        values = self._read(number)
        if values.dtype.kind == "f":
            raise item.fault("expected whole numbers")
        return values

    def _typed(self, owner: JsonObject, key: str, types: Collection[str]) -> tuple[int, JsonObject]:
        number = owner.index(key, self._items)
        self._items[number].choice("type", types)
        return number, self._items[number]

    def _read(self, number: int) -> NDArray[Any]:
        if number in self._stored:
            return self._stored[number]
        item, files = self._items[number], self._document.files
        dtype = np.dtype(_COMPONENTS[item.choice("componentType", _COMPONENTS)])
        shape = item.integer("count"), _WIDTHS[item.choice("type", _WIDTHS)]
        if "bufferView" in item:
            values = self._view(item, dtype, shape)
        elif shape[0] <= max(files.bytes_read, files.size(), _FREE_ZEROS):
            values = np.zeros(shape, dtype)
        else:
            raise item.fault(f"inconsistent: it claims {shape[0]:,} values, more than the file has bytes")
        if sparse := item.child("sparse"):
            count, indices = sparse.integer("count"), sparse.child("indices")
            index_type = np.dtype(_COMPONENTS[indices.choice("componentType", _INDEX_COMPONENTS)])
            rows = self._view(indices, index_type, (count, 1))[:, 0]
            if count and rows.max() >= len(values):
                raise indices.fault(f"index {rows.max()} is out of range, as there are only {len(values):,}")
            values = np.array(values) if "bufferView" in item else values
            values[rows] = self._view(sparse.child("values"), dtype, (count, shape[1]))
        self._stored[number] = values
        return values

    def _view(self, item: JsonObject, dtype: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        view = item.follow("bufferView", self._document["bufferViews"])
        data, offset = self._document.view_bytes(view), item.integer("byteOffset", 0)
        row_size = shape[1] * dtype.itemsize
        stride = view.integer("byteStride", 0) or row_size
        if stride < row_size:
            raise view.fault(f"{stride} is less than the {row_size} bytes of {item.place}", "byteStride")
        if not shape[0]:
            return np.zeros(shape, dtype)
        if (end := offset + stride * (shape[0] - 1) + row_size) > len(data):
            raise item.fault(
                f"its {shape[0]:,} values need {end:,} bytes, but {view.place} has {len(data):,}"
            )
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def decompress(self, primitive: JsonObject, faces: int) -> None:
        """Make a Draco-compressed primitive's accessors readable. They claim this many `faces`."""
        extension = primitive.extension(DRACO)
        if not extension:
            return
        import DracoPy

        data = bytes(self._document.view_bytes(extension.follow("bufferView", self._document["bufferViews"])))
        too_many = extension.fault("inconsistent: it holds more triangles or points than its accessors claim")
        if claimed_elements(data) > faces:
            raise too_many
        try:
            decoded = DracoPy.decode(data)
        except MemoryError:
            raise
        except Exception as error:  # DracoPy raises its own types, and whatever its C++ core does.
            raise extension.fault(f"the compressed data is damaged: {error}") from None
        arrays = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
        attributes, ids = primitive.child("attributes"), extension.child("attributes")
        for name in ids.fields:
            if name in attributes:
                number, item = self._typed(attributes, name, _WIDTHS)
                values = arrays.get(ids.integer(name))
                if values is None or values.shape[1:] != (_WIDTHS[item.text("type")],):
                    raise ids.fault("the compressed data has no such attribute", name)
                self._stored[number] = values
        if "indices" in primitive and hasattr(decoded, "faces"):
            if np.size(decoded.faces) > self.count(primitive, "indices"):
                raise too_many
            self._stored[primitive.index("indices", self._items)] = np.reshape(decoded.faces, (-1, 1))
