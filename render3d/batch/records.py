"""Job records: the digests of each job's latest inputs and outputs. File times never count."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from render3d.batch.digests import file_digests, text_digest
from render3d.batch.planning.jobs import SEQUENCE, Job
from render3d.output.ownership import RECORDS_FOLDER, record_path
from render3d.output.staging import as_write_error, refuse_special_file
from render3d.version import __version__


@dataclass(frozen=True)
class Record:
    recipe: str  # see `settings_digest`
    inputs: dict[str, str]  # the digest of each file read or sought, by its path from the scene's folder
    outputs: dict[str, dict[str, str]]  # by format: the digest of each file, by its path from out_dir
    size: list[int]
    fps: float
    frames: int
    animated: bool
    warnings: list[str] = field(default_factory=list)  # from loading
    source: str = ""  # the scene or model, by its path from out_dir
    lookup: str = ""  # see `lookup_digest`
    # The job's other files that were still as written: the digest and the source of each, by its path.
    earlier: dict[str, list[str]] = field(default_factory=dict)

    @property
    def job_name(self) -> str:
        kind, files = next(iter(self.outputs.items()))
        return next(iter(files)).rpartition("/" if kind == SEQUENCE else ".")[0]


@dataclass(frozen=True)
class Result:
    job: Job
    status: Literal["rendered", "skipped", "failed"]
    record: Record | None = None
    problems: tuple[str, ...] = ()  # why it failed, a line each
    seconds: float = 0.0


def settings_digest(job: Job) -> str:
    """Of all but files that decides a job's outputs: the version, the options and the frames."""
    return text_digest(__version__, job.source.name, job.options, job.frames)


def save_record(job: Job, record: Record) -> None:
    """Written in place, as the checksum tells a torn record from a whole one."""
    body, path = vars(record), record_path(job.out_dir, job.name)
    refuse_special_file(path)
    with as_write_error(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(json.dumps([text_digest(body), body]).encode())


def read_record(job: Job) -> Record | None:
    """None if there is none, or if it is damaged."""
    return _read(record_path(job.out_dir, job.name))


def other_records(out_dir: Path, jobs: Sequence[Job]) -> dict[Path, Record]:
    """The records in `out_dir` that are of none of `jobs`, by their files."""
    own = {record_path(out_dir, job.name).name for job in jobs}
    paths = (path for path in (out_dir / RECORDS_FOLDER).glob("*.json") if path.name not in own)
    return {path: record for path in paths if (record := _read(path))}


def _read(path: Path) -> Record | None:
    try:
        checksum, body = json.loads(path.read_bytes())
        return Record(**body) if checksum == text_digest(body) else None
    except (OSError, ValueError, TypeError):
        return None


def valid_records(jobs: Sequence[Job]) -> list[Record | None]:
    """Each job's record if its inputs are unchanged, less the wanted formats that are missing or damaged."""
    expectations = [_expected_files(job) for job in jobs]
    found = file_digests(
        path
        for expected in expectations
        if expected
        for files in (expected.inputs, *expected.outputs.values())
        for path in files
    )

    def still_valid(expected: _ExpectedFiles) -> Record | None:
        if not expected.inputs.items() <= found.items():
            return None
        for kind, files in expected.outputs.items():
            if not files.items() <= found.items():
                del expected.record.outputs[kind]
        return expected.record

    return [expected and still_valid(expected) for expected in expectations]


class _ExpectedFiles(NamedTuple):
    """The digests that a record expects, by paths that can be opened from here."""

    record: Record
    inputs: dict[str, str]
    outputs: dict[str, dict[str, str]]  # of the wanted formats


def _expected_files(job: Job) -> _ExpectedFiles | None:
    record = read_record(job)
    if record is None or record.recipe != settings_digest(job):
        return None
    wanted = record.outputs.keys() & job.kinds(record.animated)
    outputs = {kind: _below(job.out_dir, record.outputs[kind]) for kind in wanted}
    return _ExpectedFiles(record, _below(job.source.parent, record.inputs), outputs)


def _below(folder: Path, digests: dict[str, str]) -> dict[str, str]:
    return {os.path.join(folder, name): digest for name, digest in digests.items()}  # noqa: PTH118 (faster)
