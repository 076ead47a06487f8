from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

from render3d.errors import Render3dError
from render3d.world.loading import load_scene
from render3d.world.options import Options
from tests.world.helpers import scene_of, snapshot_of, vertices


def test_options_come_before_the_file(tmp_path):
    path = tmp_path / "Intro.YAML"
    path.write_text("size: [64, 48]\nduration: 2\nsamples: 1\nobjects: [{type: box}]\n")
    scene = load_scene(path)
    assert (scene.name, scene.size, scene.frame_count, scene.files) == ("Intro", (64, 48), 60, (path,))
    scene = load_scene(path, Options(size=(8, 6), fps=Fraction(25, 2), samples=16, raster="pillow"))
    assert (scene.size, scene.frame_count, scene.samples, scene.raster) == ((8, 6), 25, 16, "pillow")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (Options(view="side"), "--view: expected front"),
        (Options(background="reddish"), "--background: "),
        (Options(size=(0, 5)), "--size: "),
        (Options(turntable=float("nan")), "--turntable: "),
        (Options(turntable=1e5), "3,000,000 frames; the limit"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(Render3dError, match=message):
        scene_of(options=options)


def test_an_unknown_kind_of_file_is_refused():
    with pytest.raises(Render3dError, match=r"part\.blend: cannot read this kind of file"):
        load_scene("part.blend")


def test_an_error_has_its_place_and_the_files_read_so_far(tmp_path):
    scene, image = tmp_path / "scene.yaml", tmp_path / "bad.png"
    image.write_text("no image")
    scene.write_text("objects:\n  - type: box\n    material: {texture: bad.png}\n")
    with pytest.raises(Render3dError, match=r"scene\.yaml:3:\d+: objects\[0\]\.material\.texture") as caught:
        load_scene(scene)
    assert caught.value.files == (scene, image)


def test_snapshots_do_not_depend_on_order_or_threads():
    ring = {"type": "torus", "tube": {"from": 0.1, "to": 0.3}, "rotation": [{"expr": "90 * t"}, 0, 0]}
    first, second = (scene_of(ring, {"type": "box"}, duration=1) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        backwards = list(pool.map(second.snapshot, map(second.time_of, range(29, -1, -1))))
    assert all(
        np.array_equal(vertices(first.snapshot(first.time_of(n))), vertices(backwards[29 - n]))
        for n in range(30)
    )


def swarm(*others, **keys):
    """Where the discs of the last object are."""
    snapshot = snapshot_of(
        *others, {"type": "particles", "count": 20, **keys}, camera={"position": [0, 0, 1e4]}
    )
    centers = np.concatenate([discs.center[discs.order == len(others)] for discs in snapshot.primitives])
    return set(map(tuple, centers.tolist()))


def test_random_values_survive_new_objects_and_cosmetic_edits():
    alone = swarm()
    assert len(alone) == 20
    assert swarm({"type": "particles", "position": [1, 0, 0]}) == alone
    assert swarm(colors=["red"], count=30) > alone
    assert swarm({"type": "particles", "count": 20}).isdisjoint(alone)
    assert swarm(name="a", fade=0) == swarm(name="a") != swarm(name="b")
