"""Has glibc keep freed memory for the next frame."""

import functools

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@functools.cache  # a second call would clear real pages
def keep_freed_memory() -> None:
    """Spare frames and numpy's temporaries the page faults of fresh memory, which can double a job's time.

    glibc gives freed memory back to the system in amounts tied to the largest block yet freed, up to 32 MB.
    """
    bytes(31 << 20)


@functools.cache
def undo_eager_trimming() -> None:
    """Dask has glibc give back all freed memory at once, so that every large array costs page faults.

    These are the thresholds that glibc reaches by itself after `keep_freed_memory`.
    """
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
