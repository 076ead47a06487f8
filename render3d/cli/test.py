"""`render3d test`: scenes and models against their baselines."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from render3d.cli.console import answer, say
from render3d.cli.options import frame_options, jobs_option, scene_options
from render3d.cli.tolerances import tolerance_options, tolerance_words
from render3d.compare.tolerance import Tolerance
from render3d.errors import OutputError
from render3d.inputs import find_inputs
from render3d.output.signature import is_signed
from render3d.world.options import Options

if TYPE_CHECKING:
    from render3d.golden.outcome import Run

DEFAULT_FOLDER = Path("golden")

EXAMPLES = """\b
Examples:
  render3d test scenes/ --update                   record what is new or changed
  render3d test scenes/ --report report.html       check, and write a page to review
  render3d test 'models/*.glb' --size 320x240 --turntable 1 --junit results.xml
"""

_FILE = click.Path(path_type=Path, dir_okay=False)


def _store(text: str) -> int | Literal["all"]:
    if text.lower() == "all":
        return "all"
    if not text.isdecimal() or not int(text):
        raise ValueError(f'{text!r} is neither a number of frames from 1 nor "all"')
    return int(text)


@click.command(epilog=EXAMPLES)
@click.argument("arguments", metavar="SCENE...", nargs=-1, required=True)
@click.option(
    "--golden",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default=DEFAULT_FOLDER,
    metavar="DIR",
    help="The folder of baselines.  [default: golden]",
)
@click.option("--update", is_flag=True, help="Record the baselines that differ or are missing.")
@click.option(
    "--store",
    type=_store,
    metavar="N|all",
    help="How many frames --update keeps as pictures, beside the hashes.  [default: as before, or 3]",
)
@click.option("--prune", is_flag=True, help="Remove baselines whose scene or model is gone.")
@click.option("--report", type=_FILE, metavar="FILE", help="Write an HTML page that shows the differences.")
@click.option("--junit", type=_FILE, metavar="FILE", help="Write the results as JUnit XML.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@tolerance_options
@frame_options
@scene_options
@jobs_option
def test(
    arguments: tuple[str, ...],
    folder: Path,
    update: bool,
    store: int | Literal["all"] | None,
    prune: bool,
    report: Path | None,
    junit: Path | None,
    as_json: bool,
    tolerance: Tolerance,
    frames: int | slice | None,
    options: Options,
    jobs: int | None,
) -> int:
    """Check every frame of scenes and models against baselines.

    SCENE is a file, a folder or a glob. The exit status is 1 if a frame differs or a baseline is missing,
    and 2 if a scene is bad or none is found.
    """
    from render3d.golden import suite
    from render3d.golden.check import EXAMPLES_IN_A_REPORT, Policy
    from render3d.golden.junit import junit_xml
    from render3d.golden.outcome import Run
    from render3d.golden.report import report_html
    from render3d.golden.subject import option_words
    from render3d.output.staging import write_whole

    inputs = find_inputs(arguments, known=lambda path: suite.has_baseline(path, folder))
    sources = suite.name_baselines([item.path for item in inputs], folder)
    for output in filter(None, (report, junit)):
        _refuse_other_files(output)
    words = [*option_words(options), *_frame_words(frames), *tolerance_words(tolerance)]
    words += ["--golden", str(folder)] * (folder != DEFAULT_FOLDER) + ["--store", str(store)] * bool(store)
    policy = Policy(tolerance, update, store, EXAMPLES_IN_A_REPORT if report else 0)

    outcomes = []
    for outcome in suite.check_scenes(sources, folder, options, policy, frames, jobs):
        say(f"{outcome.status:<8}{outcome.source}", *(f"{'':8}{line}" for line in outcome.messages))
        acceptable = outcome.status in ("failed", "missing")
        outcomes.append(
            replace(outcome, accept=_accept([str(outcome.source)], words)) if acceptable else outcome
        )

    stale = tuple(suite.find_stale(folder, list(sources)))
    for path in stale if prune else ():
        suite.prune(path, folder)
    run = Run(
        tuple(outcomes),
        stale=() if prune else stale,
        pruned=stale if prune else (),
        accept=_accept(arguments, words) if any(outcome.accept for outcome in outcomes) else "",
    )
    _sum_up(run)
    if as_json:
        answer(json.dumps(run.as_json()))
    if junit:
        write_whole(junit, junit_xml(run))
    if report:
        write_whole(report, report_html(run))
        say(f"wrote {report}")
    return 2 if run.counts["error"] else 0 if run.ok else 1


def _refuse_other_files(output: Path) -> None:
    """By content, so that it also spares baselines, and the files of a scene that fails to load."""
    if output.is_file() and output.stat().st_size and not is_signed(output, opening=b"<", within=80):
        raise OutputError(f"{output}: this file is not an earlier report; choose another name")


def _frame_words(frames: int | slice | None) -> list[str]:
    if isinstance(frames, slice):
        return ["--frames", f"{frames.start or ''}:{frames.stop or ''}"]
    return [] if frames is None else ["--frame", str(frames)]


def _accept(inputs: Sequence[str], words: Sequence[str]) -> str:
    names = [f"./{name}" if name.startswith("-") else name for name in inputs]
    return shlex.join(["render3d", "test", *names, *words, "--update"])


def _sum_up(run: "Run") -> None:
    for path in run.stale:
        say(f"stale   {path}: its scene is gone; --prune removes it")
    for path in run.pruned:
        say(f"pruned  {path}")
    say(run)
    if run.accept:
        say(f"to accept: {run.accept}")
