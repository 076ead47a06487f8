"""KTX2 textures in Basis Universal's codecs, as KHR_texture_basisu has them."""

import struct

import numpy as np

from render3d.errors import AssetError
from render3d.limits import MAX_IMAGE_PIXELS, MAX_TEXTURE_SIDE
from render3d.models.checks import ModelError, check_count
from render3d.numeric.arrays import Pixels

_SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"
_SIZE = struct.Struct("<20xII")
KTX2_HEADER_BYTES = _SIZE.size


def is_ktx2(head: bytes) -> bool:
    return head.startswith(_SIGNATURE) and len(head) >= KTX2_HEADER_BYTES


def require_decoder() -> None:
    from render3d.models.isolation import require_extra

    require_extra("opengl_basisu", "ktx2", "a KTX2 texture")


def ktx2_pixels(head: bytes, label: str) -> int:
    """How many pixels the header claims. Raises if they are past a limit."""
    width, height = map(int, _SIZE.unpack_from(head))
    check_count(max(width, height), MAX_TEXTURE_SIDE, f"pixels in a side of {label}")
    check_count(width * height, MAX_IMAGE_PIXELS, f"pixels in {label}")
    return width * height


def read_ktx2(data: bytes, label: str) -> Pixels:
    """The largest level, as RGBA. Damage is an AssetError, as in `read_image`."""
    from render3d.models.isolation import isolated

    require_decoder()
    try:
        return isolated("KTX2", len(data), _transcode, data)
    except ModelError as error:
        raise AssetError(f"{label}: {error}") from None


def _transcode(data: bytes) -> Pixels:
    import opengl_basisu

    return np.array(opengl_basisu.open(data).transcode("rgba8").data, np.uint8)
