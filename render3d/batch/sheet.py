"""The contact sheet: one page that shows every job of a manifest."""

import os
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from render3d.batch.jobs import SEQUENCE

# What a card shows, best first. Browsers cannot play ProRes.
_MOVING = ("webm", "mp4", "webp", "gif", "apng", SEQUENCE)
_STILL = ("png", "jpg")


def tally(manifest: dict[str, Any]) -> str:
    return "{rendered} rendered, {skipped} up to date, {failed} failed".format(**manifest["counts"])


def contact_sheet(manifest: dict[str, Any]) -> str:
    page = Template(Path(__file__).with_name("sheet.html").read_text(encoding="utf-8"))
    summary = tally(manifest)
    if manifest["shard"]:
        summary += f" in shard {manifest['shard']}"
    failures_first = sorted(manifest["jobs"], key=lambda job: job["status"] != "failed")
    return page.substitute(summary=summary, cards="\n".join(map(_card, failures_first)))


def _address(path: str) -> str:
    return quote(os.fsencode(path))


def _card(job: dict[str, Any]) -> str:
    title = f"<h2>{escape(job['name'])}</h2>"
    if job["status"] == "failed":
        return f'<article class="failed">{title}<pre>{escape(job["error"])}</pre></article>'
    first_files = {output["format"]: output["path"] for output in reversed(job["outputs"])}
    links = " ".join(f'<a href="{_address(path)}">{kind}</a>' for kind, path in sorted(first_files.items()))
    facts = "{} &times; {}".format(*job["size"]) + (f", {job['frames']} frames" if job["frames"] > 1 else "")
    warnings = "".join(f'<p class="warning">{escape(warning)}</p>' for warning in job["warnings"])
    preview = f'<div class="preview">{_preview(job, first_files)}</div>'
    return f"<article>{preview}{title}<p>{facts} <span>{links}</span></p>{warnings}</article>"


def _preview(job: dict[str, Any], files: dict[str, str]) -> str:
    choices = _MOVING + _STILL if job["frames"] > 1 else _STILL + _MOVING
    kind = next((kind for kind in choices if kind in files), None)
    if kind is None:
        return "no preview of this format"
    source = f'src="{_address(files[kind])}"'
    if kind in ("webm", "mp4"):
        poster = f' poster="{_address(files["png"])}"' if "png" in files else ""
        return f'<video {source}{poster} preload="none" muted loop playsinline></video>'
    sequence = f' data-frames="{job["frames"]}" data-fps="{job["fps"]}"' if kind == SEQUENCE else ""
    return f'<img {source}{sequence} loading="lazy" alt="{escape(job["name"])}">'
