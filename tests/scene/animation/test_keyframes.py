import math

import numpy as np
import pytest

from render3d import load_scene
from render3d.errors import SceneError
from render3d.scene.animation.timeline import Timeline
from render3d.scene.copies import Copies
from render3d.scene.loading import load_document


def sample(value, times, copies=1, key="radius", width=1):
    """(times, copies, width) of one key of a sphere, in a scene of 4 s."""
    sphere = {"material": {key: value}} if key == "color" else {key: value}
    document = load_document({"objects": [{"type": "sphere", **sphere}]})
    node, timeline = document.root.objects[0], Timeline(4)
    slots = timeline.bind(getattr(node.material or node, key), width, Copies(np.arange(copies), copies))
    timeline.check(document, times)
    document.raise_problems()
    values = np.array([timeline.at(t)[slots] for t in times])
    assert np.array_equal(values, timeline.over(np.array(times, float))[:, slots])
    return values.squeeze().tolist()


def test_a_delay_holds_the_first_value():
    assert sample({"from": 2, "to": 4, "delay": 1, "over": 2}, [0, 1, 2, 3, 4]) == [2, 2, 3, 4, 4]
    assert sample({"from": 0, "to": 6, "delay": 1}, [1, 2, 4]) == [0, 2, 6]
    assert sample({"keys": [[0, 0], [2, 4]], "delay": 1, "repeat": "loop"}, [0.5, 2, 3.5]) == [0, 2, 1]
    assert sample({"from": 0, "to": 4, "delay": -1, "repeat": "loop"}, [0, 2, 3.5]) == [1, 3, 0.5]


def test_ping_pong_without_over_goes_there_and_back():
    assert sample({"from": 0, "to": 2, "repeat": "ping-pong"}, range(5)) == [0, 1, 2, 1, 0]
    assert sample({"from": 0, "to": 2, "repeat": "ping-pong", "delay": 2}, range(5)) == [0, 0, 0, 2, 0]


def test_a_spring_follows_a_damped_oscillator_and_ends_on_its_target():
    # x'' = -w^2 (x - 1) - w x' is half of critical damping; three half swings take the 4 s.
    rate, place, speed, expected = 3 * math.pi / 4 / math.sqrt(0.75), 0.0, 0.0, []
    for step in range(40_001):
        expected += [place] * (step % 5000 == 0)
        speed += (rate * rate * (1 - place) - rate * speed) * 1e-4
        place += speed * 1e-4
    values = sample({"from": 0, "to": 1, "ease": "spring"}, np.arange(9) / 2)
    assert values == pytest.approx(np.array(expected) / expected[-1], abs=1e-3)
    assert (values[0], values[-1]) == (0, 1)


def test_a_keys_own_ease_shapes_the_way_to_it():
    keys = [[0, 0], [1, 4, "in"], [2, 8], [3, 0, "step"], [4, 1, [0.25, 0.1, 0.25, 1]]]
    values = sample({"keys": keys, "ease": "out"}, [0.5, 1.5, 2.5, 3.5])
    assert values == pytest.approx([1, 7, 8, 0.8024], abs=1e-4)
    assert sample({"keys": [[0, 0], [1, 4, "linear"], [2, 0]], "ease": "spline"}, [0.5, 1.5]) == [2, 2.5]


@pytest.mark.parametrize("cut", [[[2, 2], [2, 12]], [[1.75, 1.75], [2, 12, "step"]]])
def test_a_jump_ends_one_spline_and_starts_another(cut):
    keys = {"keys": [[0, 0], [1, 1], *cut, [3, 13], [4, 14]], "ease": "spline"}
    assert sample(keys, [0.5, 1.5, 2, 2.25, 3.5]) == pytest.approx([0.5, 1.5, 12, 12.25, 13.5])


def test_values_times_and_delays_differ_by_copy():
    tween = {"from": 1, "to": {"expr": "1 + 2 * i"}, "delay": {"expr": "i"}, "over": {"expr": "duration / 2"}}
    assert sample(tween, [0, 2, 3], 3) == [[1, 1, 1], [1, 2, 1], [1, 3, 3]]
    keys = {"keys": [[0, [0, 0, 0]], [{"expr": "1 + i"}, [2, {"expr": "4 * i"}, 0]]]}
    assert sample(keys, [1], 2, "position", 3) == [[2, 0, 0], [1, 2, 0]]
    fade = {"from": "transparent", "to": {"expr": "rgb(255 * i, 0, 255)"}}
    assert sample(fade, [2], 2, "color", 4) == [[0, 0, 1, 0.5], [1, 0, 1, 0.5]]


def test_many_delays_make_one_bound_animation():
    values = sample({"from": 0, "to": 1, "delay": {"expr": "i / 1000"}, "over": 1}, [3], 10_000)
    assert values == pytest.approx(np.clip(3 - np.arange(10_000) / 1000, 0, 1))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"from": 0, "to": {"expr": "t"}}, r"radius.to.expr: cannot use t"),
        ({"from": 0, "to": {"from": 0, "to": 1}}, r"radius.to: expected .* or an expr without t"),
        ({"from": 0, "to": {"expr": "1 / (i - 1)"}}, r"radius.to.expr: gives no finite number .*i = 1"),
        ({"from": 0, "to": 1, "over": {"expr": "1 - i"}}, r"radius.over: gives -1 in copy 2"),
        ({"keys": [[{"expr": "i"}, 0], [1, 1]]}, r"radius.keys: .* but 1 comes after 2 in copy 2"),
        ({"keys": [[0, 0], [1, 1, "sprung"]]}, r'keys\[1\]\[2\]: .*did you mean "spring"'),
    ],
)
def test_mistakes_are_located(value, message):
    with pytest.raises(SceneError, match=message):
        sample(value, [0], 3)


def test_a_long_fit_holds_brief_movements():
    turn = {"expr": "360 * clamp((t - 200.1) / 0.3, 0, 1)"}
    ball = {"type": "sphere", "radius": 0.2, "position": [3, 0, 0]}
    busy = {"type": "box", "position": [{"expr": "0.1 * sin(500 * t)"}, 0, 0]}
    objects = [busy, {"type": "group", "rotation": [0, 0, turn], "children": [ball]}]
    scene = load_scene({"size": [160, 90], "duration": 600, "objects": objects})
    for frame in range(6003, 6013):
        camera, angle = scene.snapshot(frame / 30).camera, (frame - 6003) / 9 * math.tau
        x, y, depth = camera.axes @ ([3 * math.cos(angle), 3 * math.sin(angle), 0] - camera.position)
        assert (abs(x) + 0.2) * camera.zoom / depth < 80
        assert (abs(y) + 0.2) * camera.zoom / depth < 45
