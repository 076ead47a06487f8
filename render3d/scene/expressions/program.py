"""The compiled form of an expression."""

from typing import NamedTuple

VARIABLES = ("t", "duration", "i", "count")
COORDINATES = ("u", "v")  # of a place on a surface or a curve. A param of such a name comes first.


class Step(NamedTuple):
    """One instruction: a variable, the next constant, or an operation on earlier steps."""

    operation: str  # a variable's name, "seed", "constant", or a key of operations.OPERATIONS
    arguments: tuple[int, ...] = ()


class Program(NamedTuple):
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]  # the step that gives each component

    def depends_on(self, *variables: str) -> list[bool]:
        """For each step, whether it changes with any of these variables."""
        depends: list[bool] = []
        for operation, arguments in self.steps:
            depends.append(operation in variables or any(depends[step] for step in arguments))
        return depends
