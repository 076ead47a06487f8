"""Buffer views that meshoptimizer has compressed."""

from collections.abc import Callable

from render3d.limits import MAX_MODEL_FILE_BYTES
from render3d.models.checks import ModelError, check_count
from render3d.models.gltf.json_object import JsonObject

MESHOPT_EXTENSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_MODES = ("ATTRIBUTES", "TRIANGLES", "INDICES")
_FILTERS = ("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR")


def compression_of(view: JsonObject) -> JsonObject | None:
    return next(filter(None, map(view.extension, MESHOPT_EXTENSIONS)), None) if "extensions" in view else None


def decompress_views(
    views: list[JsonObject], stored_bytes: Callable[[JsonObject], memoryview]
) -> dict[JsonObject, bytes]:
    """The contents of all the views that are compressed."""
    from render3d.models.archives import check_unpacked
    from render3d.models.isolation import isolated

    packed = {view: source for view in views if (source := compression_of(view))}
    for view, source in packed.items():
        if source.integer("count") * source.integer("byteStride") != view.integer("byteLength"):
            raise source.fault("inconsistent: count times byteStride is not the view's byteLength")
    stored = sum(source.integer("byteLength") for source in packed.values())
    unpacked = sum(view.integer("byteLength") for view in packed)
    check_count(stored, MAX_MODEL_FILE_BYTES, "bytes in compressed views")
    check_unpacked(unpacked, stored)
    streams = {
        source.place: (
            bytes(stored_bytes(source)),
            source.integer("count"),
            source.integer("byteStride"),
            source.choice("mode", _MODES),
            source.choice("filter", _FILTERS, "NONE"),
        )
        for source in packed.values()
    }
    return dict(zip(packed, isolated("meshopt", unpacked, _decode, streams), strict=True))


def _decode(streams: dict[str, tuple[bytes, int, int, str, str]]) -> list[bytes]:
    import meshopt

    decoded = []
    for place, stream in streams.items():
        try:
            decoded.append(meshopt.decode_gltf_buffer(*stream).tobytes())
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"{place}: the compressed data is damaged: {error}") from None
    return decoded
