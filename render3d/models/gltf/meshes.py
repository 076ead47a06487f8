"""glTF mesh primitives as shapes."""

from collections.abc import Collection

import numpy as np

from render3d.geometry.mesh import Mesh
from render3d.geometry.welding import used_vertices
from render3d.limits import MAX_GLTF_JOINT_SETS
from render3d.models.checks import check_count, check_indices
from render3d.models.content import MorphTarget, Shape, default_surface, unit_normals
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.document import Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.materials import DEFAULT_MATERIAL, Materials, uv_sets_needed
from render3d.models.parsing.polygons import fans, polylines, strips
from render3d.numeric.arrays import Floats, Ints

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = MODES = range(7)
_CORNERS = {POINTS: 1, LINES: 2, TRIANGLES: 3}
_MORPHED = {"POSITION": "positions", "NORMAL": "normals", "TANGENT": "tangents", "COLOR_0": "colors"}
_RUNS = {LINE_LOOP: polylines, LINE_STRIP: polylines, TRIANGLE_STRIP: strips, TRIANGLE_FAN: fans}


def claimed_size(primitive: JsonObject, accessors: Accessors) -> tuple[int, int]:
    """About how many faces a primitive has, and how many numbers it takes, before any is read."""
    attributes = primitive.child("attributes")
    if "POSITION" not in attributes:
        return 0, 0
    vertices = accessors.count(attributes, "POSITION")
    corners = accessors.count(primitive, "indices") if "indices" in primitive else vertices
    arrays = len(attributes.fields) + sum(len(target.fields) for target in primitive.children("targets"))
    faces = corners // _CORNERS.get(primitive.choice("mode", MODES, TRIANGLES), 1)
    return faces, corners + 3 * arrays * min(vertices, corners)


def read_shape(
    primitive: JsonObject, document: Document, accessors: Accessors, materials: Materials
) -> Shape | None:
    """A mesh primitive as a Shape; None if there is nothing in it to draw."""
    attributes = primitive.child("attributes")
    if "POSITION" not in attributes:
        return None
    if "extensions" in primitive:
        accessors.decompress(primitive, claimed_size(primitive, accessors)[0])
    if not accessors.has_data(attributes, "POSITION") and "targets" not in primitive:
        raise attributes.fault("its accessor has no data", "POSITION")
    checked = accessors.vertices(attributes)
    positions = checked.positions
    faces = _faces(primitive, accessors, len(positions))
    if (sound := checked.sound(faces)) is not None:
        faces = faces[sound]
    if not len(faces):
        return None
    faces, kept = used_vertices(faces, len(positions))
    vertices = _Vertices(accessors, len(positions), kept)
    looks = []
    if (item := materials.chosen(primitive)) is not None:
        surface, looks = materials.surface(item), materials.looks(item)
    else:
        surface = default_surface("COLOR_0" in attributes, DEFAULT_MATERIAL)
    if faces.shape[1] < 3 and surface.material.textured:
        document.files.ignore("textures on lines and points")
    # A first set is kept even if unused, since a scene may give the model a texture.
    uv_sets = max([*map(uv_sets_needed, looks), "TEXCOORD_0" in attributes])
    # With no normals the specification asks for flat shading, which is what a mesh without them gets.
    normals = colors = tangents = None
    if "NORMAL" in attributes:
        normals = unit_normals(vertices.floats(attributes, "NORMAL", ["VEC3"], checked=False))
        if "TANGENT" in attributes and any(look.reads_tangents for look in looks):
            stored = vertices.floats(attributes, "TANGENT", ["VEC4"], checked=False)
            tangents = np.hstack([unit_normals(stored[:, :3]), np.where(stored[:, 3:] < 0, -1, 1)])
    if "COLOR_0" in attributes:
        given = vertices.floats(attributes, "COLOR_0", ["VEC3", "VEC4"])
        colors = np.ones((len(given), 4), np.float32)
        colors[:, : given.shape[1]] = np.clip(given, 0, 1)
    uvs = vertices.uvs(attributes, uv_sets) if uv_sets else None
    mesh = Mesh(positions[kept], faces, normals, uvs, colors, tangents)
    targets = [vertices.target(target, mesh) for target in primitive.children("targets")]
    return Shape(mesh, surface, targets, *vertices.influences(attributes))


