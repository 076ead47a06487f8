"""The folder of compiled kernels."""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from render3d.jit.machine import cpu

_PACKAGE = Path(__file__).parents[1]
# Everything that a kernel can call, and the compiler itself.
_SOURCES = ("jit/*.py", "raster/depth/**/*.py", "post/*.py", "pipeline/*.py", "image/color.py")
_DIGEST_SIZE = 32


def symbol_name(kernel: Callable[..., None]) -> str:
    return f"render3d_{kernel.__name__}"


@functools.cache
def version_key() -> str:
    """Changes with whatever changes the code, and not with the time or place of the install."""
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "0")
    key = hashlib.sha256(repr((llvmlite.__version__, llvm.get_process_triple(), cpu(), checked)).encode())
    for pattern in _SOURCES:
        for source in sorted(_PACKAGE.glob(pattern)):
            key.update(source.read_bytes())
    return key.hexdigest()[:20]


def cache_folder() -> Path:
    root = os.environ.get("RENDER3D_CACHE_DIR") or platformdirs.user_cache_dir("render3d", appauthor=False)
    return Path(root) / "kernels" / version_key()


def save_object(path: Path, code: bytes) -> None:
    """With a digest, by which a reader knows a file that is half written or damaged."""
    path.write_bytes(hashlib.sha256(code).digest() + code)


def read_object(path: Path) -> bytes | None:
    """None if the file is missing or not whole."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    return code if hashlib.sha256(code).digest() == digest else None
