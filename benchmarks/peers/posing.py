"""pyrender's `set_pose` and `render` in a loop: `python -m benchmarks.peers.posing JOB.json`.

Each line of input is a file for the last depth map. The answer is the milliseconds of a pose.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

_FROM_OPENCV = np.diag([1.0, -1, -1, 1])


def main() -> None:
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    import pyrender  # type: ignore[import-not-found]
    import trimesh

    job = json.loads(Path(sys.argv[1]).read_text())
    scene = pyrender.Scene(bg_color=[0, 0, 0, 1.0], ambient_light=[job["ambient"]] * 3)
    (fx, _, cx), (_, fy, cy), _ = job["intrinsics"]
    lens = pyrender.IntrinsicsCamera(fx, fy, cx + 0.5, cy + 0.5, *job["clip"])
    camera = scene.add(lens, pose=job["camera"] @ _FROM_OPENCV)
    scene.add(pyrender.DirectionalLight(intensity=2.5), parent_node=camera)
    model, loaded = pyrender.Node(), trimesh.load_scene(job["model"])
    scene.add_node(model)
    for node in loaded.graph.nodes_geometry:
        matrix, name = loaded.graph[node]
        scene.add(pyrender.Mesh.from_trimesh(loaded.geometry[name]), pose=matrix, parent_node=model)
    renderer, poses = pyrender.OffscreenRenderer(*job["size"]), np.array(job["poses"])
    for line in sys.stdin:
        start = time.perf_counter()
        for pose in poses:
            scene.set_pose(model, pose)
            _, depth = renderer.render(scene)
        milliseconds = 1000 * (time.perf_counter() - start) / len(poses)
        np.save(line.strip(), depth)
        print(milliseconds, flush=True)


if __name__ == "__main__":
    main()
