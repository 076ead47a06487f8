"""What each job last made, and from what. Only content counts, never a file's time."""

import hashlib
import json
import os
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from render3d.batch.jobs import Job
from render3d.output.staging import blaming, refuse_special_file
from render3d.version import __version__

RECORDS_FOLDER = ".render3d"
_BLOCK_BYTES = 1 << 21  # most files are one block: each costs two waits for the GIL


@dataclass(frozen=True)
class Record:
    recipe: str  # a digest of the version and the options
    inputs: dict[str, str]  # the digest of each file read, by its path from the scene's folder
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
    error: str = ""
    seconds: float = 0.0


def text_digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def recipe_of(job: Job) -> str:
    return text_digest(__version__, job.source.name, job.options, job.frames)


def file_digest(path: Path) -> str:
    """SHA-256, or "" for what cannot be read."""
    try:
        if not path.is_file():
            return ""
        digest = hashlib.sha256()
        with path.open("rb", buffering=0) as file:
            while block := file.read(_BLOCK_BYTES):  # hashlib.file_digest clears a large buffer for each file
                digest.update(block)
        return digest.hexdigest()
    except OSError:
        return ""


def input_digest(path: Path) -> str:
    """As `file_digest`, but a file that many jobs share is read once a run, unless it is touched."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return _remembered_digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _remembered_digest(path: Path, *stamp: int) -> str:
    return file_digest(path)


def _record_path(job: Job) -> Path:
    return job.out_dir / RECORDS_FOLDER / f"{hashlib.sha256(os.fsencode(job.name)).hexdigest()[:32]}.json"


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


def valid_record(job: Job) -> Record | None:
    """The job's record if its inputs are unchanged, less the wanted formats that are missing or damaged."""
    record = read_record(job)
    if record is None or record.recipe != recipe_of(job):
        return None
    if any(input_digest(job.source.parent / name) != digest for name, digest in record.inputs.items()):
        return None
    wanted = job.targets(record.animated)
    intact = {
        kind: files
        for kind, files in record.outputs.items()
        if kind not in wanted
        or all(file_digest(job.out_dir / name) == digest for name, digest in files.items())
    }
    return replace(record, outputs=intact)
