"""What each job last made, and from what. Only content counts, never a file's time."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from render3d.batch.digests import file_digests, text_digest
from render3d.batch.jobs import Job
from render3d.output.staging import blaming, refuse_special_file
from render3d.version import __version__

RECORDS_FOLDER = ".render3d"


@dataclass(frozen=True)
class Record:
    recipe: str  # a digest of the version and the options
    inputs: dict[str, str]  # the digest of each file read or sought, by its path from the scene's folder
    outputs: dict[str, dict[str, str]]  # by format: the digest of each file, by its path from out_dir
    size: list[int]
    fps: float
    frames: int
    animated: bool
    warnings: list[str] = field(default_factory=list)  # from loading


@dataclass(frozen=True)
class Result:
    job: Job
    status: Literal["rendered", "skipped", "failed"]
    record: Record | None = None
    problems: tuple[str, ...] = ()  # why it failed, a line each
    seconds: float = 0.0


def recipe_of(job: Job) -> str:
    return text_digest(__version__, job.source.name, job.options, job.frames)


def _record_path(job: Job) -> Path:
    return job.out_dir / f"{RECORDS_FOLDER}/{hashlib.sha256(os.fsencode(job.name)).hexdigest()[:32]}.json"


def save_record(job: Job, record: Record) -> None:
    """Written in place, as the checksum tells a torn record from a whole one."""
    body, path = vars(record), _record_path(job)
    refuse_special_file(path)
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(json.dumps([text_digest(body), body]).encode())


def read_record(job: Job) -> Record | None:
    """None if there is none, or if it is damaged."""
    try:
        checksum, body = json.loads(_record_path(job).read_bytes())
        return Record(**body) if checksum == text_digest(body) else None
    except (OSError, ValueError, TypeError):
        return None


def valid_records(jobs: Sequence[Job]) -> list[Record | None]:
    """Each job's record if its inputs are unchanged, less the wanted formats that are missing or damaged."""
    claims = [_claim(job) for job in jobs]
    found = file_digests(
        path
        for claim in claims
        if claim
        for files in (claim.inputs, *claim.outputs.values())
        for path in files
    )

    def what_holds(claim: _Claim) -> Record | None:
        if not claim.inputs.items() <= found.items():
            return None
        for kind, files in claim.outputs.items():
            if not files.items() <= found.items():
                del claim.record.outputs[kind]
        return claim.record

    return [claim and what_holds(claim) for claim in claims]


class _Claim(NamedTuple):
    """The digests that a record expects, by paths that can be opened from here."""

    record: Record
    inputs: dict[str, str]
    outputs: dict[str, dict[str, str]]  # of the wanted formats


def _claim(job: Job) -> _Claim | None:
    record = read_record(job)
    if record is None or record.recipe != recipe_of(job):
        return None
    wanted = record.outputs.keys() & job.kinds(record.animated)
    outputs = {kind: _below(job.out_dir, record.outputs[kind]) for kind in wanted}
    return _Claim(record, _below(job.source.parent, record.inputs), outputs)


def _below(folder: Path, digests: dict[str, str]) -> dict[str, str]:
    return {os.path.join(folder, name): digest for name, digest in digests.items()}  # noqa: PTH118 (faster)
