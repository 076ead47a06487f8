"""manifest.json and index.html: what a batch made, for programs and for people."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from render3d.batch.records import Result
from render3d.batch.sheet import contact_sheet
from render3d.errors import log
from render3d.output.signature import is_signed
from render3d.output.staging import blaming, write_whole
from render3d.version import __version__

MANIFEST_VERSION = 1


def describe_batch(
    results: Sequence[Result], shard: tuple[int, int] | None, seconds: float
) -> dict[str, Any]:
    counts = Counter(result.status for result in results)
    return {
        "render3d": __version__,  # first, as it is also the file's signature
        "version": MANIFEST_VERSION,
        "shard": shard and f"{shard[0]}/{shard[1]}",
        "seconds": round(seconds, 3),
        "counts": {status: counts[status] for status in ("rendered", "skipped", "failed")},
        "jobs": [_describe_job(result) for result in results],
    }


def _describe_job(result: Result) -> dict[str, Any]:
    job, record = result.job, result.record
    entry: dict[str, Any] = {
        "name": job.name,
        "input": job.source.as_posix(),
        "row": job.row,
        "status": result.status,
        "error": "\n".join(result.problems) or None,
        "seconds": round(result.seconds, 3),
        "inputs": [],
        "outputs": [],
    }
    if record:
        entry |= {
            "size": record.size,
            "frames": record.frames,
            "fps": record.fps,
            "warnings": record.warnings,
        }
        for name, digest in record.inputs.items():
            if digest:
                entry["inputs"].append({"path": (job.source.parent / name).as_posix(), "sha256": digest})
        for kind in job.kinds(record.animated):
            for name, digest in record.outputs[kind].items():
                entry["outputs"].append({"path": name, "format": kind, "sha256": digest})
    return entry


def _a_line_a_job(manifest: dict[str, Any]) -> str:
    """Easy to grep, and several times as fast as `indent`, which turns off json's C encoder."""
    head = "".join(
        f" {json.dumps(key)}: {json.dumps(value)},\n" for key, value in manifest.items() if key != "jobs"
    )
    jobs = ",\n  ".join(map(json.dumps, manifest["jobs"]))
    return f'{{\n{head} "jobs": [\n  {jobs}\n ]\n}}'


def write_reports(out_dir: Path, manifest: dict[str, Any]) -> None:
    for name, text in (
        ("manifest.json", _a_line_a_job(manifest)),
        ("index.html", contact_sheet(manifest)),
    ):
        path = out_dir / name
        with blaming(path):
            is_foreign = path.exists() and path.stat().st_size and not is_signed(path)
        if is_foreign:
            log.warning("%s: render3d did not write this file, so it is not replaced", path)
        else:
            write_whole(path, f"{text}\n".encode(errors="replace"))
