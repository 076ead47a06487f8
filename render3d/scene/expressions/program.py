"""The compiled form of an expression."""

from typing import Any, NamedTuple

from render3d.frozen import frozen
from render3d.numeric.arrays import Floats

VARIABLES = ("t", "duration", "i", "count")
COORDINATES = ("u", "v")  # of a place on a surface or a curve. A param of such a name comes first.
MOST_COMPONENTS = 4


@frozen(eq=False)
class Series:
    """One component of a list param or of a table's column."""

    values: Floats
    name: str
    table: Any = None  # the Table, if each copy is to get the value in its own row


class Step(NamedTuple):
    """One instruction: a variable, the next constant, or an operation on earlier steps."""

    operation: str  # a variable's name, "seed", "constant", "series", or a key of operations.OPERATIONS
    arguments: tuple[int, ...] = ()


class Program(NamedTuple):
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]  # the step that gives each component
    series: tuple[Series, ...] = ()  # one for each "series" step, in turn

    def depends_on(self, *variables: str) -> list[bool]:
        """For each step, whether it changes with any of these variables."""
        depends: list[bool] = []
        for operation, arguments in self.steps:
            depends.append(operation in variables or any(depends[step] for step in arguments))
        return depends
