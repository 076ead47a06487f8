"""Prints the seconds that trimesh takes to read the second of two models, and its triangles."""

import sys
import time

import trimesh

if __name__ == "__main__":
    process = sys.argv[3] == "default"  # by default it welds vertices; "raw" only reads the arrays
    trimesh.load_scene(sys.argv[1], process=process)
    start = time.perf_counter()
    scene = trimesh.load_scene(sys.argv[2], process=process)
    print(time.perf_counter() - start, sum(len(mesh.faces) for mesh in scene.geometry.values()))
