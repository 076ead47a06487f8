"""Sound files that use nearly every feature of each format, for the fuzzer to damage."""

import io

import DracoPy
import numpy as np
from PIL import Image

from tests.models.writing import TRIANGLE, Gltf, ascii_stl, binary_stl, ply, png

PICTURE = png([[255, 0, 0, 255], [0, 0, 255, 128]])
OBJ = b"""mtllib a.mtl
v 0 0 0 1 0 0
v 3 0 0
v 3 3 0
v 2 1 0
v 1 1 1
v 0 3 0
vt 0 0
vt 2 1
vn 0 0 1
usemtl first one
f 1/1/1 2/2/1 3/1/1
f 1 2 3 4 5 6
s 1
usemtl second
f -1/1 -2/2 -3/1 \\
  -4/2
s off
f 1//1 5 6
l 1 2 3
p 4 5
"""
MTL = b"""newmtl first one
Kd 1 0.5 0
Ks 1 1 1
Ns 20
d 0.5
map_Kd -s 2 2 1 -o 0 1 -clamp on a.png
map_d a.png
newmtl second
Ke 1 1 1
Pm 1
map_Pr a.png
map_Bump -bm 2 a.png
"""


def obj_files():
    return [{"a.obj": OBJ, "a.mtl": MTL, "a.png": PICTURE}]


def off_files():
    vertices = (
        b"0 0 0 0 0 1 255 0 0 255\n3 0 0 0 0 1 0 9 0 255\n3 3 0 0 1 0 0 0 9 99\n2 1 0 1 0 0 9 9 9 255\n"
    )
    return [
        {"a.off": b"CNOFF\n# a note\n4 3 0\n" + vertices + b"4 0 1 2 3\n3 0 1 3 1 0.5 0\n2 0 2 7\n"},
        {"a.off": b"CNOFF 4 0 0\n" + vertices},
        {"a.off": b"OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"},
    ]


def xyz_files():
    return [
        {"a.xyz": b"X,Y,Z,R,G,B\n0,0,0,255,0,0\n1,0.5,0,0,9,0\n"},
        {"a.xyz": b"2\n0 0 0 0.5\n1 2 3 0.7\n"},
    ]


def stl_files():
    triangles = [TRIANGLE, [[0, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 0], [0, 0, 1], [1, 0, 0]]]
    return [
        {"a.stl": ascii_stl(triangles).encode()},
        {"a.stl": binary_stl(triangles, b"COLOR=abcd", [1, 2, 3])},
    ]


def ply_files():
    start = "element vertex 4\n" + "".join(
        f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz")
    )
    start += "property uchar red\nproperty uchar green\nproperty double blue\n"
    vertices = [("6f2Bd", *point, 0, 0, 1, 9, 99, 0.5) for point in [*TRIANGLE, [1, 1, 1]]]
    indices = "property list uchar int vertex_indices"
    textured = f"comment TextureFile a.png\nelement face 2\n{indices}\nproperty list int float texcoord"
    endings = {
        "comment a cloud": [],
        f"element face 2\n{indices}": [("B3i", 3, 0, 1, 2), ("B4i", 4, 0, 1, 3, 2)],
        textured: [("B3ii6f", 3, n, 1, 2, 6, 0, 0, 1, 0, 1, 1) for n in (0, 3)],
        f"element tristrips 1\n{indices}": [("B5i", 5, 0, 1, 2, 3, -1)],
        "element edge 1\nproperty int vertex1\nproperty uint vertex2": [("iI", 0, 1)],
    }
    return [
        {"a.ply": ply(encoding, start + ending, vertices + rows), "a.png": PICTURE}
        for encoding in ("ascii", "binary_little_endian", "binary_big_endian")
        for ending, rows in endings.items()
    ]


