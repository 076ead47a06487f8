"""Many scenes against one folder of baselines."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from render3d.errors import Render3dError
from render3d.golden.baseline import SUFFIX, picture_path, read_baseline, stored_picture
from render3d.golden.check import Policy, check
from render3d.golden.outcome import Outcome
from render3d.golden.subject import scene_subject
from render3d.inputs import walk_files
from render3d.world.options import Options

# Once a report's pictures weigh this much, each further scene shows one frame only.
REPORT_BYTES = 30 << 20


def baseline_name(source: Path, folder: Path) -> str:
    """The path to `source` from the nearest folder above both it and the baselines.

    So it depends on neither the working folder nor the other inputs. Where the two share only the root,
    the path is an accident of the machine, and the file's name is used alone.
    """
    source, folder = _absolute(source), _absolute(folder)
    shared = next((above for above in source.parents[:-1] if folder.is_relative_to(above)), source.parent)
    return source.relative_to(shared).as_posix()


def has_baseline(source: Path, folder: Path) -> bool:
    return (folder / (baseline_name(source, folder) + SUFFIX)).exists()


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def name_baselines(sources: Sequence[Path], folder: Path) -> dict[str, Path]:
    named = [(baseline_name(source, folder), source) for source in sources]
    owners: dict[str, Path] = {}
    for name, source in named:
        # The baselines will be checked out on systems that ignore case.
        owner = owners.setdefault(name.casefold(), source)
        if owner != source:
            raise Render3dError(
                f"{owner} and {source} would share the baseline {folder / name}{SUFFIX}; "
                "rename one, or keep --golden in the same project as both"
            )
    return dict(named)


def check_scenes(
    sources: dict[str, Path],
    folder: Path,
    options: Options,
    policy: Policy,
    frames: int | slice | None = None,
    jobs: int | None = None,
) -> Iterator[Outcome]:
    """A bad scene is an outcome like any other, so that the rest still run."""
    from render3d.api import frame_numbers
    from render3d.render.renderer import Renderer
    from render3d.world.loading import load_scene

    room = REPORT_BYTES
    for name, source in sources.items():
        start = time.perf_counter()
        try:
            scene = load_scene(source, replace(options, strict=True))
            subject = scene_subject(scene, options, source, jobs)
            numbers = frame_numbers(Renderer(scene), frames)
            outcome = check(name, subject, folder / (name + SUFFIX), policy, numbers)
        except Render3dError as error:
            outcome = Outcome(name, "error", tuple(str(error).splitlines()), source=source)
        room -= sum(len(example.actual) + len(example.expected or b"") for example in outcome.examples)
        if room < 0:
            policy = replace(policy, examples=1)
        yield replace(outcome, seconds=time.perf_counter() - start)


def find_stale(folder: Path, in_use: Sequence[str]) -> list[Path]:
    """Baselines whose scene or model is gone. One that was merely left out of this run is not stale."""
    used = {folder / (name + SUFFIX) for name in in_use}
    stale = []
    for path in walk_files(folder) if folder.is_dir() else ():
        if path.name.endswith(SUFFIX) and path not in used:
            with suppress(Render3dError):  # what cannot be read is not known to be ours
                source = read_baseline(path).source
                # `source` no longer leads there once the folder has moved, but the name still may.
                name = str(path.relative_to(folder)).removesuffix(SUFFIX)
                by_name = any((above / name).exists() for above in _absolute(folder).parents)
                if source is not None and not (by_name or _absolute(path.parent / source).exists()):
                    stale.append(path)
    return stale


def prune(path: Path, folder: Path) -> None:
    """Remove a baseline, those of its pictures that are still as recorded, and folders left empty."""
    baseline = read_baseline(path)
    for frame in baseline.pictures:
        if stored_picture(path, baseline, frame) is not None:
            picture_path(path, frame).unlink()
    path.unlink()
    with suppress(OSError):
        for above in path.relative_to(folder).parents[:-1]:
            (folder / above).rmdir()
