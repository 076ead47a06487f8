"""Formats that hold one picture."""

from render3d.output.writer import Draft, Writer


class StillWriter(Writer):
    """For a format whose `prepare` is a static method that returns the whole file."""

    def __init__(self, draft: Draft) -> None:
        self.numbers = draft.clip.numbers
        self._file = draft.open()

    def write(self, number: int, payload: bytes) -> None:
        self._file.write(payload)

    def finish(self) -> None:
        self._file.close()
