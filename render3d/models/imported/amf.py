"""AMF, from its XML tree, in millimetres. Call `parse` only through `isolated`.

Assimp cannot stand in for this: it drops all but the first volume of an object.
"""

from functools import cache
from itertools import islice
from xml.etree.ElementTree import Element

import numpy as np

from render3d.geometry.transforms import IDENTITY, placement
from render3d.models.checks import ModelError, check_indices, check_nesting
from render3d.models.imported.assimp import read_xml
from render3d.models.imported.scene import PLAIN, CornerValues, ImportedMesh, ImportedScene
from render3d.numeric.arrays import Floats

_MILLIMETRES = {"millimeter": 1, "inch": 25.4, "feet": 304.8, "meter": 1000, "micron": 0.001}
_IGNORED = {"texmap": "textures", "edge": "curved edges", "composite": "mixed materials"}
_Color = tuple[float, ...] | None


def parse(data: bytes) -> ImportedScene:
    root, scene = read_xml(data), ImportedScene("AMF", "z")
    if (unit := root.get("unit", "millimeter").lower()) not in _MILLIMETRES:
        raise ModelError(f"the unit {unit!r:.40} is not one of {', '.join(_MILLIMETRES)}")
    scene.ignored += [what for tag, what in _IGNORED.items() if root.find(f".//{tag}") is not None]
    materials = {each.get("id"): _color(each, scene) for each in root.findall("material")}
    parts = root.findall("object") + root.findall("constellation")
    by_id = {part.get("id"): part for part in parts}
    used = {each.get("objectid") for each in root.findall("constellation/instance")}
    if lacking := used - by_id.keys():
        raise ModelError(f"an instance names {min(map(str, lacking))!r:.40}, which is not in the file")
    instanced = {part: [by_id[each.get("objectid")] for each in part.findall("instance")] for part in parts}
    check_nesting(instanced, "constellations")
    meshes = cache(lambda part: [_mesh(mesh, part, materials, scene) for mesh in part.findall("mesh")])
    top = scene.add_node(-1, IDENTITY * _MILLIMETRES[unit])
    pending = [(top, part) for part in reversed(parts) if part.get("id") not in used]
    while pending:
        node, part = pending.pop()
        scene.placed += [(node, mesh) for mesh in meshes(part)]
        for each in part.findall("instance"):
            pending.append((scene.add_node(node, _matrix(each)), by_id[each.get("objectid")]))
    return scene


def _matrix(instance: Element) -> Floats:
    shift, turn = ([float(instance.findtext(kind + axis, "0")) for axis in "xyz"] for kind in ("delta", "r"))
    return placement(shift, turn)


def _color(owner: Element, scene: ImportedScene) -> _Color:
    if (color := owner.find("color")) is None:
        return None
    try:
        *rgb, alpha = (float(color.findtext(channel, "0")) for channel in "rgba")
    except ValueError:
        scene.ignored.append("colours given by formulas")
        return None
    return *rgb, alpha or 1  # exporters disagree on whether 0 is clear or solid


def _mesh(
    mesh: Element, part: Element, materials: dict[str | None, _Color], scene: ImportedScene
) -> ImportedMesh:
    vertices, volumes = mesh.findall("vertices/vertex"), mesh.findall("volume")
    places = mesh.findall("vertices/vertex/coordinates")
    if len(places) != len(vertices):
        raise ModelError("a vertex has no coordinates")
    positions = np.array([float(place.findtext(axis, "")) for place in places for axis in "xyz"]).reshape(
        -1, 3
    )
    triangles = mesh.findall("volume/triangle")
    corners = np.array(
        [int(each.findtext(key, "")) for each in triangles for key in ("v1", "v2", "v3")], np.int64
    )
    check_indices(corners, len(positions), "a triangle")
    # A triangle's colour wins over its vertices', then come the volume's, the object's and the material's.
    of_vertex, of_part = [_color(each, scene) for each in vertices], _color(part, scene)
    following, colors = iter(corners.tolist()), []
    for volume in volumes:
        base = _color(volume, scene) or of_part or materials.get(volume.get("materialid"))
        for triangle in volume.findall("triangle"):
            own = _color(triangle, scene)
            colors += [own or of_vertex[corner] or base for corner in islice(following, 3)]
    palette = {color: number for number, color in enumerate(dict.fromkeys(colors))}
    values = np.array([color or PLAIN for color in palette])
    painted = CornerValues(values, np.array([palette[color] for color in colors])) if any(palette) else None
    return ImportedMesh(positions, corners, np.full(len(triangles), 3), [None], colors=painted)
