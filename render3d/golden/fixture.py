"""What the `golden` fixture gives a test."""

import os
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from render3d.compare.sequences import as_samples
from render3d.compare.tolerance import Rectangle, Tolerance
from render3d.errors import OutputError, Render3dError
from render3d.golden.baseline import SUFFIX, Store
from render3d.golden.check import FULL_SIZE_FRAMES, Policy, check
from render3d.golden.outcome import Outcome, SuiteResult
from render3d.golden.report import report_html
from render3d.golden.shell import shell_command
from render3d.golden.subject import Subject, frames_subject, scene_subject
from render3d.output.ownership import Owner, write_owned
from render3d.world.options import Options

_LONGEST_NAME = 60


@dataclass
class Golden:
    """The callable that the `golden` fixture returns."""

    test: str  # pytest's id of the test
    folder: Path
    reports: Path
    update: bool
    force: bool
    owners: dict[str, str]  # the test that has used each baseline in this run
    _unnamed: int = 0
    _named: set[str | None] = field(default_factory=set)

    def __call__(
        self,
        subject: Any,
        name: str | None = None,
        *,
        tolerance: int = 0,
        max_pixels: int = 0,
        perceptual: float | None = None,
        ignore: Iterable[Rectangle] = (),
        store: Store | None = None,
        **options: Any,
    ) -> Outcome:
        """Fail the test unless `subject` matches its baseline.

        `subject` is a scene or model (a path, a dict or a loaded scene), an array, a Pillow image, or a
        list of frames. `name` replaces the test's in file names. `options` are those of `load_scene`.
        """
        __tracebackhide__ = True
        path = self._claim(name)
        allowed = Tolerance(tolerance, max_pixels, perceptual, tuple(ignore))
        policy = Policy(allowed, self.update, store, 0 if self.update else FULL_SIZE_FRAMES, self.force)
        try:
            outcome = check(self.test, _subject(subject, options), path, policy)
        except OutputError as error:
            raise OutputError(*map(_in_pytest_terms, error.lines)) from None
        if not outcome.ok:
            accept = shell_command(["pytest", self.test, "--golden-update"])
            report = self._write_report(replace(outcome, accept=accept), name)
            lines = [*outcome.messages, report]
            raise AssertionError("\n".join([*map(_in_pytest_terms, lines), f"to accept: {accept}"]))
        if outcome.status == "passed" and outcome.messages:
            warnings.warn("; ".join(outcome.messages), stacklevel=2)
        return outcome

    def _write_report(self, outcome: Outcome, name: str | None) -> str:
        """Returns a line on where it is, or on why there is none, which must not hide the failure."""
        page = self.reports / f"{_file_name(f'{self.test}-{name or self._unnamed}')}.html"
        try:
            write_owned(page, report_html(SuiteResult((outcome,))), Owner("report"), self.force)
        except OutputError as error:
            return f"no report: {error}"
        return f"report: {page}"

    def _claim(self, name: str | None) -> Path:
        call = name
        if name is None:
            self._unnamed += 1
            name = self.test.split("::", 1)[-1].replace("::", ".") + f"-{self._unnamed}" * (self._unnamed > 1)
        path = self.folder / (_file_name(name) + SUFFIX)
        owner = self.owners.setdefault(str(path).casefold(), self.test)
        if owner != self.test or (call is not None and call in self._named):
            raise Render3dError(f"{path} is already used by {owner}; give each picture its own name")
        self._named.add(call)
        return path


def _in_pytest_terms(message: str) -> str:
    return message.replace(" --force", " --golden-force").replace(" --store all", ' store="all"')


def _file_name(text: str) -> str:
    """A name that any file system takes. A checksum tells apart texts that would come out the same."""
    safe = re.sub(r"[^\w.\[\]-]|^\.", "_", text, flags=re.ASCII)[:_LONGEST_NAME]
    return safe if safe == text else f"{safe}-{zlib.crc32(text.encode(errors='replace')):08x}"


def _subject(subject: Any, options: dict[str, Any]) -> Subject:
    if isinstance(subject, str | os.PathLike | Mapping):
        from render3d.api import load_scene

        return scene_subject(load_scene(subject, **{**options, "strict": "files"}), Options())
    if options:
        raise Render3dError(f"{', '.join(options)}: only a scene's path or dict takes options")
    if hasattr(subject, "snapshot"):
        return scene_subject(subject, Options())
    frames = subject if isinstance(subject, list | tuple | Iterator) else [subject]
    return frames_subject([as_samples(frame).copy() for frame in frames])  # an iterator may reuse its buffer