def gltf_files():
    gltf = Gltf()
    placing = {"KHR_texture_transform": {"offset": [1, 0], "rotation": 1, "scale": [2, 2], "texCoord": 1}}
    texture = {"index": gltf.texture(PICTURE, wrapS=33071), "extensions": placing}
    metal = {"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, 0.5], "roughnessFactor": 0.5}
    gltf.add("materials", name="m", pbrMetallicRoughness=metal, normalTexture=texture, alphaMode="MASK")
    attributes = {
        "NORMAL": gltf.accessor(TRIANGLE),
        "TEXCOORD_0": gltf.accessor([[0, 255]] * 3, "u1", normalized=True),
        "COLOR_0": gltf.accessor(TRIANGLE),
        "JOINTS_0": gltf.accessor([[0, 1, 0, 0]] * 3, "u1"),
        "WEIGHTS_0": gltf.accessor([[0.5, 0.5, 0, 0]] * 3),
    }
    rows = {"bufferView": gltf.view(b"\1"), "componentType": 5121}
    sparse = {
        "count": 1,
        "indices": rows,
        "values": {"bufferView": gltf.view(bytes(range(12)), byteStride=12)},
    }
    offsets = gltf.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse)
    targets = [{"POSITION": offsets, "NORMAL": 0, "COLOR_0": 0, "TEXCOORD_0": 1}]
    mesh = gltf.mesh(
        TRIANGLE, attributes, material=0, targets=targets, indices=gltf.accessor([0, 1, 2], "u2")
    )
    gltf.add("nodes", mesh=mesh, skin=0, weights=[0.5])
    gltf.add("nodes", children=[2], matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 1, 2, 3, 1], camera=0)
    gltf.add("nodes", mesh=gltf.mesh(mode=2), translation=[1, 0, 0], rotation=[0, 1, 0, 0], scale=[1, 2, 1])
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0, "ROTATION": 4}}}
    gltf.add("nodes", mesh=gltf.mesh(mode=5), extensions=copies)
    packed = gltf.view(DracoPy.encode(np.array(TRIANGLE, np.float32), np.array([[0, 1, 2]])))
    draco = {"KHR_draco_mesh_compression": {"bufferView": packed, "attributes": {"POSITION": 0}}}
    gltf.add("nodes", mesh=gltf.mesh(extensions=draco, indices=gltf.accessor([0, 1, 2], "u1")))
    gltf.add("skins", joints=[1, 2], inverseBindMatrices=gltf.accessor([np.eye(4)] * 2))
    gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    gltf.add("scenes", nodes=[0, 1, 3, 4])
    gltf["materials"][0]["extensions"] = {"KHR_materials_clearcoat": {"clearcoatNormalTexture": texture}}
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 2, "spot": {}}]}}
    gltf["nodes"][1]["extensions"] = {"KHR_lights_punctual": {"light": 0}, "KHR_node_visibility": {}}
    gltf.animate(
        (0, "weights", "STEP", [0, 1], [0, 1]),
        (2, "rotation", "LINEAR", [0, 1], [[0, 0, 0, 1], [0, 1, 0, 0]]),
        (3, "scale", "CUBICSPLINE", [0, 1], TRIANGLE * 2),
        (None, "/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor", "LINEAR", [0, 1], [0, 1]),
        (None, "/nodes/1/extensions/KHR_node_visibility/visible", "STEP", [0, 1], [1, 0]),
        (None, "/extensions/KHR_lights_punctual/lights/0/color", "LINEAR", [0, 1], TRIANGLE[1:]),
    )
    return [{"a.gltf": gltf.text("a.bin").encode(), "a.bin": gltf.data}] * 3 + [{"a.glb": gltf.glb()}]


def image_files():
    exif, found = Image.Exif(), []
    exif[0x0112] = 6
    forms = [("PNG", "P"), ("PNG", "I;16"), ("JPEG", "CMYK"), ("TIFF", "F"), ("GIF", "P"), ("BMP", "RGB")]
    for kind, mode in [*forms, ("TGA", "RGBA"), ("WEBP", "RGBA")]:
        buffer = io.BytesIO()
        Image.new(mode, (3, 2), 1).save(buffer, kind, exif=exif)
        found.append({"picture": buffer.getvalue()})
    return found
