"""The folder of compiled kernels."""

import functools
import hashlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import llvmlite

from render3d.jit.machine import host_target

_JIT = Path(__file__).parent
_IMPORT = re.compile(r"^from (render3d[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_COMPILER = ("compiler", "lane_memory", "lane_type", "machine", "primitive", "record_type", "shortcuts")
_DIGEST_SIZE = 32


def symbol_name(kernel: Callable[..., None]) -> str:
    return f"render3d_{kernel.__name__}"


@functools.cache
def toolchain_key() -> str:
    """A digest of numba, llvmlite and the target, whatever the time or place of the install."""
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "0")
    key = hashlib.sha256(repr((llvmlite.__version__, host_target(), checked)).encode())
    # Importing numba, or even its metadata, would slow every start.
    numba = importlib.util.find_spec("numba")
    key.update(Path(numba.origin).with_name("_version.py").read_bytes() if numba and numba.origin else b"")
    return key.hexdigest()[:20]


def source_key(kernel: Callable[..., None]) -> str:
    """A digest of our compiler, a kernel's module, and all of ours that it imports, however indirectly."""
    seen, pending = set(), [kernel.__module__]
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += _read_module(name)[1]
    digests = [_compiler_digest(), *(_read_module(name)[0] for name in sorted(seen))]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@functools.cache
def _compiler_digest() -> bytes:
    sources = ((_JIT / f"{name}.py").read_text(encoding="utf-8") for name in _COMPILER)
    return hashlib.sha256("".join(sources).encode()).digest()


@functools.cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """The digest of a module that is loaded, and the modules that it imports at its top level."""
    source = Path(sys.modules[name].__file__ or "").read_text(encoding="utf-8")
    imported = [
        candidate
        for package, names in _IMPORT.findall(source)
        for candidate in (package, *(f"{package}.{each}" for each in re.findall(r"\w+", names)))
    ]
    return hashlib.sha256(source.encode()).digest(), [each for each in imported if each in sys.modules]


def cache_folder() -> Path | None:
    """None for a user without a home folder, as in many containers."""
    if chosen := os.environ.get("RENDER3D_CACHE_DIR"):
        return Path(chosen, "kernels", toolchain_key())
    import platformdirs

    try:
        root = platformdirs.user_cache_path("render3d", appauthor=False)
    except RuntimeError:
        return None
    return root / "kernels" / toolchain_key() if root.is_absolute() else None  # older versions leave a "~"


def fallback_folder() -> Path:
    """A cache among the temporary files. Raises OSError if another user could put machine code there."""
    import tempfile

    if sys.platform == "win32":  # where each user has their own
        return Path(tempfile.gettempdir(), "render3d", toolchain_key())
    root = Path(tempfile.gettempdir(), f"render3d-{os.geteuid()}")
    root.mkdir(0o700, exist_ok=True)
    status = root.lstat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077 or root.is_symlink():
        raise PermissionError(f"{root} is open to other users")
    return root / toolchain_key()


def object_path(folder: Path, kernel: Callable[..., None]) -> Path:
    return folder / f"{kernel.__name__}-{source_key(kernel)}.bin"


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
