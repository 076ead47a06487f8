"""The depth, normal and id passes, against scenes whose answers are known in closed form."""

import numpy as np
import pytest

import render3d
from render3d import Renderer
from tests.raster.drawing import at, discs, line, rectangle, save_image, scene, unit, unlit

ALL = ["depth", "normal", "id"]
SIZE = [100, 75]
K = np.array([[110, 0, 38.3], [0, 90, 44.6], [0, 0, 1]])


def looking(eye, target=(0, 0, 0), up=(0, 1, 0)):
    forward = unit(np.subtract(target, eye))
    right = unit(np.cross(forward, up))
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, eye])
    return pose


POSE = looking([2, 1.5, 3], [0.2, 0, 0], [0.2, 1, 0])


def rays(frame):
    """In the world, a unit long along the camera's axis."""
    v, u = np.indices(frame.color.shape[:2])
    return np.dstack([u, v, np.ones_like(u)]) @ np.linalg.inv(frame.intrinsics).T @ frame.pose[:3, :3].T


def points(frame):
    return frame.pose[:3, 3] + rays(frame) * frame.depth[..., None]


def ball(**keys):
    return {
        "type": "sphere",
        "name": "ball",
        "radius": 0.8,
        "segments": 256,
        "position": [0.1, 0.2, 0],
        **keys,
    }


def seen(objects, passes=ALL, **keys):
    camera = {"pose": POSE, "intrinsics": K} | keys.pop("camera", {})
    renderer = Renderer({"size": SIZE, "camera": camera, "objects": objects, **keys})
    return renderer.render(0.5, passes=passes)


def flat(objects, **keys):
    return Renderer(scene(objects, **keys)).render(passes=ALL)


@pytest.mark.parametrize("material", [{}, unlit(), {"opacity": 0.6}, {"transmission": 1, "thickness": 1}])
def test_depth_taken_back_through_the_intrinsics_lands_on_the_sphere(material):
    frame = seen([ball(material=material)], ground=True)
    assert np.allclose(frame.intrinsics, K)
    assert np.allclose(frame.pose, POSE)
    assert [each.dtype for each in (frame.depth, frame.normal, frame.id)] == [
        np.float32,
        np.float32,
        np.int32,
    ]
    miss = np.linalg.norm(np.cross(unit(rays(frame)), [0.1, 0.2, 0] - POSE[:3, 3]), axis=2)
    hit = frame.id > 0
    assert hit.sum() > 1000
    assert (hit == (miss < 0.8))[np.abs(miss - 0.8) > 3e-4].all()
    outward = points(frame)[hit] - [0.1, 0.2, 0]
    assert np.abs(np.linalg.norm(outward, axis=1) - 0.8).max() < 2e-4
    assert np.abs(frame.normal[hit] - unit(outward)).max() < 2e-3
    assert not frame.depth[~hit].any()
    assert not frame.normal[~hit].any()
    assert frame.names == ("", "ball")


def test_a_floor_that_passes_behind_the_camera_is_exact_and_has_no_cracks():
    floor = {"type": "plane", "size": 1e4, "rotation": [90, 0, 0], "material": {"shading": "flat"}}
    frame = seen([floor])
    with np.errstate(divide="ignore"):
        expected = -POSE[1, 3] / rays(frame)[..., 1]
    near = (expected > 0) & (expected < 500)
    assert near.mean() > 0.5
    assert np.allclose(frame.depth[near], expected[near], rtol=1e-5)
    assert np.allclose(frame.normal[near], [0, 1, 0], atol=1e-5)  # its back, which faces the camera
    assert not frame.depth[expected < 0].any()


@pytest.mark.parametrize(
    "keys",
    [
        {"samples": 1},
        {"samples": 16},
        {"raster": "pillow"},
        {"camera": {"aperture": 0.5, "focus": 1}, "bloom": 1},
        {"motion_blur": 1, "trails": 0.2},
        {"ground": {"reflection": 1}, "fog": {"start": 0, "end": 3}, "background": "transparent"},
    ],
)
def test_nothing_that_changes_the_colour_changes_the_passes(keys):
    objects = [ball(segments=24, position={"from": [-1, 0, 0], "to": [1, 0, 0]}), {"type": "box"}]
    plain, frame = (seen(objects, duration=1, fps=4, **each) for each in ({}, dict(keys)))
    assert (frame.id == plain.id).all()
    assert np.allclose(frame.depth, plain.depth, rtol=1e-6)
    assert np.allclose(frame.normal, plain.normal, atol=1e-5)
    assert (frame.color == seen(objects, (), duration=1, fps=4, **keys).color).all()


def test_ids_are_the_objects_that_one_sample_shows():
    rng = np.random.default_rng(1)
    objects = [
        {"type": "box", "position": rng.normal(size=3), "rotation": rng.uniform(0, 90, 3)}
        | {"material": unlit(f"#{number + 1:02x}0000")}
        for number in range(30)
    ]
    frame = seen(objects, samples=1, background="black")
    assert (frame.id == frame.color[..., 0]).all()
    assert (seen(objects, ["depth"]).depth == frame.depth).all()


def test_an_orthographic_view_gives_pixels_a_unit():
    frame = flat([rectangle(4, 6, 10, 8, unlit(), z=30)])
    assert frame.orthographic
    assert np.allclose(frame.intrinsics, [[1, 0, 15.5], [0, 1, 15.5], [0, 0, 1]])
    assert np.allclose(frame.depth[6:14, 4:14], 70)
    assert np.count_nonzero(frame.depth) == 80


