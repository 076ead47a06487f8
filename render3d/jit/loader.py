"""Loads compiled kernels, having them compiled first if need be.

A warm run needs only llvmlite. Importing numba and going through its own cache would double the time of a
small job.
"""

import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import llvmlite.binding as llvm
from numpy.typing import NDArray

from render3d.jit.cache import cache_folder, object_path, read_object, symbol_name
from render3d.jit.kernels import Kernel
from render3d.jit.machine import host_target, target_machine
from render3d.jit.prebuilt import prebuilt_folder
from render3d.workers import without_forking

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
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(host_target()))


def _stored_object(kernel: Kernel) -> bytes | None:
    for find_folder in (prebuilt_folder, cache_folder):
        if (folder := find_folder()) and (code := read_object(object_path(folder, kernel))):
            return code
    return None


def _load(kernels: Sequence[Kernel]) -> None:
    with without_forking:
        objects = {kernel: _stored_object(kernel) for kernel in kernels}
        if absent := [kernel for kernel, code in objects.items() if code is None]:
            from render3d.jit.building import build_kernels
    if absent:
        objects.update(zip(absent, build_kernels(absent, cache_folder()), strict=True))
    with without_forking:
        for code in objects.values():
            _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
        _engine().finalize_object()
        _addresses.update({kernel: _engine().get_function_address(symbol_name(kernel)) for kernel in kernels})


def _reset_lock() -> None:
    """A forked child lacks the thread that held the lock. It waits for that compile as any process would."""
    global _lock
    _lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_reset_lock)
