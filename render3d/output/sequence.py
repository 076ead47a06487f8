"""Numbered stills. They gather in a hidden folder, and move into place together."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from render3d.errors import log
from render3d.numeric.arrays import Pixels
from render3d.output.ownership import Owner, is_ours, is_sealed, mark_ours, path_from
from render3d.output.staging import as_write_error, locked, scratch_folder
from render3d.output.targets import Numbering
from render3d.output.writer import ClipSpec, Writer


class SequenceWriter(Writer):
    """Fills a folder with the frames that it lacks. `encode` makes a whole file of a frame."""

    def __init__(
        self, folder: Path, numbering: Numbering, clip: ClipSpec, encode: Callable[[Pixels], bytes]
    ) -> None:
        self._owner = _owner(folder.parent, clip)  # `whole_sequence` moves the frames up to there
        self._folder = folder
        self._numbering = numbering
        self.prepare = encode
        # A power cut can leave a renamed file empty.
        done = {
            number for number, path in _frames_in(folder, numbering).items() if is_ours(path, self._owner)
        }
        self.numbers = set(clip.numbers) - done if done else clip.numbers

    def write(self, number: int, payload: bytes) -> None:
        unfinished, path = self._folder / "unfinished", self._folder / self._numbering.name(number)
        unfinished.write_bytes(payload)
        mark_ours(unfinished, path, self._owner)
        unfinished.replace(path)

    def finish(self) -> None:
        """Each frame is complete as soon as it is written."""


@contextmanager
def whole_sequence(pattern: Path, numbering: Numbering, clip: ClipSpec, resume_key: str) -> Iterator[Path]:
    """A folder to write frames to. They replace those of `pattern` if the block ends without an error."""
    with scratch_folder(pattern, resume_key) as scratch:
        yield scratch
        # Signals reach only the main thread, which waits here: Ctrl-C cannot leave old and new frames mixed.
        with as_write_error(pattern), locked(pattern.parent), ThreadPoolExecutor(1) as thread:
            thread.submit(_publish, scratch, pattern, numbering, clip).result()


def _publish(scratch: Path, pattern: Path, numbering: Numbering, clip: ClipSpec) -> None:
    earlier = _frames_in(pattern.parent, numbering)
    for name in map(numbering.name, clip.numbers):
        (scratch / name).replace(pattern.with_name(name))

    inputs = {path.resolve() for path in clip.inputs}
    owner, kept, others = _owner(pattern.parent, clip), 0, []
    for position, (number, path) in enumerate(sorted(earlier.items())):
        if number < clip.frame_count:
            kept += number not in clip.numbers
        # Only an unbroken run from frame 0 shows that a picture without a seal is a frame.
        elif (
            is_ours(path, owner) and (position == number or is_sealed(path)) and path.resolve() not in inputs
        ):
            path.unlink()
        else:
            others.append(path)
    if kept:
        log.info("%s: frames kept from an earlier run: %d", pattern, kept)
    if others:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        log.warning("%s%s: named like a frame but no part of this sequence; left alone", others[0], more)


def _owner(folder: Path, clip: ClipSpec) -> Owner:
    """The frames in a folder belong to their scene's file, which is the first that it reads."""
    return Owner("frame", path_from(folder, clip.inputs[0]) if clip.inputs else "")


def _frames_in(folder: Path, numbering: Numbering) -> dict[int, Path]:
    numbered = ((numbering.number(path.name), path) for path in folder.iterdir())
    return {number: path for number, path in numbered if number is not None}
