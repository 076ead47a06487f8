"""Numbered stills. They gather in a hidden folder, and move into place together."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from render3d.errors import log
from render3d.output.staging import locked, refuse_special_file, scratch_folder
from render3d.output.still import SIGNATURE
from render3d.output.targets import Numbering
from render3d.output.writer import Clip, Writer

_SIGNED_BYTES = 64


class SequenceWriter(Writer):
    """Takes whole files as payloads, so any still format's `prepare` serves."""

    def __init__(
        self, pattern: Path, numbering: Numbering, clip: Clip, cleanup: ExitStack, resume_key: str
    ) -> None:
        self._pattern = pattern
        self._numbering = numbering
        self._clip = clip
        self._scratch = cleanup.enter_context(scratch_folder(pattern, resume_key))
        for number, path in self._frames_in(pattern.parent).items():
            if number in clip.numbers:
                refuse_special_file(path)
        # A power cut can leave a renamed file empty.
        done = {number for number, path in self._frames_in(self._scratch).items() if _is_ours(path)}
        self.numbers = set(clip.numbers) - done if done else clip.numbers

    def write(self, number: int, payload: bytes) -> None:
        unfinished = self._scratch / "unfinished"
        unfinished.write_bytes(payload)
        unfinished.replace(self._scratch / self._numbering.name(number))

    def finish(self) -> None:
        # Signals reach only the main thread, which waits here: Ctrl-C cannot leave old and new frames mixed.
        with locked(self._pattern.parent), ThreadPoolExecutor(1) as thread:
            thread.submit(self._publish).result()

    def _publish(self) -> None:
        folder = self._pattern.parent
        for name in map(self._numbering.name, self._clip.numbers):
            (self._scratch / name).replace(folder / name)

        inputs = {path.resolve() for path in self._clip.inputs}
        kept, strangers = 0, []
        for number, path in sorted(self._frames_in(folder).items()):
            if number < self._clip.frame_count:
                kept += number not in self._clip.numbers
            elif _is_ours(path) and path.resolve() not in inputs:
                path.unlink()
            else:
                strangers.append(path)
        if kept:
            log.info("%s: frames kept from an earlier run: %d", self._pattern, kept)
        if strangers:
            others = f" and {len(strangers) - 1} more" if len(strangers) > 1 else ""
            log.warning(
                "%s%s: named like a frame but no part of this sequence; left alone", strangers[0], others
            )

    def _frames_in(self, folder: Path) -> dict[int, Path]:
        numbered = ((self._numbering.number(path.name), path) for path in folder.iterdir())
        return {number: path for number, path in numbered if number is not None}


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(_SIGNED_BYTES)
