"""A whole batch: skip what is up to date, have the rest rendered, and report."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from render3d.batch.jobs import Job
from render3d.batch.records import Record, Result, read_record, valid_records
from render3d.batch.task import Task
from render3d.errors import Render3dError
from render3d.output.signature import is_signed

Runner: TypeAlias = Callable[[Sequence[Task]], Generator[Result, None, None]]


def run_batch(jobs: Sequence[Job], run: Runner, force: bool, every_job: Sequence[Job]) -> list[Result]:
    """The result of each of `jobs`, in order. `every_job` also has those of other shards."""
    records = [None] * len(jobs) if force else valid_records(jobs)
    results = {
        job.name: Result(job, "skipped", record)
        for job, record in zip(jobs, records, strict=True)
        if _is_done(job, record)
    }
    left = [(job, record) for job, record in zip(jobs, records, strict=True) if job.name not in results]
    protected = _inputs_at_risk([job for job, _ in left], every_job)
    for job, _ in () if force else left:
        if (photo := _photo_in_the_way(job)) and photo.resolve() not in protected:
            error = f"{photo}: render3d did not write this; choose another --out-dir, or add --force"
            results[job.name] = Result(job, "failed", error=error)
    if tasks := [Task(job, record, not force, protected) for job, record in left if job.name not in results]:
        with closing(run(tasks)) as finished:
            results |= {result.job.name: result for result in finished}
    return [results[job.name] for job in jobs]


def _is_done(job: Job, record: Record | None) -> bool:
    # A model that warned may have lacked a file that is there now. Only loading it can tell.
    return (
        record is not None
        and not record.warnings
        and record.outputs.keys() >= set(job.kinds(record.animated))
    )


def _photo_in_the_way(job: Job) -> Path | None:
    """Someone's own picture beside a model, and of its name."""
    for target in job.targets(animated=False).values():
        path = target.path
        is_picture = target.format in ("png", "jpg") and os.access(path, os.R_OK) and path.is_file()
        is_beside = is_picture and path.parent.resolve() == job.source.parent.resolve()
        if is_beside and not is_signed(path) and read_record(job) is None:
            return path
    return None


def _inputs_at_risk(jobs: Sequence[Job], every_job: Sequence[Job]) -> tuple[Path, ...]:
    """Pictures in the way of `jobs` that some scene reads. If any may be, this loads every scene."""
    strangers = set()
    for job in jobs:
        for target in job.targets(animated=False).values():
            if target.format in ("png", "jpg"):
                paths = target.path.parent.glob("*.png") if target.numbering else [target.path]
                strangers |= {
                    path.resolve() for path in paths if os.access(path, os.R_OK) and not is_signed(path)
                }
    if not strangers:
        return ()

    from render3d.objects.loading import load_scene

    read: set[Path] = set()
    for job in every_job:
        try:
            files = load_scene(job.source, job.options).files
        except Render3dError as error:
            files = error.files
        read |= {path.resolve() for path in files if os.path.isfile(path)}  # noqa: PTH113 (never raises)
    return tuple(strangers & read)
