"""A size of another shape shows all that the scene's own size shows."""

import numpy as np
import pytest

from render3d import load_scene, render_frame

MARKS = [
    {"type": "plane", "size": 0.5, "position": [x, y, 0], "material": {"color": "white", "shading": "unlit"}}
    for x, y in ((-1.7, 0.7), (1.7, -0.7))
]


@pytest.mark.parametrize("lens", [{"fov": 23}, {"ortho": 2}, {"focal_length": 160}])
def test_the_scenes_own_frame_lies_in_the_middle(lens):
    text = {"type": "text", "text": "wide as the frame", "overlay": [0.5, 0.5], "size": 14}
    scene = {"size": [128, 64], "camera": {"position": [0, 0, 5], **lens}, "objects": [*MARKS, text]}
    own = render_frame(load_scene(scene, size=(64, 32))).astype(int)
    tall, wide = (render_frame(load_scene(scene, size=size)) for size in ((64, 128), (128, 32)))
    assert own[:, :8].max() == 255
    assert np.abs(tall[48:80] - own).max() <= 1
    assert np.abs(wide[:, 32:96] - own).max() <= 1
