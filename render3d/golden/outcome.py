"""The results of a check: for one frame, one scene, and a whole run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypeAlias

from render3d.compare.result import Comparison
from render3d.compare.tolerance import Rectangle
from render3d.golden.baseline import PictureKey
from render3d.version import __version__

# In the order of a report: what needs attention first.
Status: TypeAlias = Literal["failed", "missing", "error", "updated", "created", "passed"]
STATUSES: tuple[Status, ...] = ("failed", "missing", "error", "updated", "created", "passed")
FrameState: TypeAlias = Literal["same", "tolerated", "unchecked", "changed", "new"]


@dataclass(frozen=True)
class ReportImages:
    """One frame as a report shows it, in PNG or WebP files."""

    actual: bytes
    expected: bytes | None = None
    diff: bytes | None = None
    regions: tuple[Rectangle, ...] = ()  # one around each separate change

    @property
    def byte_count(self) -> int:
        return sum(map(len, {self.actual, self.expected or b"", self.diff or b""}))


@dataclass(frozen=True)
class FrameResult:
    """The result for one frame, or for one side of a model.

    "unchecked" is a changed frame that a tolerance might forgive, had it a stored picture. It fails.
    """

    key: PictureKey
    state: FrameState
    digest: str
    comparison: Comparison | None = None  # where the frame differs and its picture is stored
    picture_lost: bool = False  # the baseline lists a picture that is gone or altered
    change: float | None = None  # the mean difference between the previews, in levels
    preview: ReportImages | None = None
    full_size: ReportImages | None = None

    @property
    def ok(self) -> bool:
        return self.state in ("same", "tolerated")


@dataclass(frozen=True)
class Outcome:
    """The result for one scene or model."""

    name: str
    status: Status
    messages: tuple[str, ...] = ()
    frames: tuple[FrameResult, ...] = ()
    sides: tuple[FrameResult, ...] = ()
    size: tuple[int, int] | None = None
    fps: Fraction | None = None
    source: Path | None = None
    accept: str = ""  # the command that records the new pixels
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "updated", "created")

    def frames_that_are(self, *states: FrameState) -> list[int]:
        return [int(frame.key) for frame in self.frames if frame.state in states]

    def sides_that_are(self, *states: FrameState) -> list[str]:
        return [str(side.key) for side in self.sides if side.state in states]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "source": self.source and str(self.source),
            "status": self.status,
            "messages": list(self.messages),
            "frames": len(self.frames),
            "changed_frames": self.frames_that_are("changed", "unchecked"),
            "changed_sides": self.sides_that_are("changed", "unchecked"),
            "unchecked_frames": self.frames_that_are("unchecked"),
            "comparisons": [f.comparison.as_json() for f in self.frames if f.comparison is not None],
            "accept": self.accept or None,
            "seconds": round(self.seconds, 3),
        }


@dataclass(frozen=True)
class SuiteResult:
    """The results of one run over many scenes."""

    outcomes: tuple[Outcome, ...]
    stale: tuple[Path, ...] = ()  # baselines whose scene is gone
    pruned: tuple[Path, ...] = ()
    accept: str = ""
    skipped: Mapping[str, int] = field(default_factory=dict)  # files that are no input, by suffix

    @property
    def ok(self) -> bool:
        return all(outcome.ok for outcome in self.outcomes)

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(outcome.status for outcome in self.outcomes)
        return {status: counts[status] for status in STATUSES}

    def __str__(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.counts.items() if count)

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "render3d": __version__,
            "counts": self.counts,
            "results": [outcome.as_json() for outcome in self.outcomes],
            "stale": list(map(str, self.stale)),
            "pruned": list(map(str, self.pruned)),
            "skipped": dict(self.skipped),
        }
