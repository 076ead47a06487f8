"""A run as one HTML page that needs no other file.

The results go in as JSON, and the page's script puts them in place as text, so no name is ever markup.
"""

import base64
import json
from importlib.resources import files
from string import Template
from typing import Any

from render3d.golden.outcome import STATUSES, Example, Outcome, Run
from render3d.version import __version__


def report_html(run: Run) -> bytes:
    outcomes = sorted(
        run.outcomes, key=lambda outcome: (STATUSES.index(outcome.status), not outcome.messages)
    )
    results = {
        "ok": run.ok,
        "summary": str(run),
        "version": __version__,
        "accept": run.accept,
        "stale": list(map(str, run.stale)),
        "outcomes": list(map(_outcome, outcomes)),
    }
    page, style, script = (
        (files("render3d.golden") / "page" / f"report.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    data = json.dumps(results).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, results=data).encode()


def _outcome(outcome: Outcome) -> dict[str, Any]:
    comparisons = {frame.number: frame.comparison for frame in outcome.frames}

    def example(shown: Example) -> dict[str, Any]:
        comparison = comparisons[shown.frame]
        return {
            "frame": shown.frame,
            "figures": "" if comparison is None else str(comparison),
            "box": None if comparison is None else comparison.bounding_box,
            **{side: _address(getattr(shown, side)) for side in ("expected", "actual", "diff")},
        }

    return {
        "name": outcome.name,
        "status": outcome.status,
        "messages": outcome.messages,
        "accept": outcome.accept,
        "frames": [(frame.number, frame.state) for frame in outcome.frames],
        "examples": list(map(example, outcome.examples)),
    }


def _address(png: bytes | None) -> str | None:
    return None if png is None else "data:image/png;base64," + base64.b64encode(png).decode()
