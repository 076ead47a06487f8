"""From an expression's text to a program.

Vectors and colours exist only here: they are lists of steps, one a component.
"""

import ast
import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from render3d.limits import MAX_EXPRESSION_CHARACTERS, MAX_EXPRESSION_DEPTH, MAX_MAGNITUDE
from render3d.scene.colormaps import COLORMAPS
from render3d.scene.colors import parse_color
from render3d.scene.expressions.operations import FUNCTIONS
from render3d.scene.expressions.program import COORDINATES, MOST_COMPONENTS, VARIABLES, Program, Series, Step
from render3d.scene.hints import quoted, suggestion
from render3d.scene.params import Params
from render3d.scene.reading.scalars import meaning, resolve
from render3d.scene.series import Items

_CONSTANTS = {"pi": math.pi, "true": 1.0, "false": 0.0}
_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.USub: "negate", ast.Not: "not", ast.And: "and", ast.Or: "or"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
}
# The fewest and most arguments of each function.
_ARITY = {name: (count, count) for name, (count, _) in FUNCTIONS.items()} | {
    **{"min": (2, 16), "max": (2, 16), "random": (1, 4), "noise": (1, 3)},
    **{"len": (1, 1), "length": (1, 1), "rgb": (3, 4), "hsl": (3, 4)},
    **dict.fromkeys(COLORMAPS, (1, 1)),
}
_SYNTAX_HINTS = {
    "${": "name a param as it is, without ${}",
    "?": "write A if CONDITION else B",
    "&&": "write and",
    "||": "write or",
    "#": "put a colour in quotes",
}
_AXES = ("x", "y", "z")


class Compiled(NamedTuple):
    program: Program
    constants: tuple[float, ...]
    is_color: bool


class _Term(NamedTuple):
    steps: tuple[int, ...]
    is_color: bool = False


def compile_expression(text: str, params: Params) -> Compiled:
    """Compile an expression, or raise a ValueError that says what is wrong."""
    if len(text) > MAX_EXPRESSION_CHARACTERS:
        raise ValueError(
            f"the expression is longer than the limit of {MAX_EXPRESSION_CHARACTERS:,} characters"
        )
    compiler = _Compiler(params)
    result = compiler.term(_parse(" ".join(text.split())), 0)
    program = Program(tuple(compiler.steps), result.steps, tuple(compiler.series))
    return Compiled(program, tuple(compiler.constants), result.is_color)


def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, "<expression>", mode="eval").body
    except (RecursionError, MemoryError):
        raise ValueError(f"the expression is nested more than {MAX_EXPRESSION_DEPTH} deep") from None
    except (SyntaxError, ValueError) as error:
        reason = getattr(error, "msg", "invalid character").split(". ")[0].split(";")[0]
        where = f" at character {offset}" if (offset := getattr(error, "offset", 0)) else ""
        hint = next((f"; {hint}" for sign, hint in _SYNTAX_HINTS.items() if sign in text), "")
        raise ValueError(f"cannot read {quoted(text)}{where}: {reason}{hint}") from None


