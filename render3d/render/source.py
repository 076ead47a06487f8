"""What writers, batches and golden tests need of whatever makes frames."""

from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Protocol, TypeVar

from render3d.numeric.arrays import Pixels
from render3d.sound.track import Track

Converted = TypeVar("Converted")


class FrameSource(Protocol):
    """Numbered frames, each a pure function of its number. A `Renderer` is one."""

    name: str
    size: tuple[int, int]
    fps: Fraction
    frame_count: int
    animated: bool
    transparent: bool  # some frame may have alpha below 255
    files: tuple[Path, ...]  # that the frames depend on
    audio: tuple[Track, ...]
    compiled: bool  # drawn by kernels, so a writer may compile one too

    def draw(
        self, numbers: Sequence[int], convert: Callable[[int, Pixels], Converted]
    ) -> Generator[Converted, None, None]:
        """Yield `convert(number, pixels)` in the order of `numbers`, in bounded memory.

        `convert` may run on any thread, and owns its pixels. Close the generator to stop early.
        """
