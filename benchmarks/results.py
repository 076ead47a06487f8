"""What a row found, and the JSON file that gathers the rows of several runs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, Literal

FORMAT_VERSION = 1

# speedup: theirs / ours, at least the target. The others are at most the target:
# growth: ours / theirs; extra: ours - theirs; amount: ours alone.
Kind = Literal["speedup", "growth", "extra", "amount"]


@dataclass(frozen=True)
class Check:
    """Whether both sides did the same work."""

    passed: bool
    detail: str


@dataclass
class Result:
    name: str
    work: str
    unit: str = "s"
    kind: Kind = "speedup"
    target: float | None = None
    ours: list[float] = field(default_factory=list)
    theirs: list[float] = field(default_factory=list)
    against: str = ""
    check: Check | None = None
    note: str = ""
    sizes: list[int] = field(default_factory=list)  # the bytes that we wrote, and then the other side
    failed: bool = False
    quick: bool = False  # from a shortened run, whose figures mean nothing

    @property
    def value(self) -> float | None:
        """The figure that the target is about. A comparison of different work has none."""
        if not self.ours or (self.check and not self.check.passed):
            return None
        if self.kind == "amount":
            return median(self.ours)
        if not self.theirs:
            return None
        ours, theirs = median(self.ours), median(self.theirs)
        return {"speedup": theirs / ours, "growth": ours / theirs, "extra": ours - theirs}[self.kind]

    @property
    def verdict(self) -> str:
        if self.failed:
            return "FAILED"
        if self.check and not self.check.passed:
            return "DIFFERENT"
        if self.value is None:
            return "not run"
        if self.quick:
            return "quick run"
        if self.target is None:
            return ""
        met = self.value >= self.target if self.kind == "speedup" else self.value <= self.target
        return "met" if met else "missed"


@dataclass
class Record:
    machine: dict[str, str] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    survey: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "Record":
        saved = json.loads(path.read_text())
        if saved["version"] != FORMAT_VERSION:
            raise ValueError(f"{path} has format {saved['version']}, not {FORMAT_VERSION}")
        results = {
            row["name"]: Result(**row | {"check": row["check"] and Check(**row["check"])})
            for row in saved["results"]
        }
        return Record(saved["machine"], results, saved["survey"])

    def write(self, path: Path) -> None:
        results = [asdict(result) for result in self.results.values()]
        saved = {"version": FORMAT_VERSION, "machine": self.machine, "results": results}
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.part")
        draft.write_text(json.dumps(saved | {"survey": self.survey}, indent=1) + "\n")
        draft.replace(path)
