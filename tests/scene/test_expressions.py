import colorsys
import math

import numpy as np
import pytest

from render3d.scene.animation.timeline import Timeline
from render3d.scene.copies import Copies
from render3d.scene.expressions.compiler import compile_expression
from render3d.scene.params import Params
from render3d.scene.schema.values import Expr

PARAMS = {"speed": 3, "shift": [1, 2, 3], "tint": "#f00", "shown": True, "title": "Hello", "cell": "2.5"}


def evaluate(text, copies=1, seed=0):
    program, constants, _ = compile_expression(text, Params(PARAMS))
    timeline = Timeline(8, seed)
    expression = Expr(program=program, constants=constants)
    slots = timeline.bind(expression, len(program.outputs), Copies(np.arange(copies), copies))
    return timeline.at(2)[slots].squeeze()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * t - duration / 4", 3),
        (" speed\n * cell ", 7.5),
        ("[-7 // 2, -7 % 2, -t ** 2, t ** -1]", [-4, 1, -4, 0.5]),
        ("[pow(t, 0.5), exp(1), log(t), sqrt(9)]", [math.sqrt(2), math.e, math.log(2), 3]),
        ("[sin(30), cos(60), tan(45), pi]", [0.5, 0.5, 1, math.pi]),
        ("[asin(1), acos(0.5), atan(1), atan2(1, -1)]", [90, 60, 45, 135]),
        ("[floor(-1.5), ceil(1.2), round(2.5), fract(-0.25)]", [-2, 2, 3, 0.75]),
        ("[abs(-2), sign(-2), min(3, t, 4), max(1, t)]", [2, -1, 2, 2]),
        ("[clamp(t, 0, 1), mix(10, 20, 0.25), step(2, t), smoothstep(1, 5, t)]", [1, 12.5, 1, 5 / 32]),
        ("[1 < t <= 2, 1 < t < 2, t == 2 and not shown, t != 2 or true]", [1, 0, 0, 1]),
        ("(t > 1) + (t > 0)", 2),
        ("1 / 0 if t < 1 else 5", 5),
        ("shift * t + [1, 0, 0]", [3, 4, 6]),
        ("shift.y + shift[2] + length([3, 4])", 10),
        ("mix(tint, 'blue', 0.25)", [0.75, 0, 0.25, 1]),
        ("rgb(51, 300, 0, 0.5) if shown else tint", [0.2, 1, 0, 0.5]),
    ],
)
def test_values(text, expected):
    assert evaluate(text) == pytest.approx(expected)


def test_hsl():
    expected = [(*colorsys.hls_to_rgb((25 * i - 100) / 360 % 1, 0.3, 0.8), 1) for i in range(30)]
    assert evaluate("hsl(25 * i - 100, 0.8, 0.3)", 30) == pytest.approx(np.array(expected))


def test_random_is_uniform_and_depends_on_its_arguments_and_the_seed_alone():
    values = evaluate("random(i)", 10_000)
    assert np.histogram(values, 10, (0, 1))[0] == pytest.approx([1000] * 10, rel=0.12)
    assert evaluate("random(7)") == values[7]
    for other in (evaluate("random(i)", 10_000, seed=1), evaluate("random(i, 1)", 10_000)):
        assert abs(np.corrcoef(values, other)[0, 1]) < 0.04


@pytest.mark.parametrize("rest", ["", ", 0.3", ", i / 170, t"])
def test_noise_is_smooth_and_spans_minus_one_to_one(rest):
    values = evaluate(f"noise(i / 100 - 50{rest})", 10_000)
    assert -1 <= values.min() < -0.6
    assert 0.6 < values.max() <= 1
    assert np.abs(np.diff(values)).max() < 0.06


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sped * t", 'did you mean "speed"'),
        ("sine(t)", 'did you mean "sin"'),
        ("math.sin(t)", "with nothing before it"),
        ("sin(1, 2)", "takes 1 argument, not 2"),
        ("hsl(120, 70, 50)", "write 0.7 for 70%"),
        ("t ^ 2", "for a power"),
        ("t > 1 ? 1 : 0", "A if CONDITION else B"),
        ("2 *", "cannot read"),
        ("", "cannot read"),
        ("title", "is not a number"),
        ("tint * 2", "a colour can only be mixed"),
        ("shift + [1, 2]", "different lengths"),
        ("shift[3]", "out of range"),
        ("1e999", "must be finite"),
        ("print(1)", "unknown function"),
        ("t.real", "may hold only"),
        ("[x for x in shift]", "may hold only"),
        ("lambda: 1", "may hold only"),
        ("-" * 1500 + "t", "nested more than"),
        ("t+" * 2000, "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes(text, message):
    with pytest.raises(ValueError, match=message):
        compile_expression(text, Params(PARAMS))


def test_the_result_must_suit_the_key(problems):
    assert problems("camera: {position: {expr: t}}\nfog: {end: 1, color: {expr: '[1, 0, 0, 1]'}}") == [
        "scene.yaml:1:21: camera.position.expr: the expression gives a number, "
        "but this key takes a vector of 3",
        "scene.yaml:2:23: fog.color.expr: the expression gives a vector of 4, but this key takes a colour; "
        "use hsl(), rgb() or mix()",
    ]


@pytest.mark.parametrize("zero", ["min(0 * t, -(0 * t))", "max(0 * t, -(0 * t))", "clamp(-(0 * t), 0, 1)"])
def test_the_cpu_does_not_choose_the_sign_of_zero(zero):
    assert evaluate(f"atan2({zero}, -1)") == 180


def test_the_cpu_does_not_choose_the_sign_of_nan():
    assert evaluate("random(sqrt(-t))") == evaluate("random(-sqrt(-t))")
