"""`render3d info`: what a model or a scene holds."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from render3d.cli.console import answer
from render3d.models.reading import MODEL_SUFFIXES, read_model

if TYPE_CHECKING:
    from render3d.world.scene import Scene

EXAMPLES = """\b
Examples:
  render3d info fox.glb
  render3d info scene.yaml --json
"""


@click.command(epilog=EXAMPLES)
@click.argument("source", metavar="FILE")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info(source: str, as_json: bool) -> None:
    """Show a model's counts, bounds, materials, clips and variants."""
    facts = _model_facts(source) if Path(source).suffix.lower() in MODEL_SUFFIXES else _scene_facts(source)
    if as_json:
        answer(*json.dumps(facts, indent=2).splitlines())
        return
    for name, value in facts.items():
        rows = value if isinstance(value, list) else [value]
        first, *rest = [_as_text(row) for row in rows] or [""]
        answer(f"{name + ':':12}{first or 'none'}", *(f"{'':12}{text}" for text in rest))


def _model_facts(source: str) -> dict[str, Any]:
    model = read_model(source)
    facts = model.facts
    low, high = facts.bounds
    return {
        "format": facts.format,
        **{name: getattr(facts, name) for name in ("parts", "vertices", "triangles", "lines", "points")},
        "up": model.up,
        "bounds": {"min": low, "max": high},
        "size": tuple(end - start for start, end in zip(low, high, strict=True)),
        "materials": list(facts.materials),
        "clips": [
            {"number": number, "name": clip.name, "seconds": clip.duration}
            for number, clip in enumerate(model.clips)
        ],
        "variants": list(model.variants),
        "cameras": len(model.cameras),
        "lights": len(model.lights),
        "ignored": list(model.ignored),
        "files": list(map(str, model.files)),
    }


def _scene_facts(source: str) -> dict[str, Any]:
    from render3d.world.loading import load_scene

    scene = load_scene(source)
    return {
        "size": scene.size,
        "frames": scene.frame_count,
        "fps": float(scene.fps),
        **_shot_facts(scene),
        "samples": scene.samples,
        "raster": scene.raster,
        "files": list(map(str, scene.files)),
    }


def _shot_facts(scene: "Scene") -> dict[str, Any]:
    from render3d.world.montage import Montage

    if not isinstance(scene, Montage):
        return {}
    return {"shots": [{"first_frame": span.start, "frames": len(span)} for span in scene.spans]}


def _as_text(value: object) -> str:
    match value:
        case dict():
            return ", ".join(f"{name} {_as_text(part)}" for name, part in value.items() if part != "")
        case tuple():
            return f"[{', '.join(map(_as_text, value))}]"
        case float():
            return f"{value:g}"
    return str(value)
