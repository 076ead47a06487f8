"""Numbered stills. They gather in a hidden folder, and move into place together."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from render3d.errors import log
from render3d.numeric.arrays import Pixels
from render3d.output.signature import is_signed
from render3d.output.staging import blaming, locked, refuse_special_file, scratch_folder
from render3d.output.targets import Numbering
from render3d.output.writer import Clip, Writer


class SequenceWriter(Writer):
    """Fills a folder with the frames that it lacks. `encode` makes a whole file of a frame."""

    def __init__(
        self, folder: Path, numbering: Numbering, numbers: range, encode: Callable[[Pixels], bytes]
    ) -> None:
        self._folder = folder
        self._numbering = numbering
        self.prepare = encode
        # A power cut can leave a renamed file empty.
        done = {number for number, path in _frames_in(folder, numbering).items() if is_signed(path)}
        self.numbers = set(numbers) - done if done else numbers

    def write(self, number: int, payload: bytes) -> None:
        unfinished = self._folder / "unfinished"
        unfinished.write_bytes(payload)
        unfinished.replace(self._folder / self._numbering.name(number))

    def finish(self) -> None:
        """Each frame is complete as soon as it is written."""


@contextmanager
def whole_sequence(pattern: Path, numbering: Numbering, clip: Clip, resume_key: str) -> Iterator[Path]:
    """A folder to write frames to. They replace those of `pattern` if the block ends without an error."""
    with scratch_folder(pattern, resume_key) as scratch:
        for number, path in _frames_in(pattern.parent, numbering).items():
            if number in clip.numbers:
                refuse_special_file(path)
        yield scratch
        # Signals reach only the main thread, which waits here: Ctrl-C cannot leave old and new frames mixed.
        with blaming(pattern), locked(pattern.parent), ThreadPoolExecutor(1) as thread:
            thread.submit(_publish, scratch, pattern, numbering, clip).result()


def _publish(scratch: Path, pattern: Path, numbering: Numbering, clip: Clip) -> None:
    for name in map(numbering.name, clip.numbers):
        (scratch / name).replace(pattern.with_name(name))

    inputs = {path.resolve() for path in clip.inputs}
    kept, strangers = 0, []
    for number, path in sorted(_frames_in(pattern.parent, numbering).items()):
        if number < clip.frame_count:
            kept += number not in clip.numbers
        elif is_signed(path) and path.resolve() not in inputs:
            path.unlink()
        else:
            strangers.append(path)
    if kept:
        log.info("%s: frames kept from an earlier run: %d", pattern, kept)
    if strangers:
        others = f" and {len(strangers) - 1} more" if len(strangers) > 1 else ""
        log.warning("%s%s: named like a frame but no part of this sequence; left alone", strangers[0], others)


def _frames_in(folder: Path, numbering: Numbering) -> dict[int, Path]:
    numbered = ((numbering.number(path.name), path) for path in folder.iterdir())
    return {number: path for number, path in numbered if number is not None}
