"""`render3d test`: scenes and models against their baselines."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from render3d.cli.console import answer, say
from render3d.cli.options import frame_options, jobs_option, scene_options
from render3d.cli.tolerances import tolerance_options, tolerance_words
from render3d.compare.tolerance import Tolerance
from render3d.errors import Render3dError
from render3d.golden.shell import shell_command
from render3d.inputs import find_inputs
from render3d.world.options import Moment, Options, Selection

if TYPE_CHECKING:
    from render3d.golden.outcome import SuiteResult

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
@click.option(
    "--force",
    is_flag=True,
    help="Also replace or remove files that render3d did not write, or that have changed.",
)
@click.option("--reset-options", is_flag=True, help="Do not use the options that each baseline recorded.")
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
    force: bool,
    reset_options: bool,
    report: Path | None,
    junit: Path | None,
    as_json: bool,
    tolerance: Tolerance,
    frames: Selection,
    options: Options,
    jobs: int | None,
) -> int:
    """Check every frame of scenes and models against baselines.

    SCENE is a file, a folder or a glob. With no option that changes pixels, each is drawn with the options
    that its baseline recorded. The exit status is 1 if something differs or a baseline is missing, and 2 if a
    scene is bad or none is found.
    """
    from render3d.golden import suite
    from render3d.golden.check import FULL_SIZE_FRAMES, Policy
    from render3d.golden.junit import junit_xml
    from render3d.golden.outcome import SuiteResult
    from render3d.golden.report import report_html
    from render3d.golden.subject import option_words
    from render3d.output.ownership import Owner, require_ours, write_owned

    inputs = find_inputs(arguments, lambda path: suite.has_baseline(path, folder), own_folder=folder)
    sources = suite.name_baselines([item.path for item in inputs], folder)
    if report and junit and report.resolve() == junit.resolve():
        raise click.UsageError("--report and --junit name the same file")
    for output, owner in ((report, Owner("report")), (junit, Owner("junit"))):
        if output:
            require_ours(output, owner, force)
    words = [*option_words(options), *["--reset-options"] * reset_options]
    parse_options = None if words else _parse_options
    words += [*_frame_words(frames), *tolerance_words(tolerance)]
    words += ["--golden", str(folder)] * (folder != DEFAULT_FOLDER) + ["--store", str(store)] * bool(store)
    policy = Policy(tolerance, update, store, FULL_SIZE_FRAMES if report else 0, force)
    show = say if as_json else answer

    outcomes = []
    for outcome in suite.check_scenes(sources, folder, options, policy, frames, jobs, parse_options):
        show(f"{outcome.status:<8}{outcome.source}", *(f"{'':8}{line}" for line in outcome.messages))
        acceptable = outcome.status in ("failed", "missing")
        outcomes.append(
            replace(outcome, accept=_accept([str(outcome.source)], words)) if acceptable else outcome
        )

    stale, pruned = suite.find_stale(folder, list(sources)), []
    for path in stale if prune else ():
        try:
            suite.prune(path, folder, force)
            pruned.append(path)
        except Render3dError as error:
            say(error)
    result = SuiteResult(
        tuple(outcomes),
        stale=tuple(path for path in stale if path not in pruned),
        pruned=tuple(pruned),
        accept=_accept(arguments, words) if any(outcome.accept for outcome in outcomes) else "",
        skipped=inputs.skipped,
    )
    _show_summary(result, show)
    if as_json:
        answer(json.dumps(result.as_json()))
    if junit:
        write_owned(junit, junit_xml(result), Owner("junit"), force)
    if report:
        write_owned(report, report_html(result), Owner("report"), force)
        say(f"wrote {report}")
    return 2 if result.counts["error"] or (prune and result.stale) else 0 if result.ok else 1


def _parse_options(text: str) -> Options:
    """The options that a baseline recorded, read as the command line is. Raises `ValueError`."""

    @click.command(add_help_option=False)
    @scene_options
    def parse(options: Options) -> Options:
        return options

    try:
        with parse.make_context("test", shlex.split(text)) as context:
            parsed: Options = parse.invoke(context)
    except click.ClickException as error:
        raise ValueError(error.format_message().rstrip(".")) from error
    return parsed


def _frame_words(frames: Selection) -> list[str]:
    if isinstance(frames, slice):
        step = f":{frames.step}" if frames.step else ""
        return ["--frames", f"{frames.start or ''}:{frames.stop or ''}{step}"]
    if isinstance(frames, Moment):
        return ["--time", f"{frames.seconds:f}"]
    return [] if frames is None else ["--frame", str(frames)]


def _accept(inputs: Sequence[str], words: Sequence[str]) -> str:
    names = [f"./{name}" if name.startswith("-") else name for name in inputs]
    return shell_command(["render3d", "test", *names, *words, "--update"])


def _show_summary(result: "SuiteResult", show: Callable[..., None]) -> None:
    for path in result.stale:
        show(f"stale   {path}: its scene is gone; --prune removes it")
    for path in result.pruned:
        show(f"pruned  {path}")
    show(result)
    if result.accept:
        show(f"to accept: {result.accept}")
