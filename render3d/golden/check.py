"""One subject against its baseline.

Frames are drawn once to be hashed and measured, and none is kept. The few that a report shows or an update
stores are drawn again, which a frame's purity allows, and so memory stays flat.
"""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from render3d.compare.diff import draw_diff
from render3d.compare.measure import measure
from render3d.compare.result import name_frames
from render3d.compare.tolerance import EXACT, Tolerance
from render3d.errors import Render3dError
from render3d.golden.baseline import (
    Baseline,
    DamagedBaseline,
    Store,
    frames_to_store,
    picture_path,
    pixel_hash,
    read_baseline,
    small_png,
    stored_picture,
)
from render3d.golden.outcome import Example, FrameResult, Outcome, Status
from render3d.golden.record import record
from render3d.golden.subject import Subject
from render3d.numeric.arrays import Pixels
from render3d.version import __version__

EXAMPLES_IN_A_REPORT = 4
_WHY_UNCHECKED = "the pixels differ, and there is no stored picture to measure by; record with --store all"


@dataclass(frozen=True)
class Policy:
    tolerance: Tolerance = EXACT
    update: bool = False
    store: Store | None = None  # None keeps the baseline's own choice
    examples: int = 0  # how many differing frames to keep for a report

    def __post_init__(self) -> None:
        if self.store not in (None, "all") and not (isinstance(self.store, int) and self.store >= 1):
            raise Render3dError(f'store is a number of frames from 1, or "all", not {self.store!r}')


def check(name: str, subject: Subject, path: Path, policy: Policy, numbers: range | None = None) -> Outcome:
    """Hold `numbers`, or all frames, against the baseline at `path`."""
    old, faults = None, [f"there is no baseline at {path}"]
    if path.exists():
        try:
            old = read_baseline(path)
            faults = _shape_faults(old, subject)
        except DamagedBaseline as error:
            faults = [str(error)]
    status: Status = "failed" if path.exists() else "missing"

    def examine(number: int, pixels: Pixels) -> FrameResult:
        return _examine(number, pixels, path, old, policy.tolerance)

    with closing(subject.draw(numbers or range(subject.frame_count), examine)) as drawn:
        frames = tuple(drawn)
    outcome = Outcome(name, status, frames=frames, source=subject.source)
    if old is not None:
        faults += _frame_faults(outcome, old, subject, path)
    unchecked = outcome.frames_that_are("unchecked")
    notes = [f"{name_frames(unchecked)} unchecked: {_WHY_UNCHECKED}"] if unchecked else []
    if old is not None and (faults or unchecked):
        notes += _circumstances(old, subject)
    outcome = replace(outcome, examples=_examples(subject, frames, path, old, policy))

    if policy.update and (faults or unchecked or (old and policy.store not in (None, old.store))):
        record(subject, {frame.number: frame.digest for frame in frames}, path, old, policy.store)
        if status == "missing":
            return replace(outcome, status="created")
        return replace(outcome, status="updated", messages=tuple(faults))
    return replace(outcome, status=status if faults else "passed", messages=(*faults, *notes))


def _examine(
    number: int, pixels: Pixels, path: Path, old: Baseline | None, tolerance: Tolerance
) -> FrameResult:
    digest = pixel_hash(pixels)
    if old is None or number not in old.hashes:
        return FrameResult(number, "new", digest)
    expected = stored_picture(path, old, number)
    lost = expected is None and number in old.pictures
    same_size = old.size == (pixels.shape[1], len(pixels))
    if digest == old.hashes[number] and same_size:
        return FrameResult(number, "same", digest, picture_lost=lost)
    if expected is None:
        hopeless = tolerance == EXACT or not same_size
        return FrameResult(number, "changed" if hopeless else "unchecked", digest, picture_lost=lost)
    comparison = replace(measure(expected, pixels, tolerance)[0], frame=number)
    return FrameResult(number, "tolerated" if comparison.match else "changed", digest, comparison)


def _shape_faults(old: Baseline, subject: Subject) -> list[str]:
    facts = (
        ("size", "{}x{}".format(*subject.size), "{}x{}".format(*old.size)),
        ("frame count", subject.frame_count, old.frame_count),
        ("frame rate", subject.fps or old.fps, old.fps or subject.fps),
    )
    return [f"the {what} is {now}, not {before}" for what, now, before in facts if now != before]


def _frame_faults(outcome: Outcome, old: Baseline, subject: Subject, path: Path) -> list[str]:
    faults = []
    changed = outcome.frames_that_are("changed")
    if changed and old.size == subject.size:
        measured = [frame.comparison for frame in outcome.frames if frame.comparison is not None]
        worst = max(measured, key=lambda comparison: comparison.severity, default=None)
        if subject.frame_count > 1 or worst is None:
            faults.append(f"{name_frames(changed)} changed ({len(changed)} of {len(outcome.frames)})")
        if worst is not None:
            faults.append(f"frame {worst.frame}: {worst}" if subject.frame_count > 1 else str(worst))
    if (new := outcome.frames_that_are("new")) and old.frame_count == subject.frame_count:
        faults.append(f"the baseline has no record of {name_frames(new)}")
    if lost := [frame.number for frame in outcome.frames if frame.picture_lost]:
        others = f", as are {len(lost) - 1} more" if len(lost) > 1 else ""
        faults.append(f"{picture_path(path, lost[0])} is missing or is not the picture recorded{others}")
    return faults


def _circumstances(old: Baseline, subject: Subject) -> list[str]:
    """What may explain a failure, other than a change to the scene."""
    notes = []
    if old.version != __version__:
        notes.append(f"the baseline was recorded by render3d {old.version}, and this is {__version__}")
    if old.options != subject.options:
        before, now = (options or "no options" for options in (old.options, subject.options))
        notes.append(f"the baseline was recorded with {before}, and this run has {now}")
    return notes


def _examples(
    subject: Subject, frames: tuple[FrameResult, ...], path: Path, old: Baseline | None, policy: Policy
) -> tuple[Example, ...]:
    """The worst measured frame first, then where the change begins, then others spread over time."""
    differing = [frame.number for frame in frames if frame.state not in ("same", "tolerated")]
    if not differing or not policy.examples:
        return ()
    measured = {
        f.number: f.comparison.severity for f in frames if f.comparison is not None and f.state == "changed"
    }
    worst = sorted(measured, key=measured.__getitem__, reverse=True)[:1]
    spread = frames_to_store(list(measured) or differing, 3)
    chosen = list(dict.fromkeys([*worst, differing[0], *spread]))[: policy.examples]

    def show(number: int, pixels: Pixels) -> Example:
        expected = stored_picture(path, old, number) if old else None
        if expected is None:
            return Example(number, small_png(pixels))
        diff = draw_diff(expected, pixels, policy.tolerance)
        return Example(number, small_png(pixels), small_png(expected), small_png(diff))

    with closing(subject.draw(sorted(chosen), show)) as drawn:
        return tuple(sorted(drawn, key=lambda example: chosen.index(example.frame)))
