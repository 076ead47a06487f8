"""A small scene for each object type, material feature, model format and known hard case."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import GALLERY, SCAN, Bench
from benchmarks.meshes import WRITERS, knot_file
from benchmarks.workloads import Document, many_objects, tiles

_CORPUS = SCAN.parents[2]
_SPRITE = str(GALLERY["crate"].parent / "assets/hero.png")
_ORBIT = {"orbit": {"azimuth": {"from": 10, "to": 70}, "elevation": 20}}
_OWN_CAMERA = ("particles", "starfield", "maze", "confetti")
_OWN_KEYS: dict[str, Document] = {
    **{kind: {} for kind in ("box", "plane", "sphere", "cylinder", "cone", "torus", *_OWN_CAMERA)},
    "mesh": {
        "vertices": [[-1, 0, 0], [1, 0, 0], [0, 1, 0]],
        "faces": [[0, 1, 2]],
        "colors": ["red", "lime", "blue"],
    },
    "lines": {"points": [[n % 7, n % 11, n % 13] for n in range(200)]},
    "group": {
        "count": 1000,
        "position": {"expr": "[2 * (i % 40), sin(i + 90 * t), i / 20]"},
        "children": [{"type": "box"}],
    },
    "text": {"text": "The quick brown fox"},
    "sprite": {"image": _SPRITE},
    "surface": {"point": "[u, 0.1 * sin(720 * u + 90 * t) * cos(720 * v), v]"},
    "tube": {"points": [[n % 3, n % 5, n % 7] for n in range(30)], "radius": 0.1},
    "points": {"positions": [[n % 17, n % 19, n % 23] for n in range(5000)]},
}


def _scene(*objects: Document, **keys: object) -> Document:
    return {"duration": 2, "camera": _ORBIT, "objects": list(objects), **keys}


def _materials(texture: str) -> dict[str, Document]:
    return {
        "flat": {"shading": "flat"},
        "unlit": {"shading": "unlit"},
        "texture": {"texture": texture, "uv_scale": 3},
        "nearest": {"texture": texture, "filter": "nearest"},
        "affine": {"texture": texture, "mapping": "affine"},
        "region": {"texture": texture, "region": [0, 0, 256, 256]},
        "cutout": {"texture": _SPRITE},
        "opacity": {"opacity": 0.5},
        "add": {"blend": "add"},
        "creases": {"edges": {"mode": "creases"}},
        "wireframe": {"edges": {"mode": "all"}},
        "metal": {"metallic": 1, "roughness": 0.3},
        "emissive": {"emissive": "maroon"},
        "glass": {"transmission": 1, "thickness": 0.5},
        "frosted": {"transmission": 1, "roughness": 0.4},
        "coats": {"clearcoat": 1, "sheen": "white", "iridescence": 1},
    }


def _documents(folder: Path) -> Iterator[tuple[str, Document]]:
    torus = {"type": "torus"}
    for kind, keys in _OWN_KEYS.items():
        yield f"object-{kind}", _scene({"type": kind, **keys}, camera=None if kind in _OWN_CAMERA else _ORBIT)
    for name, material in _materials(str(tiles(folder))).items():
        yield f"material-{name}", _scene(torus | {"material": material})
    for suffix in WRITERS:
        yield f"model-{suffix}", _scene({"type": "model", "file": str(knot_file(folder, 20_000, suffix))})
    for name, file, keys in (
        ("gltf-maps", _CORPUS / "gltf/Suzanne/glTF/Suzanne.gltf", {}),
        ("skinned", _CORPUS / "gltf/Fox/glTF-Binary/Fox.glb", {"animation": 1}),
    ):
        if file.exists():
            yield f"model-{name}", _scene({"type": "model", "file": str(file), **keys})
    layer = {"type": "plane", "size": [16, 9], "material": {"opacity": 0.1}}
    stack = {"type": "group", "count": 32, "position": [0, 0, {"expr": "i / 20"}], "children": [layer]}
    counter = {"type": "text", "text": "Frame {}", "value": {"expr": "1000 * t"}}
    yield "hard-20k-objects", many_objects(20_000)
    yield "hard-32-layers", _scene(stack)
    yield "hard-shadows", _scene(torus, ground=True)
    yield "hard-reflection", _scene(torus, ground={"reflection": 0.4})
    yield (
        "hard-soft-lamp",
        _scene(torus, ground=True, lights=[{"type": "point", "position": [1, 3, 1], "size": 0.4}]),
    )
    yield "hard-bloom", _scene(torus | {"material": {"emissive": "red", "emissive_strength": 5}}, bloom=0.5)
    yield "hard-aperture", _scene(torus, camera=_ORBIT | {"aperture": 0.2})
    yield "hard-motion-blur", _scene(torus | {"rotation": [{"from": 0, "to": 90}, 0, 0]}, motion_blur=0.5)
    yield "hard-fading-group", _scene({"type": "group", "opacity": 0.5, "children": [torus]})
    yield "hard-solid-text", _scene({"type": "text", "text": "The quick brown fox", "depth": 0.2})
    yield "hard-transparent", _scene(torus, ground=True, background="transparent")
    yield "hard-photo", _scene(torus, quality="photo")
    yield "hard-fog", _scene(torus, fog={"end": 4})
    yield "hard-16-samples", _scene(torus, samples=16)
    yield "hard-long-trails", _scene({"type": "particles"}, trails=0.5, loop=True)
    yield "hard-changing-text", _scene(counter)
    yield "hard-changing-overlay", _scene(torus, counter | {"overlay": [0.5, 0.5]})


def cases(bench: Bench) -> Iterator[tuple[str, Path]]:
    for name, path in GALLERY.items():
        yield f"gallery-{name}", path
    for name, document in _documents(bench.folder):
        yield name, bench.json_file(name, document)
