"""Values whose meaning depends on the rest of the scene: text, colours, files and expressions."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from render3d.limits import MAX_LISTED_PROBLEMS, MAX_TEXT_CHARACTERS
from render3d.scene.colors import parse_color
from render3d.scene.expressions.compiler import Compiled, compile_expression
from render3d.scene.hints import listed, quoted, suggestion
from render3d.scene.params import Params
from render3d.scene.schema.kinds import CssColor, Either, Kind, Row
from render3d.scene.schema.values import Color, Expr
from render3d.scene.table import Table
from render3d.scene.templates import Template

_MOST_NAMES_COMPARED = 1000


class ValidationContext:
    """The state of one validation. Its readers raise a ValueError that says what is wrong."""

    def __init__(self, folder: Path, params: Params, root_folder: str = "") -> None:
        self._folder, self._root_folder = folder, root_folder
        self.params = params
        self._results: dict[tuple[object, ...], Any] = {}
        self._failures = 0
        self.failed_objects = 0
        self.variants = 0
        # By the id of a group's keys, which are held so that it stays theirs, and the file's name.
        self.tables: dict[tuple[int, str | None], tuple[Table, object]] = {}
        self.include: Callable[..., Any]  # set by `Composer`: makes a group of an include
        self.named_files: dict[Path, None] = {}  # found or not

    def read(self, reader: Callable[["ValidationContext", str], Any], text: str) -> Any:
        """Run a reader once for each distinct text."""
        tables = self.params.tables
        key = (reader, text, *tables)
        if key not in self._results or (tables and "$" in text):  # which each row fills in differently
            if self._failures > MAX_LISTED_PROBLEMS:
                # Hints take time to find, and this one would not be shown.
                raise ValueError("not checked")
            try:
                self._results[key] = reader(self, text)
            except ValueError:
                self._failures += 1
                raise
        return self._results[key]

    def text(self, text: str) -> str:
        return self.params.fill(text)

    def template(self, text: str) -> Template:
        template = Template.parse(text, self.text)
        if template.length > MAX_TEXT_CHARACTERS:
            raise ValueError(f"longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        return template

    def color(self, text: str) -> Color:
        return parse_color(self.params.fill(text))

    def file(self, text: str) -> Path:
        written = self.params.fill(text).replace("\\", "/")
        path = self._folder / written
        if self._root_folder and path.is_absolute():
            path = Path(self._root_folder, *path.parts[1:])
        self.named_files[path] = None
        # Unlike Path's, these tests never raise.
        if os.path.isfile(path):  # noqa: PTH113
            return path
        if os.path.exists(path):  # noqa: PTH110
            raise ValueError(f"{quoted(written)} is not a file")
        if "://" in written:
            raise ValueError(f"{quoted(written)} is a URL; download the file and give its path")
        names: list[str] = []
        with suppress(OSError, ValueError):
            names = sorted(each.name for each in islice(path.parent.iterdir(), _MOST_NAMES_COMPARED))
        hint = suggestion(path.name, names, f"paths start from the folder {self._folder.absolute()}")
        raise ValueError(f"there is no file {quoted(written)}; {hint}")

    def compiled(self, text: str) -> Compiled:
        return compile_expression(text, self.params)

    def expression(self, text: str, plain: Kind) -> Expr:
        program, constants, is_color = self.read(ValidationContext.compiled, text)
        wanted = [
            _noun(_width(option)) for option in (plain.options if isinstance(plain, Either) else [plain])
        ]
        given = _noun(None if is_color else len(program.outputs))
        if given not in wanted:
            hint = "; use hsl(), rgb() or mix()" if isinstance(plain, CssColor) else ""
            raise ValueError(f"the expression gives {given}, but this key takes {listed(wanted)}{hint}")
        return Expr(program=program, constants=constants, is_color=is_color)


def _width(kind: Kind) -> int | None:
    return None if isinstance(kind, CssColor) else len(kind.items) if isinstance(kind, Row) else 1


def _noun(width: int | None) -> str:
    return "a colour" if width is None else "a number" if width == 1 else f"a vector of {width}"
