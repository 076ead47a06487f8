"""Feeding frames, each drawn once, to any number of outputs."""

import os
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from render3d.errors import OutputError, log
from render3d.frozen import frozen
from render3d.numeric.arrays import Pixels
from render3d.output.ownership import Owner, mark_ours, require_ours
from render3d.output.pixels import MATTE_NAME, over_matte
from render3d.output.sequence import SequenceWriter, whole_sequence
from render3d.output.staging import as_write_error, whole_file
from render3d.output.targets import FORMATS, Target
from render3d.output.writer import ClipSpec, Draft, Writer

Convert: TypeAlias = Callable[[int, Pixels], Any]
Draw: TypeAlias = Callable[[Sequence[int], Convert], Generator[Any, None, None]]
"""Yields `convert(number, frame)` for each of the numbers, in order."""
Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of frames done, and the total."""
Inspect: TypeAlias = Callable[[Sequence[Path]], None]
"""Called with each target's finished temporary file, just before they are renamed into place."""


@frozen()
class _Preparation:
    """Every writer's `prepare` as one picklable function. Payloads are keyed by the writer's position."""

    steps: tuple[tuple[Container[int], Callable[[Pixels], Any]], ...]

    def __call__(self, number: int, frame: Pixels) -> dict[int, Any]:
        return {index: step(frame) for index, (numbers, step) in enumerate(self.steps) if number in numbers}


def write_clip(
    clip: ClipSpec,
    targets: Sequence[Target],
    draw: Draw,
    progress: Progress | None = None,
    resume_key: str = "",
    before_publishing: Inspect | None = None,
) -> int:
    """Write `clip` to each target, and return how many frames were drawn.

    A target that holds one frame gets the poster, and a GIF or WebP may drop some.
    With a `resume_key`, a sequence continues from where a failed run with that key stopped.
    """
    with staged(clip, targets, resume_key, before_publishing) as drafts, ExitStack() as cleanup:
        writers = [
            _start(target, draft, clip, cleanup) for target, draft in zip(targets, drafts, strict=True)
        ]
        if clip.audio and (silent := [each.name for each in targets if not FORMATS[each.format].sound]):
            log.info("%s: the audio is left out; only .mp4, .webm and .mov hold sound", ", ".join(silent))
        convert = _Preparation(tuple((writer.numbers, writer.prepare) for writer in writers))
        numbers = [number for number in clip.numbers if any(number in writer.numbers for writer in writers)]
        if numbers:
            drawn = cleanup.enter_context(closing(draw(numbers, convert)))
            for done, (number, payloads) in enumerate(zip(numbers, drawn, strict=True), start=1):
                for index, payload in payloads.items():
                    with as_write_error(targets[index].path):
                        writers[index].write(number, payload)
                if progress:
                    progress(done, len(numbers))
        for target, writer in zip(targets, writers, strict=True):
            with as_write_error(target.path):
                writer.finish()
    return len(numbers)


@contextmanager
def staged(
    clip: ClipSpec, targets: Sequence[Target], resume_key: str = "", before_publishing: Inspect | None = None
) -> Iterator[list[Path]]:
    """A temporary file for each target, or folder for a sequence. They take their places if all goes well."""
    with ExitStack() as stack:
        drafts = []
        for target in targets:
            with as_write_error(target.path):
                _check(target, clip)
                if target.numbering:
                    staging = whole_sequence(target.path, target.numbering, clip, resume_key)
                else:
                    staging = whole_file(target.path)
                drafts.append(stack.enter_context(staging))
        yield drafts
        for target, draft in zip(targets, drafts, strict=True):
            _check_ownership(target, clip)  # again, as drawing may have taken hours
            if target.owner:
                with as_write_error(target.path):
                    mark_ours(draft, target.path, target.owner)
        if before_publishing:
            before_publishing(drafts)


def _check(target: Target, clip: ClipSpec) -> None:
    limit = FORMATS[target.format].max_side
    if max(clip.size) > limit:
        raise OutputError(f"{target.path}: .{target.format} holds at most {limit:,} pixels a side")
    refuse_inputs(target, clip)
    _check_ownership(target, clip)


def refuse_inputs(target: Target, clip: ClipSpec) -> None:
    """Raise `OutputError` if the target is one of the clip's inputs, under any name."""
    inputs = {
        (status.st_dev, status.st_ino) for path in clip.inputs if path.exists() for status in [path.stat()]
    }
    for path in target.files(clip.numbers):
        if os.access(path, os.F_OK) and (path.stat().st_dev, path.stat().st_ino) in inputs:
            raise OutputError(f"{path}: the scene reads this file; choose another name for the output")


def _check_ownership(target: Target, clip: ClipSpec) -> None:
    # The sequence itself is named, so any scene's frames in it may be replaced.
    for path in target.files(clip.numbers):
        require_ours(path, target.owner or Owner("frame"), target.force)


def _start(target: Target, draft: Path, clip: ClipSpec, cleanup: ExitStack) -> Writer:
    kind = FORMATS[target.format]
    module, name = kind.writer.split(".")
    writer_class = getattr(import_module(f"render3d.output.formats.{module}"), name)
    if target.holds_one_frame:
        number = clip.numbers[0] if clip.poster is None else clip.poster
        clip = replace(clip, numbers=range(number, number + 1))
    writer: Writer
    with as_write_error(target.path):
        if target.numbering:
            writer = SequenceWriter(draft, target.numbering, clip, writer_class.prepare)
        else:
            writer = writer_class(Draft(draft, target.name, clip, cleanup))
    if clip.transparent and not kind.alpha:
        log.warning(
            "%s: .%s has no transparency, so %s is behind the scene", target.name, target.format, MATTE_NAME
        )
        writer.prepare = partial(_prepare_opaque, writer.prepare)
    return writer


def _prepare_opaque(prepare: Callable[[Pixels], Any], frame: Pixels) -> Any:
    return prepare(over_matte(frame))
