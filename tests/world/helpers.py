"""Plain linear algebra on snapshots, apart from the code under test."""

import numpy as np
import pytest

from render3d.errors import SceneError
from render3d.primitives import Instances
from render3d.world.loading import load_scene
from render3d.world.options import Options


def scene_of(*objects, options=None, **keys):
    return load_scene({"objects": list(objects), **keys}, options or Options())


def snapshot_of(*objects, frame=0, **keys):
    scene = scene_of(*objects, **keys)
    return scene.snapshot(scene.time_of(frame))


def problems_of(*objects, **keys):
    with pytest.raises(SceneError) as caught:
        scene_of(*objects, **keys)
    return [str(problem) for problem in caught.value.problems]


def placed(snapshot):
    """(batch, row) for each instance, in the scene's order."""
    batches = [batch for batch in snapshot.primitives if isinstance(batch, Instances)]
    pairs = [(batch, row) for batch in batches for row in range(len(batch.part))]
    return sorted(pairs, key=lambda pair: pair[0].order[pair[1]])


def materials(snapshot):
    return [batch.materials[batch.material[row]] for batch, row in placed(snapshot)]


def vertices_of(batch, row):
    first, last = batch.meshes.vertex_starts[batch.part[row] :][:2]
    return batch.meshes.positions[:, first:last].T @ batch.matrix[row][:, :3].T + batch.matrix[row][:, 3]


def vertices(snapshot):
    return np.concatenate([vertices_of(*pair) for pair in placed(snapshot)])


def origins(snapshot):
    return np.array([batch.matrix[row][:, 3] for batch, row in placed(snapshot)])


def on_screen(snapshot):
    """Every vertex, from -1 to 1 across and up the frame."""
    camera = snapshot.camera
    seen = (vertices(snapshot) - camera.position) @ camera.axes.T
    assert seen[:, 2].min() > 0
    return seen[:, :2] * camera.zoom / (1 if camera.orthographic else seen[:, 2:]) / snapshot.size * 2


def linear(srgb):
    return ((np.asarray(srgb) + 0.055) / 1.055) ** 2.4
