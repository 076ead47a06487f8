"""Compiles kernels to object files: `python -m render3d.jit.compiler MODULE:FUNCTION FILE ...`.

This runs as a process of its own, with NUMBA_OPT=0. numba would otherwise optimise each small function again
inside every caller; here it only translates, and each kernel is optimised once, whole.
"""

import functools
import gc
import inspect
import os
import pkgutil
import sys
import threading
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba import njit, types
from numba.extending import typeof_impl

from render3d.jit import lane_memory, lane_type  # noqa: F401 (they register the lanes)
from render3d.jit.cache import save_object, symbol_name
from render3d.jit.machine import target_machine
from render3d.jit.primitive import PRIMITIVES
from render3d.jit.record_type import RecordType


@functools.cache
def _dispatcher(function: FunctionType) -> Any:
    options = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(no_rewrites=True, **options)(function)


@typeof_impl.register(FunctionType)
def _type_of_function(function: FunctionType, _context: Any) -> Any:
    """Whatever Python function a kernel calls is compiled with it, so none needs numba to be imported."""
    return None if function in PRIMITIVES else types.Dispatcher(_dispatcher(function))


def compile_kernel(kernel: FunctionType) -> bytes:
    parameters = inspect.signature(kernel).parameters.values()
    signature = tuple(
        types.int64 if each.annotation is int else RecordType(each.annotation) for each in parameters
    )
    dispatcher = _dispatcher(kernel)
    dispatcher.compile(types.none(*signature))
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    entry = module.get_function(dispatcher.overloads[signature].fndesc.llvm_func_name)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != entry.name:
            value.linkage = "internal"
            if value.is_function:
                value.add_function_attribute("alwaysinline")
    entry.name = symbol_name(kernel)

    # Loops over samples and channels keep their lanes in registers only if unrolled: 2 to 12% a frame.
    llvm.set_option("", "-unroll-threshold=1000")
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False  # the kernels are vector code already
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    return code


def _end_with_parent(pipe: int) -> None:
    """The parent holds the pipe open for as long as it lives."""
    os.read(pipe, 1)
    os._exit(1)


if __name__ == "__main__":
    # On Windows a DLL that starts up, as SciPy's do, touches stdin and would wait for a read of it to end.
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gc.disable()  # a sixth of the time, in a process that is soon gone
    for name, path in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        save_object(Path(path), compile_kernel(pkgutil.resolve_name(name)))
    os._exit(0)
