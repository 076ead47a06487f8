"""From a scene file or dict to a Document."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from render3d.errors import SceneError
from render3d.scene.composer import Composer
from render3d.scene.data import SceneData
from render3d.scene.document import Document, Fault
from render3d.scene.hints import closest, quoted, suggestion
from render3d.scene.params import Params
from render3d.scene.reading.files import read_file
from render3d.scene.reading.python import plain_data
from render3d.scene.reading.source import Source
from render3d.scene.shots import ShotReader, written_shots
from render3d.scene.validation.messages import ValidationFailure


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
        file, draft = None, SceneData(Source(plain_data(source)), None)
    else:
        file = Path(source)
        draft = SceneData(read_file(file), file)
    declared = dict(draft.params())
    for override in overrides:
        draft.override(override)
    row = dict(params)
    composer, trail = Composer(root_folder), () if file is None else (file,)
    reader = ShotReader(composer) if written_shots(draft.data) else None
    if reader:
        declared = reader.declared_params(draft, trail) | declared
    draft.set_params(row, declared)

    values = Params(draft.params())
    faults: list[Fault] = []
    try:
        if reader:
            document = reader.read(draft, values, trail)
        else:
            document = Document(composer.validate(draft, draft.data, values, trail), draft.locate)
            if document.root.transition:
                faults = [(("transition",), 'it leads from one shot to the next, and there are no "shots"')]
    except ValidationFailure as refusal:
        faults = refusal.faults
    if not (faults or composer.problems):  # a key that failed may be the one that uses a param
        faults = list(_stray_params(values, declared, row))
    if faults or draft.problems or composer.problems:
        error = SceneError(draft.locate(faults, composer.problems))
        error.files = tuple(composer.named_files)
        raise error
    for each in (draft, *composer.files.values()):
        each.data = {}
    document.named_files, document.params = tuple(composer.named_files), {**declared, **values.values}
    return document


def _stray_params(params: Params, declared: Mapping[str, Any], row: Mapping[str, object]) -> Iterator[Fault]:
    """Params from outside that would change nothing. A table may have columns meant for other uses."""
    unset = [name for name in declared if name not in row]
    in_vain = declared and not row.keys() & {*declared, *params.used}  # every row would be the same picture
    for name in params.values:
        is_stray = name not in declared and name not in params.used
        if is_stray and (name not in row or in_vain or closest(name, unset)):
            hint = suggestion(name, declared, "nothing in the scene would change")
            yield ("params", name), f"the scene has no param {quoted(name)}; {hint}"
