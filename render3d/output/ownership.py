"""The one rule on which files render3d may replace or delete.

Apart from what `-o` names, it is only a file that render3d can show it wrote for the same job, unchanged
since. The proof is a seal in the file (see `seal.py`), a digest that a batch has recorded, or the exact form
that release 0.1.0 gave it (see `unsealed.py`). Anything else raises `OutputError`, unless forced.

    require_ours(path, Owner("report"), force)       # before the slow work, to fail early
    write_owned(path, html, Owner("report"), force)  # checks again, seals, and writes whole
"""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from render3d.errors import OutputError
from render3d.output.seal import add_seal, read_seal, seal_tag
from render3d.output.staging import blaming, refuse_special_file, whole_file
from render3d.output.unsealed import has_unsealed_form

Role = Literal["report", "junit", "manifest", "sheet", "diff", "frame", "render"]


class Owner(NamedTuple):
    """The job that a file is written for."""

    role: Role
    source: str | None = None  # tells the jobs of one role apart; None stands for any of them


def is_ours(path: Path, owner: Owner, digests: Collection[str] = ()) -> bool:
    """Whether render3d wrote this regular file for `owner`, and nothing has changed it since.

    `digests` are the SHA-256 on record for it. If there are any, they alone decide.
    """
    with path.open("rb") as file:
        if digests:
            return hashlib.file_digest(file, "sha256").hexdigest() in digests
        if seal := read_seal(file):
            is_same_source = owner.source is None or seal.source == seal_tag(owner.source)
            return seal.is_intact and seal.role == _role_tag(path, owner) and is_same_source
        return has_unsealed_form(file, owner.role)


def require_ours(path: Path, owner: Owner, force: bool = False, digests: Collection[str] = ()) -> None:
    """Raise `OutputError`, with the cure, unless writing to `path` would lose nothing."""
    refuse_special_file(path)
    with blaming(path):
        if not force and path.exists() and path.stat().st_size and not is_ours(path, owner, digests):
            raise not_ours(path)


def not_ours(path: Path) -> OutputError:
    return OutputError(
        f"{path}: render3d did not write this file for this job, or it has changed since; "
        "move it, write elsewhere, or add --force to replace it"
    )


def mark_ours(draft: Path, path: Path, owner: Owner) -> None:
    """Seal a finished `draft` that is to become `path`. It is a PNG, JPEG, MP4, HTML, XML or JSON object."""
    add_seal(draft, _role_tag(path, owner), seal_tag(owner.source or ""))


def write_owned(path: Path, content: bytes, owner: Owner, force: bool = False) -> None:
    """Write `content`, sealed and whole, if `require_ours` allows it."""
    require_ours(path, owner, force)
    with whole_file(path) as draft, blaming(path):
        draft.write_bytes(content)
        mark_ours(draft, path, owner)


def _role_tag(path: Path, owner: Owner) -> str:
    # A frame that someone has copied to another number is their copy.
    return seal_tag(f"frame {path.name}" if owner.role == "frame" else owner.role)
