"""An SVG chart of each speed-up against its target, on a logarithmic axis."""

import math
from collections.abc import Sequence
from html import escape

from benchmarks.results import Result
from benchmarks.tables import number

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 960, 365, 725, 76, 26
_MET, _MISSED, _INK, _FAINT, _GRID = "#2a6fdb", "#e0862b", "#1f2328", "#656d76", "#e3e6ea"


def chart(results: Sequence[Result]) -> str:
    rows = [(row, row.value) for row in results if row.kind == "speedup" and row.value and row.target]
    ends = [1, 2, *(value for _, value in rows), *(row.target or 1 for row, _ in rows)]
    low, high = math.floor(math.log2(min(ends))), math.ceil(math.log2(max(ends)))
    bottom = _TOP + _ROW * len(rows)

    def x_of(ratio: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (math.log2(ratio) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {bottom + 36}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13">',
        _box(0, 0, _WIDTH, bottom + 36, "white"),
        f'<g font-size="16" font-weight="bold">{_text(16, 28, "How many times as fast render3d is")}</g>',
    ]
    for left, width, color, label in (
        (16, 12, _MET, "target met"),
        (120, 12, _MISSED, "missed"),
        (204, 2, _INK, "target"),
    ):
        parts += [_box(left, 42, width, 12, color), _text(left + width + 6, 53, label, _FAINT)]
    for power in range(low, high + 1):
        x = x_of(2**power)
        parts.append(_box(x - 0.5, _TOP - 4, 1, bottom - _TOP + 6, _GRID if power else _FAINT))
        parts.append(
            _text(x, bottom + 18, f"{2**power:.2g}x" if power < 0 else f"{2**power}x", _FAINT, "middle")
        )
    for place, (row, value) in enumerate(rows):
        y = _TOP + _ROW * place
        start, end = sorted((x_of(1), x_of(value)))
        parts.append(_text(_LEFT - 64, y + 16, row.work, anchor="end"))
        parts.append(
            f'<g font-weight="bold">{_text(_LEFT - 12, y + 16, f"{number(value)}x", anchor="end")}</g>'
        )
        parts.append(_box(start, y + 4, end - start, 15, _MET if value >= (row.target or 0) else _MISSED))
        if row.target:
            parts.append(_box(x_of(row.target) - 1, y + 1, 2, 21, _INK))
        parts.append(_text(_RIGHT + 14, y + 16, f"vs {row.against}", _FAINT))
    return "\n".join([*parts, "</svg>\n"])


def _box(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{color}"/>'


def _text(x: float, y: float, words: str, color: str = _INK, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{color}" text-anchor="{anchor}">{escape(words)}</text>'
