"""The systems and CPUs that kernels are compiled for."""

import functools
import os
from typing import Any, NamedTuple

import llvmlite.binding as llvm


class Target(NamedTuple):
    triple: str  # LLVM's name for an architecture and a system, which set the calling convention
    cpu: str
    features: str = ""


@functools.cache
def host_target() -> Target:
    """numba's own variables choose the CPU; a named one brings its own features."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name else llvm.get_host_cpu_features().flatten())
    return Target(llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features)


def target_machine(target: Target) -> Any:
    if target.triple == llvm.get_process_triple():
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    else:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
    # LLVM loads only ELF on Windows. llvmlite would ask for it by the host's system, and not the target's.
    triple = target.triple + "-elf" * ("windows" in target.triple)
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=target.cpu, features=target.features, opt=2, codemodel="large", jit=True
    )
