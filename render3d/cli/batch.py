"""`render3d batch`: many scenes and models, or one scene and many rows of params."""

import re
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from render3d.cli.console import counted, say, show_notices
from render3d.cli.options import frame_options, jobs_option, scene_options, views_option
from render3d.cli.progress import Progress
from render3d.errors import OutputError, Render3dError
from render3d.output.targets import PICTURE_FORMATS, format_named
from render3d.workers import core_count
from render3d.world.options import Options, Selection

if TYPE_CHECKING:
    from render3d.batch.records import Result
    from render3d.batch.task import Task

SOME_JOBS_FAILED = 1

EXAMPLES = """\b
Examples:
  render3d batch parts/ --out-dir thumbnails --size 320x320
  render3d batch "scenes/**/*.yaml" --out-dir site --format png,mp4,gif
  render3d batch card.yaml --params guests.csv --name "{name}" --out-dir cards
  render3d batch scenes/ --out-dir site --shard 2/4
  render3d batch scenes/ --out-dir site --scheduler tcp://127.0.0.1:8786
"""


def _formats(text: str) -> tuple[str, ...]:
    kinds = [format_named(word.strip()) for word in text.split(",")]
    for kind in kinds:
        if kind not in (*PICTURE_FORMATS, "frames"):
            raise ValueError(f"{kind!r} is not a format; choose from {', '.join(PICTURE_FORMATS)}, frames")
    return tuple(dict.fromkeys(kinds))


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"{text!r} is not a shard; write I/N with I from 1 to N, as in 2/4")
    return int(found[1]), int(found[2])


@click.command(epilog=EXAMPLES)
@click.argument("arguments", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--out-dir",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    required=True,
    help="Where the outputs go, in the inputs' subfolders.",
)
@click.option(
    "--format",
    "formats",
    type=_formats,
    metavar="LIST",
    help=f"Any of {', '.join(PICTURE_FORMATS)} and frames, with commas.  "
    "[default: png, or mp4 for an animation]",
)
@click.option("--params", "table", type=Path, metavar="FILE", help="CSV or JSON: render once for each row.")
@click.option(
    "--name",
    "template",
    metavar="TEMPLATE",
    help="Name outputs from {scene}, {row} and any {column}.  [default with --params: {scene}-{row}]",
)
@click.option(
    "--force", is_flag=True, help="Render even what is up to date, and replace any file in the way."
)
@click.option(
    "--prune", is_flag=True, help="Remove the outputs of earlier runs that are no part of this one."
)
@click.option("--no-index", is_flag=True, help="Write neither index.html nor manifest.json.")
@click.option("--shard", type=_shard, metavar="I/N", help="Do only share I of N, counted from 1.")
@click.option("--scheduler", metavar="ADDRESS", help="Draw on this Dask cluster.")
@frame_options
@views_option
@scene_options
@jobs_option
def batch(
    arguments: tuple[str, ...],
    out_dir: Path,
    formats: tuple[str, ...] | None,
    table: Path | None,
    template: str | None,
    force: bool,
    prune: bool,
    no_index: bool,
    shard: tuple[int, int] | None,
    scheduler: str | None,
    frames: Selection,
    options: Options,
    jobs: int | None,
) -> None:
    """Render many scenes and models, skipping what is up to date.

    An INPUT is a file, a folder or a glob. DIR also gets manifest.json, and index.html to look through.
    """
    from render3d.batch.batch import run_batch
    from render3d.batch.manifest import describe_batch, tally, write_manifest
    from render3d.batch.planning.columns import Table
    from render3d.batch.planning.jobs import Job, plan_jobs, shard_of
    from render3d.batch.pruning import prune_outputs
    from render3d.batch.sheet import SHEET_NAME, write_sheet
    from render3d.inputs import find_inputs

    started = time.monotonic()
    show_notices(repeats=False)  # every worker says that it is compiling, and every row warns alike
    inputs = find_inputs(arguments, own_folder=out_dir)
    rows = (
        None if table is None else Table(table, [item.path for item in inputs], options.overrides, template)
    )
    every_job = plan_jobs(inputs, Job(Path(), out_dir, "", formats or (), options, frames), rows, template)
    mine = shard_of(every_job, *shard) if shard else every_job
    results = run_batch(mine, lambda tasks: _run(tasks, scheduler, jobs), force, every_job)
    manifest = describe_batch(results, shard, time.monotonic() - started)

    failures = [result for result in results if result.status == "failed"]
    for failure in failures:
        say(f"failed: {failure.job.label}", *(f"  {line}" for line in failure.problems))
    if prune and (pruned := prune_outputs(out_dir, results)):
        say(f"pruned {counted(pruned, 'file')}")
    refusals = []
    for write in () if no_index else (write_manifest, partial(write_sheet, results=results)):
        try:
            write(out_dir, manifest, force)
        except OutputError as error:
            refusals.append(f"failed: {error}")
    if refusals:
        say(*refusals, "with --no-index, a batch writes neither index.html nor manifest.json")
    say(f"{counted(len(results), 'job')}: {tally(manifest)} ({manifest['seconds']:.1f} s)")
    if not (no_index or refusals):
        say(f"see {out_dir / SHEET_NAME}")
    if failures or refusals:
        raise click.exceptions.Exit(SOME_JOBS_FAILED)


def _run(
    tasks: Sequence["Task"], scheduler: str | None, cores: int | None
) -> Generator["Result", None, None]:
    """Progress counts jobs, or the frames of a lone job."""
    alone = len(tasks) == 1
    with Progress("batch", "frames" if alone else "jobs") as progress:
        frame_progress = progress if alone else None
        if scheduler is None:
            from render3d.batch.local import run_locally

            results = run_locally(tasks, cores or core_count(), frame_progress)
        elif find_spec("distributed") is None:
            raise Render3dError("--scheduler needs Dask: install render3d with its [cluster] extra")
        else:
            from render3d.batch.cluster.client import run_on_cluster

            results = run_on_cluster(tasks, scheduler, frame_progress)
        with closing(results):
            for done, result in enumerate(results, start=1):
                if not alone:
                    progress(done, len(tasks))
                yield result
