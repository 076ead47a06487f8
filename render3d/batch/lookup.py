"""What decides which files a model's names lead to, beyond the files that were read or sought.

A name matches in any letter case, and a model may read outside its own folder only within the working
folder (see `models/files.py`). When either could turn out differently, only loading the model can tell.
"""

import os
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path, PurePosixPath

from render3d.batch.digests import text_digest
from render3d.batch.planning.jobs import Job
from render3d.models.spelling import folded_name
from render3d.output.ownership import path_from


def lookup_digest(job: Job, inputs: Collection[str], warnings: Collection[str]) -> str:
    """A digest of the working folder, and of every spelling that exists of each part of each input's path."""
    if len(inputs) == 1 and not warnings:
        return ""
    spellings = []
    for name in inputs:
        folder = job.source.parent
        for part in PurePosixPath(name).parts:
            spellings.append(_spellings(folder, part))
            folder /= part
    return text_digest(path_from(job.source.parent, Path.cwd()), spellings)


def _spellings(folder: Path, name: str) -> list[str]:
    try:
        return _names_by_folded_form(folder.absolute(), folder.stat().st_mtime_ns).get(folded_name(name), [])
    except (OSError, ValueError):
        return []


@lru_cache(maxsize=256)
def _names_by_folded_form(folder: Path, changed: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 (faster)
        names.setdefault(folded_name(name), []).append(name)
    return names
