"""Waiting for a change in any of the files that a scene uses."""

import os
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import TypeAlias

MAX_NEIGHBOURS = 2000
_SECONDS_A_FILE = 1e-4  # at least, between two looks, so that watching many files takes little of a core

Stamps: TypeAlias = dict[Path, tuple[int, ...]]


class FileWatch:
    """Polls a scene's files. Each round is `begin`, a load, `add` of what that read, and `wait`."""

    def __init__(self, source: Path, poll_seconds: float) -> None:
        self._source, self._poll_seconds = source, poll_seconds
        self._files = {source}
        self._before: Stamps = {}
        self._seen: Stamps = {}

    def begin(self) -> set[Path]:
        """Call it before reading, so that an edit made meanwhile is seen. Gives the files that changed."""
        last = self._seen
        self._before, self._seen, self._files = _stamps(self._files), {}, set()
        self.add([self._source])
        return {path for path, stamp in self._before.items() if stamp != last.get(path)}

    def add(self, files: Iterable[Path]) -> None:
        """Another thread may be waiting meanwhile."""
        stamps = {path: self._before.get(path, stamp) for path, stamp in _stamps(files).items()}
        self._seen, self._files = stamps | self._seen, self._files | stamps.keys()

    def add_neighbours(self) -> None:
        """A scene that does not load may lack a file, so anything near it may be the cure."""
        self.add(self._before)
        self._seen = _stamps(islice(_neighbours(self._source), MAX_NEIGHBOURS)) | self._seen

    def wait(self, pause: Callable[[float], object] = time.sleep) -> None:
        """Until a file has changed, or `pause` returns something true."""
        while (now := _stamps(seen := self._seen)) == seen:
            if pause(max(self._poll_seconds, len(seen) * _SECONDS_A_FILE)):
                return
        # And then for quiet: a program may save in several steps.
        while now != seen and not pause(self._poll_seconds):
            seen, now = now, _stamps(now)


def _neighbours(source: Path) -> Iterable[Path]:
    for folder, subfolders, names in os.walk(source.parent):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield Path(folder)  # its time changes when a file is added
        yield from (Path(folder, name) for name in names)


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):  # a scene may name what no file can be called
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
