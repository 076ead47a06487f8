"""The container: JSON or GLB, its version and extensions, and the bytes of its buffers."""

import base64
import json
import struct
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote, unquote_to_bytes

from render3d.limits import MAX_GLTF_JSON_OBJECTS
from render3d.models.checks import ModelError, check_count
from render3d.models.files import ModelFiles
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.meshopt import MESHOPT_EXTENSIONS, compression_of, decompress_views

BASISU = "KHR_texture_basisu"
DRACO = "KHR_draco_mesh_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
LIGHTS = "KHR_lights_punctual"
POINTER = "KHR_animation_pointer"
VARIANTS = "KHR_materials_variants"
VISIBILITY = "KHR_node_visibility"
IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", BASISU)
EXTENSIONS = (
    DRACO,
    INSTANCING,
    LIGHTS,
    POINTER,
    VARIANTS,
    VISIBILITY,
    *IMAGE_EXTENSIONS,
    *MESHOPT_EXTENSIONS,
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    # Only credits and the like, which no picture shows.
    "KHR_xmp",
    "KHR_xmp_json_ld",
)


class Document:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.is_binary = files.read(most=4) == b"glTF"
        text, self._binary_place = _glb_chunks(files) if self.is_binary else (files.read(), None)
        self.root = JsonObject(_parse(text))
        version = self.root.child("asset").text("version")
        if version.partition(".")[0] != "2" or self.root.child("asset").text("minVersion", "2.0") != "2.0":
            raise ModelError(f"glTF version {version!r} is not supported; convert it to 2.0")
        if lacking := [name for name in self.root.array("extensionsRequired") if name not in EXTENSIONS]:
            raise ModelError(
                f"it requires an extension that is not supported: {', '.join(map(repr, lacking))}"
            )
        self.ignore_unknown(self.root.array("extensionsUsed"))
        self.lights = self.root.extension(LIGHTS).children("lights")
        self.variants = [each.text("name", "") for each in self.root.extension(VARIANTS).children("variants")]
        self._lists: dict[str, list[JsonObject]] = {}
        self._buffers: dict[int, memoryview] = {}
        self._buffer_files: dict[object, bytes] = {}

    def __getitem__(self, name: str) -> list[JsonObject]:
        """One of the top-level lists."""
        if name not in self._lists:
            self._lists[name] = self.root.children(name)
        return self._lists[name]

    def ignore_unknown(self, extensions: Iterable[object]) -> None:
        for name in extensions:
            if name not in EXTENSIONS:
                self.files.ignore(f"extension {name!r:.200}")

    def view_bytes(self, view: JsonObject) -> memoryview:
        return memoryview(self._decompressed[view]) if compression_of(view) else self._stored_bytes(view)

    @cached_property
    def _decompressed(self) -> dict[JsonObject, bytes]:
        return decompress_views(self["bufferViews"], self._stored_bytes)

    def _stored_bytes(self, view: JsonObject) -> memoryview:
        number = view.index("buffer", self["buffers"])
        if number not in self._buffers:
            self._buffers[number] = self._read_buffer(self["buffers"][number])
        start, length = view.integer("byteOffset", 0), view.integer("byteLength")
        if start + length > len(self._buffers[number]):
            raise view.fault(f"it ends at byte {start + length:,}, past the end of buffers[{number}]")
        return self._buffers[number][start : start + length]

    def _read_buffer(self, buffer: JsonObject) -> memoryview:
        data = embedded_bytes(buffer) if "uri" in buffer or not self._binary_place else self._binary_chunk
        if data is None:
            path = self.files.locate(self.file_name(buffer), "buffer")
            if path.resolve() not in self._buffer_files:
                self._buffer_files[path.resolve()] = self.files.read(path)
            data = self._buffer_files[path.resolve()]
        if (claimed := buffer.integer("byteLength")) > len(data):
            raise buffer.fault(f"truncated: it should have {claimed:,} bytes, but has {len(data):,}")
        return memoryview(data)

    @cached_property
    def _binary_chunk(self) -> bytes:
        start, size = self._binary_place or (0, 0)
        return self.files.read(start=start, most=size)

    def file_name(self, item: JsonObject) -> str:
        """The decoded `uri`, unless only the name as written exists: some exporters do not escape "%"."""
        uri = item.text("uri")
        return (
            uri if "%" in uri and not self.files.find(unquote(uri)) and self.files.find(uri) else unquote(uri)
        )


def embedded_bytes(item: JsonObject) -> bytes | None:
    """The contents of the item's `uri`, if that is a data URI."""
    uri = item.text("uri")
    if uri[:5].lower() != "data:":
        return None
    header, _, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
    except ValueError:
        raise item.fault("the base64 data is damaged or truncated", "uri") from None


def _parse(text: bytes) -> object:
    check_count(text.count(b"{"), MAX_GLTF_JSON_OBJECTS, "JSON objects")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ModelError(f"not valid JSON at column {error.colno}: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise ModelError(f"neither GLB nor valid JSON: {error}") from None


def _glb_chunks(files: ModelFiles) -> tuple[bytes, tuple[int, int] | None]:
    """The JSON, and the start and size of the binary data, which waits until the JSON is found sound."""
    header, file_size = files.read(most=20), files.size()
    if len(header) < 20:
        raise ModelError(f"truncated: it has only {len(header)} bytes")
    version, length = struct.unpack_from("<II", header, 4)
    if version != 2:
        raise ModelError(f"GLB version {version} is not supported; convert it to glTF 2.0")
    if length > file_size:
        raise ModelError(f"truncated: the header claims {length:,} bytes, but the file has {file_size:,}")
    chunks: dict[bytes, tuple[int, int]] = {}
    offset = 12
    for _ in range(2):  # JSON is the first chunk, and binary data can only be the second
        if offset + 8 <= length:
            header = files.read(start=offset, most=8)
            size = int.from_bytes(header[:4], "little")
            if offset + 8 + size > file_size:
                raise ModelError(f"truncated: a chunk of {size:,} bytes runs past the end of the file")
            chunks[header[4:]] = offset + 8, size
            offset += 8 + size
    if b"JSON" not in chunks:
        raise ModelError("the GLB file has no JSON chunk")
    start, size = chunks[b"JSON"]
    return files.read(start=start, most=size).rstrip(b"\0"), chunks.get(b"BIN\0")
