"""The one rule on which files render3d may replace or delete.

Apart from what `-o` names, it is only a file that render3d can show it wrote for the same job, unchanged
since. The proof is a seal in the file (see `seal.py`), a digest that a batch has recorded, or the exact form
that release 0.1.0 gave it (see `unsealed.py`). Anything else raises `OutputError`, unless forced.

    require_ours(path, Owner("report"), force)       # before the slow work, to fail early
    write_owned(path, html, Owner("report"), force)  # checks again, seals, and writes whole
"""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from render3d.errors import OutputError
from render3d.output.seal import add_seal, read_seal, seal_tag
from render3d.output.staging import as_write_error, refuse_special_file, whole_file
from render3d.output.unsealed import has_unsealed_form

Role = Literal["report", "junit", "manifest", "sheet", "diff", "frame", "render", "batch"]

RECORDS_FOLDER = ".render3d"


class Owner(NamedTuple):
    """The job that a file is written for."""

    role: Role
    source: str | None = None  # tells the jobs of one role apart; None stands for any of them


def is_ours(path: Path, owner: Owner, digests: Collection[str] = ()) -> bool:
    """Whether render3d wrote this file for `owner`, and nothing has changed it since.

    `digests` are the SHA-256 on record for it. If there are any, they alone decide.
    """
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if digests:
            return hashlib.file_digest(file, "sha256").hexdigest() in digests
        if seal := read_seal(file):
            is_same_source = owner.source is None or seal.source == seal_tag(owner.source)
            return seal.is_intact and seal.role == _role_tag(path, owner) and is_same_source
        return has_unsealed_form(file, owner.role) and (owner.role != "frame" or not _is_batch_job(path))


def is_sealed(path: Path) -> bool:
    """Without a seal, a file of ours does not say which job it was written for."""
    with path.open("rb") as file:
        return read_seal(file) is not None


def path_from(folder: Path, source: Path) -> str:
    """Names a job's input as seen from its outputs' folder, so that both can move together."""
    real = source.parent.resolve() / source.name
    with suppress(ValueError):  # it is on another Windows drive
        real = Path(os.path.relpath(real, folder.resolve()))
    return real.as_posix()


def record_path(out_dir: Path, job_name: str) -> Path:
    """Where a batch records the digests of one job's outputs."""
    return out_dir / f"{RECORDS_FOLDER}/{hashlib.sha256(os.fsencode(job_name)).hexdigest()[:32]}.json"


def _is_batch_job(path: Path) -> bool:
    stem = path.resolve().with_suffix("")
    return any(record_path(folder, stem.relative_to(folder).as_posix()).exists() for folder in stem.parents)


def require_ours(path: Path, owner: Owner, force: bool = False, digests: Collection[str] = ()) -> None:
    """Raise `OutputError`, with the cure, unless writing to `path` would lose nothing."""
    refuse_special_file(path)
    with as_write_error(path):
        if not force and path.exists() and path.stat().st_size and not is_ours(path, owner, digests):
            raise not_ours(path)


def not_ours(path: Path) -> OutputError:
    error = OutputError(
        f"{path}: render3d did not write this file for this job, or it has changed since; "
        "move it, write elsewhere, or add --force to replace it"
    )
    error.files = (path,)
    return error


def mark_ours(draft: Path, path: Path, owner: Owner) -> None:
    """Seal a finished `draft` that is to become `path`. `seal.py` has the formats that it may have."""
    add_seal(draft, _role_tag(path, owner), seal_tag(owner.source or ""))


def write_owned(path: Path, content: bytes, owner: Owner, force: bool = False) -> None:
    """Write `content`, sealed and whole, if `require_ours` allows it."""
    require_ours(path, owner, force)
    with whole_file(path) as draft, as_write_error(path):
        draft.write_bytes(content)
        mark_ours(draft, path, owner)


def _role_tag(path: Path, owner: Owner) -> str:
    # A frame that someone has copied to another number is their copy.
    return seal_tag(f"frame {path.name}" if owner.role == "frame" else owner.role)
