"""The CPU that kernels are compiled for."""

import functools
import os
from typing import Any

import llvmlite.binding as llvm


@functools.cache
def cpu() -> tuple[str, str]:
    """numba's own variables choose the CPU; a named one brings its own features."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name else llvm.get_host_cpu_features().flatten())
    return name or llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=2, codemodel="jitdefault", jit=True)
