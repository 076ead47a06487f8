import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import origins, placed, problems_of, scene_of, snapshot_of, vertices

BOX = {"type": "box"}


def group(*children, **keys):
    return {"type": "group", "children": list(children), **keys}


def test_scale_then_rotation_then_position_at_each_level():
    inner = group({**BOX, "position": [1, 0, 0]}, scale=2, rotation=[0, 90, 0], position=[0, 1, 0])
    outer = group(inner, rotation=[90, 0, 0], position=[5, 0, 0])
    assert origins(snapshot_of(outer)) == approx(np.array([[5, 2, 1]]))


def test_i_is_that_of_the_innermost_count_and_copies_keep_the_order_of_the_scene():
    row = group({**BOX, "position": [0, 0, {"expr": "count"}]}, count=3, position=[{"expr": "i"}, 0, 0])
    marker = {"type": "sphere", "position": [-1, 0, {"expr": "i"}]}
    grid = group(row, marker, count=2, position=[0, {"expr": "10 * i"}, 0])
    expected = [[0, 0, 3], [1, 0, 3], [2, 0, 3], [-1, 0, 0], [0, 10, 3], [1, 10, 3], [2, 10, 3], [-1, 10, 1]]
    assert origins(snapshot_of(grid, BOX)).tolist() == [*expected, [0, 0, 0]]


def test_a_count_of_zero_leaves_nothing():
    assert len(placed(snapshot_of(group(BOX, count=0), group(), BOX))) == 1


def test_children_follow_a_moving_group_in_any_order_of_frames():
    spinning = group({**BOX, "position": [2, 0, 0]}, rotation={"from": [0, 0, 0], "to": [0, 0, 360]})
    sliding = {**BOX, "position": [{"expr": "t"}, 0, 0], "scale": 2}
    scene = scene_of(BOX, spinning, sliding, duration=4, fps=3)
    for frame in (7, 0, 11, 3, 7):
        angle = np.radians(30 * frame)
        expected = [[0, 0, 0], [2 * np.cos(angle), 2 * np.sin(angle), 0], [frame / 3, 0, 0]]
        assert origins(scene.snapshot(scene.time_of(frame))) == approx(np.array(expected))


def test_hiding_a_group_hides_its_children():
    scene = scene_of(group(BOX, BOX, visible={"keys": [[0, True], [1, False]]}), BOX, duration=2, fps=2)
    assert [len(placed(scene.snapshot(scene.time_of(frame)))) for frame in range(4)] == [3, 3, 1, 1]


@pytest.mark.parametrize(
    ("node", "size"),
    [
        ({"type": "box", "size": [1, 2, 3]}, [1, 2, 3]),
        ({"type": "plane", "size": [4, 2]}, [4, 2, 0]),
        ({"type": "sphere", "radius": 3}, [6, 6, 6]),
        ({"type": "cylinder", "radius": 2, "height": 5}, [4, 5, 4]),
        ({"type": "cone", "radius": 2, "height": 5, "scale": [1, 2, 1]}, [4, 10, 4]),
        ({"type": "torus", "radius": 3, "tube": 0.5}, [7, 1, 7]),
        ({"type": "torus", "radius": 3, "tube": {"from": 0, "to": 2}}, [8, 2, 8]),
    ],
)
def test_shapes_have_their_sizes(node, size):
    points = vertices(snapshot_of(node, duration=2, frame=30))
    assert 2 * points.max(axis=0) == approx(size, rel=1e-5)
    assert -2 * points.min(axis=0) == approx(size, rel=1e-5)


def test_many_moving_objects_are_one_batch_with_one_material():
    boxes = [
        {**BOX, "position": [n, {"from": 0, "to": n}, 0], "material": {"color": f"#{n:06x}"}}
        for n in range(300)
    ]
    (batch,) = snapshot_of(*boxes, duration=1, fps=2, frame=1).primitives
    assert len(batch.materials) == 1
    assert batch.matrix[:, 1, 3] == approx(np.arange(300) / 2)


def test_what_stands_still_is_made_once():
    scene = scene_of(BOX, {"type": "torus", "scale": {"from": 1, "to": 2}}, duration=1)
    first, second = scene.snapshot(scene.time_of(1)), scene.snapshot(scene.time_of(2))
    assert first.primitives[0] is second.primitives[0]
    assert first.primitives[1].meshes is second.primitives[1].meshes
    assert first.background is second.background


@pytest.mark.parametrize("scale", [0, 1e-300, 1e30, {"from": 1, "to": 1e30}, {"expr": "-1e30 * t"}])
def test_absurd_scales_leave_every_number_finite(scale):
    node = {**BOX, "size": 1e30, "position": [1e-30, 0, 0]}
    for _ in range(12 if isinstance(scale, dict) else 2):
        node = group(node, scale=scale)
    scene = scene_of(group(node, scale=0.5), duration=1, fps=4, ground=True)
    for snapshot in map(scene.snapshot, np.linspace(0, 1, 5)):
        assert np.isfinite([*snapshot.camera.position, *snapshot.camera.axes.flat]).all()
        assert all(np.isfinite(batch.matrix).all() for batch in snapshot.primitives)


def test_a_placement_past_the_limit_is_an_error():
    (problem,) = problems_of(group(group({**BOX, "scale": 1e25}, scale=1e25), scale=1e25))
    assert problem.startswith("objects[0].children[0].children[0]: its groups multiply")


@pytest.mark.parametrize(
    ("child", "fault"),
    [
        ({"type": "sphere"}, "triangles once groups are copied"),
        ({"type": "lines", "points": [[n, 0, 0] for n in range(200)]}, "vertices"),
        ({**BOX, "material": {"metallic": {"expr": "i / count"}}}, "only color and opacity"),
    ],
)
def test_copying_too_much_is_refused(child, fault):
    (problem,) = problems_of(group(child, count=60_000))
    assert problem.startswith("objects[0].children[0]") and fault in problem
