import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import render3d
from render3d.render.frames import draw_frames
from render3d.workers import map_ahead
from tests.raster.drawing import both_rasterizers


def busy(**keys):
    spin = {"from": [0, 0, 0], "to": [90, 200, 0]}
    objects = [
        {"type": "box", "rotation": spin, "material": {"edges": {"width": 1}, "metallic": 0.5}},
        {"type": "sphere", "segments": 8, "position": [0.5, 0, 0], "material": {"opacity": 0.5}},
        {"type": "particles", "count": 30, "extent": 2},
    ]
    return render3d.load_scene({"size": [71, 101], "fps": 6, "duration": 1, "objects": objects, **keys})


def frames(scene, numbers, jobs):
    return list(draw_frames(scene, numbers, lambda number, frame: (number, frame.tobytes()), jobs))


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
    run = draw_frames(busy(duration=50, trails=trails), range(300), lambda number, _: drawn.append(number), 2)
    next(run)
    run.close()
    assert len(drawn) <= 6
    assert threading.active_count() <= threads


def test_an_error_on_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(draw_frames(busy(), range(6), lambda number, _: 1 / (number - 3), 2))


def test_map_ahead_keeps_the_order_and_reads_only_so_far_ahead():
    items = iter(range(100))
    with ThreadPoolExecutor(3) as pool:
        results = map_ahead(pool, lambda item: item * item, items, 4)
        assert [next(results) for _ in range(5)] == [0, 1, 4, 9, 16]
        assert next(items) == 8
