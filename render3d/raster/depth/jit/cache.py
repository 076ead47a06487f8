"""The folder of compiled kernels, and the CPU that they are compiled for."""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import platformdirs

_PACKAGE = Path(__file__).parents[3]
# Everything that a kernel can call, and the compiler itself.
_SOURCES = ("raster/depth/**/*.py", "raster/*.py", "pipeline/*.py", "geometry/color.py")
_DIGEST_SIZE = 32


def symbol_name(kernel: Callable[..., None]) -> str:
    return f"render3d_{kernel.__name__}"


@functools.cache
def _cpu() -> tuple[str, str]:
    """numba's own variables choose the CPU; a named one brings its own features."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name else llvm.get_host_cpu_features().flatten())
    return name or llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = _cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=2, codemodel="jitdefault", jit=True)


@functools.cache
def version_key() -> str:
    """Changes with whatever changes the code, and not with the time or place of the install."""
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "0")
    key = hashlib.sha256(repr((llvmlite.__version__, llvm.get_process_triple(), _cpu(), checked)).encode())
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
