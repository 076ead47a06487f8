import numpy as np
import pytest

from render3d.errors import SceneError
from render3d.scene.animation.timeline import Timeline
from render3d.scene.copies import Copies
from render3d.scene.expressions import batch
from render3d.scene.loading import load_document
from render3d.scene.schema.values import Color, Keys, Tween


def sample(value, times, width=1, duration=4):
    timeline = Timeline(duration)
    slots = timeline.bind(value, width)
    return np.array([timeline.at(t)[slots] for t in times]).squeeze()


def test_a_tween_takes_the_duration_or_its_own_time():
    assert sample(Tween(start=2, end=10), [0, 1, 4, 9]).tolist() == [2, 4, 10, 10]
    assert sample(Tween(start=2, end=10, over=2), [0, 1, 3]).tolist() == [2, 6, 10]
    assert sample(Tween(start=2, end=10), [0], duration=None) == 2


def test_keys_hold_at_both_ends_and_jump_at_equal_times():
    keys = Keys(keys=((1, 5), (2, 7), (2, 0), (4, 1)))
    assert sample(keys, [0, 1.5, 2, 3, 5]).tolist() == [5, 6, 0, 0.5, 1]
    assert sample(Keys(keys=((1, 5),)), [0, 2]).tolist() == [5, 5]


@pytest.mark.parametrize(
    ("ease", "quarters"),
    [
        ("linear", [0.25, 0.5, 0.75]),
        ("in", [1 / 16, 0.25, 9 / 16]),
        ("out", [7 / 16, 0.75, 15 / 16]),
        ("in-out", [5 / 32, 0.5, 27 / 32]),
        ("step", [0, 0, 0]),
        ("spline", [0.25, 0.5, 0.75]),
        ("bounce", [0.47265625, 0.765625, 0.97265625]),
        ((0.25, 0.1, 0.25, 1), [0.40851, 0.80240, 0.96046]),  # the `ease` of CSS
    ],
)
def test_eases(ease, quarters):
    values = sample(Tween(start=0, end=1, ease=ease), range(5))
    assert values[1:4] == pytest.approx(quarters, abs=1e-5)
    assert (values[0], values[4]) == (0, 1)


def test_repeats():
    times = [0, 0.5, 2, 2.5, 4, 4.5]
    assert sample(Tween(start=0, end=4, over=2, repeat="loop"), times).tolist() == [0, 1, 0, 1, 0, 1]
    assert sample(Tween(start=0, end=4, over=2, repeat="ping-pong"), times).tolist() == [0, 1, 4, 3, 0, 1]


def test_repeated_steps_land_on_their_frames():
    blink = Keys(keys=((0, 0), (0.1, 1), (0.2, 0)), ease="step", repeat="loop")
    assert sample(blink, np.arange(300) / 10).tolist() == [0, 1] * 150


def test_a_looped_spline_has_no_corner():
    spline = Keys(keys=((0, 0), (1, 3), (3, -2), (4, 0)), ease="spline", repeat="loop")
    for time, value in ((1, 3), (3, -2), (4, 0)):
        before, at, after = sample(spline, [time - 1e-5, time, time + 1e-5])
        assert at == pytest.approx(value)
        assert at - before == pytest.approx(after - at, rel=1e-3)


def test_fading_to_transparent_keeps_the_color():
    fade = Keys(keys=((0, Color(1, 0, 0)), (2, Color(0, 0, 0, 0)), (4, Color(0, 0, 1))))
    assert sample(fade, [1, 3], 4).tolist() == [[1, 0, 0, 0.5], [0, 0, 1, 0.5]]


def test_flags_switch_at_their_keys():
    _, (flag,) = boxes("visible", [{"keys": [[0, False], [2, {"expr": "true"}, "out"]]}])
    assert sample(flag, [0, 1.9, 2]).tolist() == [0, 0, 1]


def boxes(key, values):
    document = load_document({"objects": [{"type": "box", key: value} for value in values]})
    return document, [getattr(box, key) for box in document.root.objects]


def test_components_and_copies():
    _, values = boxes("scale", [[{"expr": "i / count"}, {"from": 0, "to": 4}, 7], {"expr": "i + t"}, 2])
    timeline = Timeline(4)
    copies = [Copies(np.arange(2), 2), Copies(np.array([5, 6]), np.array([9, 9])), Copies(np.arange(0), 0)]
    slots = timeline.bind_each(values, 3, copies)
    assert timeline.at(1)[slots].tolist() == [[0, 1, 7], [0.5, 1, 7], [6, 6, 6], [7, 7, 7]]
    assert timeline.varies(slots[1:3]).tolist() == [[False, True, False], [True] * 3]
    assert timeline.key_times().tolist() == [0, 4]


def test_expressions_of_one_shape_are_computed_together(monkeypatch):
    _, values = boxes("scale", [{"expr": f"{n - 50} * sin(t + {n})"} for n in range(100)])
    timeline = Timeline(4)
    slots = timeline.bind_each(values, 1)[:, 0]
    timeline.at(0)
    calls = []
    sine = batch.OPERATIONS["sin"]
    monkeypatch.setitem(batch.OPERATIONS, "sin", lambda angle: calls.append(angle) or sine(angle))
    n = np.arange(100)
    assert timeline.at(3)[slots] == pytest.approx((n - 50) * np.sin(np.radians(3 + n)))
    assert len(calls) == 1


def test_a_result_that_is_not_finite_is_a_located_problem_and_reads_as_zero():
    document, values = boxes("scale", [{"expr": "1 / (t - i - 0.5)"}, {"expr": "1 / (t - i - 1)"}])
    timeline = Timeline(4)
    slots = timeline.bind_each(values, 1, [Copies(np.arange(2), 2)] * 2)
    timeline.check(document, [0, 2, 3])
    with pytest.raises(
        SceneError, match=r"^objects\[1\].scale.expr: gives no finite number at t = 2, i = 1;"
    ):
        document.raise_problems()
    assert timeline.at(2)[slots[2:, 0]].tolist() == [1, 0]


def test_runaway_work_is_refused():
    document, (value,) = boxes("scale", [{"expr": "+".join(["sin(i * t)"] * 90)}])
    timeline = Timeline(4)
    timeline.bind(value, 1, Copies(np.arange(1_000_000), 1_000_000))
    timeline.check(document, [0])
    with pytest.raises(SceneError, match="pass the limit"):
        document.raise_problems()
