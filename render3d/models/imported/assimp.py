"""Collada and 3DS, through Assimp. Call these only through `isolated`.

Assimp picks its importer by the suffix that it is given. Neither of these opens another file.
"""

import math
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

import numpy as np

from render3d.models.checks import ModelError, check_nesting
from render3d.models.imported.scene import (
    OTHER_UV_SETS,
    CornerValues,
    ImportedMap,
    ImportedMaterial,
    ImportedMesh,
    ImportedScene,
)

if TYPE_CHECKING:
    from render3d.image.texture import Wrap

_WRAPS: "dict[int, Wrap]" = {1: "clamp", 2: "mirror", 3: "clamp"}
_COLOR, _EMISSIVE, _NORMALS, _OPACITY = 1, 4, 6, 8  # Assimp's types of texture
_GLOSSY_SHADING, _CONSTANT_SHADING = (3, 4, 8), 9  # Phong, Blinn and Cook-Torrance; none
_OTHER_MAPS = {2: "specular", 3: "ambient", 5: "bump", 7: "shininess", 9: "displacement", 10: "light"}
_OTHER_MAPS |= {_OPACITY: "separate opacity", 11: "reflection"}
_COLLADA_IGNORED = {
    "channel": "animation",
    "instance_camera": "cameras",
    "instance_light": "lights",
    "skin": "the pose of skins",
    "morph": "morph targets",
    "lines": "lines",
    "linestrips": "lines",
    "spline": "splines",
    "ph": "polygons with holes",
}
# The binding shows none of these, so they are known by the headers of their chunks.
_NAMED_OBJECT = rb"\0\x40..\0\0[^\0-\x1f]{1,64}\0"
_3DS_IGNORED = {
    # A track of positions, rotations or scales, with two keys or more.
    rb"[\x20-\x22]\xb0...\0..\0{4}..\0\0(?![\0\1]\0)..\0\0": "animation",
    _NAMED_OBJECT + rb"\0\x47..\0\0": "cameras",
    _NAMED_OBJECT + rb"\0\x46..\0\0": "lights",
}


def parse_collada(data: bytes) -> ImportedScene:
    root, scene = read_xml(data), ImportedScene("Collada", "y")
    scene.is_linear = "Blender" in root.findtext("asset/contributor/authoring_tool", "")
    scene.ignored += [what for tag, what in _COLLADA_IGNORED.items() if root.find(f".//{tag}") is not None]
    for parent in [*root.iter("mesh"), *root.iter("node"), *root.iter("polygons")]:
        for child in list(parent):
            if child.tag.startswith("instance_") and not child.get("url", "#").startswith("#"):
                scene.ignored.append("parts in other files")
                parent.remove(child)
            elif child.tag in ("lines", "linestrips", "ph"):  # the binding refuses a file that has any
                parent.remove(child)
    for library in root.findall("library_animations") + root.findall("library_animation_clips"):
        root.remove(library)
    # For a file with no meshes, Assimp would make up a picture of its nodes.
    if root.find(".//instance_geometry") is None and root.find(".//instance_controller") is None:
        return scene
    if root.find("library_images/image/data") is not None or root.find(".//init_from/hex") is not None:
        scene.ignored.append("embedded images")
    check_nesting(_node_children(root), "nodes")
    return _import(ElementTree.tostring(root), ".dae", scene)


def _node_children(root: ElementTree.Element) -> dict[ElementTree.Element, list[ElementTree.Element]]:
    """Those that each node holds or instances. Where two share an id, the library's is meant."""
    nodes = list(root.iter("node"))
    by_url = {f"#{node.get('id')}": node for node in (*nodes, *root.findall("library_nodes/node"))}
    urls = {node: [each.get("url", "") for each in node.findall("instance_node")] for node in nodes}
    return {
        node: node.findall("node") + [by_url[url] for url in urls[node] if url in by_url] for node in nodes
    }


def parse_3ds(data: bytes) -> ImportedScene:
    if int.from_bytes(data[2:6], "little") > len(data) and data.startswith(b"MM"):
        raise ModelError("truncated: its header claims more bytes than it has")
    ignored = [what for header, what in _3DS_IGNORED.items() if re.search(header, data, re.DOTALL)]
    return _import(data, ".3ds", ImportedScene("3DS", "y", ignored=ignored))


