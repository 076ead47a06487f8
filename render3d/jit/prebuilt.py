"""The kernels that a release wheel carries, and which of them this machine can run.

Their machine code calls nothing of numba's or llvmlite's, so it holds for any version of either.
"""

import functools
import os
import sys
from pathlib import Path

from render3d.jit.machine import Target, host_target

FOLDER = Path(__file__).with_name("machine_code")

# A system and an architecture, as Python and LLVM name them here: the triple, and CPUs from the best down.
_PLATFORMS = {
    ("linux", "x86_64"): ("x86_64-unknown-linux-gnu", ("x86-64-v4", "x86-64-v3")),
    ("linux", "aarch64"): ("aarch64-unknown-linux-gnu", ("generic",)),
    ("darwin", "aarch64"): ("arm64-apple-macosx11.0.0", ("apple-m1",)),
    ("darwin", "x86_64"): ("x86_64-apple-macosx11.0.0", ("x86-64-v3",)),
    ("win32", "x86_64"): ("x86_64-pc-windows-msvc", ("x86-64-v4", "x86-64-v3")),
}
_V2 = {"cx16", "popcnt", "sahf", "sse3", "ssse3", "sse4.1", "sse4.2"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
_V4 = _V3 | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
_NEEDS = {"x86-64-v4": _V4, "x86-64-v3": _V3}  # the others run on every CPU of their platform

TARGETS = [Target(triple, cpu) for triple, cpus in _PLATFORMS.values() for cpu in cpus]


def folder_name(target: Target) -> str:
    return f"{target.triple}-{target.cpu}"


def best_target(system: str, host: Target) -> Target | None:
    architecture = host.triple.partition("-")[0].replace("arm64", "aarch64")
    triple, cpus = _PLATFORMS.get((system, architecture), ("", ()))
    features = {feature[1:] for feature in host.features.split(",") if feature.startswith("+")}
    suitable = (cpu for cpu in cpus if cpu == host.cpu or _NEEDS.get(cpu, set()) <= features)
    return next((Target(triple, cpu) for cpu in suitable), None)


@functools.cache
def prebuilt_folder() -> Path | None:
    """None for a CPU that no wheel serves, and when array accesses are to be checked."""
    target = best_target(sys.platform, host_target())
    if target is None or os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0":
        return None
    return FOLDER / folder_name(target)