def _faces(primitive: JsonObject, accessors: Accessors, vertex_count: int) -> Ints:
    if "indices" in primitive:
        stored = accessors.integers(primitive, "indices", ["SCALAR"])[:, 0]
        indices = check_indices(stored, vertex_count, f"{primitive.place}.indices")
        indices = indices.view(np.int32) if indices.dtype == np.uint32 else indices.astype(np.int32)
    else:
        indices = np.arange(vertex_count, dtype=np.int32)
    mode = primitive.choice("mode", MODES, TRIANGLES)
    if mode in _CORNERS:
        if len(indices) % _CORNERS[mode]:
            raise primitive.fault(
                f"inconsistent: {len(indices):,} corners is not a multiple of {_CORNERS[mode]}"
            )
        return indices.reshape(-1, _CORNERS[mode])
    if mode == LINE_LOOP:
        indices = np.append(indices, indices[:1])
    return indices.take(_RUNS[mode](np.array([len(indices)]))[0])


class _Vertices:
    """Reads a primitive's attributes, for only those vertices that its faces use."""

    def __init__(self, accessors: Accessors, count: int, kept: Ints | slice) -> None:
        self._accessors, self._count, self._kept = accessors, count, kept
        self._kept_count = count if isinstance(kept, slice) else len(kept)

    def _check_count(self, owner: JsonObject, key: str, count: int) -> None:
        if count != self._count:
            raise owner.fault(f"inconsistent: it has {count:,} values for {self._count:,} vertices", key)

    def floats(self, owner: JsonObject, key: str, types: Collection[str], *, checked: bool = True) -> Floats:
        values = self._accessors.floats(owner, key, types, checked=checked)
        self._check_count(owner, key, len(values))
        return values[self._kept]

    def uvs(self, owner: JsonObject, sets: int) -> Floats:
        uvs = np.zeros((2 * sets, self._kept_count), np.float32)
        for number in range(sets):
            if f"TEXCOORD_{number}" in owner:
                uvs[2 * number : 2 * number + 2] = self.floats(owner, f"TEXCOORD_{number}", ["VEC2"]).T
        return uvs.T

    def target(self, target: JsonObject, mesh: Mesh) -> MorphTarget:
        offsets = {}
        for key, name in _MORPHED.items():
            if key in target and getattr(mesh, name) is not None:
                offsets[name] = self.floats(target, key, ["VEC3", "VEC4"] if name == "colors" else ["VEC3"]).T
        if mesh.uvs is not None and ("TEXCOORD_0" in target or "TEXCOORD_1" in target):
            offsets["uvs"] = self.uvs(target, mesh.uvs.shape[1] // 2).T
        return MorphTarget(offsets)

    def influences(self, attributes: JsonObject) -> tuple[Ints | None, Floats | None]:
        joints: list[Ints] = []
        weights = []
        while (key := f"JOINTS_{len(joints)}") in attributes:
            check_count(len(joints) + 1, MAX_GLTF_JOINT_SETS, "sets of four joints a vertex")
            weights.append(self.floats(attributes, f"WEIGHTS_{len(joints)}", ["VEC4"]))
            stored = self._accessors.integers(attributes, key, ["VEC4"])
            self._check_count(attributes, key, len(stored))
            joints.append(stored[self._kept])
        if not joints:
            return None, None
        shares = np.maximum(np.hstack(weights, dtype=np.float64), 0)
        shares[~shares.any(axis=1), 0] = 1
        shares /= sum(shares.T[1:], shares.T[0])[:, None]
        # Exporters leave any number as the joint of a zero weight.
        return np.where(shares > 0, np.hstack(joints, dtype=np.int64), 0), shares
