"""A whole batch: skip what is up to date, have the rest rendered, and report."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeAlias

from render3d.batch.lookup import lookup_digest
from render3d.batch.planning.jobs import Job
from render3d.batch.protection import inputs_at_risk, written_files
from render3d.batch.records import Record, Result, valid_records
from render3d.batch.task import Task
from render3d.errors import log

Runner: TypeAlias = Callable[[Sequence[Task]], Generator[Result, None, None]]


def run_batch(jobs: Sequence[Job], run: Runner, force: bool, every_job: Sequence[Job]) -> list[Result]:
    """The result of each of `jobs`, in order. `every_job` also has those of other shards."""
    records = [None] * len(jobs) if force else valid_records(jobs)
    results = {
        job.name: Result(job, "skipped", record)
        for job, record in zip(jobs, records, strict=True)
        if _is_done(job, record)
    }
    for result in results.values():
        for warning in result.record.warnings if result.record else ():
            log.warning("%s", warning)
    left = [(job, record) for job, record in zip(jobs, records, strict=True) if job.name not in results]
    if left:
        written = written_files([job for job, _ in left])
        protected = inputs_at_risk([job for job, _ in left], written, every_job)
        tasks = [Task(job, record, force, written[job.name], protected) for job, record in left]
        with closing(run(tasks)) as finished:
            results |= {result.job.name: result for result in finished}
    return [results[job.name] for job in jobs]


def _is_done(job: Job, record: Record | None) -> bool:
    return (
        record is not None
        and not job.problems
        and record.outputs.keys() >= set(job.kinds(record.animated))
        and record.lookup == lookup_digest(job, record.inputs, record.warnings)
    )
