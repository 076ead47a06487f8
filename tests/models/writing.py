"""Small model files, written by the tests and the fuzzer."""

import base64
import io
import json
import struct
import zipfile

import numpy as np
from PIL import Image

from render3d.primitives import Instances

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def png(*rows, **options):
    buffer = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8)).save(buffer, "PNG", **options)
    return buffer.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def binary_stl(triangles, header=b"", codes=0):
    records = np.zeros(len(triangles), "(3,)<f4, (3,3)<f4, <u2")
    records["f0"], records["f1"], records["f2"] = np.nan, triangles, codes
    return header.ljust(80) + struct.pack("<I", len(records)) + records.tobytes()


def ascii_stl(triangles, name="part"):
    loops = ("".join(f"   vertex {x} {y} {z}\n" for x, y, z in triangle) for triangle in triangles)
    facets = "".join(f" facet normal 0 0 0\n  outer loop\n{loop}  endloop\n endfacet\n" for loop in loops)
    return f"solid {name}\n{facets}endsolid {name}\n"


def ply(encoding, header, rows):
    """Each row is a struct format and its values."""
    start = f"ply\nformat {encoding} 1.0\n{header}\nend_header\n".encode()
    if encoding == "ascii":
        return start + "".join(" ".join(map(str, values)) + "\n" for _, *values in rows).encode()
    order = ">" if "big" in encoding else "<"
    return start + b"".join(struct.pack(order + layout, *values) for layout, *values in rows)


class Gltf(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"})
        self.data = b""

    def add(self, kind, **fields):
        self.setdefault(kind, []).append(fields)
        return len(self[kind]) - 1

    def view(self, data, **fields):
        number = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **fields)
        self.data += data + bytes(-len(data) % 4)
        return number

    def accessor(self, values, kind="f4", **fields):
        values = np.array(values, kind).reshape(len(values), -1)
        fields |= {"componentType": _COMPONENTS[kind], "count": len(values), "type": _TYPES[values.shape[1]]}
        return self.add("accessors", bufferView=self.view(values.tobytes()), **fields)

    def mesh(self, positions=TRIANGLE, attributes=None, **fields):
        attributes = {"POSITION": self.accessor(positions)} | (attributes or {})
        return self.add("meshes", primitives=[{"attributes": attributes, **fields}])

    def texture(self, image, **sampler):
        source = self.add("images", bufferView=self.view(image), mimeType="image/png")
        return self.add("textures", source=source, sampler=self.add("samplers", **sampler))

    def animate(self, *channels, name=""):
        """Each channel is a node, a path, an interpolation, times and values. A pointer has no node."""
        samplers = [
            {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
            for _, _, interpolation, times, values in channels
        ]
        targets = [{"sampler": n, "target": _target(*c[:2])} for n, c in enumerate(channels)]
        self.add("animations", name=name, samplers=samplers, channels=targets)

    def text(self, uri=None):
        return json.dumps(
            self | {"buffers": [{"byteLength": len(self.data), "uri": uri or data_uri(self.data)}]}
        )

    def glb(self):
        text = json.dumps(self | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body) + len(self.data)) + body + self.data


def _target(node, path):
    if node is None:
        return {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
    return {"node": node, "path": path}


def corners(pose, attribute="positions"):
    """An attribute at each corner of each triangle of a pose, (triangles, 3, n); positions are placed."""
    found = []
    for instances in pose:
        if isinstance(instances, Instances):
            meshes = instances.meshes
            for part, matrix in zip(instances.part, instances.matrix, strict=True):
                faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
                values = getattr(meshes, attribute).T[faces + meshes.vertex_starts[part]]
                found.append(values @ matrix[:, :3].T + matrix[:, 3] if attribute == "positions" else values)
    return np.concatenate(found)


def area_vectors(pose):
    a, b, c = np.moveaxis(corners(pose), 1, 0)
    return np.cross(b - a, c - a) / 2
