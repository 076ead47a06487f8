"""Images that stay decoded while their files are untouched, since a batch's scenes share them.

What a rasterizer derives from an image lives as long as the image.
"""

import threading
import time
from functools import lru_cache
from itertools import count
from pathlib import Path

from cachetools import LRUCache

from render3d.caching import MEGABYTE
from render3d.errors import AssetError
from render3d.image.panorama import Panorama
from render3d.image.reading import check_profile, read_image
from render3d.image.texture import Texture

_BUDGET = 64 * MEGABYTE  # 16 megapixels
_LEAST_BYTES = MEGABYTE  # smaller images are quickly read again
_COARSEST_TICK = 2  # seconds, of a file system's clock

_serials = count(1)
_textures: LRUCache[tuple[object, ...], Texture] = LRUCache(_BUDGET, lambda texture: texture.pixels.nbytes)
_lock = threading.Lock()


def recent_texture(path: Path, stored: bool) -> Texture:
    key = path, stored, _stamp(path, "image")
    with _lock:
        texture = _textures.get(key)
    if texture is None:
        texture = Texture(read_image(path, stored=stored))
        if _LEAST_BYTES <= texture.pixels.nbytes <= _BUDGET:
            with _lock:
                _textures[key] = texture
    elif not stored:
        check_profile(path)  # each scene gets its own warning
    return texture


def recent_panorama(path: Path) -> Panorama:
    return _last_panorama(path, _stamp(path, "panorama"))


@lru_cache(maxsize=1)
def _last_panorama(path: Path, stamp: tuple[int, ...]) -> Panorama:
    from render3d.image.panorama_files import read_panorama

    return read_panorama(path)


def _stamp(path: Path, kind: str) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError as error:
        raise AssetError(f"{path}: cannot read the {kind}: {error.strerror}") from None
    # A file this fresh could change again and keep its times, so it gets a stamp that matches no other.
    fresh = abs(time.time() - status.st_mtime) < _COARSEST_TICK
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, fresh and next(_serials)
