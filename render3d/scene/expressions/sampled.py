"""Runs an expression of `u` and `v` at many places.

The expression is split in two. What is the same at every place is left to the timeline, as the *inputs*, so
that copies, columns and cuts work as for any value. The rest runs here, on arrays that broadcast, so a term
of `u` alone is computed once for a whole column of a grid.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from render3d.limits import MAX_MAGNITUDE
from render3d.numeric.arrays import Floats
from render3d.scene.expressions.operations import OPERATIONS
from render3d.scene.expressions.program import COORDINATES, Step
from render3d.scene.schema.values import Expr


class SampledExpression:
    def __init__(self, expression: Expr) -> None:
        self._program = program = expression.program
        local, self._timed = program.depends_on(*COORDINATES), program.depends_on("t")
        self._steps = [number for number, depends in enumerate(local) if depends]
        self.operations = len(self._steps)
        self._last_reader = {
            each: number for number in self._steps for each in program.steps[number].arguments
        }
        # A whole list is no number that the timeline could hold.
        reading = [number for number, step in enumerate(program.steps) if step.operation == "series"]
        series = zip(reading, program.series, strict=True)
        self._lists = {number: each.values for number, each in series if each.table is None}
        wanted = {*self._last_reader, *program.outputs} - self._lists.keys()
        self._inputs = [step for step in wanted if not local[step]]
        self._last_reader |= dict.fromkeys(program.outputs, -1)

        # A leaf stands in for each step that runs here, which keeps the numbers of the others.
        steps = [Step("duration") if here else step for step, here in zip(program.steps, local, strict=True)]
        limit, outputs = len(steps), []
        steps.append(Step("constant"))
        for number in self._inputs:
            # An input need not be finite where an `if` passes it over. The limit stands for such a value.
            size = len(steps)
            steps += [Step("abs", (number,)), Step("<", (size, limit)), Step("if", (size + 1, number, limit))]
            outputs.append(size + 2)
        self.width = len(outputs) or 1
        self.inputs = replace(
            expression,
            program=program._replace(steps=tuple(steps), outputs=tuple(outputs or [limit])),
            constants=(*expression.constants, MAX_MAGNITUDE),
        )

    def lasting(self, inputs: Floats, coordinates: Mapping[str, Floats]) -> dict[int, Any]:
        """The results that do not depend on `t`, to be given to `at`."""
        results = self._given(inputs)
        kept = {each for n in self._steps if self._timed[n] for each in self._program.steps[n].arguments}
        self._run([n for n in self._steps if not self._timed[n]], results, coordinates, kept)
        return results

    def at(self, inputs: Floats, lasting: Mapping[int, Any]) -> list[Any]:
        """Each component, which may not be finite. `inputs` has the shape (width, copies, 1, 1)."""
        results = {**lasting, **self._given(inputs)}
        self._run([n for n in self._steps if self._timed[n]], results, {}, set())
        return [results[step] for step in self._program.outputs]

    def _given(self, inputs: Floats) -> dict[int, Any]:
        inputs = np.where(inputs == MAX_MAGNITUDE, np.nan, inputs)
        return dict(zip(self._inputs, inputs, strict=False)) | self._lists

    @np.errstate(all="ignore")
    def _run(
        self, steps: Sequence[int], results: dict[int, Any], coordinates: Mapping[str, Floats], kept: set[int]
    ) -> None:
        for number in steps:
            operation, arguments = self._program.steps[number]
            if operation in COORDINATES:
                results[number] = coordinates[operation]
                continue
            results[number] = OPERATIONS[operation](*[results[step] for step in arguments])
            for step in set(arguments) - kept:
                if self._last_reader[step] == number:
                    del results[step]
