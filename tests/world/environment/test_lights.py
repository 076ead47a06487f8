import numpy as np
from pytest import approx, mark

from render3d.world.options import Options
from tests.world.helpers import linear, problems_of, scene_of, snapshot_of, vertices_of

BOX = {"type": "box"}


def test_listed_lights_are_linear_and_in_world_space():
    lights = [
        {"type": "ambient", "color": "#808080", "intensity": {"from": 0, "to": 4}},
        {"type": "sun", "direction": [0, -3, 4], "shadows": True},
        {"type": "point", "position": [1, 2, 3], "range": 9},
        {"type": "headlight"},
    ]
    snapshot = snapshot_of(BOX, lights=lights, camera={"position": [0, 0, 5]}, duration=1, frame=15)
    ambient, sun, point, headlight = snapshot.lights
    assert ambient.color == approx([2 * linear(128 / 255)] * 3, abs=4e-4)
    assert sun.vector == approx([0, -0.6, 0.8]) and sun.shadows
    assert (point.vector.tolist(), point.range) == ([1, 2, 3], 9)
    assert (headlight.kind, headlight.vector.tolist(), headlight.range) == ("point", [0, 0, 5], None)


def test_an_empty_list_is_darkness():
    assert not snapshot_of(BOX, lights=[]).lights


@mark.parametrize("up", [[0, 1, 0], [0, 0, 1]])
@mark.parametrize("elevation", [90, 22, -20, -60, -90])
def test_the_studio_goes_with_the_camera_and_stays_upright_unless_seen_from_below(up, elevation):
    scene = scene_of(BOX, options=Options(turntable=1), camera={"orbit": {"elevation": elevation}, "up": up})
    for snapshot in map(scene.snapshot, (0, 0.37)):
        tilt = np.radians(max(elevation, -30))
        assert snapshot.environment.axes @ -snapshot.camera.axes[2] == approx(
            [0, np.sin(tilt), np.cos(tilt)], abs=1e-6
        )


def test_a_panorama_turns_like_an_object():
    axes = snapshot_of(BOX, environment={"image": "sunset", "rotation": 90}).environment.axes
    assert axes[2] == approx([1, 0, 0])


def test_the_tone_is_neutral_only_under_an_environment():
    keys = [{}, {"lights": []}, {"lights": [], "environment": "studio"}, {"tone": "none"}]
    assert [snapshot_of(BOX, **each).tone for each in keys] == ["neutral", "none", "neutral", "none"]


def test_the_ground_lies_under_the_lowest_moment():
    snapshot = snapshot_of(
        {**BOX, "position": [0, {"keys": [[0, 2], [0.5, -1]]}, 0]}, ground=True, duration=1
    )
    ground = snapshot.primitives[0]
    assert ground.materials[0].shadow_catcher
    assert vertices_of(ground, 0)[:, 1] == approx([-1.5] * 4, abs=1e-3)


@mark.parametrize(
    ("kinds", "caster"),
    [(["point", "spot", "sun", "sun"], 2), (["point", "spot"], 1), (["headlight", "point"], 1)],
)
def test_under_a_ground_one_light_casts_shadows_by_default(kinds, caster):
    lights = snapshot_of(BOX, ground=True, lights=[{"type": kind} for kind in kinds]).lights
    assert [index for index, light in enumerate(lights) if light.shadows] == [caster]


def test_a_light_that_asks_for_shadows_is_the_only_one_under_a_ground():
    lights = snapshot_of(
        BOX, ground=True, lights=[{"type": "sun"}, {"type": "point", "shadows": True}]
    ).lights
    assert [light.shadows for light in lights] == [False, True]


def test_a_ground_needs_a_light_or_an_environment():
    assert problems_of(BOX, ground=True, lights=[{"type": "ambient"}])[0].startswith("ground: nothing casts")
    assert not snapshot_of(BOX, ground=True, lights=[], environment={}).lights


def test_a_ground_that_reflects_needs_no_shadows():
    snapshot = snapshot_of(BOX, ground={"reflection": 0.5}, lights=[{"type": "headlight"}])
    assert snapshot.ground.reflection == 0.5


def test_a_spot_is_aimed_and_animated():
    spot = {"type": "spot", "position": [0, 4, 3], "angle": {"from": 20, "to": 60}, "softness": 0.25}
    lights = [spot, spot | {"look_at": [0, 4, 9], "size": {"expr": "-t"}}, spot | {"direction": [2, 0, 0]}]
    spots = snapshot_of(BOX, lights=lights, duration=1, frame=15).lights
    assert np.array([light.axis for light in spots]) == approx(
        np.array([[0, -0.8, -0.6], [0, 0, 1], [1, 0, 0]])
    )
    assert (spots[1].cone, spots[1].size) == (approx((30, 40)), 0)


@mark.parametrize(
    ("keys", "words"),
    [
        ({"direction": [0, 0, 1], "look_at": [0, 0, 0]}, "direction: cannot be given"),
        ({"direction": [0, 0, 0]}, "direction: a direction cannot"),
        ({"position": [0, 0, 0]}, "position: the spot is at"),
        ({"angle": 120}, "angle: "),
    ],
)
def test_a_spot_that_points_nowhere_is_refused(keys, words):
    assert words in problems_of(BOX, lights=[{"type": "spot", **keys}])[0]


def test_fog_takes_the_colour_of_the_background():
    fog = snapshot_of(BOX, background="#ff3300", fog={"start": 2, "end": 5}).fog
    assert (fog.color.tolist(), fog.start, fog.end) == ([1, 0.2, 0], 2, 5)