class _Compiler:
    def __init__(self, params: Params) -> None:
        self.steps: list[Step] = []
        self.constants: list[float] = []
        self.series: list[Series] = []
        self._params = params

    def term(self, tree: ast.expr, depth: int) -> _Term:
        if depth > MAX_EXPRESSION_DEPTH:
            raise ValueError(f"the expression is nested more than {MAX_EXPRESSION_DEPTH} deep")

        def terms(*trees: ast.expr) -> list[_Term]:
            return [self.term(each, depth + 1) for each in trees]

        match tree:
            case ast.Constant(value=int() | float() | str() as value):
                return self._literal(value)
            case ast.Name(id=name):
                return self._name(name)
            # A signed number is one constant, so that `-2 * t` and `2 * t` share a program.
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
                return self._literal(-value)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return terms(operand)[0]
            case ast.UnaryOp(op=operator, operand=operand) if type(operator) in _OPERATORS:
                return self._apply(_OPERATORS[type(operator)], *terms(operand))
            case ast.BinOp(op=ast.BitXor()):
                raise ValueError("write ** for a power, not ^")
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
                return self._apply(_OPERATORS[type(operator)], *terms(left, right))
            case ast.BoolOp(op=operator, values=values):
                return self._fold(_OPERATORS[type(operator)], terms(*values))
            case ast.Compare(left=left, ops=tests, comparators=rest) if set(map(type, tests)) <= set(
                _OPERATORS
            ):
                sides = terms(left, *rest)
                each = [
                    self._apply(_OPERATORS[type(test)], *sides[n : n + 2]) for n, test in enumerate(tests)
                ]
                return self._fold("and", each)
            case ast.IfExp(test=test, body=chosen, orelse=otherwise):
                condition, *choices = terms(test, chosen, otherwise)
                return self._apply("if", condition, *choices, colors=choices)
            case ast.List(elts=items) | ast.Tuple(elts=items) if 1 <= len(items) <= MOST_COMPONENTS:
                return _Term(_numbers(terms(*items), "a vector"))
            case ast.Attribute(value=vector, attr=axis) if axis in _AXES:
                return _component(terms(vector)[0], _AXES.index(axis))
            case ast.Subscript(value=vector, slice=index) if not isinstance(index, ast.Slice):
                return self._subscript(vector, index, depth + 1)
            case ast.Call(func=ast.Name(id="len"), args=[vector], keywords=[]):
                written = self._list_param(vector)
                return self._literal(len(written or terms(vector)[0].steps))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                _check_call(name, len(arguments))
                if name == "hsl" and any(map(_looks_like_percent, arguments[1:])):
                    raise ValueError("in an expression, hsl() takes shares from 0 to 1: write 0.7 for 70%")
                return self._call(name, terms(*arguments))
            case ast.Call(func=ast.Attribute(attr=name)) if name in _ARITY:
                raise ValueError(f"write {name}(...) with nothing before it")
        raise ValueError("an expression may hold only numbers, names, arithmetic, comparisons and functions")

    def _step(self, operation: str, *arguments: int) -> int:
        self.steps.append(Step(operation, arguments))
        return len(self.steps) - 1

    def _constant(self, value: float) -> int:
        if not abs(value) <= MAX_MAGNITUDE:
            raise ValueError(f"a number must be finite and at most {MAX_MAGNITUDE:g} in size")
        self.constants.append(float(value))
        return self._step("constant")

    def _literal(self, value: float | str) -> _Term:
        if isinstance(value, str):
            return _Term(tuple(map(self._constant, parse_color(value))), is_color=True)
        return _Term((self._constant(value),))

    def _list_param(self, tree: ast.expr) -> list[Any] | None:
        """The items of the param that this names, if it is a list."""
        name = tree.id if isinstance(tree, ast.Name) else ""
        is_param = name in self._params.values and name not in VARIABLES and not self._params.column(name)
        return value if is_param and type(value := self._params.get(name)) is list and value else None

    def _subscript(self, vector: ast.expr, index: ast.expr, depth: int) -> _Term:
        written = self._list_param(vector)
        fixed = index.value if isinstance(index, ast.Constant) and isinstance(index.value, int) else None
        if written and isinstance(vector, ast.Name) and (fixed is None or not _is_vector(written)):
            if fixed is not None and fixed >= len(written):
                raise ValueError(f"{quoted(vector.id)} has {len(written):,} items, numbered from 0")
            items, (place,) = self._params.items(vector.id), _numbers([self.term(index, depth)], "an index")
            return _Term(
                tuple(self._step("item", each, place) for each in self._series(items)), items.is_color
            )
        if isinstance(vector, ast.List | ast.Tuple) and vector.elts:
            choices = [self.term(each, depth + 1) for each in vector.elts]
        else:
            choices = [_Term((step,)) for step in self.term(vector, depth).steps]
        if fixed is not None:
            return choices[_checked_component(fixed, len(choices))]
        chosen = _Term(_numbers([self.term(index, depth)], "an index"))
        return self._apply("pick", chosen, *choices, colors=choices)

    def _series(self, items: Items, *arguments: int) -> tuple[int, ...]:
        self.series += items.components
        return tuple(self._step("series", *arguments) for _ in items.components)

    def _name(self, name: str) -> _Term:
        if column := self._params.column(name, alike=name not in (*VARIABLES, *COORDINATES, *_CONSTANTS)):
            if name in VARIABLES:
                raise ValueError(f"{quoted(name)} is both built in and a column; rename the column")
            items = column[0].items(column[1])
            # Like `i`, a column differs by copy.
            return _Term(self._series(items, self._step("i")), items.is_color)
        if name in self._params.values:
            if name in VARIABLES:
                raise ValueError(f"{quoted(name)} is both built in and a param; rename the param")
            return self._param(name, self._params.get(name))
        if name in VARIABLES or name in COORDINATES:
            return _Term((self._step(name),))
        if name in _CONSTANTS:
            return self._literal(_CONSTANTS[name])
        known = [*VARIABLES, *_CONSTANTS, *self._params.names]
        usable = "use t, duration, i, count, a name from params or, on a surface or a curve, u and v"
        hint = suggestion(name, known, self._params.columns_hint or usable)
        raise ValueError(f"unknown name {quoted(name)}; {f'write {name}(...)' if name in _ARITY else hint}")

    def _param(self, name: str, written: Any) -> _Term:
        # A column that the scene does not declare arrives as text, even if it holds numbers.
        value = meaning(resolve(written.strip()) if type(written) is str else written)
        if type(value) is str:
            try:
                return self._literal(value)
            except ValueError as error:
                raise ValueError(f"the param {quoted(name)} is not a number, and {error}") from None
        parts = list(map(meaning, value)) if type(value) is list else [value]
        if not _is_vector(parts):
            hint = f"; read one item at a time, as in {name}[i]" * (type(value) is list)
            raise ValueError(f"the param {quoted(name)} is not a number, a vector or a colour{hint}")
        return _Term(tuple(map(self._constant, parts)))

    def _apply(self, operation: str, *terms: _Term, colors: Sequence[_Term] = ()) -> _Term:
        """Apply an operation to each component. The result is a colour if all the `colors` terms are."""
        is_color = bool(colors) and all(term.is_color for term in colors)
        if sum(term.is_color for term in terms) != (len(colors) if is_color else 0):
            raise ValueError("a colour can only be mixed with another, or chosen with if and else")
        widths = {len(term.steps) for term in terms}
        if len(widths - {1}) > 1:
            raise ValueError("vectors of different lengths cannot be combined")
        columns = ([term.steps[n % len(term.steps)] for term in terms] for n in range(max(widths)))
        return _Term(tuple(self._step(operation, *column) for column in columns), is_color)

    def _fold(self, operation: str, terms: list[_Term]) -> _Term:
        return reduce(lambda left, right: self._apply(operation, left, right), terms)

    def _call(self, name: str, terms: list[_Term]) -> _Term:
        if name in ("min", "max"):
            return self._fold(name, terms)
        if name in ("random", "noise"):
            return self._apply(name, _Term((self._step("seed"),)), *terms)
        if name == "length":
            squares = self._apply("*", terms[0], terms[0])
            return self._apply("sqrt", self._fold("+", [_Term((step,)) for step in squares.steps]))
        if name in COLORMAPS:
            (share,) = _numbers(terms, f"{name}()")
            return _Term(
                (*(self._step(f"{name}.{c}", share) for c in "rgb"), self._constant(1)), is_color=True
            )
        if name in ("rgb", "hsl"):
            return self._color(name, _numbers(terms, f"{name}()"))
        return self._apply(name, *terms, colors=terms[:2] if name == "mix" else ())

    def _color(self, name: str, numbers: tuple[int, ...]) -> _Term:
        if name == "hsl":
            channels = [self._step("hsl", self._constant(offset), *numbers[:3]) for offset in (0, 8, 4)]
        else:
            channels = [self._step("/", level, self._constant(255)) for level in numbers[:3]]
        zero, one = self._constant(0), self._constant(1)
        channels.append(numbers[3] if len(numbers) > 3 else one)
        return _Term(tuple(self._step("clamp", channel, zero, one) for channel in channels), is_color=True)


