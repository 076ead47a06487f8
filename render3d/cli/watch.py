"""`render --watch`: render again whenever a file changes."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from render3d.cli.console import say
from render3d.errors import Render3dError
from render3d.watching import FileWatch
from render3d.world.scene import Scene

POLL_SECONDS = 0.15
WAITING = "watching for changes; press Ctrl-C to stop"


def watch_scene(source: Path, load: Callable[[], Scene], write: Callable[[Scene], None]) -> NoReturn:
    """Runs until it is interrupted. A bad edit is reported, and the last good output stays."""
    if not source.is_file():
        raise Render3dError(
            f"{source}: {'is a folder; name a file in it' if source.is_dir() else 'no such file'}"
        )
    watch = FileWatch(source, POLL_SECONDS)
    while True:
        watch.begin()
        try:
            scene = load()
            watch.add((*scene.files, *scene.missing))
            write(scene)
        except Render3dError as error:
            watch.add(error.files)  # before the message, which someone may act on at once
            say(error, WAITING)  # before the neighbours, as it may be going to a file in this folder
            watch.add_neighbours()
        else:
            say(WAITING)
        watch.wait()
