"""glTF's node hierarchy, with its skins, GPU instances and cameras."""

import math

import numpy as np

from render3d.geometry.transforms import IDENTITY
from render3d.limits import MAX_GLTF_ANIMATION_NUMBERS, MAX_GLTF_NODES
from render3d.models.checks import check_count
from render3d.models.content import ModelCamera, Skin
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.document import INSTANCING, VISIBILITY, Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.posing.rig import NODE_FIELDS, REST_NODE, Rig, node_matrices
from render3d.numeric.arrays import Floats

_IDENTITY_4X4 = np.eye(4).ravel().tolist()


class NodeTree:
    """A document's nodes, and the Rig that they make."""

    def __init__(self, document: Document) -> None:
        check_count(len(document.root.array("nodes")), MAX_GLTF_NODES, "nodes")
        self._document, self.nodes = document, document["nodes"]
        self._children = [
            node.indices("children", self.nodes) if "children" in node else [] for node in self.nodes
        ]
        self._parents = [-1] * len(self.nodes)
        for parent, children in enumerate(self._children):
            for child in children:
                if self._parents[child] not in (-1, parent):
                    raise self.nodes[child].fault(
                        "it has two parents, so the nodes form a cycle or share a child"
                    )
                self._parents[child] = parent
        rest = list(REST_NODE) * len(self.nodes)
        for key, place in NODE_FIELDS.items():
            for start, node in zip(range(0, len(rest), len(REST_NODE)), self.nodes, strict=True):
                if key in node.fields:
                    rest[start + place.start : start + place.stop] = node.numbers(key, REST_NODE[place])
        self.weights: dict[int, range] = {}  # where each morphing node's weights are in the state
        self._add_weights(rest)
        self.switches: dict[int, int] = {}  # where the visibility of each node that has one is in the state
        for number, node in enumerate(self.nodes):
            if "extensions" in node and VISIBILITY in node.child("extensions"):
                self.switches[number] = len(rest)
                rest.append(node.extension(VISIBILITY).flag("visible", True))
        self.matrices = {
            number: _affine(np.array(values))[0]
            for number, node in enumerate(self.nodes)
            if "matrix" in node and (values := node.numbers("matrix", _IDENTITY_4X4)) != _IDENTITY_4X4
        }
        self.rig = Rig.build(
            np.array(self._parents, np.intp), np.array(rest), self.matrices, list(self.switches)
        )

    def _add_weights(self, rest: list[float]) -> None:
        meshes = self._document["meshes"]
        counts = [
            max((len(p.array("targets")) for p in mesh.children("primitives")), default=0) for mesh in meshes
        ]
        users = {n: node.index("mesh", meshes) for n, node in enumerate(self.nodes) if "mesh" in node}
        check_count(sum(counts[mesh] for mesh in users.values()), MAX_GLTF_ANIMATION_NUMBERS, "morph weights")
        for number, mesh in users.items():
            if count := counts[mesh]:
                self.weights[number] = range(len(rest), len(rest) + count)
                rest += self.nodes[number].numbers("weights", meshes[mesh].numbers("weights", [0] * count))

    def shown(self) -> list[int]:
        """The nodes of the default scene, or else of the first, or else all; parents before children."""
        root, scenes = self._document.root, self._document["scenes"]
        if scenes:
            roots = (root.follow("scene", scenes) if "scene" in root else scenes[0]).indices(
                "nodes", self.nodes
            )
        else:
            roots = [number for number, parent in enumerate(self._parents) if parent < 0]
        seen: dict[int, None] = {}
        pending = roots[::-1]
        while pending:
            if (number := pending.pop()) not in seen:
                seen[number] = None
                pending += self._children[number][::-1]
        return list(seen)


def _affine(column_major: Floats) -> Floats:
    return column_major.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3].astype(np.float64)


def read_skin(skin: JsonObject, document: Document, accessors: Accessors) -> Skin:
    joints = np.array(skin.indices("joints", document["nodes"]), np.intp)
    if "inverseBindMatrices" not in skin:
        return Skin(joints, np.broadcast_to(IDENTITY, (len(joints), 3, 4)))
    matrices = accessors.floats(skin, "inverseBindMatrices", ["MAT4"])
    if len(matrices) < len(joints):
        raise skin.fault(f"inconsistent: {len(matrices):,} inverse bind matrices for {len(joints):,} joints")
    return Skin(joints, _affine(matrices[: len(joints)]))


def copy_count(node: JsonObject, accessors: Accessors) -> int:
    if "extensions" not in node:
        return 1
    attributes = node.extension(INSTANCING).child("attributes")
    counts = {accessors.count(attributes, key) for key in attributes.fields} or {1}
    if len(counts) > 1:
        raise attributes.fault("inconsistent: the attributes differ in length")
    return counts.pop()


def read_copies(node: JsonObject, document: Document, accessors: Accessors) -> Floats | None:
    if "extensions" not in node or not (attributes := node.extension(INSTANCING).child("attributes")):
        return None
    for key in attributes.fields:
        if "COLOR" in key:
            document.files.ignore(f"the instances' {key!r:.200}")
    rows = np.tile(REST_NODE, (copy_count(node, accessors), 1))
    for key, place in NODE_FIELDS.items():
        if key.upper() in attributes:
            values = accessors.floats(attributes, key.upper(), [f"VEC{place.stop - place.start}"])
            if len(values) != len(rows):
                raise attributes.fault("inconsistent: the attributes differ in length")
            rows[:, place] = values
    return node_matrices(rows)


def read_camera(camera: JsonObject, node: JsonObject, number: int) -> ModelCamera | None:
    """A node's camera; None for a lens that can show nothing, which is no reason to refuse the model."""
    kind = camera.choice("type", ("perspective", "orthographic"))
    lens = camera.child(kind)
    fov = math.degrees(lens.number("yfov")) if kind == "perspective" else None
    ortho = 2 * abs(lens.number("ymag")) if fov is None else None
    near, far = max(lens.number("znear", 0), 0), lens.number("zfar", 0)
    if not ortho and not 0 < (fov or 0) < 180:
        return None
    name = camera.text("name", "") or node.text("name", "")
    return ModelCamera(name, number, fov, ortho, near, far if far > near else None)
