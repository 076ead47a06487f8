"""Common mistakes in YAML, and their error messages."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import yaml

from render3d.errors import Problem
from render3d.limits import MAX_LISTED_PROBLEMS
from render3d.scene.hints import printable, quoted
from render3d.scene.reading.scalars import NO_VALUE, Unreadable, resolve, spelling
from render3d.scene.reading.source import place_of
from render3d.scene.reading.yaml_places import start_of

_HEX = r"#[0-9a-fA-F]{3,8}\b"
_HEX_IN_BRACKETS = re.compile(rf"(?:(?<=[:,\[] )|(?<=[,\[])){_HEX}(?= *[,\]}}])")
_COMMENT_AHEAD = re.compile(rf"\s*({_HEX}(?= |$)|#\S.{{0,80}})")  # a remark has a space after its #
_TIGHT_COMMENT = re.compile(r"[ \t]+#[^\s#].*")
_FILE_NAME = re.compile(r".*\.[A-Za-z][A-Za-z0-9]{1,4}")
_TEXT_KEYS = ("text", "name")
_FILE_KEYS = ("file", "image", "texture", "normal_map", "font", "environment", "rows", "audio", "scene")
_MAPS_OF_TEXT = ("params", "rows")
_MOST_ARGUMENTS = 64
# What a line that fails to parse holds, and the cure.
_HINTS = (
    (r"^```", "remove the Markdown fence around the scene"),
    (r"[\xa0\u3000]", "this line has a non-breaking or wide space; use an ordinary one"),
    (r"^ *\t", "indent with spaces, since YAML does not allow tabs there"),
    (r"[{\[][^\"']*\$\{", "inside brackets, put text with ${...} in quotes"),
    (r"\bexpr: *[^\"' ]", "put the expression in quotes"),
    (r'"[^"]*\\', "inside double quotes a backslash starts an escape; use / in paths, or single quotes"),
    (r"^[^\"'{]*: [^\"'{]*: ", 'put text that contains ": " in quotes'),
)


def _comment_message(comment: str, value: str = "") -> str:
    return f'YAML reads {comment} as a comment; put it in quotes: "{value or comment}"'


class Lines:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.splitlines()

    def __getitem__(self, line: int) -> str:
        return self._lines[line - 1] if line <= len(self._lines) else ""

    def missing_value(self, line: int, column: int) -> Unreadable:
        comment = _COMMENT_AHEAD.match(self[line], column - 1)
        return Unreadable(_comment_message(comment[1].rstrip()) if comment else NO_VALUE)


def syntax_problem(error: yaml.YAMLError, text: str, name: str) -> Problem:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        # The C parser counts its position in bytes.
        before = text.encode(errors="replace")[: getattr(error, "position", 0)].decode(errors="ignore")
        message = "not valid YAML: there is a control character here; is this a text file?"
        return Problem(message, name, *place_of(text, len(before)))
    line, column = error.problem_mark.line + 1, error.problem_mark.column + 1
    message = f"not valid YAML: {error.problem}"
    lines = Lines(text)
    suspects = [lines[line][: column + 200][-400:]]
    if error.context and error.context_mark and (start := error.context_mark.line + 1) != line:
        message += f" {error.context} that starts on line {start}"
        suspects.append(lines[start][:400])
    hint = next((f"; {hint}" for each in suspects for sign, hint in _HINTS if re.search(sign, each)), "")
    return Problem(message + hint, name, line, column)


def without_bare_hex_colors(text: str, name: str) -> tuple[str, list[Problem]]:
    """Report each `{color: #f00}`, whose comment swallows the bracket, and put a colour in its place."""
    problems: list[Problem] = []

    def mend(match: re.Match[str]) -> str:
        line, column = place_of(text, match.start())
        before = text[match.start() - column + 1 : match.start()]
        if "# " in before or before.lstrip().startswith("#") or before.count('"') % 2:
            return match[0]
        problems.append(Problem(_comment_message(match[0]), name, line, column))
        return "red".ljust(len(match[0]))

    return _HEX_IN_BRACKETS.sub(mend, text, count=MAX_LISTED_PROBLEMS), problems


def cut_by_comments(text: str, name: str) -> list[Problem]:
    """Report each `text: Part #1`: free text or a file's name, without quotes, before a # with no space."""
    if not re.search(r"#(?<=[ \t]#)[^\s#]", text):
        return []
    lines, problems = Lines(text), []
    for keys, event in _plain_values(text):
        end = event.end_mark
        if not (comment := _TIGHT_COMMENT.match(lines[end.line + 1], end.column)):
            continue
        whole = event.value + comment[0].rstrip()
        is_data = any(key in _MAPS_OF_TEXT for key in keys[:-1]) and type(resolve(event.value)) is str
        is_file = (
            keys[-1] in _FILE_KEYS and _FILE_NAME.fullmatch(whole) and not _FILE_NAME.fullmatch(event.value)
        )
        if keys[-1] in _TEXT_KEYS or is_data or is_file:
            message = _comment_message(printable(comment[0].strip()), printable(whole))
            cure = "; if it is a comment, put a space after the #"
            problems.append(Problem(message + cure, name, *start_of(event)))
            if len(problems) == MAX_LISTED_PROBLEMS:
                break
    return problems


def _plain_values(text: str) -> Iterator[tuple[list[str], Any]]:
    """Each value that has no quotes, with the keys that lead to it. A list's items have the key ""."""
    keys: list[Any] = [""]  # None in a map whose next scalar is a key
    in_map = [False]
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            in_map.append(isinstance(event, yaml.MappingStartEvent))
            keys.append(None if in_map[-1] else "")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            del keys[-1], in_map[-1]
        elif keys[-1] is None:
            keys[-1] = getattr(event, "value", "")
            continue
        elif isinstance(event, yaml.ScalarEvent) and event.value and not event.style:
            yield keys, event
        keys[-1] = None if in_map[-1] else ""


def is_open_call(value: Any) -> bool:
    return type(value) is str and value.count("(") > value.count(")")


def rejoin_calls(items: list[Any], is_map: bool) -> list[Any]:
    """Put one Unreadable in place of the pieces of each `rgb(1, 2, 3)` that YAML split at its commas.

    In a map, every piece after the first has become a key with no value.
    """
    stride = 2 if is_map else 1
    result: list[Any] = []
    position = 0
    while position < len(items):
        item = items[position]
        position += 1
        if is_open_call(item) and len(result) % stride == stride - 1:
            joined = item
            for piece in range(position, min(len(items), position + stride * _MOST_ARGUMENTS), stride):
                if type(items[piece]) in (list, dict) or (
                    is_map and type(items[piece + 1]) is not Unreadable
                ):
                    break
                joined += f", {spelling(items[piece])}"
                if not is_open_call(joined):
                    item = Unreadable(f"YAML splits this at its commas; put it in quotes: {quoted(joined)}")
                    position = piece + stride
                    break
        result.append(item)
    return result
