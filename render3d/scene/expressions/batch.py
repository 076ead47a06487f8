"""Runs one program for all the expressions that share it, and for all their copies, at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from render3d.limits import MAX_MAGNITUDE
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.scene.copies import Copies
from render3d.scene.expressions.operations import OPERATIONS
from render3d.scene.expressions.program import COORDINATES, Program, Series
from render3d.scene.schema.values import Expr


@dataclass(slots=True)
class BoundExpression:
    """An expression bound to slots: component c of copy n goes to `first_slot + c * copies + n`."""

    expression: Expr
    first_slot: int
    copies: Copies


class ProgramBatch:
    """A program with a row for each copy of each use. What does not depend on `t` is computed once."""

    def __init__(self, program: Program, uses: Sequence[BoundExpression], duration: float, seed: int) -> None:
        self.uses = uses
        self._program = program
        self._sizes = np.array([len(use.copies.i) for use in uses])
        firsts = np.array([use.first_slot for use in uses])
        self.slots = [
            joined_ranges(firsts + c * self._sizes, self._sizes) for c in range(len(program.outputs))
        ]

        timed = program.depends_on("t")
        self.varies = [timed[step] for step in program.outputs]
        self._timed_steps = [number for number, depends in enumerate(timed) if depends]
        self.work = len(self._timed_steps) * int(self._sizes.sum())
        self._last_reader = {
            argument: number for number, step in enumerate(program.steps) for argument in step.arguments
        }
        # Results are dropped after their last reader, so that a long expression needs no more memory.
        for step in program.outputs:
            self._last_reader.pop(step, None)
        kept = {argument for number in self._timed_steps for argument in program.steps[number].arguments}

        constants = iter(np.array([use.expression.constants for use in uses]).T)
        series = iter(program.series)
        self._fixed: dict[int, Any] = {}
        for number, (operation, arguments) in enumerate(program.steps):
            if timed[number]:
                continue
            if operation == "constant":
                self._fixed[number] = self._by_row(next(constants))
            elif operation == "series":
                self._fixed[number] = self._read(next(series))
            elif operation == "i":
                self._fixed[number] = np.concatenate([use.copies.i for use in uses], dtype=np.float64)
            elif operation == "count":
                self._fixed[number] = np.concatenate(
                    [np.full(len(use.copies.i), use.copies.count, float) for use in uses]
                )
            elif operation in COORDINATES:  # out of place, as the timeline will report
                self._fixed[number] = np.float64(0.5)
            elif operation in ("duration", "seed"):
                self._fixed[number] = np.float64(duration if operation == "duration" else seed % 2**53)
            else:
                self._run(number, self._fixed, [step for step in arguments if step not in kept])

    def _by_row(self, by_use: Floats) -> Any:
        return by_use[0] if (by_use == by_use[0]).all() else np.repeat(by_use, self._sizes)

    def _read(self, series: Series) -> Floats:
        """A whole list, or each copy's own cell of a column."""
        if series.table is None:
            return series.values
        return series.values.take(np.concatenate([use.copies.rows[series.table] for use in self.uses]))

    def _run(self, number: int, results: dict[int, Any], droppable: Sequence[int]) -> None:
        operation, arguments = self._program.steps[number]
        with np.errstate(all="ignore"):
            results[number] = OPERATIONS[operation](*[results[step] for step in arguments])
        for step in droppable:
            if self._last_reader.get(step) == number:
                results.pop(step, None)

    def at(self, t: float | Floats) -> list[Any]:
        """Each component, which may not be finite, in a shape that broadcasts against `t` and the rows."""
        results = dict(self._fixed)
        for number in self._timed_steps:
            operation, arguments = self._program.steps[number]
            if operation == "t":
                results[number] = np.asarray(t, dtype=np.float64)
            else:
                self._run(number, results, arguments)
        return [results[step] for step in self._program.outputs]

    def unchecked_changes(self, t: float | Floats) -> list[tuple[Ints, Any]]:
        """The slots and the values of each component that depends on `t`."""
        components = zip(self.slots, self.at(t), self.varies, strict=True)
        return [(slots, result) for slots, result, varies in components if varies]

    def changes(self, t: float | Floats) -> list[tuple[Ints, Any]]:
        """Those, with 0 for what is not finite."""
        return [(slots, finite(result)) for slots, result in self.unchecked_changes(t)]

    def use_of(self, rows: Ints) -> Ints:
        return np.searchsorted(np.cumsum(self._sizes), rows, side="right")


def all_finite(values: Any) -> bool:
    return bool(values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE)


def finite(values: Any) -> Any:
    return np.where(np.abs(values) <= MAX_MAGNITUDE, values, 0.0)
