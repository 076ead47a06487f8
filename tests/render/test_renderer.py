import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import render3d
from render3d.render.renderer import Renderer
from render3d.workers import map_ahead
from tests.raster.drawing import both_rasterizers, centroid, rectangle, scene, unlit


def busy(**keys):
    spin = {"from": [0, 0, 0], "to": [90, 200, 0]}
    objects = [
        {"type": "box", "rotation": spin, "material": {"edges": {"width": 1}, "metallic": 0.5}},
        {"type": "sphere", "segments": 8, "position": [0.5, 0, 0], "material": {"opacity": 0.5}},
        {"type": "particles", "count": 30, "extent": 2},
    ]
    return render3d.load_scene({"size": [71, 101], "fps": 6, "duration": 1, "objects": objects, **keys})


def frames(scene, numbers, jobs):
    return list(Renderer(scene, jobs=jobs).draw(numbers, lambda number, frame: (number, frame.tobytes())))


@both_rasterizers
@pytest.mark.parametrize("keys", [{"ground": True}, {"trails": 0.1}])
def test_pixels_do_not_depend_on_jobs_or_order(raster, keys):
    scene = busy(raster=raster, **keys)
    run = frames(scene, range(6), 1)
    assert len({pixels for _, pixels in run}) == 6
    for numbers, jobs in (([5, 0, 3, 3, 4, 1], 3), ([2], 7), ([4, 1], 4), ([], 2)):
        assert frames(scene, numbers, jobs) == [run[number] for number in numbers]


@pytest.mark.parametrize("trails", [None, 0.1])
def test_closing_early_stops_the_work_and_its_threads(trails):
    drawn, threads = [], threading.active_count()
    run = Renderer(busy(duration=50, trails=trails), jobs=2).draw(range(300), lambda n, _: drawn.append(n))
    next(run)
    run.close()
    assert len(drawn) <= 6
    assert threading.active_count() <= threads


def test_an_error_on_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Renderer(busy(), jobs=2).draw(range(6), lambda number, _: 1 / (number - 3)))


def test_map_ahead_keeps_the_order_and_reads_only_so_far_ahead():
    items = iter(range(100))
    with ThreadPoolExecutor(3) as pool:
        results = map_ahead(pool, lambda item: item * item, items, 4)
        assert [next(results) for _ in range(5)] == [0, 1, 4, 9, 16]
        assert next(items) == 8


@pytest.mark.parametrize("keys", [{}, {"trails": 0.1}, {"trails": 0.1, "loop": True}])
def test_the_time_of_a_frame_gives_that_frame(keys):
    renderer = Renderer(busy(fps="30000/1001", **keys))
    assert (renderer.render(time=7 * 1001 / 30000).color == render3d.render_frame(renderer.scene, 7)).all()


def test_a_time_between_frames_is_drawn_as_it_is():
    slide = {"from": [4, -16, 0], "to": [24, -16, 0]}
    renderer = Renderer(scene([rectangle(0, 0, 4, 4, unlit()) | {"position": slide}], duration=1, fps=2))
    assert centroid(renderer.render(time=0.3).color[..., 0]) == pytest.approx([10, 16])


@pytest.mark.parametrize(
    "camera",
    [
        {"position": [3, 2, 1], "look_at": [0, 0, 0], "fov": {"from": 30, "to": 60}},
        {"orbit": {"azimuth": {"expr": "t * turn"}}},
        {"position": np.array([0, 0, 4.0]), "ortho": 3},
    ],
)
def test_another_camera_gives_the_picture_of_a_scene_that_has_it(camera, monkeypatch):
    renderer, expected = Renderer(busy(params={"turn": 90})), busy(camera=camera, params={"turn": 90})
    own = renderer.render(0.5).color
    monkeypatch.setattr("render3d.world.scene.SceneGraph", lambda context: pytest.fail("reloaded"))
    assert (renderer.render(0.5, camera).color == render3d.render_frame(expected, 3)).all()
    assert (renderer.render(0.5).color == own).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time": -1}, "seconds from 0 up"),
        ({"time": float("nan")}, "seconds from 0 up"),
        ({"time": 1.5}, "the scene lasts 1 s"),
        ({"camera": {"positon": [0, 0, 1]}}, r"camera\.positon.*position"),
        ({"camera": {"walk": "nowhere"}}, "no maze is named"),
    ],
)
def test_a_bad_time_or_camera_is_named(arguments, message):
    with pytest.raises(render3d.Render3dError, match=message):
        Renderer(busy()).render(**arguments)


def test_a_failed_frame_does_not_leave_the_next_waiting_for_its_trail(monkeypatch):
    scene = busy(trails=0.5)
    whole = scene.snapshot
    monkeypatch.setattr(scene, "snapshot", lambda time: whole(time) if time else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        list(Renderer(scene, jobs=3).draw(range(6), lambda number, _: number))
