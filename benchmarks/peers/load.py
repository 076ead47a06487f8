"""Prints the seconds that trimesh takes to read the second of two models, and its triangles."""

import sys
import time

import trimesh

if __name__ == "__main__":
    trimesh.load_scene(sys.argv[1], process=False)
    start = time.perf_counter()
    scene = trimesh.load_scene(sys.argv[2], process=False)  # no welding and no normals: its fastest
    print(time.perf_counter() - start, sum(len(mesh.faces) for mesh in scene.geometry.values()))
