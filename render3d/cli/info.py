"""`render3d info`: what a model or a scene holds."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from render3d.cli.console import answer
from render3d.models.reading import MODEL_SUFFIXES, read_model

if TYPE_CHECKING:
    from render3d.numeric.arrays import Floats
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
    """Show a model's counts, bounds, materials, clips and variants, or a scene's bounds and camera."""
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
        "quality": scene.quality,
        "files": list(map(str, scene.files)),
    }


def _shot_facts(scene: "Scene") -> dict[str, Any]:
    from render3d.world.montage import Montage

    if not isinstance(scene, Montage):
        return _layout_facts(scene)
    shots = zip(scene.spans, scene.shots, strict=True)
    return {
        "shots": [
            {"first_frame": span.start, "frames": len(span), **_layout_facts(shot)} for span, shot in shots
        ]
    }


def _layout_facts(scene: "Scene") -> dict[str, Any]:
    """The box that the objects ever take up, and the first frame's camera in the keys of a scene."""
    from render3d.geometry.transforms import UP, dot

    (low, high), camera, (width, height) = scene.bounds.box, scene.snapshot().camera, scene.size
    right, up, forward = camera.axes
    depth = float(dot((low + high) / 2 - camera.position, forward))
    keys: dict[str, Any] = {
        "position": _vector(camera.position),
        "look_at": _vector(camera.position + forward * (depth if depth > 1e-6 * (high - low).max() else 1)),
        "up": _vector(UP if abs(dot(right, UP)) < 1e-9 and dot(up, UP) > 1e-3 else up),
    }
    if camera.orthographic:
        keys["ortho"] = height / camera.zoom
    elif any(camera.shift) or camera.stretch != 1:
        cx, cy = (side / 2 - 0.5 + shift for side, shift in zip((width, height), camera.shift, strict=True))
        keys["intrinsics"] = {"fx": camera.zoom * camera.stretch, "fy": camera.zoom, "cx": cx, "cy": cy}
    else:
        keys["fov"] = round(math.degrees(2 * math.atan(height / 2 / camera.zoom)), 9)
    bounds = None if scene.bounds.is_empty else {"min": _vector(low), "max": _vector(high)}
    return {"bounds": bounds, "camera": keys}


def _vector(values: "Floats") -> tuple[float, ...]:
    """Without the rounding errors that would print as 1e-17."""
    return tuple((values * (abs(values) > 1e-14 * abs(values).max()) + 0.0).tolist())


def _as_text(value: object) -> str:
    match value:
        case dict():
            return ", ".join(f"{name} {_as_text(part)}" for name, part in value.items() if part != "")
        case tuple():
            return f"[{', '.join(map(_as_text, value))}]"
        case None:
            return "none"
        case float():
            return f"{value:g}"
    return str(value)
