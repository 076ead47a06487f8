"""Generates models of any size, and writes them in each format."""

import json
import math
import struct
from pathlib import Path

import numpy as np

from render3d.numeric.arrays import Floats, Ints


def grid_faces(rows: int, columns: int, closed: bool) -> Ints:
    """Two triangles for each cell of a grid of vertices, which if `closed` wraps both ways."""
    number = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        number = np.pad(number, ((0, 1), (0, 1)), "wrap")
    a, b, c, d = number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def knot(triangles: int, seed: int = 0) -> tuple[Floats, Ints]:
    """A closed, rippled tube tied in a knot about 2 wide, which hides parts of itself from every side."""
    around = max(round(math.sqrt(triangles / 16)), 3)
    along = triangles // (2 * around)
    turns, lobes = ((2, 3), (3, 2), (2, 5), (3, 4))[seed % 4]
    u = np.linspace(0, 2 * np.pi, along, endpoint=False)[:, None, None]
    v = np.linspace(0, 2 * np.pi, around, endpoint=False)[None, :, None]
    outward = np.concatenate([np.cos(turns * u), np.sin(turns * u), 0 * u], axis=2)
    spine = outward * (0.6 + 0.25 * np.cos(lobes * u)) + np.sin(lobes * u) * (0, 0, 0.3)
    tangent = np.roll(spine, -1, axis=0) - np.roll(spine, 1, axis=0)
    side = _unit(np.cross(tangent, outward))
    up = _unit(np.cross(side, tangent))
    radius = 0.16 + 0.01 * np.sin((24 + seed) * u) * np.cos(5 * v)
    positions = spine + radius * (np.cos(v) * side + np.sin(v) * up)
    return positions.reshape(-1, 3), grid_faces(along, around, closed=True)


def knot_file(folder: Path, triangles: int, suffix: str, seed: int = 0) -> Path:
    path = folder / f"knot-{seed:03}-{triangles}.{suffix}"
    if not path.exists():
        positions, faces = knot(triangles, seed)
        path.write_bytes(WRITERS[suffix](positions.astype("<f4"), faces.astype("<u4")))
    return path


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def _obj(positions: Floats, faces: Ints) -> bytes:
    vertices = "v %.6f %.6f %.6f\n" * len(positions) % tuple(positions.ravel().tolist())
    return (vertices + "f %d %d %d\n" * len(faces) % tuple((faces + 1).ravel().tolist())).encode()


def _stl(positions: Floats, faces: Ints) -> bytes:
    records = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = corners = positions[faces]
    records["normal"] = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return struct.pack("<80xI", len(faces)) + records.tobytes()


def _ply(positions: Floats, faces: Ints) -> bytes:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    records = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    records["count"], records["corners"] = 3, faces
    return header.encode() + positions.tobytes() + records.tobytes()


def _glb(positions: Floats, faces: Ints) -> bytes:
    bounds = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": faces.nbytes},
        ],
        "buffers": [{"byteLength": positions.nbytes + faces.nbytes}],
    }
    text, binary = json.dumps(document).encode(), positions.tobytes() + faces.tobytes()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


WRITERS = {"obj": _obj, "stl": _stl, "ply": _ply, "glb": _glb}
