"""Results as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from benchmarks.results import Result


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def number(value: float) -> str:
    """About three digits."""
    decimals = sum(abs(value) < limit for limit in (100, 10, 0.3))
    return f"{value:,.{decimals}f}"


def outcome(result: Result) -> str:
    if result.value is None:
        return ""
    value, unit = number(result.value), result.unit
    forms = {"speedup": f"{value}x as fast", "growth": f"{value}x", "extra": f"{value} {unit} more"}
    return forms.get(result.kind, f"{value} {unit}")


def results_table(results: Iterable[Result]) -> str:
    header = ("Work", "render3d", "Against", "That takes", "Result", "Target", "")
    return table(header, map(cells, results))


def cells(result: Result) -> list[str]:
    sides = [f"{number(median(s))} {result.unit}" if s else "" for s in (result.ours, result.theirs)]
    for side, size in enumerate(result.sizes):
        sides[side] += f", {number(size / 1e6)} MB" if size >= 1e6 else f", {number(size / 1e3)} kB"
    ours, theirs = sides
    return [result.work, ours, result.against, theirs, outcome(result), _target(result), result.verdict]


def _target(result: Result) -> str:
    if result.target is None:
        return ""
    unit = "x" if result.kind in ("speedup", "growth") else f" {result.unit}"
    return f"{'≥' if result.kind == 'speedup' else '≤'} {result.target:,g}{unit}"


def survey_table(survey: Mapping[str, Mapping[str, float]]) -> str:
    """All in milliseconds. A size is blank where the one before it was already too slow."""
    sizes = [f"{raster} {size}" for raster in ("depth", "pillow") for size in ("thumb", "1080p", "4K")]
    columns = ["load", *sizes, "command"]
    rows = (
        [name, *(number(row[key]) if key in row else "" for key in columns)] for name, row in survey.items()
    )
    return table(["Milliseconds", *columns], rows)
