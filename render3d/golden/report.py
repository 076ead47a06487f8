"""A run as one HTML page that needs no other file.

The results go in as JSON, and the page's script puts them in place as text, so no name is ever markup.
"""

import base64
import json
from importlib.resources import files
from string import Template
from typing import Any

from render3d.compare.diff import COUNTED, FORGIVEN, OUTLINE
from render3d.golden.outcome import STATUSES, FrameResult, Outcome, ReportImages, SuiteResult
from render3d.golden.previews import LONGER_SIDE
from render3d.version import __version__

_SCRIPTS = ("elements.js", "panes.js", "viewer.js", "report.js")
_FPS_OF_A_LIST = 10  # frames given to the fixture have no rate


def report_html(run: SuiteResult) -> bytes:
    outcomes = sorted(
        run.outcomes, key=lambda outcome: (STATUSES.index(outcome.status), not outcome.messages)
    )
    images: dict[bytes, int] = {}  # each file once, with its index
    results = {
        "ok": run.ok,
        "summary": str(run),
        "version": __version__,
        "accept": run.accept,
        "stale": list(map(str, run.stale)),
        "skipped": list(run.skipped.items()),
        "colors": {"counted": COUNTED, "forgiven": FORGIVEN, "outline": OUTLINE},
        "previewSide": LONGER_SIDE,
        "outcomes": [_outcome(outcome, images) for outcome in outcomes],
        "images": list(map(_data_url, images)),
    }
    folder = files("render3d.golden") / "page"
    page, style = ((folder / name).read_text("utf-8") for name in ("report.html", "report.css"))
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    data = json.dumps(results, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, results=data).encode()


def _outcome(outcome: Outcome, images: dict[bytes, int]) -> dict[str, Any]:
    def indices(shown: ReportImages | None) -> dict[str, Any] | None:
        if shown is None:
            return None
        files = {"expected": shown.expected, "actual": shown.actual, "diff": shown.diff}
        found = {pane: images.setdefault(file, len(images)) for pane, file in files.items() if file}
        return {**found, "regions": shown.regions}

    def entry(frame: FrameResult) -> dict[str, Any]:
        details = {
            "figures": None if frame.comparison is None else str(frame.comparison),
            "change": frame.change and round(frame.change, 3),
            "preview": indices(frame.preview),
            "full": indices(frame.full_size),
        }
        return {"key": frame.key, "state": frame.state} | {
            key: value for key, value in details.items() if value
        }

    is_shown = outcome.status != "passed" or bool(outcome.messages)
    return {
        "name": outcome.name,
        "status": outcome.status,
        "messages": outcome.messages,
        "accept": outcome.accept,
        "size": outcome.size,
        "fps": float(outcome.fps or _FPS_OF_A_LIST),
        "frames": list(map(entry, outcome.frames)) if is_shown else [],
        "sides": list(map(entry, outcome.sides)) if is_shown else [],
    }


def _data_url(file: bytes) -> str:
    return (
        f"data:image/{'webp' if file.startswith(b'RIFF') else 'png'};base64,{base64.b64encode(file).decode()}"
    )