def read_xml(data: bytes) -> ElementTree.Element:
    """The document, without namespaces. Assimp would take one that is cut short."""
    root = ElementTree.fromstring(data.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _import(data: bytes, suffix: str, scene: ImportedScene) -> ImportedScene:
    import assimp_py

    path = Path(f"model{suffix}")  # the binding reads only files
    path.write_bytes(data)
    try:
        found = assimp_py.import_file(str(path), assimp_py.Process_Triangulate)
    except RuntimeError as error:
        raise ValueError(str(error).partition("': ")[2] or "it has no meshes") from None
    except ValueError:
        raise ValueError("it has faces with fewer than three corners") from None
    meshes = [_mesh(mesh, found.materials[mesh.material_index], scene) for mesh in found.meshes]
    whole = cache(lambda *numbers: _joined([meshes[number] for number in numbers]))
    pending = [(-1, found.root_node)]
    while pending:
        parent, node = pending.pop()
        number = scene.add_node(parent, np.array(node.transformation)[:3])
        scene.placed += [(number, whole(*node.mesh_indices))] if node.mesh_indices else []
        pending += [(number, child) for child in reversed(node.children)]
    return scene


def _mesh(mesh: Any, material: dict[str, Any], scene: ImportedScene) -> ImportedMesh:
    def rows(view: memoryview | None) -> CornerValues | None:
        return CornerValues(np.array(view).reshape(mesh.num_vertices, -1)) if view else None

    if material.get("UVWSRC_BASE") and len(mesh.texcoords or ()) > 1:
        scene.ignored.append(OTHER_UV_SETS)
    corners, uvs = np.array(mesh.indices, np.int64), rows(mesh.texcoords and mesh.texcoords[0])
    uvs = CornerValues(uvs.values[:, :2]) if uvs and uvs.values.shape[1] > 1 else None
    return ImportedMesh(
        np.array(mesh.vertices).reshape(-1, 3),
        corners,
        np.full(len(corners) // 3, 3),
        [_material(material, scene)],
        normals=rows(mesh.normals),
        uvs=uvs,
        colors=rows(mesh.colors and mesh.colors[0]),
    )


def _joined(pieces: list[ImportedMesh]) -> ImportedMesh:
    """A node's mesh, which Assimp splits by material. Whole, it has no seams, and backs meet their fronts."""

    def joined(name: str, *blank: float) -> CornerValues | None:
        given = [getattr(piece, name) for piece in pieces]
        if not any(given):
            return None
        blanks = (np.tile(np.array(blank, np.float32), (len(piece.positions), 1)) for piece in pieces)
        return CornerValues(
            np.concatenate([a.values if a else b for a, b in zip(given, blanks, strict=True)])
        )

    starts = np.cumsum([0, *(len(piece.positions) for piece in pieces[:-1])])
    materials = list(dict.fromkeys(piece.materials[0] for piece in pieces))
    numbers = {material: number for number, material in enumerate(materials)}
    return ImportedMesh(
        np.concatenate([piece.positions for piece in pieces]),
        np.concatenate([piece.corners + start for piece, start in zip(pieces, starts, strict=True)]),
        np.concatenate([piece.counts for piece in pieces]),
        materials,
        np.repeat([numbers[piece.materials[0]] for piece in pieces], [len(piece.counts) for piece in pieces]),
        joined("normals", 0, 0, 0),
        joined("uvs", 0, 0),
        joined("colors", 1, 1, 1, 1),
    )


def _material(values: dict[str, Any], scene: ImportedScene) -> ImportedMaterial | None:
    if values.get("NAME", "DefaultMaterial") in ("DefaultMaterial", "%%%DEFAULT"):
        return None
    names = {kind: files[0] for kind, files in values["TEXTURES"].items() if files}
    if names.get(_OPACITY) == names.get(_COLOR):  # its alpha is used anyway
        names.pop(_OPACITY, None)
    scene.ignored += [f"{what} maps" for kind, what in _OTHER_MAPS.items() if kind in names]
    if any(len(files) > 1 for files in values["TEXTURES"].values()):
        scene.ignored.append("layered textures")
    shading = values.get("SHADING_MODEL")
    is_glossy = shading in _GLOSSY_SHADING and any(values.get("COLOR_SPECULAR", ())[:3])
    shininess = max(values.get("SHININESS", 0), 0) if is_glossy else 0
    emissive = tuple(values.get("COLOR_EMISSIVE", (0, 0, 0))[:3])
    only_glows = shading == _CONSTANT_SHADING and (any(emissive) or _EMISSIVE in names)
    color_map, normal_map, emissive_map = (_map(names.get(k), values) for k in (_COLOR, _NORMALS, _EMISSIVE))
    return ImportedMaterial(
        values["NAME"],
        (0, 0, 0) if only_glows else tuple(values.get("COLOR_DIFFUSE", (1, 1, 1))[:3]),
        values.get("OPACITY") or 1,  # exporters disagree on whether 0 is clear or solid
        emissive,
        roughness=math.sqrt(math.sqrt(2 / (shininess + 2))),
        color_map=color_map,
        normal_map=normal_map,
        emissive_map=emissive_map,
    )


def _map(name: str | None, values: dict[str, Any]) -> ImportedMap | None:
    """The binding gives one set of options a material, which all its maps then follow."""
    if not name or name.startswith("*"):  # embedded, which the binding cannot reach
        return None
    across, down = (_WRAPS.get(values.get(f"MAPPINGMODE_{axis}_BASE", 0), "repeat") for axis in "UV")
    u, v, width, height, _ = values.get("UVTRANSFORM_BASE", (0, 0, 1, 1, 0))
    return ImportedMap(name, wrap=(across, down), transform=(width, 0, u, 0, height, v))
