"""For each reader: intact files to damage, and what is asked of a damaged copy."""

import io
import json
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from PIL import Image

import render3d
from render3d.batch.planning.columns import Table
from render3d.batch.planning.jobs import Job, plan_jobs
from render3d.golden import baseline
from render3d.golden.check import Policy, check
from render3d.golden.subject import frames_subject
from render3d.image.panorama_files import read_panorama
from render3d.image.reading import read_image
from render3d.inputs import Input
from render3d.models.reading import read_model
from render3d.primitives import Instances
from render3d.sound.decoding import sound_length
from tests.models import samples
from tests.models.posing import posed
from tools import fuzz_media as media
from tools.fuzz_media import Files

LIBRARY_FORMATS = ("3mf", "fbx", "dae", "3ds", "amf", "step")  # each case starts a process
SIZE = (24, 16)
HEAD = """\
fps: 4
duration: 1
params: {speed: 2, tint: red, shift: [1, 2, 3], name: Ada}
"""
SCENES = [
    """\
background: {gradient: ["#123", "hsl(10 20% 30%)"]}
camera: {orbit: {azimuth: {from: 0, to: 90, over: 1, ease: [0, 0, 1, 1], repeat: loop}}, near: 1, far: 9}
lights: [{type: sun, color: "${tint}", direction: [1, -2, 3], intensity: 1, shadows: true}]
objects:
  - &box
    type: box
    scale: {keys: [[0, 1], [1, [1, 2, 3]], [2, 1]], ease: spline}
    material: {color: {expr: "mix(tint, hsl(i, 1, 0.5), noise(t, 2))"}, edges: {width: 2}}
  - type: group
    count: 3
    children:
      - {<<: *box, position: {expr: "shift * sin(speed * t) ** 2 if i < 1 else [random(i), 0, 1 / count]"}}
      - {type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, {expr: t}, 0]], faces: [[0, 1, 2]]}
""",
    """\
trails: 0.1
objects:
  - {type: particles, count: 9, extent: 2, radius: [0.1, 0.2], spin: 9, drift: 1, fade: 3, colors: [red]}
  - {type: starfield, count: 20, extent: 9, radius: 0.1, near_fade: 1, image: a.png, scale: 1}
""",
    """\
objects:
  - {type: confetti, count: 5, bursts: [0, 0.5], height: 2, rise: 1, spread: 20, fall: 1, flutter: [0, 2],
     wind: [1, 0, 0], floor: -1, size: 0.3, shapes: [square, circle, image], image: a.png}
  - {type: sprite, image: a.png, size: 1, sheet: {columns: 2, rows: 1, fps: 3, first: 0}, near_fade: 1}
""",
    """\
objects:
  - {type: text, text: "Hi ${name}", size: 1, position: [0, 1, 0], rotation: [0, 9, 0]}
  - {type: sphere, radius: 1, segments: 5, material: {texture: a.png, opacity: 0.5}}
  - {type: torus, segments: 4, scale: [1, 2, 1]}
  - {type: text, text: "${speed} fi", size: 8, overlay: [0.5, 0.5]}
""",
    """\
objects:
  - {type: maze, generate: [5, 5], cell: 1, height: 2, start: [1, 1], position: [0, 0, 0]}
""",
]
WALK = b"duration: 1\nfps: 4\ncamera: {walk: m}\nobjects: [{type: maze, name: m, map: a.txt}]\n"
CARD = HEAD + 'objects: [{type: box, scale: {expr: speed}, material: {color: "${tint}"}}]\n'
FRAMES = [np.full((2, 3, 4), 200 + number, np.uint8) for number in range(2)]


class Target(NamedTuple):
    samples: Callable[[], Sequence[Files]]
    check: Callable[[Path], object]


