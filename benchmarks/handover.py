"""Turns a loaded scene into plain arrays, so that a peer draws the very same things from the same place."""

import math
from typing import Any

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.primitives import Discs, Instances
from render3d.snapshot import Snapshot
from render3d.world.objects.confetti.emitter import Confetti
from render3d.world.scene import Scene

_NEAR, _FAR = 0.02, 4.0  # times the camera's distance from the origin


def for_opengl(scene: Scene) -> dict[str, Any]:
    """For a scene of `workloads`: one object, a camera that stands still, ambient light and a sun."""
    first = scene.snapshot()
    ambient, sun = first.lights
    assert sun.vector is not None
    (drawn,) = first.primitives
    arrays = {
        "size": first.size,
        "fps": float(scene.fps),
        "background": first.background.pixels[0, 0] / 255,
        "projection": _projection(first),
        "eye": first.camera.position,
        "zoom": first.camera.zoom,
        "ambient": ambient.color,
        "sun": sun.color,
        "to_sun": -sun.vector,
    }
    if isinstance(drawn, Discs):
        return arrays | _discs(scene, drawn)
    assert isinstance(drawn, Instances)
    return arrays | (_mesh(scene, drawn) if len(drawn.part) == 1 else _confetti(scene, drawn))


def camera_path(scene: Scene) -> list[dict[str, Any]]:
    """The camera of each frame in the axes of the model's file, with clipping planes about the model."""
    path = []
    for frame in range(scene.frame_count):
        snapshot = scene.snapshot(scene.time_of(frame))
        model, camera = snapshot.primitives[0], snapshot.camera
        assert isinstance(model, Instances)
        to_model = np.linalg.inv(_square(model.matrix[0]))[:3]
        eye = to_model @ [*camera.position, 1]
        _, up, forward = camera.axes @ to_model[:, :3].T
        low, high = (corner[0] for corner in model.meshes.bounds)
        depth, radius = float(((low + high) / 2 - eye) @ forward), math.dist(low, high) / 2
        path.append(
            {
                "eye": eye.tolist(),
                "focus": (eye + depth * forward).tolist(),
                "up": up.tolist(),
                "fov": math.degrees(2 * math.atan(snapshot.size[1] / 2 / camera.zoom)),
                "clip": [max(depth - radius, depth / 100), depth + radius],
            }
        )
    return path


def _square(matrix: Floats) -> Floats:
    return np.vstack([matrix, [0, 0, 0, 1]])


def _projection(snapshot: Snapshot) -> Floats:
    """World to clip space, upside down, so that OpenGL's rows come back in order with no flip."""
    camera, (width, height) = snapshot.camera, snapshot.size
    near, far = np.linalg.norm(camera.position) * np.array([_NEAR, _FAR])
    lens = np.diag([2 * camera.zoom / width, -2 * camera.zoom / height, (far + near) / (far - near), 0])
    lens[2, 3], lens[3, 2] = -2 * far * near / (far - near), 1
    projection: Floats = lens @ _square(np.column_stack([camera.axes, -camera.axes @ camera.position]))
    return projection


def _mesh(scene: Scene, drawn: Instances) -> dict[str, Any]:
    meshes, texture = drawn.meshes, drawn.materials[drawn.material[0]].color_map
    assert meshes.normals is not None
    placed = [scene.snapshot(scene.time_of(frame)).primitives[0] for frame in range(scene.frame_count)]
    arrays = {
        "kind": "mesh",
        "positions": meshes.positions.T,
        "normals": meshes.normals.T,
        "faces": meshes.faces,
        "color": drawn.color[0, :3],
        "matrices": [_square(each.matrix[0]) for each in placed if isinstance(each, Instances)],
    }
    if texture and meshes.uvs is not None:
        arrays |= {"uvs": meshes.uvs.T, "texture": texture.texture.pixels}
    return arrays


def _confetti(scene: Scene, drawn: Instances) -> dict[str, Any]:
    # A snapshot holds only where the pieces are. The peer must work that out too, from how they were shot.
    (emitter,) = scene.graph.emitters
    assert isinstance(emitter, Confetti) and emitter.bursts
    flight = emitter.bursts.flight
    return {
        "kind": "confetti",
        "age": -emitter.bursts.time[0],
        "velocity": flight.velocity.T,
        "flight": np.column_stack([flight.gravity, flight.ballistic_time, flight.fall, flight.flutter]),
        "orientation": np.radians(flight.orientation.T),
        "spin": np.radians(flight.spin.T),
        "side": np.linalg.norm(drawn.matrix[:, :, 0], axis=1),
        "color": drawn.color[:, :3],
    }


def _discs(scene: Scene, drawn: Discs) -> dict[str, Any]:
    (later,) = scene.snapshot(scene.time_of(1)).primitives
    assert isinstance(later, Discs)
    before, after = (each.center[:, 2] + 1j * each.center[:, 0] for each in (drawn, later))
    spin = np.angle(after / before) * float(scene.fps)
    return {
        "kind": "discs",
        "center": drawn.center,
        "spin": spin,
        "radius": drawn.radius,
        "color": drawn.color,
    }
