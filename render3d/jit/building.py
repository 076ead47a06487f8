"""Fills the kernel cache, or a wheel's folders, by running `compiler.py` in other processes."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT

from filelock import FileLock

from render3d.errors import Render3dError, log
from render3d.jit.cache import fallback_folder, object_path, read_object
from render3d.jit.kernels import Kernel
from render3d.jit.machine import Target, host_target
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
            _announce()
            compile_kernels(absent, {folder: host_target()})
        return [read_object(object_path(folder, kernel)) for kernel in kernels]


@functools.cache
def _announce() -> None:
    log.info("compiling the parts of the renderer that this scene needs; later runs reuse them")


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


def compile_kernels(kernels: Sequence[Kernel], targets: Mapping[Path, Target]) -> None:
    """Put each kernel in each of the folders, compiled for that folder's target."""
    count, waiting = min(core_count(), len(kernels), _MOST_COMPILERS), iter(list(kernels))
    with ThreadPoolExecutor(count) as pool, ExitStack() as stack:
        compilers = [_start_compiler(stack) for _ in range(count)]
        list(pool.map(functools.partial(_keep_busy, waiting, targets), compilers))


def _start_compiler(stack: ExitStack) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "render3d.jit.compiler"]
    settings = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    with without_forking:  # a child would hold the compiler's end of the pipes open
        compiler = subprocess.Popen(
            command, bufsize=0, env=os.environ | settings, stdin=PIPE, stdout=PIPE, stderr=STDOUT
        )
    stack.enter_context(compiler)
    stack.callback(compiler.kill)
    return compiler


def _keep_busy(
    waiting: Iterator[Kernel], targets: Mapping[Path, Target], compiler: subprocess.Popen[bytes]
) -> None:
    """Give a compiler the next kernel whenever it prints a null, to say that it has finished one."""
    assert compiler.stdin and compiler.stdout
    for kernel in waiting:
        files = {str(object_path(folder, kernel)): target for folder, target in targets.items()}
        request = json.dumps([f"{kernel.__module__}:{kernel.__name__}", files])
        with suppress(OSError):  # it has ended, and its output says why
            compiler.stdin.write(f"{request}\n".encode())
        complaint = b""
        while b"\0" not in (line := compiler.stdout.readline()):
            complaint += line
            if not line:
                cause = complaint.decode(errors="replace").strip() or f"exit status {compiler.wait()}"
                raise Render3dError(
                    f"could not compile {kernel.__name__} into {next(iter(targets))}: {cause}"
                )
