"""A whole batch: skip what is up to date, have the rest rendered, and report."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeAlias

from render3d.batch.jobs import Job
from render3d.batch.protection import inputs_at_risk
from render3d.batch.records import Record, Result, valid_records
from render3d.batch.task import Task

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
    if left:
        protected = inputs_at_risk([job for job, _ in left], every_job)
        with closing(run([Task(job, record, force, protected) for job, record in left])) as finished:
            results |= {result.job.name: result for result in finished}
    return [results[job.name] for job in jobs]


def _is_done(job: Job, record: Record | None) -> bool:
    # A model that warned may have lacked a file that is there now. Only loading it can tell.
    return (
        record is not None
        and not record.warnings
        and record.outputs.keys() >= set(job.kinds(record.animated))
    )
