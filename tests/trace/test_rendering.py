"""The same pixels however they are drawn; what is kept between frames; progress and stopping."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import render3d
from render3d.trace import tracing
from render3d.trace.bvh import instances, meshes
from render3d.trace.lights import glow
from tests.test_determinism import plain_cpu
from tests.trace.photos import FLOOR, GLASS, MIRROR, SUN, draw, scene

CORPUS = Path(__file__).parents[3] / "shared/corpus/gltf"
SWING = {"from": 0, "to": 60}
LAMP = {
    "type": "box",
    "size": 0.4,
    "position": [0, 1, -1],
    "material": {"emissive": "orange", "emissive_strength": 4},
}
STILL_LIFE = scene(
    {"type": "sphere", "position": [-1, 0, 0], "material": GLASS | {"roughness": 0.2}},
    {"type": "torus", "rotation": [SWING, 0, 0], "material": MIRROR | {"iridescence": 1, "clearcoat": 1}},
    {"type": "cone", "position": [1, 0, 0], "material": {"color": "teal", "opacity": 0.6, "sheen": "white"}},
    {"type": "particles", "count": 20},
    LAMP,
    size=[70, 45],
    paths=8,
    fps=3,
    duration=1,
    environment="sunset",
    lights=[SUN | {"size": 10}, {"type": "spot", "size": 0.2}],
    ground=True,
    fog={"end": 30},
    tone="neutral",
)


def digest():
    return hashlib.sha256(draw(STILL_LIFE, 1).tobytes()).hexdigest()


@pytest.mark.parametrize("keys", [{}, {"motion_blur": 0.1, "size": [40, 33]}], ids=str)
def test_pixels_are_the_same_for_any_jobs_and_frame_order(keys):
    source = STILL_LIFE | keys
    in_order = list(render3d.render_frames(source, jobs=1))
    assert (in_order[0] != in_order[2]).any()
    np.testing.assert_array_equal(list(render3d.render_frames(source, jobs=3)), in_order)
    loaded = render3d.load_scene(source)
    for frame, jobs in ((2, 5), (0, 2), (1, 1)):
        np.testing.assert_array_equal(render3d.render_frame(loaded, frame, jobs=jobs), in_order[frame])


def test_pixels_are_the_same_on_a_plain_cpu():
    command = [sys.executable, "-c", "from tests.trace.test_rendering import digest; print(digest())"]
    run = subprocess.run(
        command, cwd=Path(__file__).parents[2], env=os.environ | plain_cpu(), capture_output=True, text=True
    )
    assert run.stdout.strip() == digest(), run.stderr


@pytest.fixture
def builds(monkeypatch):
    """Counts the trees over triangles, the trees over instances, and the tables of glowing points."""
    counts = {"meshes": 0, "instances": 0, "glow": 0}

    def count(name, module, function):
        real = getattr(module, function)

        def counted(*arguments):
            counts[name] += 1
            return real(*arguments)

        monkeypatch.setattr(module, function, counted)

    count("meshes", meshes, "trees_over")
    count("instances", instances, "trees_over")
    count("glow", glow, "_table")
    return counts


def later_builds(builds, source):
    renderer = render3d.Renderer(source | {"fps": 4, "duration": 1, "paths": 1}, jobs=1)
    first = renderer.render(0).color
    assert builds["instances"]
    before = dict(builds)
    for time in (0.25, 0.5, 0.75):
        assert (renderer.render(time).color != first).any()
    return {name: builds[name] - before[name] for name in builds}


STANDING = {
    "shapes": {"type": "torus", "material": MIRROR},
    "text": {"type": "text", "text": "Hi", "depth": 0.2},
    "surface": {"type": "surface", "point": "[u, u * v, v]", "segments": 4},
    "tube": {"type": "tube", "points": [[0, 0, 0], [1, 1, 0]]},
    "maze": {"type": "maze"},
    "model": {"type": "model", "file": str(CORPUS / "Box/glTF-Binary/Box.glb")},
}


@pytest.mark.parametrize("name", STANDING)
def test_a_moving_camera_builds_nothing_again(builds, name):
    if name == "model" and not CORPUS.exists():
        pytest.skip("needs the corpus")
    source = scene(STANDING[name], LAMP, ground=True, camera={"orbit": {"azimuth": SWING}})
    assert later_builds(builds, source) == {"meshes": 0, "instances": 0, "glow": 0}


@pytest.mark.parametrize("name", STANDING)
def test_a_moving_object_keeps_the_tree_over_its_triangles(builds, name):
    if name == "model" and not CORPUS.exists():
        pytest.skip("needs the corpus")
    assert later_builds(builds, scene(STANDING[name] | {"rotation": [SWING, 0, 0]}, LAMP))["meshes"] == 0


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_the_rigid_parts_of_an_animated_model_keep_their_trees(builds):
    model = {"type": "model", "file": str(CORPUS / "BoxAnimated/glTF-Binary/BoxAnimated.glb")}
    assert later_builds(builds, scene(model | {"animation": 0}))["meshes"] == 0


def test_what_stands_still_does_not_flicker():
    far_off = {"type": "box", "position": [SWING, -50, 0]}
    ball = {"type": "sphere", "position": [0, 0.5, 0]}
    source = scene(FLOOR, ball, far_off, camera={"position": [0, 2, 3]}, duration=1)
    np.testing.assert_array_equal(draw(source, 0), draw(source, 9))


FADING = {"type": "group", "opacity": 0.5, "children": [{"type": "box"}]}
DRAWINGS = {
    "one": {},
    "blur": {"motion_blur": 0.2},
    "transparent blur and fog": {"motion_blur": 0.2, "background": "transparent"},
    "reflection": {"ground": {"reflection": 0.5}},
    "fading": {"objects": [LAMP, FADING]},
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_progress_rises_to_the_end(name):
    shares = []
    render3d.Renderer(STILL_LIFE | DRAWINGS[name], jobs=1).render(0.5, progress=shares.append)
    assert len(shares) > 5
    assert (np.diff([0, *shares, 1]) > -1e-9).all()
    assert shares[-1] > 0.7


@pytest.mark.parametrize("jobs", [1, 3])
def test_progress_can_stop_a_frame_and_the_next_is_whole(jobs):
    calls = []

    def stop(share):
        calls.append(share)
        raise TimeoutError

    renderer = render3d.Renderer(STILL_LIFE, jobs=jobs)
    with pytest.raises(TimeoutError):
        renderer.render(progress=stop)
    assert len(calls) <= jobs
    np.testing.assert_array_equal(renderer.render().color, draw(STILL_LIFE))


def test_a_frame_traced_in_bands_has_no_seams(monkeypatch):
    ball = {"type": "sphere", "position": [0, 0.5, 0]}
    source = scene(FLOOR, ball, size=[32, 700], camera={"position": [0, 2, 3], "fov": 25}, paths=4)
    whole = draw(source)
    monkeypatch.setattr(tracing, "_BAND_PIXELS", 1)
    assert len(list(tracing._bands(32, 700))) > 2
    assert np.abs(draw(source) - whole).mean(axis=(1, 2)).max() < 6
