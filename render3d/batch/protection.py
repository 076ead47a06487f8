"""Applies the rule of `output/ownership.py` to a batch, whose proof is the digests that it has recorded."""

import os
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from render3d.batch.digests import file_digest, file_digests
from render3d.batch.manifest import listed_outputs
from render3d.batch.planning.jobs import Job
from render3d.batch.records import Record, read_record
from render3d.errors import OutputError, Render3dError
from render3d.output.ownership import Owner, path_from, require_ours
from render3d.output.targets import Target


class Version(NamedTuple):
    """One content that a batch gave an output."""

    digest: str
    source: str  # the input that it was made from, by its path from out_dir


Written: TypeAlias = dict[str, list[Version]]
"""By a file's path from out_dir. It may have two versions, as a record is saved before its outputs appear."""


def recorded_files(record: Record, source: str = "") -> Written:
    """`source` serves for a record of 0.1.0, which has none."""
    written = {name: [Version(*version)] for name, version in record.earlier.items()}
    for files in record.outputs.values():
        for name, digest in files.items():
            written.setdefault(name, []).append(Version(digest, record.source or source))
    return written


def written_files(jobs: Sequence[Job]) -> dict[str, Written]:
    """By job name, what its record says was written; or, if that is lost, what the manifest says."""
    manifest_of = cache(listed_outputs)

    def written_by(job: Job) -> Written:
        if record := read_record(job):
            first_input = job.source.parent / next(iter(record.inputs))
            return recorded_files(record, record.source or path_from(job.out_dir, first_input))
        listed = manifest_of(job.out_dir).get(job.name, ())
        return {name: [Version(digest, path_from(job.out_dir, source))] for name, digest, source in listed}

    return {job.name: written_by(job) for job in jobs}


def unchanged_files(out_dir: Path, written: Written, leave_out: Container[str] = ()) -> dict[str, list[str]]:
    """The version that each file still has, if it has one of them."""
    found = {name: file_digest(out_dir / name) for name in written if name not in leave_out}
    return {
        name: list(version) for name in found for version in written[name] if version.digest == found[name]
    }


def require_replaceable(job: Job, target: Target, numbers: range, written: Written) -> None:
    """Raise `OutputError` if the target would replace anything but this job's own unchanged files."""
    owner = Owner("frame", path_from(target.path.parent, job.source)) if target.numbering else Owner("batch")
    is_own_source = cache(lambda source: _stands_for(job, job.out_dir / source))
    for path in target.files(numbers):
        versions = written.get(path.relative_to(job.out_dir).as_posix(), ())
        digests = [version.digest for version in versions if is_own_source(version.source)]
        if versions and not digests and path.exists():
            raise OutputError(
                f"{path}: this is the output of {os.path.normpath(job.out_dir / versions[-1].source)}; "
                "choose another --out-dir or --name, or add --force to replace it"
            )
        require_ours(path, owner, digests=digests)


def _stands_for(job: Job, source: Path) -> bool:
    """Whether the job's input is `source`, or has taken its place since it was moved or deleted."""
    try:
        return source.samefile(job.source)
    except OSError:
        return True


def inputs_at_risk(
    jobs: Sequence[Job], written: dict[str, Written], every_job: Sequence[Job]
) -> tuple[Path, ...]:
    """Pictures in the way of `jobs` that they did not make, and that some scene reads.

    If any picture may be one, this loads every scene.
    """
    recorded: dict[str, list[Version]] = {}
    for job in jobs:
        for target in job.targets(animated=False).values():
            if target.format in ("png", "jpg"):
                with suppress(OSError):  # such as a name too long, which the job will report
                    for path in target.path.parent.glob("*.png") if target.numbering else [target.path]:
                        recorded[str(path)] = written[job.name].get(
                            path.relative_to(job.out_dir).as_posix(), []
                        )
    foreign = {
        Path(path).resolve()
        for path, digest in file_digests(recorded).items()
        if digest and all(version.digest != digest for version in recorded[path])
    }
    if not foreign:
        return ()

    from render3d.world.loading import load_scene

    read: set[Path] = set()
    for job in every_job:
        try:
            files = load_scene(job.source, job.options).files
        except Render3dError as error:
            files = error.files
        read |= {path.resolve() for path in files if os.path.isfile(path)}  # noqa: PTH113 (never raises)
    return tuple(foreign & read)
