"""The interface of a format's writer, and the descriptions that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

from render3d.numeric.arrays import Pixels
from render3d.sound.track import Track

MAX_LOSS = 16


@dataclass(frozen=True)
class ClipSpec:
    """Describes the frames to be written: their size, rate and numbers."""

    size: tuple[int, int]
    fps: Fraction
    numbers: range
    frame_count: int  # of the whole animation, of which `numbers` may be a part
    transparent: bool = False  # some frame may have alpha below 255
    inputs: tuple[Path, ...] = ()  # files that must not be overwritten
    jobs: int | None = None  # cores that a writer may use; None is all
    audio: tuple[Track, ...] = ()
    compiled: bool = False  # a writer may use kernels, since the frames are drawn with them
    poster: int | None = None  # what a file of one frame gets, if not the first
    loss: int = 0  # up to MAX_LOSS: how much coarser than usual MP4, WebM and WebP are encoded


@dataclass(frozen=True)
class Draft:
    """One output while it is being written."""

    path: Path  # a temporary file, which takes the output's place once it is whole
    name: str  # the output, for messages
    clip: ClipSpec
    cleanup: ExitStack  # unwound however the job ends

    def open(self, path: Path | None = None) -> BinaryIO:
        """A new file, for reading and writing. A writer closes it itself to learn of a failed write."""
        file = (path or self.path).open("w+b")

        @self.cleanup.callback
        def abandon() -> None:
            with suppress(OSError):
                file.close()

        return file


class Writer(ABC):
    """One format. Its constructor takes a `Draft`, and its methods may raise `OSError`."""

    numbers: Container[int]
    """The frames that it takes."""

    prepare: Callable[[Pixels], Any]
    """The work on one frame that needs no other. It runs on the drawing workers, perhaps on another
    machine, so it is thread-safe and picklable. Other writers share the frame: it is left unchanged."""

    @abstractmethod
    def write(self, number: int, payload: Any) -> None:
        """Take what `prepare` made of a frame. Frames come in order."""

    @abstractmethod
    def finish(self) -> None:
        """Complete the file."""
