"""Words for what a key expects and what it was given, and for each error that pydantic-core raises."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic_core import ValidationError

from render3d.limits import MAX_LISTED_PROBLEMS, MAX_MAGNITUDE
from render3d.scene.document import Fault
from render3d.scene.hints import listed, quoted
from render3d.scene.reading.scalars import Unreadable, meaning, resolve, spelling
from render3d.scene.schema import kinds
from render3d.scene.schema.kinds import Kind
from render3d.scene.validation.advice import key_hint, word_hint

# Our own error types. Their message is what was expected, or else the words that were.
EXPECTED, UNKNOWN_KEY, UNKNOWN_WORD, UNKNOWN_TYPE = "expected", "unknown_key", "unknown_word", "unknown_type"
EXPECTED_ANIMATED = "expected_animated"  # where an expression would do as well

_ANIMATION_KEYS = {"from", "to", "keys", "expr"}


class ValidationFailure(ValueError):
    """The faults of a value, with paths from it, as an error that passes through pydantic-core."""

    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


def describe(kind: Kind) -> str:
    match kind:
        case kinds.Num():
            return _describe_number(kind)
        case kinds.Flag():
            return "true or false"
        case kinds.Text(gives=plain):
            return "an expression" if plain else "text"
        case kinds.Choice(values):
            return listed(map(str, values))
        case kinds.CssColor():
            return 'a colour such as tomato or "#ff8000"'
        case kinds.File(built_in):
            return listed([*built_in, "a file's path"])
        case kinds.Row(_, form):
            return form
        case kinds.ListOf(_, shortest, longest):
            if longest is not None:
                return f"a list of {shortest} to {longest:,} items"
            return f"a list of at least {shortest} item{'s' * (shortest > 1)}" if shortest else "a list"
        case kinds.Nested(node):
            return f"a map with keys such as {listed(islice(kinds.keys_of(node), 2), 'and')}"
        case kinds.TaggedUnion(base):
            return f"a map such as {{type: {next(iter(kinds.members(base)))}}}"
        case kinds.MapOf():
            return "a map of names to values"
        case kinds.Either(options):
            return ", or ".join(map(describe, options))
        case kinds.Animated(inner, _) | kinds.Converted(inner, _):
            return describe(inner)


def _describe_number(kind: kinds.Num) -> str:
    noun = "a whole number" if kind.whole else "a number"
    low, high = (f"{bound:,}" if kind.whole else f"{bound:g}" for bound in (kind.low, kind.high))
    # Bounds this far out only guard against overflow, and would distract.
    has_low, has_high = kind.low > -(2**31 - 1), kind.high < 2**31 - 1
    if kind.exclusive:
        return f"{noun} above {low}" + f" and at most {high}" * has_high
    if has_low:
        return f"{noun} from {low} to {high}" if has_high else f"{noun} of {low} or more"
    return noun + f" of at most {high}" * has_high


def faults_of(error: ValidationError) -> list[Fault]:
    """The faults in an error of pydantic-core: at most one more than can be listed."""
    return list(islice(_faults(error), MAX_LISTED_PROBLEMS + 1))


def _faults(error: ValidationError) -> Iterator[Fault]:
    for detail in error.errors(include_url=False):
        # Each choice between schemas is made by a class, which pydantic-core adds to the path.
        path = tuple(part for part in detail["loc"] if not str(part).startswith("<class "))
        kind, given, message = detail["type"], detail["input"], detail["msg"]
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, ValidationFailure):
            yield from (((*path, *below), text) for below, text in cause.faults)
        elif cause is not None:
            yield path, str(cause)
        elif kind == "missing":
            yield path[:-1], f'missing key "{path[-1]}"'
        elif kind.startswith("recursion"):  # pydantic-core's own limit, which only on Windows is below ours
            yield path, "groups are nested too deeply"
        elif kind == UNKNOWN_KEY:
            yield path, f"unknown key; {key_hint(str(path[-1]), given, message.split())}"
        elif kind == UNKNOWN_WORD:
            yield path, f"unknown value {quoted(given)}; {word_hint(given, message.split())}"
        elif kind == UNKNOWN_TYPE and "type" not in given:
            yield path, f'missing key "type"; expected {listed(message.split())}'
        elif kind == UNKNOWN_TYPE and type(word := given["type"]) is str:
            yield (*path, "type"), f"unknown type {quoted(word)}; {word_hint(word, message.split())}"
        elif kind == UNKNOWN_TYPE:
            yield (*path, "type"), _mismatch(listed(message.split()), given["type"])
        elif kind == EXPECTED_ANIMATED:
            yield path, _mismatch(message, given, animated=True)
        else:
            yield path, _mismatch(message if kind == EXPECTED else "valid Unicode text", given)


def _mismatch(expected: str, given: Any, animated: bool = False) -> str:
    value = meaning(given)
    if type(value) is Unreadable:
        return value.message
    if type(value) is dict:
        moves = bool(_ANIMATION_KEYS & value.keys())
        return f"expected {expected}" + ("; it cannot be animated here" if moves else ", not a map")
    if type(value) is list:
        return f"expected {expected}, not a list of {len(value)}"
    if type(value) is str:
        return f"expected {expected}, not {quoted(value)}{_text_hint(value, expected, animated)}"
    if type(value) is float and not math.isfinite(value):
        return f"expected {expected}, not {'NaN' if math.isnan(value) else 'infinity'}"
    if type(value) in (int, float) and abs(value) > MAX_MAGNITUDE:
        return f"expected {expected}; none may be larger than {MAX_MAGNITUDE:g}"
    return f"expected {expected}, not {'null' if value is None else spelling(given)}"


def _text_hint(text: str, expected: str, animated: bool) -> str:
    if "number" not in expected:
        return ""
    if type(meaning(resolve(text))) in (int, float):
        return "; remove the quotes"
    if "${" not in text:
        return ""
    if animated:
        return '; a param goes in an expression, as in {expr: "name"}'
    return "; this key takes no param, but --set can change it"
