"""Checks one scene, model or list of frames against its baseline.

Frames are drawn once to be hashed and measured, and only previews are kept. The few that a report shows at
full size, or that an update stores, are drawn again, so that memory stays small.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from render3d.compare.measure import measure
from render3d.compare.tolerance import EXACT, Tolerance
from render3d.errors import Render3dError
from render3d.golden import messages
from render3d.golden.baseline import (
    FORMAT,
    Baseline,
    DamagedBaseline,
    PictureKey,
    Store,
    frames_to_store,
    pixel_hash,
    read_baseline,
    stored_picture,
)
from render3d.golden.outcome import FrameResult, Outcome, ReportImages, Status
from render3d.golden.previews import encode_preview, read_previews
from render3d.golden.record import record
from render3d.golden.report_images import compare_previews, full_size_images
from render3d.golden.subject import Subject
from render3d.numeric.arrays import Pixels
from render3d.output.staging import refuse_special_file

FULL_SIZE_FRAMES = 5  # of each scene, in a report


@dataclass(frozen=True)
class Policy:
    """What a check forgives, and what it writes and keeps."""

    tolerance: Tolerance = EXACT
    update: bool = False
    store: Store | None = None  # None keeps the baseline's own choice
    full_size_frames: int = 0  # how many to keep for a report; 0 keeps no images at all
    force: bool = False  # replace files that render3d cannot show it wrote

    def __post_init__(self) -> None:
        if self.store not in (None, "all") and not (isinstance(self.store, int) and self.store >= 1):
            raise Render3dError(f'store is a number of frames from 1, or "all", not {self.store!r}')


def check(
    name: str, subject: Subject, path: Path, policy: Policy, numbers: Sequence[int] | None = None
) -> Outcome:
    """Check the frames in `numbers`, or all, against the baseline at `path`."""
    refuse_special_file(path)
    status: Status = "failed" if path.exists() else "missing"
    old, faults = None, [f"there is no baseline at {path}"]
    if status == "failed":
        try:
            old = read_baseline(path)
        except DamagedBaseline as error:
            faults = [f"{error}; restore it, or record it again with its options and --force"]
    previews = read_previews(path, old) if old else {}
    checker = _FrameChecker(subject, path, old, previews or {}, policy)

    is_older_format = old is not None and old.format < FORMAT
    sides = () if is_older_format and not policy.update else subject.sides
    with closing(subject.draw([*(numbers or range(subject.frame_count)), *sides], checker.examine)) as drawn:
        results = list(drawn)
    outcome = _with_results(
        Outcome(name, status, size=subject.size, fps=subject.fps, source=subject.source), results
    )
    if old is not None:
        faults = messages.faults(outcome, subject, old, path, previews_lost=previews is None)
    notes = messages.notes(subject, old, failed=bool(faults)) if old else []

    # Before an update, which replaces the pictures that a report shows as expected.
    shown = (
        checker.for_report(results) if faults and policy.full_size_frames else map(_without_images, results)
    )
    outcome = _with_results(outcome, list(shown))

    has_other_settings = old and (old.options != subject.options or policy.store not in (None, old.store))
    lacks_previews = old and any(
        frame.key not in old.pictures and old.hash_of(frame.key) not in checker.previews
        for frame in outcome.frames
    )
    if policy.update and (faults or is_older_format or has_other_settings or lacks_previews):
        record(subject, results, path, old, policy.store, policy.force)
        if status == "missing":
            return replace(outcome, status="created")
        return replace(outcome, status="updated", messages=tuple(faults))
    return replace(outcome, status=status if faults else "passed", messages=(*faults, *notes))


def _with_results(outcome: Outcome, results: Sequence[FrameResult]) -> Outcome:
    return replace(
        outcome,
        frames=tuple(result for result in results if isinstance(result.key, int)),
        sides=tuple(result for result in results if isinstance(result.key, str)),
    )


def _without_images(result: FrameResult) -> FrameResult:
    return replace(result, preview=None)


@dataclass(frozen=True)
class _FrameChecker:
    subject: Subject
    path: Path
    old: Baseline | None
    previews: Mapping[str, bytes]  # the baseline's, by frame hash
    policy: Policy

    def examine(self, key: PictureKey, pixels: Pixels) -> FrameResult:
        """Runs on the threads that draw."""
        expected = stored_picture(self.path, self.old, key) if self.old else None
        result = self._compare(key, expected, pixels)
        if result.state == "same" and not self.policy.update:
            return result
        if result.state == "same":
            return replace(
                result, preview=ReportImages(self.previews.get(result.digest) or encode_preview(pixels))
            )
        if (before := self._recorded_preview(key, expected)) is None:
            return replace(result, preview=ReportImages(encode_preview(pixels)))
        preview, change = compare_previews(before, pixels, with_diff=self.policy.full_size_frames > 0)
        return replace(result, preview=preview, change=change)

    def for_report(self, results: Sequence[FrameResult]) -> list[FrameResult]:
        """Adds previews of the unchanged frames, and full-size images of a few changed ones."""
        if all(result.ok for result in results):
            return list(map(_without_images, results))

        def draw(key: PictureKey, pixels: Pixels) -> tuple[PictureKey, ReportImages]:
            expected = stored_picture(self.path, self.old, key) if self.old else None
            return key, full_size_images(expected, pixels, self.policy.tolerance)

        chosen = _choose_full_size(results, self.policy.full_size_frames)
        with closing(
            self.subject.draw([result.key for result in results if result.key in chosen], draw)
        ) as drawn:
            full_size = dict(drawn)
        shown = []
        for result in results:
            if result.state == "same" and self.old:
                stored = stored_picture(self.path, self.old, result.key)
                same = result.preview.actual if result.preview else self._recorded_preview(result.key, stored)
                result = replace(result, preview=ReportImages(same, same) if same else None)
            shown.append(replace(result, full_size=full_size.get(result.key)))
        return shown

    def _compare(self, key: PictureKey, expected: Pixels | None, pixels: Pixels) -> FrameResult:
        old, tolerance, digest = self.old, self.policy.tolerance, pixel_hash(pixels)
        if old is None or old.hash_of(key) is None:
            return FrameResult(key, "new", digest)
        lost = expected is None and key in old.stored
        same_size = old.size == self.subject.size
        if digest == old.hash_of(key) and same_size:
            return FrameResult(key, "same", digest, picture_lost=lost)
        if expected is None:
            might_be_forgiven = tolerance != EXACT and same_size
            return FrameResult(
                key, "unchecked" if might_be_forgiven else "changed", digest, picture_lost=lost
            )
        comparison = replace(
            measure(expected, pixels, tolerance)[0], frame=key if isinstance(key, int) else None
        )
        return FrameResult(key, "tolerated" if comparison.match else "changed", digest, comparison)

    def _recorded_preview(self, key: PictureKey, stored: Pixels | None) -> bytes | None:
        if stored is not None:
            return encode_preview(stored)
        return self.previews.get(self.old.hash_of(key) or "") if self.old else None


def _choose_full_size(results: Sequence[FrameResult], count: int) -> set[PictureKey]:
    """The worst frame with a stored picture, the most changed, the first, and others spread over time.

    Unless there is room for one image only, every changed side of a model is added.
    """
    differing = [result for result in results if not result.ok]
    frames = [result for result in differing if isinstance(result.key, int)]
    measured = {result.key: result.comparison.severity for result in frames if result.comparison is not None}
    worst = sorted(measured, key=measured.__getitem__, reverse=True)[:1]
    most_changed = max(frames or differing, key=lambda result: result.change or 0)
    spread = frames_to_store([int(key) for key in measured or (result.key for result in frames)], 3)
    chosen = list(dict.fromkeys([*worst, most_changed.key, differing[0].key, *spread]))[:count]
    return {*chosen, *(result.key for result in differing if isinstance(result.key, str) and count > 1)}
