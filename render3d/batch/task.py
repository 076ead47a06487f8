"""A job that is not up to date, with what a worker needs to know of its earlier runs."""

from dataclasses import dataclass, field
from pathlib import Path

from render3d.batch.planning.jobs import Job
from render3d.batch.protection import Written
from render3d.batch.records import Record


@dataclass(frozen=True)
class Task:
    job: Job
    record: Record | None = None  # the outputs that are still good
    force: bool = False  # starts an interrupted sequence again, and replaces whatever no scene reads
    written: Written = field(default_factory=dict)  # what earlier runs wrote under its name
    protected: tuple[Path, ...] = ()  # other jobs' inputs, which this one must not overwrite
