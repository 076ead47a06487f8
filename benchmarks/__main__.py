"""`python -m benchmarks [GROUP_OR_ROW...]`"""

import compileall
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import click

from benchmarks.bench import CONVERGED, ROOT, Bench, NotRun, Row
from benchmarks.groups import (
    batches,
    cliffs,
    commands,
    comparing,
    drawing,
    fidelity,
    first_run,
    gil,
    growth,
    loading,
    memory,
    photo,
    poses,
    preview,
    survey,
    video_textures,
)
from benchmarks.processes import CommandFailed
from benchmarks.results import Record, Result
from benchmarks.tables import cells, results_table, survey_table
from render3d.errors import Render3dError
from render3d.version import __version__
from render3d.workers import core_count

GROUPS = {
    "drawing": drawing.ROWS,
    "fidelity": fidelity.ROWS,
    "photo": photo.ROWS,
    "poses": poses.ROWS,
    "preview": preview.ROWS,
    "commands": commands.ROWS,
    "batches": batches.ROWS,
    "comparing": comparing.ROWS,
    "loading": loading.ROWS,
    "first-run": first_run.ROWS,
    "memory": memory.ROWS,
    "growth": [*growth.ROWS, *video_textures.ROWS],
    "cliffs": cliffs.ROWS,
    "gil": gil.ROWS,
    "survey": survey.ROWS,
}


def _chosen(names: Sequence[str]) -> Iterator[Row]:
    every = [row for rows in GROUPS.values() for row in rows]
    for name in names or [group for group in GROUPS if group != "survey"]:
        if name in GROUPS:
            yield from (row for row in GROUPS[name] if row.by_default)
        elif matching := [row for row in every if fnmatch(row.name, name)]:
            yield from matching
        else:
            raise click.UsageError(f"no group or row is named {name}; --list shows them")


def _measure(row: Row, bench: Bench) -> Iterator[Result]:
    try:
        yield from row.measure(bench)
    except NotRun as reason:
        yield Result(row.name, row.name, note=str(reason))
    except (CommandFailed, Render3dError) as error:
        yield Result(row.name, row.name, note=str(error), failed=True)


def _machine() -> dict[str, str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "CPU": cpu[1] if cpu else platform.machine(),
        "cores": str(core_count()),
        "Python": platform.python_version(),
        "render3d": __version__,
    }


def _program(name: str, option: str) -> str:
    if not (path := shutil.which(name)):
        raise click.BadParameter(f"cannot run {name}", param_hint=option)
    return str(Path(path).absolute())


@click.command()
@click.argument("names", nargs=-1, metavar="[GROUP_OR_ROW]...")
@click.option("--repeats", type=click.IntRange(1), help="Rounds of each row.  [default: 5; fewer if long]")
@click.option("--json", "file", type=click.Path(path_type=Path), help="Add the results to this file.")
@click.option("--peers-python", default=sys.executable, help="The Python in which the peers are installed.")
@click.option("--cycles-python", help="The Python in which bpy is installed.  [default: the peers']")
@click.option(
    "--converged", type=click.Path(path_type=Path), default=CONVERGED, help="Keep converged photos here."
)
@click.option("--ours", is_flag=True, help="Leave the peers out.")
@click.option("--quick", is_flag=True, help="Shorten every row, only to see that it works.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave inputs and pictures in a folder here.")
@click.option("--list", "listing", is_flag=True, help="Show the groups and their rows.")
def main(
    names: Sequence[str],
    repeats: int | None,
    file: Path | None,
    peers_python: str,
    cycles_python: str | None,
    converged: Path,
    ours: bool,
    quick: bool,
    keep: Path | None,
    listing: bool,
) -> None:
    """Measure render3d beside its peers. A row's name may be a pattern, such as 'first-run-*'."""
    if listing:
        for group, rows in GROUPS.items():
            print(f"{group}:", *(row.name if row.by_default else f"[{row.name}]" for row in rows))
        return
    python = _program(peers_python, "--peers-python")
    cycles = _program(cycles_python or python, "--cycles-python")
    rows = list(dict.fromkeys(_chosen(names)))
    record = Record.read(file) if file and file.exists() else Record()
    record.machine |= _machine()
    compileall.compile_dir(ROOT / "render3d", quiet=1)  # as pip does for an installed package, and the peers
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="benchmarks-", dir=keep)).absolute()
    bench = Bench(folder, record, python, repeats, ours, quick, cycles, converged.absolute())
    try:
        results = _run(rows, bench, file)
    finally:
        if not keep:
            shutil.rmtree(folder)
    if results:
        print(results_table(results))
    if any(row in survey.ROWS for row in rows):
        print(survey_table(record.survey))
    sys.exit(any(result.verdict in ("FAILED", "DIFFERENT") for result in results))


def _run(rows: Sequence[Row], bench: Bench, file: Path | None) -> list[Result]:
    found: dict[str, Result] = {}
    for row in rows:
        start = time.perf_counter()
        bench.record.results.pop(row.name, None)
        for result in _measure(row, bench):
            result.quick |= bench.quick
            found.pop(result.name, None)
            found[result.name] = bench.record.results[result.name] = result
            details = (*cells(result)[1:], result.check.detail if result.check else "", result.note)
            print(f"  {result.name}:", " | ".join(filter(None, details)), file=sys.stderr)
        print(f"{row.name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
        if file:
            bench.record.write(file)
    return list(found.values())


if __name__ == "__main__":
    main()