def _check_call(name: str, given: int) -> None:
    if name not in _ARITY:
        raise ValueError(f"unknown function {quoted(name)}; {suggestion(name, sorted(_ARITY))}")
    fewest, most = _ARITY[name]
    if not fewest <= given <= most:
        wanted = f"{fewest} to {most} arguments" if fewest < most else f"{most} argument{'s' * (most > 1)}"
        hint = "; write random(i) for a value that differs by copy" * (name == "random")
        raise ValueError(f"{name}() takes {wanted}, not {given}{hint}")


def _looks_like_percent(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value > 1


def _numbers(terms: list[_Term], holder: str) -> tuple[int, ...]:
    if any(len(term.steps) > 1 for term in terms):
        raise ValueError(f"{holder} takes single numbers, not vectors or colours")
    return tuple(term.steps[0] for term in terms)


def _component(vector: _Term, index: int) -> _Term:
    return _Term((vector.steps[_checked_component(index, len(vector.steps))],))


def _checked_component(index: int, count: int) -> int:
    if index >= count:
        raise ValueError(f"a component is out of range; there are {count}, numbered from 0")
    return index


def _is_vector(parts: list[Any]) -> bool:
    return 1 <= len(parts) <= MOST_COMPONENTS and all(
        isinstance(meaning(part), int | float) for part in parts
    )
