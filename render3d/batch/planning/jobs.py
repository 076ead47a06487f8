"""Plans a batch's jobs and their outputs' names. No scene is loaded for that."""

import unicodedata
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from render3d.batch.planning.columns import Table
from render3d.batch.planning.names import fill_name
from render3d.errors import Render3dError
from render3d.inputs import Input
from render3d.limits import MAX_BATCH_JOBS
from render3d.output.targets import Numbering, Target, sequence_in
from render3d.world.options import Moment, Options, Selection

SEQUENCE = "frames"  # the format that asks for numbered PNGs
DEFAULT_ROW_NAME = "{scene}-{row}"
_MAX_LISTED_CLASHES = 20


@dataclass(frozen=True)
class Job:
    source: Path
    out_dir: Path
    name: str  # its outputs' path within out_dir, without a suffix
    formats: tuple[str, ...] = ()  # none: PNG for a still, MP4 for an animation
    options: Options = Options()  # noqa: RUF009 (frozen)
    frames: Selection = None
    row: int | None = None  # of the table, from 1
    problems: tuple[str, ...] = ()  # of its row; they fail the job

    @property
    def label(self) -> str:
        return f"{self.source}" if self.row is None else f"{self.source}, row {self.row}"

    def kinds(self, animated: bool) -> tuple[str, ...]:
        """The formats to write."""
        return self.formats or ("mp4" if animated and not isinstance(self.frames, int | Moment) else "png",)

    def targets(self, animated: bool) -> dict[str, Target]:
        """By format. The batch checks for itself what they would replace."""
        return {
            kind: sequence_in(self.out_dir / self.name, force=True)
            if kind == SEQUENCE
            else Target(self.out_dir / f"{self.name}.{kind}", kind)
            for kind in self.kinds(animated)
        }


def plan_jobs(inputs: Sequence[Input], model: Job, table: Table | None, template: str | None) -> list[Job]:
    """A job like `model` for each input, or for each input and row."""
    if len(inputs) * (len(table.rows) if table else 1) > MAX_BATCH_JOBS:
        raise Render3dError(f"more than the limit of {MAX_BATCH_JOBS:,} jobs")
    jobs = _named_jobs(inputs, model, table, template, shared=())
    if shared := {name for name, count in Counter(_folded(job.name) for job in jobs).items() if count > 1}:
        jobs = _named_jobs(inputs, model, table, template, shared)
    _refuse_clashes(jobs)
    return jobs


def _named_jobs(
    inputs: Sequence[Input], model: Job, table: Table | None, template: str | None, shared: Container[str]
) -> list[Job]:
    """A name that would be among the `shared` ones gets checksums of what it has lost."""

    def filled(folder: str, template: str, values: Mapping[str, object]) -> str:
        is_shared = bool(shared) and _folded(f"{folder}{fill_name(template, values)}") in shared
        return f"{folder}{fill_name(template, values, with_checksums=is_shared)}"

    jobs = []
    stems = Counter(_folded(item.relative.with_suffix("").as_posix()) for item in inputs)
    for item in inputs:
        folder = "".join(f"{part}/" for part in item.relative.parts[:-1])
        # part.stl beside part.obj: both keep their suffixes, so that neither depends on the order.
        stem = item.relative.name if stems[_folded(folder + item.relative.stem)] > 1 else item.relative.stem
        if table is None:
            name = folder + stem if template is None else filled(folder, template, {"scene": stem})
            jobs.append(replace(model, source=item.path, name=name))
        for number, (row, problems) in enumerate(table.rows_for(item.path) if table else (), start=1):
            name = filled(
                folder, template or DEFAULT_ROW_NAME, {"scene": stem, "row": f"{number:03d}", **row}
            )
            options = replace(model.options, params=tuple(row.items()))
            jobs.append(
                replace(model, source=item.path, name=name, options=options, row=number, problems=problems)
            )
    return jobs


def shard_of(jobs: Sequence[Job], index: int, count: int) -> list[Job]:
    """Share `index` of `count`, from 1. Jobs are dealt out by name, so the order of the inputs has no say."""
    return sorted(jobs, key=lambda job: job.name)[index - 1 :: count]


def _refuse_clashes(jobs: Sequence[Job]) -> None:
    owners: dict[str, Job] = {}
    clashes = [
        (first, job) for job in jobs if (first := owners.setdefault(_folded(job.name), job)) is not job
    ]
    for job in jobs:
        folder, _, last = job.name.rpartition("/")
        is_like_a_frame = {SEQUENCE, "png"} <= set(job.formats) and Numbering().number(
            f"{last}.png"
        ) is not None
        if is_like_a_frame and _folded(folder) in owners:
            clashes.append((owners[_folded(folder)], job))
    if clashes:
        lines = [
            f"{first.label} and {second.label} would both write {second.targets(False).popitem()[1].path}"
            for first, second in clashes[:_MAX_LISTED_CLASHES]
        ]
        cure = "rename one" if clashes[0][1].row is None else "add {row} or {scene} to --name"
        raise Render3dError(*lines, f"nothing was rendered; {cure}")


def _folded(name: str) -> str:
    """Names that differ only in letter case are one file on Windows and macOS."""
    return unicodedata.normalize("NFC", name).casefold()
