"""Validates a scene together with the scene files that it includes."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from render3d.errors import Problem, SceneError, log
from render3d.limits import MAX_INCLUDE_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUDES
from render3d.scene import SCENE_SUFFIXES
from render3d.scene.data import SceneData
from render3d.scene.document import Fault
from render3d.scene.hints import listed, printable, quoted, suggestion
from render3d.scene.params import Params
from render3d.scene.reading.files import read_file
from render3d.scene.schema.composition import IncludedNode, IncludeNode, TopLevelNode
from render3d.scene.schema.kinds import keys_of
from render3d.scene.schema.root import SceneNode
from render3d.scene.validation.context import ValidationContext
from render3d.scene.validation.messages import ValidationFailure
from render3d.scene.validation.validator import validate

Trail: TypeAlias = tuple[Path, ...]  # a file, after those through which it was reached

_ONE_PLACEHOLDER = re.compile(r"\$\{\s*([^{}]*?)\s*\}")
_NOT_INCLUDED = keys_of(TopLevelNode).keys() - {"objects", "params"}


class Composer:
    """The scene files of one load, each read once."""

    def __init__(self, root_folder: str = "") -> None:
        self._root_folder = root_folder
        self.files: dict[Path, SceneData] = {}
        self.named_files: dict[Path, None] = {}  # found or not
        self.problems: list[Problem] = []  # from reading those files
        self._uses = self._bytes = 0
        self._announced: set[SceneData] = set()

    def context(self, file: SceneData, params: Params, trail: Trail) -> ValidationContext:
        context = ValidationContext(file.folder, params, self._root_folder)
        context.named_files, context.include = self.named_files, partial(self._include, trail)
        return context

    def validate(
        self, file: SceneData, data: Any, params: Params, trail: Trail, is_shot: bool = False
    ) -> SceneNode:
        """`data` is written in `file`, where its paths start. Raises a ValidationFailure."""
        return validate(data, self.context(file, params, trail), is_shot)

    def open(self, path: Path, trail: Trail) -> SceneData | None:
        """Raises a ValueError if the file may not be used here. None if it has faults, which are noted."""
        if path.suffix.lower() not in (*SCENE_SUFFIXES, ""):
            kinds = f"a scene ({listed(SCENE_SUFFIXES)}); a model goes in an object of type: model"
            raise ValueError(f"{quoted(path.name)} is not {kinds}")
        for index, earlier in enumerate(trail):
            if path.samefile(earlier):
                cycle = " -> ".join(printable(each.name) for each in (*trail[index:], path))
                raise ValueError(f"a scene cannot include itself, and this makes a cycle: {cycle}")
        self._uses, self._bytes = self._uses + 1, self._bytes + path.stat().st_size
        if len(trail) > MAX_INCLUDE_DEPTH:
            raise ValueError(f"scene files are nested deeper than the limit of {MAX_INCLUDE_DEPTH}")
        if self._uses > MAX_INCLUDES or self._bytes > MAX_INCLUDED_BYTES:
            limit = f"{MAX_INCLUDES:,} times or {MAX_INCLUDED_BYTES:,} bytes"
            raise ValueError(f"scene files are included more than the limit of {limit}")
        if path not in self.files:
            try:
                self.files[path] = SceneData(read_file(path), path)
            except SceneError as error:
                self.problems += error.problems
                return None
            self.problems += self.files[path].problems
        return self.files[path]

    def _include(
        self, trail: Trail, node: IncludeNode, written: Mapping[str, Any], context: ValidationContext
    ) -> IncludedNode:
        own = {name: value for name, value in vars(node).items() if name not in ("file", "params")}
        try:
            file = self.open(node.file, trail)
        except ValueError as error:
            raise ValidationFailure([(("file",), str(error))]) from None
        if file is None:
            return IncludedNode(**own, children=(), origin="objects")
        if "shots" in file.data or "objects" not in file.data:
            fault = (
                "has shots; play it with shots: [{scene: FILE}]"
                if "shots" in file.data
                else 'has no "objects"'
            )
            raise ValidationFailure([(("file",), f"{quoted(node.file.name)} {fault}")])

        given = passed_params(written, context.params)
        params = Params(file.params() | given)
        data = {name: value for name, value in file.data.items() if name not in _NOT_INCLUDED}
        try:
            objects = self.validate(file, data, params, (*trail, node.file)).objects
        except ValidationFailure as failure:
            raise ValidationFailure([(file.rooted(path), text) for path, text in failure.faults]) from None
        if faults := unknown_params(given, file.params(), params, node.file.name):
            raise ValidationFailure(faults)
        if (left_out := [name for name in file.data if name not in data]) and file not in self._announced:
            self._announced.add(file)
            log.info("%s: an include takes its objects, not its %s", file.name, listed(left_out))
        return IncludedNode(**own, children=objects, origin=file.key("objects"))


def passed_params(written: Mapping[str, Any], outer: Params) -> dict[str, Any]:
    """The `params` of a shot or an include, filled in from those around it.

    A value that is one `${name}` and nothing else keeps that param's type.
    """
    passed = dict(written["params"]) if type(written.get("params")) is dict else {}
    for name, value in passed.items():
        if type(value) is str:
            alone = _ONE_PLACEHOLDER.fullmatch(value)
            try:
                passed[name] = (
                    outer.get(alone[1]) if alone and alone[1] in outer.values else outer.fill(value)
                )
            except ValueError as error:
                raise ValidationFailure([(("params", name), str(error))]) from None
    return passed


def unknown_params(
    given: Mapping[str, Any], declared: Mapping[str, Any], params: Params, file_name: str
) -> list[Fault]:
    """The params given to a file that it neither declares nor uses."""
    unknown = [name for name in given if name not in declared and name not in params.used]
    return [
        (("params", name), f"{printable(file_name)} has no param {quoted(name)}; {hint}")
        for name in unknown
        for hint in [suggestion(name, declared, "" if declared else "remove it")]
    ]