def test_a_cut_out_shows_what_is_behind_its_holes(tmp_path):
    alpha = np.random.default_rng(0).choice([0, 100, 160, 255], (32, 32))
    texture = save_image(tmp_path / "leaf.png", np.dstack([alpha * 0 + 255] * 3 + [alpha]))
    leaf = rectangle(0, 0, 32, 32, unlit(texture=texture, filter="nearest"), z=10)
    frame = flat([leaf, rectangle(0, 0, 32, 32, unlit())])
    assert (frame.id == np.where(alpha > 127, 1, 2)).all()
    assert np.allclose(frame.depth, np.where(alpha > 127, 90, 100))
    assert np.allclose(frame.normal, [0, 0, 1])


def test_what_is_mostly_clear_or_only_adds_light_is_nothing():
    veil = rectangle(0, 0, 32, 32, unlit())
    objects = [
        rectangle(0, 0, 32, 32, unlit(opacity=0.4)),
        rectangle(0, 0, 32, 32, unlit(blend="add")),
        {"type": "group", "opacity": 0.3, "children": [veil]},
        {"type": "text", "text": "label", "overlay": [0.5, 0.5]},
    ]
    assert not flat(objects).depth.any()
    assert flat([{"type": "group", "opacity": 0.7, "children": [veil]}]).depth.all()


def test_lines_and_points_have_their_own_depth_and_face_the_camera():
    objects = [
        rectangle(0, 0, 32, 16, unlit(), z=5),
        line([at(8, 2, 0), at(8, 30, 28)], 2),
        line([at(16, 4, 5), at(30, 4, 5)], 2),  # on the rectangle
        discs([at(20.5, 24.5, 7)], 2.1),
        discs([at(28.9, 20.9, 9)], 0.1),
    ]
    frame = flat(objects)
    assert (frame.id[10:30, 6:10] == [0, 2, 2, 0])[6:].all()
    assert np.allclose(frame.depth[10:30, 8], 100 - (np.arange(10, 30) + 0.5 - 2))
    assert (frame.id[2:4, 8] == 1).all()  # hidden
    assert (frame.id[2:6, 20] == [1, 3, 3, 1]).all()
    assert np.allclose(frame.depth[frame.id == 4], [93] * 13)
    assert np.argwhere(frame.id == 5).tolist() == [[20, 28]]
    assert np.allclose(frame.normal[frame.id > 0], [0, 0, 1])


def test_a_solids_own_edges_leave_its_faces_alone():
    plain, edged = (seen([{"type": "box", "material": each}]) for each in ({}, {"edges": {"width": 2}}))
    on_box = plain.id > 0
    assert (edged.depth == plain.depth)[on_box].mean() > 0.99


def test_children_share_the_id_of_their_named_group_and_copies_have_their_own():
    def square(left, **keys):
        return rectangle(left, 0, 2, 2, unlit(), **keys)

    arm = {"type": "group", "name": "arm", "children": [square(0), square(2, name="hand"), square(4)]}
    bolts = {"type": "group", "name": "bolt", "count": 2, "position": [{"expr": "2 * i"}, 0, 0]}
    frame = flat([arm, bolts | {"children": [square(6)]}, square(10)])
    assert frame.id[0, :14:2].tolist() == [1, 2, 1, 3, 4, 5, 0]
    assert frame.names == ("", "arm", "hand", "bolt", "bolt", "")


def test_a_transition_has_the_passes_of_the_shot_that_shows_more():
    shots = [{"duration": 2, "objects": [{"type": "box", "name": name}]} for name in "ab"]
    shots[1]["transition"] = {"type": "fade", "duration": 1}
    renderer = Renderer({"size": [16, 16], "lights": [], "shots": shots})
    assert [renderer.render(time, passes="id").names[1] for time in (1.2, 1.8)] == ["a", "b"]


def test_passes_are_none_unless_asked_for_and_a_wrong_one_is_named():
    renderer = Renderer(scene([]))
    frame = renderer.render(passes=["depth"])
    assert (frame.normal, frame.id, frame.names, frame.depth.any()) == (None, None, None, False)
    assert renderer.render(passes=ALL).names == ("",)
    with pytest.raises(render3d.Render3dError, match=r"passes: expected .*normal.*not 'normals'"):
        renderer.render(passes=["normals"])


def test_npz_files_hold_the_frames_attributes(tmp_path):
    moving = {"size": [33, 20], "duration": 1, "fps": 3, "lights": []}
    moving["objects"] = [ball(name="bøll", segments=8, rotation={"from": [0, 0, 0], "to": [0, 90, 0]})]
    paths = render3d.render_to(moving, tmp_path / "%04d.npz")
    frame = Renderer(moving).render(1 / 3, passes=ALL)
    with np.load(paths[1], allow_pickle=False) as saved:
        assert set(saved) == {"color", *ALL, "names", "intrinsics", "pose", "orthographic"}
        assert all(np.array_equal(saved[name], getattr(frame, name)) for name in saved)
    render3d.render_to(moving, tmp_path / "one.npz", 1)
    assert (np.load(tmp_path / "one.npz")["depth"] == frame.depth).all()
    render3d.render_to(moving | {"fps": 2}, tmp_path / "%04d.npz")
    assert not paths[2].exists()  # it was known to be a frame of the longer run


def test_a_scene_and_a_frame_show_themselves_in_jupyter():
    loaded = render3d.load_scene(scene([rectangle(0, 0, 4, 4, unlit())]))
    frame = Renderer(loaded).render(passes=["id"])
    assert loaded._repr_png_() == frame._repr_png_()
    assert frame._repr_png_().startswith(b"\x89PNG")
    assert repr(frame) == "<Frame 32x32: color, id>"
