"""index.html, the contact sheet: one page that shows every output in a batch's folder."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote

from render3d.batch.manifest import tally
from render3d.batch.planning.jobs import SEQUENCE
from render3d.batch.previews import make_previews
from render3d.batch.records import Record, Result, other_records
from render3d.output.ownership import Owner, write_owned

SHEET_NAME = "index.html"

# What a card shows, best first. A MOV comes last, as its preview has to be made.
_MOVING = ("webm", "mp4", "webp", "gif", "apng", SEQUENCE, "mov")
_STILL = ("png", "jpg")


class _Card(NamedTuple):
    name: str
    record: Record
    files: dict[str, str]  # by format, the first file that is there
    shown: str  # the format to preview
    is_earlier: bool  # this run did not make or check it


def write_sheet(out_dir: Path, manifest: dict[str, Any], force: bool, results: Sequence[Result]) -> None:
    """The failures of this run come first, and then every job that has outputs, by name."""
    done = [(result.job, result.record) for result in results if result.record]
    earlier = other_records(out_dir, [job for job, _ in done]).values()
    found = [
        *(_card(out_dir, record, is_earlier=False) for _, record in done),
        *(_card(out_dir, record, is_earlier=True) for record in earlier),
    ]
    cards = sorted(filter(None, found), key=lambda card: card.name)
    movies = {
        name: digest
        for card in cards
        if card.shown == "mov"
        for name, digest in card.record.outputs["mov"].items()
    }
    previews = make_previews(out_dir, movies)

    summary = tally(manifest) + (f" in shard {manifest['shard']}" if manifest["shard"] else "")
    if count := sum(card.is_earlier for card in cards):
        summary += f"; {count} from earlier runs"
    articles = [
        *(_failure_html(result) for result in results if result.status == "failed"),
        *(_card_html(card, previews) for card in cards),
    ]
    page = Template(Path(__file__).with_name("sheet.html").read_text(encoding="utf-8"))
    text = page.substitute(summary=summary, cards="\n".join(articles))
    write_owned(out_dir / SHEET_NAME, text.encode(errors="replace"), Owner("sheet"), force)


def _card(out_dir: Path, record: Record, is_earlier: bool) -> _Card | None:
    """None if its outputs have been deleted."""
    name = record.job_name
    current = {kind: next(iter(files)) for kind, files in record.outputs.items()}
    older = {
        SEQUENCE if path.startswith(f"{name}/") else path.rpartition(".")[2]: path
        for path in reversed(record.earlier)
    }
    files = {kind: path for kind, path in (older | current).items() if os.access(out_dir / path, os.F_OK)}
    choices = _MOVING + _STILL if record.frames > 1 else _STILL + _MOVING
    shown = next((kind for kind in choices if kind in files and kind in current), "")
    return _Card(name, record, files, shown, is_earlier) if files else None


def _address(path: str) -> str:
    return quote(os.fsencode(path))


def _failure_html(result: Result) -> str:
    problems = escape("\n".join(result.problems))
    return f'<article class="failed"><h2>{escape(result.job.name)}</h2><pre>{problems}</pre></article>'


def _card_html(card: _Card, previews: dict[str, str]) -> str:
    record, name = card.record, escape(card.name)
    links = " ".join(
        f'<a href="{_address(path)}">{escape(kind)}</a>' for kind, path in sorted(card.files.items())
    )
    facts = ["{:d} &times; {:d}".format(*record.size)]
    facts += [f"{record.frames:d} frames"] * (record.frames > 1) + ["earlier run"] * card.is_earlier
    warnings = "".join(f'<p class="warning">{escape(warning)}</p>' for warning in record.warnings)
    opened = _address(card.files.get(card.shown) or min(card.files.values()))
    preview = (
        f'<a class="preview" href="{opened}" aria-label="Open {name}">{_preview_html(card, previews)}</a>'
    )
    details = f'<div class="details"><p>{", ".join(facts)}</p><nav>{links}</nav></div>'
    return f"<article>{preview}<h2>{name}</h2>{details}{warnings}</article>"


def _preview_html(card: _Card, previews: dict[str, str]) -> str:
    kind, record = card.shown, card.record
    path = previews.get(card.files[kind]) if kind == "mov" else card.files.get(kind)
    if path is None:
        return "no preview"
    source = f'src="{_address(path)}"'
    if kind in ("webm", "mp4", "mov"):
        has_poster = "png" in card.files and "png" in record.outputs
        poster = f' poster="{_address(card.files["png"])}"' if has_poster else ""
        return f'<video {source}{poster} preload="none" muted loop playsinline></video>'
    image = f'<img {source} loading="lazy" alt=""'
    if kind in _STILL or record.frames == 1:
        return f"{image}>"
    if kind == SEQUENCE:
        return f'{image} data-frames="{record.frames:d}" data-fps="{record.fps:f}">'
    return f'{image} class="animated"><canvas></canvas>'
