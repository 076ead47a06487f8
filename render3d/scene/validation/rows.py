"""Validates groups that have `rows`, and the objects in them.

Expressions read whole columns, so one node serves all rows. An object with a column in a `${...}` is
validated once for each distinct filling instead, which gives its *variants*.
"""

import math
import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic_core import ValidationError

from render3d.errors import Render3dError
from render3d.limits import MAX_COPIES, MAX_VARIANTS
from render3d.scene.document import Fault
from render3d.scene.expressions.program import VARIABLES
from render3d.scene.params import placeholders
from render3d.scene.reading.scalars import meaning
from render3d.scene.reading.tables import read_table
from render3d.scene.schema.kinds import KeyPath, Node
from render3d.scene.schema.objects.basic import ObjectNode, Variants
from render3d.scene.table import Table
from render3d.scene.validation.context import ValidationContext
from render3d.scene.validation.messages import ValidationFailure, faults_of

Values: TypeAlias = dict[str, Any]
Validate: TypeAlias = Callable[[Values], Any]
N = TypeVar("N", bound=Node)

_MOST_FAILED_VARIANTS = 5
_NAME = re.compile(r"\b[^\W\d]\w*\b(?!\s*\()")


def validate_object(values: Values, validate: Validate, context: ValidationContext) -> Any:
    """`validate` takes an object's keys as written, and gives its node."""
    if values.get("type") != "group" or meaning(values.get("rows")) is None:
        return _by_variant(values, values, validate, context)

    def with_table(values: Values) -> Any:
        table = _table_of(values, validate, context)
        if (copies := math.prod(map(len, (*context.params.tables, table)))) > MAX_COPIES:
            message = f"makes {copies:,} copies with the tables around it; the limit is {MAX_COPIES:,}"
            raise ValidationFailure([(("rows",), message)])
        rest = {name: value for name, value in values.items() if name != "rows"}
        context.params.tables[table] = range(len(table))
        try:
            return _by_variant(rest, rest, lambda keys: _with(validate(keys), rows=table), context)
        finally:
            del context.params.tables[table]

    # Only the tables around a group can name its own.
    path = {"rows": values["rows"]} if type(values["rows"]) is str else {}
    return _by_variant(values, path, with_table, context)


def _table_of(group: Values, validate: Validate, context: ValidationContext) -> Table:
    if meaning(group.get("count")) is not None:
        raise ValidationFailure([(("count",), 'cannot go with "rows", which makes one copy a row')])
    written = group["rows"]
    # The variants of an outer group all come here with the same keys.
    identity = id(group), context.text(written) if _is_fillable(written, context) else None
    if identity not in context.tables:
        rows = validate({"type": "group", "children": [], "rows": written}).rows
        if isinstance(rows, Path):
            try:
                found = read_table(rows, _names_in(group))
            except Render3dError as error:
                raise ValidationFailure([(("rows",), str(error))]) from None
            context.tables[identity] = Table(found, rows, found.lines), group
        else:
            context.tables[identity] = Table(written), group
    return context.tables[identity][0]


def _is_fillable(written: object, context: ValidationContext) -> bool:
    return type(written) is str and all(name in context.params.values for name in placeholders(written))


def _names_in(group: Values) -> set[str]:
    """What may be columns, by which a header is found below a title."""
    names: set[str] = set()
    for path, text in _texts({key: value for key, value in group.items() if key != "rows"}):
        names.update(_NAME.findall(text) if path[-1] == "expr" else placeholders(text))
    return names.difference(VARIABLES)


def _texts(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if type(value) is str:
        yield path, value
    elif type(value) in (dict, list):
        for key, item in value.items() if type(value) is dict else enumerate(value):
            if type(item) in (str, dict, list):
                yield from _texts(item, (*path, key))


def _by_variant(values: Values, searched: Values, validate: Validate, context: ValidationContext) -> Any:
    """Validate `values` for each distinct filling of the columns that `searched` names."""
    used: dict[Table, dict[str, str]] = {}  # the column for each name
    places: dict[KeyPath, list[tuple[Table, str]]] = {}
    own = {key: value for key, value in searched.items() if key != "children"}
    for path, text in _texts(own) if context.params.tables else ():
        for name in placeholders(text) if path[-1] != "expr" else ():
            try:
                found = context.params.column(name)
            except ValueError as error:
                raise ValidationFailure([(path, str(error))]) from None
            if found:
                used.setdefault(found[0], {})[name] = found[1]
                places.setdefault(path, []).append(found)
    return _Variation(values, validate, context, places).over(list(used.items()))


class _Variation:
    """Makes the variants of one object, a table at a time."""

    def __init__(
        self,
        values: Values,
        validate: Validate,
        context: ValidationContext,
        places: dict[KeyPath, list[tuple[Table, str]]],
    ) -> None:
        self._values, self._validate, self._context, self._places = values, validate, context, places

    def over(self, tables: list[tuple[Table, dict[str, str]]]) -> Any:
        if not tables:
            return self._one()
        (table, columns), params = tables[0], self._context.params
        outer, candidates = params.values, params.tables[table]
        nodes: dict[int, ObjectNode] = {}
        faults: list[Fault] = []
        failed = 0
        try:
            for cells, rows in self._fillings(table, columns):
                # What this variant holds is validated for its own rows only.
                params.values, params.tables[table] = ChainMap(cells, outer), rows  # type: ignore[arg-type]
                try:
                    nodes |= dict.fromkeys(rows, self.over(tables[1:]))
                except ValidationFailure as failure:
                    faults += failure.faults
                    if (failed := failed + 1) == _MOST_FAILED_VARIANTS:
                        break
        finally:
            params.values, params.tables[table] = outer, candidates
        if faults:
            raise ValidationFailure(list(dict.fromkeys(faults)))
        return _with(nodes[candidates[0]], variants=Variants(table, tuple(columns.values()), nodes))

    def _fillings(self, table: Table, columns: dict[str, str]) -> list[tuple[Values, list[int]]]:
        """Each distinct set of cells, by name, and the rows that have it."""
        found: dict[str, tuple[Values, list[int]]] = {}
        for row in self._context.params.tables[table]:
            try:
                cells = {name: table.cell(row, column) for name, column in columns.items()}
            except ValueError as error:
                raise ValidationFailure([(next(iter(self._places)), str(error))]) from None
            found.setdefault(repr(cells), (cells, []))[1].append(row)
        self._context.variants += len(found)
        if self._context.variants > MAX_VARIANTS:
            message = f"tables fill in ${{...}} in more ways than the limit of {MAX_VARIANTS:,}"
            raise ValidationFailure([(next(iter(self._places)), message)])
        return list(found.values())

    def _one(self) -> Any:
        if not self._places:
            return self._validate(self._values)
        try:
            return self._validate(self._values)
        except (ValidationError, ValidationFailure) as error:
            faults = error.faults if isinstance(error, ValidationFailure) else faults_of(error)
        raise ValidationFailure([(path, self._cells_at(path) + message) for path, message in faults])

    def _cells_at(self, path: KeyPath) -> str:
        """The start of a message: the cells that were filled in at a key."""
        rows = self._context.params.tables
        found = dict.fromkeys(self._places.get(path, ()))
        return "".join(f"{table.place(rows[table][0], [column])}: " for table, column in found)


def _with(node: N, **values: Any) -> N:
    """`dataclasses.replace`, but keys that were left out stay with the class's defaults."""
    if node is None:  # skipped, after too many faults
        return node
    changed = object.__new__(type(node))
    object.__setattr__(changed, "__dict__", vars(node) | values)
    return changed
