"""Fields: values that may differ from place to place on a surface or along a curve."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from render3d.limits import MAX_EXPRESSION_WORK, MAX_MAGNITUDE
from render3d.numeric.arrays import Floats, Ints
from render3d.scene.copies import Copies
from render3d.scene.document import Document
from render3d.scene.expressions.batch import all_finite, finite
from render3d.scene.expressions.checking import NOT_FINITE_CAUSES
from render3d.scene.expressions.program import COORDINATES
from render3d.scene.expressions.sampled import SampledExpression
from render3d.scene.schema.kinds import Node
from render3d.scene.schema.values import Expr, Value, expressions_in
from render3d.world.context import Context

_CHECK_WORK = 50_000_000  # operations times places times frames. Past it, frames are sampled.


def coordinates_in(value: Any) -> list[str]:
    """Those of `u` and `v` that a value reads."""
    programs = [each.program for each in expressions_in(value)]
    return [name for name in COORDINATES if any(any(each.depends_on(name)) for each in programs)]


def require_coordinates(context: Context, node: Node, key: str, names: tuple[str, ...]) -> None:
    """Note a problem unless a key reads just these coordinates."""
    found = coordinates_in(getattr(node, key))
    for name in COORDINATES:
        if name in names and name not in found:
            hint = "here it names a param or column, so rename that"
            if name not in (context.root.params or ()):
                hint = f"it runs from 0 to 1, unless a column is named {name}"
            context.problem(node, key, f"needs an expr that reads {name}; {hint}")
        elif name in found and name not in names:
            context.problem(node, key, f"a curve has no {name}; u runs along it")


def grid(along_u: int, along_v: int = 0) -> dict[str, Floats]:
    """The coordinates of the corners of so many cells, in shapes that broadcast to (rows, columns)."""
    u, v = (np.arange(cells + 1) / max(cells, 1) for cells in (along_u, along_v))
    return {"u": u[None], "v": v[:, None]}


class Field:
    """A key of a node, bound for each copy. Its expressions may read `u` and `v`."""

    def __init__(
        self, context: Context, node: Node, key: str, value: Value, width: int, copies: Copies
    ) -> None:
        self.context, self.node, self.key, self.width = context, node, key, width
        self.terms: list[tuple[SampledExpression | None, slice]] = []  # each with its columns of `slots`
        columns: list[Ints] = []
        for part, size in [(each, 1) for each in value] if isinstance(value, tuple) else [(value, width)]:
            sampled = SampledExpression(part) if isinstance(part, Expr) and coordinates_in(part) else None
            slots = context.bind(*((sampled.inputs, sampled.width) if sampled else (part, size)), copies)
            self.terms.append((sampled, slice(len(columns), len(columns) + slots.shape[1])))
            columns += list(slots.T)
        self.slots = np.stack(columns, axis=1)  # (copies, inputs)
        self.clock = context.timeline.clock()
        self.operations = sum(sampled.operations for sampled, _ in self.terms if sampled)


def distinct_copies(*slots: Ints) -> tuple[Ints, Ints]:
    """One copy of each kind, and the kind of each copy. Those with the same slots are alike at all times."""
    table = np.hstack(slots)
    if (table == table[0]).all():
        return np.zeros(1, np.intp), np.zeros(len(table), np.intp)
    _, first, kind = np.unique(table, axis=0, return_index=True, return_inverse=True)
    return first, kind.reshape(-1)


class Samples:
    """A field's values on a grid, for some of its copies."""

    def __init__(self, field: Field, copies: Ints, coordinates: Mapping[str, Floats]) -> None:
        self._field, self._coordinates = field, coordinates
        self._slots = field.slots[copies].T[..., None, None]
        self._shape = (field.width, len(copies), coordinates["v"].size, coordinates["u"].size)
        self._is_checked = False  # those that only framing reads never are
        self._work = field.operations * int(np.prod(self._shape[1:]))
        if self._work > MAX_EXPRESSION_WORK:
            limit = f"the limit of {MAX_EXPRESSION_WORK:,} operations a frame over all points and copies"
            field.context.refuse(field.node, f"its {field.key} passes {limit}")

    def at(self, values: Floats) -> Floats:
        """(components, copies, rows, columns), finite and fresh. Raises for a frame that `check` skipped."""
        samples = self._unchecked(values)
        if all_finite(samples):
            return samples
        if self._is_checked and (time := values[self._field.clock]) >= 0:
            self._note(document := self._field.context.document.fork(), samples, time)
            document.raise_problems()
        zeroed: Floats = finite(samples)
        return zeroed

    def check(self) -> None:
        """Note a problem if a value is not finite. Call it once everything is bound."""
        context, self._is_checked = self._field.context, True
        moves, frames = context.varies(self._slots), 1 if context.document.is_draft else context.frame_count
        count = min(max(_CHECK_WORK // max(self._work, 10_000), 2), frames) if moves else 1
        for time in map(context.time_of, np.linspace(0, frames - 1, count).round().tolist()):
            if not all_finite(samples := self._unchecked(context.timeline.at(time))):
                self._note(context.document, samples, time if moves else None)
                return

    def _note(self, document: Document, samples: Floats, time: float | None) -> None:
        *_, row, column = np.unravel_index((np.abs(samples) <= MAX_MAGNITUDE).argmin(), samples.shape)
        where = f"u = {self._coordinates['u'][0, column]:g}"
        where += f", v = {self._coordinates['v'][row, 0]:g}" * (self._shape[2] > 1)
        where += "" if time is None else f", t = {time:g}"
        message = f"gives no finite number at {where}; look for {NOT_FINITE_CAUSES}"
        document.problem(self._field.node, self._field.key, message)

    def _unchecked(self, values: Floats) -> Floats:
        samples = np.empty(self._shape)
        for target, component in zip(samples, self._components(values[self._slots]), strict=True):
            target[...] = component
        return samples

    def _components(self, inputs: Floats) -> Iterator[Floats]:
        for (sampled, columns), lasting in zip(self._field.terms, self._lasting, strict=True):
            yield from sampled.at(inputs[columns], lasting) if sampled else inputs[columns]

    @cached_property
    def _lasting(self) -> list[dict[int, Any]]:
        inputs = self._field.context.timeline.at(0)[self._slots]
        return [
            sampled.lasting(inputs[columns], self._coordinates) if sampled else {}
            for sampled, columns in self._field.terms
        ]
