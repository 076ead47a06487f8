"""`render --watch`: render again whenever a file changes."""

import os
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import NoReturn, TypeAlias

from render3d.cli.console import say
from render3d.errors import Render3dError
from render3d.world.scene import Scene

POLL_SECONDS = 0.15
MAX_NEIGHBOURS = 2000
WAITING = "watching for changes; press Ctrl-C to stop"

Stamps: TypeAlias = dict[Path, tuple[int, ...]]


def watch_scene(source: Path, load: Callable[[], Scene], write: Callable[[Scene], None]) -> NoReturn:
    """Runs until it is interrupted. A bad edit is reported, and the last good output stays."""
    if not source.is_file():
        raise Render3dError(f"{source}: no such file")
    files: tuple[Path, ...] = (source,)
    while True:
        before = _stamps(files)  # taken first, so that an edit made during the render is seen
        try:
            scene = load()
            files = (source, *scene.files, *scene.missing)
            seen = {path: before.get(path, stamp) for path, stamp in _stamps(files).items()}
            write(scene)
        except Render3dError as error:
            named = _stamps(error.files)  # before the message, which someone may act on at once
            say(error, WAITING)  # before the other stamps, as it may be going to a file in this folder
            # A scene that does not load may lack a file, so anything near it may be the cure.
            seen = _stamps(islice(_neighbours(source), MAX_NEIGHBOURS)) | named | before
        else:
            say(WAITING)
        _wait_for_change(seen)


def _neighbours(source: Path) -> Iterable[Path]:
    for folder, subfolders, names in os.walk(source.parent):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield Path(folder)  # its time changes when a file is added
        yield from (Path(folder, name) for name in names)


def _wait_for_change(seen: Stamps) -> None:
    while (now := _stamps(seen)) == seen:
        time.sleep(POLL_SECONDS)
    while now != seen:  # and then for quiet: a program may save in several steps
        seen = now
        time.sleep(POLL_SECONDS)
        now = _stamps(seen)


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):  # a scene may name what no file can be called
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
