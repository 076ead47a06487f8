"""`--prune`: removes the outputs of earlier runs that are no part of this one."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from render3d.batch.protection import recorded_files
from render3d.batch.records import Record, Result, other_records, read_record
from render3d.errors import log
from render3d.output.ownership import Owner, is_ours
from render3d.output.staging import as_write_error


def prune_outputs(out_dir: Path, results: Sequence[Result]) -> int:
    """Returns how many files went. A failed job keeps its outputs, and a file that a job reads stays."""
    others = other_records(out_dir, [result.job for result in results])
    records = list(others.values())
    needed: list[Path] = []
    for result in results:
        if record := result.record or read_record(result.job):
            records.append(record)
            wanted = (name for kind in result.job.kinds(record.animated) for name in record.outputs[kind])
            needed += [out_dir / name for name in (wanted if result.record else recorded_files(record))]
            needed += [result.job.source.parent / name for name in record.inputs]
    # Not by name: where letter case does not count, an earlier name may lead to a present output.
    keep = set(map(_identity, needed))
    pruned = sum(_remove(out_dir, record, keep) for record in records)
    for path, record in others.items():
        if not any(_identity(out_dir / name) for name in recorded_files(record)):
            path.unlink(missing_ok=True)
    return pruned


def _identity(path: Path) -> tuple[int, int] | None:
    """None if there is no such file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _remove(out_dir: Path, record: Record, keep: set[tuple[int, int] | None]) -> int:
    removed = []
    for name, versions in recorded_files(record).items():
        path, relative = out_dir / name, PurePath(name)
        identity = _identity(path)
        if identity is None or identity in keep or relative.anchor or os.pardir in relative.parts:
            continue
        with as_write_error(path):
            if is_ours(path, Owner("batch"), [version.digest for version in versions]):
                path.unlink()
                removed.append(relative)
            else:
                log.warning("%s: changed since the batch wrote it, so it is not pruned", path)
    _remove_empty_folders(out_dir, removed)
    return len(removed)


def _remove_empty_folders(out_dir: Path, files: Iterable[PurePath]) -> None:
    for folder in sorted({folder for file in files for folder in file.parents[:-1]}, reverse=True):
        with suppress(OSError):
            (out_dir / folder).rmdir()
