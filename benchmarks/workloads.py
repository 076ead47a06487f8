"""The scenes of the drawing rows: 720p, 4 samples, one sun and ambient light."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.bench import scan
from benchmarks.meshes import grid_faces, knot_file

Document = dict[str, Any]

BACKGROUND = (20, 22, 26)
_TURNING = [0, {"from": 0, "to": 360}, 0]


def staged(camera: Document, *objects: Document) -> Document:
    return {
        "size": [1280, 720],
        "samples": 4,
        "duration": 2,
        "background": f"rgb{BACKGROUND}",
        "camera": camera,
        "lights": [
            {"type": "ambient", "intensity": 0.2},
            {"type": "sun", "direction": [-1, -2, -2], "intensity": 0.8},
        ],
        "objects": list(objects),
    }


def turning_model(path: Path) -> Document:
    """Fitted to the frame, smooth, with back faces culled."""
    material = {"color": "#d9b48f", "double_sided": False}
    model = {"type": "model", "file": str(path), "rotation": _TURNING, "material": material}
    return staged({"orbit": {"azimuth": 0, "elevation": 15}}, model)


def textured_ground(folder: Path) -> Document:
    """Rolling ground that fills the frame, so that both the light and the mipmap level vary across it."""
    side = 25
    x, z = np.meshgrid(np.linspace(-12, 12, side), np.linspace(-12, 12, side))
    y = 0.25 * np.sin(x) * np.cos(z)
    normals = np.stack([-0.25 * np.cos(x) * np.cos(z), 1 + 0 * y, 0.25 * np.sin(x) * np.sin(z)], axis=-1)
    ground = {
        "type": "mesh",
        "vertices": np.stack([x, y, z], axis=-1).reshape(-1, 3).tolist(),
        "normals": normals.reshape(-1, 3).tolist(),
        "uvs": (np.stack([x, z], axis=-1).reshape(-1, 2) / 4).tolist(),
        "faces": grid_faces(side, side, closed=False).tolist(),
        "rotation": _TURNING,
        "material": {"texture": str(tiles(folder)), "wrap": "repeat", "double_sided": False},
    }
    return staged({"position": [0, 4, 4], "look_at": [0, 0, 0]}, ground)


def tiles(folder: Path) -> Path:
    """A texture of 1024 x 1024 pixels: coloured tiles with a grain."""
    path = folder / "tiles.png"
    if not path.exists():
        random = np.random.default_rng(0)
        colors = random.integers(70, 230, (16, 16, 3)).repeat(64, axis=0).repeat(64, axis=1)
        Image.fromarray((colors + random.integers(-20, 21, (1024, 1024, 1))).astype(np.uint8)).save(path)
    return path


def confetti(count: int = 20_000) -> Document:
    """One wide burst, whose pieces are all in the air in every frame."""
    burst = {"type": "confetti", "count": count, "bursts": [-0.6], "floor": -100}
    burst |= {"height": 5, "spread": 35, "variation": 0.25, "size": [0.05, 0.09]}
    return staged({"position": [0, 3.4, 14], "look_at": [0, 3.4, 0]}, burst)


def discs(count: int = 20_000) -> Document:
    swarm = {"type": "particles", "count": count, "extent": [8, 4, 8], "radius": [0.02, 0.06], "fade": 0}
    return staged({"position": [0, 1.5, 8], "look_at": [0, 0, 0]}, swarm | {"material": {"opacity": 0.5}})


def many_objects(count: int) -> Document:
    """Boxes written out one by one, each with a place and a colour of its own."""
    random = np.random.default_rng(0)
    places, colors = random.uniform(-10, 10, (count, 3)).round(3), random.integers(1 << 24, size=count)
    boxes = [
        {"type": "box", "size": 0.3, "position": place, "material": {"color": f"#{color:06x}"}}
        for place, color in zip(places.tolist(), colors, strict=True)
    ]
    return staged({"orbit": {"azimuth": {"from": 0, "to": 90}, "elevation": 20, "distance": 40}}, *boxes)


def labelled_bars(folder: Path, count: int, growing: bool = True) -> Document:
    """A bar, a name and a counter for each row of a table. All are visible, and move, in every frame."""
    totals = np.random.default_rng(0).integers(2000, 9000, count)
    table = folder / f"bars-{count}.csv"
    table.write_text("name,total\n" + "".join(f"Shop {n},{total}\n" for n, total in enumerate(totals)))

    def rising(share: float) -> Document:
        end = {"expr": f"total * {share}"}
        start = {"expr": f"total * {share / 2}"}
        return {"from": start, "to": end, "delay": {"expr": "-i / count"}, "over": 5} if growing else end

    label = {"type": "text", "size": 0.2, "facing": "camera"}
    labels = [
        label | {"text": "${name}", "position": [0, 0.5, 0]},
        label | {"text": "{:,}", "value": rising(1), "position": [0, 0.2, 0]},
    ]
    children = [
        {"type": "box", "size": [0.6, rising(2e-4), 0.6], "position": [0, rising(1e-4), 0]},
        {"type": "group", "position": [0, rising(2e-4), 0], "children": labels},
    ]
    across = round((2 * count) ** 0.5)
    place = {"expr": f"[i % {across} - {across / 2}, 0, i // {across} - {across / 4}]"}
    bars = {"type": "group", "rows": str(table), "position": place, "children": children}
    return {"duration": 4, "camera": {"orbit": {"azimuth": 0, "elevation": 40}}, "objects": [bars]}


DRAWING: dict[str, tuple[str, Callable[[Path], Document]]] = {
    "mesh-70k": ("70k-triangle mesh", lambda _: turning_model(scan())),
    "mesh-1m": ("1M-triangle mesh", lambda folder: turning_model(knot_file(folder, 1_000_000, "ply"))),
    "fill": ("screen of lit, mipmapped texture", textured_ground),
    "confetti": ("20k confetti pieces", lambda _: confetti()),
    "discs": ("20k translucent discs", lambda _: discs()),
}
