"""Atomic writes: a file is made in a hidden folder beside their place, then renamed.

The lock is on that folder, since on an SMB share a lock on the file would shut out its own writer.
"""

import errno
import os
import shutil
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from render3d.errors import OutputError


@contextmanager
def as_write_error(path: Path) -> Iterator[None]:
    """Report an `OSError` as a failure to write `path`."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror or error}") from error


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Hold a folder against other runs, until the block or the process ends.

    Without `wait`, raises `BlockingIOError` if another run holds it.
    """
    if sys.platform == "win32":
        # A scratch folder is removed while it is held, so its lock file lies beside it.
        with _held_open(folder / ".render3d.lock" if wait else folder.with_suffix(".lock"), wait):
            folder.stat()  # its last holder may have removed it
            yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        if not os.path.samestat(os.fstat(handle), folder.stat()):
            raise BlockingIOError  # its last holder removed it, and another run has made it anew
        yield
    finally:
        os.close(handle)


@contextmanager
def _held_open(lock: Path, wait: bool) -> Iterator[None]:
    """Windows cannot lock a folder, but lets no one delete a file that a living process has open."""
    while True:
        try:
            lock.unlink(missing_ok=True)
            file = lock.open("xb")
            break
        except (PermissionError, FileExistsError) as error:
            if not wait:
                raise BlockingIOError from error
            time.sleep(0.05)
    try:
        with file:
            yield
    finally:
        with suppress(OSError):
            lock.unlink()


@contextmanager
def scratch_folder(beside: Path, resume_key: str = "") -> Iterator[Path]:
    """An empty hidden folder of this run's own. What a killed run left for the same output is cleared.

    With a `resume_key`, the folder outlasts a failure, and a run with the same key finds it as it was left.
    """
    with ExitStack() as stack:
        folder = _claim_folder(beside, stack)
        marker = folder / f"key-{resume_key}"
        finished = False
        try:
            if not marker.exists():
                for leftover in list(folder.iterdir()):
                    leftover.unlink()
                if resume_key:
                    marker.touch()
            yield folder
            finished = True
        finally:
            if finished or not resume_key:
                shutil.rmtree(folder, ignore_errors=True)


def _claim_folder(beside: Path, stack: ExitStack) -> Path:
    try:
        beside.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise OSError(errno.ENOTDIR, f"{error.filename} is not a folder") from error
    tag = zlib.crc32(os.fsencode(beside.name))  # the name itself may be as long as a name can be
    for attempt in count():
        folder = beside.with_name(f".render3d-{tag:08x}-{attempt}.part")
        with suppress(FileExistsError):
            folder.mkdir()
        with suppress(BlockingIOError, FileNotFoundError):
            stack.enter_context(locked(folder, wait=False))
            break
    return folder


def refuse_special_file(path: Path) -> None:
    """Also refuses a name that no file can have, which `Path.exists` hides from Python 3.14 on."""
    with as_write_error(path), suppress(FileNotFoundError, NotADirectoryError):
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "not a regular file"
            raise OutputError(f"{path}: cannot write: it is {kind}")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A temporary path to write to. It replaces `path` if the block ends without an error."""
    refuse_special_file(path)
    real = Path(os.path.realpath(path))  # a link stays a link
    with ExitStack() as stack:
        with as_write_error(path):
            folder = stack.enter_context(scratch_folder(real))
        draft = folder / os.urandom(8).hex()  # never a name that a killed run's encoder still has open
        yield draft
        with as_write_error(path):
            with suppress(FileNotFoundError, PermissionError):
                shutil.copymode(real, draft)
            draft.replace(real)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as draft, as_write_error(path):
        draft.write_bytes(content)
