"""Fills the kernel cache, by running `compiler.py` in other processes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from render3d.errors import Render3dError, log
from render3d.jit.cache import fallback_folder, object_path, read_object
from render3d.jit.kernels import Kernel
from render3d.workers import core_count, without_forking

_MOST_COMPILERS = 4  # each pays for importing numba


def build_kernels(kernels: Sequence[Kernel], cache: Path | None) -> list[bytes | None]:
    """The object code of each kernel. It is kept in `cache`, or elsewhere if that cannot be written."""
    with ExitStack() as stack:
        trouble = "there is no home folder"
        try:
            folder = cache and _locked(cache, stack)
        except OSError as error:
            folder, trouble = None, f"cannot write to {cache} ({error.strerror})"
        folder = folder or _substitute_folder(trouble, stack)
        if absent := [kernel for kernel in kernels if read_object(object_path(folder, kernel)) is None]:
            if folder != cache:
                log.warning("%s, so compiled kernels go to %s; set RENDER3D_CACHE_DIR", trouble, folder)
            log.info("compiling the parts of the rasterizer that this scene needs; later runs reuse them")
            _run_compilers(absent, folder, stack)
        return [read_object(object_path(folder, kernel)) for kernel in kernels]


def _locked(folder: Path, stack: ExitStack) -> Path:
    """The workers of a batch all start at once; one compiles for all of them."""
    folder.mkdir(parents=True, exist_ok=True)
    with without_forking:  # tempfile has a lock of its own
        tempfile.TemporaryFile(dir=folder).close()
    stack.enter_context(FileLock(folder / "lock"))
    return folder


def _substitute_folder(trouble: str, stack: ExitStack) -> Path:
    with suppress(OSError):
        return _locked(fallback_folder(), stack)
    try:
        return Path(stack.enter_context(tempfile.TemporaryDirectory()))
    except OSError:
        cure = "set RENDER3D_CACHE_DIR to a folder that can be written, or use --raster pillow"
        raise Render3dError(f"{trouble}, and no temporary folder for compiled kernels; {cure}") from None


def _run_compilers(kernels: Sequence[Kernel], folder: Path, stack: ExitStack) -> None:
    count = min(core_count(), len(kernels), _MOST_COMPILERS)
    compilers = [_start_compiler(kernels[share::count], folder, stack) for share in range(count)]
    for compiler in compilers:
        assert compiler.stderr
        complaint = compiler.stderr.read()
        if compiler.wait():
            cause = complaint.decode(errors="replace").strip() or f"exit status {compiler.returncode}"
            raise Render3dError(f"could not compile the rasterizer into {folder}: {cause}")


def _start_compiler(kernels: Sequence[Kernel], folder: Path, stack: ExitStack) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "render3d.jit.compiler"]
    for kernel in kernels:
        command += [f"{kernel.__module__}:{kernel.__name__}", str(object_path(folder, kernel))]
    settings = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    with without_forking:  # a child would hold the compiler's end of the pipes open
        compiler = subprocess.Popen(
            command, env=os.environ | settings, stdin=subprocess.PIPE, stderr=subprocess.PIPE
        )
    stack.enter_context(compiler)
    stack.callback(compiler.kill)
    return compiler
