"""Loads compiled kernels, having them compiled first if need be.

A warm run needs only llvmlite. Importing numba and going through its own cache would double the time of a
small job.
"""

import ctypes
import functools
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numpy.typing import NDArray

from render3d.errors import Render3dError, log
from render3d.jit.cache import cache_folder, read_object, source_key, symbol_name
from render3d.jit.kernels import Kernel
from render3d.jit.machine import target_machine
from render3d.workers import core_count

_MOST_COMPILERS = 4  # each pays for importing numba
_RETURNED = (0, -2)  # numba's status codes for a value and for None

_addresses: dict[Kernel, int] = {}
_lock = threading.Lock()


def load_kernels(kernels: Iterable[Kernel]) -> None:
    """Ask for all that a frame needs at once, so that they compile side by side."""
    if missing := [kernel for kernel in kernels if kernel not in _addresses]:
        with _lock:
            _load([kernel for kernel in missing if kernel not in _addresses])


def address_of(kernel: Kernel) -> int:
    load_kernels([kernel])
    return _addresses[kernel]


def run(kernel: Kernel, *arguments: NDArray[Any] | int) -> None:
    """Call a kernel, without the GIL. An array stands for its first record."""
    words = [each if isinstance(each, int) else each.ctypes.data for each in arguments]
    result, exception = ctypes.c_void_p(), ctypes.c_void_p()
    function = _prototype(len(words))(address_of(kernel))
    if function(ctypes.byref(result), ctypes.byref(exception), *words) not in _RETURNED:
        raise IndexError(f"{kernel.__name__} went out of bounds")


@functools.cache
def _prototype(argument_count: int) -> Any:
    return ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * argument_count
    )


@functools.cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())


def _object_path(folder: Path, kernel: Kernel) -> Path:
    return folder / f"{kernel.__name__}-{source_key(kernel)}.bin"


def _load(kernels: Sequence[Kernel]) -> None:
    objects = {kernel: read_object(_object_path(cache_folder(), kernel)) for kernel in kernels}
    if absent := [kernel for kernel, code in objects.items() if code is None]:
        objects.update(zip(absent, _compile(absent), strict=True))
    for code in objects.values():
        _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    _addresses.update({kernel: _engine().get_function_address(symbol_name(kernel)) for kernel in kernels})


def _compile(kernels: Sequence[Kernel]) -> list[bytes | None]:
    from filelock import FileLock

    with ExitStack() as stack:
        folder = cache_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            # The workers of a batch all start at once; one compiles for all of them.
            stack.enter_context(FileLock(folder / "lock"))
        except OSError as error:
            log.warning(
                "cannot keep compiled kernels in %s (%s); set RENDER3D_CACHE_DIR", folder, error.strerror
            )
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if absent := [kernel for kernel in kernels if read_object(_object_path(folder, kernel)) is None]:
            log.info("compiling the parts of the rasterizer that this scene needs; later runs reuse them")
            _run_compilers(absent, folder, stack)
        return [read_object(_object_path(folder, kernel)) for kernel in kernels]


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
        command += [f"{kernel.__module__}:{kernel.__name__}", str(_object_path(folder, kernel))]
    settings = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    compiler = stack.enter_context(
        subprocess.Popen(command, env=os.environ | settings, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    )
    stack.callback(compiler.kill)
    return compiler
