"""The settings of one run, and what all rows share."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.processes import ROOT, run
from benchmarks.results import Record, Result

Measured = TypeVar("Measured")

SCAN = ROOT.parent / "shared/corpus/obj/nefertiti/nefertiti-lowres.obj"
GALLERY = {path.stem: path for path in sorted((ROOT / "scenes").glob("*.yaml"))}
CONVERGED = ROOT / "build/converged"

_VERSION = (
    "import importlib.metadata as m, sys; print(*(d.version for d in m.distributions(name=sys.argv[1])))"
)


class NotRun(Exception):
    """Something that a row needs is not here."""


@dataclass(eq=False)
class Bench:
    folder: Path
    record: Record = field(default_factory=Record)
    peers_python: str = sys.executable
    repeats: int | None = None
    ours_only: bool = False
    quick: bool = False
    cycles_python: str = sys.executable
    converged: Path = CONVERGED
    _versions: dict[str, str] = field(default_factory=dict)

    def interleave(self, *sides: Callable[[], Measured] | None, repeats: int = 5) -> list[list[Measured]]:
        """Measure the sides in turn, in an order that reverses each round. An absent side gets no figures."""
        figures: list[list[Measured]] = [[] for _ in sides]
        turns = [(side, found) for side, found in zip(sides, figures, strict=True) if side]
        for _ in range(self.repeats or (1 if self.quick else repeats)):
            for side, found in turns:
                found.append(side())
            turns.reverse()
        return figures

    def count(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def peer(self, package: str, python: str | None = None) -> str | None:
        """The version of a peer, if it is wanted, and installed for this Python or else the peers' own."""
        if self.ours_only:
            return None
        if package not in self._versions:
            self._versions[package] = run(
                [python or self.peers_python, "-c", _VERSION, package]
            ).output.strip()
        if version := self._versions[package]:
            self.record.machine[package] = version
        return version or None

    def absent(self, *peers: str) -> str:
        return "peers left out" if self.ours_only else f"not installed: {', '.join(peers)}"

    def empty_folder(self, name: str) -> Path:
        folder = self.folder / name
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        return folder

    def json_file(self, name: str, content: Mapping[str, Any]) -> Path:
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(content))
        return path


@dataclass(frozen=True)
class Row:
    name: str
    measure: Callable[[Bench], Iterable[Result]]
    by_default: bool = True


def scan() -> Path:
    """The scanned bust of 70,000 triangles."""
    if not SCAN.exists():
        raise NotRun(f"{SCAN.name} is not in ../{SCAN.parent.relative_to(ROOT.parent)}")
    return SCAN
