"""One scene file's plain data, and the places of its faults."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_LISTED_PROBLEMS
from render3d.scene.document import Fault, path_text
from render3d.scene.hints import printable
from render3d.scene.overrides import apply_override
from render3d.scene.params import from_cell
from render3d.scene.reading.scalars import Unreadable, meaning
from render3d.scene.reading.source import Source
from render3d.scene.schema.kinds import KeyPath

_ROW = "--params"


class FileKey(str):
    """A top-level key of a given file. A key path that holds one leads into that file."""

    file: "SceneData"


class SceneData:
    """A scene's data, and where each part of it came from."""

    def __init__(self, source: Source, file: Path | None) -> None:
        name = "" if file is None else str(file)
        if meaning(source.data) is None or type(source.data) is Unreadable:
            raise SceneError([Problem("the scene is empty; the smallest is objects: [{type: box}]", name)])
        if type(source.data) is not dict:
            raise SceneError(
                [Problem("a scene is a map of keys, such as objects: [{type: box}]", name, 1, 1)]
            )
        self.data: dict[str, Any] = {key: value for key, value in source.data.items() if key != "$schema"}
        self.problems = list(source.problems)
        self.name, self.folder = name, Path() if file is None else file.parent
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

    def set_params(self, row: Mapping[str, object], declared: Mapping[str, Any]) -> None:
        if row:
            values = {**declared, **self.params()}
            cells = {name: from_cell(row[name], values.get(name)) for name in row}
            self.data["params"] = self.params() | cells
            self._options += [(("params", name), _ROW) for name in row]

    def key(self, name: str) -> FileKey:
        key = FileKey(name)
        key.file = self
        return key

    def rooted(self, path: KeyPath) -> KeyPath:
        """A path of this file, in a form that any file's `locate` takes."""
        return (self.key(str(path[0]) if path else ""), *path[1:])

    def locate(self, faults: Sequence[Fault], earlier: Sequence[Problem] = ()) -> list[Problem]:
        """Faults with their places, file by file, after the problems that were found `earlier`."""
        by_file: dict[SceneData, list[Fault]] = {self: []}
        for path, message in faults[:MAX_LISTED_PROBLEMS]:
            file, start = self, 0
            for index, part in enumerate(path):
                if isinstance(part, FileKey):
                    file, start = part.file, index if part else index + 1
            by_file.setdefault(file, []).append((path[start:], message))
        located = (problem for file, own in by_file.items() for problem in file._locate_own(own))
        problems = list(dict.fromkeys([*earlier, *located]))
        if len(faults) > MAX_LISTED_PROBLEMS:
            problems.append(Problem("there are more problems; fix these first", self.name))
        return problems

    def _locate_own(self, faults: Sequence[Fault]) -> list[Problem]:
        """In the file's order and once each, though an alias may repeat one."""
        problems: dict[object, Problem] = {each: each for each in self.problems}
        places = self._places([path for path, _ in faults])
        for (path, message), place in zip(faults, places, strict=True):
            options = [option for start, option in self._options if path[: len(start)] == start]
            name, line, column = (options[-1], 0, 0) if options else (self.name, *place)
            problem = Problem(message, name, line, column, path_text(path))
            problems.setdefault(replace(problem, key_path="") if line else problem, problem)
        return sorted(problems.values(), key=lambda problem: (problem.line, problem.column))
