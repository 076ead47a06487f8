"""Keeps a batch's outputs from replacing files that it did not write."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from render3d.batch.jobs import Job
from render3d.batch.records import read_record
from render3d.errors import OutputError, Render3dError
from render3d.output.signature import is_signed
from render3d.output.targets import Target


def inputs_at_risk(jobs: Sequence[Job], every_job: Sequence[Job]) -> tuple[Path, ...]:
    """Pictures in the way of `jobs` that some scene reads. If any may be, this loads every scene."""
    strangers = set()
    for job in jobs:
        for kind, target in job.targets(animated=False).items():
            if target.format in ("png", "jpg"):
                paths = target.path.parent.glob("*.png") if target.numbering else [target.path]
                present = [path for path in paths if os.access(path, os.R_OK)]
                made = present and _has_made(job, kind)
                strangers |= {path.resolve() for path in present if not (made and is_signed(path))}
    if not strangers:
        return ()

    from render3d.world.loading import load_scene

    read: set[Path] = set()
    for job in every_job:
        try:
            files = load_scene(job.source, job.options).files
        except Render3dError as error:
            files = error.files
        read |= {path.resolve() for path in files if os.path.isfile(path)}  # noqa: PTH113 (never raises)
    return tuple(strangers & read)


def spare_neighbours(job: Job, targets: Mapping[str, Target], inputs: Sequence[Path]) -> None:
    """A file beside a model and of its name may well be someone's photo or film of it.

    `inputs` are refused later, and by a message that does not offer --force.
    """
    for kind, target in targets.items():
        path = target.path
        is_beside = os.access(path, os.R_OK) and path.parent.samefile(job.source.parent)
        if is_beside and not (is_signed(path) or _has_made(job, kind) or path.resolve() in inputs):
            raise OutputError(
                f"{path}: the batch has no record of this file; choose another --out-dir, or add --force"
            )


def _has_made(job: Job, kind: str) -> bool:
    record = read_record(job)
    return record is not None and kind in record.outputs
