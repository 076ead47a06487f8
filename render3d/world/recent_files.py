"""Images that stay decoded while their files are untouched, since a batch's scenes share them.

What a rasterizer derives from an image lives as long as the image.
"""

import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from render3d.caching import MEGABYTE
from render3d.errors import AssetError
from render3d.image.panorama import Panorama
from render3d.image.reading import check_profile, read_image
from render3d.image.texture import Texture

_BUDGET = 64 * MEGABYTE  # 16 megapixels
_LEAST_BYTES = MEGABYTE  # smaller images are quickly read again
_COARSEST_TICK = 2 * 10**9  # nanoseconds: a file fresher than this could change again, and keep its times

_textures: LRUCache[tuple[object, ...], Texture] = LRUCache(_BUDGET, lambda texture: texture.pixels.nbytes)
_lock = threading.Lock()


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int


def recent_texture(path: Path, stored: bool) -> Texture:
    stamp = _stamp(path, "image")
    key, settled = (path, stored, stamp), abs(time.time_ns() - stamp.modified) > _COARSEST_TICK
    with _lock:
        texture = _textures.get(key)
    if texture is None:
        texture = Texture(read_image(path, stored=stored))
        if settled and _LEAST_BYTES <= texture.pixels.nbytes <= _BUDGET:
            with _lock:
                _textures[key] = texture
    elif not stored:
        check_profile(path)  # each scene gets its own warning
    return texture


def recent_panorama(path: Path) -> Panorama:
    return _last_panorama(path, _stamp(path, "panorama"))


@lru_cache(maxsize=1)
def _last_panorama(path: Path, stamp: _Stamp) -> Panorama:
    from render3d.image.panorama_files import read_panorama

    return read_panorama(path)


def _stamp(path: Path, kind: str) -> _Stamp:
    try:
        status = path.stat()
    except OSError as error:
        raise AssetError(f"{path}: cannot read the {kind}: {error.strerror}") from None
    return _Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
