"""Finds the expressions that give no number at some time, and says where."""

import numpy as np

from render3d.limits import MAX_MAGNITUDE
from render3d.numeric.arrays import Floats
from render3d.scene.document import Document
from render3d.scene.expressions.batch import BoundExpression, ProgramBatch
from render3d.scene.expressions.program import COORDINATES

CHUNK = 200_000  # rows times frames that are computed at once
NOT_FINITE_CAUSES = "a division by zero, the root or logarithm of a negative number, or an overflow"
_NO_COORDINATES = (
    "this key cannot vary with u or v; only these can: a surface's point, the color and opacity of a "
    "surface's material, and the points of a tube or of lines"
)


def check_batch(batch: ProgramBatch, times: Floats, document: Document) -> None:
    if any(batch.uses[0].expression.program.depends_on(*COORDINATES)):
        for use in batch.uses:
            document.problem(use.expression, "expr", _NO_COORDINATES)
        return
    rows = len(batch.slots[0])
    chunk = max(1, CHUNK // rows)
    reported: set[int] = set()
    for start in range(0, len(times), chunk):
        some = times[start : start + chunk, None]
        bad = np.zeros((len(some), rows), dtype=np.bool_)
        for result in batch.at(some):
            bad |= ~(np.abs(result) <= MAX_MAGNITUDE)
        moments, bad_rows = np.nonzero(bad)
        for number, earliest in zip(*np.unique(batch.use_of(bad_rows), return_index=True), strict=True):
            if number not in reported:
                reported.add(number)
                use = batch.uses[number]
                copy = batch.slots[0][bad_rows[earliest]] - use.first_slot
                document.problem(use.expression, "expr", _not_finite(use, copy, some[moments[earliest], 0]))


def _not_finite(use: BoundExpression, copy: int, time: float) -> str:
    copies, program = use.copies, use.expression.program
    where = f"t = {time:g}" + f", i = {copies.i[copy]:g}" * (len(copies.i) > 1 or bool(copies.rows))
    for table, rows in copies.rows.items():
        columns = dict.fromkeys(each.name for each in program.series if each.table is table)
        where += f", in {table.place(rows[copy], columns)}"
    cause = NOT_FINITE_CAUSES
    if any(step.operation in ("item", "pick") for step in program.steps):
        cause = f"an index past the end of a list, {cause}"
    return f"gives no finite number at {where}; look for {cause}"
