"""The smallest changes to gallery scenes, chosen by seed, must all fail against the scene's baseline."""

import random
from pathlib import Path

import pytest

import render3d
from render3d.golden.check import Policy, check
from render3d.golden.subject import scene_subject
from render3d.world.options import Options

GALLERY = Path(__file__).parents[1] / "scenes"
SIZE, FPS, FRAMES = (192, 108), 3, 12
SEEDS = range(3)


@pytest.fixture(scope="module")
def changed_frames(tmp_path_factory):
    """Which frames `after` changes, against a baseline of `before`; both are lists of overrides."""
    folder, baselines = tmp_path_factory.mktemp("golden"), {}

    def run(name, overrides, path, **policy):
        scene = render3d.load_scene(GALLERY / f"{name}.yaml", size=SIZE, fps=FPS, overrides=overrides)
        return check(name, scene_subject(scene, Options()), path, Policy(**policy))

    def compare(name, before, after):
        key = (name, *before)
        if key not in baselines:
            baselines[key] = folder / f"{len(baselines)}.golden.json"
            run(name, before, baselines[key], update=True)
            assert run(name, before, baselines[key]).status == "passed"
        outcome = run(name, after, baselines[key])
        assert outcome.status == "failed"
        return outcome.frames_that_are("changed")

    return compare


def color(levels):
    return '"#{:02x}{:02x}{:02x}"'.format(*levels)


def one_level_off(levels, seed):
    chance, levels = random.Random(seed), list(levels)
    levels[chance.randrange(3)] += chance.choice([-1, 1])
    return levels


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "key"),
    [("crate", "objects.0.material.color"), ("swarm", "background"), ("sprite-room", "lights.0.color")],
)
def test_one_colour_level(changed_frames, name, key, seed):
    levels = (170, 184, 200)
    assert changed_frames(name, [f"{key}={color(levels)}"], [f"{key}={color(one_level_off(levels, seed))}"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_move_of_a_twentieth_of_a_pixel(changed_frames, seed):
    chance, position = random.Random(seed), [-1.7, 0.2, 0]
    before = f"objects.0.position={position}"
    pixel = 4 / SIZE[1]  # the camera is orthographic, and 4 units high
    position[chance.randrange(2)] += chance.choice([-1, 1]) * pixel / 20
    assert changed_frames("affine-quad", [before], [f"objects.0.position={position}"]) == list(range(FRAMES))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "key"), [("swarm", "objects.1.count"), ("confetti", "objects.0.count")])
def test_one_particle_fewer(changed_frames, name, key, seed):
    count = random.Random(seed).randrange(600, 900)
    assert changed_frames(name, [f"{key}={count}"], [f"{key}={count - 1}"])


@pytest.mark.parametrize("seed", SEEDS)
def test_one_middle_frame_that_has_no_stored_picture(changed_frames, seed):
    frame = random.Random(seed).choice([1, 2, 3, 4, 6, 7, 8, 9, 10])

    def field_of_view(peak):
        keys = [[(frame - 0.5) / FPS, 32], [frame / FPS, peak], [(frame + 0.5) / FPS, 32]]
        return [f"camera.fov={{keys: {keys}}}"]

    assert changed_frames("crate", field_of_view(32), field_of_view(32.02)) == [frame]