def draw(path: Path, **options: Any) -> None:
    for raster in ("depth", "pillow"):
        scene = render3d.load_scene(path, size=SIZE, raster=raster, **options)
        assert render3d.render_frame(scene, scene.frame_count // 2, jobs=1).shape == (SIZE[1], SIZE[0], 4)


def draw_its_scene(path: Path) -> None:
    draw(path.with_name("a.yaml"))


def check_model(path: Path) -> None:
    """Hold a model to what the rasterizers take on trust."""
    model = read_model(path)
    assert np.isfinite(model.facts.bounds).all()
    poses = [
        posed(model, n, clip.duration * share) for n, clip in enumerate(model.clips) for share in (0.3, 1)
    ]
    for number, clip in enumerate(model.clips):
        assert all(map(model.pose(number, 0.3 * clip.duration).varied, clip.variations))
    for primitives in (each for pose in (posed(model), *poses) for each in pose):
        arrays = dict(vars(primitives))
        if isinstance(primitives, Instances):
            meshes = primitives.meshes
            arrays |= vars(meshes)
            sizes = np.repeat(np.diff(meshes.vertex_starts), np.diff(meshes.face_starts))
            assert ((meshes.faces >= 0) & (meshes.faces < sizes[:, None])).all()
            assert np.diff(meshes.vertex_starts).all()
        for name, values in arrays.items():
            assert not isinstance(values, np.ndarray) or np.isfinite(values).all(), name
    draw(path)


def scene_files(suffix: str) -> list[Files]:
    texts = [HEAD + body for body in SCENES]
    if suffix == "json":
        texts = [json.dumps(yaml.safe_load(text)) for text in texts]
    return [{f"a.{suffix}": text.encode(), "a.png": samples.PICTURE} for text in texts]


def maze_files() -> list[Files]:
    return [{"a.txt": b"#######\n#S #  #\n#  # ##\n#    E#\n#######\n", "a.yaml": WALK}]


def override_files() -> list[Files]:
    lines = b"objects.0.scale={expr: 1 + t}\nparams.tint=rgb(1 2 3 / 50%)\nbackground=#123\nfps=30000/1001\n"
    return [{"a.txt": lines + b"objects[0].position=[1, 2, 3]", "a.yaml": CARD.encode()}]


def check_overrides(path: Path) -> None:
    draw(path.with_name("a.yaml"), overrides=path.read_text("utf-8", "surrogateescape").splitlines())


def table_files() -> list[Files]:
    tables = {
        "a.csv": b'name, speed, tint\nAda, 2, red\n"B ""b""", 0.5, #123\n',
        "b.csv": "sep=;\r\nname;shift\r\nZoë;[1, 2, 3]\r\n".encode("utf-16"),
        "a.json": b'[{"name": "Ada", "speed": 1.10, "shift": [1, 2, 3]}, {"name": "B", "tint": "blue"}]',
    }
    return [{name: data, "a.yaml": CARD.encode()} for name, data in tables.items()]


def check_table(path: Path) -> None:
    scene = path.with_name("a.yaml")
    inputs, model = [Input(scene, Path(scene.name))], Job(scene, path.parent, "")
    for job in plan_jobs(inputs, model, Table(path, [scene]), "{row}-{name}"):
        draw(scene, params=dict(job.options.params))


def baseline_files() -> list[Files]:
    hashes = dict(enumerate(map(baseline.pixel_hash, FRAMES)))
    recorded = baseline.Baseline((3, 2), 2, Fraction(24), hashes, (0,), source="a.yaml")
    return [{"a.golden.json": recorded.to_json(), "a.0000.png": baseline.small_png(FRAMES[0])}]


def check_baseline(path: Path) -> None:
    for update in (False, True):
        check("a", frames_subject(FRAMES[::-1]), path, Policy(update=update, full_size_frames=1))


def png_files() -> list[Files]:
    noise = np.random.default_rng(0).integers(0, 256, (5, 11, 4), np.uint8)
    palette = io.BytesIO()
    Image.fromarray(noise).quantize(20).save(palette, "PNG")
    files = [baseline.small_png(pixels) for pixels in (noise, noise[..., :3], FRAMES[0])]
    return [{"a.png": data} for data in (*files, palette.getvalue())]


TARGETS = {
    "gltf": Target(samples.gltf_files, check_model),
    "obj": Target(samples.obj_files, check_model),
    "off": Target(samples.off_files, check_model),
    "ply": Target(samples.ply_files, check_model),
    "stl": Target(samples.stl_files, check_model),
    "xyz": Target(samples.xyz_files, check_model),
    "image": Target(samples.image_files, read_image),
    "yaml": Target(partial(scene_files, "yaml"), draw),
    "json": Target(partial(scene_files, "json"), draw),
    "set": Target(override_files, check_overrides),
    "maze": Target(maze_files, draw_its_scene),
    "table": Target(table_files, check_table),
    "baseline": Target(baseline_files, check_baseline),
    "png": Target(png_files, lambda path: render3d.compare_images(path, path)),
    "svg": Target(media.svg_files, draw_its_scene),
    "panorama": Target(media.panorama_files, read_panorama),
    "tags": Target(media.tagged_image_files, read_image),
    "font": Target(media.font_files, draw_its_scene),
    "sound": Target(media.sound_files, partial(sound_length, longest=9)),
    "video": Target(media.video_files, draw_its_scene),
    "shots": Target(media.shot_files, draw),
    "points": Target(media.point_files, draw_its_scene),
    "archive": Target(media.archive_files, check_model),
    **{name: Target(partial(media.library_files, name), check_model) for name in LIBRARY_FORMATS},
}
