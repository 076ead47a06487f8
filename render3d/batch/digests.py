"""SHA-256 digests of files and of Python values."""

import hashlib
import os
import stat
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from render3d.workers import core_count

_BLOCK_BYTES = 1 << 20


def text_digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def file_digest(path: Path | str) -> str:
    """Empty for what cannot be read."""
    return _digest(path, _size(path))


def file_digests(paths: Iterable[str]) -> dict[str, str]:
    """The `file_digest` of each, on all cores."""
    waiting = deque(sorted((_size(path), path) for path in dict.fromkeys(paths)))
    digests = {}

    def work(take: Callable[[], tuple[int, str]]) -> None:
        with suppress(IndexError):
            while True:
                size, path = take()
                digests[path] = _digest(path, size)

    # Small files are mostly Python. Only this thread starts on those, so that none waits for the GIL.
    others = [threading.Thread(target=work, args=[waiting.pop], daemon=True) for _ in range(core_count() - 1)]
    try:
        for thread in others:
            thread.start()
        work(waiting.popleft)
    finally:
        waiting.clear()
    for thread in others:
        thread.join()
    return digests


def input_digest(path: Path) -> str:
    """As `file_digest`, but a file that many jobs share is read once a run, unless it is touched."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return _remembered_digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _remembered_digest(path: Path, *stamp: int) -> str:
    return file_digest(path)


def _size(path: Path | str) -> int:
    """Negative for anything but a regular file: reading a pipe might never end."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return -1
    return status.st_size if stat.S_ISREG(status.st_mode) else -1


def _digest(path: Path | str, size: int) -> str:
    if size < 0:
        return ""
    digest = hashlib.sha256()
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            # A block no larger than the file comes from memory already in use, which spares its page faults.
            while block := file.read(min(size, _BLOCK_BYTES) + 1):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()
