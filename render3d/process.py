"""Process-wide settings, for the command line and its workers. The library leaves its host's alone."""

import functools
import gc
import os
import warnings

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_configured = False


def configure_process() -> None:
    """Set up a process that runs nothing but render3d. Call it before numpy is imported."""
    global _configured
    if _configured:  # a forked worker
        return
    _configured = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on our cores
    # Huge pages would make the peak of memory creep up in a long clip, as arrays land on new ones.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    gc.set_threshold(100_000)  # importing and loading make many lasting objects and few cycles
    # Pillow's size warning is covered by our own limit, and its others are about metadata.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    warnings.filterwarnings("ignore", module="<expression>")  # Python's parser, about its own language
    # glibc keeps freed memory in amounts tied to the largest block yet freed, up to 32 MB. Freeing such a
    # block spares frames and temporaries the page faults of fresh memory, which can double a job's time.
    bytes(31 << 20)


def is_configured() -> bool:
    """Whether this process is render3d's own, so that a library's global settings may be changed."""
    return _configured


@functools.cache
def disable_eager_trimming() -> None:
    """Undo Dask's setting by which glibc returns all freed memory at once, at the cost of page faults.

    These are the thresholds that glibc reaches by itself after `configure_process`.
    """
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
