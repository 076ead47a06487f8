"""The header of a Draco stream. It is read first, since a few bytes can unpack to any size."""

import io

_MESH, _EDGEBREAKER, _HAS_METADATA = 1, 1, 0x80
_VERSION = b"DRACO\x02\x02"  # the one that glTF prescribes for meshes


def claimed_elements(data: bytes) -> int:
    """A stream's triangles or points; 0 if the header is damaged, which the decoder will say."""
    stream = io.BytesIO(data)
    try:
        *_, kind, method, _, flags = stream.read(11)
        if flags & _HAS_METADATA:
            for _ in range(_number(stream)):
                _number(stream)  # which attribute it describes
                _skip_metadata(stream)
            _skip_metadata(stream)
        if kind != _MESH:
            return int.from_bytes(stream.read(4), "little")
        if method == _EDGEBREAKER:
            stream.read(1)  # how the mesh was traversed
            _number(stream)  # vertices
        return _number(stream) if data.startswith(_VERSION) else 0
    except (ValueError, RecursionError):
        return 0


def _number(stream: io.BytesIO) -> int:
    """A varint: seven bits a byte, lowest first, with the top bit set if more follow."""
    value = 0
    for shift in range(0, 35, 7):
        (byte,) = stream.read(1)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _skip_name(stream: io.BytesIO) -> None:
    (length,) = stream.read(1)
    stream.read(length)


def _skip_metadata(stream: io.BytesIO) -> None:
    for _ in range(_number(stream)):
        _skip_name(stream)
        stream.read(_number(stream))
    for _ in range(_number(stream)):
        _skip_name(stream)
        _skip_metadata(stream)
