"""A job that has work left to do, and what is known of it."""

from dataclasses import dataclass
from pathlib import Path

from render3d.batch.jobs import Job
from render3d.batch.records import Record


@dataclass(frozen=True)
class Task:
    job: Job
    record: Record | None = None  # the outputs that are still good
    resume: bool = True  # may continue an interrupted sequence
    protected: tuple[Path, ...] = ()  # other jobs' inputs, which this one must not overwrite
