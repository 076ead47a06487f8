"""The process that compiles kernels to object files, as `building.py` asks it to, a line of JSON for each.

numba only translates a kernel, into LLVM instructions that suit any 64-bit target. They are then optimised
once, whole, for each target.
"""

import functools
import gc
import inspect
import json
import os
import pkgutil
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba import njit, types
from numba.extending import typeof_impl

from render3d.jit import lane_memory, lane_type  # noqa: F401 (they register the lanes)
from render3d.jit.cache import save_object, symbol_name
from render3d.jit.machine import Target, target_machine
from render3d.jit.primitive import PRIMITIVES
from render3d.jit.record_type import RecordType
from render3d.jit.shortcuts import take_shortcuts


@functools.cache
def _dispatcher(function: FunctionType) -> Any:
    options = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(no_rewrites=True, **options)(function)


@typeof_impl.register(FunctionType)
def _type_of_function(function: FunctionType, _context: Any) -> Any:
    """Whatever Python function a kernel calls is compiled with it, so none needs numba to be imported."""
    return None if function in PRIMITIVES else types.Dispatcher(_dispatcher(function))


def _translated(kernel: FunctionType) -> Any:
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
    return module


def _object_code(module: Any, target: Target) -> bytes:
    machine = target_machine(target)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    # Loops over samples and channels keep their lanes in registers only if unrolled: 2 to 12% a frame.
    llvm.set_option("", "-unroll-threshold=1000")
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False  # the kernels are vector code already
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    return code


def _read_requests(pipe: int, requests: SimpleQueue[bytes]) -> None:
    """The parent holds the pipe open for as long as it lives, so this process ends with it."""
    for line in os.fdopen(pipe, "rb"):
        requests.put(line)
    os._exit(1)


def _serve() -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    # On Windows a DLL that starts up, as SciPy's do, touches stdin and would wait for a read of it to end.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_read_requests, args=[pipe, requests], daemon=True).start()
    gc.disable()  # a sixth of the time, in a process that is soon gone
    take_shortcuts()
    while True:
        name, targets = json.loads(requests.get())
        module = _translated(pkgutil.resolve_name(name))
        for path, target in targets.items():
            save_object(Path(path), _object_code(module.clone(), Target(*target)))
        print("\0", flush=True)


if __name__ == "__main__":
    try:
        _serve()
    except BaseException:
        traceback.print_exc()
        os._exit(1)  # a shutdown would wait for the thread that reads
