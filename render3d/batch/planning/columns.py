"""Matches a table's columns to the params of scenes, before any scene is loaded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from render3d.batch.planning.names import fields_of
from render3d.errors import Render3dError, log
from render3d.limits import MAX_SCENE_FILE_BYTES
from render3d.scene import SCENE_SUFFIXES
from render3d.scene.reading.tables import Row, has_decimal_commas, read_table, with_decimal_point
from render3d.textfiles import read_text

_PLACEHOLDER = re.compile(r"(?<!\$)\$\{\s*([^{}]*?)\s*\}")
_EXPRESSION = re.compile(r"""\bexpr["']?\s*:([^}\r\n]*)""")


class _SceneParams(NamedTuple):
    names: list[str]  # under `params`, or in a ${...}
    numeric: set[str]
    in_expressions: set[str]  # any word of one, as a column may set a param that only they name


class Table:
    """The rows of a table, as each scene is to get them."""

    def __init__(
        self, path: Path, sources: Sequence[Path], overrides: Sequence[str] = (), template: str | None = None
    ) -> None:
        self._path = path
        self._params = {source: _params_of(source, overrides) for source in sources}
        names = list(dict.fromkeys(name for params in self._params.values() for name in params.names))
        fields = fields_of(template or "")
        self.rows = read_table(path, [*names, *(field for field in fields if field not in ("scene", "row"))])
        self._columns = list(dict.fromkeys(column for row in self.rows for column in row))
        self._report_unused(names, fields)

    def rows_for(self, source: Path) -> Iterator[tuple[Row, tuple[str, ...]]]:
        """Each row and its problems. Columns are spelt as the scene's params, and decimals with points."""
        params = self._params[source]
        spelling = self._spelling(params.names)
        rows = [{spelling.get(column, column): cell for column, cell in row.items()} for row in self.rows]
        numbers = [
            {name: cell for name, cell in row.items() if name in params.numeric and isinstance(cell, str)}
            for row in rows
        ]
        has_commas = has_decimal_commas(cell for cells in numbers for cell in cells.values())
        for row, cells in zip(rows, numbers, strict=True):
            problems = []
            for name, cell in cells.items() if has_commas else ():
                try:
                    row[name] = with_decimal_point(cell)
                except ValueError as error:
                    problems.append(f"{self._path}: {name}: {error}")
            yield row, tuple(problems)

    def _spelling(self, names: Sequence[str]) -> dict[str, str]:
        """The param for each column that differs from one only in letter case."""
        spelling = {}
        for name in names:
            alike = [
                each for each in self._columns if each.casefold() == name.casefold() and each not in names
            ]
            if alike and name not in self._columns:
                if len(alike) > 1:
                    raise Render3dError(
                        f"{self._path}: {alike[0]!r} and {alike[1]!r} both set the param {name!r}"
                    )
                spelling[alike[0]] = name
        return spelling

    def _report_unused(self, names: Sequence[str], fields: Sequence[str]) -> None:
        spelling = {
            column: name
            for params in self._params.values()
            for column, name in self._spelling(params.names).items()
        }
        used = {*names, *spelling}.union(*(params.in_expressions for params in self._params.values()))
        in_name = {field.casefold() for field in fields}
        unused = [
            column for column in self._columns if column not in used and column.casefold() not in in_name
        ]
        unset = [name for name in names if name not in (*self._columns, *spelling.values())]
        if unused:
            notice = f"{self._path}: no param has the name of the column {', '.join(map(repr, unused))}"
            if unset:
                log.warning("%s, and no column sets %s", notice, ", ".join(map(repr, unset)))
            else:
                log.info("%s", notice)


def _params_of(source: Path, overrides: Sequence[str]) -> _SceneParams:
    """A scene that cannot be read has none here, and its jobs will say why."""
    from render3d.scene.composer import Composer
    from render3d.scene.data import SceneData
    from render3d.scene.reading.files import read_file
    from render3d.scene.reading.scalars import meaning
    from render3d.scene.shots import ShotReader

    declared, text = {}, "\n".join(overrides)
    if source.suffix.lower() in SCENE_SUFFIXES:
        with suppress(Render3dError):
            file, composer = SceneData(read_file(source), source), Composer()
            declared = ShotReader(composer).declared_params(file, (source,)) | file.params()
            for path in (source, *composer.files):
                text += "\n" + read_text(path, "scene", MAX_SCENE_FILE_BYTES)
    return _SceneParams(
        list(dict.fromkeys([*map(str, declared), *_PLACEHOLDER.findall(text)])),
        {name for name, value in declared.items() if type(meaning(value)) in (int, float)},
        {word for expression in _EXPRESSION.findall(text) for word in re.findall(r"\w+", expression)},
    )
