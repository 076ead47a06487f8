"""Reading the text files that people write: scenes, mazes and tables."""

import json
from pathlib import Path

from render3d.errors import Problem, Render3dError


class UnreadableText(Render3dError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def read_text(path: Path, what: str, max_bytes: int, *, if_large: str = "", save_as: str = "UTF-8") -> str:
    """`what` names the file in messages. `if_large` and `save_as` are the cures that they offer."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise UnreadableText(Problem(f"cannot read the {what}: {error.strerror}", str(path))) from None
    if len(content) > max_bytes:
        message = f"larger than the limit of {max_bytes // 2**20} MiB" + (if_large and f"; {if_large}")
        raise UnreadableText(Problem(message, str(path)))
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"not UTF-8 or UTF-16 text; save the file as {save_as}"
        raise UnreadableText(Problem(message, str(path), line)) from None
