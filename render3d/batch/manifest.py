"""manifest.json: what the latest run of a batch made, for programs."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from render3d.batch.records import Result
from render3d.output.ownership import Owner, write_owned
from render3d.version import __version__

MANIFEST_VERSION = 1
MANIFEST_NAME = "manifest.json"


def describe_batch(
    results: Sequence[Result], shard: tuple[int, int] | None, seconds: float
) -> dict[str, Any]:
    counts = Counter(result.status for result in results)
    return {
        "render3d": __version__,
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


def write_manifest(out_dir: Path, manifest: dict[str, Any], force: bool) -> None:
    write_owned(out_dir / MANIFEST_NAME, f"{_a_line_a_job(manifest)}\n".encode(), Owner("manifest"), force)


def tally(manifest: dict[str, Any]) -> str:
    return "{rendered} rendered, {skipped} up to date, {failed} failed".format(**manifest["counts"])


def listed_outputs(out_dir: Path) -> dict[str, list[tuple[str, str, Path]]]:
    """By job name, the path, digest and input of each output in the folder's manifest, if it has one."""
    try:
        return {
            job["name"]: [(file["path"], file["sha256"], Path(job["input"])) for file in job["outputs"]]
            for job in json.loads((out_dir / MANIFEST_NAME).read_bytes())["jobs"]
        }
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
