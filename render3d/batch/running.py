"""One job from start to end: the same code on one machine and on a cluster."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from render3d.api import describe_clip, frame_numbers
from render3d.batch.digests import file_digest, input_digest, text_digest
from render3d.batch.lookup import lookup_digest
from render3d.batch.notices import collected
from render3d.batch.planning.jobs import Job
from render3d.batch.protection import require_replaceable, unchanged_files
from render3d.batch.records import Record, Result, save_record, settings_digest
from render3d.batch.task import Task
from render3d.errors import Render3dError
from render3d.output.ownership import path_from
from render3d.output.targets import Target
from render3d.output.writer import ClipSpec
from render3d.output.writing import Draw, Inspect, Progress, refuse_inputs, write_clip
from render3d.render.renderer import Renderer, frame_source
from render3d.world.loading import load_scene
from render3d.world.scene import Scene


@dataclass(frozen=True)
class PendingOutputs:
    """The outputs that a loaded job still lacks."""

    job: Job
    clip: ClipSpec
    targets: Sequence[Target]
    resume_key: str
    before_publishing: Inspect

    def write(self, draw: Draw, progress: Progress | None = None) -> None:
        write_clip(self.clip, self.targets, draw, progress, self.resume_key, self.before_publishing)


class LoadedJob(NamedTuple):
    clip: ClipSpec
    animated: bool
    write_pending: Callable[[PendingOutputs], None]  # writes what is missing
    missing: tuple[Path, ...] = ()  # a file that appears at one of these may change the pixels


def load_here(job: Job, write_pending: Callable[[Scene, PendingOutputs], None]) -> LoadedJob:
    scene = load_scene(job.source, job.options)
    source = frame_source(scene)
    clip = describe_clip(source, frame_numbers(source, job.frames))

    def write(pending: PendingOutputs) -> None:
        if (
            job.frames is None
            and len(clip.numbers) > 1
            and any(each.holds_one_frame for each in pending.targets)
        ):
            from render3d.render.overview import poster_frame

            pending = replace(
                pending, clip=replace(pending.clip, poster=poster_frame(Renderer(scene), clip.numbers))
            )
        write_pending(scene, pending)

    return LoadedJob(clip, scene.animated, write, scene.missing)


def run_job(task: Task, load: Callable[[Job], LoadedJob]) -> Result:
    """Whatever goes wrong fails this job alone."""
    started = time.monotonic()
    try:
        result = _run(task, load)
    except Render3dError as error:
        result = Result(task.job, "failed", problems=error.lines)
    except MemoryError:
        result = Result(task.job, "failed", problems=("out of memory",))
    except Exception as error:
        result = Result(task.job, "failed", problems=(f"unexpected {type(error).__name__}: {error}",))
    return replace(result, seconds=time.monotonic() - started)


def _run(task: Task, load: Callable[[Job], LoadedJob]) -> Result:
    job = task.job
    if job.problems:
        raise Render3dError(*job.problems)
    loading_began = time.time()
    with collected(this_thread_only=True) as notices:
        clip, animated, write_pending, missing = load(job)
    numbers = clip.numbers
    inputs = {_input_name(job, path): _digest_as_loaded(path, loading_began) for path in clip.inputs}
    inputs |= {_input_name(job, path): "" for path in missing}
    outputs = dict(task.record.outputs) if task.record and task.record.inputs == inputs else {}
    warnings = [text for level, text in notices if level >= logging.WARNING]
    record = Record(
        settings_digest(job),
        inputs,
        outputs,
        list(clip.size),
        float(clip.fps * numbers.step),
        len(numbers),
        animated,
        warnings,
        path_from(job.out_dir, job.source),
        lookup_digest(job, inputs, warnings),
    )
    targets = {kind: target for kind, target in job.targets(animated).items() if kind not in outputs}
    if not targets and task.record:
        record = replace(record, earlier=task.record.earlier)
        save_record(job, record)
        return Result(job, "skipped", record)
    clip = replace(clip, inputs=(*clip.inputs, *task.protected))

    def check_files_in_the_way() -> None:
        for target in targets.values():
            refuse_inputs(target, clip)  # first, since --force is no cure for that
            if not task.force:
                require_replaceable(job, target, numbers, task.written)

    def record_drafts(drafts: Sequence[Path]) -> None:
        check_files_in_the_way()  # again, as drawing may have taken hours
        kept = {name for files in outputs.values() for name in files}
        record.earlier.update(unchanged_files(job.out_dir, task.written, kept))
        # Saved before the outputs appear, so that no kill can leave a finished job without its record.
        for (kind, target), draft in zip(targets.items(), drafts, strict=True):
            outputs[kind] = {
                path.relative_to(job.out_dir).as_posix(): file_digest(
                    draft / path.name if target.numbering else draft
                )
                for path in target.files(numbers)
            }
        save_record(job, record)

    check_files_in_the_way()
    resume_key = "" if task.force else text_digest(record.recipe, inputs)
    write_pending(PendingOutputs(job, clip, list(targets.values()), resume_key, record_drafts))
    return Result(job, "rendered", record)


def _input_name(job: Job, path: Path) -> str:
    """From the scene's folder, so that records stay good when a checkout moves."""
    folder = job.source.parent
    return (path.relative_to(folder) if path.is_relative_to(folder) else path.absolute()).as_posix()


def _digest_as_loaded(path: Path, loading_began: float) -> str:
    """A file saved since loading began may not be what was loaded. It gets a digest that matches nothing."""
    digest = input_digest(path)
    with suppress(OSError):
        status = path.stat()  # on Windows, st_ctime is when the file was made
        if any(loading_began <= moment <= time.time() for moment in (status.st_ctime, status.st_mtime)):
            return f"changed at {time.time()}"
    return digest
