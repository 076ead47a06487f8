"""Tables, for `rows` and `batch --params`: CSV as spreadsheets save it, or a JSON list of objects."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import Any, TypeAlias

from render3d.errors import Render3dError, log
from render3d.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from render3d.textfiles import read_text

Row: TypeAlias = dict[str, Any]

_MOST_JSON_OBJECTS = 10 * MAX_TABLE_ROWS  # ends the parsing of a huge table early
_MOST_TITLE_LINES = 100
_DELIMITERS = "\t;,"
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


class Rows(list[Row]):
    """A table's rows and, if it is CSV, the line on which each ends."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.lines: list[int] = []


def read_table(path: Path, names: Collection[str] = (), most_rows: int = MAX_TABLE_ROWS) -> Rows:
    """CSV cells stay text, and its header is the first row that holds one of `names`, in any letter case."""
    text = read_text(path, "table", MAX_TABLE_BYTES, save_as='"CSV UTF-8"')
    is_json = path.suffix.lower() == ".json"
    rows = _json_rows(text, path, most_rows) if is_json else _csv_rows(text, path, names, most_rows)
    if not rows:
        raise Render3dError(f"{path}: the table has no rows")
    return rows


def has_decimal_commas(numbers: Iterable[str]) -> bool:
    return any(map(_DECIMAL_COMMA.fullmatch, numbers))


def with_decimal_point(cell: str) -> str:
    """A number of a table that has decimal commas. Raises a ValueError if it can be read in two ways."""
    decimal = cell.replace(",", ".")
    if _MAYBE_THOUSANDS.fullmatch(cell):
        plain = decimal.rstrip("0").rstrip(".") if decimal.endswith("0") else f"{decimal}0"
        raise ValueError(f"{cell} may be thousands or a decimal; write {re.sub('[,.]', '', cell)} or {plain}")
    return decimal if _DECIMAL_COMMA.fullmatch(cell) else cell


def _too_many_rows(path: Path, most_rows: int) -> Render3dError:
    return Render3dError(f"{path}: more than the limit of {most_rows:,} rows")


def _json_rows(text: str, path: Path, most_rows: int) -> Rows:
    objects = count(1)

    def without_repeats(pairs: list[tuple[str, Any]]) -> Row:
        if next(objects) > _MOST_JSON_OBJECTS:
            raise _too_many_rows(path, most_rows)
        row = dict(pairs)
        if len(row) < len(pairs):
            _refuse_repeats([name for name, _ in pairs], str(path))
        return row

    try:
        rows = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise Render3dError(f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except ValueError:
        raise Render3dError(f"{path}: a number has too many digits") from None
    except RecursionError:
        raise Render3dError(f"{path}: nested too deeply") from None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Render3dError(f'{path}: expected a list of objects, such as [{{"name": "Ada"}}]')
    if len(rows) > most_rows:
        raise _too_many_rows(path, most_rows)
    # A number keeps its spelling, as in CSV: a price of 1.10 is not shown as 1.1.
    for row, spelled in zip(rows, json.loads(text, parse_float=str), strict=True):
        row |= {
            name: spelled[name]
            for name, value in row.items()
            if type(value) is float and repr(value) != spelled[name]
        }
    return Rows(rows)


def _delimiter_of(line: str) -> str:
    return max(reversed(_DELIMITERS), key=re.sub(r'"[^"]*"', "", line).count)


def _header_line(lines: list[str], delimiter: str | None, names: Collection[str]) -> int | None:
    folded = {name.casefold() for name in names}
    for number, line in enumerate(lines):
        cells = line.split(delimiter or _delimiter_of(line))
        if any(cell.strip().strip('"').strip().casefold() in folded for cell in cells):
            return number
    return None


def _csv_rows(text: str, path: Path, names: Collection[str], most_rows: int) -> Rows:
    hint = re.match(r"sep=([^\r\n\"])(?=[\r\n])", text)  # Excel's way to name the delimiter
    text = text[hint.end() if hint else 0 :]
    file = io.StringIO(text, newline=None)
    opening = list(islice(file, _MOST_TITLE_LINES))
    start = _header_line(opening, hint[1] if hint else None, names) or 0
    if any(line.strip(f'{_DELIMITERS} "\n') for line in opening[:start]):
        log.info("%s: the header is on line %d, and what is above it is left out", path, start + 1)
    lines = chain(["\n"] * start, opening[start:], file)
    first_line = next((line for line in opening[start:] if line.strip("\n ")), "")
    reader = csv.reader(
        lines, delimiter=hint[1] if hint else _delimiter_of(first_line), skipinitialspace=True, strict=True
    )
    header: list[str] = []
    rows = Rows()
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if not any(cells):
                continue
            place = f"{path}:{reader.line_num}"
            if header:
                rows.append(_row(header, cells, place))
                rows.lines.append(reader.line_num)
            else:
                header = cells
                _refuse_repeats([name for name in header if name], place)
            if len(rows) > most_rows:
                raise _too_many_rows(path, most_rows)
    except csv.Error as error:
        raise Render3dError(f"{path}:{reader.line_num}: not CSV ({error}); check the quotes") from None
    return rows


def _row(header: list[str], cells: list[str], place: str) -> Row:
    row = {}
    for column, (name, cell) in enumerate(zip_longest(header, cells, fillvalue=""), start=1):
        if name:
            row[name] = cell
        elif cell:
            raise Render3dError(
                f"{place}: column {column} has no name; the header must name every column, "
                "and a cell that holds the delimiter needs quotes"
            )
    return row


def _refuse_repeats(names: list[str], place: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise Render3dError(f"{place}: {name!r} is given {times} times")
