"""How a scene, and a whole run, fared against the baselines."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from render3d.compare.result import Comparison
from render3d.version import __version__

# In the order of a report: what needs attention first.
Status: TypeAlias = Literal["failed", "missing", "error", "updated", "created", "passed"]
STATUSES: tuple[Status, ...] = ("failed", "missing", "error", "updated", "created", "passed")
FrameState: TypeAlias = Literal["same", "tolerated", "unchecked", "changed", "new"]


@dataclass(frozen=True)
class FrameResult:
    number: int
    state: FrameState
    digest: str
    comparison: Comparison | None = None  # where the frame differs and its picture is stored
    picture_lost: bool = False  # the baseline lists a picture that is gone or altered


@dataclass(frozen=True)
class Example:
    """One frame to look at, as PNG files."""

    frame: int
    actual: bytes
    expected: bytes | None = None
    diff: bytes | None = None


@dataclass(frozen=True)
class Outcome:
    name: str
    status: Status
    messages: tuple[str, ...] = ()
    frames: tuple[FrameResult, ...] = ()
    examples: tuple[Example, ...] = ()
    source: Path | None = None
    accept: str = ""  # the command that records the new pixels
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "updated", "created")

    def frames_that_are(self, state: FrameState) -> list[int]:
        return [frame.number for frame in self.frames if frame.state == state]

    def as_json(self) -> dict[str, Any]:
        measured = [frame for frame in self.frames if frame.comparison is not None]
        return {
            "name": self.name,
            "source": self.source and str(self.source),
            "status": self.status,
            "messages": list(self.messages),
            "frames": len(self.frames),
            "changed_frames": self.frames_that_are("changed"),
            "unchecked_frames": self.frames_that_are("unchecked"),
            "comparisons": [f.comparison.as_json() for f in measured if f.comparison is not None],
            "accept": self.accept or None,
            "seconds": round(self.seconds, 3),
        }


@dataclass(frozen=True)
class Run:
    outcomes: tuple[Outcome, ...]
    stale: tuple[Path, ...] = ()  # baselines whose scene is gone
    pruned: tuple[Path, ...] = ()
    accept: str = ""

    @property
    def ok(self) -> bool:
        return all(outcome.ok for outcome in self.outcomes)

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(outcome.status for outcome in self.outcomes)
        return {status: counts[status] for status in STATUSES}

    def __str__(self) -> str:
        parts = [f"{count} {status}" for status, count in self.counts.items() if count]
        if unchecked := sum(
            len(outcome.frames_that_are("unchecked")) for outcome in self.outcomes if outcome.ok
        ):
            parts.append(f"{unchecked} unchecked frame{'s' * (unchecked > 1)}")
        return ", ".join(parts)

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "render3d": __version__,
            "counts": self.counts,
            "results": [outcome.as_json() for outcome in self.outcomes],
            "stale": list(map(str, self.stale)),
            "pruned": list(map(str, self.pruned)),
        }
