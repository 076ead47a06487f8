"""Checks many scenes against one folder of baselines, and finds the baselines that are stale."""

import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from render3d.compare.result import name_frames
from render3d.errors import OutputError, Render3dError
from render3d.golden.baseline import SUFFIX, Baseline, DamagedBaseline, read_baseline
from render3d.golden.check import Policy, check
from render3d.golden.outcome import Outcome
from render3d.golden.record import listed_files, source_path, unchanged_files
from render3d.golden.subject import scene_subject
from render3d.inputs import walk_files
from render3d.output.staging import as_write_error
from render3d.world.options import Options, Selection

# Once a report's images weigh this much, each further scene shows only one frame at full size.
REPORT_BYTES = 30 << 20
_LONGEST_FILE_NAME = 255  # bytes


def baseline_name(source: Path, folder: Path) -> str:
    """The path to `source` from the nearest folder above both it and the baselines.

    So it depends on neither the working folder nor the other inputs. Where the two share only the root,
    the path is an accident of the machine, and the file's name is used alone.
    """
    source, folder = _absolute(source), _absolute(folder)
    shared = next((above for above in source.parents[:-1] if folder.is_relative_to(above)), source.parent)
    return source.relative_to(shared).as_posix()


def baseline_path(name: str, folder: Path) -> Path:
    """A name too long to take the suffix is cut short, and a checksum keeps it distinct."""
    above, _, last = name.rpartition("/")
    if len(encoded := os.fsencode(last)) + len(SUFFIX) > _LONGEST_FILE_NAME:
        last = f"{encoded[:200].decode(errors='ignore')}-{zlib.crc32(encoded):08x}"
    return folder / above / (last + SUFFIX)


def has_baseline(source: Path, folder: Path) -> bool:
    return _exists(baseline_path(baseline_name(source, folder), folder))


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path.exists raises for a name that is too long)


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
    frames: Selection = None,
    jobs: int | None = None,
    parse_options: Callable[[str], Options] | None = None,
) -> Iterator[Outcome]:
    """A bad scene is an outcome like any other, so that the rest still run.

    With `parse_options`, the options that each baseline recorded take the place of `options`.
    """
    from render3d.api import frame_numbers
    from render3d.render.renderer import Renderer
    from render3d.world.loading import load_scene

    def check_scene(name: str, source: Path) -> Outcome:
        path, own_options = baseline_path(name, folder), options
        old = _readable_baseline(path) if parse_options else None
        if old and parse_options:
            try:
                own_options = _with_paths_from_here(parse_options(old.options), path.parent)
            except ValueError as error:
                cure = "give options, or --reset-options"
                raise Render3dError(f"{path}: cannot use the recorded options: {error}; {cure}") from error
        scene = load_scene(source, replace(own_options, strict="files"))
        subject = scene_subject(scene, _with_paths_from(path.parent, own_options), source, jobs)
        recorded = sorted(old.hashes.keys() & range(scene.frame_count)) if old and old.partial else []
        if frames is not None or not recorded:
            return check(name, subject, path, policy, frame_numbers(Renderer(scene), frames))
        outcome = check(name, subject, path, policy, recorded)
        note = f"the baseline holds only {name_frames(recorded)} of {scene.frame_count}"
        return replace(outcome, messages=(*outcome.messages, note))

    room = REPORT_BYTES
    for name, source in sources.items():
        start = time.perf_counter()
        try:
            outcome = check_scene(name, source)
        except Render3dError as error:
            outcome = Outcome(name, "error", error.lines, source=source)
        for frame in (*outcome.frames, *outcome.sides):
            room -= sum(images.byte_count for images in (frame.preview, frame.full_size) if images)
        if room < 0:
            policy = replace(policy, full_size_frames=1)
        yield replace(outcome, seconds=time.perf_counter() - start)


def _with_paths_from(folder: Path, options: Options) -> Options:
    """The options as a baseline in `folder` records them, so that they hold in any working folder."""
    if (panorama := options.panorama) is None:
        return options
    return replace(options, environment=source_path(panorama, str(folder)))


def _with_paths_from_here(recorded: Options, folder: Path) -> Options:
    if (panorama := recorded.panorama) is None:
        return recorded
    return replace(recorded, environment=os.path.normpath(folder / panorama))


def _readable_baseline(path: Path) -> Baseline | None:
    with suppress(DamagedBaseline):
        if _exists(path) and path.is_file():
            return read_baseline(path)
    return None


def find_stale(folder: Path, in_use: Sequence[str]) -> list[Path]:
    """Baselines whose scene or model is gone. One that was merely left out of this run is not stale."""
    used = {baseline_path(name, folder) for name in in_use}
    stale = []
    for path in walk_files(folder) if folder.is_dir() else ():
        if path.name.endswith(SUFFIX) and path not in used:
            with suppress(Render3dError):  # what cannot be read is not known to be ours
                source = read_baseline(path).source
                # `source` no longer leads there once the folder has moved, but the name still may.
                name = str(path.relative_to(folder)).removesuffix(SUFFIX)
                by_name = any(_exists(above / name) for above in _absolute(folder).parents)
                if source is not None and not (by_name or _exists(_absolute(path.parent / source))):
                    stale.append(path)
    return stale


def prune(path: Path, folder: Path, force: bool = False) -> None:
    """Remove a baseline, those of its files that are still as recorded, and folders left empty."""
    baseline = read_baseline(path)
    files = listed_files(path, baseline) if force else unchanged_files(path, baseline)
    if path not in files:
        raise OutputError(f"{path}: it has been edited since render3d wrote it; add --force to remove it")
    for file in (*sorted(files - {path}), path):
        with as_write_error(file):
            file.unlink(missing_ok=True)
    with suppress(OSError):
        for above in path.relative_to(folder).parents[:-1]:
            (folder / above).rmdir()
