"""From a scene file or dict to a Document."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_LISTED_PROBLEMS
from render3d.scene.document import Document, Fault, path_text
from render3d.scene.hints import closest, printable, quoted, suggestion
from render3d.scene.overrides import apply_override
from render3d.scene.params import Params, from_cell
from render3d.scene.reading.files import read_file
from render3d.scene.reading.python import plain_data
from render3d.scene.reading.scalars import Unreadable, meaning
from render3d.scene.reading.source import Source
from render3d.scene.schema.kinds import KeyPath
from render3d.scene.validation.context import ValidationContext
from render3d.scene.validation.messages import ValidationFailure
from render3d.scene.validation.validator import validate

_ROW = "--params"


def load_document(
    source: str | os.PathLike[str] | Mapping[str, Any],
    overrides: Sequence[str] = (),
    params: Iterable[tuple[str, object]] = (),
    root_folder: str = "",
) -> Document:
    """Read and validate a scene, or raise a SceneError with all its problems.

    `overrides` are "PATH=VALUE". `params` are a row of a table, and win over both the scene and the
    overrides. Paths in a dict start from the working folder, and absolute ones from `root_folder`, if it is
    given. Importing this module imports pydantic-core.
    """
    if isinstance(source, Mapping):
        file, draft = None, _SceneData(Source(plain_data(source)), "")
    else:
        file = Path(source)
        draft = _SceneData(read_file(file), str(file))
    declared = draft.params()
    for override in overrides:
        draft.override(override)
    row = dict(params)
    draft.set_params(row)

    values = Params(draft.params())
    faults: list[Fault] = []
    context = ValidationContext(file.parent if file else Path(), values, root_folder)
    try:
        root = validate(draft.data, context)
    except ValidationFailure as refusal:
        faults = refusal.faults
    # A key that failed may be the one that uses a param.
    faults = faults or list(_stray_params(values, declared, row))
    if faults or draft.problems:
        error = SceneError(draft.locate(faults))
        error.files = tuple(context.named_files)
        raise error
    draft.data = {}
    return Document(root, draft.locate, tuple(context.named_files))


def _stray_params(params: Params, declared: Mapping[str, Any], row: Mapping[str, object]) -> Iterator[Fault]:
    """Params from outside that would change nothing. A table may have columns meant for other uses."""
    unset = [name for name in declared if name not in row]
    in_vain = declared and not row.keys() & {*declared, *params.used}  # every row would be the same picture
    for name in params.values:
        is_stray = name not in declared and name not in params.used
        if is_stray and (name not in row or in_vain or closest(name, unset)):
            hint = suggestion(name, declared, "nothing in the scene would change")
            yield ("params", name), f"the scene has no param {quoted(name)}; {hint}"


class _SceneData:
    """A scene's data, and where each part of it came from."""

    def __init__(self, source: Source, name: str) -> None:
        if meaning(source.data) is None or type(source.data) is Unreadable:
            raise SceneError([Problem("the scene is empty; the smallest is objects: [{type: box}]", name)])
        if type(source.data) is not dict:
            raise SceneError(
                [Problem("a scene is a map of keys, such as objects: [{type: box}]", name, 1, 1)]
            )
        self.data: dict[str, Any] = {key: value for key, value in source.data.items() if key != "$schema"}
        self.problems = list(source.problems)
        self._name = name
        self._places = source.places
        self._options: list[tuple[KeyPath, str]] = []

    def params(self) -> dict[str, Any]:
        values = self.data.get("params")
        return values if type(values) is dict else {}

    def override(self, override: str) -> None:
        option = f"--set {printable(override)}"
        try:
            self.data, path = apply_override(self.data, override)
        except ValueError as error:
            self.problems.append(Problem(str(error), option))
        else:
            self._options.append((path, option))

    def set_params(self, row: Mapping[str, object]) -> None:
        if row:
            values = self.params()
            self.data["params"] = values | {name: from_cell(row[name], values.get(name)) for name in row}
            self._options += [(("params", name), _ROW) for name in row]

    def locate(self, faults: Sequence[Fault]) -> list[Problem]:
        """Faults with their places, in the file's order and once each, though an alias may repeat one."""
        shown = faults[:MAX_LISTED_PROBLEMS]
        problems: dict[object, Problem] = {each: each for each in self.problems}
        places = self._places([path for path, _ in shown])
        for (path, message), place in zip(shown, places, strict=True):
            options = [option for start, option in self._options if path[: len(start)] == start]
            name, line, column = (options[-1], 0, 0) if options else (self._name, *place)
            problem = Problem(message, name, line, column, path_text(path))
            problems.setdefault(replace(problem, key_path="") if line else problem, problem)
        ordered = sorted(problems.values(), key=lambda problem: (problem.line, problem.column))
        if len(faults) > len(shown):
            ordered.append(Problem("there are more problems; fix these first", self._name))
        return ordered
